"""A command's whole client: it hands its words to the server, and does the input and output that it is told to."""

import os
import sys

from repldrive.errors import ServerError
from repldrive.transport import frames
from repldrive.transport.dialing import Dialed, gone, other_release, unreachable

CHUNK = 2**16


def forward(dialed: Dialed, dialect: str, argv: list[str], *, starts_session: bool = False) -> int:
    """Returns the exit status. `dialect` names the front end that is to read `argv`."""
    socket, received, raw, has_complained = dialed.socket, bytearray(), None, False
    words = frames.pack(dialect, os.getpid(), _terminal_name(), int(os.isatty(1)), *_terminal_size(), *argv)
    try:
        if starts_session and dialed.version != frames.VERSION:  # an upgrade may have taken its shells' hooks away
            raise other_release(dialed.server, dialed.version)
        socket.sendall(frames.own_origin() + frames.frame(frames.COMMAND, words))
        while True:
            kind, payload = _next_frame(dialed, received)
            has_complained |= kind == frames.ERR
            if kind == frames.STATUS:
                if has_complained and int(payload) and dialed.version != frames.VERSION:
                    _write(frames.ERR, f"Note: {other_release(dialed.server, dialed.version)}\n".encode())
                return int(payload)
            if kind in (frames.OUT, frames.ERR):
                _write(kind, payload)
            elif kind == frames.READ:
                _send_file(dialed, *frames.unpack(payload))
            elif kind in (frames.RAW, frames.LISTEN):
                from repldrive.transport.raw_mode import RawMode

                raw = RawMode(socket, payload, _terminal_size)
                raw.enter() if kind == frames.RAW else raw.listen()
            elif kind == frames.COOKED and raw:
                raw.leave()
    finally:
        if raw:
            raw.leave()
        socket.close()


def _next_frame(dialed: Dialed, received: bytearray) -> tuple[bytes, bytes]:
    try:
        while not (taken := frames.take_frame(received)):
            if not (more := dialed.socket.recv(CHUNK)):
                raise ConnectionResetError
            received += more
    except TimeoutError:
        raise unreachable(dialed.server, frames.SILENCE_LIMIT) from None
    except ConnectionError:
        raise gone(dialed.server) from None
    except ValueError as error:
        raise ServerError(f"{dialed.server} sent {error}") from None
    return taken


def _write(kind: bytes, payload: bytes) -> None:
    if stream := sys.stdout if kind == frames.OUT else sys.stderr:
        rest = memoryview(payload)
        while rest:  # an unbuffered stream may take only a part
            rest = rest[stream.buffer.write(rest) or 0 :]
        stream.buffer.flush()


def _send_file(dialed: Dialed, limit: str, path: str) -> None:
    """The client opens it, since `/dev/stdin` and `<(...)` mean nothing to the server."""
    left, code = int(limit) + 1, 0
    try:
        with open(path or 0, "rb", buffering=0, closefd=bool(path)) as file:
            while left > 0 and (data := file.read(min(left, CHUNK))):
                left -= len(data)
                dialed.socket.sendall(frames.frame(frames.DATA, data))
    except OSError as error:
        code = error.errno or 0
    try:  # noqa: SIM105 (contextlib is slow to import)
        dialed.socket.sendall(frames.frame(frames.END, frames.pack(code)))
    except OSError:
        pass  # the next read says what became of the server


def _terminal_name() -> str:
    if not os.isatty(0):
        return ""
    if sys.platform == "win32":
        return "CON"
    try:
        return os.ttyname(0)
    except OSError:
        return "/dev/tty"


def _terminal_size() -> tuple[int, int]:
    for descriptor in (1, 0):
        try:
            cols, rows = os.get_terminal_size(descriptor)
        except (OSError, ValueError):
            continue
        return rows, cols
    return 0, 0
