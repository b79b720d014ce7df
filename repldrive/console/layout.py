"""Plain text, fitted to a terminal's columns."""

from __future__ import annotations

from collections.abc import Iterator

from wcwidth import wcswidth, wcwidth


def exact(text: str) -> str:
    """With all that would not show, or would command a terminal, spelled out. Line breaks stay."""
    return "".join(char if char.isprintable() or char == "\n" else ascii(char)[1:-1] for char in text)


def one_line(text: str) -> str:
    return "".join(char if char.isprintable() else " " for char in text)


def wrapped(text: str, cols: int) -> Iterator[tuple[str, bool]]:
    """Rows that keep every space, each with whether its line goes on in the next."""
    for line in exact(text).split("\n"):
        start = width = 0
        for at, char in enumerate(line):
            if (width := width + wcwidth(char)) > cols:
                yield line[start:at], True
                start, width = at, wcwidth(char)
        yield line[start:], False


def aligned(rows: list[list[str]]) -> list[str]:
    """A table whose first column is a mark."""
    widths = [max(1, *map(wcswidth, column)) for column in zip(*rows, strict=True)]
    padded = ([cell + " " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True)] for row in rows)
    return [f"{mark} {'  '.join(cells)}".rstrip() for mark, *cells in padded]


def span(seconds: float) -> str:
    unit, length = next((unit for unit in (("d", 86400), ("h", 3600), ("m", 60)) if seconds >= unit[1]), ("s", 1))
    return f"{max(int(seconds // length), 0)}{unit}"
