"""`answers=` and `on_dialog=`. A callback runs in its caller's thread or task, between two requests."""

from __future__ import annotations

import inspect
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from types import EllipsisType
from typing import Any, TypeAlias

from msgspec.structs import replace

from repldrive.api.calling import BlockingCaller, Caller
from repldrive.errors import BlockedError, InputError
from repldrive.protocol import requests as r
from repldrive.protocol.results import Dialog, Result

#: A text to type or an option's label, which if empty accepts the default; the checkboxes to tick; or a Choice.
Answer: TypeAlias = str | Sequence[str] | r.Choice
Answers: TypeAlias = Mapping[str, Answer]
OnDialog: TypeAlias = Callable[[Dialog], Answer | Awaitable[Answer | None] | None]

__tracebackhide__ = True  # for pytest


def as_dict(answers: Answers | None) -> Any:
    """What is no mapping is left for the request to refuse."""
    if not isinstance(answers, Mapping):
        return answers or {}
    return {words: list(answer) if isinstance(answer, tuple | set) else answer for words, answer in answers.items()}


def turn_timeout(timeout: float | EllipsisType | None) -> r.TurnTimeout:
    return "profile" if timeout is ... else timeout


def check_callback(call: Caller, on_dialog: OnDialog | None) -> None:
    if not (on_dialog is None or callable(on_dialog)):
        raise InputError(f"on_dialog must be a function of a Dialog, not {type(on_dialog).__name__}")
    if isinstance(call, BlockingCaller) and inspect.iscoroutinefunction(on_dialog):
        raise InputError("on_dialog can be a coroutine function only in repldrive.aio")


async def consult(on_dialog: OnDialog, dialog: Dialog) -> Answer | None:
    answer = on_dialog(dialog)
    return await answer if inspect.isawaitable(answer) else answer


async def with_dialogs(call: Caller, request: r.Finish, on_dialog: OnDialog | None) -> Result:
    if on_dialog is None:
        return await call(request)
    check_callback(call, on_dialog)
    answers, timeout, began, answered = request.answers, request.timeout, time.monotonic(), None
    while True:
        try:
            return await call(request)
        except BlockedError as error:
            dialog = error.dialog or error.question
            if dialog is None or dialog.id == answered:  # the answer was not given, since it had been rejected
                raise
            if (answer := await consult(on_dialog, dialog)) is None:
                raise
            if error.submitted:
                turn, stall_timeout = request.turn, request.stall_timeout
                request = r.Finish(
                    request.session, timeout, answers, request.check, turn=turn, stall_timeout=stall_timeout
                )
        if isinstance(timeout, int | float):
            request = replace(request, timeout=max(began + timeout - time.monotonic(), 0))
        request, answered = replace(request, answers=answers | as_dict({dialog.id: answer})), dialog.id
        request.__post_init__()
