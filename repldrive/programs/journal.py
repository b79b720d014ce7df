"""Reads a turn's exact answer from the log that an agent keeps for itself. Reading blocks.

An agent's folder has a `journal.py` with a subclass of `Journal`. What their logs have in common is here: JSON lines
with times, in a file that belongs to one process.
"""

from __future__ import annotations

import contextlib
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from datetime import datetime
from enum import StrEnum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec

if TYPE_CHECKING:
    import psutil

#: Bytes read from a log's end at first. It is doubled until the turn's start is in it.
FIRST_TAIL = 2**18
#: A turn that has logged more than this is read from the screen.
MAX_TAIL = 2**28

Record = dict[str, Any]


class Progress(StrEnum):
    NO_LOG = auto()
    NOT_BEGUN = auto()
    UNFINISHED = auto()


class Logged(NamedTuple):
    text: str
    error: str | None = None


class Journal(ABC):
    #: Before the first turn there is nothing to be found.
    begins_with_turn = False

    def __init__(self, pid: int, since: float, prompt: str) -> None:
        """For the turn that was submitted at the time `since`, to an agent that is `pid` or was started by it."""
        self._pid = pid
        self.since = since - 0.001  # the logs' times are cut to milliseconds
        self.prompt = prompt
        self._path: Path | None = None

    @abstractmethod
    def locate(self, process: psutil.Process) -> Path | Progress:
        """The log that this process writes. NOT_BEGUN if it is the agent, and has yet to make the file."""

    @abstractmethod
    def answer(self, records: list[Record]) -> Logged | Progress:
        """From the records since the submission."""

    def read(self) -> Logged | Progress:
        """The formats are not ours and may change, so a log that makes no sense is one that is not there."""
        try:
            found = self._path or self._search()
            if isinstance(found, Progress):
                return found
            self._path = found
            return self.answer(records_since(found, self.since))
        except (OSError, ValueError, LookupError, TypeError, AttributeError):
            return Progress.NO_LOG

    def _search(self) -> Path | Progress:
        import psutil

        with contextlib.suppress(psutil.Error):
            for process in _with_descendants(psutil.Process(self._pid)):
                with contextlib.suppress(psutil.Error, OSError, SystemError):  # the last, from psutil on macOS
                    found = self.locate(process)
                    if found is not Progress.NO_LOG:
                        return found
        return Progress.NO_LOG


def _with_descendants(process: psutil.Process) -> Iterator[psutil.Process]:
    yield process
    yield from process.children(recursive=True)


def config_folder(process: psutil.Process, variable: str, name: str) -> Path:
    """By the process's own environment, never ours."""
    env = process.environ()
    if folder := env.get(variable):
        return Path(process.cwd(), folder)
    if home := env.get("HOME") or env.get("USERPROFILE"):
        return Path(home, name)
    raise FileNotFoundError("the process has no home")


def records_since(path: Path, since: float) -> list[Record]:
    with path.open("rb") as file:
        size = file.seek(0, os.SEEK_END)
        tail = FIRST_TAIL
        while tail <= MAX_TAIL:
            file.seek(max(size - tail, 0))
            # The first line may have been cut by us, and the last may still be being written.
            lines = file.read(tail).split(b"\n")[tail < size : -1]
            timed = [(when, record) for record in map(_parse, lines) if (when := time_of(record.get("timestamp")))]
            if tail >= size or (timed and timed[0][0] < since):
                return [record for when, record in timed if when >= since]
            tail *= 2
    raise ValueError("the turn is too long")


def _parse(line: bytes) -> Record:
    try:
        return msgspec.json.decode(line, type=dict)
    except msgspec.DecodeError:
        return {}


def time_of(stamp: object) -> float | None:
    return datetime.fromisoformat(stamp).timestamp() if isinstance(stamp, str) else None


def text_of(content: str | list[Record] | None) -> str:
    """Of a message that is either a string or a list of parts."""
    if isinstance(content, str):
        return content
    return "".join(part.get("text", "") for part in content or () if not part.get("thought"))
