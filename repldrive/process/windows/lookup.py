"""Which file a program's name means. The machine is passed in, so these rules can be tested anywhere."""

from __future__ import annotations

import errno
import ntpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from repldrive.errors import SpawnError
from repldrive.process.windows.commandline import Reader

GIT_BASH_SETTINGS = ("REPLDRIVE_GIT_BASH", "CLAUDE_CODE_GIT_BASH_PATH")

_RUNNABLE = (".exe", ".com", ".cmd", ".bat")
_RUNTIMES = ("msys-2.0.dll", "cygwin1.dll")
# With one of these, wsl.exe has something to do even where no distribution is installed.
_MANAGES_WSL = {"--install", "--import", "--update", "--status", "--version", "--help", "--list", "-l"}


class Machine(NamedTuple):
    #: The child's variables over the caller's, with the names in upper case.
    env: Mapping[str, str]
    is_file: Callable[[str], bool]
    #: A value, by its key under SOFTWARE and its name: the user's, or else the machine's.
    registry: Callable[[str, str], str | None]

    @property
    def system(self) -> str:
        return ntpath.join(self.env.get("SYSTEMROOT", r"C:\Windows"), "System32")

    @property
    def comspec(self) -> str:
        return self.env.get("COMSPEC") or ntpath.join(self.system, "cmd.exe")

    @property
    def path(self) -> list[str]:
        return [folder.strip('"') for folder in self.env.get("PATH", "").split(";") if folder.strip('"')]


def find(argv: Sequence[str], cwd: str, machine: Machine) -> str:
    """Unlike CreateProcess, it never looks in the current folder for a bare name."""
    name = argv[0]
    plain = name.lower().removesuffix(".exe")
    if plain == "bash":
        return git_bash(cwd, machine) or _missing_bash()
    found = next(_candidates(name, cwd, machine), None)
    if plain == "wsl" and not (found and (_MANAGES_WSL.intersection(argv) or has_wsl(machine))):
        why = "it has no distribution" if found else "it is not installed"
        raise SpawnError(f"cannot start WSL: {why}. `wsl --install` sets it up", errno=errno.ENOENT)
    if found:
        return found
    for path in (ntpath.join(cwd, folder, name) for folder in _folders(name, machine)):
        if machine.is_file(path):
            message = f"cannot start {name!r}: {path} is none of {', '.join(_RUNNABLE)}; name its interpreter first"
            raise SpawnError(message, errno=errno.EACCES)
    where = "there is no such file" if ntpath.dirname(name) else f"it is not on PATH ({';'.join(machine.path)})"
    raise SpawnError(f"cannot start {name!r}: {where}", errno=errno.ENOENT)


def _folders(name: str, machine: Machine) -> list[str]:
    return [""] if ntpath.dirname(name) else machine.path


def _candidates(name: str, cwd: str, machine: Machine) -> Iterator[str]:
    """npm puts a sh script with no extension, a .ps1 and a .cmd side by side, and only the last can be started."""
    listed = machine.env.get("PATHEXT", ";".join(_RUNNABLE)).lower().split(";")
    extensions = [""] if name.lower().endswith(_RUNNABLE) else [".exe", *(end for end in listed if end in _RUNNABLE)]
    for folder in _folders(name, machine):
        for extension in extensions:
            if machine.is_file(path := ntpath.normpath(ntpath.join(cwd, folder, name + extension))):
                yield path


def git_bash(cwd: str, machine: Machine) -> str | None:
    """The `bash` that Windows would find first is WSL's launcher, and Git does not put its own on PATH."""
    env = machine.env
    for setting in GIT_BASH_SETTINGS:
        if path := env.get(setting):
            if not machine.is_file(path):
                raise SpawnError(f"{setting} names {path}, and there is no such file", errno=errno.ENOENT)
            return path
    # git.exe is in cmd, bin or mingw64\bin.
    roots: list[str | None] = [
        ntpath.join(git, *[".."] * up) for git in _candidates("git.exe", cwd, machine) for up in (2, 3)
    ]
    roots.append(machine.registry("GitForWindows", "InstallPath"))
    for variable, folder in (("PROGRAMFILES", "Git"), ("PROGRAMFILES(X86)", "Git"), ("LOCALAPPDATA", r"Programs\Git")):
        roots.append(env.get(variable) and ntpath.join(env[variable], folder))
    paths = [ntpath.normpath(ntpath.join(root, "bin", "bash.exe")) for root in roots if root]
    # MSYS2's or Cygwin's will do, where there is no Git.
    paths += [path for path in _candidates("bash.exe", cwd, machine) if reader_of(path, machine) is Reader.MSYS]
    return next(filter(machine.is_file, paths), None)


def _missing_bash() -> str:
    raise SpawnError(
        f"cannot start 'bash': Git for Windows was not found. Install it, or set {GIT_BASH_SETTINGS[0]} to its"
        " bin\\bash.exe. For WSL's bash, start 'wsl'",
        errno=errno.ENOENT,
    )


def has_wsl(machine: Machine) -> bool:
    """wsl.exe is there even when WSL is not."""
    return bool(machine.registry(r"Microsoft\Windows\CurrentVersion\Lxss", "DefaultDistribution"))


def default_shell(cwd: str, machine: Machine) -> list[str]:
    if bash := git_bash(cwd, machine):
        return [bash, "--login", "-i"]
    known = [
        *_candidates("pwsh.exe", cwd, machine),
        ntpath.join(machine.env.get("PROGRAMFILES", r"C:\Program Files"), "PowerShell", "7", "pwsh.exe"),
        ntpath.join(machine.system, "WindowsPowerShell", "v1.0", "powershell.exe"),
    ]
    return [next(filter(machine.is_file, known), machine.comspec)]


def reader_of(program: str, machine: Machine) -> Reader:
    folder, name = ntpath.split(program)
    if name.lower().endswith((".cmd", ".bat")):
        return Reader.BATCH
    folders = [folder]
    if name.lower() in ("bash.exe", "sh.exe"):  # Git's launcher hands its command line on, as it is
        folders.append(ntpath.join(ntpath.dirname(folder), "usr", "bin"))
    is_msys = any(machine.is_file(ntpath.join(folder, runtime)) for folder in folders for runtime in _RUNTIMES)
    return Reader.MSYS if is_msys else Reader.ORDINARY
