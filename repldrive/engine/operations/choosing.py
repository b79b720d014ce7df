"""Answers a dialog by label: find the option, move to it, read the highlight back, confirm."""

from __future__ import annotations

import re
from collections.abc import Sequence

from repldrive.engine.detect import questions
from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.operations import labels, numbered_menus
from repldrive.engine.operations.highlight import Highlight
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.text.patterns import search
from repldrive.errors import InputError, ReplDriveError
from repldrive.protocol.results import Phase
from repldrive.vt.keys import encode_key

#: Options that an error lists.
MAX_LISTED = 100

_SUBMITS = re.compile("(?i)submit|next|done|continue|confirm|ok").match
# Elsewhere a letter may be a hot key.
_OFFERS_SEARCH = re.compile(r"(?im)\btyp(?:e|ing)\W+to (?:search|filter)|^search:").search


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
        self._session, self.deadline = session, deadline
        self._first = menu = verdict.menu
        self.highlight = Highlight(session, menu, deadline)
        seen = verdict.seen
        self._is_described = bool(verdict.dialog_rule) or seen.is_agent
        self._may_scroll = menu.may_scroll and not (
            seen.terminal.canonical or (self._is_described and "▼" not in menu.text)
        )
        has_field = seen.page.cursor_visible and menu.subject != menu.heading and questions.find_field(seen)
        self._can_search = self._may_scroll and bool(has_field or _OFFERS_SEARCH(menu.text)) and not menu.is_multiple
        self._tick_key = (
            "enter" if self._is_described and not re.search(r"(?i)\bspace\b.*\Z|\bspace:", menu.text) else "space"
        )
        self._confirm_key = (verdict.dialog_rule and verdict.dialog_rule.confirm_key) or "enter"
        self._has_surveyed = False
        #: An agent's checkboxes have a row that submits them. With one label, that one is only toggled.
        self.has_only_ticked = False
        self.taken: str | None = None

    async def choose(self, answer: str | list[str]) -> None:
        """One label, or a list of those that are to be ticked."""
        menu = self._first
        if isinstance(answer, str) and not (menu.is_multiple and None not in menu.ticks):
            await self.take(await self.find(answer))
        elif menu.is_multiple or (len(answer) > 1 and None not in menu.ticks and not menu.is_sideways):
            await self._tick_exactly([answer] if isinstance(answer, str) else answer)
        elif len(answer) == 1:
            await self.take(await self.find(answer[0]))
        else:
            raise await self.refusal(f"this dialog takes one label, and {len(answer)} were given", menu.options)

    async def take(self, option: str) -> None:
        highlight, self.taken = self.highlight, option
        verdict = await highlight.look()
        if numbered_menus.may_want_number(verdict, option):
            if await numbered_menus.try_number(self._session, highlight, verdict, option, self.deadline):
                return
        if highlight.ticks[option] is not None and not (self._first.is_multiple or self._is_described):
            await highlight.set_tick(option, True, "space")
            for other, is_ticked in zip(highlight.menu.options, highlight.menu.ticks, strict=True):
                if is_ticked and other != option:  # so they are checkboxes after all
                    await highlight.set_tick(other, False, "space")
        await self.arrive_at(option)
        rule = verdict.dialog_rule
        key = (rule and search(rule.text_option, option) and rule.no_text_key) or "enter"
        self.has_only_ticked = not await self._confirm(key) and highlight.menu.is_multiple

    async def _confirm(self, key: str = "enter") -> bool:
        if self._first.needs_button:
            await self.highlight.press("tab")
            verdict = await self.highlight.reaction(lambda now: bool(now.menu and now.menu.is_sideways), timing.SILENCE)
            if not (verdict and verdict.menu and verdict.menu.selected == 0):
                raise self.highlight.refusal("its first button cannot be reached")
            self.highlight = Highlight(self._session, verdict.menu, self.deadline)
        return await self.highlight.close_with(key)

    async def arrive_at(self, option: str) -> None:
        while True:
            await self.highlight.move_to(option)
            await self.highlight.settle()
            if self.highlight.menu.label == option:
                return

    async def _tick_exactly(self, wanted: Sequence[str]) -> None:
        highlight = self.highlight
        await self.survey(None)  # one that is out of sight may be ticked
        options = [await self.find(label) for label in wanted]
        buttons = [option for option, tick in highlight.ticks.items() if tick is None]
        if wrong := [option for option in options if option in buttons]:
            raise await self.refusal(f"{wrong[0]!r} is no checkbox", options)
        for option in [*options, *highlight.names]:  # in that order, since a radio button cannot be unticked
            if highlight.ticks[option] == (option not in options):
                await highlight.set_tick(option, option in options, self._tick_key)
        await self.submit_ticks(options)

    async def submit_ticks(self, wanted: Sequence[str] | None = None) -> None:
        highlight = self.highlight
        submits = [option for option, tick in highlight.ticks.items() if tick is None and _SUBMITS(option)]
        await (self.arrive_at(submits[0]) if submits else highlight.settle())
        if wanted is not None and any(tick == (option not in wanted) for option, tick in highlight.ticks.items()):
            raise highlight.refusal("ticking one option has changed another")
        await self._confirm(self._confirm_key if not submits else "enter")

    async def find(self, label: str) -> str:
        highlight = self.highlight
        if label.strip() and not labels.exactly(label, highlight.names):
            await self.survey(label)
        if label.strip() and label.isprintable() and self._can_search and not labels.fitting(label, highlight.names):
            await self._search(label)
        highlight = self.highlight
        found = labels.fitting(label, highlight.names)
        if len(found) == 1 and highlight.menu.options.count(found[0]) < 2:
            return found[0]
        problem = "fits more than one option" if found else "is none of the options"
        raise await self.refusal(f"{label!r} {problem}", found or list(highlight.names))

    async def survey(self, label: str | None) -> None:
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
            self.highlight = Highlight(session, found.menu, self.deadline)
        else:
            await highlight.type("\x7f" * len(label))
            await highlight.reaction(lambda now: now.menu is not None and now.menu.subject == self._first.subject)

    async def refusal(self, problem: str, options: Sequence[str]) -> ReplDriveError:
        listed = ", ".join(map(repr, options[:MAX_LISTED])) + ", and more" * (len(options) > MAX_LISTED)
        if self._has_surveyed:
            await self.highlight.move_to(self._first.label)
        outcome = "The dialog is as it was." if self._has_surveyed else "Nothing was written."
        return self._session.error(InputError, f"{problem}: {listed}. {outcome}")
