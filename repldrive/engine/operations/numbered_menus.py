"""Answers a menu that is meant to be given an option's number. Its pointer only shows a default, if that."""

from __future__ import annotations

from repldrive.engine.detect.verdict import Verdict
from repldrive.engine.io.keyboard import CLEAR_LINE
from repldrive.engine.operations.highlight import Highlight
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.text.transcript import mark_cursor
from repldrive.engine.text.typing_record import Send


def may_want_number(verdict: Verdict, label: str) -> bool:
    """Such a menu leaves the cursor below it."""
    menu, page = verdict.menu, verdict.seen.page
    if not (menu and label in menu.options and menu.numbers[menu.options.index(label)]):
        return False
    if verdict.dialog_rule and verdict.dialog_rule.typed:
        return True
    is_known = verdict.dialog_rule or verdict.seen.is_agent  # a profile describes menus with a highlight
    if verdict.seen.terminal.canonical:
        return not (is_known and menu.label == label)
    has_checkboxes = any(tick is not None for tick in menu.ticks)
    return page.cursor_visible and page.cursor_y > menu.bottom and not (page.full_screen or has_checkboxes or is_known)


async def _without_draft(session: Session, highlight: Highlight, verdict: Verdict) -> Verdict:
    """Erases what has been typed and not entered, which the number would be joined to."""
    page, bare = verdict.seen.page, session.typing.bare_prompt
    row = page.lines[page.cursor_y].rstrip()
    if bare is None or row == bare.rstrip() or not row.startswith(bare):
        return verdict
    is_line = verdict.seen.terminal.canonical
    await highlight.type(CLEAR_LINE if is_line else "\x7f" * (len(page.before_cursor) - len(bare)))
    erased = await highlight.reaction(lambda now: now.seen.page.lines[now.seen.page.cursor_y].rstrip() == bare.rstrip())
    if erased is None:
        raise highlight.refusal("what was typed before it cannot be erased")
    return erased


async def try_number(session: Session, highlight: Highlight, before: Verdict, label: str, deadline: Deadline) -> bool:
    """False if the menu took no notice, and so wants arrow keys. Behind ssh, the modes do not tell."""
    before = await _without_draft(session, highlight, before)
    menu, terminal = highlight.menu, before.seen.terminal
    number = menu.numbers[menu.options.index(label)]
    await highlight.type(number)

    def is_echoed(verdict: Verdict) -> bool:
        return verdict.seen.page.before_cursor == before.seen.page.before_cursor + number

    def has_closed(verdict: Verdict) -> bool:
        now, page, then = verdict.menu, verdict.seen.page, before.seen.page
        is_left_behind = now and now.version == menu.version and page.cursor_line > then.cursor_line
        return now is None or now.identity != menu.identity or bool(is_left_behind)

    if terminal.canonical:
        await highlight.close_with("enter")
        return True
    if not await highlight.reaction(lambda verdict: is_echoed(verdict) or has_closed(verdict)):
        return False
    # A reader of one key echoes too, and then goes on by itself. And a menu may only be drawing itself again.
    await session.watchers.pause(deadline.within(timing.SETTLE))
    verdict = await session.verdict()
    if is_echoed(verdict) and verdict.seen.terminal.modes == terminal.modes:
        session.typing.note_enter(Send(mark_cursor(session.screen)[0], [], ()))
        await highlight.press("enter")
        await highlight.reaction(lambda now: not is_echoed(now), timing.SILENCE)
    elif not (is_echoed(verdict) or has_closed(verdict)):
        return False
    session.tracker.dealt_with_version = before.seen.page.version
    return True
