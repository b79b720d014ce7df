"""Works out, on the caller's side, exactly what to start."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Iterable, Mapping, Sequence

from repldrive import checks
from repldrive.errors import InputError, SpawnError
from repldrive.process.environment import child_environment
from repldrive.protocol.requests import Launch

StrPath = str | os.PathLike[str]
Command = StrPath | Sequence[StrPath] | None


def prepare(
    command: Command,
    *,
    cwd: StrPath | None,
    env: Mapping[str, str | None] | None,
    inherit_env: bool,
    keep_env: Iterable[str],
) -> Launch:
    argv = None if command is None else _argv(command)
    folder = _folder(cwd)
    marker = os.urandom(12).hex()
    child, scrubbed = child_environment(
        dict(os.environ), env, inherit=inherit_env, keep=keep_env, cwd=folder, marker=marker
    )
    argv = argv or default_shell(child, folder)
    program = find_program(argv, child, folder)
    return Launch(
        program=program,
        argv=argv,
        cwd=folder,
        env=child,
        given=[name.upper() if sys.platform == "win32" else name for name in env or ()],
        umask=_umask(),
        marker=marker,
        scrubbed=scrubbed,
    )


if sys.platform == "win32":
    from repldrive.process.windows import lookup
    from repldrive.process.windows.commandline import split
    from repldrive.process.windows.machine import this_machine

    def find_program(argv: Sequence[str], env: Mapping[str, str], cwd: str) -> str:
        return lookup.find(argv, cwd, this_machine(env))

    def default_shell(env: Mapping[str, str], cwd: str) -> list[str]:
        return lookup.default_shell(cwd, this_machine(env))

else:
    import pwd
    from shlex import split

    def find_program(argv: Sequence[str], env: Mapping[str, str], cwd: str) -> str:
        return _on_path(argv[0], os.get_exec_path(env), cwd)

    def default_shell(env: Mapping[str, str], cwd: str) -> list[str]:
        try:
            return [os.environ.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh"]
        except KeyError:
            return ["/bin/sh"]


def _on_path(name: str, search_path: list[str], cwd: str) -> str:
    folders = [""] if os.sep in name else search_path
    present = [path for folder in folders if os.path.exists(path := os.path.join(cwd, folder, name))]
    for path in present:
        if os.path.isfile(path) and os.access(path, os.X_OK):
            return path
    if present:
        raise SpawnError(f"cannot start {name!r}: {present[0]} is not an executable file", errno=errno.EACCES)
    where = "there is no such file" if os.sep in name else f"it is not on PATH ({os.pathsep.join(search_path)})"
    raise SpawnError(f"cannot start {name!r}: {where}", errno=errno.ENOENT)


def _argv(command: StrPath | Sequence[StrPath]) -> list[str]:
    if isinstance(command, str):
        try:
            command = split(command)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"cannot split the command {command!r}: {str(error).lower()}") from None
    elif isinstance(command, os.PathLike):
        command = [command]
    elif not isinstance(command, Sequence) or isinstance(command, bytes):
        raise InputError(f"argv must be a list, a str or None, not {type(command).__name__}")
    argv = [checks.system_text(f"argv[{index}]", argument) for index, argument in enumerate(command)]
    if not argv or not argv[0]:
        raise InputError("argv is empty; name a program, or pass None for the user's shell")
    return argv


def _folder(cwd: StrPath | None) -> str:
    try:
        folder = os.path.abspath(os.curdir if cwd is None else checks.system_text("cwd", cwd))
    except FileNotFoundError:
        raise SpawnError("the current folder no longer exists; pass an absolute cwd", errno=errno.ENOENT) from None
    if not os.path.isdir(folder):
        raise SpawnError(f"cwd {folder!r} " + ("is not a folder" if os.path.exists(folder) else "does not exist"))
    return folder


def _umask() -> int:
    if sys.platform == "win32":
        return 0
    try:
        with open("/proc/self/status", "rb") as status:
            return next(int(line.split()[1], 8) for line in status if line.startswith(b"Umask:"))
    except (OSError, StopIteration):
        # Elsewhere it can be read only by setting it. A file made by another thread meanwhile errs on the safe side.
        mask = os.umask(0o077)
        os.umask(mask)
        return mask
