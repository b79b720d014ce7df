"""What is typed to give its hook to a shell that is running already. It needs no file on that shell's machine.

One line goes first, which sh, fish and csh can all parse. The shell answers `ESC ] 133 ; H ; NAME ; rd=NONCE BEL`, and
then reads the hook as data, so that none of it passes a line editor or enters the history.
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable
from typing import NamedTuple

#: Characters in one line of the hook. On macOS a terminal holds 1,023.
LINE = 400


def _for_sh(script: str) -> str:
    """`read` joins lines that end in a backslash."""
    escaped = script.replace("\\", "\\\\").replace("\n", "\\n")
    code = f'eval "$(printf %b {shlex.quote(escaped)})"'
    return "\\\n".join(code[at : at + LINE].replace("\\", "\\\\") for at in range(0, len(code), LINE)) + "\n"


def _for_fish(script: str) -> str:
    """Ctrl-D hands the unfinished line over."""
    return f"{script}\n\0\x04"


def _for_csh(script: str) -> str:
    return f"; {_CSH_READS}\n".join(script.splitlines()) + "\n"


class Syntax(NamedTuple):
    #: The part of the first line that only this family of shells runs.
    branch: str
    export: str
    #: Ends the hook, by leaving in `__rd` what the first line runs last. That sets the shell's status.
    ending: str
    as_input: Callable[[str], str]


# Each family makes another number of backslashes of this word: fish two, sh three and csh four.
_IF_BACKSLASHES = r"""test "\\"'\\' = """
_CSH_READS = "set __rd = $<:q; eval $__rd:q"

# An answer names a variable that no other family has. To csh, an unknown one is an error.
FISH = Syntax(
    r"""\\\\ && eval 'printf "\033]133;H;fish;$fish_pid;rd=NONCE\007" >&2; read -z __rd && eval $__rd'""",
    "set -gx {} {}",
    "set -g __rd 'set -e __rd'",
    _for_fish,
)
CSH = Syntax(
    rf"""\\\\\\\\ && eval 'printf "\033]133;H;tcsh;$tcsh;rd=NONCE\007"; {_CSH_READS}'""",
    "setenv {} {}",
    "set __rd = 'unset __rd'",
    _for_csh,
)
SH = Syntax(
    r"""\\\\\\ && eval 'printf "\033]133;H;${BASH_VERSION+ba}${ZSH_VERSION+z}${KSH_VERSION+k}${YASH_VERSION+k}"""
    r"""sh;$(command -v help);rd=NONCE\007" >&2; read __rd && eval "$__rd"'""",
    "export {}={}",
    '__rd="unset __rd __rd_status; (exit $__rd_status)"',
    _for_sh,
)


def line(nonce: str) -> str:
    """To be typed after a space, which keeps it out of most histories."""
    branches = "; ".join(_IF_BACKSLASHES + syntax.branch for syntax in (FISH, CSH, SH))
    return f"""eval '__rd_status=$?'; {branches}; eval "$__rd" && true""".replace("NONCE", nonce)


def answer_in(output: bytes | bytearray, nonce: str) -> str | None:
    found = re.search(rb"\x1b\]133;H;((?:ba|z|k|fi|tc|)sh);([^\a]*?);rd=%b\a" % nonce.encode(), output)
    if found and found.groups() == (b"sh", b"help"):
        return "ash"  # only BusyBox has that builtin, and no variable to be known by
    return found[1].decode() if found else None
