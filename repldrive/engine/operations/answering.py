"""Waits for a program, answering on the way what the caller or the profile has an answer for."""

from __future__ import annotations

import logging
from collections import Counter

from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers.selection import deliver
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.operations import choosing
from repldrive.engine.runtime.log import log
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.text.patterns import search
from repldrive.errors import BlockedError, InputError

#: Times that the very same dialog is answered in one wait. More means that it keeps coming back.
MAX_ANSWERS = 32


class Answerer:
    def __init__(self, session: Session, deadline: Deadline, answers: dict[str, str], *, dismiss: bool = True) -> None:
        self._session = session
        self._deadline = deadline
        self._answers = answers
        self._dismiss = dismiss
        self.answered: list[str] = []
        self._ticked: tuple[str, ...] | None = None

    async def wait(self) -> Verdict | None:
        """Until the program has stopped at something that there is no answer for. None at the deadline."""
        session = self._session
        asked: Counter[object] = Counter()

        def is_due(verdict: Verdict) -> bool:
            if not (verdict.has_stopped or verdict.wants is Wants.PERHAPS_ANSWER):
                return False
            # A person who has the keyboard may be answering it.
            return not session.sharing.is_held_back(verdict) if self.has_answer(verdict) else verdict.has_stopped

        while (verdict := await session.until(is_due, self._deadline)) and self.has_answer(verdict):
            dialog = verdict.dialog
            asked[subject := dialog.text if dialog else verdict.seen.page.before_cursor] += 1
            if asked[subject] > MAX_ANSWERS:
                break
            try:
                await (self._answer_dialog(verdict) if dialog else self._answer_question(verdict))
            except (BlockedError, InputError):
                now = session.monitor.verdict().dialog
                if not dialog or (now and now.options == dialog.options):  # otherwise it has made way for another
                    raise
        return verdict

    def _callers_words(self, text: str) -> str | None:
        """Of the keys of `answers` that fit, the one that comes last, and so nearest to what is being asked."""
        shown = " ".join(text.casefold().split())
        keys = {" ".join(words.casefold().split()): words for words in self._answers}
        fitting = [words for words in keys if words in shown]
        return keys[max(fitting, key=lambda words: (shown.rfind(words) + len(words), len(words)))] if fitting else None

    def _callers_answer(self, text: str) -> str | None:
        """For giving it now."""
        if (words := self._callers_words(text)) is None:
            return None
        self._session.tracer.disclose_answer(calls.current().ticket.id, words, self._answers[words])
        return self._answers[words]

    def has_answer(self, verdict: Verdict) -> bool:
        if verdict.menu and verdict.menu.identity == self._ticked:
            return False  # answering again would take the tick away
        if verdict.menu:
            return self._callers_words(verdict.menu.text) is not None or self._profile_answers(verdict)
        if verdict.dialog:
            return self._profile_answers(verdict)
        page = verdict.seen.page
        is_question = (
            self._answers
            and (verdict.takes_text or verdict.wants is Wants.KEYS)
            and not (verdict.seen.has_draft or verdict.is_marked or verdict.seen.box is not None)
            and page.row_version(page.cursor_y) > verdict.seen.entered_version
            and not search(verdict.seen.profile.prompt, page.before_cursor)
        )
        return bool(is_question) and self._callers_words(page.before_cursor) is not None

    def _profile_answers(self, verdict: Verdict) -> bool:
        session, rule, menu = self._session, verdict.dialog_rule, verdict.menu
        if not (rule and self._dismiss) or session.tracker.has_had_turn or session.access != "collaborate":
            return False
        if rule.if_argument and not session.tracer.look_up(
            f"is there an argument {rule.if_argument}",
            lambda: any(search(rule.if_argument, "\n".join(line)) for line in session.process.command_lines()),
        ):
            return False
        return bool(rule.key) or any(search(rule.answer, option) for option in (menu.options if menu else ()))

    async def _answer_dialog(self, verdict: Verdict) -> None:
        if verdict.menu:
            await self._answer_menu(verdict)
            return
        rule = verdict.dialog_rule
        assert rule and rule.key
        with await self._session.lock_keyboard(self._deadline):
            was_pressed = await choosing.close_screen(self._session, verdict, rule.key, self._deadline)
        if was_pressed:
            await self._log(f"the {rule.kind} dialog with the key {rule.key}")

    async def _answer_menu(self, verdict: Verdict) -> None:
        session, rule, menu = self._session, verdict.dialog_rule, verdict.menu
        assert menu
        assert verdict.dialog
        answer = choosing.Chooser(session, menu, self._deadline)
        with await session.lock_keyboard(self._deadline):
            if (label := self._callers_answer(menu.text)) is not None:
                index = choosing.option_index(session, menu, label)
            else:
                assert rule
                index = next((n for n, option in enumerate(menu.options) if search(rule.answer, option)), -1)
            if index >= 0:
                await answer.choose(index)
            else:
                assert rule and rule.key
                await answer.close_with(rule.key)
        self._ticked = menu.identity if answer.has_only_ticked else None
        given = repr(menu.options[index]) if index >= 0 else f"the key {rule and rule.key}"
        await self._log(f"the {verdict.dialog.kind} dialog with {given}")

    async def _answer_question(self, verdict: Verdict) -> None:
        question = verdict.seen.page.before_cursor
        await deliver(
            Submission(self._session, self._callers_answer(question) or "", self._deadline, question=question)
        )
        await self._log(f"the question {question.strip()!r}")

    async def _log(self, what: str) -> None:
        self.answered.append(what)
        self._session.answered.append(what)
        await log(logging.INFO, "%r: answered %s", self._session.name, what)
