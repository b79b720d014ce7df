"""This computer, for the rules in `lookup`."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Mapping

from repldrive.process.windows.lookup import Machine

assert sys.platform == "win32"

import winreg


def this_machine(child_env: Mapping[str, str]) -> Machine:
    """What is installed where does not depend on whether the child inherits the variables that say so."""
    env = {name.upper(): value for name, value in (*os.environ.items(), *child_env.items())}
    return Machine(env, _is_file, _registry)


def _is_file(path: str) -> bool:
    # The Store's aliases, such as python.exe and pwsh.exe, are links that cannot be followed.
    return os.path.lexists(path) and not os.path.isdir(path)


def _registry(key: str, name: str) -> str | None:
    for root in (winreg.HKEY_CURRENT_USER, winreg.HKEY_LOCAL_MACHINE):
        with contextlib.suppress(OSError), winreg.OpenKey(root, rf"SOFTWARE\{key}") as opened:
            return str(winreg.QueryValueEx(opened, name)[0])
    return None
