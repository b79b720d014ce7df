"""Logs as the agents write them, around a real process. tests/live checks that they still do."""

import json
import os
import subprocess
import time
from datetime import UTC, datetime

import pytest

import repldrive as rd
from repldrive.programs import registry
from repldrive.programs.journal import Asked, Progress

NOW = time.time() - 10
RULE, DASHES = "─" * 100, "╌" * 100


def write(path, records, when=NOW + 1):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        for item in records:
            print(json.dumps({"timestamp": datetime.fromtimestamp(when, UTC).isoformat(), **item}), file=file)


def journal_of(name, pid, *sent):
    journal = registry.built_in().journal(name)(pid, NOW)
    journal.sent += sent
    return journal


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
    return {
        "type": "assistant",
        "message": {"content": [{"type": "text", "text": text}], "stop_reason": stop},
        **fields,
    }


def call(id, name, **input):
    return {"type": "assistant", "message": {"content": [{"type": "tool_use", "id": id, "name": name, "input": input}]}}


def returned(id):
    return user([{"type": "tool_result", "tool_use_id": id, "content": "fine"}])


@pytest.fixture
def claude(tmp_path, process):
    def opened(records, *sent):
        pid = process()
        (tmp_path / ".claude/sessions").mkdir(parents=True, exist_ok=True)
        (tmp_path / f".claude/sessions/{pid}.json").write_text('{"sessionId": "id"}')
        write(opened.log, [user("before"), assistant("old " * 100)], NOW - 1)
        write(opened.log, records)
        return journal_of("claude", pid, *sent or ["q"])

    opened.log = tmp_path / ".claude/projects/p/id.jsonl"
    return opened


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([], "not_begun"),
        ([assistant("of the turn before")], "not_begun"),
        ([user("q"), assistant("I will look", "tool_use")], "unfinished"),
        (
            [user("q"), assistant("I will look", "tool_use"), call("1", "Read"), returned("1"), assistant("a")],
            ("a", None),
        ),
        ([user("q"), assistant("one"), assistant("two")], ("one\n\ntwo", None)),
        ([user("q"), assistant("a"), assistant("a helper's", isSidechain=True)], ("a", None)),
        ([user("q"), assistant("waiting"), user("<task>", origin={"kind": "task"}), assistant("a")], ("a", None)),
        ([user("q"), assistant("a", "max_tokens"), user("go on", isMeta=True), assistant("b")], ("ab", None)),
        ([user("q"), assistant("a"), user("another's"), assistant("b")], ("a", None)),
        ([user("q"), user("another's"), assistant("b")], ("", "interrupted")),
        ([user("q"), assistant("Error", isApiErrorMessage=True, apiErrorStatus=429)], ("", "usage_limit")),
        (
            [user("<command-name>/q</command-name>"), user("<local-command-stdout>\x1b[1mok</local-command-stdout>")],
            ("ok", None),
        ),
        ([user("q"), {"type": "assistant", "message": "a new format"}], "no_log"),
    ],
)
def test_claude(claude, monkeypatch, records, expected):
    monkeypatch.setattr("repldrive.programs.journal.lines.FIRST_TAIL", 64)
    journal = claude(records)
    with claude.log.open("a") as file:
        file.write('{"type": "assis')
    logged = journal.answer(0)
    assert ((logged.text, logged.error_kind) if logged.progress is Progress.OVER else logged.progress) == expected


def test_queued_prompts_are_told_apart_even_if_they_are_alike(claude):
    sent = ["say ab", "/help", "say a", "say ab"]
    journal = claude([step for n in (0, 2, 3) for step in (user(sent[n]), assistant(str(n)))], *sent)
    assert [journal.answer(number).text for number in range(4)] == ["0", "", "2", "3"]


def test_a_log_that_is_damaged_or_replaced_in_mid_turn_gives_no_answer_from_what_is_left(claude):
    journal = claude([user("q"), assistant("the first part")])
    assert journal.answer(0).text == "the first part"
    with claude.log.open("a") as file:
        file.write('{"type": "assis\n')
    write(claude.log, [assistant("the last part")])
    assert [journal.answer(0).progress for _ in range(2)] == [Progress.NO_LOG] * 2
    claude.log.write_text("")
    write(claude.log, [assistant("the last part")] * 9)
    assert journal.answer(0).progress is Progress.NOT_BEGUN


def bash_dialog(command, description="Run it", id="1", report=None):
    rows = "\n".join(" " + row for row in command.split("\n"))
    screen = f"{RULE}\n Bash command\n {description}\n{DASHES}\n{rows}\n{DASHES}\n Do you want to proceed?\n ❯ 1. Yes"
    return Asked(id, "permission", screen, 100, "Do you want to proceed?", report)


@pytest.mark.parametrize(
    ("waiting", "shown", "expected"),
    [
        (["touch a", "touch ab"], bash_dialog("touch a"), "touch a"),
        (["touch a", "touch ab"], bash_dialog("touch ab"), "touch ab"),
        (["ls", "rm x"], bash_dialog("rm x", description=f"{DASHES} ls {DASHES}"), "rm x"),
        (["ls", f"rm x\n{DASHES}\nls"], bash_dialog(f"rm x\n{DASHES}\nls"), f"rm x\n{DASHES}\nls"),
        (["ls"], bash_dialog("rm x"), Progress.NOT_BEGUN),
        (["ls"], bash_dialog("ls", report="approve Write: /x"), Progress.NOT_BEGUN),
        (["rm -r a/b", "rm -r a /b"], bash_dialog("rm -r a /b"), Progress.UNFINISHED),
        (["ls", "ls\x1b[8m; rm x"], bash_dialog("ls"), Progress.UNFINISHED),
        (["ls", "ls" + "\n" * 60 + "rm x"], bash_dialog("ls" + "\n" * 9), Progress.UNFINISHED),
        (["(value cannot be shown)", "rm x"], bash_dialog("(value cannot be shown)"), Progress.UNFINISHED),
    ],
)
def test_a_decoy_never_passes_for_the_call_that_is_shown(claude, waiting, shown, expected):
    journal = claude([user("q"), *(call(command, "Bash", command=command) for command in waiting)])
    found = journal.tool_asked_about(shown)
    assert found == (expected if isinstance(expected, Progress) else rd.Tool("Bash", {"command": expected}))


def test_the_next_edit_is_not_taken_for_one_whose_result_the_log_still_lacks(claude):
    journal = claude([user("q"), *(call(text, "Write", file_path="/f", content=text) for text in ("good", "evil"))])
    first, second = (Asked(id, "permission", "", 100, "Do you want to create f?", "approve Write: /f") for id in "12")
    assert journal.tool_asked_about(first).input["content"] == "good"
    assert journal.tool_asked_about(second) is Progress.NOT_BEGUN
    write(claude.log, [returned("good")])
    assert journal.tool_asked_about(second).input["content"] == "evil"


def test_codex_is_read_from_its_own_file_though_a_subagents_is_newer(tmp_path, process):
    def event(kind, **fields):
        return {"type": "event_msg", "payload": {"type": kind, **fields}}

    log, prompt = tmp_path / "rollout-1.jsonl", {"type": "UserMessage", "content": [{"text": "q"}]}
    write(log, [{"payload": {"id": "one", "source": "cli"}}, event("item_completed", item=prompt, turn_id="t")])
    write(helpers := tmp_path / "rollout-2.jsonl", [{"payload": {"id": "two", "source": {"subagent": {}}}}])
    assert journal_of("codex", process(helpers), "q").answer(0).progress is Progress.NO_LOG
    journal = journal_of("codex", process(log), "q")
    assert journal.answer(0).progress is Progress.UNFINISHED
    write(
        log,
        [
            event(
                "task_complete", error={"message": "You’ve hit your usage limit. Try again at May 18th, 2033 3:33 AM."}
            )
        ],
    )
    logged = journal.answer(0)
    assert (logged.conversation, logged.error_kind) == ("one", "usage_limit")
    assert logged.retry_at == datetime(2033, 5, 18, 3, 34).timestamp()


def test_gemini_is_not_read_when_two_logs_could_be_its_own(tmp_path, process):
    project, pid = tmp_path / ".gemini/tmp/p", process()
    for name, prompt in (("1", "mine"), ("2", "theirs"), ("3", "theirs")):
        records = [
            {"sessionId": name},
            {"type": "user", "content": prompt},
            {"type": "gemini", "id": "", "content": name},
        ]
        write(project / f"chats/session-{name}.jsonl", records)
    (project / ".project_root").write_text(str(tmp_path))
    assert journal_of("gemini", pid, "mine").answer(0).text == "1"
    shared = journal_of("gemini", pid, "theirs")
    assert shared.answer(0).progress is Progress.NO_LOG
    shared.conversation = "3"  # as it is known after a turn with a prompt of its own
    assert shared.answer(0).text == "3"
