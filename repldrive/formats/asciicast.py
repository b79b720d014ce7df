"""Recordings: asciicast version 2 is written; versions 2 and 3 are read."""

from __future__ import annotations

import codecs
import io
import json
import re
import time
from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from repldrive import checks
from repldrive.errors import InputError
from repldrive.formats.linefile import LineFile

#: Characters in one line of a recording, which is what the reader must hold in memory.
MAX_LINE = 64 * 2**20

_Size = Annotated[int, Meta(ge=1, le=checks.MAX_SIZE)]
_RESIZE = re.compile(r"([0-9]{1,9})x([0-9]{1,9})")
_START_OF_EVENT = re.compile(
    r'\[\s*[-+.\deE]*\s*(?:,\s*(?:"[^"]*(?:"\s*(?:,\s*(?:"[^"\\]*+(?:\\.[^"\\]*+)*["\\]?)?)?)?)?)?'
)
_Decoder = codecs.getincrementaldecoder("utf-8")


class Recorder:
    """After an OSError from any method but the constructor, the recording is closed, whole up to its last event."""

    def __init__(self, path: str) -> None:
        try:
            self.file = LineFile(path)
        except OSError as error:
            raise InputError(f"cannot record to {path}: {error.strerror}") from None
        self._began = time.monotonic()
        self._decode_output = _Decoder("replace").decode

    def begin(self, rows: int, cols: int, term: str | None) -> None:
        self.file.empty()
        env = {"TERM": term} if term else {}
        self._write({"version": 2, "width": cols, "height": rows, "timestamp": int(time.time()), "env": env})

    def output(self, data: bytes) -> None:
        self._event("o", self._decode_output(data))

    def input(self, data: bytes) -> None:
        self._event("i", data.decode(errors="replace"))

    def resize(self, rows: int, cols: int) -> None:
        self._event("r", f"{cols}x{rows}")

    def close(self) -> None:
        self.file.close()

    def _event(self, code: str, text: str) -> None:
        if text:
            self._write([round(time.monotonic() - self._began, 6), code, text])

    def _write(self, value: object) -> None:
        self.file.write(msgspec.json.encode(value))


class Size(NamedTuple):
    rows: int
    cols: int


class _Version(Struct):
    version: int


class _Header2(Struct):
    width: _Size
    height: _Size


class _Term(Struct):
    cols: _Size
    rows: _Size


class _Header3(Struct):
    term: _Term


_UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)
_decode_event = msgspec.json.Decoder(tuple[float, str, Any]).decode


class _BorrowedText(io.TextIOWrapper):
    def __del__(self) -> None:
        """The file is the caller's to close."""


class Recording:
    """Reads as it goes, so a recording of any length takes little memory. An error names the line."""

    def __init__(self, file: io.BufferedReader, name: str) -> None:
        self._name = name
        # Undecodable bytes are kept as surrogates, which JSON then refuses on their own line.
        encoding = json.detect_encoding(file.peek(4))
        self._text = _BorrowedText(file, encoding, "surrogateescape" if "utf-8" in encoding else "replace")
        self._number = 0
        self._lines = self._read_lines()
        self.size = self._header(next(self._lines, None))

    def _read_lines(self) -> Iterator[str]:
        while line := self._text.readline(MAX_LINE + 1):
            self._number += 1
            if len(line) > MAX_LINE:
                raise self._error(f"the line is longer than the limit of {MAX_LINE:,} characters")
            if not line.isspace():
                yield line

    def _header(self, line: str | None) -> Size:
        if line is None:
            raise InputError(f"{self._name} is empty")
        try:
            self._version = msgspec.json.decode(line, type=_Version).version
            if self._version == 2:
                header = msgspec.json.decode(line, type=_Header2)
                return Size(header.height, header.width)
            if self._version == 3:
                term = msgspec.json.decode(line, type=_Header3).term
                return Size(term.rows, term.cols)
        except _UNREADABLE as error:
            hint = "" if line.lstrip().startswith("{") else "; for raw terminal output, use `mini-term feed`"
            raise self._error(
                f"this is not the header of an asciicast of version 2 or 3 ({_reason(error)}){hint}"
            ) from None
        raise self._error(f"asciicast version {self._version} is not supported, only 2 and 3")

    def events(self) -> Iterator[bytes | Size]:
        """Output and resizes. Input, markers and other events do not change the screen."""
        for line in self._lines:
            if self._version == 3 and line.startswith("#"):
                continue
            try:
                _, code, data = _decode_event(line)
            except _UNREADABLE as error:
                problem = self._error(f'expected an event such as [0.5, "o", "text"] ({_reason(error)})')
                if _is_cut_off(line) and next(self._lines, None) is None:
                    return
                raise problem from None
            if code in ("o", "r") and not isinstance(data, str):
                raise self._error(f"the data of an {code!r} event must be a string")
            if code == "o":
                yield data.encode()
            elif code == "r":
                yield self._size(data)

    def _size(self, text: str) -> Size:
        size = _RESIZE.fullmatch(text)
        if not size or not all(1 <= int(number) <= checks.MAX_SIZE for number in size.groups()):
            raise self._error(f"a resize must be COLSxROWS, each from 1 to {checks.MAX_SIZE}; got {text[:40]!r}")
        return Size(int(size[2]), int(size[1]))

    def _error(self, problem: str) -> InputError:
        return InputError(f"{self._name}, line {self._number}: {problem}")


def _reason(error: Exception) -> str:
    return "it is not UTF-8" if isinstance(error, UnicodeError) else str(error)


def _is_cut_off(line: str) -> bool:
    """A recorder that was killed, or ran out of disk, stops anywhere in an event: even inside a character."""
    return bool(_START_OF_EVENT.fullmatch(line.strip()))
