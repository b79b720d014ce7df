"""What `mini-term` reads from and prints to."""

from __future__ import annotations

import contextlib
import io
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, cast

from repldrive.console import progress, status
from repldrive.errors import InputError
from repldrive.formats import ansi
from repldrive.formats.snapshot import Format, Snapshot
from repldrive.vt.emulator import BATCH

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

STANDARD_INPUT = Path("-")


class _Counted(io.RawIOBase):
    def __init__(self, file: io.FileIO) -> None:
        self._file = file
        self._done, self._size = 0, os.fstat(file.fileno()).st_size

    def describe(self) -> str:
        return f"read {self._done / 1e6:,.1f} MB" + f" of {self._size / 1e6:,.1f}" * (self._size > self._done)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: WriteableBuffer) -> int:
        count = self._file.readinto(buffer) or 0
        self._done += count
        return count


@contextlib.contextmanager
def reading(path: Path) -> Iterator[io.BufferedReader]:
    """With a line of progress, if standard error is a terminal."""
    try:
        file = io.FileIO(0, closefd=False) if path == STANDARD_INPUT else io.FileIO(path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    counted = _Counted(file)
    with file, contextlib.nullcontext() if file.isatty() else progress.showing(counted.describe):
        yield io.BufferedReader(cast(io.RawIOBase, counted), BATCH)


def show(snapshot: Snapshot, format: Format) -> None:
    text = snapshot.render(format)
    if format == "ansi" and sys.stdout.isatty():  # give the user's shell a visible cursor below the picture
        text += "\n" * (ansi.last_row(snapshot) - snapshot.cursor.row + 1) + "\x1b[?25h"
    status.write(text)
