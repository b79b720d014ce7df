"""Claude Code: `sessions/PID.json` names the conversation, and `projects/*/ID.jsonl` holds it."""

from __future__ import annotations

import glob
import json
import re
from pathlib import Path

import psutil

from repldrive.programs.journal import Journal, Logged, Progress, Record, config_folder, text_of

_COMMAND_OUTPUT = re.compile(r"(?s)<local-command-(stdout|stderr)>(.*)</local-command-\1>")
_STYLE = re.compile(r"\x1b\[[\d;]*m")


class Reader(Journal):
    def locate(self, process: psutil.Process) -> Path | Progress:
        folder = config_folder(process, "CLAUDE_CONFIG_DIR", ".claude")
        conversation = json.loads((folder / "sessions" / f"{process.pid}.json").read_bytes())["sessionId"]
        return next(folder.glob(f"projects/*/{glob.escape(conversation)}.jsonl"), Progress.NOT_BEGUN)

    def answer(self, records: list[Record]) -> Logged | Progress:
        outcome: Logged | Progress = Progress.NOT_BEGUN
        said: list[str] = []
        for record in records:
            if record.get("isSidechain"):
                continue
            kind, message = record.get("type"), record.get("message", {})
            text = text_of(message.get("content", record.get("content")))
            if kind in ("user", "system") and (printed := _COMMAND_OUTPUT.fullmatch(text)):
                text = _STYLE.sub("", printed[2])
                outcome = Logged(text, text if printed[1] == "stderr" else None)
            elif kind == "system" and text.startswith("Unknown command"):
                outcome = Logged("", text)
            elif kind == "user" and text.startswith("[Request interrupted"):
                outcome = Logged("".join(said), "a tool call was refused or " * ("tool use" in text) + "interrupted")
            elif kind == "user":  # the prompt, or a tool's result; the answer is what follows the last of them
                outcome, said = Progress.UNFINISHED, said if record.get("isMeta") else []
            elif outcome is Progress.NOT_BEGUN:
                continue
            elif record.get("isApiErrorMessage"):
                outcome = Logged("".join(said), text)
            elif kind == "assistant":
                said.append(text)
                is_last = text and message.get("stop_reason") not in (None, "tool_use")
                outcome = Logged("".join(said)) if is_last else Progress.UNFINISHED
            elif record.get("subtype") == "turn_duration" and outcome is Progress.UNFINISHED:
                outcome = Logged("".join(said))
        return outcome
