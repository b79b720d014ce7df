"""One open page, as the rest of the panel sees it."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

import msgspec

from repldrive.errors import ExitedError, ReplDriveError
from repldrive.web.settings import Settings


class Browser:
    def __init__(self, run_method: Callable[[str, Any], object], settings: Settings) -> None:
        self.settings = settings
        self._run_method = run_method
        self._shown: dict[str, object] = {}
        self._paintings = 0
        self._is_painted = asyncio.Event()
        self.tasks: set[asyncio.Task[None]] = set()

    def call(self, method: str, argument: object = None) -> None:
        """A method of `static/panel.js`."""
        self._run_method(method, msgspec.to_builtins(argument))

    def show(self, **state: object) -> None:
        """Sends what differs from the last time."""
        if news := {name: value for name, value in state.items() if self._shown.get(name, ...) != value}:
            self._shown |= news
            self.call("update", news)

    def forget(self) -> None:
        self._shown.clear()

    def tell(self, text: str) -> None:
        self.call("tell", text)

    async def paint(self, text: str, reset_to: tuple[int, int] | None = None) -> None:
        """Returns when the page has taken it in, so that nothing piles up for one that is stalled."""
        self._paintings += 1
        self._is_painted.clear()
        self.call("paint", {"number": self._paintings, "text": text, "resetTo": reset_to})
        await self._is_painted.wait()

    def painted(self, number: int) -> None:
        if number == self._paintings:
            self._is_painted.set()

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
            if not isinstance(error, ExitedError):  # the next frame says so
                self.tell(error.args[0])
        elif error:
            logging.getLogger("repldrive").error("a fault in the panel", exc_info=error)
            self.tell(f"a fault in the panel (its terminal has more): {type(error).__name__}")
