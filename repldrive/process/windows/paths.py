"""Paths between Windows and the Unix-like shells that run on it."""

from __future__ import annotations

import ntpath
import re
from collections.abc import Callable

_ON_A_DRIVE = re.compile(r"(?:/cygdrive|/mnt)?/([a-zA-Z])(?:/(.*))?")
_CONVERTED = re.compile(r"[A-Za-z]:/.*", re.DOTALL)


def for_msys(path: str) -> str:
    """With the drive letter, which MSYS and Cygwin both take, wherever they mount the drives."""
    return path.replace("\\", "/")


def from_shell(path: str) -> str:
    """A folder as MSYS, Cygwin or WSL names it. One that is on no drive stays as it is."""
    found = _ON_A_DRIVE.fullmatch(path)
    return f"{found[1].upper()}:\\" + (found[2] or "").replace("/", "\\") if found else path


def before_conversion(argument: str, exists: Callable[[str], bool]) -> str | None:
    """What was typed, if MSYS took it for a path and put its own folder in front: `/clear`, `/model opus`."""
    if not _CONVERTED.fullmatch(argument):
        return None
    for slash in re.finditer("/", argument):
        root, typed = argument[: slash.start()], argument[slash.start() :]
        if exists(ntpath.join(root + "/", "usr/bin/msys-2.0.dll")):
            return None if exists(root + typed.split()[0]) or exists(argument) else typed
    return None
