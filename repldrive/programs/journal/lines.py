"""A log of JSON lines with times, of which only what is new is read."""

from __future__ import annotations

import heapq
import os
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import IO, Any

import msgspec

from repldrive.programs.journal.entries import Entry
from repldrive.programs.journal.reader import Journal, Log

#: Bytes read from a log's end at first. It is doubled until the turn's start is in it.
FIRST_TAIL = 2**18
#: A turn that has logged more than this is read from the screen.
MAX_TAIL = 2**28
#: Bytes by which it is known that a file is still the one that was being read.
LANDMARK = 64

Record = dict[str, Any]


class LineJournal(Journal):
    @abstractmethod
    def translate(self, record: Record) -> Iterable[Entry]:
        """One line, which has a `timestamp`. Each is given once, and in order."""

    def is_helpers(self, record: Record) -> bool:
        """For a subagent's line in the agent's own file."""
        return False

    @cached_property
    def _files(self) -> dict[Path, tuple[_Tail, list[tuple[float, Entry, bool]]]]:
        return {}

    def entries(self, log: Log) -> Iterator[tuple[Entry, bool]]:
        helpers = [path for path in log.helpers if path.stat().st_mtime >= self.since - 1]  # a coarser clock
        files = [self._read(path, path != log.path) for path in (log.path, *helpers)]
        return (line[1:] for line in heapq.merge(*files, key=itemgetter(0)))

    def _read(self, path: Path, is_helpers: bool) -> list[tuple[float, Entry, bool]]:
        known = self._files.pop(path, None)
        tail, lines = known if known and known[0].is_intact() else (_Tail(path, self.since), [])
        for when, record in tail.read():
            lines += ((when, entry, is_helpers or self.is_helpers(record)) for entry in self.translate(record))
        self._files[path] = tail, lines  # only now, so that a line that made no sense is met again
        return lines


class _Tail:
    def __init__(self, path: Path, since: float) -> None:
        self._path, self._since = path, since
        self._end: int | None = None
        self._landmark = b""
        self._has_begun = False

    def is_intact(self) -> bool:
        with self._path.open("rb") as file:
            file.seek((self._end or 0) - len(self._landmark))
            return file.read(len(self._landmark)) == self._landmark

    def read(self) -> list[tuple[float, Record]]:
        with self._path.open("rb") as file:
            self._end = file.seek(self._start(file) if self._end is None else self._end)
            whole = (data := file.read(MAX_TAIL))[: data.rfind(b"\n") + 1]  # the last line may still be being written
        self._end, self._landmark = self._end + len(whole), (self._landmark + whole[-LANDMARK:])[-LANDMARK:]
        records: list[tuple[float, Record]] = []
        for line in filter(bytes.strip, whole.split(b"\n")):
            when, record = _parse(line)
            if record is None and (records or self._has_begun):
                raise ValueError("a line of the turn is damaged")
            records += [(when, record)] if record and when >= self._since else []
        self._has_begun |= bool(records)
        return records

    def _start(self, file: IO[bytes]) -> int:
        """A line's start, no later than the first record since."""
        size, tail = file.seek(0, os.SEEK_END), FIRST_TAIL
        while tail < size:
            if tail > MAX_TAIL:
                raise ValueError("the turn is too long")
            start = file.seek(size - tail) + len(file.readline())
            if next(filter(None, (_parse(line)[0] for line in file)), self._since) < self._since:
                return start
            tail *= 2
        return 0


def _parse(line: bytes) -> tuple[float, Record | None]:
    """With its time, or 0."""
    try:
        record = msgspec.json.decode(line, type=dict)
    except msgspec.DecodeError:
        return 0.0, None
    stamp = record.get("timestamp")
    return datetime.fromisoformat(stamp).timestamp() if isinstance(stamp, str) else 0.0, record


def records_since(path: Path, since: float) -> list[Record]:
    return [record for _, record in _Tail(path, since).read()]


def text_of(content: str | list[Record] | None) -> str:
    """Of a message that is either a string or a list of parts."""
    if isinstance(content, str):
        return content
    return "".join(part.get("text", "") for part in content or () if not part.get("thought"))
