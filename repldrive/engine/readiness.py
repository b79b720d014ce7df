"""Waits until a program takes input, answering on the way what the caller or the profile has an answer for."""

from __future__ import annotations

import logging

from repldrive.engine import dialogs
from repldrive.engine.log import log
from repldrive.engine.observer import Look
from repldrive.engine.patterns import search
from repldrive.engine.refusals import not_ready
from repldrive.engine.session import Session
from repldrive.engine.submit import Submission
from repldrive.engine.watch import Deadline
from repldrive.errors import BlockedError, ExitedError, InputError, WaitTimeoutError
from repldrive.protocol.requests import WaitForReady
from repldrive.protocol.results import Phase

#: Dialogs answered in one wait. More means that one keeps coming back.
MAX_ANSWERS = 32

_STILL_GOING = (Phase.STARTING, Phase.BUSY, Phase.UNKNOWN)


async def wait_for_ready(session: Session, request: WaitForReady) -> None:
    await _Readiness(session, request).wait()


class _Readiness:
    def __init__(self, session: Session, request: WaitForReady) -> None:
        self._session = session
        self._request = request
        self._deadline = Deadline(request.timeout)
        self._answered: list[str] = []

    async def wait(self) -> None:
        session = self._session
        while True:
            look = await session.until_look(
                lambda look: look.phase not in _STILL_GOING and dialogs.is_legible(look), self._deadline
            )
            if look is None:
                look = session.observer.look()
                raise self._failure(look, in_time=look.phase is Phase.DIALOG and not self._has_answer(look))
            is_ready = look.phase in (Phase.READY, Phase.INPUT)
            if len(self._answered) >= MAX_ANSWERS or not self._has_answer(look):
                if is_ready:
                    return
                raise self._failure(look, in_time=True)
            try:
                await (self._answer_question(look) if is_ready else self._answer_menu(look))
            except (ExitedError, WaitTimeoutError):
                raise self._failure(session.observer.look(), in_time=False) from None
            except (BlockedError, InputError) as error:
                now = session.observer.look()
                if now.state.dialog and look.state.dialog and now.state.dialog.options == look.state.dialog.options:
                    raise self._failure(now, in_time=True, problem=error.args[0]) from None
                if is_ready:
                    raise

    def _failure(self, look: Look, *, in_time: bool, problem: str = "") -> Exception:
        answered = f"Answered on the way: {'; '.join(self._answered)}." if self._answered else ""
        outcome = " ".join(filter(None, [problem and problem.rstrip(".") + ".", answered]))
        return not_ready(self._session, look, self._deadline, outcome, in_time=in_time)

    def _callers_answer(self, text: str) -> str | None:
        """Of several that fit, the one whose words come last, and so nearest to what is being asked."""
        shown = " ".join(text.casefold().split())
        answers = {" ".join(words.casefold().split()): label for words, label in self._request.answers.items()}
        fitting = [words for words in answers if words in shown]
        return (
            answers[max(fitting, key=lambda words: (shown.rfind(words) + len(words), len(words)))] if fitting else None
        )

    def _has_answer(self, look: Look) -> bool:
        if look.state.menu:
            return self._callers_answer(look.state.menu.text) is not None or self._profile_answers(look)
        page = look.facts.page
        is_question = (
            look.phase in (Phase.READY, Phase.INPUT)
            and not look.facts.has_draft
            and page.row_version(page.cursor_y) > look.facts.entered_version
            and not search(look.facts.profile.prompt, page.before_cursor)
        )
        return is_question and self._callers_answer(page.before_cursor) is not None

    def _profile_answers(self, look: Look) -> bool:
        session, rule, menu = self._session, look.state.rule, look.state.menu
        if not (rule and menu and self._request.dismiss) or session.observer.engaged or session.access != "collaborate":
            return False
        if rule.if_argument and not any(
            search(rule.if_argument, "\n".join(line)) for line in session.process.command_lines()
        ):
            return False
        return bool(rule.key) or any(search(rule.answer, option) for option in menu.options)

    async def _answer_menu(self, look: Look) -> None:
        session, rule, menu = self._session, look.state.rule, look.state.menu
        assert menu
        assert look.state.dialog
        answer = dialogs.Answer(session, menu, self._deadline)
        async with session.turn_to_write(self._deadline):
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
        given = repr(menu.options[index]) if index >= 0 else f"the key {rule and rule.key}"
        await self._log(f"the {look.state.dialog.kind} dialog with {given}")

    async def _answer_question(self, look: Look) -> None:
        question = look.facts.page.before_cursor
        await Submission(self._session, self._callers_answer(question) or "", self._deadline).run()
        await self._log(f"the question {question.strip()!r}")

    async def _log(self, what: str) -> None:
        self._answered.append(what)
        await log(logging.INFO, "%r: answered %s", self._session.name, what)
