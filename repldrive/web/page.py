"""What one open page does: it follows all the sessions, shows one of them, and changes settings."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from repldrive.errors import LimitError, NoSuchSessionError, ReplDriveError, ServerError
from repldrive.protocol import persons
from repldrive.protocol import requests as r
from repldrive.protocol.overview import Moment, Overview, Survey
from repldrive.protocol.results import Frame, SessionRef
from repldrive.web import messages as m
from repldrive.web import settings
from repldrive.web.browser import Browser
from repldrive.web.link import Link
from repldrive.web.watching import Watcher
from repldrive.web.writing import Writer

#: Seconds between attempts to reach a server that is not there.
RETRY_INTERVAL = 0.5
#: Jobs that one page may have running, beside one for each session.
MAX_JOBS = 100

_NO_SESSIONS = Overview(Moment(0, 0), [], [])


class Page:
    def __init__(self, link: Link, settings_path: Path, run_method: Callable[[str, Any], object]) -> None:
        self._link = link
        self._settings_path = settings_path
        loaded, self._faults = settings.load(settings_path)
        self.browser = Browser(run_method, loaded)
        # Each by a session's id
        self._refs: dict[str, SessionRef] = {}
        self._writers: dict[str, Writer] = {}
        self._keepers: dict[str, asyncio.Task[None]] = {}
        self._watcher: Watcher | None = None
        self._opening = asyncio.Lock()

    def connect(self) -> None:
        """Also after a lost connection, when nothing can be assumed of what the page has seen."""
        self.disconnect()
        self.browser.forget()
        self.browser.call("connected")
        self.browser.show(settings=self.browser.settings, faults=self._faults)
        self.browser.start(self._follow_server())

    def disconnect(self) -> None:
        self._watcher, self._writers, self._keepers = None, {}, {}
        for task in self.browser.tasks:
            task.cancel()

    def receive(self, plain: object) -> None:
        try:
            self._take(m.parse(plain))
        except ReplDriveError as error:
            self.browser.tell_of(error)

    def _take(self, message: m.ForPage | m.ForSession) -> None:
        match message:
            case m.Taken(number):
                self.browser.note_receipt(number)
            case m.Show(session):
                self._show(self._refs.get(session or ""))
            case m.Set(number, name, value):
                try:
                    self._set(name, value)
                finally:
                    self.browser.call("settled", number)
            case m.New() | m.Close() if len(self.browser.tasks) >= MAX_JOBS + len(self._refs):
                raise LimitError("too much is in progress; try again in a moment")
            case m.New(rows, cols):
                self.browser.start(self._new(rows, cols))
            case _ if message.session not in self._refs:
                raise NoSuchSessionError("that session has gone; nothing was done")
            case m.Close(session):
                self.browser.start(self._link.call(r.Kill(self._refs[session])))
            case _:
                self._writer(self._refs[message.session]).take(message)

    # All the sessions

    async def _follow_server(self) -> None:
        for attempt in itertools.count():
            try:
                if await self._link.has_server():
                    await self._follow_sessions()
            except ReplDriveError as error:
                self.browser.show(trouble=error.args[0])
            if self._refs or not attempt:
                await self._pass_on(_NO_SESSIONS)
            await asyncio.sleep(RETRY_INTERVAL)

    async def _follow_sessions(self) -> None:
        after: Moment | None = None
        while True:
            overview = await self._link.call(Survey(after))
            after = overview.moment
            self.browser.show(trouble="")
            await self._pass_on(overview)

    async def _pass_on(self, overview: Overview) -> None:
        refs = self._refs | {summary.ref.id: summary.ref for summary in overview.changed}
        self._refs = {session: refs[session] for session in overview.ids}
        self._writers = {session: writer for session, writer in self._writers.items() if session in self._refs}
        self._keepers = {session: keeper for session, keeper in self._keepers.items() if not keeper.done()}
        for summary in overview.changed:
            if summary.status.hold == "kept" and summary.ref.id not in self._keepers:
                self._keepers[summary.ref.id] = self.browser.start(self._keep_keyboard(summary.ref))
        await self.browser.deliver("survey", overview)

    async def _keep_keyboard(self, ref: SessionRef) -> None:
        """Any open page does, so a keyboard that was taken over stays so through a reload."""
        with contextlib.suppress(ServerError, NoSuchSessionError):  # the overview says what has happened
            await self._link.call(persons.KeepKeyboard(ref))

    async def _new(self, rows: int, cols: int) -> None:
        async with self._opening:
            self.browser.call("opened", await self._link.new_shell(rows, cols))

    # One session

    def _show(self, ref: SessionRef | None) -> None:
        if self._watcher:
            self._watcher.stop()
        self._watcher = Watcher(self._link.call, self.browser, ref) if ref else None

    def _writer(self, ref: SessionRef) -> Writer:
        if ref.id not in self._writers:
            self._writers[ref.id] = Writer(self._link.call, self.browser, ref, partial(self._frame_of, ref))
        return self._writers[ref.id]

    def _frame_of(self, ref: SessionRef) -> Frame | None:
        return self._watcher.frame if self._watcher and self._watcher.ref == ref else None

    # Settings

    def _set(self, name: str, value: object) -> None:
        browser = self.browser
        try:
            before, browser.settings = browser.settings, settings.changed(browser.settings, name, value)
        except settings.BadValueError as error:
            browser.call("tellOfSetting", {"name": name, "text": error.complaint})
            return
        for rival in settings.rivals(before, name, value):
            browser.call("tellOfSetting", {"name": rival, "text": "had those keys, and has no shortcut now"})
        try:
            if kept := settings.store(self._settings_path, name, value):
                browser.tell(f"the settings file that had faults is kept as {kept}")
            self._faults = []
        except OSError as error:
            browser.tell(f"this lasts only until a reload: cannot write {self._settings_path}: {error.strerror}")
        browser.show(settings=browser.settings, faults=self._faults)
        if name == "scrollback" and self._watcher:
            self._show(self._watcher.ref)
