"""Finds an agent's log from its process, and answers the engine's questions from it. Reading blocks."""

from __future__ import annotations

import contextlib
import sys
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from repldrive.programs.journal import turn
from repldrive.programs.journal.asked import Asked
from repldrive.programs.journal.entries import Called, Entry
from repldrive.programs.journal.turn import Line, Logged, Progress
from repldrive.protocol.agents import Tool

if TYPE_CHECKING:
    import psutil

T = TypeVar("T")


class Log(NamedTuple):
    #: What `resume=` takes.
    conversation: str
    path: Path
    #: The logs of its subagents.
    helpers: Sequence[Path] = ()


class Journal(ABC):
    #: Before the first turn there is nothing to be found.
    begins_with_turn = False
    #: Tools that start a subagent whose own calls are not in the log.
    hidden_helpers: Sequence[str] = ()

    def __init__(self, pid: int, since: float, conversation: str | None = None, is_confirmed: bool = False) -> None:
        """For what happens from the time `since`, in an agent that is `pid` or was started by it."""
        self._pid = pid
        self.since = since - 0.001  # the logs' times are cut to milliseconds
        #: The one that it was last known to be in; or if that is not confirmed, the one that it is to resume.
        self.conversation, self._is_confirmed = conversation, is_confirmed
        #: The prompts that have been entered since then.
        self.sent: list[str] = []
        self._process: psutil.Process | None = None
        self._asked_in: dict[str, str] = {}
        self._lock = threading.Lock()

    @abstractmethod
    def locate(self, process: psutil.Process) -> Log | Progress:
        """The log that this process writes now. NOT_BEGUN if it is the agent, and has yet to make one; else NO_LOG."""

    @abstractmethod
    def entries(self, log: Log) -> Iterator[tuple[Entry, bool]]:
        """All since `since`, each with whether it is a subagent's."""

    def could_be_asked(self, call: Called, asked: Asked) -> bool:
        """It must never be false of the call that the dialog is about."""
        return True

    def pick(self, logs: Sequence[Log]) -> Log | Progress:
        """For an agent whose log is known only by its folder and its prompt, which another may have been given too."""
        known = [log for log in logs if log.conversation == self.conversation]
        return (known or logs)[0] if known or len(logs) == 1 else Progress.NO_LOG if logs else Progress.NOT_BEGUN

    def conversation_of(self, process: psutil.Process) -> str | None:
        """The last known, if this process has had a turn in it, or was told to resume it."""
        is_given = any(word.rpartition("=")[2] == self.conversation for word in process.cmdline())
        return self.conversation if is_given or self._is_confirmed else None

    # For the engine

    def answer(self, number: int) -> Logged:
        """The turn of `sent[number]`."""

        def read(log: Log) -> Logged:
            lines = self._lines(log)
            start = turn.own_start(lines, self.sent, number)
            logged = Logged(progress=Progress.NOT_BEGUN) if start is None else turn.of_turn(lines[start:])
            logged.conversation = log.conversation
            return logged

        found = self._with_log(read)
        return Logged(progress=found) if isinstance(found, Progress) else found

    def tool_asked_about(self, asked: Asked) -> Tool | Progress:
        """The one call that is left when all others have been ruled out. NOT_BEGUN for none, UNFINISHED for several."""

        def read(log: Log) -> Tool | Progress:
            unanswered = turn.unanswered(self._lines(log))
            calls = [call for call in self.waiting(unanswered) if self.could_be_asked(call, asked)]
            tools = [Tool(call.name, call.input) for call in calls]
            if any(call.name in self.hidden_helpers for call in unanswered) or any(each != tools[0] for each in tools):
                return Progress.UNFINISHED
            # One that has had its dialog may have returned, with the log yet to say so.
            new = [call for call in calls if self._asked_in.get(call.id, asked.id) == asked.id or len(unanswered) == 1]
            if not new:
                return Progress.NOT_BEGUN
            self._asked_in[new[0].id] = asked.id
            return tools[0]

        return self._with_log(read)

    def waiting(self, unanswered: list[Called]) -> list[Called]:
        """Of the calls that have not returned, those that can be at a dialog."""
        return unanswered

    def is_found(self) -> bool:
        return self._with_log(bool) is not Progress.NO_LOG

    def find_conversation(self) -> str | None:
        found = self._with_log(lambda log: log)
        return found.conversation if isinstance(found, Log) else None

    def _lines(self, log: Log) -> list[Line]:
        return [Line(*each) for each in self.entries(log)]

    def _with_log(self, read: Callable[[Log], T]) -> T | Progress:
        """The formats are not ours and may change, so a log that makes no sense is one that is not there."""
        with self._lock:
            try:
                found = self._search()
                return found if isinstance(found, Progress) else read(found)
            except (OSError, ValueError, LookupError, TypeError, AttributeError):
                return Progress.NO_LOG

    def _search(self) -> Log | Progress:
        import psutil

        def processes() -> Iterator[psutil.Process]:
            yield self._process or psutil.Process(self._pid)
            yield from psutil.Process(self._pid).children(recursive=True)

        with contextlib.suppress(psutil.Error):
            for process in processes():
                with contextlib.suppress(psutil.Error, OSError, SystemError):  # the last, from psutil on macOS
                    if (found := self.locate(process)) is not Progress.NO_LOG:
                        self._process = process
                        return found
        return Progress.NO_LOG


def config_folder(process: psutil.Process, variable: str, name: str) -> Path:
    """By the process's own environment, never ours."""
    env = process.environ()
    return Path(process.cwd(), folder) if (folder := env.get(variable)) else Path(home_in(env), name)


def home_in(env: Mapping[str, str]) -> str:
    """On Windows the agents go by USERPROFILE, also in Git Bash, where HOME may be another folder."""
    if home := env.get("USERPROFILE" if sys.platform == "win32" else "HOME"):
        return home
    raise FileNotFoundError("the process has no home")
