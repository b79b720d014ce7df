"""`--watch`: notices that files have changed."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

from repldrive.errors import InputError

#: Seconds without a change that end a burst of them: an editor saves in several steps.
BURST = 0.1
#: The longest wait for a burst to end, in bursts.
MAX_BURSTS = 20

_IGNORED_FOLDERS = {".git", "__pycache__"}
_CHANGES = {events.EVENT_TYPE_CREATED, events.EVENT_TYPE_DELETED, events.EVENT_TYPE_MODIFIED, events.EVENT_TYPE_MOVED}


class Watch(events.FileSystemEventHandler):
    def __init__(self, paths: list[Path], ignored: list[Path]) -> None:
        for path in paths:
            if not path.exists():
                raise InputError(f"cannot watch {path}: there is no such file or folder")
        self._paths = [path.resolve() for path in paths]
        self._ignored = [path.resolve() for path in ignored]
        self._changed = threading.Event()
        self._observer = Observer()

    @contextlib.contextmanager
    def started(self) -> Iterator[None]:
        self._observer.start()
        try:
            self._schedule()
            yield
        finally:
            self._observer.stop()

    def _schedule(self) -> None:
        """An editor replaces a file and a build replaces a folder, so what holds each path is watched too."""
        self._observer.unschedule_all()
        for path in self._paths:
            holder = next((folder for folder in path.parents if folder.is_dir()), path)
            with contextlib.suppress(FileNotFoundError):  # it has gone again, which is a change that was noticed
                self._observer.schedule(self, str(holder))
                if path.is_dir():
                    self._observer.schedule(self, str(path), recursive=True)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if event.event_type in _CHANGES and not isinstance(event, events.DirModifiedEvent):
            if any(self._concerns(Path(str(path))) for path in (event.src_path, event.dest_path) if path):
                self._changed.set()

    def _concerns(self, path: Path) -> bool:
        return path not in self._ignored and any(
            watched.is_relative_to(path)
            or (path.is_relative_to(watched) and _IGNORED_FOLDERS.isdisjoint(path.relative_to(watched).parts))
            for watched in self._paths
        )

    def wait_for_change(self) -> None:
        self._changed.wait()
        for _ in range(MAX_BURSTS):
            self._changed.clear()
            if not self._changed.wait(BURST):
                break
        self._schedule()
