"""Gemini CLI: `tmp/PROJECT/chats/session-*.jsonl`. Nothing ties a file to a process but its folder and the prompt."""

from __future__ import annotations

from pathlib import Path

import psutil

from repldrive.programs.journal import Journal, Logged, Progress, Record, records_since, text_of

#: Characters of the prompt by which its record is known.
PROBE = 200


class Reader(Journal):
    def locate(self, process: psutil.Process) -> Path | Progress:
        env = process.environ()
        home = env.get("GEMINI_CLI_HOME") or env.get("HOME") or env.get("USERPROFILE")
        roots = Path(home).glob(".gemini/tmp/*/.project_root") if home else ()
        projects = [root.parent for root in roots if root.read_text().strip() == process.cwd()]
        logs = [
            path
            for project in projects
            for path in project.glob("chats/session-*.jsonl")
            # A file's time is kept by a coarser clock.
            if path.stat().st_mtime >= self.since - 1 and any(map(self._is_prompt, records_since(path, self.since)))
        ]
        if len(logs) == 1:
            return logs[0]
        return Progress.NOT_BEGUN if projects and not logs else Progress.NO_LOG

    def _is_prompt(self, record: Record) -> bool:
        probe = "".join(self.prompt.replace("\\", "").split())[:PROBE]
        return record.get("type") == "user" and probe in "".join(text_of(record["content"]).replace("\\", "").split())

    def answer(self, records: list[Record]) -> Logged | Progress:
        outcome: Logged | Progress = Progress.NOT_BEGUN
        for record in records:
            kind, text = record.get("type"), text_of(record.get("content"))
            if kind == "user":
                outcome = Progress.UNFINISHED
            elif outcome is Progress.NOT_BEGUN:
                continue
            elif kind == "gemini":
                outcome = Logged(text) if text and not record.get("toolCalls") else Progress.UNFINISHED
            elif kind == "error":
                outcome = Logged("", text)
            elif kind == "info" and text.startswith("Request cancelled"):
                outcome = Logged("", "interrupted")
        return outcome
