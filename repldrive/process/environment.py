"""The child's environment."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from functools import cache

from repldrive import checks
from repldrive.constants import SESSION_MARKER
from repldrive.errors import InputError

TERM = "xterm-256color"

#: Claude Code's login, provider and privacy settings, for the `keep` of `scrub_claude_code_env`.
CLAUDE_LOGIN_ENV = (
    "CLAUDE_CODE_OAUTH_TOKEN",
    "CLAUDE_CODE_USE_*",
    "CLAUDE_CODE_SKIP_*_AUTH",
    "CLAUDE_CODE_GIT_BASH_PATH",
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
)

# What a running Claude Code tells its children about itself. All else that begins with CLAUDE is the user's setting.
# The names are those that its reference calls automatic, and those that 2.1.358 gives a tool, a hook or an MCP server.
_CLAUDE_STATE = (
    # Which session is the parent.
    "CLAUDECODE CLAUDE_PID CLAUDE_EFFORT CLAUDE_SESSION_ID CLAUDE_CODE_SESSION_ID CLAUDE_CODE_CHILD_SESSION "
    "CLAUDE_CODE_SESSION_ATTENDED CLAUDE_CODE_SESSION_KIND CLAUDE_CODE_LAUNCHED_BY_SESSION_IDS CLAUDE_CODE_TEAM_NAME "
    "CLAUDE_CODE_PLAN_MODE_REQUIRED CLAUDE_CODE_REMOTE CLAUDE_CODE_REMOTE_SESSION_ID CLAUDE_CODE_BRIDGE_SESSION_ID "
    # How it was started.
    "CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_EXECPATH CLAUDE_AGENT_SDK_VERSION CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS "
    "CLAUDE_CODE_PERSONS_COREDUMP_FILTER "
    # Its channels.
    "CLAUDE_CODE_SSE_PORT CLAUDE_CODE_MESSAGING_SOCKET CLAUDE_CODE_MESSAGING_TOKEN CLAUDE_CODE_SESSION_ACCESS_TOKEN "
    "CLAUDE_CODE_API_KEY_FILE_DESCRIPTOR CLAUDE_CODE_OAUTH_TOKEN_FILE_DESCRIPTOR "
    "CLAUDE_CODE_WEBSOCKET_AUTH_FILE_DESCRIPTOR "
    # Its files, and the plug-in or server that it is running.
    "CLAUDE_PROJECT_DIR CLAUDE_ENV_FILE CLAUDE_JOB_DIR CLAUDE_CODE_CHILD_NOTES_DIR CLAUDE_PLUGIN_ROOT "
    "CLAUDE_PLUGIN_DATA CLAUDE_CODE_MCP_SERVER_NAME CLAUDE_CODE_MCP_SERVER_URL"
).split()

# Each tells a program that it is in some other terminal, with that terminal's size or abilities.
_TERMINAL_NAMES = frozenset(
    "TMUX TMUX_PANE STY WINDOW LINES COLUMNS TERMCAP TERM_PROGRAM TERM_PROGRAM_VERSION TERM_SESSION_ID COLORTERM "
    "COLORFGBG LC_TERMINAL LC_TERMINAL_VERSION VTE_VERSION WINDOWID XTERM_VERSION WT_SESSION WT_PROFILE_ID "
    "TERMINAL_EMULATOR TERM_FEATURES INSIDE_EMACS GPG_TTY SSH_TTY VSCODE_INJECTION VSCODE_SHELL_INTEGRATION".split()
)
_TERMINAL_PREFIXES = tuple(
    "ALACRITTY_ CONEMU GHOSTTY_ GNOME_TERMINAL_ ITERM_ KITTY_ KONSOLE_ TERMINATOR_ TILIX_ WEZTERM_ ZELLIJ".split()
)
_ESSENTIAL = ("PATH", "HOME", "LANG", "LC_ALL", "LC_CTYPE")
# Without these, Winsock does not start, and programs find neither their folders nor each other.
_ESSENTIAL_ON_WINDOWS = tuple(
    "SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT OS PROCESSOR_ARCHITECTURE TEMP TMP USERPROFILE HOMEDRIVE HOMEPATH "
    "APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432".split()
)
_IS_WINDOWS = sys.platform == "win32"
_UTF8_LOCALE = "en_US.UTF-8" if sys.platform == "darwin" else "C.UTF-8"
_LC_CTYPE_MASK = {"linux": 1, "darwin": 2}.get(sys.platform)


def scrub_claude_code_env(env: Mapping[str, str] | None = None, *, keep: Iterable[str] = ()) -> dict[str, str]:
    """A copy of `env` (by default `os.environ`) without `CLAUDECODE`, `CLAUDE_EFFORT` and every `CLAUDE_CODE_*`.

    A Claude Code that inherits those takes itself for part of its parent's session. Names that match a glob in
    `keep` stay; pass `keep=CLAUDE_LOGIN_ENV` to keep the login.
    """
    fold = str.upper if _IS_WINDOWS else str
    globs = [*map(fold, checked_globs("keep", keep))]
    return {
        name: value
        for name, value in (os.environ if env is None else env).items()
        if not _is_claudes(fold(name), globs)
    }


def _is_claudes(name: str, keep: Iterable[str]) -> bool:
    return (name in ("CLAUDECODE", "CLAUDE_EFFORT") or name.startswith("CLAUDE_CODE_")) and not _matches(name, keep)


def is_claudes_state(name: str, value: str) -> bool:
    if name == "AI_AGENT":  # other agents set it too
        return value.startswith("claude-code")
    return name in _CLAUDE_STATE or name.startswith("CLAUDE_PLUGIN_OPTION_")


def child_environment(
    caller: Mapping[str, str],
    env: Mapping[str, str | None] | None,
    *,
    inherit: bool,
    keep: Iterable[str],
    cwd: str,
    marker: str,
    windows: bool = _IS_WINDOWS,
) -> tuple[dict[str, str], list[str]]:
    """The environment, and the names of the caller's variables that are not in it."""
    fold = str.upper if windows else str  # to Windows, Path and PATH are one variable
    globs, given = [*map(fold, checked_globs("keep_env", keep))], checked_variables(env)
    spelling = {fold(name): name for name in (*caller, *given)}
    caller = {fold(name): value for name, value in caller.items()}
    if inherit:
        child = {
            name: value
            for name, value in caller.items()
            if not (is_claudes_state(name, value) or _describes_terminal(name))
        }
    else:
        child = {name: caller[name] for name in _ESSENTIAL + _ESSENTIAL_ON_WINDOWS * windows if name in caller}
    if "PWD" in child:
        child["PWD"] = cwd
    child["TERM"] = TERM
    _use_utf8(child)
    child.update({name: value for name, value in caller.items() if _matches(name, globs)})
    child[SESSION_MARKER] = marker
    for name, value in given.items():
        if value is None:
            child.pop(fold(name), None)
        else:
            child[fold(name)] = value
    scrubbed = sorted(spelling[name] for name in caller.keys() - child.keys())
    return {spelling.get(name, name): value for name, value in child.items()}, scrubbed


def _describes_terminal(name: str) -> bool:
    return name in _TERMINAL_NAMES or name.replace("ConEmu", "CONEMU").startswith(_TERMINAL_PREFIXES)


def checked_globs(what: str, globs: Iterable[str]) -> list[str]:
    listed = [globs] if isinstance(globs, str) or not isinstance(globs, Iterable) else list(globs)
    if not all(isinstance(glob, str) for glob in listed):
        raise InputError(f"{what} must be names or globs, each a str")
    return listed


def _matches(name: str, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(name, glob) for glob in globs)


def checked_variables(env: Mapping[str, str | None] | None) -> dict[str, str | None]:
    if env is None:
        return {}
    if not isinstance(env, Mapping):
        raise InputError(f"env must be a mapping, not {type(env).__name__}")
    for name in env:
        if not checks.system_text(f"env: the name {name!r}", name) or "=" in name:
            raise InputError(f"env: the name {name!r} is empty or contains '='")
    return {
        name: None if value is None else checks.system_text(f"env: the value of {name}", value)
        for name, value in env.items()
    }


def _use_utf8(env: dict[str, str]) -> None:
    deciding = next((name for name in ("LC_ALL", "LC_CTYPE") if env.get(name)), "LANG")
    if not _is_usable_utf8(env.get(deciding, "")):
        env[deciding] = _UTF8_LOCALE
    env.setdefault("LANG", _UTF8_LOCALE)


@cache
def _is_usable_utf8(locale: str) -> bool:
    if "utf8" not in locale.lower().replace("-", ""):
        return False
    if _LC_CTYPE_MASK is None or locale == _UTF8_LOCALE:
        return True
    # Containers and ssh clients often name a locale that the system lacks, and readline then mangles all but ASCII.
    # `newlocale` finds out without changing this process's own.
    import ctypes

    libc = ctypes.CDLL(None)
    libc.newlocale.restype = ctypes.c_void_p
    handle = libc.newlocale(_LC_CTYPE_MASK, os.fsencode(locale), None)
    if handle:
        libc.freelocale(ctypes.c_void_p(handle))
    return bool(handle)
