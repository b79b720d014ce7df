"""Gemini CLI: `tmp/PROJECT/chats/session-*.jsonl`. Nothing ties a file to a process but its folder and the prompt."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from pathlib import Path

import psutil

from repldrive.programs import journal
from repldrive.programs.journal import Asked, Called, Ended, Entry, Log, Progress, Record, text_of

_COMMAND = r"^│ ╭─+╮ │\n((?:│ │.*\n)+)│ ╰─+╯ │$"
_FILE = r"^│ \? \w+ +(.*)"


class Reader(journal.LineJournal):
    hidden_helpers = ("invoke_agent",)

    def locate(self, process: psutil.Process) -> Log | Progress:
        env = process.environ()
        home = env.get("GEMINI_CLI_HOME") or journal.home_in(env)
        roots, cwd = Path(home).glob(".gemini/tmp/*/.project_root"), os.path.normcase(process.cwd())
        # On Windows it writes the folder in lower case.
        projects = [root.parent for root in roots if os.path.normcase(root.read_text("utf-8").strip()) == cwd]
        paths = [path for project in projects for path in project.glob("chats/session-*.jsonl")]
        if not self.sent:
            logs = [log for log in map(_log, paths) if log.conversation == self.conversation_of(process)]
        else:  # a file's time is kept by a coarser clock
            logs = [_log(path) for path in paths if path.stat().st_mtime >= self.since - 1 and self._has_prompt(path)]
        return self.pick(logs) if projects else Progress.NO_LOG

    def _has_prompt(self, path: Path) -> bool:
        prompts = (_prompt(record) for record in journal.records_since(path, self.since))
        return any(prompt and journal.is_same_prompt(self.sent[0], prompt) for prompt in prompts)

    def translate(self, record: Record) -> Iterator[Entry]:
        kind, text = record.get("type"), text_of(record.get("content"))
        if prompt := _prompt(record):
            yield journal.Prompt(prompt)
        elif kind == "gemini":
            yield from _of_model(record, text)
        elif kind == "error":
            yield journal.failure(text)
        elif kind == "info" and text.startswith("Request cancelled"):
            yield Ended("interrupted", "interrupted")

    def could_be_asked(self, call: Called, asked: Asked) -> bool:
        is_shell = asked.question == "Allow execution of [Shell]?"
        if (call.name == "run_shell_command", call.name == "ask_user") != (is_shell, asked.kind == "question"):
            return False
        if asked.question == "Apply this change?":
            return call.name in ("write_file", "replace") and asked.may_name(_FILE, call.input["file_path"])
        return not is_shell or asked.may_show(_COMMAND, call.input["command"])


def _log(path: Path) -> Log:
    with path.open("rb") as file:
        return Log(json.loads(file.readline())["sessionId"], path)


def _prompt(record: Record) -> str:
    text = text_of(record["content"]) if record.get("type") == "user" else ""
    return "" if text.startswith(("<session_context>", "System: Please continue")) else text


def _of_model(record: Record, text: str) -> Iterator[Entry]:
    """A message is written again whenever one of its tool calls gets further."""
    if tokens := record.get("tokens"):
        yield journal.Used(record["id"], tokens["input"], tokens["output"] + tokens["thoughts"], tokens["cached"])
    yield journal.Said(text, record["id"])
    for call in record.get("toolCalls", ()):
        yield Called(call["id"], call["name"], call["args"])
        if call["status"] in ("success", "error", "cancelled"):
            told = [
                part["functionResponse"]["response"] for part in call.get("result") or () if "functionResponse" in part
            ]
            output = "".join(each.get("output") or each.get("error") or "" for each in told)
            yield journal.Returned(call["id"], output, call["status"] == "success")
    if text and not record.get("toolCalls"):
        yield Ended()
