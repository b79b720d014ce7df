"""Empties a field that offers a text to edit, or holds one that was rejected. An answer would be joined to it."""

from __future__ import annotations

from repldrive.engine.detect import questions
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session


def is_in_the_way(submission: Submission, verdict: Verdict) -> bool:
    """An empty answer accepts what is there, and what the caller has typed itself is meant to stay."""
    is_answer = verdict.wants is Wants.ANSWER and not (verdict.seen.has_draft or verdict.seen.has_loose_keys)
    return bool(is_answer and submission.text and questions.asked(verdict.seen).entry)


async def empty(session: Session, verdict: Verdict, deadline: Deadline) -> Verdict:
    """Only its end may show. What Backspace does not shorten is a part of the question."""
    before = None
    while (entry := questions.asked(verdict.seen).entry) and entry != before:
        before = entry
        await session.write(b"\x7f" * len(entry), deadline, canonical=False)

        def has_settled(now: Verdict) -> bool:
            seen = now.seen
            is_still = seen.quiet_for >= (timing.REACTION if questions.asked(seen).entry else timing.PROMPT_HOLD)
            return is_still and not seen.terminal.unread

        settled = await session.until(has_settled, deadline)
        if settled is None:
            raise session.failure("its field to be emptied; the text was not written", deadline)
        verdict = settled
    return verdict
