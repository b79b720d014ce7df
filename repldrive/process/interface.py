"""What the engine needs of a program on a terminal, on any platform."""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple, Protocol

#: A job with more processes than this, or a wait on more descriptors, is not looked into further.
MAX_INSPECTED = 128


class Activity(Enum):
    """What the foreground job is doing, as far as the kernel shows."""

    #: Asleep on the terminal and on nothing else.
    READING = auto()
    #: Watching the terminal among other things, as an event loop does whether or not it is busy.
    POLLING = auto()
    #: Running, or asleep on something else.
    WORKING = auto()
    UNKNOWN = auto()


class ConsoleMode(Enum):
    """How a Windows console is set to be read. A program can take single keys in any of them."""

    LINE = auto()
    HIDDEN_LINE = auto()
    RAW = auto()


class TerminalView(NamedTuple):
    """The terminal from the program's side. None stands for what the platform cannot tell."""

    #: The kernel gathers whole lines before the program sees them. None on Windows, which has `console`.
    canonical: bool | None = None
    echo: bool | None = None
    #: The modes are those that readline and its kin set.
    line_editor: bool = False
    #: Input is waiting that the program has not read.
    unread: bool | None = None
    foreground: int | None = None
    activity: Activity = Activity.UNKNOWN
    #: The kernel changes no byte in either direction, which is how ssh and other relays set a terminal.
    may_be_relay: bool = False
    #: It gathers a line and is watched, but nothing is inside a read of it.
    has_no_reader: bool = False
    console: ConsoleMode | None = None
    #: Where the activity cannot be seen: the job is using the processor.
    is_computing: bool = False
    #: The system has been asked, and is about to answer.
    is_pending: bool = False
    #: Why a part of this is missing that the platform should have.
    problem: str = ""

    @property
    def is_watched(self) -> bool:
        """The foreground job is asleep on the terminal, maybe among other things."""
        return self.activity in (Activity.READING, Activity.POLLING)

    @property
    def hides_line(self) -> bool:
        return bool(self.canonical and not self.echo) or self.console is ConsoleMode.HIDDEN_LINE

    @property
    def modes(self) -> tuple[bool | None, bool | None, bool]:
        return self.canonical, self.echo, self.line_editor


class Member(NamedTuple):
    """One process of a job."""

    pid: int
    words: list[str]
    #: It has no child in the job, and is set up as an interactive shell is, unlike the one in `curl ... | sh`.
    may_control_jobs: bool


class Process(Protocol):
    """Every method is called on the engine's loop, and none blocks it."""

    pid: int
    #: Bytes in one line that the terminal holds in canonical mode; it drops the rest.
    line_limit: int
    #: False where a line that wraps arrives as several.
    keeps_wraps: bool
    #: The path of its device, where there is one.
    terminal: str | None

    def start(self, on_output: Callable[[bytes], None], on_exit: Callable[[int | None], None]) -> None:
        """`on_exit` comes last, once the output has been drained. Its code is None if that cannot be known."""

    def pause_output(self) -> None: ...

    def resume_output(self) -> None: ...

    def has_output(self) -> bool:
        """Whether there is output that `on_output` has not been given yet."""

    def write(self, data: memoryview) -> int:
        """Writes what fits, and returns how much that was."""

    def when_writable(self, callback: Callable[[], None]) -> None: ...

    def resize(self, rows: int, cols: int) -> None:
        """An OSError means that the size is as it was."""

    def view(self, *, activity: bool = True) -> TerminalView:
        """`activity=False` leaves out the costly part."""

    def has_sleeping_reader(self) -> bool:
        """Something is asleep in a read of the terminal. This shows where `view` may not look, as under sudo."""

    def discard_input(self) -> None:
        """Throws away what the program has not read. Only for a terminal whose `view` says that there is some."""

    def foreground_group(self) -> int | None: ...

    def foreground_job(self) -> list[int]:
        """The processes that may be leading it, the likeliest first."""

    def cwd(self) -> str | None: ...

    def command_lines(self) -> list[list[str]]:
        """Those of the program and of what it has started."""

    def readers(self) -> list[Member]:
        """The job that gets the input, parents first; none if that cannot be seen."""

    async def kill(self, tree: bool) -> list[int]:
        """Returns once all are gone, with the ids of any that the system would not let us end."""
