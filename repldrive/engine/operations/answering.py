"""Waits for a program, answering on the way what the caller or the profile has an answer for."""

from __future__ import annotations

import logging
from collections.abc import Callable, Mapping
from functools import partial

from repldrive.engine.detect import questions
from repldrive.engine.detect.rules import PAGER
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers.selection import deliver
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.operations import asking, choosing, free_text, labels, secrets
from repldrive.engine.refusals import question_in, rejected
from repldrive.engine.runtime.log import log
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.text.patterns import search
from repldrive.engine.turns.answers import History, key_for
from repldrive.errors import BlockedError, InputError
from repldrive.protocol.requests import Answer, Choice
from repldrive.protocol.results import DIALOG_ID


def forget_earlier_answers(session: Session, answers: Mapping[str, Answer]) -> None:
    """At a new call. But `on_dialog` makes one for each answer, keyed by the dialog's id."""
    if not any(map(DIALOG_ID.fullmatch, answers)):
        session.answer_history = History()


class Answerer:
    def __init__(
        self, session: Session, deadline: Deadline, answers: Mapping[str, Answer], *, dismiss: bool = True
    ) -> None:
        self._session = session
        self._deadline = deadline
        self._answers = answers
        self._dismiss = dismiss
        self.answered: list[str] = []
        #: Its caller turns a pager's pages itself, and keeps their text.
        self.leaves_pages = False
        self._ticked: tuple[str, ...] | None = None
        self._last_question = ""
        forget_earlier_answers(session, answers)

    async def wait(self, is_cut_short: Callable[[], bool] = bool) -> Verdict | None:
        """Until the program has stopped at something that there is no answer for. None at the deadline."""
        session, was_cut_short = self._session, False

        def is_due(verdict: Verdict) -> bool:
            nonlocal was_cut_short
            was_cut_short = is_cut_short()
            if was_cut_short or not (verdict.has_stopped or verdict.wants is Wants.PERHAPS_ANSWER):
                return was_cut_short
            # A person who has the keyboard may be answering it.
            return not session.sharing.is_held_back(verdict) if self.has_answer(verdict) else verdict.has_stopped

        while (
            (verdict := await session.until(is_due, self._deadline)) and not was_cut_short and self.has_answer(verdict)
        ):
            answer = self._callers_answer(verdict)
            if verdict.rule != PAGER and not session.answer_history.admits(verdict, answer or ""):
                raise rejected(session, verdict)
            if asked := verdict.dialog or question_in(verdict):
                await asking.described(session, verdict, asked)
            try:
                await self._answer(verdict, answer)
            except (BlockedError, InputError):
                before, now = verdict.menu, session.monitor.verdict().menu
                # Otherwise it has made way for another; or the text has searched a list, and that is to be chosen in.
                if (now and now.subject == before.subject) if before else not (now and session.typing.draft):
                    raise
        return verdict

    def _callers_key(self, verdict: Verdict) -> str | None:
        seen, menu = verdict.seen, verdict.menu
        asked = (verdict.dialog or question_in(verdict)) if self._answers else None
        if asked is None or not (menu or free_text.is_typed_dialog(verdict) or self._is_question(verdict)):
            return None
        if asked.id in self._answers:
            return asked.id
        if menu:
            return key_for(self._answers, menu.heading, menu.text)
        is_prompt = verdict.wants is Wants.COMMAND and search(seen.profile.prompt, seen.page.before_cursor)
        return None if is_prompt and not self._session.turns.is_whole_program else key_for(self._answers, asked.text)

    def _is_question(self, verdict: Verdict) -> bool:
        seen, page = verdict.seen, verdict.seen.page
        if verdict.wants is Wants.CHOICE or seen.has_draft or verdict.is_marked or seen.box is not None:
            return False
        is_new = page.row_version(page.cursor_y) > seen.entered_version
        is_new |= not page.before_cursor and verdict.wants is not Wants.COMMAND  # it is on the row above
        return is_new or questions.shows_field(seen)

    def _callers_answer(self, verdict: Verdict) -> Answer | None:
        """For giving it now."""
        if (key := self._callers_key(verdict)) is None:
            return None
        self._session.tracer.disclose_answer(calls.current().ticket.id, key, self._answers[key])
        return self._answers[key]

    def has_answer(self, verdict: Verdict) -> bool:
        if verdict.menu and verdict.menu.identity == self._ticked:
            return False  # answering again would take the tick away
        if (key := self._callers_key(verdict)) is None:
            return self._profile_answers(verdict)
        return not (verdict.rule == PAGER and self.leaves_pages and self._answers[key] in ("", " "))

    def _profile_answers(self, verdict: Verdict) -> bool:
        session, rule, menu = self._session, verdict.dialog_rule, verdict.menu
        if not (rule and self._dismiss) or session.access != "collaborate":
            return False
        if session.tracker.has_had_turn and not rule.in_turn:
            return False
        if rule.if_argument and not session.tracer.look_up(
            f"is there an argument {rule.if_argument}",
            lambda: any(search(rule.if_argument, "\n".join(line)) for line in session.process.command_lines()),
        ):
            return False
        return bool(rule.key) or any(search(rule.answer, option) for option in (menu.options if menu else ()))

    async def _answer(self, verdict: Verdict, answer: Answer | None) -> None:
        session, rule = self._session, verdict.dialog_rule
        if verdict.menu:
            await self._answer_menu(verdict, answer)
        elif answer is not None:
            await self._answer_question(verdict, answer)
        else:
            assert rule and rule.key
            with await session.lock_keyboard(self._deadline):
                was_pressed = await choosing.close_screen(session, verdict, rule.key, self._deadline)
            if was_pressed:
                await self._log(f"the {rule.kind} dialog with the key {rule.key}")

    async def _answer_menu(self, verdict: Verdict, answer: Answer | None) -> None:
        session, rule, menu = self._session, verdict.dialog_rule, verdict.menu
        assert menu
        assert verdict.dialog
        chooser = choosing.Chooser(session, verdict, self._deadline)
        if answer is None and rule:
            answer = next((option for option in menu.options if search(rule.answer, option)), None)
        if isinstance(answer, Choice) and answer.text is None:
            answer = answer.label
        if isinstance(answer, str) and verdict.dialog.id in self._answers:
            answer = [answer] if menu.is_multiple and labels.is_checkbox(answer, menu) else answer  # it is asked once
        is_text_due = False
        with await session.lock_keyboard(self._deadline):
            if answer is None:
                assert rule and rule.key
                await chooser.highlight.close_with(rule.key)
            elif isinstance(answer, Choice):
                named = [] if answer.label is None else [answer.label]
                is_text_due = await free_text.choose(session, chooser, verdict, named, answer.text or "")
            elif answer == "" or self._has_filled_in(verdict):
                await chooser.choose(menu.checked if menu.is_multiple else menu.label)
            else:
                await chooser.choose(answer)
        if is_text_due and isinstance(answer, Choice):
            await free_text.answer_next_question(session, answer.text or "", self._deadline)
        self._ticked = menu.identity if chooser.has_only_ticked else None
        given = f"the key {rule and rule.key}" if answer is None else repr(chooser.taken or answer)
        await self._log(f"the {verdict.dialog.kind} dialog with {given}")

    def _has_filled_in(self, verdict: Verdict) -> bool:
        """In prompt_toolkit's boxes, Enter only goes on from the field to the OK button."""
        menu = verdict.menu
        is_at_ok = menu is not None and menu.is_sideways and menu.label.casefold() == "ok"
        return bool(menu and is_at_ok and self._last_question and menu.heading.startswith(self._last_question))

    async def _answer_question(self, verdict: Verdict, answer: Answer) -> None:
        session, question = self._session, questions.asked(verdict.seen).text.strip()
        if isinstance(answer, Choice):
            answer = (answer.label or "") if answer.text is None else answer.text
        if not isinstance(answer, str):
            message = f"{session.name!r} asks {question!r}, which takes a text and not a list. Nothing was written."
            raise session.error(InputError, message)
        if verdict.wants is Wants.COMMAND:
            session.tracker.forget_prompt()
        if free_text.is_typed_dialog(verdict):
            with await session.lock_keyboard(self._deadline):
                await free_text.type_into_dialog(session, verdict, answer, self._deadline)
        elif verdict.wants is Wants.PASSWORD:
            await session.tracer.unseen(partial(secrets.give, session, answer, self._deadline))
        else:
            await deliver(Submission(session, answer, self._deadline, question=verdict.seen.page.before_cursor))
        self._last_question = question
        await self._log(f"the question {question!r}")

    async def _log(self, what: str) -> None:
        self.answered.append(what)
        self._session.answered.append(what)
        await log(logging.INFO, "%r: answered %s", self._session.name, what)
