"""GitHub Copilot CLI: `session-state/ID/events.jsonl`, in a folder that has a lock with the process's id."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property

import psutil

from repldrive.programs import journal
from repldrive.programs.journal import Asked, Called, Ended, Entry, Log, Progress, Record

_COMMAND = r"^│ ╭─+╮ │\n((?:│ │.*\n)+)│ ╰─+╯ │$"
_FILE = r"^│ Do you want to \w+ ((?:.*\n)+?)│ +│$"


class Reader(journal.LineJournal):
    begins_with_turn = True

    def locate(self, process: psutil.Process) -> Log | Progress:
        states = journal.config_folder(process, "COPILOT_HOME", ".copilot") / "session-state"
        lock = max(states.glob(f"*/inuse.{process.pid}.lock"), key=lambda path: path.stat().st_mtime, default=None)
        conversation = lock.parent.name if lock else self.conversation_of(process)  # it locks only at the first prompt
        if conversation is None:
            return Progress.NO_LOG
        path = states / conversation / "events.jsonl"
        return Log(conversation, path) if path.exists() else Progress.NOT_BEGUN

    def is_helpers(self, record: Record) -> bool:
        return bool(record.get("agentId") or record["data"].get("parentToolCallId"))

    def translate(self, record: Record) -> Iterator[Entry]:
        data = record["data"]
        match record["type"]:
            case "user.message":
                is_absorbed = data.get("delivery") == "steering"
                yield journal.Notified() if data.get("source") else journal.Prompt(data["content"], is_absorbed)
            case "assistant.message":
                yield journal.Said(data["content"])
                for call in data["toolRequests"]:
                    given = call.get("arguments") or {}
                    yield Called(
                        call["toolCallId"], call["name"], given if isinstance(given, dict) else {"input": given}
                    )
                if not data["toolRequests"]:
                    yield Ended()
            case "tool.execution_complete":
                output = data.get("result", {}).get("content") or data.get("error", {}).get("message", "")
                is_ok = data["success"] and not data.get("shellExecution", {}).get("exitCode")
                yield journal.Returned(data["toolCallId"], output, is_ok)
            case "permission.requested":
                self._requests[data["requestId"]] = data["permissionRequest"].get("toolCallId")
            case "permission.completed":
                self._requests.pop(data["requestId"], None)
            case "session.usage_record":
                usage = data["usage"]
                yield journal.Used(record["id"], usage["inputTokens"], usage["outputTokens"], usage["cacheReadTokens"])
            case "session.error":
                yield journal.failure(data["message"], data.get("statusCode"))
            case "abort":
                yield Ended("interrupted", "interrupted")

    @cached_property
    def _requests(self) -> dict[str, str | None]:
        """The tool call of each permission that is waiting."""
        return {}

    def waiting(self, unanswered: list[Called]) -> list[Called]:
        return [
            call
            for call in unanswered
            if call.id in self._requests.values() or call.name in ("ask_user", "exit_plan_mode")
        ]

    def could_be_asked(self, call: Called, asked: Asked) -> bool:
        if (call.name == "ask_user") != (asked.kind == "question"):
            return False
        if asked.question == "Do you want to run this command?":
            return "command" in call.input and asked.may_show(_COMMAND, call.input["command"])
        if call.name in ("create", "edit"):
            return asked.may_name(_FILE, call.input["path"])
        return "command" not in call.input or not asked.question.startswith(
            ("Do you want to create", "Do you want to edit")
        )
