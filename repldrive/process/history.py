"""Keeps a driven program out of the user's history files, through the variables that name them.

They are set for every child, since any program may start a REPL. A shell's hook sets them again after its rc files.
"""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from msgspec.structs import replace

from repldrive.protocol.requests import Launch

_FOLDER = Path(__file__).parent / "hooks"
# The null device is given only to a program that is known to leave it alone. As root, zsh would rename a file over it,
# and libedit would change its mode. The others get their own word for "none", or a path that cannot be made.
_NOWHERE = os.path.join(os.devnull, "history")
_NO_FILE = {
    "HISTFILE": "",  # bash, zsh
    "fish_history": "",
    "PYTHON_HISTORY": os.devnull,
    "NODE_REPL_HISTORY": " " if sys.platform == "win32" else "",  # to Windows, an empty variable is not set
    "DENO_REPL_HISTORY": "",
    "GDBHISTFILE": "",
    "LESSHISTFILE": "-",
    "PSQL_HISTORY": os.devnull,
    "JULIA_HISTORY": os.devnull,
    **dict.fromkeys(["SQLITE_HISTORY", "DUCKDB_HISTORY", "MYSQL_HISTFILE", "MARIADB_HISTFILE"], _NOWHERE),
    **dict.fromkeys(["REDISCLI_HISTFILE", "VALKEYCLI_HISTFILE"], _NOWHERE),
    **dict.fromkeys(["GUILE_HISTORY", "R_HISTFILE", "PHP_HISTFILE"], _NOWHERE),
}
# Python before 3.13 has no variable, and a .psqlrc overrides psql's. So each gets a start-up file of ours, which
# loads the user's own. That one's name moves to the same variable with THEIRS in front.
_START_UP_FILES = {"PYTHONSTARTUP": "pythonrc"} | ({} if sys.platform == "win32" else {"PSQLRC": "psqlrc"})
THEIRS = "REPLDRIVE_USERS_"

VARIABLES = [*_NO_FILE, *_START_UP_FILES]


def without_history(launch: Launch) -> Launch:
    """A file that the caller has named is used all the same."""
    env = dict(launch.env)
    env |= {name: nothing for name, nothing in _NO_FILE.items() if not is_chosen(launch, name)}
    for name, file in _START_UP_FILES.items():
        if env.get(name) and Path(env[name]).parts[-3:] != (*_FOLDER.parts[-2:], file):  # the host may be driven too
            env[THEIRS + name] = env[name]
        env[name] = str(_FOLDER / file)
    if _inspects_a_script(launch.argv):
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_FOLDER / "site"), env.get("PYTHONPATH")]))
    return replace(launch, env=env)


def is_chosen(launch: Launch, name: str) -> bool:
    return name in launch.given and bool(launch.env.get(name))


def _inspects_a_script(argv: list[str]) -> bool:
    """After `python -i script.py`, no start-up file is read."""
    is_python = re.fullmatch(r"(?i)python[\d.]*(?:\.exe)?", os.path.basename(argv[0]))
    return bool(is_python) and bool(re.match(r"(?:-[bBdOqsuv]+ )*-[bBdOqsuv]*i", " ".join(argv[1:])))
