"""Presses keys in a menu, and reads back what each has done. The caller holds the keyboard."""

from __future__ import annotations

from collections.abc import Callable

from repldrive.engine.detect.menu import Menu
from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.operations import labels
from repldrive.engine.runtime import clock, timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.errors import BlockedError, ReplDriveError
from repldrive.process.interface import Activity
from repldrive.protocol.results import Phase
from repldrive.vt.keys import encode_key

#: Arrow keys that were read and did nothing, or went past the option, after which it is taken to be out of reach.
MAX_DROPPED = 4


class Highlight:
    def __init__(self, session: Session, menu: Menu, deadline: Deadline) -> None:
        self._session, self._deadline = session, deadline
        self.menu = menu
        #: Every option that has been on the screen, from the top; with its other names, and its tick as last seen.
        self.names = labels.names_in(menu)
        self.ticks = dict(zip(menu.options, menu.ticks, strict=True))
        self._is_going_up = self._has_pressed = False

    async def look(self) -> Verdict:
        """The same menu, as it is now. While it is being drawn again, it may be missing."""
        session = self._session
        verdict = await session.verdict()
        if self._has_pressed and not self._shows_same(verdict):
            patience = self._deadline.within(timing.REACTION)
            verdict = await session.until(self._shows_same, patience) or await session.verdict()
        if verdict.phase is Phase.EXITED:
            raise session.failure("its dialog to be answered", self._deadline)
        if not (verdict.menu and self._is_same(verdict.menu)):
            raise self.refusal("it changed or closed meanwhile")
        self.menu, shown = verdict.menu, labels.names_in(verdict.menu)
        new = {option: others for option, others in shown.items() if option not in self.names}
        self.names = new | self.names if self._is_going_up else self.names | new
        self.ticks |= zip(self.menu.options, self.menu.ticks, strict=True)
        return verdict

    def _shows_same(self, verdict: Verdict) -> bool:
        return _is_whole(verdict) and self._is_same(verdict.menu)

    def _is_same(self, menu: Menu | None) -> bool:
        if menu is None or menu.subject == self.menu.subject:
            return menu is not None
        may_have_scrolled = self._has_pressed and self.menu.may_scroll and self.menu.label in menu.options
        return may_have_scrolled and menu.may_have(self.menu.subject)

    async def survey(self, is_enough: Callable[[], object]) -> None:
        """Goes through a list that may scroll, to its ends or once around."""
        for step in (1, -1):
            moves = set()
            while not is_enough():
                before = self.menu.label
                if not await self._step(step):
                    break
                if (move := (before, self.menu.label)) in moves:
                    return
                moves.add(move)

    async def move_to(self, label: str) -> None:
        dropped = turns = last_step = 0
        verdict = await self.look()
        while self.menu.label != label or (dropped and await self._has_moved()):
            if self.menu.label == label:  # a key that seemed dropped has acted after all
                verdict = await self.look()
                continue
            if verdict.seen.terminal.canonical:
                raise self.refusal("it reads whole lines, so its highlight cannot be moved")
            order = self.menu.options if label in self.menu.options else list(self.names)
            step = 1 if order.index(label) > order.index(self.menu.label) else -1
            turns, last_step = turns + (step == -last_step), step
            dropped += not await self._step(step)
            if max(dropped, turns) > MAX_DROPPED:
                raise self.refusal(f"its highlight does not move to {label!r}")

    async def _step(self, step: int) -> bool:
        """Whether the highlight has moved to another option."""
        if not self._deadline.remaining:
            raise self._session.failure("the highlight to reach its option; nothing was confirmed", self._deadline)
        keys = ("left", "right") if self.menu.is_sideways else ("up", "down")
        before, self._is_going_up = self._place(self.menu), step < 0
        await self.press(keys[step > 0])
        if not await self._has_moved() and (now := (await self._session.verdict()).menu) and now.is_sideways:
            if not self.menu.is_sideways:
                await self.press(keys[step < 0])  # it has left a list for the buttons beneath
        await self.look()
        return self._place(self.menu) != before

    async def _has_moved(self) -> Verdict | None:
        """Half drawn, a list may have no highlight, and pass for its buttons."""
        place, is_sideways = self._place(self.menu), self.menu.is_sideways
        return await self.reaction(
            lambda now: bool(now.menu and now.menu.is_sideways == is_sideways and self._place(now.menu) != place)
        )

    @staticmethod
    def _place(menu: Menu) -> tuple[str, int]:
        return menu.label, menu.options[: menu.selected].count(menu.label)

    async def set_tick(self, label: str, wanted: bool, key: str) -> None:
        await self.move_to(label)
        if self.ticks[label] == wanted:  # a radio button may follow the highlight
            return
        await self.press(key)
        await self.reaction(lambda now: now.menu is not None and now.menu.ticks != self.menu.ticks, timing.SILENCE)
        await self.look()
        if self.ticks[label] != wanted:
            raise self.refusal(f"{label!r} cannot be {'ticked' if wanted else 'unticked'}")

    async def settle(self) -> Verdict:
        """A program that draws row by row may not have got to the true highlight yet."""

        def is_drawn(verdict: Verdict) -> bool:
            seen = verdict.seen
            return seen.is_agent or seen.terminal.activity is Activity.READING or seen.quiet_for >= timing.SHORT_PAUSE

        if self._has_pressed:
            await self._session.until(is_drawn, self._deadline.within(timing.SETTLE))
        return await self.look()

    async def close_with(self, key: str) -> bool:
        """Presses the key once, and returns when the program has acted on it. False if the menu is still waiting."""
        session, before = self._session, await self.look()
        then, page_then = self.menu, before.seen.page
        await self.press(key)
        pressed_at, is_still_there = clock.now(), False

        def has_acted(verdict: Verdict) -> bool:
            nonlocal is_still_there
            menu, page, terminal = verdict.menu, verdict.seen.page, verdict.seen.terminal
            if menu is None or menu.identity != then.identity:
                return True
            if terminal.unread or page.version == page_then.version:
                return False
            has_waited = terminal.activity is Activity.READING or clock.now() - pressed_at > timing.SILENCE
            if menu.version != then.version:  # a tick; the same question once more; or a last frame before it goes
                is_still_there = menu.ticks != then.ticks
                return is_still_there or has_waited
            if (page.cursor_y > menu.bottom and page.text != page_then.text) or terminal.canonical:
                return True  # left standing, with the program's next output below it
            is_still_there = has_waited and page.text != page_then.text  # with a complaint
            return is_still_there

        if not await session.until(has_acted, self._deadline):
            raise session.failure(f"the dialog to close after {key.title()}, which was not repeated", self._deadline)
        if not is_still_there:
            session.tracker.dealt_with_version = page_then.version
            session.typing.draft, session.typing.has_unsent_text = None, False  # what was typed to search it
        return not is_still_there

    async def press(self, key: str) -> None:
        await self.type(encode_key(key, self._session.screen.mode))

    async def type(self, text: str) -> None:
        session, self._has_pressed = self._session, True
        await session.write(text.encode(), self._deadline, canonical=session.process.view(activity=False).canonical)

    async def reaction(
        self, has_reacted: Callable[[Verdict], bool], patience: float = timing.REACTION
    ) -> Verdict | None:
        """Time counts only once the program has read its input."""
        since = clock.now()

        def is_decided(verdict: Verdict) -> bool:
            nonlocal since
            terminal = verdict.seen.terminal
            is_at_it = terminal.activity is Activity.WORKING and verdict.seen.untouched_for < timing.SILENCE
            if terminal.unread or is_at_it:
                since = clock.now()
            return (_is_whole(verdict) and has_reacted(verdict)) or clock.now() - since >= patience

        verdict = await self._session.until(is_decided, self._deadline)
        return verdict if verdict and has_reacted(verdict) else None

    def refusal(self, why: str) -> ReplDriveError:
        state = self._session.monitor.verdict()
        message = f"the dialog of {self._session.name!r} was not answered, because {why}; nothing was confirmed"
        return self._session.error(BlockedError, message, dialog=state.dialog, phase=state.phase)


def _is_whole(verdict: Verdict) -> bool:
    """An agent marks its frames, and may never rest."""
    return verdict.seen.is_agent or verdict.seen.is_drawn
