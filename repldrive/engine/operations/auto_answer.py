"""Waits for a program, answering on the way what the caller or the profile has an answer for."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Callable

from repldrive.engine.drivers.submit import Submission
from repldrive.engine.io.observer import Look
from repldrive.engine.operations import dialogs
from repldrive.engine.runtime.log import log
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.text.patterns import search
from repldrive.errors import BlockedError, InputError
from repldrive.protocol.results import Phase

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

    async def wait(self, stops: Callable[[Look], bool]) -> Look | None:
        """The first look that `stops` takes and that there is no answer for. None at the deadline."""
        session = self._session
        asked: Counter[object] = Counter()

        def is_due(look: Look) -> bool:
            if session.sharing.is_held_back(look) and self.has_answer(look):
                return False  # the person may be answering it
            return (stops(look) or (look.phase is Phase.INPUT and self.has_answer(look))) and dialogs.is_legible(look)

        while (look := await session.until_look(is_due, self._deadline)) and self.has_answer(look):
            dialog = look.state.dialog
            asked[subject := dialog.text if dialog else look.facts.page.before_cursor] += 1
            if asked[subject] > MAX_ANSWERS:
                break
            try:
                await (self._answer_dialog(look) if dialog else self._answer_question(look))
            except (BlockedError, InputError):
                now = session.observer.look().state.dialog
                if not dialog or (now and now.options == dialog.options):  # otherwise it has made way for another
                    raise
        return look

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

    def has_answer(self, look: Look) -> bool:
        if look.state.menu and look.state.menu.identity == self._ticked:
            return False  # answering again would take the tick away
        if look.state.menu:
            return self._callers_words(look.state.menu.text) is not None or self._profile_answers(look)
        if look.state.dialog:
            return self._profile_answers(look)
        page = look.facts.page
        is_question = (
            look.phase in (Phase.READY, Phase.INPUT)
            and not (look.facts.has_draft or look.state.is_marked or look.facts.box is not None)
            and page.row_version(page.cursor_y) > look.facts.entered_version
            and not search(look.facts.profile.prompt, page.before_cursor)
        )
        return is_question and self._callers_words(page.before_cursor) is not None

    def _profile_answers(self, look: Look) -> bool:
        session, rule, menu = self._session, look.state.rule, look.state.menu
        if not (rule and self._dismiss) or session.observer.engaged or session.access != "collaborate":
            return False
        if rule.if_argument and not session.tracer.look_up(
            f"is there an argument {rule.if_argument}",
            lambda: any(search(rule.if_argument, "\n".join(line)) for line in session.process.command_lines()),
        ):
            return False
        return bool(rule.key) or any(search(rule.answer, option) for option in (menu.options if menu else ()))

    async def _answer_dialog(self, look: Look) -> None:
        if look.state.menu:
            await self._answer_menu(look)
            return
        rule = look.state.rule
        assert rule and rule.key
        with await self._session.hold_keyboard(self._deadline):
            was_pressed = await dialogs.close_screen(self._session, look, rule.key, self._deadline)
        if was_pressed:
            await self._log(f"the {rule.kind} dialog with the key {rule.key}")

    async def _answer_menu(self, look: Look) -> None:
        session, rule, menu = self._session, look.state.rule, look.state.menu
        assert menu
        assert look.state.dialog
        answer = dialogs.Chooser(session, menu, self._deadline)
        with await session.hold_keyboard(self._deadline):
            if (label := self._callers_answer(menu.text)) is not None:
                index = dialogs.option_index(session, menu, label)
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
        await self._log(f"the {look.state.dialog.kind} dialog with {given}")

    async def _answer_question(self, look: Look) -> None:
        question = look.facts.page.before_cursor
        await Submission(self._session, self._callers_answer(question) or "", self._deadline, question=question).run()
        await self._log(f"the question {question.strip()!r}")

    async def _log(self, what: str) -> None:
        self.answered.append(what)
        self._session.answered.append(what)
        await log(logging.INFO, "%r: answered %s", self._session.name, what)
