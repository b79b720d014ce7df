"""One open page, as the rest of the panel sees it."""

from __future__ import annotations

import asyncio
import itertools
import json
import logging
from collections.abc import Callable, Coroutine
from typing import Any

import msgspec

from repldrive import advice
from repldrive.errors import ExitedError, ReplDriveError, parts_of
from repldrive.web.settings import Settings


class Browser:
    def __init__(self, run_method: Callable[[str, Any], object], settings: Settings) -> None:
        self.settings = settings
        self._run_method = run_method
        self._shown: dict[str, object] = {}
        self._numbers = itertools.count()
        self._receipts: dict[int, asyncio.Event] = {}
        self.tasks: set[asyncio.Task[None]] = set()

    def call(self, method: str, argument: object = None) -> None:
        """A method of `static/panel.js`."""
        # A path or a prompt may hold bytes that are not UTF-8, which the socket's JSON cannot carry.
        text = json.dumps(msgspec.to_builtins(argument), ensure_ascii=False)
        self._run_method(method, json.loads(text.encode(errors="replace")))

    def show(self, **state: object) -> None:
        """Sends what differs from the last time."""
        if news := {name: value for name, value in state.items() if self._shown.get(name, ...) != value}:
            self._shown |= news
            self.call("update", news)

    def forget(self) -> None:
        self._shown.clear()

    def tell(self, text: str) -> None:
        self.call("tell", text)

    def tell_of(self, error: ReplDriveError) -> None:
        self.tell(advice.left_out(parts_of(error)))

    async def deliver(self, method: str, content: object) -> None:
        """Returns when the page has taken it in, so that nothing piles up for one that is stalled."""
        number = next(self._numbers)
        receipt = self._receipts[number] = asyncio.Event()
        try:
            self.call(method, {"number": number, "content": content})
            await receipt.wait()
        finally:
            del self._receipts[number]

    def note_receipt(self, number: int) -> None:
        if receipt := self._receipts.get(number):
            receipt.set()

    def start(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Runs it in the background, and tells the person if it fails."""
        task = asyncio.create_task(job)
        self.tasks.add(task)
        task.add_done_callback(self._finished)
        return task

    def _finished(self, task: asyncio.Task[None]) -> None:
        self.tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, ReplDriveError):
            if not isinstance(error, ExitedError):  # the overview says so
                self.tell_of(error)
        elif error:
            logging.getLogger("repldrive").error("a fault in the panel", exc_info=error)
            self.tell(f"a fault in the panel (its terminal has more): {type(error).__name__}")
