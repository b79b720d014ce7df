"""A connection to another machine's server, over the standard streams of a command such as ssh.

caller --socket pair-- threads --pipes-- ssh ... `repldrive server bridge` --socket-- server
"""

from __future__ import annotations

import _socket
import contextlib
import io
import os
import socket
import subprocess
import threading
from collections import deque
from collections.abc import Callable
from typing import IO

from repldrive.errors import ServerError
from repldrive.transport import frames
from repldrive.transport.address import Address
from repldrive.transport.dialing import Dialed, dial, read_greeting, unreachable

CHUNK = 2**16
#: Seconds for the command to log in and for the server to start. A person may have to type a passphrase.
OPEN_TIMEOUT = 120.0
#: Seconds without a sign of life. A network stalls for longer than a local server does.
SILENCE_LIMIT = 30
#: Lines that a remote rc file may print before the greeting.
MAX_BANNER = 1000
#: Lines of the command's standard error that a message shows.
KEPT_COMPLAINTS = 5
#: Seconds that the command has to end by itself.
GRACE = 2.0


class Tunnel:
    def __init__(self, command: list[str]) -> None:
        self._command = command
        self._complaints: deque[bytes] = deque(maxlen=KEPT_COMPLAINTS)
        self._finished = threading.Event()

    def open(self, server: str, role: str, may_start: bool) -> Dialed:
        pipe = subprocess.PIPE
        try:
            process = subprocess.Popen(self._command, bufsize=0, stdin=pipe, stdout=pipe, stderr=pipe)
        except OSError as error:
            raise ServerError(f"cannot run {self._command[0]!r} to reach {server}: {error.strerror}") from None
        near, far = socket.socketpair()
        threading.Thread(target=self._carry, args=(process, far), name="repldrive-tunnel", daemon=True).start()
        try:
            near.settimeout(OPEN_TIMEOUT)
            near.sendall(frames.greeting(role, "start" if may_start else "-"))
            with near.makefile("rb", buffering=0) as lines:
                for _ in range(MAX_BANNER):
                    if not (line := lines.readline(CHUNK)):
                        break
                    if frames.parse_greeting(line := line[max(line.rfind(b"repldrive "), 0) :]):
                        return Dialed(near, server, *read_greeting(line, server, role))
            raise ConnectionResetError
        except BaseException as error:
            near.close()
            if isinstance(error, TimeoutError):
                raise unreachable(server, OPEN_TIMEOUT) from None
            if isinstance(error, OSError):
                raise ServerError(f"cannot reach {server}: {self.last_words()}", reason="unreachable") from None
            raise

    def last_words(self) -> str:
        """Blocks while the command is ending."""
        self._finished.wait(2 * GRACE)
        said = b"".join(self._complaints).decode(errors="replace").strip()
        return f"{self._command[0]} ended" + (f", saying: {said}" if said else " without a word")

    def _carry(self, process: subprocess.Popen[bytes], far: socket.socket) -> None:
        assert process.stdin and process.stdout and process.stderr
        helpers = [
            _in_thread(self._keep_complaints, process.stderr),
            _in_thread(_pour_in, process.stdout, far),
        ]
        _pour_out(far, process.stdin)
        try:
            process.wait(GRACE)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()
        for helper in helpers:
            helper.join(GRACE / 4)  # ssh's master process may hold the pipes for good
        far.close()
        self._finished.set()

    def _keep_complaints(self, stream: io.RawIOBase) -> None:
        with io.BufferedReader(stream) as lines:
            self._complaints.extend(iter(lambda: lines.readline(frames.MAX_GREETING), b""))


def bridge(address: Address) -> int:
    """The far end. What it adds is its own folder and environment, for the sessions that the caller starts."""
    from repldrive.transport.launching import dial_or_start

    source, sink = (open(number, mode, buffering=0, closefd=False) for number, mode in ((0, "rb"), (1, "wb")))  # noqa: SIM115
    version, role, wish = frames.parse_greeting(source.readline(frames.MAX_GREETING)) or (None, "", "")
    if version != frames.VERSION:
        sink.write(frames.greeting(os.getpid(), "-"))
        return 1
    dialed = dial_or_start(address, role) if wish == "start" else dial(address, role)
    sink.write(frames.greeting(dialed.pid if dialed else "gone", "-"))
    if dialed:
        dialed.socket.settimeout(None)
        dialed.socket.sendall(frames.own_origin())
        _in_thread(_pour_in, source, dialed.socket)
        _pour_out(dialed.socket, sink)
    return 0


def _pour_in(source: IO[bytes], sink: _socket.socket) -> None:
    with contextlib.suppress(OSError), source:
        while data := source.read(CHUNK):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def _pour_out(source: _socket.socket, sink: IO[bytes]) -> None:
    with contextlib.suppress(OSError), sink:
        while data := source.recv(CHUNK):
            while data:
                data = data[sink.write(data) :]


def _in_thread(job: Callable[..., None], *arguments: object) -> threading.Thread:
    thread = threading.Thread(target=job, args=arguments, name="repldrive-tunnel", daemon=True)
    thread.start()
    return thread
