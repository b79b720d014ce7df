"""Messages between a host and its warden. Both ends are this same interpreter, so marshal will do."""

from __future__ import annotations

import marshal
from collections.abc import Iterator
from typing import Any

_HEADER = 4


def encode(*message: Any) -> bytes:
    body = marshal.dumps(message)
    return len(body).to_bytes(_HEADER) + body


def take_messages(buffer: bytearray) -> Iterator[tuple[Any, ...]]:
    """Removes and yields each whole message."""
    while len(buffer) >= (end := _HEADER + int.from_bytes(buffer[:_HEADER])):
        message = marshal.loads(buffer[_HEADER:end])
        del buffer[:end]
        yield message
