"""The fixed environment of `mini-term run`."""

from __future__ import annotations

import contextlib
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from repldrive.constants import SESSION_MARKER
from repldrive.errors import InputError, ReplDriveError
from repldrive.process.environment import TERM
from repldrive.process.launch import find_program

if sys.platform == "win32":
    PATH = os.path.expandvars(r"%SYSTEMROOT%\System32;%SYSTEMROOT%")
else:
    PATH = "/usr/local/bin:/usr/bin:/bin"
LOCALE = "C.UTF-8"


def fixed_environment(home: Path, settings: list[str]) -> dict[str, str | None]:
    """What to lay over an environment that inherits nothing."""
    env = {
        "TERM": TERM,
        "LANG": LOCALE,
        "LC_ALL": LOCALE,
        "PATH": PATH,
        "PS1": "$ ",
        "HOME": str(home),
        "LC_CTYPE": None,
    }
    if sys.platform == "linux":  # where processes are tracked without it, so that even `env` prints the same each time
        env[SESSION_MARKER] = None
    for setting in settings:
        name, equals, value = setting.partition("=")
        if not (name and equals):
            raise InputError(f"--env takes NAME=VALUE; got {setting!r}")
        env[name] = value
    return env


def locate(name: str, child_path: str) -> str:
    """Looks on the caller's PATH. The bare name is kept where it means the same, since programs print it."""
    found = find_program([name], os.environ, os.getcwd())
    same = shutil.which(name, path=child_path)
    return (
        name if same and os.path.realpath(os.path.dirname(same)) == os.path.realpath(os.path.dirname(found)) else found
    )


@contextlib.contextmanager
def private_home() -> Iterator[Path]:
    """The same path each time, whatever TMPDIR is, and emptied first unless another run is using it."""
    if sys.platform == "win32":  # a folder that is in use cannot be emptied there, so each run has its own
        with tempfile.TemporaryDirectory(prefix="mini-term-", ignore_cleanup_errors=True) as folder:
            yield Path(folder)
        return
    import fcntl

    base = Path(f"/tmp/mini-term-{os.getuid()}")
    with contextlib.suppress(FileExistsError):
        base.mkdir(0o700)
    found = base.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.getuid() or found.st_mode & 0o077:
        raise ReplDriveError(f"{base} is not a folder that only you can use, so it cannot hold HOME; remove it")
    home = base / "home"
    with (base / "lock").open("w") as lock:
        with contextlib.suppress(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(home, ignore_errors=True)
        fcntl.flock(lock, fcntl.LOCK_SH)
        home.mkdir(0o700, exist_ok=True)
        yield home
