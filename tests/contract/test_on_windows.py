import asyncio
import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import repldrive as rd
from tests.contract.where import WINE, WINPTY, not_under_wine, windows_only
from tests.support import BASH, PYTHON, python

pytestmark = windows_only

SHOW_ARGUMENTS = "import json, sys; json.dump(sys.argv[1:], open('seen', 'w'))"


def outcome(result):
    return result.output, result.exit_code


def test_cmd_has_exit_codes(start, tmp_path):
    (tmp_path / "a b").mkdir()
    cmd = start("cmd /d")
    assert outcome(cmd.run("echo one\necho two")) == ("one\ntwo", 0)
    result = cmd.run("echo oops&cmd /c exit 3")
    assert (outcome(result), result.ok, cmd.finish(), "ERRORLEVEL" in result.pane.split("oops")[-1]) == (
        ("oops", 3),
        False,
        result,
        False,
    )
    assert cmd.run("echo %errorlevel%").output == "3"
    assert outcome(cmd.run("echo fine")) == ("fine", 0)
    assert outcome(cmd.run('cd "a b"')) == ("", 0)
    assert cmd.info().cwd == str(tmp_path / "a b")
    assert outcome(cmd.run("if 1==1 (\necho block\n)")) == ("block", 0)
    with pytest.raises(rd.InputError, match="8,191"):
        cmd.run("echo " + "x" * 9000)


def test_a_repl_inside_cmd_is_not_asked_for_an_exit_code(start):
    cmd = start("cmd /d")
    assert cmd.run(subprocess.list2cmdline(PYTHON)).pane.endswith(">>>")
    assert outcome(cmd.run("6 * 7")) == ("42", None)
    assert "ERRORLEVEL" not in cmd.capture()
    assert cmd.run("exit(4)").exit_code == 4


@not_under_wine("its cmd.exe exits at Ctrl-C")
def test_an_incomplete_command_in_cmd_is_cancelled(start):
    cmd = start("cmd /d")
    with pytest.raises(rd.NotSubmittedError, match="incomplete"):
        cmd.run("(echo a")
    assert outcome(cmd.run("echo b")) == ("b", 0)


@not_under_wine("PowerShell does not run")
@pytest.mark.skipif(WINPTY, reason="WinPTY carries no marks")
@pytest.mark.parametrize("name", ["powershell", "pwsh"])
def test_powershell(start, name):
    shell = start([name, "-NoLogo", "-NoProfile"])
    assert outcome(shell.run("echo one\ncmd /c exit 3")) == ("one", 3)


def test_bash_has_exit_codes_and_a_windows_folder(start, tmp_path):
    (tmp_path / "below").mkdir()
    bash = start(BASH)
    assert outcome(bash.run('echo "a!b" $PAGER')) == ("a!b cat", 0)
    assert outcome(bash.run("f() { return 3; }; f")) == ("", 3)
    assert outcome(bash.run("echo $?")) == ("3", 0)
    assert outcome(bash.run("cd below")) == ("", 0)
    assert os.path.samefile(bash.info().cwd, tmp_path / "below")


@not_under_wine("MSYS2's fork hangs, and /etc/profile forks")
def test_the_default_shell_runs_programs(start):
    assert outcome(start(None).run("echo $(seq 3)")) == ("1 2 3", 0)


def test_an_msys_program_gets_its_arguments_as_they_are(start, tmp_path):
    (tmp_path / "t1.py").touch()
    arguments = ["t[12].py", "*", "it's", "x", "{a,b}", "", "a b", 'q"q', "end\\", 'b\\"q', "C:\\a b\\", "\\\\host\\s"]
    arguments += ["~", "@t1.py", "é中", "$HOME", "/clear", "c:'x", "two\nlines"]
    session = start(["bash", "-c", 'printf "%s\\0" "$@" > seen; echo written; read', "bash", *arguments])
    session.wait_for("written")
    assert (tmp_path / "seen").read_bytes().decode().split("\0")[:-1] == arguments


@pytest.fixture
def shim(tmp_path):
    """As npm installs a command, in a folder with a space."""
    folder = tmp_path / "npm (x) bin"
    folder.mkdir()
    (folder / "tool").write_text("#!/bin/sh\n")
    (folder / "tool.ps1").touch()
    (folder / "tool.cmd").write_text(f'@"{sys.executable}" -c "{SHOW_ARGUMENTS}" %*\n')
    return {"Path": f"{folder};{os.environ['PATH']}"}


def test_a_shim_is_found_by_its_bare_name(start, shim, tmp_path):
    arguments = ["plain", "a b", "", "k=v,(w)", "C:\\a b\\"]
    assert start(["tool", *arguments], env=shim).wait_for_exit() == 0
    assert json.loads((tmp_path / "seen").read_text()) == arguments


@pytest.mark.parametrize("argument", ["x&echo.SECOND", "%OS%", "a\nb"])
def test_a_shim_is_refused_what_cmd_would_act_on(start, shim, argument):
    with pytest.raises(rd.InputError, match="batch file"):
        start(["tool", argument], env=shim)


def test_a_program_whose_path_has_a_space(start, tmp_path):
    (tmp_path / "a b").mkdir()
    copy = shutil.copy(os.environ["COMSPEC"], tmp_path / "a b" / "my cmd.exe")
    assert start(f'"{copy}" /d').run("echo hi").output == "hi"


def test_what_a_launcher_starts_at_once_is_ended_too(start, shim, tmp_path):
    (tmp_path / "launch.cmd").write_text(f'@"{sys.executable}" -c "import os; print(os.getpid(), 0); input()"\n')
    session = start([tmp_path / "launch.cmd"])
    session.wait_for(" 0")
    child = psutil.Process(int(session.capture().split()[0]))
    session.kill()
    assert not child.is_running()


def test_the_back_end_is_never_a_guess(repldrive, monkeypatch):
    monkeypatch.setenv("REPLDRIVE_BACKEND", "other")
    with pytest.raises(rd.InputError, match="conpty, system or winpty"):
        repldrive.new("s", PYTHON)


def test_the_systems_conpty_can_be_chosen(repldrive, monkeypatch):
    monkeypatch.setenv("REPLDRIVE_BACKEND", "system")
    assert repldrive.new("s", "cmd /d").run("echo hi").output == "hi"


@pytest.mark.skipif(not WINE, reason="only under Wine does pywinpty's ConPTY fail")
def test_pywinptys_conpty_is_the_default_and_is_not_replaced_in_silence(repldrive, monkeypatch):
    monkeypatch.delenv("REPLDRIVE_BACKEND", raising=False)
    monkeypatch.setattr("repldrive.win32.is_wine", bool)
    # An error of Windows shows that the library was loaded, and its function called.
    with pytest.raises(rd.SpawnError, match=r"conpty\.dll: \[WinError.*REPLDRIVE_BACKEND=system"):
        repldrive.new("s", PYTHON)


def test_a_file_that_is_no_program_is_named(start, tmp_path):
    (tmp_path / "text.exe").write_text("text")
    with pytest.raises(rd.SpawnError, match=r"text\.exe"):
        start([tmp_path / "text.exe"])


def test_an_agents_log_is_found_under_userprofile_and_by_a_folder_in_lower_case(repldrive, tmp_path):
    from repldrive.programs import registry

    (folder := tmp_path / "My Project").mkdir()
    (chats := tmp_path / "profile/.gemini/tmp/p/chats").mkdir(parents=True)
    (chats.parent / ".project_root").write_text(str(folder).lower())
    (chats / "session-1.jsonl").write_text('{"sessionId": "1"}\n')
    env = {"HOME": tmp_path / "home", "USERPROFILE": tmp_path / "profile"}
    session = repldrive.new("s", python("input('> ')"), cwd=folder, env=env)
    session.wait_for_ready()
    reader = registry.built_in().journal("gemini")(session.pid, 0)
    reader.conversation = "1"
    assert reader.is_found()


HIDDEN_LINE = """
    import ctypes, sys
    k = ctypes.windll.kernel32
    k.SetConsoleMode(ctypes.c_void_p(k.GetStdHandle(-10)), 3)
    print("Go on ", end="", flush=True)
    print("length", len(sys.stdin.readline()))
    input()
"""


def test_a_line_that_is_read_with_echo_off_is_a_password_whatever_its_words(start):
    session = start(python(HIDDEN_LINE))
    with pytest.raises(rd.HumanRequiredError):
        session.run("hello")
    session.send_secret("hunter2")
    assert session.wait_for(re.compile(r"length (\d+)")).groups[0] == "8"


def test_a_prompt_is_output_while_keys_wait_unread(start, tmp_path):
    source = """
        import os, time
        input("> ")
        print("> ", end="", flush=True)
        while not os.path.exists("gate"):
            time.sleep(0.05)
        input()
        input("done> ")
    """
    session = start(python(source))
    session.run("one")
    session.send_keys("Enter")
    with pytest.raises(rd.NotReadyError, match="has not read its input"):
        session.wait_for_ready(3)
    (tmp_path / "gate").touch()
    session.wait_for("done>")


def test_the_view_comes_back_after_its_helper_is_killed(repldrive):
    repldrive.new("first", "cmd /d").wait_for_ready()
    for helper in psutil.Process().children():
        if "windows.probe" in " ".join(helper.cmdline()):
            helper.kill()
            helper.wait()
    with pytest.raises(rd.NotReadyError, match="password"):
        repldrive.new("second", python(HIDDEN_LINE)).wait_for_ready()


@pytest.mark.skipif(not WINE or WINPTY, reason="only Wine's ConPTY refuses to resize")
def test_a_resize_that_fails_changes_nothing(start):
    session = start(PYTHON)
    with pytest.raises(rd.ReplDriveError, match="would not resize"):
        session.resize(rows=10, cols=10)
    assert session.info().rows == 50


@pytest.mark.skipif(not WINE, reason="WSL may be installed")
def test_wsl_is_absent(start):
    with pytest.raises(rd.SpawnError, match="wsl --install"):
        start("wsl")


def test_no_thread_outlives_its_session(repldrive):
    repldrive.new("first", PYTHON, env={"PYTHON_BASIC_REPL": "1"}).run("1")
    before = set(threading.enumerate())
    session = repldrive.new("second", PYTHON, env={"PYTHON_BASIC_REPL": "1"})
    session.run("1")
    ours = [thread for thread in set(threading.enumerate()) - before if thread.name.startswith("repldrive")]
    session.kill()
    for thread in ours:
        thread.join(20)
    assert (len(ours), [thread.name for thread in ours if thread.is_alive()]) == (3, [])


@pytest.mark.skipif(not WINE, reason="it checks a repair that scripts/wine.py makes")
@pytest.mark.parametrize("kind", ["SelectorEventLoop", "ProactorEventLoop"])
def test_two_threads_can_wake_a_loop_at_once(kind, caplog):
    loop = getattr(asyncio, kind)()
    loop.set_debug(True)  # only then is a lost wake-up logged
    with contextlib.closing(loop), caplog.at_level("DEBUG", "asyncio"), ThreadPoolExecutor(2) as threads:
        list(threads.map(loop.call_soon_threadsafe, [int] * 400))
    assert "Fail to write" not in caplog.text


def test_no_posix_module_is_imported():
    source = """
        import sys, repldrive as rd, repldrive.aio, repldrive.cli.main.ask, repldrive.cli.mini_term.running
        rd.new("s", "cmd /d").wait_for_ready()
        print([name for name in sys.modules if name.endswith(("pexpect", ".posix", ".warden", ".link"))])
    """
    assert subprocess.check_output(python(source), text=True) == "[]\n"


def test_the_command_line_notices_what_msys_did_to_a_slash_command(start):
    ask = f"exec '{sys.executable}' -m repldrive ask -p '/model opus' -- cmd"
    session = start(["bash", "-c", ask])
    session.wait_for("MSYS_NO_PATHCONV=1")
    assert "'/model opus'" in session.capture(join=True)
