"""Answers a dialog by label: move, read the highlight back, confirm."""

from __future__ import annotations

from collections.abc import Callable

from repldrive.engine.detect.menus import Menu, without_number
from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.refusals import check_still_meant
from repldrive.engine.runtime import clock, timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.text.transcript import mark_cursor
from repldrive.engine.text.typing_record import Send
from repldrive.errors import BlockedError, InputError, ReplDriveError
from repldrive.process.interface import Activity
from repldrive.protocol.requests import Choose
from repldrive.protocol.results import Phase
from repldrive.vt.keys import encode_key

#: Arrow keys that were read and did nothing, after which the menu is taken not to move at all.
MAX_DROPPED = 4


async def choose(session: Session, request: Choose) -> int:
    deadline = Deadline(request.timeout)
    with await session.lock_keyboard(deadline):
        verdict = await session.until(_is_past_start, deadline)
        if verdict is None or verdict.phase is Phase.EXITED:
            raise session.failure(f"a dialog in which to choose {request.label!r}", deadline)
        check_still_meant(session, verdict)
        if verdict.menu is None:
            message = f"{session.name!r} shows no menu to choose {request.label!r} from; its phase is {verdict.phase}"
            raise session.error(InputError, message)
        index = option_index(session, verdict.menu, request.label)
        send = session.typing.note(None, verdict.seen.terminal, enter=False, repaints=verdict.seen.is_agent)
        await Chooser(session, verdict.menu, deadline).choose(index)
        return send.mark.encode()


async def close_screen(session: Session, known: Verdict, key: str, deadline: Deadline) -> bool:
    """For a dialog that has no options. False if it was no longer there, so that nothing was pressed."""

    def is_replaced(now: Verdict) -> bool:
        # While it is being drawn again it is only missing, and would get the key a second time.
        is_between = now.phase in (Phase.STARTING, Phase.BUSY) and now.seen.box is None
        return now.dialog != known.dialog and not is_between

    verdict = await session.verdict()
    if verdict.dialog != known.dialog:
        return False
    data = encode_key(key, session.screen.mode).encode()
    await session.write(data, deadline, canonical=verdict.seen.terminal.canonical)
    if not await session.until(is_replaced, deadline):
        raise session.failure(f"the dialog to close after {key}, which was not repeated", deadline)
    return True


def _is_past_start(verdict: Verdict) -> bool:
    return verdict.has_stopped if verdict.dialog else verdict.phase is not Phase.STARTING


def option_index(session: Session, menu: Menu, label: str) -> int:
    wanted = comparable(label)
    options = [comparable(option) for option in menu.options]
    found = [index for index, option in enumerate(options) if option == wanted] or [
        index for index, option in enumerate(options) if wanted and option.startswith(wanted)
    ]
    if len(found) == 1:
        return found[0]
    among = ", ".join(repr(menu.options[index]) for index in found or range(len(options)))
    problem = "fits more than one option" if found else "is none of the options"
    raise session.error(InputError, f"{label!r} {problem}: {among}. Nothing was written.")


def comparable(label: str) -> str:
    return " ".join(without_number(label.strip()).casefold().replace("’", "'").split())


def _may_want_number(verdict: Verdict, label: str) -> bool:
    """A menu that is answered by typing leaves the cursor below it. Its pointer only shows a default, if that."""
    menu, page = verdict.menu, verdict.seen.page
    if not (menu and label in menu.options and menu.numbers[menu.options.index(label)]):
        return False
    is_known = verdict.dialog_rule or verdict.seen.is_agent  # a profile describes menus with a highlight
    if verdict.seen.terminal.canonical:
        return not (is_known and menu.options[menu.selected] == label)
    has_checkboxes = any(tick is not None for tick in menu.ticks)
    return page.cursor_visible and page.cursor_y > menu.bottom and not (page.full_screen or has_checkboxes or is_known)


class Chooser:
    """The caller holds the keyboard, and has seen the menu settle."""

    def __init__(self, session: Session, menu: Menu, deadline: Deadline) -> None:
        self._session = session
        self._menu = menu
        self._deadline = deadline
        #: The option was a checkbox, so the dialog is still there.
        self.has_only_ticked = False

    async def choose(self, index: int) -> None:
        session, label = self._session, self._menu.options[index]
        dropped = 0
        verdict = await self._same_menu()
        if _may_want_number(verdict, label) and await self._try_number(verdict, label):
            return
        verdict = await self._same_menu()
        while True:
            menu = self._menu
            if menu.options[menu.selected] == label:
                if not dropped or not await self._highlight_moves(timing.REACTION):
                    break
            elif verdict.seen.terminal.canonical:
                raise self._refusal("it reads whole lines, so its highlight cannot be moved")
            else:
                await self._press("down" if menu.options.index(label) > menu.selected else "up", verdict)
                dropped += not await self._highlight_moves(timing.REACTION)
                if dropped > MAX_DROPPED:
                    raise self._refusal(f"its highlight does not move to {label!r}")
            verdict = await self._same_menu()
            if label not in self._menu.options or not self._deadline.remaining:
                raise session.failure(f"the highlight to reach {label!r}; nothing was confirmed", self._deadline)
        await self.close_with("enter")

    async def _try_number(self, before: Verdict, label: str) -> bool:
        """False if the menu took no notice, and so wants arrow keys. Behind ssh, the modes do not tell."""
        session, menu, terminal = self._session, self._menu, before.seen.terminal
        number = menu.numbers[menu.options.index(label)]
        await session.write(number.encode(), self._deadline, canonical=terminal.canonical)

        def is_echoed(verdict: Verdict) -> bool:
            return verdict.seen.page.before_cursor == before.seen.page.before_cursor + number

        def has_closed(verdict: Verdict) -> bool:
            now, page, then = verdict.menu, verdict.seen.page, before.seen.page
            is_left_behind = now and now.version == menu.version and page.cursor_line > then.cursor_line
            return now is None or now.identity != menu.identity or bool(is_left_behind)

        if terminal.canonical:
            await self.close_with("enter")
            return True
        if not await self._reaction(lambda verdict: is_echoed(verdict) or has_closed(verdict), timing.REACTION):
            return False
        # A reader of one key echoes too, and then goes on by itself. And a menu may only be drawing itself again.
        await session.watchers.pause(self._deadline.within(timing.SETTLE))
        verdict = await session.verdict()
        if is_echoed(verdict) and verdict.seen.terminal.modes == terminal.modes:
            session.typing.note_enter(Send(mark_cursor(session.screen)[0], [], ()))
            await self._press("enter", verdict)
        elif not (is_echoed(verdict) or has_closed(verdict)):
            return False
        session.tracker.dealt_with_version = before.seen.page.version
        return True

    async def close_with(self, key: str) -> None:
        """Presses the key once, and returns when the program has acted on it."""
        session = self._session
        before = await self._same_menu()
        await self._press(key, before)
        pressed_at = clock.now()

        def has_acted(verdict: Verdict) -> bool:
            menu, page, terminal = verdict.menu, verdict.seen.page, verdict.seen.terminal
            if menu is None or menu.identity != self._menu.identity or menu.ticks != self._menu.ticks:
                return True
            if terminal.unread or page.version == before.seen.page.version:
                return False
            if menu.version == self._menu.version:  # left standing, with the program's next output below it
                return (page.cursor_y > menu.bottom and page.text != before.seen.page.text) or bool(terminal.canonical)
            # Drawn again: the same question once more, or a last frame before it goes.
            return terminal.activity is Activity.READING or clock.now() - pressed_at > timing.SILENCE

        if not (after := await session.until(has_acted, self._deadline)):
            raise session.failure(f"the dialog to close after {key.title()}, which was not repeated", self._deadline)
        menu = after.menu
        self.has_only_ticked = bool(menu and menu.identity == self._menu.identity and menu.ticks != self._menu.ticks)
        if not self.has_only_ticked:
            session.tracker.dealt_with_version = before.seen.page.version

    async def _same_menu(self) -> Verdict:
        verdict = await self._session.verdict()
        if verdict.phase is Phase.EXITED:
            raise self._session.failure("its dialog to be answered", self._deadline)
        if verdict.menu is None or verdict.menu.heading != self._menu.heading:
            raise self._refusal("it changed or closed meanwhile")
        self._menu = verdict.menu
        return verdict

    async def _press(self, key: str, verdict: Verdict) -> None:
        data = encode_key(key, self._session.screen.mode).encode()
        await self._session.write(data, self._deadline, canonical=verdict.seen.terminal.canonical)

    async def _highlight_moves(self, patience: float) -> bool:
        selected = self._menu.options[self._menu.selected]

        def has_moved(verdict: Verdict) -> bool:
            return verdict.dialog is not None and verdict.dialog.selected not in (selected, None)

        return await self._reaction(has_moved, patience) is not None

    async def _reaction(self, has_reacted: Callable[[Verdict], bool], patience: float) -> Verdict | None:
        """Time counts only once the program has read its input."""
        since = clock.now()

        def is_decided(verdict: Verdict) -> bool:
            nonlocal since
            if verdict.seen.terminal.unread:
                since = clock.now()
            return has_reacted(verdict) or clock.now() - since >= patience

        verdict = await self._session.until(is_decided, self._deadline)
        return verdict if verdict and has_reacted(verdict) else None

    def _refusal(self, why: str) -> ReplDriveError:
        state = self._session.monitor.verdict()
        message = f"the dialog of {self._session.name!r} was not answered, because {why}; nothing was confirmed"
        return self._session.error(BlockedError, message, dialog=state.dialog, phase=state.phase)
