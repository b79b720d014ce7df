"""Divides Python source into the lines that its basic REPL needs."""

from __future__ import annotations

import contextlib
import io
import tokenize

_OPENS_BLOCK = {"if", "for", "while", "try", "with", "def", "class", "async", "@"}
_CONTINUES_BLOCK = {"else", "elif", "except", "finally"}
_NOT_CODE = {tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER}


def python_lines(source: str) -> list[str]:
    """To that REPL a blank line ends a block, and nothing else does."""
    rows = source.split("\n")
    lines: list[str] = []
    statement: list[tokenize.TokenInfo] = []
    in_block = is_decorated = False
    taken = 0
    # What cannot be tokenized goes as it is, and Python reports it.
    with contextlib.suppress(tokenize.TokenError, SyntaxError, ValueError):
        for token in tokenize.generate_tokens(io.StringIO(source + "\n").readline):
            if token.type in _NOT_CODE:
                continue
            if token.type != tokenize.NEWLINE:
                statement.append(token)
            elif statement:
                first, last = statement[0], statement[-1]
                if first.start[1] == 0:
                    if in_block and first.string not in _CONTINUES_BLOCK and not is_decorated:
                        lines.append("")
                    in_block = first.string in _OPENS_BLOCK | _CONTINUES_BLOCK or last.string == ":"
                    is_decorated = first.string == "@"
                lines += rows[first.start[0] - 1 : token.start[0]]
                statement, taken = [], token.start[0]
    rest = rows[taken:]
    if all(row.lstrip()[:1] in ("", "#") for row in rest):
        return lines
    while not rest[0].strip():
        del rest[0]
    return lines + [""] * (in_block and not rest[0][0].isspace()) + rest
