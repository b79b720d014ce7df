"""Submits a password, and only to a prompt that will not show it."""

from __future__ import annotations

from repldrive.engine.sending import room_for
from repldrive.engine.session import Session
from repldrive.engine.watch import Deadline
from repldrive.errors import InputError
from repldrive.protocol.requests import SendSecret
from repldrive.protocol.results import Phase

_MAY_YET_ASK = (Phase.STARTING, Phase.BUSY, Phase.UNKNOWN)


async def send_secret(session: Session, request: SendSecret) -> int:
    deadline = Deadline(request.timeout)
    if any(char < " " or char == "\x7f" for char in request.text):
        raise InputError("the secret has a control character, such as a final newline. Nothing was written.")
    with await session.hold_keyboard(deadline):
        look = await session.until_look(lambda look: look.phase not in _MAY_YET_ASK, deadline)
        if look is None or look.phase is Phase.EXITED:
            raise session.failure("a password prompt; nothing was written", deadline)
        if look.phase is not Phase.PASSWORD:
            raise session.error(
                InputError,
                f"{session.name!r} is not at a password prompt, and might show the secret; its phase is {look.phase}."
                " Nothing was written. If it is one, describe it with Profile(password=...).",
            )
        data = request.text.encode() + b"\r"
        terminal = await room_for(session, data, Deadline(0))
        send = session.keyboard.note(None, terminal, enter=True)
        await session.write(data, deadline, canonical=terminal.canonical, secret=True)
        return send.mark.encode()
