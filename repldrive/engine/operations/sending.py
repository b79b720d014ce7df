"""Unchecked input: text, keys, a paste and the mouse go to whatever is reading, whatever the phase."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from repldrive import checks
from repldrive.engine.drivers.limits import room_for
from repldrive.engine.drivers.selection import close_overtaken
from repldrive.engine.refusals import blocked, check_not_persons_program, check_still_meant
from repldrive.engine.runtime import timing
from repldrive.engine.runtime.waiter import Deadline
from repldrive.engine.session import Session
from repldrive.engine.sharing import calls
from repldrive.engine.sharing.hidden_line import PromptGone
from repldrive.engine.text.patterns import search
from repldrive.errors import NotSubmittedError
from repldrive.process.interface import Activity, TerminalView
from repldrive.protocol.requests import Actor, Click, Scroll, SendKeys, SendText, Type
from repldrive.protocol.results import Phase
from repldrive.vt import keys

#: Seconds that a button may be held. ncurses drops a press that comes with its release, and a click is under 1/6 s.
CLICK_TIME = 0.1


async def send_text(session: Session, request: SendText) -> int:
    def encode(modes: set[int]) -> bytes:
        return (keys.encode_paste(request.text, modes) if request.paste else request.text).encode()

    return await send_bytes(session, Deadline(request.timeout), encode, request.text)


async def send_keys(session: Session, request: SendKeys) -> int:
    def encode(modes: set[int]) -> bytes:
        return "".join(keys.encode_key(key, modes) for key in request.keys).encode()

    return await send_bytes(session, Deadline(request.timeout), encode, encode(set()).decode())


async def type_bytes(session: Session, request: Type) -> int:
    text = request.data.decode(errors="replace")
    return await send_bytes(session, Deadline(request.timeout), lambda _: request.data, text)


async def click(session: Session, request: Click) -> int:
    checks.integer("row", request.row, 0, session.screen.lines - 1)
    checks.integer("col", request.col, 0, session.screen.columns - 1)
    deadline, encode = Deadline(request.timeout), partial(keys.encode_click, request.row, request.col)

    def has_taken_press() -> bool:
        view = session.process.view()
        return not view.unread and view.activity is not Activity.WORKING

    async def release(data: bytes) -> None:
        await session.watchers.until(has_taken_press, deadline.within(CLICK_TIME), poll=True)
        if data and not session.exited:
            await session.write(data, deadline, canonical=False)

    with await session.lock_keyboard(deadline) as lock:
        mark = await _write(session, deadline, lambda modes: encode(modes)[0], None)
        await calls.current().shielded(release(encode(session.screen.mode)[1]), lock.hand_on())
    return mark


async def scroll(session: Session, request: Scroll) -> int:
    middle = session.screen.lines // 2, session.screen.columns // 2
    return await send_bytes(session, Deadline(request.timeout), partial(keys.encode_scroll, request.lines, *middle))


async def send_bytes(
    session: Session, deadline: Deadline, encode: Callable[[set[int]], bytes], text: str | None = None
) -> int:
    """`encode` is given the modes in force when it is this write's turn. `text` is what may be echoed."""
    with await session.lock_keyboard(deadline):
        return await _write(session, deadline, encode, text)


async def _write(session: Session, deadline: Deadline, encode: Callable[[set[int]], bytes], text: str | None) -> int:
    screen, typing = session.screen, session.typing
    await session.pump.catch_up()
    if session.exited:
        raise session.failure("it to take input; nothing was written", deadline)
    await _check_reader(session)
    terminal = await room_for(session, encode(screen.mode), deadline.within(timing.SILENCE))
    data = encode(screen.mode)
    if calls.current().is_human and not (data := await _unless_hidden(session, data, terminal)):
        return typing.last_mark.encode()
    enter = data.endswith((b"\r", b"\n"))
    profile = session.tracker.profile
    row = screen.rows[screen.cursor.y].text_before(screen.cursor.x)
    # Wider than the judge's idea of a password, since to leave too much out of a recording does no harm.
    secret = terminal.hides_line or (not terminal.echo and search(profile.password, row))
    secret = secret or session.sharing.line.is_secret or typing.is_mid_secret
    first = session.tracker.first_prompt
    ahead = bool(terminal.canonical and first and not first.canonical)
    verdict = session.monitor.settled_verdict() if enter or (text and text.isprintable()) else None
    if enter and profile.kind == "agent":  # it may be drawing all the time
        verdict = verdict or session.monitor.verdict()
    if verdict:
        close_overtaken(session, verdict, is_whole=enter)
    send = typing.note(
        None if secret else text,
        terminal,
        enter=enter,
        ahead=ahead,
        repaints=profile.kind == "agent" or screen.on_alternate,
    )
    typing.is_mid_secret = bool(secret) and not (enter or b"\x03" in data)
    if verdict:
        session.turns.note_send(send, verdict, is_one_edit=False, is_person=calls.current().is_human, is_whole=enter)
    await session.write(data, deadline, canonical=terminal.canonical, secret=bool(secret))
    return send.mark.encode()


async def _unless_hidden(session: Session, keys: bytes, terminal: TerminalView) -> bytes:
    is_hidden = bool(terminal.canonical) and not terminal.echo and session.monitor.verdict().phase is Phase.PASSWORD
    try:
        due = session.sharing.hidden_line.take(keys, is_hidden, session.process.foreground_group())
    except PromptGone:
        message = "the password prompt has gone, so this line was discarded; Enter ends it"
        raise session.error(NotSubmittedError, message) from None
    if not due:
        session.sharing.note_write(keys, is_secret=True)
    elif is_hidden and due.endswith((b"\r", b"\n")) and not await _until_reader_shows(session, terminal):
        session.sharing.line.forget()
        raise session.error(NotSubmittedError, "nothing is reading the password, so this line was discarded")
    return due


async def _until_reader_shows(session: Session, hidden: TerminalView) -> bool:
    process = session.process
    await session.watchers.until(
        lambda: process.view().activity is not Activity.WORKING, Deadline(timing.SILENCE), poll=True
    )
    terminal = process.view()
    return terminal.modes == hidden.modes and terminal.activity is not Activity.WORKING


async def _check_reader(session: Session) -> None:
    """Only for a model, for a key that names its question, and for one that has waited for a person."""
    call = calls.current()
    is_models = call.actor is Actor.MODEL and not call.ticket.clears_line
    if is_models or call.meant_for or call.question_when_queued is not None:
        verdict = await session.verdict()
        if is_models and verdict.phase is Phase.PASSWORD:
            raise blocked(session, verdict, "Nothing was written.")
        if is_models or call.meant_for:
            check_still_meant(session, verdict)
        check_not_persons_program(session, verdict, is_deliberate=True)
