"""What a pane's program or a job starts with."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from repldrive.constants import SESSION_MARKER
from repldrive.process.environment import is_claudes_state
from repldrive.process.windows import paths
from repldrive.tmux.invocation import VERSION, socket_path
from repldrive.tmux.model import Environment, Session, Variable
from repldrive.tmux.state import State


def for_program(state: State, session: Session | None, own: Mapping[str, str] | None = None) -> dict[str, str]:
    """The environment of whoever made the session, under what has been set globally, for it, and in `own`."""
    first = state.first_environment
    callers = session.origin.env if session and session.origin else {name: v.value or "" for name, v in first.items()}
    if "CLAUDECODE" in callers:  # otherwise such variables are the user's settings, and no parent's state
        callers = {name: value for name, value in callers.items() if not is_claudes_state(name, value)}
    merged = {
        name: Variable(value) for name, value in callers.items() if name in state.environment or name not in first
    }
    merged |= {name: variable for name, variable in state.environment.items() if variable is not first.get(name)}
    merged |= session.environment if session else {}
    env = {name: value for name, (value, is_hidden) in merged.items() if value is not None and not is_hidden}
    for name in (SESSION_MARKER, "TMUX_PANE"):
        env.pop(name, None)
    env |= {
        "TERM": state.server_options["default-terminal"],
        "TERM_PROGRAM": "tmux",
        "TERM_PROGRAM_VERSION": VERSION,
        **(own or {}),
    }
    env["TMUX"] = f"{socket_path(state.host.address)},{os.getpid()},{session.id if session else -1}"
    if state.shim_folder:
        _offer_shim(env, state.shim_folder)
    return env


def _offer_shim(env: dict[str, str], folder: str) -> None:
    """No other tmux can do anything with our $TMUX."""
    others = [entry for entry in env.get("PATH", os.defpath).split(os.pathsep) if entry != folder]
    env["PATH"] = os.pathsep.join([folder, *others])
    if sys.platform == "win32":
        return
    # Debian's /etc/profile replaces PATH. The function is for `bash -lc`, which shows no prompt.
    quoted = shlex.quote(folder)
    env["BASH_FUNC_tmux%%"] = f'() {{ {quoted}/tmux "$@"; }}'
    mend, theirs = f"[[ :$PATH: == *:{quoted}:* ]] || PATH={quoted}:$PATH", env.get("PROMPT_COMMAND", "")
    env["PROMPT_COMMAND"] = theirs if mend in theirs else f"{theirs}\n{mend}".lstrip()


def updates(patterns: list[str], client: Mapping[str, str]) -> Environment:
    """What a session takes from a client: the variables of update-environment, and the absence of those it lacks."""
    taken: Environment = {}
    for pattern in patterns:
        found = {name: Variable(value) for name, value in client.items() if fnmatchcase(name, pattern)}
        taken |= found or {pattern: Variable(None)}
    return taken


def assignments(words: Iterable[str]) -> dict[str, str]:
    return {name: value for name, equals, value in (word.partition("=") for word in words) if name and equals}


def through_shell(shell: str, command: str) -> list[str]:
    return [shell, "/c" if os.path.basename(shell).lower() == "cmd.exe" else "-c", command]


def native(path: str) -> str:
    """Our shim keeps Git Bash from converting any word, so paths come in its spelling."""
    return paths.from_shell(path) if sys.platform == "win32" else path


def usable_folder(folder: str, env: Mapping[str, str]) -> str:
    """As in tmux, one that is missing is no error. It looks at the disk, so it may block."""
    choices = (folder, env.get("HOME"), os.path.expanduser("~"))
    return next((choice for choice in choices if choice and os.path.isdir(choice)), os.path.abspath(os.sep))
