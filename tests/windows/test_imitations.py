"""What real Windows does and Wine does not, played by scripted children on a POSIX terminal."""

import sys

import pytest

import repldrive as rd
from repldrive.process.interface import ConsoleMode, TerminalView
from tests.support import program, python

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="the child needs a POSIX terminal")


@pytest.fixture
def as_console(monkeypatch):
    """The terminal shows only what a console would."""
    from repldrive.process.posix import PosixProcess

    def view(self, *, activity=True, original=PosixProcess.view):
        terminal = original(self, activity=False)
        line = ConsoleMode.HIDDEN_LINE if terminal.hides_line else ConsoleMode.LINE
        return TerminalView(console=line if terminal.canonical else ConsoleMode.RAW)

    monkeypatch.setattr(PosixProcess, "view", view)
    monkeypatch.setattr(PosixProcess, "foreground_group", lambda _: None)


@posix_only
def test_conptys_start_up_queries_get_one_reply_each_with_nobody_waiting(start, tmp_path):
    session = start(
        python(r"""
            import os, re, tty
            tty.setraw(0)
            os.write(1, b"\033[1t\033[6n\033[c\033[?1004h\033[?9001h\033[5n")
            replies = b""
            while not replies.endswith(b"\033[0n"):
                replies += os.read(0, 100)
            level = re.fullmatch(rb"\033\[1;1R\033\[\?(\d+);[\d;]+c\033\[0n", replies)[1]
            os.write(1, b"level " + level + b"\r\n")
            os.write(1, repr(os.read(0, 100)).encode())
        """)
    )
    session.wait_for("level 62")
    session.send_keys("Up")  # win32-input-mode may be ignored
    session.wait_for_exit()
    assert session.capture() == "level 62\nb'\\x1b[A'"


@posix_only
def test_git_bashs_winpty_aliases_are_dropped_and_no_others(start, tmp_path):
    aliases = "alias node='winpty node.exe' psql='winpty psql' mine='winpty docker.exe run' ll='ls -l'\n"
    (tmp_path / ".bashrc").write_text("set -u\n" + aliases)
    assert start("bash").run("echo ${!BASH_ALIASES[@]} | xargs -n1 | sort").output == "ll\nmine"


@posix_only
def test_the_usual_prompt_is_output_if_the_console_has_gone_back_to_lines(start, as_console):
    source = """
        import readline, sys, time
        while input(">>> "):
            print(">>> ", end="", flush=True)
            time.sleep(0.5)
            print("late")
    """
    assert start(python(source)).run("go").output == ">>> late"


@posix_only
def test_enter_waits_for_an_agent_that_takes_a_burst_of_keys_for_a_paste(start, as_console):
    """As Codex does when the console drops a paste's markers: an Enter within 0.12 s is then a newline."""
    source = r"""
        import os, re, time, tty
        tty.setraw(0)
        text, typed_at = "", 0
        while True:
            os.write(1, f"\033[?2004h\033[H\033[2J› {text}".encode())
            keys = re.sub(r"\033\[20[01]~", "", os.read(0, 100).decode())
            if keys == "\r":
                raise SystemExit(time.monotonic() - typed_at < 0.15)
            text, typed_at = text + keys, time.monotonic()
    """
    session = start(python(source), profile=rd.Profile(kind="agent", input_box="^› ?(.*)", enter_pause=0))
    session.send_command("hello")
    assert session.wait_for_exit() == 0


@posix_only
def test_wsl_is_told_to_translate_the_hooks_path(start, tmp_path):
    (tmp_path / "wsl").write_text('#!/bin/sh\necho "$WSLENV $1 $2" > seen; shift 3; exec "$@"\n')
    (tmp_path / "wsl").chmod(0o755)
    (tmp_path / ".bash_profile").write_text("X=rc\n")
    result = start([tmp_path / "wsl", "-d", "Debian"], env={"SHELL": "/bin/bash", "WSLENV": "A"}).run("echo $X; false")
    assert (result.output, result.exit_code) == ("rc", 1)
    assert (tmp_path / "seen").read_text().startswith("A:REPLDRIVE_HOOK/up:")


@posix_only
def test_any_shell_can_be_asked_for_its_exit_codes(start):
    profile = rd.Profile(status_probe="echo $?")
    session = start(program("relay", "bash", "--norc"), profile=profile)
    assert [session.run(command).exit_code for command in ("true", "(exit 3)")] == [0, 3]
