"""Keeps a driven program out of the user's history files, through the variables that name them.

They are set for every child, since any program may start a REPL. A shell's hook sets them again after its rc files.
"""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from msgspec.structs import replace

from repldrive import bundle
from repldrive.programs.registry import Registry
from repldrive.protocol.requests import Launch

_REPLS = bundle.folder("programs") / "repls"
#: What a profile's `history_off` can give for a file: the null device, and a path that cannot be made.
_PLACES = {"{null}": os.devnull, "{nowhere}": os.path.join(os.devnull, "history")}
# irb and Python before 3.13 have no variable, and a .psqlrc overrides psql's. So each gets a start-up file of ours,
# which loads the user's own. That one's name moves to the same variable with THEIRS in front.
_START_UP_FILES = {"PYTHONSTARTUP": _REPLS / "python" / "pythonrc", "IRBRC": _REPLS / "irb" / "irbrc"}
if sys.platform != "win32":
    _START_UP_FILES["PSQLRC"] = _REPLS / "psql" / "psqlrc"
THEIRS = "REPLDRIVE_USERS_"


def variables(programs: Registry) -> list[str]:
    return [*_turned_off(programs), *_START_UP_FILES]


def without_history(launch: Launch, programs: Registry) -> Launch:
    """A file that the caller has named is used all the same."""
    env = launch.env | turned_off_anywhere(launch, programs)
    for name, file in _START_UP_FILES.items():
        if env.get(name) and Path(env[name]).parts[-4:] != file.parts[-4:]:  # the host may be driven too
            env[THEIRS + name] = env[name]
        env[name] = str(file)
    if _inspects_a_script(launch.argv):
        env["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_REPLS / "python" / "site"), env.get("PYTHONPATH")]))
    return replace(launch, env=env)


def turned_off_anywhere(launch: Launch, programs: Registry) -> dict[str, str]:
    """Those that name no file of ours, and so hold on another machine too."""
    return {name: value for name, value in _turned_off(programs).items() if not is_chosen(launch, name)}


def _turned_off(programs: Registry) -> dict[str, str]:
    tables = (profile.history_off or {} for profile in reversed(programs.profiles.values()))
    return {name: _PLACES.get(value, value) for table in tables for name, value in table.items()}


def is_chosen(launch: Launch, name: str) -> bool:
    return name in launch.given and bool(launch.env.get(name))


def _inspects_a_script(argv: list[str]) -> bool:
    """After `python -i script.py`, no start-up file is read."""
    is_python = re.fullmatch(r"(?i)python[\d.]*(?:\.exe)?", os.path.basename(argv[0]))
    return bool(is_python) and bool(re.match(r"(?:-[bBdOqsuv]+ )*-[bBdOqsuv]*i", " ".join(argv[1:])))
