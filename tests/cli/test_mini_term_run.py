import os
import shutil
import subprocess
import sys

import psutil
import pytest

from tests.support import child, linux_only, mini_term, python

ALWAYS_DRAWING = """
    import select
    while not select.select([0], [], [], 0.05)[0]:
        print(end="\\033[m", flush=True)
    print(input().upper())
"""
MINI_TERM = [sys.executable, "-m", "repldrive.cli.mini_term"]


def run(*arguments, **options):
    return mini_term("run", *arguments, **options)


def test_ten_runs_are_byte_identical():
    assert len({run("--format=debug", "--", "ls", "--color=always", "/usr/bin").stdout for _ in range(10)}) == 1


@linux_only
def test_the_environment_is_fixed():
    caller = {**os.environ, "LINES": "9", "LC_CTYPE": "C", "OTHER": "x"}
    assert sorted(run("--env", "A=b=c", "--", "env", env=caller).stdout.strip().split("\n")) == [
        "A=b=c",
        f"HOME=/tmp/mini-term-{os.getuid()}/home",
        "LANG=C.UTF-8",
        "LC_ALL=C.UTF-8",
        "PATH=/usr/local/bin:/usr/bin:/bin",
        "PS1=$",
        "TERM=xterm-256color",
    ]


def test_the_command_is_found_on_the_callers_path(tmp_path):
    (tmp_path / "ls").write_text("#!/bin/sh\necho mine")
    (tmp_path / "ls").chmod(0o755)
    assert run("--rows=2", "ls", env={"PATH": f"{tmp_path}:/usr/bin"}).stdout == "mine\n\n"


def test_exit_statuses(tmp_path):
    (tmp_path / "plain").touch()
    for arguments, status in [
        (["--", *child("exit 7")], 7),
        (["--", *child("kill -TERM $$")], 143),
        (["--", "no-such-program"], 127),
        (["--", tmp_path / "plain"], 126),
        (["--"], 2),
        (["--rows=0", "--", "true"], 2),
        (["--timeout=0", "--", "true"], 2),
        (["--env=A", "--", "true"], 2),
        (["--assert=row zero", "--", "true"], 2),
        (["--until=row zero", "--", "true"], 2),
        (["--watch", tmp_path, "--env=A", "--", "true"], 2),
        (["--watch", tmp_path / "absent", "--", "true"], 2),
    ]:
        assert run(*arguments).returncode == status, arguments


def test_a_timeout_shows_the_screen_and_ends_the_tree():
    done = run("--timeout=1500", "--", *child("trap '' HUP; sleep 80 & echo $!; wait"))
    assert done.returncode == 124
    assert "timed out after 1500 ms" in done.stderr
    assert not psutil.pid_exists(int(done.stdout))


@pytest.mark.parametrize(
    ("stdin", "argv", "expected"),
    [
        (b"World\n", child('sleep 0.3; read -p "Name: " n; echo "Hello $n"'), "Name: World\nHello World"),
        (b"a\r\nb\n", ["cat"], "a\na\nb\nb"),
        (b"a", child("cat; cat; echo .end"), "aa.end"),
        (b"", ["wc", "-c"], "0"),
        (b"6 * 7\n'last'", [sys.executable, "-q"], ">>> 6 * 7\n42\n>>> 'last'\n'last'\n>>>"),
        (b"pw\n", python("import getpass; print(len(getpass.getpass()))"), "Password:\n2"),
        (b"hi\n", python(ALWAYS_DRAWING), "hi\nHI"),
        (b"unread\n", ["echo", "done"], "done"),
    ],
    ids=["prompt", "lines", "end for every reader", "empty", "REPL", "password", "always drawing", "never asked for"],
)
@linux_only
def test_piped_input_is_typed_when_it_is_asked_for(stdin, argv, expected):
    done = run("--env=PYTHON_BASIC_REPL=1", "--", *argv, stdin=stdin)
    assert (done.stdout.strip().removesuffix(" ^D"), done.returncode) == (expected, 0)  # libedit shows that key


def test_the_end_of_input_is_not_typed_into_a_full_screen_program():
    done = run("--timeout=1500", "--", *child("stty raw -echo; printf '\\e[?1049hup'; od -c -N1"))
    assert (done.stdout.strip(), done.returncode) == ("up", 124)


def test_a_piped_line_that_would_be_cut_is_an_error():
    done = run("--", "wc", stdin=b"x" * 5000 + b"\n")
    assert done.returncode == 2
    assert "5,000 bytes" in done.stderr


def test_a_pipe_that_stays_open_does_not_hold_it_up():
    with subprocess.Popen([*MINI_TERM, "run", "true"], stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as process:
        assert process.wait() == 0


def test_a_failed_assertion_says_what_was_there():
    done = run("--assert", 'row 0 contains "hello"', "--assert", "cursor at 0,0", "--", "echo", "hello")
    assert (done.returncode, done.stdout.strip()) == (1, "hello")
    assert done.stderr == "mini-term: assertion failed: cursor at 0,0; the cursor is visible, at 1,0\n"


def test_until_ends_a_program_that_would_not_exit_once_all_its_conditions_hold():
    script = child("echo $$; read _; printf '\\e[1mbold'; sleep 80")
    done = run("--until=not row 0 is empty", "--until=cell 2,3 is bold", "--timeout=60000", "--", *script, stdin=b"\n")
    pid, text = done.stdout.split()
    assert (done.returncode, text, done.stderr) == (0, "bold", "")
    assert not psutil.pid_exists(int(pid))


@pytest.mark.parametrize(
    ("script", "option", "status", "complaint"),
    [
        ("echo up; exit 3", "--assert=cursor is visible", 0, ""),
        ("echo up; sleep 80", "--assert=cursor is hidden", 1, "assertion failed: cursor is hidden"),
        ("echo down", "--assert=cursor is visible", 1, "row 0 is 'down'"),
        ("sleep 80", "--timeout=300", 124, "timed out after 300 ms"),
    ],
    ids=["holds at the exit", "another assertion fails", "exits first", "never holds"],
)
def test_with_until_the_status_says_what_held(script, option, status, complaint):
    done = run("--until", 'row 0 equals "up"', option, "--", *child(script))
    assert done.returncode == status
    assert complaint in done.stderr


@pytest.mark.parametrize("watched", ["file", "."])
def test_watch_runs_again_on_each_change(start, tmp_path, watched):
    (tmp_path / "file").write_text("first")
    watcher = start([*MINI_TERM, "run", "--watch", watched, "--record", "a.cast", "--", "cat", "file"])
    for text, following in (("first", "second"), ("second", "third")):
        watcher.wait_for(text + "\n" * 24 + "mini-term: exit status 0", anywhere=True)
        (tmp_path / "saved").write_text(following)
        (tmp_path / "saved").replace(tmp_path / "file")  # as editors save
    watcher.wait_for("third", anywhere=True)
    watcher.wait_for_quiet(0.5)
    watcher.send_keys("C-c")
    assert watcher.wait_for_exit() == 130


@pytest.mark.parametrize("watched", ["out", "out/file"])
def test_watch_survives_a_folder_being_made_anew(start, tmp_path, watched):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/file").write_text("first")
    watcher = start([*MINI_TERM, "run", "--watch", watched, "--", "cat", "out/file"])
    watcher.wait_for("waiting for a change")
    shutil.rmtree(tmp_path / "out")
    watcher.wait_for("No such file", anywhere=True)
    (tmp_path / "out").mkdir()
    for text in ("second", "third"):
        (tmp_path / "out/file").write_text(text)
        watcher.wait_for(text, anywhere=True)
