"""Starts a shell so that it marks its prompts and its commands' ends (OSC 133), with its own rc files still loaded.

Each hook writes `ESC ] 133 ; KIND ; ... ; rd=NONCE BEL`. A: a prompt is coming. B: it has been drawn; with `k=s`,
it is a continuation prompt, and with `k=q` a builtin's question. Either may end in `cwd=`. C: a command's output
begins. D: it has ended, with this status.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from repldrive.process import history
from repldrive.process.windows import paths
from repldrive.protocol.requests import Launch

#: Each is set to `cat` once the rc files have run, unless the caller set it.
PAGERS = "PAGER GIT_PAGER MANPAGER SYSTEMD_PAGER GH_PAGER BAT_PAGER PSQL_PAGER AWS_PAGER".split()

#: Typed to a plain sh that has lost its marks. It keeps the last status.
REINSTALL = "__repldrive_install"

#: Defined by bash's hook when it is given no nonce, and so marks nothing. It keeps the last status too.
PRINT_STATUS = "__repldrive_status"

_FOLDER = Path(__file__).parent
_NEED_NO_CAT = ("GIT_PAGER", "GH_PAGER")  # to these, the name means no pager at all
#: Variables through which a hook is loaded. It puts them back.
BORROWED = ("ENV", "ZDOTDIR")


class _Start(NamedTuple):
    arguments: list[str]
    env: dict[str, str]


def hooked(launch: Launch, shell: str, nonce: str | None) -> Launch | None:
    """None unless every argument is one that is known to leave the shell interactive.

    With no nonce, the hook only keeps the shell out of the user's history files.
    """
    start = _SHELLS[shell](launch.argv[1:], launch)
    if start is None:
        return None
    saved = {f"REPLDRIVE_SAVED_{name}": launch.env[name] for name in BORROWED if name in start.env.keys() & launch.env}
    env = launch.env | saved | start.env | _settings(launch, shell, nonce)
    return replace(launch, argv=[launch.argv[0], *start.arguments], env=env)


def _settings(launch: Launch, shell: str, nonce: str | None) -> dict[str, str]:
    settings = {"REPLDRIVE_HISTORY": " ".join(history.VARIABLES)}
    if shell in ("fish", "powershell"):  # their hooks run only after the rc files, so they need a copy
        settings |= {f"REPLDRIVE_OURS_{name}": launch.env[name] for name in history.VARIABLES if name in launch.env}
    if nonce is None:
        return settings | {"REPLDRIVE_ONLY_HISTORY": "1"}
    has_cat = sys.platform != "win32" or shell != "powershell"
    pagers = " ".join(name for name in PAGERS if name not in launch.given and (has_cat or name in _NEED_NO_CAT))
    return settings | {"REPLDRIVE_NONCE": nonce, "REPLDRIVE_PAGERS": pagers}


def may_replace_prompt(command: str, is_at_prompt: bool) -> bool:
    """For a plain sh that waits for a line and has marked no prompt. In doubt, it is a `read` that waits."""
    if re.search(r"\b(?:read|exec)\b", command):
        return False
    return bool(re.search(r"\bPS1\b", command) or (is_at_prompt and re.search(r"(?:^|[;&|]) *\. ", command)))


def _all_match(pattern: str, arguments: list[str]) -> bool:
    return all(re.fullmatch(pattern, argument) for argument in arguments)


def _without(option: str, arguments: list[str]) -> list[str]:
    """Less each such option and the value after it."""
    taken = {
        at + step for at, argument in enumerate(arguments[:-1]) if re.fullmatch(option, argument) for step in (0, 1)
    }
    return [argument for at, argument in enumerate(arguments) if at not in taken]


def _bash(arguments: list[str], launch: Launch) -> _Start | None:
    """In POSIX mode bash reads $ENV and no other file, whatever its flags. The hook leaves that mode at once."""
    if sys.platform == "darwin" and Path(launch.program).resolve() == Path("/bin/bash").resolve():
        return None  # Apple's build ignores $ENV, except as sh
    env = {"ENV": _for_env(_FOLDER / "bash.bash")}
    if sys.platform == "win32":
        env["CHERE_INVOKING"] = "1"  # or MSYS2's /etc/profile changes to the home folder
    flags = list(arguments)
    for option in ("--rcfile", "--init-file"):
        if option in flags[:-1]:
            at = flags.index(option)
            env["REPLDRIVE_RCFILE"] = flags[at + 1]
            del flags[at : at + 2]
    if not _all_match(r"--(?:norc|noprofile|login|noediting)|-[ileux]+", _without("[-+][oO]", flags)):
        return None
    if "posix" in flags or "POSIXLY_CORRECT" in launch.env:
        return None
    return _Start(["--posix", *flags], env | {"REPLDRIVE_FLAGS": " ".join(flags)})


def _zsh(arguments: list[str], _: Launch) -> _Start | None:
    if not _all_match(r"-[ildf]+|--(?:login|interactive|no-?rcs|no-?global-?rcs)", _without("[-+]o", arguments)):
        return None
    if any("rcs" in flag.lower() for flag in arguments if flag[0] not in "-+"):
        return None
    # With -f, zsh would not read the hook either, so the hook turns the rc files off in its stead.
    flags = [
        flag.replace("f", "i") if re.match(r"-\w", flag) else re.sub(r"--no-?rcs", "-i", flag) for flag in arguments
    ]
    return _Start(flags, {"ZDOTDIR": str(_FOLDER / "zsh"), "REPLDRIVE_FLAGS": "-f" * (flags != arguments)})


def _fish(arguments: list[str], _: Launch) -> _Start | None:
    flags = _without("-C|--init-command", arguments)
    if not _all_match(r"-[ilNP]+|--(?:login|interactive|no-config|private|init-command=(?s:.*))", flags):
        return None
    return _Start(["-C", "source $REPLDRIVE_HOOK", *arguments], {"REPLDRIVE_HOOK": str(_FOLDER / "fish.fish")})


def _sh(arguments: list[str], _: Launch) -> _Start | None:
    if not _all_match(r"-[ileux]+", arguments):
        return None
    return _Start(arguments, {"ENV": _for_env(_FOLDER / "sh.sh")})


def _for_env(path: Path) -> str:
    """The shell expands $ENV before it reads that file."""
    return re.sub(r"[$`\\]", r"\\\g<0>", paths.for_msys(str(path)) if sys.platform == "win32" else str(path))


def _wsl(arguments: list[str], launch: Launch) -> _Start | None:
    if _without("-[du]|--(?:distribution|user|cd)", arguments):
        return None
    # Only variables that are named in WSLENV cross over, and /p has WSL translate a path by its own mounts.
    ours = "REPLDRIVE_HOOK/up:REPLDRIVE_NONCE/u:REPLDRIVE_PAGERS/u:REPLDRIVE_ONLY_HISTORY/u"
    shared = filter(None, [launch.env.get("WSLENV"), ours])
    script = "case $SHELL in */bash) ENV=$REPLDRIVE_HOOK REPLDRIVE_FLAGS=-l exec bash --posix -l;; esac; exec $SHELL -l"
    env = {"REPLDRIVE_HOOK": str(_FOLDER / "bash.bash"), "WSLENV": ":".join(shared)}
    return _Start([*arguments, "--exec", "sh", "-c", script], env)


def _powershell(arguments: list[str], _: Launch) -> _Start | None:
    flags = _without(r"(?i)--?(?:ep|executionpolicy|wd|workingdirectory)", arguments)
    if not _all_match(r"(?i)--?(?:nol(?:ogo)?|nop(?:rofile)?|l(?:ogin)?|i(?:nteractive)?)", flags):
        return None
    # Read as text, since an execution policy may forbid running a file.
    load = ". ([scriptblock]::Create([IO.File]::ReadAllText($env:REPLDRIVE_HOOK)))"
    return _Start([*arguments, "-NoExit", "-Command", load], {"REPLDRIVE_HOOK": str(_FOLDER / "powershell.ps1")})


_SHELLS: dict[str, Callable[[list[str], Launch], _Start | None]] = {
    "bash": _bash,
    "zsh": _zsh,
    "fish": _fish,
    "sh": _sh,
    "powershell": _powershell,
    "wsl": _wsl,
}
