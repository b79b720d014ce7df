"""`mini-term replay` and `mini-term feed`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterable, Iterator

from repldrive.api.terminal import Terminal
from repldrive.cli.mini_term.streams import STANDARD_INPUT, reading, show
from repldrive.console import status
from repldrive.formats.asciicast import Recording, Size
from repldrive.vt.emulator import BATCH


def feed(arguments: Namespace) -> int:
    terminal = Terminal(rows=arguments.rows, cols=arguments.cols)
    with reading(STANDARD_INPUT) as file:
        while data := file.read(BATCH):
            terminal.feed(data.replace(b"\n", b"\r\n") if arguments.crlf else data)
    show(terminal.snapshot(), arguments.format)
    return status.OK


def replay(arguments: Namespace) -> int:
    def chosen(size: Size) -> dict[str, int]:
        """A size that was asked for holds throughout."""
        asked = {"rows": arguments.rows, "cols": arguments.cols}
        return size._asdict() | {name: value for name, value in asked.items() if value is not None}

    with reading(arguments.file) as file:
        recording = Recording(file, str(arguments.file))
        terminal = Terminal(**chosen(recording.size))
        for event in batched(recording.events(), 1 if arguments.bytewise else BATCH):
            if isinstance(event, Size):
                terminal.resize(**chosen(event))
            else:
                terminal.feed(event)
    show(terminal.snapshot(), arguments.format)
    return status.OK


def batched(events: Iterable[bytes | Size], size: int) -> Iterator[bytes | Size]:
    """The same output in pieces of `size`, since events are often too short for the emulator's fast path."""
    pending = bytearray()
    for event in events:
        if isinstance(event, Size):
            yield from (bytes(pending), event)
            pending.clear()
            continue
        pending += event
        whole = len(pending) - len(pending) % size
        if whole:
            yield from (bytes(pending[start : start + size]) for start in range(0, whole, size))
            del pending[:whole]
    yield bytes(pending)
