"""The latest summary of each session of a table. A reader brings a version, and gets what has changed since."""

from __future__ import annotations

from repldrive.engine.runtime import clock
from repldrive.engine.runtime.waiter import Watchers
from repldrive.protocol.overview import Moment, Overview, Summary


class Board:
    def __init__(self) -> None:
        self.version = 0
        self.readers = Watchers()
        #: By each session's id: the version at which it last changed, and its summary, once it has one.
        self._posts: dict[str, tuple[int, Summary | None]] = {}

    def add(self, session_id: str) -> None:
        self._posts[session_id] = self.version, None
        self._changed()

    def remove(self, session_id: str) -> None:
        if self._posts.pop(session_id, None):
            self._changed()

    def lacks(self, session_id: str) -> bool:
        return self._posts[session_id][1] is None

    def post(self, summary: Summary) -> None:
        last = self._posts.get(summary.ref.id)
        if last and last[1] != summary:
            self._posts[summary.ref.id] = self.version + 1, summary
            self._changed()

    def since(self, version: int) -> Overview:
        posts = [(at, summary) for at, summary in self._posts.values() if summary]
        changed = [summary for at, summary in posts if at > version]
        return Overview(Moment(self.version, clock.now()), [summary.ref.id for _, summary in posts], changed)

    def _changed(self) -> None:
        self.version += 1
        self.readers.notify()
