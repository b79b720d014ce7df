"""The wire: a line of greeting each way, and then frames of one letter, four bytes of length, and a payload.

    client: repldrive VERSION ROLE TOKEN        server: repldrive VERSION PID PROOF
                                                    or: repldrive VERSION refused REASON...

The greeting keeps this shape in every version, so that a mismatch can be told from a broken line.
"""

import os

#: It changes whenever a request or a reply does.
VERSION = 2
#: A command only passes on words and bytes, so it greets with this one, and any server since then can serve it.
COMMAND_ROLE, COMMAND_VERSION = "console", 1
#: Bytes in one frame: the longest text that can be sent, even if JSON has to escape all of it.
MAX_FRAME = 128 * 2**20
MAX_GREETING = 512
#: Seconds between a server's signs of life, while a client waits for it.
HEARTBEAT = 1.0
#: Seconds without one, after which a server is unreachable.
SILENCE_LIMIT = 8

# From a client of the library: a request, its cancellation, and handles that have been dropped.
CALL, CANCEL, RELEASE = b"Q", b"X", b"F"
# From a command: its folder and environment, its words, a piece of a file, that file's end, keys, and a new size.
ORIGIN, COMMAND, DATA, END, KEYS, SIZE = b"O", b"C", b"D", b"Z", b"K", b"W"
# To the library, and to either.
REPLY, ERROR, ALIVE = b"A", b"E", b"."
# To a command: its two outputs, a file to read, raw mode on and off, a call for its input, and its exit status.
OUT, ERR, READ, RAW, COOKED, LISTEN, STATUS = b"1", b"2", b"R", b"T", b"t", b"L", b"S"

_KINDS = frozenset(b"QXFOCDZKWAE.12RTtLS")
_HEADER = 5


def version_for(role: str) -> int:
    return COMMAND_VERSION if role == COMMAND_ROLE else VERSION


def greeting(*words: object, version: int = VERSION) -> bytes:
    return " ".join(map(str, ("repldrive", version, *words))).encode() + b"\n"


def parse_greeting(line: bytes | bytearray) -> tuple[int, str, str] | None:
    words = line.decode(errors="replace").rstrip("\r\n").split(" ", 3)
    if len(words) < 4 or words[0] != "repldrive" or not words[1].isdecimal():
        return None
    return int(words[1]), words[2], words[3]


def frame(kind: bytes, payload: bytes = b"") -> bytes:
    return kind + len(payload).to_bytes(4) + payload


def take_frame(received: bytearray) -> tuple[bytes, bytes] | None:
    """Removes the first frame if it is whole. A bad header is a ValueError at once, before any payload is held."""
    if received and received[0] not in _KINDS:
        raise ValueError("a frame of no known kind")
    if len(received) < _HEADER:
        return None
    size = int.from_bytes(received[1:_HEADER])
    if size > MAX_FRAME:
        raise ValueError(f"a frame of {size:,} bytes, over the limit of {MAX_FRAME:,}")
    if len(received) < _HEADER + size:
        return None
    taken = bytes(received[:1]), bytes(received[_HEADER : _HEADER + size])
    del received[: _HEADER + size]
    return taken


def pack(*fields: object) -> bytes:
    """For what the system gave: none of it can hold a NUL, and not all of it need be UTF-8."""
    return os.fsencode("\0".join(map(str, fields)))


def unpack(payload: bytes) -> list[str]:
    return os.fsdecode(payload).split("\0")


def own_origin() -> bytes:
    """Only for a process with one thread, since a umask is read by setting it."""
    umask = os.umask(0o077)
    os.umask(umask)
    try:
        folder = os.getcwd()
    except OSError:
        folder = ""
    return frame(ORIGIN, pack(umask, folder, *(f"{name}={value}" for name, value in os.environ.items())))
