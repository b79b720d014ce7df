"""Windows passes a program one string, and ordinary programs, MSYS programs and cmd.exe each read it differently."""

from __future__ import annotations

import re
import subprocess
from collections.abc import Sequence
from enum import Enum, auto

from repldrive.errors import InputError

#: CreateProcess's limit, and cmd.exe's, in UTF-16 units.
MAX_LENGTH = 32_766
MAX_BATCH_LENGTH = 8191

_PIECE = re.compile(r'(\\*)"|\s+|\\+|[^\\"\s]+', re.ASCII)
# No quoting hides these from cmd.exe once a batch file has put its arguments into another command.
_RUN_BY_CMD = re.compile(r'["%!^&|<>\r\n]')


class Reader(Enum):
    ORDINARY = auto()
    MSYS = auto()
    BATCH = auto()


def split(command: str) -> list[str]:
    """By the rules of Microsoft's C runtime: only double quotes group, and a backslash escapes only those."""
    arguments: list[str] = []
    is_quoted = is_open = False
    closed_at = -1
    for piece in _PIECE.finditer(command):
        text, slashes = piece[0], piece[1]
        if text.isspace() and text.isascii() and not is_quoted:
            is_open = False
            continue
        if slashes is not None:
            text = "\\" * (len(slashes) // 2) + '"' * (len(slashes) % 2)
            if len(slashes) % 2 == 0:
                is_doubled = closed_at == piece.start() and not slashes
                text += '"' * is_doubled
                is_quoted, closed_at = not is_quoted, piece.end() if is_quoted else -1
        arguments += [""] * (not is_open)
        arguments[-1] += text
        is_open = True
    if is_quoted:
        raise InputError(f"cannot split the command {command!r}: no closing quotation")
    return arguments


def join(program: str, arguments: Sequence[str], reader: Reader, comspec: str) -> tuple[str, str]:
    """The file to start, and the rest of its command line."""
    if reader is Reader.BATCH:
        # With /s, cmd.exe takes off the outer quotes and nothing else.
        words = [_batch_path(program), *map(_for_batch, range(1, len(arguments) + 1), arguments)]
        program, rest, limit = comspec, f'/d /s /c "{" ".join(words)}"', MAX_BATCH_LENGTH
    elif reader is Reader.MSYS:
        rest, limit = " ".join(map(_for_msys, arguments)), MAX_LENGTH
    else:
        rest, limit = subprocess.list2cmdline(arguments), MAX_LENGTH
    if (length := len(f'"{program}" {rest}'.encode("utf-16-le", "surrogatepass")) // 2) > limit:
        raise InputError(f"the command line has {length:,} characters; Windows allows {limit:,} for this program")
    return program, rest


def _for_msys(argument: str) -> str:
    """Unquoted, it would expand wildcards and braces, and take a single quote for a quote."""
    if re.fullmatch(r"[\w=./+-]+", argument, re.ASCII):
        return argument
    # After a drive letter it would keep the escaping backslashes. An empty string in front hides the letter.
    guard = "''" if argument[1:2] == ":" else ""
    return guard + '"' + argument.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _batch_path(path: str) -> str:
    if "%" in path:
        raise InputError(f"cannot start {path}: cmd.exe would expand the % in its path")
    return f'"{path}"'


def _for_batch(index: int, argument: str) -> str:
    if found := _RUN_BY_CMD.search(argument):
        raise InputError(
            f"argv[{index}] has {found[0]!r}, which cmd.exe would run or expand, since the program is a batch file."
            " Start the real executable, or send the text as input."
        )
    if argument and not re.search(r"[\s(),;=]", argument):
        return argument
    return '"' + re.sub(r"\\+\Z", r"\g<0>\g<0>", argument) + '"'
