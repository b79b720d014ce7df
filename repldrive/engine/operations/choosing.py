"""Answers a dialog by label: find the option, move to it, read the highlight back, confirm."""

from __future__ import annotations

import re
from collections.abc import Sequence

from repldrive.engine.detect import questions
from repldrive.engine.detect.prompts import is_at_question
from repldrive.engine.detect.verdict import Verdict, Wants
from repldrive.engine.drivers.selection import deliver
from repldrive.engine.drivers.submission import Submission
from repldrive.engine.operations import labels, numbered_menus
from repldrive.engine.operations.highlight import Highlight
from repldrive.engine.refusals import check_still_meant
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.text.echo import squash
from repldrive.errors import BlockedError, InputError, ReplDriveError
from repldrive.protocol.requests import Answer, Choose
from repldrive.protocol.results import Phase
from repldrive.vt.keys import encode_key

#: Options that an error lists.
MAX_LISTED = 100

# Elsewhere a letter may be a hot key.
_OFFERS_SEARCH = re.compile(r"(?im)\btyp(?:e|ing)\W+to (?:search|filter)|^search:").search


async def choose(session: Session, request: Choose) -> int:
    deadline, what = Deadline(request.timeout), ", ".join(map(repr, request.labels)) or "an option"
    with await session.lock_keyboard(deadline):
        verdict = await session.until(_has_shown_itself, deadline)
        if verdict is None or verdict.phase is Phase.EXITED:
            raise session.failure(f"a dialog in which to choose {what}", deadline)
        check_still_meant(session, verdict)
        if request.dialog not in (None, verdict.dialog and verdict.dialog.id):
            message = (
                f"{session.name!r} is no longer at that dialog; its phase is {verdict.phase}. Nothing was written."
            )
            raise session.error(BlockedError if verdict.dialog else InputError, message, dialog=verdict.dialog)
        if verdict.menu is None:
            message = f"{session.name!r} shows no menu to choose {what} from; its phase is {verdict.phase}"
            raise session.error(InputError, message)
        send = session.typing.note(None, verdict.seen.terminal, enter=False, repaints=verdict.seen.is_agent)
        chooser = Chooser(session, verdict, deadline)
        if request.text is None:
            await chooser.choose(request.labels[0] if len(request.labels) == 1 else request.labels)
        elif not await chooser.choose_free_text(request.labels, request.text):
            return send.mark.encode()
    if request.text is not None:
        await _answer_next_question(session, request.text, deadline)
    return send.mark.encode()


def _has_shown_itself(verdict: Verdict) -> bool:
    """A menu that only a style marks is known once the program has been still for a while."""
    seen = verdict.seen
    if verdict.dialog or verdict.wants is not Wants.NOTHING_YET:
        return verdict.has_stopped or not verdict.dialog
    may_be_menu = not (seen.terminal.canonical or seen.is_agent) and seen.untouched_for < timing.LONG_SILENCE
    return verdict.phase is not Phase.STARTING and not may_be_menu


async def _answer_next_question(session: Session, text: str, deadline: Deadline) -> None:
    verdict = await session.until(lambda now: now.has_stopped or now.wants is Wants.PERHAPS_ANSWER, deadline)
    is_asking = verdict and verdict.takes_text and (verdict.wants is not Wants.COMMAND or is_at_question(verdict.seen))
    if not (verdict and is_asking):
        message = f"the option was chosen, but {session.name!r} asked for no text after it. The text was not written."
        raise session.error(BlockedError, message, dialog=verdict and verdict.dialog)
    await deliver(Submission(session, text, deadline, question=verdict.seen.page.before_cursor))


async def close_screen(session: Session, known: Verdict, key: str, deadline: Deadline) -> bool:
    """For a dialog that has no options. False if it was no longer there, so that nothing was pressed."""

    def is_replaced(now: Verdict) -> bool:
        # While it is being drawn again it is only missing, and would get the key a second time.
        is_between = now.phase in (Phase.STARTING, Phase.BUSY) and now.seen.box is None
        return not (is_between or (now.dialog and known.dialog and now.dialog.text == known.dialog.text))

    verdict = await session.verdict()
    if verdict.dialog != known.dialog:
        return False
    data = encode_key(key, session.screen.mode).encode()
    await session.write(data, deadline, canonical=verdict.seen.terminal.canonical)
    if not await session.until(is_replaced, deadline):
        raise session.failure(f"the dialog to close after {key}, which was not repeated", deadline)
    return True


class Chooser:
    """The caller holds the keyboard, and has seen the menu settle."""

    def __init__(self, session: Session, verdict: Verdict, deadline: Deadline) -> None:
        assert verdict.menu
        self._session, self._deadline = session, deadline
        self._first = menu = verdict.menu
        self.highlight = Highlight(session, menu, deadline)
        seen = verdict.seen
        self._is_described = bool(verdict.dialog_rule) or seen.is_agent
        self._may_scroll = menu.may_scroll and not (self._is_described or seen.terminal.canonical)
        has_field = seen.page.cursor_visible and menu.subject != menu.heading and questions.find_field(seen)
        self._can_search = self._may_scroll and bool(has_field or _OFFERS_SEARCH(menu.text)) and not menu.is_multiple
        self._has_surveyed = False
        #: An agent's checkboxes have a row that submits them. With one label, that one is only toggled.
        self.has_only_ticked = False
        self.taken: str | None = None

    async def choose(self, answer: Answer) -> None:
        """One label, or a list of those that are to be ticked."""
        menu = self._first
        if isinstance(answer, str) and not (menu.is_multiple and None not in menu.ticks):
            await self.take(await self._find(answer))
        elif menu.is_multiple or (len(answer) > 1 and None not in menu.ticks and not menu.is_sideways):
            await self._tick_exactly([answer] if isinstance(answer, str) else answer)
        elif len(answer) == 1:
            await self.take(await self._find(answer[0]))
        else:
            raise await self._refusal(f"this dialog takes one label, and {len(answer)} were given", menu.options)

    async def take(self, option: str) -> None:
        highlight, self.taken = self.highlight, option
        verdict = await highlight.look()
        if numbered_menus.may_want_number(verdict, option):
            if await numbered_menus.try_number(self._session, highlight, verdict, option, self._deadline):
                return
        if highlight.ticks[option] is not None and not (self._first.is_multiple or self._is_described):
            await highlight.set_tick(option, True, "space")
            for other, is_ticked in zip(highlight.menu.options, highlight.menu.ticks, strict=True):
                if is_ticked and other != option:  # so they are checkboxes after all
                    await highlight.set_tick(other, False, "space")
        await self._arrive_at(option)
        self.has_only_ticked = not await self._confirm() and highlight.menu.is_multiple

    async def _confirm(self) -> bool:
        if self._first.needs_button:
            await self.highlight.press("tab")
            verdict = await self.highlight.reaction(lambda now: bool(now.menu and now.menu.is_sideways), timing.SILENCE)
            if not (verdict and verdict.menu and verdict.menu.selected == 0):
                raise self.highlight.refusal("its first button cannot be reached")
            self.highlight = Highlight(self._session, verdict.menu, self._deadline)
        return await self.highlight.close_with("enter")

    async def _arrive_at(self, option: str) -> None:
        while True:
            await self.highlight.move_to(option)
            await self.highlight.settle()
            if self.highlight.menu.label == option:
                return

    async def _tick_exactly(self, wanted: Sequence[str]) -> None:
        highlight = self.highlight
        await self._survey(None)  # one that is out of sight may be ticked
        options = [await self._find(label) for label in wanted]
        buttons = [option for option, tick in highlight.ticks.items() if tick is None]
        if wrong := [option for option in options if option in buttons]:
            raise await self._refusal(f"{wrong[0]!r} is no checkbox", options)
        for option in [*options, *highlight.names]:  # in that order, since a radio button cannot be unticked
            if highlight.ticks[option] == (option not in options):
                await highlight.set_tick(option, option in options, "enter" if self._is_described else "space")
        submits = [option for option in buttons if re.match("(?i)submit|next|done|continue|confirm|ok", option)]
        await (self._arrive_at(submits[0]) if submits else highlight.settle())
        if any(tick == (option not in options) for option, tick in highlight.ticks.items()):
            raise highlight.refusal("ticking one option has changed another")
        await self._confirm()

    async def choose_free_text(self, named: Sequence[str], text: str) -> bool:
        """Whether the text is still to be given, at a question that follows."""
        highlight = self.highlight
        options = [await self._find(named[0])] if len(named) == 1 else labels.for_free_text(highlight.names)
        if len(options) != 1 or len(named) > 1:
            raise await self._refusal("name the one option that takes the text", list(highlight.names))
        if not re.match("(?i)type ", options[0]):
            await self.take(options[0])
            return True
        await self._arrive_at(options[0])  # its label gives way to what is typed
        await highlight.type(text)
        tail = squash(text)[-8:]
        if not await highlight.reaction(lambda now: tail in squash(now.seen.page.text), timing.LONG_SILENCE):
            raise highlight.refusal("the text did not appear")
        await highlight.close_with("enter")
        return False

    async def _find(self, label: str) -> str:
        highlight = self.highlight
        if label.strip() and not labels.exactly(label, highlight.names):
            await self._survey(label)
        if label.strip() and label.isprintable() and self._can_search and not labels.fitting(label, highlight.names):
            await self._search(label)
        highlight = self.highlight
        found = labels.fitting(label, highlight.names)
        if len(found) == 1 and highlight.menu.options.count(found[0]) < 2:
            return found[0]
        problem = "fits more than one option" if found else "is none of the options"
        raise await self._refusal(f"{label!r} {problem}", found or list(highlight.names))

    async def _survey(self, label: str | None) -> None:
        highlight = self.highlight
        if self._may_scroll and not self._has_surveyed:
            self._has_surveyed = True
            await highlight.survey(lambda: label is not None and labels.exactly(label, highlight.names))

    async def _search(self, label: str) -> None:
        """A list that is searched by typing may hold more than it offers at first."""
        highlight, session = self.highlight, self._session

        def has_it(now: Verdict) -> bool:
            return now.menu is not None and bool(labels.exactly(label, labels.names_in(now.menu)))

        await highlight.type(label)
        found = await highlight.reaction(has_it, timing.SILENCE)
        if found and found.menu:
            self.highlight = Highlight(session, found.menu, self._deadline)
        else:
            await highlight.type("\x7f" * len(label))
            await highlight.reaction(lambda now: now.menu is not None and now.menu.subject == self._first.subject)

    async def _refusal(self, problem: str, options: Sequence[str]) -> ReplDriveError:
        listed = ", ".join(map(repr, options[:MAX_LISTED])) + ", and more" * (len(options) > MAX_LISTED)
        if self._has_surveyed:
            await self.highlight.move_to(self._first.label)
        outcome = "The dialog is as it was." if self._has_surveyed else "Nothing was written."
        return self._session.error(InputError, f"{problem}: {listed}. {outcome}")
