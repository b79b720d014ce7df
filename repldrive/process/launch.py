"""Works out exactly what to start, from a caller's arguments, folder and environment."""

from __future__ import annotations

import errno
import os
import sys
from collections.abc import Iterable, Mapping, Sequence

from repldrive import bundle, checks
from repldrive.errors import InputError, SpawnError
from repldrive.process.environment import checked_globs, checked_variables, child_environment
from repldrive.protocol.requests import Launch, Origin, Recipe

StrPath = str | os.PathLike[str]
Command = StrPath | Sequence[StrPath] | None


def recipe(
    command: Command,
    *,
    cwd: StrPath | None,
    env: Mapping[str, str | None] | None,
    inherit_env: bool,
    keep_env: Iterable[str],
    record: StrPath | None,
    trace: StrPath | None = None,
) -> Recipe:
    """The caller's arguments as data. A string is left whole, to be split by the rules of the machine that runs it."""
    return Recipe(
        command=command if command is None or isinstance(command, str) else argv_of(command),
        cwd=None if cwd is None else checks.system_text("cwd", cwd),
        env=checked_variables(env),
        inherit_env=bool(inherit_env),
        keep_env=checked_globs("keep_env", keep_env),
        record=None if record is None else checks.system_text("record", record),
        trace=None if trace is None else checks.system_text("trace", trace),
    )


def own_origin() -> Origin:
    try:
        folder = os.getcwd()
    except FileNotFoundError:
        folder = ""
    # Each session keeps its environment, and `os.environ` makes new strings at each reading.
    env = {sys.intern(name): sys.intern(value) for name, value in bundle.without_bundle(os.environ).items()}
    return Origin(folder, env, _umask())


def prepare(recipe: Recipe, origin: Origin) -> Launch:
    """It looks at the disk, so it may block."""
    argv = None if recipe.command is None else argv_of(recipe.command)
    folder = _absolute(recipe.cwd or os.curdir, origin)
    if not os.path.isdir(folder):
        raise SpawnError(f"cwd {folder!r} " + ("is not a folder" if os.path.exists(folder) else "does not exist"))
    marker = os.urandom(12).hex()
    child, scrubbed = child_environment(
        origin.env, recipe.env, inherit=recipe.inherit_env, keep=recipe.keep_env, cwd=folder, marker=marker
    )
    argv = argv or default_shell(child, folder, origin)
    program = find_program(argv, child, folder)
    return Launch(
        program=program,
        argv=argv,
        cwd=folder,
        env=child,
        given=[name.upper() if sys.platform == "win32" else name for name in recipe.env],
        umask=origin.umask,
        marker=marker,
        scrubbed=scrubbed,
        record=None if recipe.record is None else _absolute(recipe.record, origin),
        trace=None if recipe.trace is None else _absolute(recipe.trace, origin),
        trace_folder=trace_folder(origin),
    )


def trace_folder(origin: Origin) -> str | None:
    folder = origin.env.get("REPLDRIVE_TRACE")
    return _absolute(folder, origin) if folder else None


if sys.platform == "win32":
    from repldrive.process.windows import lookup
    from repldrive.process.windows.commandline import split
    from repldrive.process.windows.machine import this_machine

    def find_program(argv: Sequence[str], env: Mapping[str, str], cwd: str) -> str:
        return lookup.find(argv, cwd, this_machine(env))

    def default_shell(env: Mapping[str, str], cwd: str, origin: Origin) -> list[str]:
        return lookup.default_shell(cwd, this_machine(env))

else:
    import pwd
    from shlex import split

    def find_program(argv: Sequence[str], env: Mapping[str, str], cwd: str) -> str:
        return _on_path(argv[0], os.get_exec_path(env), cwd)

    def default_shell(env: Mapping[str, str], cwd: str, origin: Origin) -> list[str]:
        try:
            return [origin.env.get("SHELL") or pwd.getpwuid(os.getuid()).pw_shell or "/bin/sh"]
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
    hint = "; give a program's arguments as words of their own" * (" " in name and os.sep not in name.split(" ")[0])
    raise SpawnError(f"cannot start {name!r}: {where}{hint}", errno=errno.ENOENT)


def argv_of(command: StrPath | Sequence[StrPath]) -> list[str]:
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


def _absolute(path: str, origin: Origin) -> str:
    if not (origin.cwd or os.path.isabs(path)):
        raise SpawnError("the current folder no longer exists; pass an absolute cwd", errno=errno.ENOENT)
    return os.path.abspath(os.path.join(origin.cwd, path))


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
