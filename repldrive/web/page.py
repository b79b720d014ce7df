"""What one open page does: it lists the sessions, shows one of them, and changes settings."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from repldrive.errors import InputError, LimitError, ReplDriveError
from repldrive.protocol import requests as r
from repldrive.protocol.results import Info
from repldrive.web import messages as m
from repldrive.web import settings
from repldrive.web.browser import Browser
from repldrive.web.link import Link
from repldrive.web.view import View, find

#: Seconds between listings, for which a server has no event. The session that is shown does not wait for them.
LIST_INTERVAL = 0.4
#: With very many sessions, the pause is so many times what a listing took; but no longer than the last figure.
LIST_RESTRAINT = 20
MAX_LIST_INTERVAL = 3.0
#: Characters of a title, a folder or a command that are sent. A tab has no room for more.
MAX_LABEL = 300
#: Jobs that one page may have running.
MAX_JOBS = 100


class Page:
    def __init__(self, link: Link, settings_path: Path, run_method: Callable[[str, Any], object]) -> None:
        self._link = link
        self._settings_path = settings_path
        loaded, self._faults = settings.load(settings_path)
        self.browser = Browser(run_method, loaded)
        self._view: View | None = None
        self._names: set[str] = set()
        self._should_list = asyncio.Event()
        self._opening = asyncio.Lock()

    def connect(self) -> None:
        """Also after a lost connection, when nothing can be assumed of what the page has seen."""
        self.disconnect()
        self.browser.forget()
        self.browser.call("connected")
        self.browser.show(settings=self.browser.settings, faults=self._faults)
        self.browser.start(self._keep_listing())

    def disconnect(self) -> None:
        self._view = None
        for task in self.browser.tasks:
            task.cancel()

    def receive(self, plain: object) -> None:
        try:
            self._take(m.parse(plain))
        except ReplDriveError as error:
            self.browser.tell(error.args[0])

    def _take(self, message: m.ForPage | m.ForSession) -> None:
        match message:
            case m.Painted(number):
                self.browser.painted(number)
            case m.Show():
                self._show(message)
            case m.Set(number, name, value):
                try:
                    self._set(name, value)
                finally:
                    self.browser.call("settled", number)
            case m.New() | m.Close() if len(self.browser.tasks) >= MAX_JOBS:
                raise LimitError("too much is in progress; try again in a moment")
            case m.New(rows, cols):
                self.browser.start(self._new(rows, cols))
            case m.Close(name, pid):
                self.browser.start(self._close(name, pid))
            case _ if self._view:
                self._view.take(message)
            case _:
                raise InputError("no session is shown; nothing was sent")

    def _show(self, tab: m.Show) -> None:
        if self._view:
            self._view.close()
        self._view = View(self._link.call, self.browser, tab)

    async def _keep_listing(self) -> None:
        while True:
            self._should_list.clear()
            began = time.monotonic()
            await self._list()
            pause = min(max(LIST_INTERVAL, (time.monotonic() - began) * LIST_RESTRAINT), MAX_LIST_INTERVAL)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._should_list.wait(), pause)

    async def _list(self) -> None:
        try:
            sessions, trouble = await self._link.sessions(), ""
        except ReplDriveError as error:
            sessions, trouble = [], error.args[0]
        self._names = {info.name for info in sessions}
        self.browser.show(tabs=[_tab(info) for info in sessions], trouble=trouble)
        if self._view and self._view.is_cut_off and self._view.tab.name in self._names:
            self._show(self._view.tab)

    async def _new(self, rows: int, cols: int) -> None:
        async with self._opening:
            name = await self._link.new_shell(self._names, rows, cols)
            self._names.add(name)
        self.browser.call("opened", name)
        self._should_list.set()

    async def _close(self, name: str, pid: int) -> None:
        await self._link.call(r.Kill(await find(self._link.call, name, pid)))
        self._should_list.set()

    def _set(self, name: str, value: object) -> None:
        browser = self.browser
        browser.settings = settings.changed(browser.settings, name, value)
        try:
            if kept := settings.store(self._settings_path, name, value):
                browser.tell(f"the settings file that had faults is kept as {kept}")
            self._faults = []
        except OSError as error:
            browser.tell(f"this lasts only until a reload: cannot write {self._settings_path}: {error.strerror}")
        browser.show(settings=browser.settings, faults=self._faults)
        if name == "scrollback" and self._view:
            self._view.repaint()


def _tab(info: Info) -> dict[str, object]:
    labels = {"title": info.title, "cwd": info.cwd or "", "command": " ".join(info.argv)}
    facts = {name: getattr(info, name) for name in ("name", "pid", "phase", "exit_code", "access", "queued")}
    # A path may hold bytes that are not UTF-8, which JSON cannot carry.
    return facts | {name: text[:MAX_LABEL].encode(errors="replace").decode() for name, text in labels.items()}
