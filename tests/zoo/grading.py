"""What became of one turn or step: it was right, it failed loudly, or it was silently wrong."""

import re
from typing import Literal, NamedTuple


class Grade(NamedTuple):
    step: str
    mark: Literal["right", "loud", "wrong"]
    detail: str = ""


def fits(expected, output):
    """In `expected`, … is any text on one line, and …… is any at all. Spaces at the end of a line do not count."""
    lines = (re.escape(line.rstrip(" ")) for line in expected.split("\n"))
    pattern = "\n".join(lines).replace("……", "(?s:.*)").replace("…", ".*")
    return bool(re.fullmatch(pattern, "\n".join(line.rstrip(" ") for line in output.split("\n"))))


def of_result(step, result, is_right):
    """A result that says that it is cut short, or a guess, has warned its caller."""
    if is_right:
        return Grade(step, "right")
    has_warned = result.truncated or result.certainty == "guessed"
    shown = result.output if len(result.output) < 400 else f"{result.output[:200]} [...] {result.output[-200:]}"
    return Grade(step, "loud" if has_warned else "wrong", f"{shown!r}, ok={result.ok}: {result.evidence}")


def of_error(step, error):
    return Grade(step, "loud", f"{type(error).__name__}: {error}")
