"""Drive REPLs on real terminals, by name.

    import repldrive as rd

    with rd.new("py", ["python3"]) as py:
        print(py.run("6 * 7").output)

`repldrive.aio` has the same names, awaitable, and `repldrive.tools` has the tools for a language model. What these
three list in `__all__` is public. So are `programs.hook` and `programs.journal`, for plug-ins. Every other module is
private, and may change in any release.
"""

# Each name is imported when it is first used, so that importing this package costs next to nothing.
_HOMES = {
    "api.blocking": "Session Table Turn as_completed wait_any",
    "api.connection": "Connection connect",
    "api.default": (
        "new kill has capture send_text send_enter send_command wait_for_ready session_done get "
        "list_sessions events new_session kill_session has_session capture_pane"
    ),
    "api.terminal": "Terminal",
    "constants": "PROMPT_SETTLE READY_GLYPH READY_POLL_INTERVAL",
    "errors": (
        "ReplDriveError SessionExistsError NoSuchSessionError SpawnError LimitError InputError "
        "NotReadyError WaitTimeoutError ExitedError BlockedError HumanRequiredError "
        "NotSubmittedError IncompleteError CommandError ReadOnlyError SealedError ServerError"
    ),
    "formats.snapshot": "Cell Cursor Snapshot",
    "process.environment": "CLAUDE_LOGIN_ENV scrub_claude_code_env",
    "profiles.profile": "DialogRule Profile",
    "protocol.agents": "ErrorKind Message Tool ToolCall Usage",
    "protocol.events": "Event",
    "protocol.requests": "Choice",
    "protocol.results": "Access Certainty Chunk Dialog Info Match Phase Queued Result",
    "server.serving": "Serving serve",
}
_HOME_OF = {name: home for home, names in _HOMES.items() for name in names.split()}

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

# Importing it from `typing` would take longer than all the rest. Unless it is annotated, jedi believes the value.
TYPE_CHECKING: bool = False
if TYPE_CHECKING:
    from repldrive import aio as aio
    from repldrive.api.blocking import Session, Table, Turn, as_completed, wait_any
    from repldrive.api.connection import Connection, connect
    from repldrive.api.default import (
        capture,
        capture_pane,
        events,
        get,
        has,
        has_session,
        kill,
        kill_session,
        list_sessions,
        new,
        new_session,
        send_command,
        send_enter,
        send_text,
        session_done,
        wait_for_ready,
    )
    from repldrive.api.terminal import Terminal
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

    __version__: str
else:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name == "aio":
            return import_module("repldrive.aio")
        if name == "__version__":
            return import_module("repldrive.constants").VERSION
        if name not in _HOME_OF:
            raise AttributeError(f"module 'repldrive' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"repldrive.{_HOME_OF[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "aio", "__version__"]
