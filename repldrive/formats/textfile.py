"""Reads a text file however an editor or a shell saved it."""

from __future__ import annotations

import codecs
from pathlib import Path
from typing import BinaryIO

from repldrive.errors import InputError


def encoding_of(start: bytes) -> str:
    """UTF-8, with or without a byte-order mark, or the UTF-16 that Windows PowerShell's `>` writes."""
    return "utf-16" if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def read_text(path: Path, limit: int) -> str:
    """The text, with LF for every line ending."""
    try:
        with path.open("rb") as file:
            return read_stream(file, path, limit)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_stream(file: BinaryIO, path: Path | str, limit: int) -> str:
    data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit:,} bytes")
    try:
        return data.decode(encoding_of(data)).replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8; save the file as UTF-8") from None
