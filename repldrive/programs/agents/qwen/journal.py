"""Qwen Code: `sessions/PID.json` names the conversation, and `projects/*/chats/ID.jsonl` holds it."""

from __future__ import annotations

import glob
import json
from collections.abc import Iterator

import psutil

from repldrive.programs import journal
from repldrive.programs.journal import Asked, Called, Ended, Entry, Log, Progress, Record, text_of

# Under the heading of the call that is being asked about, which has an arrow.
_COMMAND = r"^  \? Shell .*←\n(?:    .*\n)*\n((?:(?:     .*)?\n)+?)\n   Allow execution of"
_FILE = r"^  \? \w+ (.*←(?:\n    .*)*)"


class Reader(journal.LineJournal):
    hidden_helpers = ("agent", "task")

    def locate(self, process: psutil.Process) -> Log | Progress:
        folder = journal.config_folder(process, "QWEN_HOME", ".qwen")
        conversation = json.loads((folder / "sessions" / f"{process.pid}.json").read_bytes())["sessionId"]
        paths = folder.glob(f"projects/*/chats/{glob.escape(conversation)}.jsonl")
        return next((Log(conversation, path) for path in paths), Progress.NOT_BEGUN)

    def translate(self, record: Record) -> Iterator[Entry]:
        match record:
            case {"type": "user", "message": {"parts": parts}}:
                self._has_response = False
                is_typed = record.get("provenance", "real_user") == "real_user"
                is_absorbed = record.get("subtype") == "mid_turn_user_message"
                yield journal.Prompt(text_of(parts), is_absorbed) if is_typed else journal.Notified()
            case {"systemPayload": {"uiEvent": {"prompt_id": str(request)} as event}} if "########" in request:
                yield from self._of_request(event)
            case {"type": "assistant", "message": {"parts": parts}}:
                yield journal.Said(text_of(parts))
                calls = [part["functionCall"] for part in parts if "functionCall" in part]
                yield from (Called(call["id"], call["name"], call["args"]) for call in calls)
                if not calls:  # of an interrupt it logs nothing, but that the request never ended
                    yield (
                        Ended()
                        if self._has_response or "usageMetadata" in record
                        else Ended("interrupted", "interrupted")
                    )
            case {"type": "tool_result", "message": {"parts": [{"functionResponse": told}, *_]}, "toolCallResult": how}:
                self._has_response, response = False, told["response"]
                yield journal.Returned(
                    told["id"], response.get("output") or response.get("error") or "", how["status"] == "success"
                )
                if how["status"] == "cancelled":
                    yield Ended("a tool call was refused or interrupted", "refused")

    _has_response = False

    def _of_request(self, event: Record) -> Iterator[Entry]:
        if event["event.name"] == "qwen-code.api_response":
            self._has_response = True
            tokens = (event[f"{kind}_token_count"] for kind in ("input", "output", "cached_content"))
            yield journal.Used(event["response_id"], *tokens)
        elif event["event.name"] == "qwen-code.api_error":
            yield journal.Notified()  # an earlier one has been retried
            yield journal.failure(event["error_message"], event.get("status_code"), otherwise="api")

    def could_be_asked(self, call: Called, asked: Asked) -> bool:
        is_shell = asked.question.startswith("Allow execution of: ")
        if (call.name == "ask_user_question") != (asked.kind == "question") or (
            is_shell and "command" not in call.input
        ):
            return False
        if asked.question == "Apply this change?":
            return call.name in ("write_file", "edit") and asked.may_name(_FILE, call.input["file_path"])
        return "command" not in call.input or asked.may_show(_COMMAND, call.input["command"])
