"""Finds a caller's answer to what is being asked, and knows when that has been rejected."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from repldrive.engine.detect import questions
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.text.echo import squash
from repldrive.protocol.requests import Answer

#: Times that the same question gets the same answer with no word of complaint. More means that it keeps coming back.
MAX_ANSWERS = 32
#: Likewise for a password, since an account may lock. A script that runs scp and then ssh asks twice.
MAX_PASSWORDS = 2

_COMPLAINTS = re.compile(
    r"(?i)\b(?:invalid|error|sorry|incorrect|wrong|must|again|please|required|cannot|denied|failed|unknown|expected"
    r"|unrecogni[sz]ed|bad|too \w+|at least|(?:is|was|do|does) ?n[o']t|not (?:an? |valid|allowed))"
).findall


def key_for(answers: Mapping[str, Answer], *texts: str) -> str | None:
    """Of the keys that are in the first text to have any, the last, which is nearest to what is being asked."""
    keys = {" ".join(words.casefold().split()): words for words in answers}
    for text in texts:
        shown = " ".join(text.casefold().split())
        if ends := {words: end for words in keys if (end := _last_end(words, shown))}:
            return keys[max(ends, key=lambda words: (ends[words], len(words)))]
    return None


def _last_end(words: str, shown: str) -> int:
    """Only whole words count, or a "yes" for "install" would go to "Uninstall?". 0 if they are not there."""
    start = len(shown)
    while (start := shown.rfind(words, 0, start + len(words) - 1)) >= 0:
        if not (_is_mid_word(shown, start) or _is_mid_word(shown, start + len(words))):
            return start + len(words)
    return 0


def _is_mid_word(text: str, at: int) -> bool:
    """Scripts without capitals, such as Chinese, may put no spaces between words."""
    return 0 < at < len(text) and all(char.islower() or char.isdigit() for char in text[at - 1 : at + 1])


class _Given(NamedTuple):
    subject: str
    #: Of the answer, which may be a secret.
    digest: int
    line: int
    complaints: int


class History:
    """Of the answers in one call, or in the calls that one `on_dialog` makes."""

    def __init__(self) -> None:
        self._last: _Given | None = None
        self._counts: Counter[tuple[str, int]] = Counter()

    def admits(self, verdict: Verdict, answer: Answer) -> bool:
        """False if the program has had this answer, and has asked again as if it had not. Otherwise it is noted."""
        page, menu, last = verdict.seen.page, verdict.menu, self._last
        text = menu.text if menu else questions.asked(verdict.seen).text
        subject = squash(menu.heading if menu else text.rpartition("\n")[2] if page.full_screen else text)
        given = _Given(subject, hash(repr(answer)), page.cursor_line, len(_COMPLAINTS(text)))
        if last and last[:2] == given[:2] and _has_complained(verdict, last, given):
            return False
        if self._counts[given[:2]] >= (MAX_PASSWORDS if verdict.wants is Wants.PASSWORD else MAX_ANSWERS):
            return False
        self._counts[given[:2]] += 1
        self._last = given
        return True


def _has_complained(verdict: Verdict, last: _Given, now: _Given) -> bool:
    page = verdict.seen.page
    if verdict.menu:
        return now.complaints > last.complaints
    if now.line <= last.line and questions.find_field(verdict.seen):  # the same field is still there
        return True
    between = (page.lines[y] for y in range(page.cursor_y) if page.line_of(y) > last.line)
    return len(_COMPLAINTS("\n".join(between))) > now.complaints * ("\n" in questions.asked(verdict.seen).text)
