"""Divides a text into what is entered at one prompt."""

from __future__ import annotations

import contextlib
import io
import tokenize

from repldrive.engine.drivers.text_forms import is_line_editor, takes_whole_text
from repldrive.engine.io.observer import Look

_OPENS_BLOCK = {"if", "for", "while", "try", "with", "def", "class", "async", "@"}
_CONTINUES_BLOCK = {"else", "elif", "except", "finally"}
_NOT_CODE = {tokenize.NL, tokenize.COMMENT, tokenize.INDENT, tokenize.DEDENT, tokenize.ENDMARKER}


def split(text: str, look: Look) -> list[str]:
    facts = look.facts
    if facts.box is not None:
        return [text]
    text = text.rstrip("\n")
    # With no prompt to wait for between lines, nothing is gained by holding them back.
    is_by_line = bool(facts.last_prompt) if facts.terminal.canonical else is_line_editor(look)
    # An editor hands a paste over as one text. An unknown REPL may choke on that, or prompt after each line of it.
    is_known = facts.profile.signature or look.state.is_marked
    if "\n" not in text or not is_by_line or (takes_whole_text(look) and is_known):
        return [text]
    return (python_lines(text) if facts.profile.syntax == "python" else text.split("\n")) or [""]


def python_lines(source: str) -> list[str]:
    """As Python's basic REPL needs them: to it a blank line ends a block, and nothing else does."""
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
