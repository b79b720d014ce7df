"""Answers a dialog by label: move, read the highlight back, confirm."""

from __future__ import annotations

from collections.abc import Callable

from repldrive.engine.detect.menus import Menu, without_number
from repldrive.engine.detect.phase import SILENCE
from repldrive.engine.io.keyboard import Send
from repldrive.engine.io.observer import Look
from repldrive.engine.refusals import check_still_meant
from repldrive.engine.runtime import clock
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.text.transcript import mark_cursor
from repldrive.errors import BlockedError, InputError, ReplDriveError
from repldrive.process.interface import Activity
from repldrive.protocol.requests import Choose
from repldrive.protocol.results import Phase
from repldrive.vt.keys import encode_key

#: Seconds that a dialog is left alone. Programs drop keys at first, lest typing answer it; 150 ms was the most seen.
DIALOG_SETTLE = 0.3
#: Seconds after which an arrow key that was read and did nothing is taken to have been dropped.
DROPPED_AFTER = 0.5
#: Dropped keys after which the menu is taken not to move at all.
MAX_DROPPED = 4
#: Seconds that the highlight must stay put before Enter, when a key taken for dropped may yet act.
HIGHLIGHT_HOLD = 0.5


async def choose(session: Session, request: Choose) -> int:
    deadline = Deadline(request.timeout)
    with await session.hold_keyboard(deadline):
        look = await session.until_look(is_legible, deadline)
        if look is None or look.phase is Phase.EXITED:
            raise session.failure(f"a dialog in which to choose {request.label!r}", deadline)
        check_still_meant(session, look)
        if look.state.menu is None:
            message = f"{session.name!r} shows no menu to choose {request.label!r} from; its phase is {look.phase}"
            raise session.error(InputError, message)
        index = option_index(session, look.state.menu, request.label)
        send = session.keyboard.note(
            None, look.facts.terminal, enter=False, repaints=bool(look.facts.profile.input_box)
        )
        await Chooser(session, look.state.menu, deadline).choose(index)
        return send.mark.encode()


async def close_screen(session: Session, seen: Look, key: str, deadline: Deadline) -> bool:
    """For a dialog that has no options. False if it was no longer there, so that nothing was pressed."""

    def is_replaced(now: Look) -> bool:
        # While it is being drawn again it is only missing, and would get the key a second time.
        is_between = now.phase in (Phase.STARTING, Phase.BUSY) and now.facts.box is None
        return now.state.dialog != seen.state.dialog and not is_between

    look = await session.look()
    if look.state.dialog != seen.state.dialog:
        return False
    data = encode_key(key, session.screen.mode).encode()
    await session.write(data, deadline, canonical=look.facts.terminal.canonical)
    if not await session.until_look(is_replaced, deadline):
        raise session.failure(f"the dialog to close after {key}, which was not repeated", deadline)
    return True


def is_legible(look: Look) -> bool:
    """A dialog, if there is one, has stood long enough to be whole and to be listening."""
    if look.phase is Phase.STARTING:
        return False
    is_known = look.state.menu or look.state.rule
    return look.phase is not Phase.DIALOG or look.dialog_age >= (DIALOG_SETTLE if is_known else SILENCE)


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


def _may_want_number(look: Look, label: str) -> bool:
    """A menu that is answered by typing leaves the cursor below it. Its pointer only shows a default, if that."""
    menu, page = look.state.menu, look.facts.page
    if not (menu and label in menu.options and menu.numbers[menu.options.index(label)]):
        return False
    is_known = look.state.rule or look.facts.profile.input_box  # a profile describes menus with a highlight
    if look.facts.terminal.canonical:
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
        look = await self._same_menu()
        if _may_want_number(look, label) and await self._try_number(look, label):
            return
        look = await self._same_menu()
        while True:
            menu = self._menu
            if menu.options[menu.selected] == label:
                if not dropped or not await self._highlight_moves(HIGHLIGHT_HOLD):
                    break
            elif look.facts.terminal.canonical:
                raise self._refusal("it reads whole lines, so its highlight cannot be moved")
            else:
                await self._press("down" if menu.options.index(label) > menu.selected else "up", look)
                dropped += not await self._highlight_moves(DROPPED_AFTER)
                if dropped > MAX_DROPPED:
                    raise self._refusal(f"its highlight does not move to {label!r}")
            look = await self._same_menu()
            if label not in self._menu.options or not self._deadline.remaining:
                raise session.failure(f"the highlight to reach {label!r}; nothing was confirmed", self._deadline)
        await self.close_with("enter")

    async def _try_number(self, before: Look, label: str) -> bool:
        """False if the menu took no notice, and so wants arrow keys. Behind ssh, the modes do not tell."""
        session, menu, terminal = self._session, self._menu, before.facts.terminal
        number = menu.numbers[menu.options.index(label)]
        await session.write(number.encode(), self._deadline, canonical=terminal.canonical)

        def is_echoed(look: Look) -> bool:
            return look.facts.page.before_cursor == before.facts.page.before_cursor + number

        def has_closed(look: Look) -> bool:
            now, page, then = look.state.menu, look.facts.page, before.facts.page
            is_left_behind = now and now.version == menu.version and page.cursor_line > then.cursor_line
            return now is None or now.identity != menu.identity or bool(is_left_behind)

        if terminal.canonical:
            await self.close_with("enter")
            return True
        if not await self._reaction(lambda look: is_echoed(look) or has_closed(look), DROPPED_AFTER):
            return False
        # A reader of one key echoes too, and then goes on by itself. And a menu may only be drawing itself again.
        await session.watchers.pause(self._deadline.within(DIALOG_SETTLE))
        look = await session.look()
        if is_echoed(look) and look.facts.terminal[:3] == terminal[:3]:
            session.keyboard.note_enter(Send(mark_cursor(session.screen)[0], [], ()))
            await self._press("enter", look)
        elif not (is_echoed(look) or has_closed(look)):
            return False
        session.observer.dealt_with_version = before.facts.page.version
        return True

    async def close_with(self, key: str) -> None:
        """Presses the key once, and returns when the program has acted on it."""
        session = self._session
        before = await self._same_menu()
        await self._press(key, before)
        pressed_at = clock.now()

        def has_acted(look: Look) -> bool:
            menu, page, terminal = look.state.menu, look.facts.page, look.facts.terminal
            if menu is None or menu.identity != self._menu.identity or menu.ticks != self._menu.ticks:
                return True
            if terminal.unread or page.version == before.facts.page.version:
                return False
            if menu.version == self._menu.version:  # left standing, with the program's next output below it
                return (page.cursor_y > menu.bottom and page.text != before.facts.page.text) or bool(terminal.canonical)
            # Drawn again: the same question once more, or a last frame before it goes.
            return terminal.activity is Activity.READING or clock.now() - pressed_at > SILENCE

        if not (after := await session.until_look(has_acted, self._deadline)):
            raise session.failure(f"the dialog to close after {key.title()}, which was not repeated", self._deadline)
        menu = after.state.menu
        self.has_only_ticked = bool(menu and menu.identity == self._menu.identity and menu.ticks != self._menu.ticks)
        if not self.has_only_ticked:
            session.observer.dealt_with_version = before.facts.page.version

    async def _same_menu(self) -> Look:
        look = await self._session.look()
        if look.phase is Phase.EXITED:
            raise self._session.failure("its dialog to be answered", self._deadline)
        if look.state.menu is None or look.state.menu.heading != self._menu.heading:
            raise self._refusal("it changed or closed meanwhile")
        self._menu = look.state.menu
        return look

    async def _press(self, key: str, look: Look) -> None:
        data = encode_key(key, self._session.screen.mode).encode()
        await self._session.write(data, self._deadline, canonical=look.facts.terminal.canonical)

    async def _highlight_moves(self, patience: float) -> bool:
        selected = self._menu.options[self._menu.selected]

        def has_moved(look: Look) -> bool:
            return look.state.dialog is not None and look.state.dialog.selected not in (selected, None)

        return await self._reaction(has_moved, patience) is not None

    async def _reaction(self, has_reacted: Callable[[Look], bool], patience: float) -> Look | None:
        """Time counts only once the program has read its input."""
        since = clock.now()

        def is_decided(look: Look) -> bool:
            nonlocal since
            if look.facts.terminal.unread:
                since = clock.now()
            return has_reacted(look) or clock.now() - since >= patience

        look = await self._session.until_look(is_decided, self._deadline)
        return look if look and has_reacted(look) else None

    def _refusal(self, why: str) -> ReplDriveError:
        state = self._session.observer.look().state
        message = f"the dialog of {self._session.name!r} was not answered, because {why}; nothing was confirmed"
        return self._session.error(BlockedError, message, dialog=state.dialog, phase=state.phase)
