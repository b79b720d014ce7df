"""The parts of the Windows back end that need only pipes."""

import asyncio
import os
import subprocess
import threading

import pytest

from repldrive.process.interface import ConsoleMode
from repldrive.process.windows import watch
from repldrive.process.windows.relay import WRITE_LIMIT, Relay
from tests.support import python


def test_a_write_splits_neither_a_character_nor_a_key():
    text = "❯" * (WRITE_LIMIT // 3 + 1) + "x" * (WRITE_LIMIT - 5) + "\x1b[201~\r"

    async def main():
        (output, their_output), (their_input, input), ended = os.pipe(), os.pipe(), asyncio.Event()
        relay, rest, pieces = Relay(output, input, print, ended.set), memoryview(text.encode()), []
        while rest:
            rest = rest[(size := relay.write(rest)) :]
            relay.when_writable((writable := asyncio.Event()).set)
            pieces.append(await asyncio.to_thread(os.read, their_input, size))
            await writable.wait()
        relay.close()
        os.close(their_output), os.close(their_input)
        await ended.wait()
        return [piece.decode() for piece in pieces]

    written = asyncio.run(main())
    assert ("".join(written), written[-1]) == (text, "\x1b[201~\r")


def test_nothing_is_read_during_a_pause_and_nothing_is_lost():
    data = "❯é中".encode() * 200_000

    async def main():
        (output, their_output), (their_input, input), pieces = os.pipe(), os.pipe(), asyncio.Queue()

        def flood():
            with open(their_output, "wb") as pipe:
                pipe.write(data)

        def on_output(piece):
            relay.pause()
            pieces.put_nowait(piece)

        relay, received = Relay(output, input, on_output, lambda: pieces.put_nowait(b"")), bytearray()
        threading.Thread(target=flood).start()
        relay.resume()
        while piece := await pieces.get():
            await asyncio.to_thread(int)  # a chance for the reading thread to run ahead
            assert pieces.empty() and not relay.has_output
            received += piece
            relay.resume()
        relay.close()
        os.close(their_input)
        return received

    assert asyncio.run(main()) == data


@pytest.fixture
def helper():
    started = []

    def helper(source):
        def start():
            started.append(subprocess.Popen(python(source), 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE))
            return started[-1]

        return watch.Helper(start)

    yield helper
    for process in started:
        with process:
            process.kill()


@pytest.mark.parametrize(
    ("answer", "mode", "unread"),
    [("503 0", ConsoleMode.LINE, None), ("3 0", ConsoleMode.HIDDEN_LINE, None), ("512 2", ConsoleMode.RAW, True)],
)
def test_a_consoles_modes(helper, answer, mode, unread):
    view = helper(f"input(); print({answer!r})").ask("look", 1).result()
    assert (view.console, view.unread, view.canonical) == (mode, unread, None)


@pytest.mark.parametrize(
    ("source", "problem"), [("input(); print('! Access is denied.')", ": Access is denied"), ("input()", "ended")]
)
def test_a_failure_is_named(helper, source, problem):
    assert helper(source).ask("look", 1).result().problem.endswith(problem)


def test_a_console_that_does_not_answer_is_waited_for_only_a_moment(helper, monkeypatch):
    monkeypatch.setattr(watch, "PATIENCE", 99)
    stuck = watch.ConsoleWatch(helper("import sys; sys.stdin.read()"), 1)
    assert stuck.view().is_pending
    monkeypatch.setattr(watch, "PATIENCE", 0)
    assert (stuck.view().is_pending, stuck.view().problem) == (False, "the console has not answered")
