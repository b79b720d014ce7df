# Written by scripts/stubs.py, from the modules beside it.

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from types import EllipsisType
from typing import Self, TypeVar

from repldrive.api.answering import Answers, OnDialog
from repldrive.api.session import READ_LIMIT, START_TIMEOUT, TIMEOUT, AsyncSession, What
from repldrive.api.table import MAX_SESSIONS, AsyncTable
from repldrive.api.turn import AsyncTurn
from repldrive.client.interface import Client
from repldrive.constants import COLS, HISTORY, ROWS
from repldrive.formats.snapshot import Snapshot
from repldrive.process.launch import Command, StrPath
from repldrive.profiles.profile import Profile
from repldrive.protocol import requests as r
from repldrive.protocol.events import Event
from repldrive.protocol.results import Access, Chunk, Dialog, Info, Match, Queued, Result, SessionRef

T = TypeVar("T")

class Turn:
    """A text that has been submitted or queued. It goes on by itself, whether or not anyone waits for it."""

    _aio: AsyncTurn
    session: Session
    id: int
    text: str

    def __init__(self, twin: AsyncTurn, /) -> None: ...
    def __repr__(self) -> str: ...
    @property
    def done(self) -> bool:
        """Whether it is over, with a result or an error. This does not wait."""

    def result(
        self,
        timeout: float | EllipsisType | None = ...,
        *,
        answers: Answers | None = None,
        on_dialog: OnDialog | None = None,
        stall_timeout: float | None = None,
        check: bool = False,
    ) -> Result:
        """Waits for this turn's own result. The arguments are those of `run`.

        After BlockedError or WaitTimeoutError the turn goes on, and this can be called again.
        """

    def cancel(self) -> bool:
        """Withdraws it from the queue, so that `result` raises NotSubmittedError. False if it has begun."""

def wait_any(turns: Iterable[Turn], timeout: float | None = None) -> Turn:
    """The first of the turns that is done, or waits for an answer. They may be of any sessions, tables or servers."""

def as_completed(turns: Iterable[Turn], timeout: float | None = None) -> Iterator[Turn]:
    """Yields each turn when it is done, or waits for an answer. `timeout` is for all of them.

    One that was waiting comes again later, if by the next step you have answered it and not taken its result.
    """

class Session:
    """One session. It stays bound to it whatever becomes of the name, and kills it at the end of a `with`.

    After a kill, its last screen and its exit code can still be read. Get one from `new` or `get`.
    """

    _aio: AsyncSession

    def __init__(self, twin: AsyncSession, /) -> None: ...
    @property
    def name(self) -> str:
        """The name that it was started under."""

    @property
    def pid(self) -> int:
        """The program's process id."""

    def __repr__(self) -> str: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *_: object) -> None: ...
    @property
    def dialog(self) -> Dialog | None:
        """The dialog that is waiting for an answer, if any."""

    def human(self) -> Session:
        """The same session, acting as the person: `access=` does not restrict it, and its writes take the keyboard."""

    def events(self, since: int | None = None, *, timeout: float | None = None) -> Iterator[Event]:
        """What has happened since its start, or after an event's cursor, and then each event as it comes.

        It ends after the exit, or when none has come for `timeout` seconds. A reader who is far behind gets a "gap".
        """

    def kill(self, *, tree: bool = True) -> None:
        """Ends the program and all that it started, and returns when they are gone.

        `tree=False` ends only the program and hangs up its terminal, which spares `nohup` and `setsid` jobs.
        """

    def has(self) -> bool:
        """Whether the program is still running."""

    def capture(self, *, history: bool | int = False, join: bool = False, ansi: bool = False) -> str:
        """The screen as text: no trailing spaces, no blank rows at the end, no final newline.

        `history` adds what scrolled off: all of it, or that many rows. `join` undoes soft wraps. `ansi` keeps styles.
        """

    def send_text(self, text: str, *, timeout: float | None = TIMEOUT) -> int:
        """Writes `text` verbatim, with no Enter, to whatever is reading. Returns a mark for `since=`."""

    def send_enter(self, *, timeout: float | None = TIMEOUT) -> int:
        """Writes one carriage return, to whatever is reading. Returns a mark for `since=`."""

    def send_command(
        self,
        text: str,
        *,
        settle: float | None = None,
        literal: bool = False,
        type_ahead: bool = False,
        timeout: float | None = START_TIMEOUT,
    ) -> int:
        """Submits `text`, exactly once, in the way that the program needs. Returns a mark for `since=`.

        It waits for a program that is starting or busy; `type_ahead=True` writes to a busy one at once. It answers a
        question that is on the screen already. One that comes later, or a dialog, raises BlockedError, a password
        prompt HumanRequiredError, and an exit ExitedError. `settle` forces a fixed pause before Enter. `literal=True`
        keeps an agent from reading the text as a command.
        """

    def wait_for_ready(
        self, timeout: float | None = START_TIMEOUT, *, dismiss: bool = True, answers: Answers | None = None
    ) -> None:
        """Returns once the program takes input, having answered the start-up dialogs that its profile knows.

        `answers={"text on the dialog": "option label"}` adds to those answers or overrides them; with
        `dismiss=False` only `answers` apply. Any other dialog, an exit or the timeout raises NotReadyError.
        """

    def session_done(self) -> threading.Event:
        """An event that is set when the program exits."""

    def run(
        self,
        text: str,
        *,
        timeout: float | EllipsisType | None = ...,
        answers: Answers | None = None,
        on_dialog: OnDialog | None = None,
        stall_timeout: float | None = None,
        literal: bool = False,
        check: bool = False,
    ) -> Result:
        """Waits for ready, submits `text`, waits for that turn's end, and returns all of its output.

        `timeout` covers all of that. By default it is the profile's: a minute for a REPL, half an hour for an agent.
        `answers={"words of the question": "answer"}` answers dialogs and questions on the way, and `on_dialog` is asked
        about any other: it gets the Dialog, and returns an answer or None. What has no answer raises BlockedError.
        Running out of time raises WaitTimeoutError, and so do `stall_timeout` seconds with no sign of progress. The
        program's exit raises ExitedError. `literal=True` keeps an agent from reading the text as a command.
        `check=True` raises CommandError unless it is `ok`.
        """

    def submit(
        self,
        text: str,
        *,
        answers: Answers | None = None,
        on_dialog: OnDialog | None = None,
        literal: bool = False,
        timeout: float | None = START_TIMEOUT,
    ) -> Turn:
        """Begins a turn that goes on by itself. Returns once `text` is submitted, or queued behind the running turn.

        `answers` hold for the whole turn. `on_dialog` is asked while you wait for it, in `result`, `wait_any` or
        `as_completed`. `timeout` is only for this call. If this raises, the text is not queued.
        """

    def finish(
        self,
        *,
        timeout: float | EllipsisType | None = ...,
        answers: Answers | None = None,
        on_dialog: OnDialog | None = None,
        stall_timeout: float | None = None,
        check: bool = False,
    ) -> Result:
        """Goes on waiting for the last turn, after a timeout, a dialog, a question or a `send_command`.

        In a program that has no prompt, such as an installer, the turn is its whole run, and ends with its exit code.
        """

    def interrupt(self, *, timeout: float | None = TIMEOUT) -> None:
        """Presses the profile's key once (Ctrl-C; Esc for an agent), and waits for ready with nothing on the line."""

    def send_secret(self, text: str, *, timeout: float | None = TIMEOUT) -> int:
        """Waits until a password is being read, and submits `text`, which reaches no recording, log or error."""

    def wait_for(
        self, what: What, *, since: int | None = None, anywhere: bool = False, timeout: float | None = TIMEOUT
    ) -> Match:
        """Waits for text, a compiled pattern, or the first of a list of them.

        It searches what the program drew since the last send, or since the mark `since`: lines that scrolled off
        count, and the echo does not. `anywhere=True` searches the whole screen instead. In a pattern, `^` and `$`
        match at each line.
        """

    def wait_until_gone(self, what: What, *, timeout: float | None = TIMEOUT) -> None:
        """Waits until none of `what` is on the screen. If it has not appeared yet, that is at once."""

    def wait_until(self, condition: Callable[[Snapshot], object], *, timeout: float | None = TIMEOUT) -> Snapshot:
        """Waits for a screen of which `condition` is true, and returns it. Use it for styles, or for the cursor.

        `condition` is called by the caller's own thread or loop, after each change. It may miss a screen that is brief.
        """

    def wait_for_quiet(self, seconds: float, *, timeout: float | None = TIMEOUT) -> None:
        """Waits until there has been no input or output for `seconds`, or the program has exited."""

    def wait_for_exit(self, *, timeout: float | None = TIMEOUT) -> int:
        """Waits for the exit and the last output, and returns the exit code: negative for a signal."""

    def send_keys(self, *keys: str, timeout: float | None = TIMEOUT) -> int:
        """Presses named keys, such as "C-c", "ctrl-c", "Up", "page-down" or "q". Returns a mark for `since=`."""

    def paste(self, text: str, *, timeout: float | None = TIMEOUT) -> int:
        """Writes `text`, marked as a paste if the program asked for that. Returns a mark for `since=`."""

    def click(self, row: int, col: int, *, timeout: float | None = TIMEOUT) -> int:
        """Clicks the left button on a cell, counted from 0. Returns a mark for `since=`."""

    def scroll(self, lines: int, *, timeout: float | None = TIMEOUT) -> int:
        """Turns the mouse wheel: down if `lines` is positive, up if negative. Returns a mark for `since=`."""

    def choose(
        self,
        label: str | None = None,
        *more: str,
        text: str | None = None,
        dialog: Dialog | str | None = None,
        timeout: float | None = TIMEOUT,
    ) -> int:
        """Moves the dialog's highlight to an option, reads it back, and confirms. Returns a mark for `since=`.

        Case and an option's number are ignored. An exact label is preferred to the start of one, which must be unique.
        Among checkboxes, exactly the given labels end up ticked. `text` goes to the option that takes free text;
        at an agent's permission it is the reason for a refusal, after which the turn goes on.
        `dialog` is the Dialog that this is meant for, or its id: if that one has gone, nothing is written.
        """

    def read(self, since: int = 0, *, limit: int | None = READ_LIMIT) -> Chunk:
        """Up to `limit` characters of output, with soft wraps undone, after an earlier chunk's cursor or a mark."""

    def snapshot(self) -> Snapshot:
        """The screen as it is now, with its styles and cursor."""

    def info(self) -> Info:
        """The session's phase, the evidence for it, and its other facts."""

    def resize(self, *, rows: int, cols: int) -> None:
        """Changes the terminal's size, and tells the program."""

    def take_over(self, *, lease: float | None = None) -> None:
        """As the person, takes the keyboard as a keystroke does. Meanwhile the agent's writes queue.

        It returns by itself after 3 idle seconds; or this once, after `lease`.
        """

    def hand_back(self) -> None:
        """As the person, returns the keyboard now. Queued writes still wait while your line is unfinished."""

    def set_access(self, level: Access) -> None:
        """As the person, sets what the agent may do: "collaborate", "observe" (only read) or "sealed" (neither)."""

    def queued(self) -> list[Queued]:
        """As the person, lists the agent's writes that are waiting for the keyboard, in the order they will run."""

    def cancel_queued(self, id: int) -> bool:
        """As the person, cancels one of those; its caller gets NotSubmittedError. False if it has left the queue."""

class Table:
    """A private table of sessions, which kills them at the end of a `with`."""

    _aio: AsyncTable

    def __init__(self, *, max_sessions: int = MAX_SESSIONS) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *_: object) -> None: ...
    def events(self, since: int | None = None, *, timeout: float | None = None) -> Iterator[Event]:
        """The events of all sessions, those to come included. It ends when none has come for `timeout` seconds."""

    def close(self) -> None:
        """Kills every session in the table."""

    def new(
        self,
        name: str,
        argv: Command = None,
        *,
        cwd: StrPath | None = None,
        env: Mapping[str, str | None] | None = None,
        inherit_env: bool = True,
        keep_env: Iterable[str] = (),
        rows: int = ROWS,
        cols: int = COLS,
        history: int = HISTORY,
        profile: Profile | StrPath | None = None,
        record: StrPath | None = None,
        trace: StrPath | None = None,
        access: Access = "collaborate",
        resume: str | None = None,
    ) -> Session:
        """Starts `argv` on a terminal, with no shell between. A string is split; None is the user's shell.

        The child gets the caller's environment, less a parent Claude Code's and the caller's terminal's variables,
        or with `inherit_env=False` only the essentials. Names that match a glob in `keep_env` stay. `env` is laid
        over the result; a value of None unsets. `history` is the number of scrolled-off lines kept. `profile` is a
        built-in name, a TOML file or a Profile. `record` is a path for an asciicast recording, and `trace` one
        for a trace, which `repldrive explain` reads.

        `resume` is an agent's `conversation_id`. Then this waits until the agent is seen to have taken that up, and
        otherwise kills it and raises NotReadyError.

        A running session of that name raises SessionExistsError; one that has exited is replaced.
        """
    new_session = new

    def get(self, name: str) -> Session:
        """The handle of the session that has this name now."""

    def list_sessions(self) -> list[Info]:
        """Every session in the order of their starts, those that exited and were not killed included."""

    def session_done(self, name: str) -> threading.Event | None:
        """An event that is set when the program exits; None for an unknown name."""

    def kill(self, name: str) -> None:
        """Ends the program and all that it started, and forgets the session. An unknown name is success."""
    kill_session = kill

    def has(self, name: str) -> bool:
        """Whether a session has this name and is still running."""
    has_session = has

    def capture(self, name: str, *, history: bool | int = False, join: bool = False, ansi: bool = False) -> str:
        """A session's screen as text: no trailing spaces, no blank rows at the end, no final newline.

        `history` adds what scrolled off: all of it, or that many rows. `join` undoes soft wraps. `ansi` keeps styles.
        """
    capture_pane = capture

    def send_text(self, name: str, text: str, *, timeout: float | None = TIMEOUT) -> int:
        """Writes `text` verbatim, with no Enter, to whatever is reading in a session. Returns a mark for `since=`."""

    def send_enter(self, name: str, *, timeout: float | None = TIMEOUT) -> int:
        """Writes one carriage return, to whatever is reading in a session. Returns a mark for `since=`."""

    def send_command(
        self,
        name: str,
        text: str,
        *,
        settle: float | None = None,
        literal: bool = False,
        type_ahead: bool = False,
        timeout: float | None = START_TIMEOUT,
    ) -> int:
        """Submits `text` to a session, exactly once, in the way that its program needs. Returns a mark for `since=`.

        It waits for a program that is starting or, without `type_ahead=True`, busy. It raises at a question that comes
        meanwhile, at a dialog, at a password prompt and after exit. `settle` forces a pause before Enter.
        `literal=True` keeps an agent from reading the text as a command.
        """

    def wait_for_ready(
        self, name: str, timeout: float | None = START_TIMEOUT, *, dismiss: bool = True, answers: Answers | None = None
    ) -> None:
        """Returns once a session takes input, having answered known start-up dialogs; or raises NotReadyError.

        `answers={"text on the dialog": "option label"}` adds answers, which with `dismiss=False` are the only ones.
        """

def ask(session: Session, request: Callable[[SessionRef], r.Request[T]]) -> T:
    """For a front end that needs an operation which the library does not offer."""

def start(table: Table, request: r.New) -> Session:
    """For a front end that needs a start which the library does not offer."""

def client_of(table: object) -> Client | None:
    """None if it is no table."""
