"""A request in progress: who made it, and how to break it off."""

from __future__ import annotations

import asyncio
import itertools
import math
import weakref
from collections.abc import Callable, Coroutine
from contextvars import ContextVar
from functools import cached_property
from typing import Any

from repldrive.engine.sharing.arbiter import Ticket
from repldrive.engine.sharing.readers import Readers
from repldrive.protocol import requests as r
from repldrive.protocol.conversation import Quote, Say
from repldrive.protocol.events import SessionEvents
from repldrive.protocol.turns import AwaitOutcome, AwaitStop, Work
from repldrive.vt.keys import encode_key

#: Characters of a text that a viewer's status and the audit log show.
PREVIEW = 500

_ids = itertools.count(1)
# These are public: the queue and the audit log show them.
_ACTIONS: dict[type, str] = {
    Say: "send",
    r.Run: "run",
    Work: "submit",
    r.Finish: "finish",
    r.Interrupt: "interrupt",
    r.Choose: "choose",
    r.Click: "click",
    r.Scroll: "scroll",
    r.Submit: "send_command",
    r.SendText: "send_text",
    r.SendKeys: "send_keys",
    r.SendSecret: "send_secret",
    r.WaitForReady: "wait_for_ready",
}


class Call:
    def __init__(self, actor: r.Actor, request: r.SessionRequest[Any]) -> None:
        self.actor = actor
        self.request = request
        needs_prompt = isinstance(request, r.Submit) and not request.type_ahead
        self.ticket = Ticket(next(_ids), clears_line=is_interrupt(request), needs_prompt=needs_prompt)
        #: It has been given the keyboard; it has written since then; it has written at all.
        self.is_holding = self.is_writing = self.has_written = False
        #: What the program was asking when this had to wait for a person; None if it has not had to.
        self.question_when_queued: tuple[object, ...] | None = None
        #: The programs that it can have been meant for, if a person may have started another.
        self.readers: Readers = frozenset()
        #: The id of the question or dialog that it answers, if it names one.
        self.meant_for: str | None = None
        #: It was made at a password prompt, so its text may be the password.
        self.hides_text = isinstance(request, r.SendSecret)
        #: Called when it first has to wait for a person, and when it first writes.
        self.on_news: Callable[[], None] = lambda: None
        #: Set when it should ask the arbiter again.
        self.nudge: asyncio.Event | None = None
        self.task: asyncio.Task[Any] | None = None
        self.is_broken_off = False
        self._job: asyncio.Task[None] | None = None

    @property
    def is_human(self) -> bool:
        return self.actor is r.Actor.HUMAN

    @property
    def patience(self) -> float:
        """Seconds by which the screen may trail a busy agent. A wait for its turn to end needs to see nothing."""
        request = self.request
        if isinstance(request, r.Finish):
            return math.inf if request.stall_timeout is None else request.stall_timeout / 4
        return math.inf if isinstance(request, r.WaitForReady | AwaitOutcome | AwaitStop | SessionEvents) else 0.0

    @property
    def action(self) -> str:
        request = self.request
        if isinstance(request, r.SendText) and (request.paste or request.text == "\r"):
            return "paste" if request.paste else "send_enter"
        return _ACTIONS.get(type(request), "type")

    @property
    def text(self) -> str:
        return "(a secret)" if self.hides_text else self._text

    @cached_property
    def _text(self) -> str:
        request = self.request
        if isinstance(request, r.Type):
            return request.data.decode(errors="replace")
        text = " ".join(request.keys) if isinstance(request, r.SendKeys) else getattr(request, "text", "")
        return ", ".join(filter(None, [*getattr(request, "labels", ()), text]))

    @property
    def preview(self) -> str:
        text = self.text
        return text[:PREVIEW] + "…" * (len(text) > PREVIEW)

    @property
    def shows_screen(self) -> bool:
        return isinstance(self.request, r.Capture | r.TakeSnapshot | r.Read | r.WaitFor | r.WaitForChange | Quote)

    async def shielded(self, steps: Coroutine[Any, Any, None], afterwards: Callable[[], None]) -> None:
        """Only `break_off` stops these steps, and no cancellation of the call."""
        job = self._job = asyncio.create_task(steps)
        job.add_done_callback(lambda _: afterwards())
        job.add_done_callback(lambda _: job.cancelled() or job.exception())  # seen, though its caller may have gone
        await asyncio.shield(job)

    def break_off(self) -> None:
        if self.task and not self.is_broken_off:
            self.is_broken_off = True
            self.task.cancel()
        if self._job:
            self._job.cancel()


def is_interrupt(request: r.Request[Any]) -> bool:
    if isinstance(request, r.SendKeys):
        return len(request.keys) == 1 and encode_key(request.keys[0], ()) == "\x03"
    return isinstance(request, r.Interrupt)


# Weakly, since every timer keeps the context that it was made in, even once cancelled, and a call holds its session.
_current: ContextVar[weakref.ref[Call]] = ContextVar("call")


def make_current(call: Call) -> None:
    """A job that a handler starts inherits it, so no step in between has to pass it on."""
    _current.set(weakref.ref(call))


def current_if_any() -> Call | None:
    reference = _current.get(None)
    return reference() if reference else None


def current() -> Call:
    call = current_if_any()
    assert call
    return call
