"""The same calls as `repldrive`, awaitable, on the same default table."""

from repldrive.api.default import async_table as _table
from repldrive.api.session import AsyncSession as Session
from repldrive.api.table import AsyncTable as Table
from repldrive.api.terminal import Terminal
from repldrive.constants import PROMPT_SETTLE, READY_GLYPH, READY_POLL_INTERVAL
from repldrive.errors import (
    BlockedError,
    CommandError,
    ExitedError,
    HumanRequiredError,
    InputError,
    LimitError,
    NoSuchSessionError,
    NotReadyError,
    NotSubmittedError,
    ReadOnlyError,
    ReplDriveError,
    SealedError,
    SessionExistsError,
    SpawnError,
    WaitTimeoutError,
)
from repldrive.formats.snapshot import Snapshot
from repldrive.process.environment import CLAUDE_LOGIN_ENV, scrub_claude_code_env
from repldrive.profiles.profile import Profile
from repldrive.protocol.results import Chunk, Dialog, Info, Match, Phase, Result

__all__ = [
    "CLAUDE_LOGIN_ENV",
    "PROMPT_SETTLE",
    "READY_GLYPH",
    "READY_POLL_INTERVAL",
    "BlockedError",
    "Chunk",
    "CommandError",
    "Dialog",
    "ExitedError",
    "HumanRequiredError",
    "Info",
    "InputError",
    "LimitError",
    "Match",
    "NoSuchSessionError",
    "NotReadyError",
    "NotSubmittedError",
    "Phase",
    "Profile",
    "ReadOnlyError",
    "ReplDriveError",
    "Result",
    "SealedError",
    "Session",
    "SessionExistsError",
    "Snapshot",
    "SpawnError",
    "Table",
    "Terminal",
    "WaitTimeoutError",
    "capture",
    "capture_pane",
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
    "session_done",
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
