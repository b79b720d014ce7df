"""opencode: one SQLite database for all. Nothing ties a conversation to a process but its folder and the prompt."""

from __future__ import annotations

import contextlib
import json
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import psutil

from repldrive.programs import journal
from repldrive.programs.journal import Asked, Called, Ended, Entry, Log, Progress, Record

_PROMPTS = """
    SELECT session.id, part.data FROM session JOIN message ON message.session_id = session.id
    JOIN part ON message_id = message.id
    WHERE directory = ? AND parent_id IS NULL AND message.time_created >= ?
    AND json_extract(message.data, '$.role') = 'user'
"""
_MESSAGES = """
    WITH RECURSIVE family(id) AS (SELECT ? UNION SELECT session.id FROM session JOIN family ON parent_id = family.id)
    SELECT id, session_id, data FROM message WHERE session_id IN family AND time_created >= ? ORDER BY time_created, id
"""
_PANEL = r"^  ┃  △ Permission required\n"
_COMMAND = _PANEL + r".*\n  ┃\n  ┃  \$ ((?:.*\n)+?)  ┃\n  ┃   Allow once(?:.*\n?){1,3}\Z"
_FILE = _PANEL + r"  ┃ +→ \w+ ((?:.*\n)+?)  ┃$"


class Reader(journal.Journal):
    def locate(self, process: psutil.Process) -> Log | Progress:
        path = next((path for file in process.open_files() if (path := Path(file.path)).match("opencode*.db")), None)
        if path is None:
            return Progress.NO_LOG
        with _opened(path) as database:
            if self.sent:
                prompts = database.execute(_PROMPTS, (process.cwd(), self.since * 1000))
                own = {
                    id for id, part in prompts if journal.is_same_prompt(self.sent[0], json.loads(part).get("text", ""))
                }
            else:
                own = {
                    id
                    for (id,) in database.execute(
                        "SELECT id FROM session WHERE id = ?", (self.conversation_of(process),)
                    )
                }
        return self.pick([Log(conversation, path) for conversation in own])

    def entries(self, log: Log) -> Iterator[tuple[Entry, bool]]:
        with _opened(log.path) as database:
            database.execute("BEGIN")  # or a message might be newer than its parts
            for message, conversation, data in database.execute(_MESSAGES, (log.conversation, self.since * 1000)):
                rows = database.execute("SELECT data FROM part WHERE message_id = ? ORDER BY id", (message,))
                for entry in _translated(message, json.loads(data), [json.loads(part) for (part,) in rows]):
                    yield entry, conversation != log.conversation

    def waiting(self, unanswered: list[Called]) -> list[Called]:
        """A `task` that has begun waits only for its subagent."""
        return [call for call in unanswered if call.name != "task" or call is unanswered[-1]]

    def could_be_asked(self, call: Called, asked: Asked) -> bool:
        if (call.name == "question") != (asked.kind == "question"):
            return False
        is_command, is_file = bool(asked.parts(_COMMAND)), bool(asked.parts(_FILE))
        if call.name == "bash":
            return (is_command or not is_file) and asked.may_show(_COMMAND, call.input["command"])
        return "filePath" not in call.input or (
            (is_file or not is_command) and asked.may_name(_FILE, call.input["filePath"])
        )


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with contextlib.closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise ValueError(error) from None


def _translated(id: str, message: Record, parts: list[Record]) -> Iterator[Entry]:
    if message["role"] == "user":
        typed = [part["text"] for part in parts if part["type"] == "text" and not part.get("synthetic")]
        yield journal.Prompt("".join(typed)) if typed else journal.Notified()
        return
    tokens, cache = message["tokens"], message["tokens"]["cache"]
    yield journal.Used(
        id, tokens["input"] + cache["read"] + cache["write"], tokens["output"] + tokens["reasoning"], cache["read"]
    )
    for part in parts:
        if part["type"] == "text" and not message.get("summary"):
            yield journal.Said(part["text"])
        elif part["type"] == "tool" and (state := part["state"])["status"] != "pending":
            yield Called(part["callID"], part["tool"], state["input"])
            if state["status"] != "running":
                is_ok = state["status"] == "completed" and not state.get("metadata", {}).get("exit")
                yield journal.Returned(part["callID"], state.get("output") or state.get("error") or "", is_ok)
    if "completed" in message["time"]:
        yield from _ending(message, parts)


def _ending(message: Record, parts: list[Record]) -> Iterator[Ended]:
    errors = (part["state"].get("error", "") for part in parts if part["type"] == "tool")
    match message.get("error"):
        case {"name": "MessageAbortedError"}:
            yield Ended("interrupted", "interrupted")
        case {"name": name, "data": data}:
            yield journal.failure(data.get("message", name), data.get("statusCode"))
        case None if any(error.startswith(("The user rejected", "The user dismissed")) for error in errors):
            yield Ended("a tool call was refused", "refused")
        case None if message.get("finish") != "tool-calls":
            yield Ended()
