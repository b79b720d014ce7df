"""Codex: it keeps its `rollout-*.jsonl` open, and those of its subagents."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from datetime import datetime, timedelta
from pathlib import Path

import psutil

from repldrive.programs import journal
from repldrive.programs.journal import Asked, Called, Ended, Entry, Log, Progress, Record, text_of

_COMMAND = r"^  \$ ((?s:.*?))\n+(?=[› ] 1\. Yes, proceed.*\n(?:(?![› ] 1\.).*\n)*.*\Z)"
_TITLE = "Would you like to run the following command?"


class Reader(journal.LineJournal):
    begins_with_turn = True

    def locate(self, process: psutil.Process) -> Log | Progress:
        paths = {path for file in process.open_files() if (path := Path(file.path)).match("rollout-*.jsonl")}
        headers = {path: _header(path) for path in paths}
        own = [path for path in paths if isinstance(headers[path]["source"], str)]
        if not own:
            return Progress.NO_LOG
        newest = max(own, key=lambda path: path.stat().st_mtime)
        return Log(headers[newest]["id"], newest, sorted(paths - set(own)))

    def translate(self, record: Record) -> Iterator[Entry]:
        match record["payload"]:
            case {"type": "item_completed", "item": {"type": "UserMessage", "content": content}, "turn_id": turn}:
                yield journal.Prompt(text_of(content), is_absorbed=turn == self._turn)
                self._turn = turn
            case {"type": "item_completed", "item": {"type": "CommandExecution", "id": call, "status": status}}:
                self._statuses = {**self._statuses, call: status}
            case {"type": "message", "role": "assistant", "content": content}:
                yield journal.Said(text_of(content))
            case {"type": "function_call", "call_id": call, "name": name, "arguments": arguments}:
                yield Called(call, name, json.loads(arguments))
            case {"type": "custom_tool_call", "call_id": call, "name": name, "input": text}:
                yield Called(call, name, {"input": text})
            case {"type": "function_call_output" | "custom_tool_call_output", "call_id": call, "output": output}:
                status = self._statuses.get(call)
                yield journal.Returned(call, text_of(output), None if status is None else status == "completed")
            case {"response_id": request, "usage": usage}:
                yield journal.Used(request, usage["input_tokens"], usage["output_tokens"], usage["cached_input_tokens"])
            case {"type": "task_complete", "error": {"message": message}}:
                yield journal.failure(message, otherwise="api")._replace(retry_at=_retry_time(message))
            case {"type": "task_complete"}:
                yield Ended()
            case {"type": "turn_aborted"}:
                yield Ended("interrupted", "interrupted")

    _turn: str | None = None
    _statuses: dict[str, str] = {}  # noqa: RUF012 (it is replaced, and never changed)

    def could_be_asked(self, call: Called, asked: Asked) -> bool:
        if (call.name == "request_user_input") != (asked.kind == "question"):
            return False
        if call.name == "apply_patch":
            return _TITLE not in asked.screen or "make the following edits" in asked.screen
        return "cmd" not in call.input or asked.may_show(_COMMAND, call.input["cmd"])


def _header(path: Path) -> Record:
    with path.open("rb") as file:
        header: Record = json.loads(file.readline())["payload"]
    return header


def _retry_time(message: str) -> float | None:
    """It is in local time, to the minute, and has no date if that is today."""
    found = re.search(r"ry again at (?:(\w{3}) (\d+)\w\w, (\d+) )?(\d+:\d\d [AP]M)", message)
    if found is None:
        return None
    day = " ".join(found.groups()[:3]) if found[1] else f"{datetime.now():%b %d %Y}"
    return (datetime.strptime(f"{day} {found[4]}", "%b %d %Y %I:%M %p") + timedelta(minutes=1)).timestamp()
