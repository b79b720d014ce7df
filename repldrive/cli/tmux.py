"""`repldrive-tmux`. It finds the server and forwards its words, so it imports almost nothing."""

import os
import sys

from repldrive.errors import ReplDriveError
from repldrive.tmux.invocation import VERSION, Invocation, no_server
from repldrive.transport import forwarding, frames
from repldrive.transport.dialing import dial


def main() -> None:
    try:
        status = _run(sys.argv[1:])
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        status = 141
    except (ReplDriveError, OSError) as error:
        has_gone = getattr(error, "reason", None) == "gone" or isinstance(error, ConnectionError)
        status = _fail("server exited unexpectedly" if has_gone else str(error))
    os._exit(status)  # all is flushed, and the interpreter's own clean-up would be a tenth of the call


def _run(argv: list[str]) -> int:
    invocation = Invocation(argv)
    if "V" in invocation.flags:
        os.write(1, f"tmux {VERSION}\n".encode())
        return 0
    address, path = invocation.server()
    if not (dialed := dial(address, frames.COMMAND_ROLE)):
        if not invocation.starts_server:
            has_run = os.path.exists(address.file("log"))  # as tmux tells by the socket that a server leaves behind
            return _fail(no_server(path) if has_run else f"error connecting to {path} (No such file or directory)")
        from repldrive.transport.launching import dial_or_start

        dialed = dial_or_start(address, frames.COMMAND_ROLE)
    return forwarding.forward(dialed, "tmux", [path, *argv])


def _fail(message: str) -> int:
    os.write(2, f"{message}\n".encode(errors="replace"))
    return 1


if __name__ == "__main__":
    main()
