"""The same calls as `repldrive`, awaitable, on the same default table."""

from repldrive.api.connection import AsyncConnection as Connection
from repldrive.api.connection import connect_async as connect
from repldrive.api.default import async_table as _table
from repldrive.api.session import AsyncSession as Session
from repldrive.api.table import AsyncTable as Table
from repldrive.api.terminal import Terminal
from repldrive.api.turn import AsyncTurn as Turn
from repldrive.api.turn import as_completed, wait_any
from repldrive.constants import PROMPT_SETTLE, READY_GLYPH, READY_POLL_INTERVAL
from repldrive.errors import (
    BlockedError,
    CommandError,
    ExitedError,
    HumanRequiredError,
    IncompleteError,
    InputError,
    LimitError,
    NoSuchSessionError,
    NotReadyError,
    NotSubmittedError,
    ReadOnlyError,
    ReplDriveError,
    SealedError,
    ServerError,
    SessionExistsError,
    SpawnError,
    WaitTimeoutError,
)
from repldrive.formats.snapshot import Cell, Cursor, Snapshot
from repldrive.process.environment import CLAUDE_LOGIN_ENV, scrub_claude_code_env
from repldrive.profiles.profile import DialogRule, Profile
from repldrive.protocol.agents import ErrorKind, Message, Tool, ToolCall, Usage
from repldrive.protocol.events import Event
from repldrive.protocol.requests import Choice
from repldrive.protocol.results import Access, Certainty, Chunk, Dialog, Info, Match, Phase, Queued, Result
from repldrive.server.serving import Serving, serve

__all__ = [
    "CLAUDE_LOGIN_ENV",
    "PROMPT_SETTLE",
    "READY_GLYPH",
    "READY_POLL_INTERVAL",
    "Access",
    "BlockedError",
    "Cell",
    "Certainty",
    "Choice",
    "Chunk",
    "CommandError",
    "Connection",
    "Cursor",
    "Dialog",
    "DialogRule",
    "ErrorKind",
    "Event",
    "ExitedError",
    "HumanRequiredError",
    "IncompleteError",
    "Info",
    "InputError",
    "LimitError",
    "Match",
    "Message",
    "NoSuchSessionError",
    "NotReadyError",
    "NotSubmittedError",
    "Phase",
    "Profile",
    "Queued",
    "ReadOnlyError",
    "ReplDriveError",
    "Result",
    "SealedError",
    "ServerError",
    "Serving",
    "Session",
    "SessionExistsError",
    "Snapshot",
    "SpawnError",
    "Table",
    "Terminal",
    "Tool",
    "ToolCall",
    "Turn",
    "Usage",
    "WaitTimeoutError",
    "as_completed",
    "capture",
    "capture_pane",
    "connect",
    "events",
    "get",
    "has",
    "has_session",
    "kill",
    "kill_session",
    "list_sessions",
    "new",
    "new_session",
    "scrub_claude_code_env",
    "send_command",
    "send_enter",
    "send_text",
    "serve",
    "session_done",
    "wait_any",
    "wait_for_ready",
]

new = new_session = _table.new
kill = kill_session = _table.kill
has = has_session = _table.has
capture = capture_pane = _table.capture
send_text = _table.send_text
send_enter = _table.send_enter
send_command = _table.send_command
wait_for_ready = _table.wait_for_ready
session_done = _table.session_done
get = _table.get
list_sessions = _table.list_sessions
events = _table.events
