import asyncio
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import repldrive as rd
from repldrive import aio
from tests.contract.where import WINDOWS, WINE, WINPTY, not_under_wine
from tests.support import PYTHON, python

DETACHED = "creationflags=subprocess.DETACHED_PROCESS" if WINDOWS else "start_new_session=True"
WITH_CHILD = python(f"""
    import subprocess, sys
    print("child", subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99)"], {DETACHED}).pid, "end")
    input()
""")


def child_of(session):
    return psutil.Process(int(session.wait_for(re.compile(r"child (\d+) end")).groups[0]))


def are_gone(*processes):
    return not psutil.wait_procs(processes, timeout=10)[1]


def test_the_table_by_name(table, start):
    name = start(PYTHON).name
    table.wait_for_ready(name)
    table.send_command(name, "6 * 7")
    table.get(name).wait_for("42")
    table.wait_for_ready(name)
    table.send_text(name, "111 * 111")
    table.send_enter(name)
    table.get(name).wait_for("12321")
    table.wait_for_ready(name)
    assert table.capture(name) == ">>> 6 * 7\n42\n>>> 111 * 111\n12321\n>>>"
    done = table.session_done(name)
    table.kill(name)
    assert (table.has(name), done.wait(10)) == (False, True)


def test_run(start):
    session = start(PYTHON)
    for command, output in [
        ("def f():\n    a = 1\n\n    return a", ""),
        ("f()", "1"),
        ("print('é中❯', end='')", "é中❯"),
        ("print('x' * 500)", "x" * 500),
        ("len('" + "y" * 450 + "')", "450"),
        ("print(*range(500), sep='\\n')", "\n".join(map(str, range(500)))),
        ("import time; print('a'); time.sleep(1); print('b')", "a\nb"),
    ]:
        assert session.run(command).output == output, command
    assert session.run("1 / 0").error == "ZeroDivisionError: division by zero"


def test_no_output_is_held_back_until_more_comes(start):
    session = start(python("for n in range(5): print('x' * 150 * 17 + f' end {n}'); input()"))
    for n in range(5):
        session.wait_for(f"end {n}", anywhere=True, timeout=20)
        session.send_enter()


def test_a_question_and_a_password(start):
    session = start(PYTHON)
    with pytest.raises(rd.BlockedError):
        session.run("input('Name? ').upper()")
    session.send_command("ada")
    assert session.finish().output.endswith("'ADA'")
    with pytest.raises(rd.HumanRequiredError):
        session.run("import getpass; len(getpass.getpass())")
    session.send_secret("hunter2")
    assert session.finish().output.endswith("7")


@pytest.mark.long  # its traces stand in for it
@pytest.mark.parametrize("editor", ["import readline" * (not WINDOWS), "input = read_slowly"], ids=["editor", "plain"])
def test_text_for_a_program_that_is_still_loading_gets_only_its_own_output(repldrive, monkeypatch, editor):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", "0")
    source = f"""
        import select, sys, time
        def read_slowly(prompt):
            print(prompt, end="", flush=True)
            time.sleep(0.5)
            return sys.stdin.readline()
        if sys.platform == "win32":
            import msvcrt
            while not msvcrt.kbhit():
                time.sleep(0.05)
        else:
            select.select([0], [], [])
        {editor}
        while True:
            print(eval(input("calc> ")))
    """
    session = repldrive.new("late", python(source))
    assert [session.run(f"{n} ** 2", timeout=90).output for n in (4, 5)] == ["16", "25"]


def test_threads_and_asyncio(start):
    session = start(PYTHON)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda n: session.run(f"{n} * 2").output, range(8))) == [str(2 * n) for n in range(8)]

    async def square(table, n):
        return await (await table.new(str(n), PYTHON, env={"PYTHON_BASIC_REPL": "1"})).run(f"{n} ** 2")

    async def main():
        async with aio.Table() as table:
            return await asyncio.gather(*(square(table, n) for n in (2, 3, 4)))

    results = asyncio.run(main())
    assert [result.output for result in results] == ["4", "9", "16"], [result.pane for result in results]


def test_arguments_folder_environment_and_size_arrive(start, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    monkeypatch.setenv("OTHER", "1")
    arguments = ["a b", "", 'q"uote', "back\\", 'c\\"d', "*", "%OS%", "é中", "x&y"]
    (folder := tmp_path / "a b").mkdir()
    source = """
        import json, os, socket, sys
        socket.socket().close()
        seen = [sys.argv[1:], os.getcwd(), os.get_terminal_size(), *map(os.getenv, ["A", "CLAUDECODE", "OTHER"])]
        json.dump(seen, open("seen", "w"))
    """
    session = start(python(source, *arguments), cwd=folder, env={"A": "é=1"}, inherit_env=False, rows=33, cols=111)
    assert session.wait_for_exit() == 0
    assert json.loads((folder / "seen").read_text()) == [arguments, str(folder), [111, 33], "é=1", None, None]


@pytest.mark.parametrize("code", [0, 7, 259 if WINDOWS else 255])
def test_the_exit_code_and_the_last_words(start, code):
    session = start(python(f"import time; print('last words'); time.sleep(0.3); raise SystemExit({code})"))
    assert (session.wait_for_exit(), session.capture(), session.has()) == (code, "last words", False)


def test_output_is_drained_before_the_exit_is_told(start):
    session = start(python("print(*range(2000), sep='\\n')"))
    session.wait_for_exit()
    assert session.read().text.split() == [str(n) for n in range(2000)]


def test_the_exit_is_told_though_a_descendant_keeps_the_terminal(start):
    source = "import subprocess, sys; subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(99)']); exit(3)"
    assert start(python(source)).wait_for_exit() == 3


def test_a_failure_to_start_is_raised_in_new(start, tmp_path):
    for argv, options in ((["no-such-program"], {}), (PYTHON, {"cwd": tmp_path / "none"})):
        with pytest.raises(rd.SpawnError):
            start(argv, **options)


def test_keys(start):
    session = start(PYTHON)
    session.run("6 * 7")
    session.send_keys("Up", "Enter")
    assert session.wait_for("42").text == "42"


@not_under_wine("its ConPTY cannot resize", only_conpty=True)
def test_resize(start):
    session = start(PYTHON)
    session.wait_for_ready()
    session.resize(rows=30, cols=90)
    assert session.run("import os; print(*os.get_terminal_size())").output == "90 30"


@not_under_wine("its ConPTY does not interrupt a program at Ctrl-C", only_conpty=True)
def test_ctrl_c(start):
    session = start(python("import time\nprint('asleep')\nwhile True: time.sleep(0.1)"))
    session.wait_for("asleep")
    session.send_keys("C-c")
    session.wait_for("KeyboardInterrupt")


def test_kill_ends_the_tree(start):
    session = start(WITH_CHILD)
    processes = psutil.Process(session.pid), child_of(session)
    session.kill()
    assert not any(process.is_running() and process.status() != psutil.STATUS_ZOMBIE for process in processes)


def test_kill_can_spare_what_has_detached(start):
    session = start(WITH_CHILD)
    program, child = psutil.Process(session.pid), child_of(session)
    session.kill(tree=False)
    assert (are_gone(program), child.is_running()) == (True, True)
    child.kill()


def test_the_tree_ends_with_the_host():
    source = f"""
        import re, repldrive as rd
        session = rd.new("s", {WITH_CHILD!r})
        print(session.pid, session.wait_for(re.compile(r"child (\\d+) end")).groups[0], flush=True)
        input()
    """
    with subprocess.Popen(python(source), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        processes = [psutil.Process(int(pid)) for pid in host.stdout.readline().split()]
        host.kill()
    assert (len(processes), are_gone(*processes)) == (2, True)


def test_a_host_whose_streams_are_pipes_keeps_them_to_itself():
    source = """
        import subprocess, sys, repldrive as rd
        with rd.new("s", [sys.executable, "-c", "print('from the child'); input()"]) as session:
            session.wait_for("from the child")
        subprocess.run([sys.executable, "-c", "print('host', input())"], close_fds=False)
    """
    done = subprocess.run(python(source), input="line\n", capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("host line\n", "")


def test_a_recording_plays(start, tmp_path):
    session = start(PYTHON, record=tmp_path / "a.cast", rows=5, cols=30)
    session.run("'é' * 3")
    screen = session.capture()
    session.kill()
    argv = [sys.executable, "-m", "repldrive.cli.mini_term", "replay", tmp_path / "a.cast"]
    assert subprocess.check_output(argv).decode().startswith(screen)


def test_the_commands():
    ask = [sys.executable, "-m", "repldrive", "ask", "--env", "PYTHON_BASIC_REPL=1", "-p", "6 * 7", "--", *PYTHON]
    assert subprocess.check_output(ask) == b"42\n"
    program = python("import time; print('hi'); time.sleep(0.3)")
    run = [sys.executable, "-m", "repldrive.cli.mini_term", "run", "--rows", "2", "--", *program]
    assert subprocess.check_output(run, stdin=subprocess.DEVNULL) == b"hi\n\n"


def test_the_self_check_says_what_works_and_saves_its_traces(tmp_path):
    command = [sys.executable, "-m", "repldrive"]
    done = subprocess.run([*command, "doctor", "--json", "--trace", tmp_path / "traces"], capture_output=True)
    wanted = ["start", "repl", "unicode", "split text", "hidden input", "kill", "bash"]
    wanted += ["marks"] * (not WINPTY) + ["work"] * (not WINE)
    report = json.loads(done.stdout)
    seen = {signal["name"]: signal["seen"] for signal in report["signals"]}
    assert all(seen[name] for name in wanted), report
    assert "end " in subprocess.check_output([*command, "explain", tmp_path / "traces" / "repl.trace"], text=True)
    assert (report["facts"]["repldrive"], done.returncode) == (rd.__version__, int(False in seen.values()))
