"""What the `repldrive` fixture is."""

from __future__ import annotations

import re
import zlib
from collections import deque
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, Concatenate, Literal, ParamSpec

import pytest

from repldrive.api.blocking import Session, Table
from repldrive.api.terminal import Terminal
from repldrive.errors import InputError, ReplDriveError
from repldrive.formats import diff
from repldrive.formats.snapshot import Snapshot

P = ParamSpec("P")

#: The latest sessions whose screens a failure shows.
SCREENS_SHOWN = 20
#: Characters of a test's name that go into a file's name.
MAX_STEM = 100

_SUFFIXES = {"text": ".txt", "debug": ".debug.txt", "json": ".json"}


def _remembering(new: Callable[Concatenate[Any, P], Session]) -> Callable[Concatenate[FixtureTable, P], Session]:
    @wraps(new)
    def call(self: FixtureTable, /, *args: P.args, **kwargs: P.kwargs) -> Session:
        session = new(self, *args, **kwargs)
        self._started.append(session)  # a `with` block will have killed it by the time a failure is reported
        return session

    return call


class FixtureTable(Table):
    """What the `repldrive` fixture gives: a private table, with `assert_snapshot`."""

    def __init__(self, test: pytest.Item, *, update: bool) -> None:
        super().__init__()
        self._test = test
        self._update = update
        self._started: deque[Session] = deque(maxlen=SCREENS_SHOWN)
        self._unnamed = 0
        self._used: set[Path] = set()

    new = new_session = _remembering(Table.new)

    def assert_snapshot(
        self,
        screen: str | Session | Terminal | Snapshot,
        label: str | None = None,
        *,
        format: Literal["text", "debug", "json"] = "text",
    ) -> None:
        """Fails unless the screen, as it is now, is the one stored for this test. A str is a session's name.

        The "text" format compares text alone; the others also styles and the terminal's state. `label` tells several
        snapshots of one test apart. `pytest --repldrive-update` stores the screen instead of comparing it.
        """
        __tracebackhide__ = True
        if format not in _SUFFIXES:
            raise InputError(f"the format must be one of {', '.join(_SUFFIXES)}; got {format!r}")
        source = self.get(screen).human() if isinstance(screen, str) else screen
        if not isinstance(source, Session | Terminal | Snapshot):
            raise InputError(f"expected a session, its name, a Terminal or a Snapshot, not {type(source).__name__}")
        snapshot = source if isinstance(source, Snapshot) else source.snapshot()
        path = self._path(label, _SUFFIXES[format])
        if path in self._used:
            raise InputError(f"this test has already used the snapshot {path.name}; give this one another label")
        self._used.add(path)
        if self._update:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(snapshot.render(format).encode())
            return
        advice = "If this screen is right, run pytest with --repldrive-update."
        if not path.exists():
            raise AssertionError(f"there is no snapshot at {path}. The screen is:\n{snapshot.text}\n{advice}")
        is_full = format != "text"
        if changes := diff.diff(diff.load(path, format), diff.Stored(snapshot, is_full)):
            raise AssertionError(f"the screen (+) differs from {path} (-):\n{changes}{advice}")

    def _path(self, name: str | None, suffix: str) -> Path:
        if name is None:
            self._unnamed += 1
            name = str(self._unnamed) if self._unnamed > 1 else None
        label = self._test.nodeid.partition("::")[2].replace("::", ".") + (f".{name}" if name else "")
        stem = re.sub(r"[^\w.\[\]-]", "_", label, flags=re.ASCII)[:MAX_STEM]
        if stem != label:  # so that two tests never share a file
            stem += f"-{zlib.crc32(label.encode()):08x}"
        return self._test.path.parent / "snapshots" / self._test.path.stem / (stem + suffix)

    def _last_screens(self, error: BaseException | None) -> list[tuple[str, str]]:
        """A title and a text for each session, less a screen that the error has just shown."""
        shown = (error.name, error.pane) if isinstance(error, ReplDriveError) else None
        sections = []
        for person in (session.human() for session in self._started):
            info, text = person.info(), person.capture()
            if (person.name, text) != shown:
                state = info.phase if info.exit_code is None else f"exit code {info.exit_code}"
                sections.append((f"screen of {person.name!r} ({state})", text or "(blank)"))
        return sections
