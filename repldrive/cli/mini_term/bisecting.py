"""`mini-term bisect`: plays a recording in steps, then plays the step that broke the assertion byte by byte."""

from __future__ import annotations

import re
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from repldrive.api.terminal import Terminal
from repldrive.cli.mini_term import PROGRAM
from repldrive.cli.mini_term.assertions import Assertion
from repldrive.cli.mini_term.playing import batched
from repldrive.cli.mini_term.streams import reading
from repldrive.console import status
from repldrive.errors import InputError
from repldrive.formats.asciicast import Recording, Size
from repldrive.formats.snapshot import Snapshot
from repldrive.vt.tokenizer import MAX_SEQUENCE, MOVE, Tokenizer

#: About how many times the assertion is checked on the first pass. A file up to this size is checked at every byte.
CHECKS = 100_000
#: Bytes shown before the culprit.
CONTEXT = 48

_LAST_CHARACTER = re.compile(rb"(?s).[\x80-\xbf]{0,3}\Z")


class _Change(NamedTuple):
    """From holding to failing."""

    #: Bytes of output before the step, and after it.
    start: int
    end: int
    cause: bytes | Size
    #: The last output up to there.
    recent: bytes
    before: Snapshot
    after: Snapshot


def bisect(arguments: Namespace) -> int:
    if len(arguments.assertions) > 1:
        raise InputError("bisect takes one --assert")
    assertion, path = Assertion(arguments.assertions[0]), arguments.file
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a regular file, and bisect reads it twice")
    step = max(path.stat().st_size // CHECKS, 1) if path.exists() else 1
    search = _Search(path, assertion)
    change = search.first_change(0, step)
    if step > 1:  # where the steps found nothing, a failure may have come and gone within one
        change = search.first_change(change.start if change else 0, 1)
    if change is None:
        outcome = "holds at the end, and never goes from holding to failing" if search.held else "never holds"
        status.warn(PROGRAM, f"the assertion {outcome}")
        return status.NO
    status.write("".join(line + "\n" for line in _report(change, assertion)))
    return status.OK


class _Search:
    def __init__(self, path: Path, assertion: Assertion) -> None:
        self._path = path
        self._assertion = assertion
        self.held = False

    def first_change(self, skip: int, step: int) -> _Change | None:
        with reading(self._path) as file:
            recording = Recording(file, str(self._path))
            terminal = Terminal(**recording.size._asdict())
            offset, recent = 0, b""
            before: Snapshot | None = None
            for event in _steps(recording, skip, step):
                if before is None and offset >= skip:
                    before = terminal.snapshot()
                    self.held = self._assertion.holds(before)
                start = offset
                if isinstance(event, Size):
                    terminal.resize(**event._asdict())
                else:
                    terminal.feed(event)
                    offset, recent = offset + len(event), recent[-MAX_SEQUENCE:] + event
                if before is not None:
                    after = terminal.snapshot()
                    holds = self._assertion.holds(after)
                    if self.held and not holds:
                        return _Change(start, offset, event, recent, before, after)
                    before, self.held = after, holds
        return None


def _steps(recording: Recording, skip: int, step: int) -> Iterator[bytes | Size]:
    """The first `skip` bytes in large pieces, and the rest in pieces of `step`."""
    for event in batched(recording.events(), max(step, 4096) // step * step):
        if isinstance(event, Size):
            yield event
            continue
        if skip:
            yield event[:skip]
        yield from (event[start : start + step] for start in range(skip, len(event), step))
        skip = max(skip - len(event), 0)


def _report(change: _Change, assertion: Assertion) -> Iterator[str]:
    if isinstance(change.cause, Size):
        yield "the assertion starts to fail at the resize to {}x{}, after {} bytes".format(*change.cause, change.end)
    else:
        sequence = _last_sequence(change.recent)
        yield f"the assertion starts to fail at byte {change.start} of the output, counted from 0"
        yield f"sequence: {_spelled(sequence)}  (bytes {change.end - len(sequence)} to {change.start})"
        yield f"preceded by: {_spelled(change.recent[: -len(sequence)][-CONTEXT:])}"
    yield f"{assertion}: {assertion.actual(change.after)}"
    for title, snapshot in (("before", change.before), ("after", change.after)):
        yield f"--- {title}, cursor at {snapshot.cursor.row},{snapshot.cursor.col} ---"
        yield from (f"{y:2} | {line}".rstrip() for y, line in enumerate(snapshot.text.split("\n")))


def _last_sequence(data: bytes) -> bytes:
    """The control sequence or character that `data` ends with."""
    tokenizer = Tokenizer()
    strokes = filter(any, tokenizer.split(data.decode(errors="surrogateescape")))
    moves, *run, control = [("",) * 5, *strokes][-1]
    if control or (moves and not any(run)):
        return ((control or re.findall(MOVE, moves)[-1]) + tokenizer.unfinished).encode(errors="surrogateescape")
    last = _LAST_CHARACTER.search(data[-4:])
    return last[0] if last else data[-1:]


def _spelled(data: bytes) -> str:
    return repr(data.decode(errors="replace"))
