"""What texts alone tell of a prompt: how it stands to the usual one, and to the command that was entered."""

from __future__ import annotations

import re
from functools import lru_cache

#: Characters at the end of a command that are looked into.
REACH = 4096

_WORDS = re.compile(r"[^\W\d_]+").findall
_NUMBERS = re.compile(r"\d+").findall
# "... ", "+ ", ">> ", " >", "   -> ", "| ", "'> ", and a line's number.
_IS_FILLER = re.compile(r" *(?:\d+ +|[^\w\s$#%❯][^\w$#%❯]*(?: |>)|[^\w\s$#%❯]*>|\d+[.|:>]+ )").fullmatch
_NAMES_WHAT_IS_OPEN = re.compile(r"(?i) *(?:d?quote|cont(?:inue)?|more|heredoc)\W+").fullmatch
_SETS_PROMPT = re.compile(r"(?i)prompt|ps1").search
_READS = re.compile(r"(?i)input|read|\bgets\b|question|\bask|(?<![a-z_])prompt *\(").search
_STRINGS = re.compile(r""""(?:\\.|[^"\\])*"|(?<![\w)])'(?:\\.|[^'\\()\n])*'|'[()\[\]{}]'""")
_ENDS_OPEN = re.compile(r"(?:[,\\]|\s(?:[-+*/=|&]|&&|\|\|))\s*\Z").search


@lru_cache(64)
def like(prompt: str) -> re.Pattern[str]:
    """A prompt may count its commands, or show the time."""
    return re.compile(r"\d+".join(map(re.escape, re.split(r"\d+", prompt))) + r"\Z")


def ending(prompt: str) -> str:
    """Such as "> " or "#"; or duckdb's " D "."""
    body = prompt.rstrip(" ")
    return prompt[body.rfind(" ") if body[-1:].isalpha() else len(body) - 1 :]


def counts_on(earlier: str, later: str) -> bool:
    """From "7> " to "8> ". In "db[1]> " and "r1#", a number is a name or a level."""
    before, after = (re.fullmatch(r"(?:\D*[^\w\[])?(\d{1,9})> ?", prompt) for prompt in (earlier, later))
    return bool(before and after and int(after[1]) == int(before[1]) + 1)


def is_set_by(command: str, prompt: str) -> bool:
    """As by `sys.ps1 = 'new> '`, but not by `readline(prompt = 'name> ')`."""
    command, name = command[-REACH:], prompt.strip()
    return len(name) > 1 and name in command and bool(_SETS_PROMPT(command)) and not _READS(command)


def is_quoted_in(command: str, prompt: str) -> bool:
    """So the command may print it, or ask with it."""
    found = re.search(rf"""(?:["'`]|\\n){re.escape(prompt.strip())}\s*["'`]""", command[-REACH:])
    return bool(prompt.strip() and found) and not is_set_by(command, prompt)


def is_left_open(command: str) -> bool:
    """In most languages: it has a bracket or a string that is not closed, or ends in an operator."""
    code = _STRINGS.sub("x", command[-REACH:])
    return '"' in code or sum(map(code.count, "([{")) > sum(map(code.count, ")]}")) or bool(_ENDS_OPEN(code))


def is_second_prompt(usual: str, row: str, *, follows_output: bool) -> bool:
    """A prompt for the rest of a command says less than the usual one. A new prompt says more, or something else."""
    words, usual_words = _WORDS(row), _WORDS(usual)
    if not words:
        return bool(_IS_FILLER(row)) and not (follows_output and _NUMBERS(row))
    if words != usual_words:
        return bool(_NAMES_WHAT_IS_OPEN(row)) and not follows_output
    signs, usual_signs = (re.sub(r"[\w\s]", "", text) for text in (row, usual))
    if signs[:-1] == usual_signs[:-1] and {signs[-1:], usual_signs[-1:]} <= set(">#$%"):
        return False  # "r1>" becomes "r1#"
    # psql's "db=# " gains a sign in a transaction, "db=*# "; inside a statement one is replaced, "db-# ".
    return not (_is_within(usual_signs, signs) or _is_within(signs, usual_signs))


def _is_within(signs: str, others: str) -> bool:
    rest = iter(others)
    return all(sign in rest for sign in signs)
