"""Where a server's files are, and who may use them."""

import _socket
import os
import stat
import sys

from repldrive.errors import InputError, ServerError

DEFAULT = "default"
MAX_NAME = 64
#: Bytes in the path of a Unix socket. This is macOS's limit, and Linux's is 107.
MAX_PATH = 103


class Address:
    def __init__(self, name: str | None = None, folder: str | None = None) -> None:
        self.name = (os.environ.get("REPLDRIVE_SERVER") or DEFAULT) if name is None else name
        _check_name(self.name)
        self.folder = os.path.abspath(folder or os.environ.get("REPLDRIVE_DIR") or _usual_folder())
        #: The socket; on Windows, a file that holds the port and the secrets.
        self.path = self.file("port" if sys.platform == "win32" else "sock")
        if sys.platform != "win32" and len(os.fsencode(self.path)) > MAX_PATH:
            raise ServerError(f"{self.path} is too long for a socket; use a shorter name or REPLDRIVE_DIR")

    def __str__(self) -> str:
        return f"the server {self.name!r}"

    def file(self, suffix: str) -> str:
        return os.path.join(self.folder, f"{self.name}.{suffix}")

    @property
    def doorbell(self) -> bytes | None:
        """On Linux, a socket that has no file to lose. A ring makes the server put its own socket back."""
        return b"\0" + os.fsencode(self.path) if sys.platform == "linux" else None

    def make_folder(self) -> None:
        try:
            os.makedirs(self.folder, 0o700, exist_ok=True)
        except OSError as error:
            raise ServerError(f"cannot make the servers' folder {self.folder}: {error.strerror}") from None
        self.check_folder()

    def check_folder(self) -> None:
        """Whoever can write there could stand in for the server, and be sent our environment."""
        if sys.platform == "win32":  # the user's profile is private by inheritance
            return
        found = os.lstat(self.folder)
        if not stat.S_ISDIR(found.st_mode):
            problem = "is a link or a file"
        elif found.st_uid != os.geteuid():
            problem = f"belongs to the user with id {found.st_uid}"
        elif found.st_mode & 0o077:
            problem = f"is open to other users (mode {found.st_mode & 0o777:o}, not 700)"
        else:
            return
        raise ServerError(f"the servers' folder {self.folder} {problem}; mend that, or set REPLDRIVE_DIR")


def _check_name(name: object) -> None:
    # It goes into file names and, with `via=`, through a remote shell.
    plain = name.replace("_", "a").replace("-", "a").replace(".", "a") if isinstance(name, str) else ""
    if not (plain.isascii() and plain.isalnum() and len(plain) <= MAX_NAME and str(name)[0] not in "-."):
        raise InputError(
            f"a server's name must be 1 to {MAX_NAME} letters, digits, '_', '-' or '.', and start with neither of the"
            f" last two; got {str(name)[:80]!r}"
        )


def _usual_folder() -> str:
    if sys.platform == "win32":
        return os.path.join(os.environ.get("LOCALAPPDATA") or os.path.expanduser("~"), "repldrive")
    # XDG_RUNTIME_DIR is emptied at logout, and it and TMPDIR differ between a desktop, ssh and cron.
    return f"/tmp/repldrive-{os.geteuid()}"


def is_own_user(peer: _socket.socket) -> bool:
    """On Windows, the secrets in the greetings say so instead."""
    if sys.platform == "win32":
        return True
    # struct ucred, and elsewhere LOCAL_PEERCRED's struct xucred: the user's id is the second field of both.
    if sys.platform == "linux":
        credentials = peer.getsockopt(_socket.SOL_SOCKET, _socket.SO_PEERCRED, 12)
    else:
        credentials = peer.getsockopt(0, 1, 128)
    return int.from_bytes(credentials[4:8], sys.byteorder) == os.geteuid()
