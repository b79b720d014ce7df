"""Types a text, sees it taken as text, and only then sends one Enter.

It is for a reader of which little is known. That may take an Enter which comes with the text as a part of it; or it may
take the letters as commands, and Enter as a yes.
"""

from __future__ import annotations

from repldrive.engine.detect import key_screens, prompts, questions
from repldrive.engine.detect.observation import Observation
from repldrive.engine.detect.rules import FIELD
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.io.tracer import UNDISCLOSED
from repldrive.engine.refusals import blocked
from repldrive.engine.runtime import clock, timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.text.echo import squash
from repldrive.process.interface import Activity
from repldrive.vt.keys import PASTE_END


class TwoSteps:
    def __init__(self, submission: Submission, before: Verdict, text: str) -> None:
        self._submission, self._session = submission, submission.session
        self._before, self._text = before, text
        self._tail = squash(text[-8 * prompts.TAIL :])[-prompts.TAIL :]
        self._is_paste = self._was_shown = False

    async def run(self, keys: str) -> Verdict | None:
        """`keys` is the text as it is to be written. Returns the verdict at Enter; None if none was needed."""
        submission, before, session = self._submission, self._before, self._session
        submission.note(before, self._text, enter=False)
        self._is_paste = keys.endswith(PASTE_END)
        if len(keys) > 1 and not self._is_paste and key_screens.lists_its_keys(before.seen):
            if await self._first_letter_answers(keys[0]):
                self._needed_no_enter()
                return None
            keys = keys[1:]
        with session.logging_later(self._text, self._as_logged):
            await self._type(keys)
        if self._was_shown:
            # A profile's pause is for the input box that it describes, and not for whatever else has the keyboard.
            profile = session.programs.generic if before.seen.box_is_missing else before.seen.profile
            # A Windows console may drop a paste's markers. Codex then takes a quick Enter for a newline.
            may_be_burst = before.seen.terminal.canonical is None and (self._is_paste or before.seen.is_agent)
            await idle_for(session, max(profile.enter_pause or 0.0, timing.SETTLE * may_be_burst))
        return await self._enter(await session.verdict())

    async def _type(self, keys: str) -> None:
        submission, session = self._submission, self._session
        if keys:
            await submission.write(self._before, keys)
        session.typing.has_unsent_text = bool(keys)
        if submission.settle is not None:
            await session.watchers.pause(Deadline(submission.settle))
        elif keys:
            self._was_shown = await self._until_read()

    def _as_logged(self) -> str:
        """A stand-in for a secret fares in a replay as the secret did: it is matched by the masks, or never appears."""
        seen = self._session.monitor.verdict().seen
        if self._was_shown or self._before.seen.box is not None or self._is_shown(seen):
            return self._text
        if self._is_masked(seen):
            return "*" * len(self._text)
        is_answer = self._before.wants in (Wants.ANSWER, Wants.PERHAPS_ANSWER) and len(self._text) > 1
        return UNDISCLOSED if is_answer and not seen.terminal.echo else self._text

    async def _first_letter_answers(self, letter: str) -> bool:
        """At "(y/n)", the "es" of "yes" must not reach whatever reads next."""
        submission, asked = self._submission, self._before.seen.page.before_cursor
        await submission.write(self._before, letter)
        self._session.typing.has_unsent_text = True

        def is_decided(verdict: Verdict) -> bool:
            seen = verdict.seen
            is_echoed = seen.page.before_cursor != asked and seen.page.before_cursor.endswith(letter)
            is_reading_on = is_echoed and seen.row_steady_for >= timing.SETTLE
            return self._has_moved_on(verdict) or (is_reading_on and not seen.terminal.unread)

        verdict = await self._session.until(is_decided, submission.deadline.within(timing.LONG_SILENCE))
        if verdict is None:
            raise submission.not_entered("its first letter did not appear, so the rest was held back")
        return self._has_moved_on(verdict)

    async def _until_read(self) -> bool:
        """Whether the program showed the text. If it does not, this returns once it has read it and had time to."""
        then = self._before.seen
        read_at: float | None = None

        def is_decided(verdict: Verdict) -> bool:
            nonlocal read_at
            seen = verdict.seen
            if verdict.wants in (Wants.CHOICE, Wants.PASSWORD):
                return True
            read_at = None if seen.terminal.unread else read_at or seen.now
            if read_at is None or self._is_shown(seen):
                return read_at is not None
            if then.box is not None and self._tail and seen.box in (then.box, None):
                return False  # an agent may freeze for long over a paste
            # A relay such as ssh reads at once, so a program that has drawn nothing may not have begun to.
            waited, is_one_key = seen.now - read_at, len(self._text) == 1
            has_reacted = self._is_shown_altered(seen) or (is_one_key and self._has_moved_on(verdict))
            if has_reacted or seen.terminal.activity is Activity.READING:
                return min(waited, seen.row_steady_for) >= timing.SETTLE or waited >= timing.SILENCE
            return min(waited, seen.quiet_for) >= timing.SILENCE or waited >= timing.LONG_SILENCE

        verdict = await self._session.until(is_decided, self._submission.deadline)
        if verdict is None:
            raise self._submission.not_entered("it did not take the text in time")
        return self._is_shown(verdict.seen)

    async def _enter(self, now: Verdict) -> Verdict | None:
        submission, session, typing = self._submission, self._session, self._session.typing
        assert submission.send
        is_for_one_key = len(self._text) == 1 and not submission.turn
        if (self._before.wants is Wants.KEYS and self._text) or (is_for_one_key and self._has_moved_on(now)):
            self._needed_no_enter()
            return None
        # With several lines, a change of modes may only be the first of them running.
        if session.exited or ("\n" not in self._text and self._has_other_reader(now)):
            raise submission.not_entered("what was reading it stopped, maybe at its first letter")
        if now.wants in (Wants.CHOICE, Wants.PASSWORD):
            raise blocked(session, now, "It appeared after the text was written, so Enter was not sent.")
        if not (self._is_shown(now.seen) or self._is_shown_altered(now.seen) or self._needs_no_echo(now.seen)):
            if self._was_shown:  # so the line is empty again
                typing.draft, typing.has_unsent_text = None, False
                raise submission.not_entered("it has vanished")
            raise submission.not_entered("it did not appear, and its letters may have acted as commands")
        typing.note_enter(submission.send)
        await session.write(b"\r", submission.deadline, canonical=now.seen.terminal.canonical)
        typing.has_unsent_text = False
        return now

    def _needed_no_enter(self) -> None:
        assert self._submission.send
        self._session.typing.note_enter(self._submission.send)
        self._session.typing.has_unsent_text = False

    def _is_shown(self, seen: Observation) -> bool:
        then, page = self._before.seen, seen.page
        if then.box is not None:
            return seen.box not in (None, then.box) and squash(seen.box or "").endswith(self._tail)
        if seen.terminal.echo or page.text == then.page.text:
            return False
        # It may have been on the screen already, as a menu's label is. In vi, the first key is a command.
        is_at_cursor = squash(page.line_before_cursor).endswith(self._tail[len(self._text) > 3 :])
        is_new_at_cursor = (
            is_at_cursor and page.before_cursor != then.page.before_cursor and not page.has_highlight([page.cursor_y])
        )
        return is_new_at_cursor or squash(page.text).count(self._tail) > squash(then.page.text).count(self._tail)

    def _is_shown_altered(self, seen: Observation) -> bool:
        """As a placeholder for a paste, or as one asterisk for each character."""
        then = self._before.seen
        if then.box is not None:
            return seen.box not in ("", then.box)
        return seen.page.text != then.page.text if self._is_paste else self._is_masked(seen)

    def _is_masked(self, seen: Observation) -> bool:
        masks = (mask * len(self._text) for mask in "*•●▪·")
        now, then = squash(seen.page.text), squash(self._before.seen.page.text)  # the masks may wrap
        return any(now.count(mask) > then.count(mask) for mask in masks)

    def _needs_no_echo(self, seen: Observation) -> bool:
        """The caller, the kernel or a profile vouches for the reader; or it is a bare stand-in for an agent."""
        submission, then = self._submission, self._before.seen
        if submission.settle is not None or submission.type_ahead or seen.terminal.canonical or not self._tail:
            return True
        is_described = then.box is None and (prompts.matches_profile_ready(then) or prompts.has_lone_glyph(then))
        return bool(seen.terminal.echo) or (is_described and seen.page.text == then.page.text)

    def _has_other_reader(self, now: Verdict) -> bool:
        return self._before.takes_text and _reader_of(self._before) != _reader_of(now)

    def _has_moved_on(self, now: Verdict) -> bool:
        """As after the one key that `read -n1` takes."""
        old, asked = self._before.seen.page, self._before.seen.page.before_cursor.strip()
        if now.seen.has_exited or self._has_other_reader(now):
            return True
        if self._before.rule == FIELD:
            question = questions.asked(self._before.seen).text.strip()
            return now.seen.is_drawn and not questions.asked(now.seen).text.startswith(question)
        is_inline = bool(asked) and not old.full_screen and old.cursor_visible
        page = now.seen.page
        is_asked_again = page.before_cursor == old.before_cursor and page.cursor_line > old.cursor_line
        return is_inline and (is_asked_again or not page.before_cursor.strip().startswith(asked))


def _reader_of(verdict: Verdict) -> object:
    terminal = verdict.seen.terminal
    return terminal.canonical, terminal.line_editor, terminal.foreground, verdict.is_marked


async def idle_for(session: Session, pause: float) -> None:
    """On a loaded machine a program's own timers are late, so only time in which it is seen asleep counts."""
    if not session.tracker.was_seen_reading:
        await session.watchers.pause(Deadline(pause))
        return
    idle, checked_at = 0.0, clock.now()
    limit = Deadline(pause + timing.SILENCE)
    while idle < pause and limit.remaining and not session.exited:
        await session.watchers.pause(Deadline(min(timing.SHORT_PAUSE, pause - idle)))
        now = clock.now()
        idle += (now - checked_at) * session.process.view().is_watched
        checked_at = now
