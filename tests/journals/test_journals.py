"""Logs as the agents write them, around a real process. tests/live checks that they still do."""

import json
import os
import subprocess
import time
from datetime import UTC, datetime

import pytest

from repldrive.programs import registry
from repldrive.programs.journal import Logged, Progress

NOW = time.time() - 10


def write(path, records, when=NOW + 1):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        for item in records:
            print(json.dumps({"timestamp": datetime.fromtimestamp(when, UTC).isoformat(), **item}), file=file)


@pytest.fixture
def process(tmp_path):
    """A running process, with its own home, that keeps a file open."""
    started = []

    def start(output=os.devnull, **env):
        with open(output, "a") as file:
            argv = ["sh", "-c", "echo >&2; read _"]
            env = {"HOME": tmp_path, **env}
            started.append(subprocess.Popen(argv, cwd=tmp_path, env=env, stdin=-1, stdout=file, stderr=-1))
        started[-1].stderr.readline()
        return started[-1].pid

    yield start
    for child in started:
        child.communicate()


def user(content, **fields):
    return {"type": "user", "message": {"content": content}, **fields}


def assistant(text, stop="end_turn", **fields):
    return {"type": "assistant", "message": {"content": [{"text": text}], "stop_reason": stop}, **fields}


@pytest.fixture
def claude(tmp_path, process):
    def read(records, **env):
        pid, log = process(**env), tmp_path / ".claude/projects/p/id.jsonl"
        (tmp_path / ".claude/sessions").mkdir(parents=True, exist_ok=True)
        (tmp_path / f".claude/sessions/{pid}.json").write_text('{"sessionId": "id"}')
        log.unlink(missing_ok=True)
        write(log, [user("before"), assistant("old " * 100)], NOW - 1)
        write(log, records)
        with log.open("a") as file:
            file.write('{"type": "assis')
        return registry.built_in().journal("claude")(pid, NOW, "q").read()

    return read


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([], Progress.NOT_BEGUN),
        ([assistant("of the turn before")], Progress.NOT_BEGUN),
        ([user("q"), assistant("I will look", "tool_use")], Progress.UNFINISHED),
        ([user("q"), assistant("I will look", "tool_use"), user([{}]), assistant("a")], Logged("a")),
        ([user("q"), assistant("a"), assistant("a helper's", isSidechain=True)], Logged("a")),
        ([user("q"), assistant("a", "max_tokens"), user("go on", isMeta=True), assistant("b")], Logged("ab")),
        ([user("q"), assistant("API Error", isApiErrorMessage=True)], Logged("", "API Error")),
        ([user("<local-command-stdout>\x1b[1mdone</local-command-stdout>")], Logged("done")),
        ([user("q"), {"type": "assistant", "message": "a new format"}], Progress.NO_LOG),
    ],
)
def test_claude(claude, monkeypatch, records, expected):
    monkeypatch.setattr("repldrive.programs.journal.FIRST_TAIL", 64)
    assert claude(records) == expected


def test_codex(tmp_path, process):
    log = tmp_path / "rollout-1.jsonl"
    journal = registry.built_in().journal("codex")(process(log), NOW, "q")
    write(log, [{"type": "event_msg", "payload": {"type": "task_started"}}])
    assert journal.read() is Progress.UNFINISHED
    write(log, [{"type": "event_msg", "payload": {"type": "task_complete", "last_agent_message": "a"}}])
    assert journal.read() == Logged("a")


def test_gemini_is_not_read_when_two_logs_could_be_its_own(tmp_path, process):
    project, pid = tmp_path / ".gemini/tmp/p", process()
    for name, prompt in (("1", "mine"), ("2", "theirs"), ("3", "theirs")):
        records = [{"type": "user", "content": [{"text": prompt}]}, {"type": "gemini", "content": name}]
        write(project / f"chats/session-{name}.jsonl", records)
    (project / ".project_root").write_text(str(tmp_path))
    assert registry.built_in().journal("gemini")(pid, NOW, "mine").read() == Logged("1")
    assert registry.built_in().journal("gemini")(pid, NOW, "theirs").read() is Progress.NO_LOG
