"""What real Windows does and Wine does not, played by scripted children on a POSIX terminal."""

import asyncio
import contextlib
import os
import queue
import sys

import pytest

import repldrive as rd
from repldrive.process.windows.relay import WRITE_LIMIT, Relay
from tests.support import program, python

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="the child needs a POSIX terminal")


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
@pytest.mark.parametrize("lost", ["\ufffd", "\ufffd\ufffd\ufffd"])
@pytest.mark.parametrize(
    ("screen", "glyph", "phase"),
    [
        ("~/work ❯ ", "❯", "ready"),
        ("❯ ", "❯", "ready"),
        ("Allow?\r\n❯ 1. Yes\r\n  2. No", "❯", "dialog"),
        *((f"\033[?25l{'─' * 22}\r\n❯\xa0\r\n{'─' * 22}\r\n  ? for shortcuts", glyph, "ready") for glyph in "─❯\xa0"),
    ],
)
def test_no_rule_hangs_on_one_destroyed_character(start, monkeypatch, screen, glyph, phase, lost):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", "0")
    source = "import sys, time, tty; tty.setraw(0); print(sys.argv[1], end='', flush=True); time.sleep(99)"
    session = start(python(source, screen.replace(glyph, lost, 1)))
    with contextlib.suppress(rd.NotReadyError):
        session.wait_for_ready(10)
    info = session.info()
    assert (info.phase, info.evidence.startswith("guess"), lost in session.capture()) == (phase, False, True)
    assert info.profile == ("claude" if "─" in screen else "generic")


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


class Scripted:
    """pywinpty's `PTY`, as far as the relay uses it."""

    def __init__(self, *reads):
        self.reads, self.written = queue.SimpleQueue(), []
        for text in reads:
            self.reads.put(text)

    def read(self, blocking=False):
        if (text := self.reads.get()) is None:
            raise OSError("EOF")
        return text

    def write(self, text):
        self.written.append(text)
        return 0


def test_the_relay_gives_a_split_character_one_cell_and_reads_past_an_empty_read():
    async def main():
        output, ended = [], asyncio.Event()
        relay = Relay(Scripted("a\ufffd", "\ufffd\ufffdb", "", "c", None), "3.1", output.append, ended.set)
        await ended.wait()
        relay.close()
        return b"".join(output).decode()

    assert asyncio.run(main()) == "a\ufffdbc"


def test_the_relay_splits_neither_a_character_nor_a_key():
    text = "❯" * (WRITE_LIMIT // 2) + "x" * (WRITE_LIMIT // 2 - 2) + "\x1b[201~\r"

    async def main():
        terminal, ended, rest = Scripted(), asyncio.Event(), memoryview(text.encode())
        relay = Relay(terminal, "3.1", os.write, ended.set)
        while rest:
            rest = rest[relay.write(rest) :]
            relay.when_writable((writable := asyncio.Event()).set)
            await writable.wait()
        terminal.reads.put(None)
        await ended.wait()
        relay.close()
        return terminal.written

    written = asyncio.run(main())
    assert ("".join(written), written[-1]) == (text, "\x1b[201~\r")
