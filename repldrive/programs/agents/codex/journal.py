"""Codex: it keeps its `rollout-*.jsonl` open."""

from __future__ import annotations

from pathlib import Path

import psutil

from repldrive.programs.journal import Journal, Logged, Progress, Record


class Reader(Journal):
    begins_with_turn = True

    def locate(self, process: psutil.Process) -> Path | Progress:
        paths = [path for file in process.open_files() if (path := Path(file.path)).match("rollout-*.jsonl")]
        # Its helpers have logs too. The conversation's is the one that is written to last.
        return max(paths, key=lambda path: path.stat().st_mtime, default=Progress.NO_LOG)

    def answer(self, records: list[Record]) -> Logged | Progress:
        outcome: Logged | Progress = Progress.NOT_BEGUN
        for event in (record["payload"] for record in records if record.get("type") == "event_msg"):
            if event["type"] == "task_started":
                outcome = Progress.UNFINISHED
            elif outcome is Progress.NOT_BEGUN:
                continue
            elif event["type"] == "task_complete":
                outcome = Logged(event.get("last_agent_message") or "", (event.get("error") or {}).get("message"))
            elif event["type"] == "turn_aborted":
                outcome = Logged("", "interrupted")
        return outcome
