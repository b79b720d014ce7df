"""Opens a connection to a server on this machine."""

import _socket
import sys

from repldrive.errors import ServerError
from repldrive.transport import frames
from repldrive.transport.address import Address, is_own_user

if sys.platform == "win32":
    _FAMILY = _socket.AF_INET  # its Python has no Unix sockets
else:
    _FAMILY = _socket.AF_UNIX


class Dialed:
    """A socket on which the greetings have been exchanged."""

    def __init__(self, socket: _socket.socket, server: str, pid: int, version: int = frames.VERSION) -> None:
        self.socket = socket
        self.pid, self.version = pid, version
        #: For messages.
        self.server = f"{server} (pid {pid})"

    def has_ended(self) -> bool:
        """A killed server's port can stay open and silent on Windows. Elsewhere the socket says so itself."""
        if sys.platform == "win32":
            from repldrive.transport.windows import is_running

            return not is_running(self.pid)
        return False


def dial(address: Address, role: str, *, ring: bool = True) -> Dialed | None:
    """None if no server is there: it never was, it left a stale socket, or it is just leaving."""
    return _dial(address, role) or (_dial(address, role) if ring and _ring(address) else None)


def _ring(address: Address) -> bool:
    """Whether a server of that name is running, and has now seen to its socket."""
    if address.doorbell is None:
        return False
    socket = _socket.socket(_FAMILY)
    try:
        socket.settimeout(frames.SILENCE_LIMIT)
        socket.connect(address.doorbell)
        trouble = socket.recv(frames.MAX_GREETING) if is_own_user(socket) else b""
    except OSError:
        return False
    finally:
        socket.close()
    if trouble:
        message = f"{address} is running, and so are its sessions, but its socket has been deleted: "
        raise ServerError(message + trouble.decode(errors="replace"), reason="unreachable")
    return True


def _dial(address: Address, role: str) -> Dialed | None:
    socket = _socket.socket(_FAMILY)
    try:
        socket.settimeout(frames.SILENCE_LIMIT)
        address.check_folder()
        token, proof = _connect(socket, address)
        socket.sendall(frames.greeting(role, token, version=frames.version_for(role)))
        line = b""
        while not line.endswith(b"\n") and len(line) < frames.MAX_GREETING:
            if not (more := socket.recv(frames.MAX_GREETING)):
                raise ConnectionResetError
            line += more
        return Dialed(socket, str(address), *read_greeting(line, str(address), role, proof))
    except BaseException as error:
        socket.close()
        if isinstance(error, FileNotFoundError | ConnectionError):
            return None
        if isinstance(error, TimeoutError | BlockingIOError):  # the second, once its backlog is full
            raise unreachable(str(address), frames.SILENCE_LIMIT) from None
        if isinstance(error, OSError):
            raise ServerError(f"cannot reach {address} at {address.path}: {error.strerror}") from None
        raise


def _connect(socket: _socket.socket, address: Address) -> tuple[str, str]:
    """Returns the secret to give, and the one to expect."""
    if sys.platform == "win32":
        from repldrive.transport.windows import is_running

        with open(address.path, encoding="utf-8", errors="replace") as file:
            fields = file.read().split()
        # By now the port of a server that was killed may be some other program's.
        if len(fields) != 4 or not (fields[0] + fields[1]).isdecimal() or not is_running(int(fields[0])):
            raise FileNotFoundError
        socket.setsockopt(_socket.IPPROTO_TCP, _socket.TCP_NODELAY, 1)
        socket.connect(("127.0.0.1", int(fields[1])))
        return fields[2], fields[3]
    socket.connect(address.path)
    if not is_own_user(socket):
        raise ServerError(f"{address.path} is another user's server")
    return "-", "-"


def read_greeting(line: bytes, server: str, role: str, proof: str = "-") -> tuple[int, int]:
    """Returns the server's pid and version."""
    version, pid, rest = frames.parse_greeting(line) or (frames.VERSION, "", "")
    if not frames.version_for(role) <= version <= frames.VERSION:
        raise other_release(f"{server} (pid {pid})", version)
    if pid == "refused":
        raise ServerError(f"{server} refused the connection: {rest}")
    if pid == "gone":
        raise gone(server)
    if not pid.isdecimal() or rest != proof:
        raise ServerError(f"what answers for {server} is not a repldrive server of this user")
    return int(pid), version


def unreachable(server: str, seconds: float) -> ServerError:
    return ServerError(
        f"{server} is unreachable: it has not answered for {seconds:g} s, and may have been stopped by a signal."
        " Its sessions may well be running, and what was being sent may or may not have arrived.",
        reason="unreachable",
    )


def gone(server: str) -> ServerError:
    return ServerError(f"{server} has gone: it was stopped or killed, and its sessions ended with it", reason="gone")


def other_release(server: str, version: int) -> ServerError:
    return ServerError(
        f"{server} speaks version {version} of the protocol, and this repldrive version {frames.VERSION}."
        " Its sessions go on, and the release that started it can use them. To replace it, which ends them, run"
        " `repldrive server stop` or end that process. To leave it be, name another server."
    )
