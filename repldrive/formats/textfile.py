"""Reads a text file however an editor or a shell saved it. Windows PowerShell's `>` writes UTF-16."""

from __future__ import annotations

import json
from pathlib import Path
from typing import BinaryIO

from repldrive.errors import InputError


def read_text(path: Path, limit: int) -> str:
    """The text, with LF for every line ending."""
    try:
        with path.open("rb") as file:
            return read_stream(file, path, limit)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None


def read_stream(file: BinaryIO, path: Path | str, limit: int) -> str:
    data = file.read(limit + 1)
    return decode(data, path, limit, json.detect_encoding(data)).replace("\r\n", "\n").replace("\r", "\n")


def decode(data: bytes, path: Path | str, limit: int, encoding: str = "utf-8-sig") -> str:
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit:,} bytes")
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8; save the file as UTF-8") from None
