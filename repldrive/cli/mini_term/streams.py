"""What `mini-term` reads from and prints to."""

from __future__ import annotations

import contextlib
import io
import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from repldrive.console import status
from repldrive.errors import InputError
from repldrive.formats import ansi
from repldrive.formats.snapshot import Format, Snapshot
from repldrive.vt.emulator import BATCH

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

#: Seconds before a progress bar appears, so that a quick job shows none.
PROGRESS_DELAY = 0.3
STANDARD_INPUT = Path("-")


class _Counted(io.RawIOBase):
    def __init__(self, file: io.FileIO, on_read: Callable[[int], object]) -> None:
        self._file = file
        self._on_read = on_read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: WriteableBuffer) -> int:
        count = self._file.readinto(buffer) or 0
        self._on_read(count)
        return count


@contextlib.contextmanager
def reading(path: Path) -> Iterator[io.BufferedReader]:
    """With a progress bar, if standard error is a terminal."""
    try:
        file = io.FileIO(0, closefd=False) if path == STANDARD_INPUT else io.FileIO(path)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    with file, contextlib.ExitStack() as stack:
        source: io.RawIOBase = file
        if sys.stderr.isatty() and not file.isatty():
            from tqdm import tqdm

            size = os.fstat(file.fileno()).st_size or None
            bar = tqdm(total=size, unit="B", unit_scale=True, delay=PROGRESS_DELAY, leave=False)
            source = _Counted(file, stack.enter_context(bar).update)
        yield stack.enter_context(io.BufferedReader(source, BATCH))


def show(snapshot: Snapshot, format: Format) -> None:
    text = snapshot.render(format)
    if format == "ansi" and sys.stdout.isatty():  # give the user's shell a visible cursor below the picture
        text += "\n" * (ansi.last_row(snapshot) - snapshot.cursor.row + 1) + "\x1b[?25h"
    status.write(text)
