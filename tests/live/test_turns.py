"""One suite for all seven agents. Each is slow to start, so a test is several turns."""

import json
import logging
import re
import subprocess
import sys
from pathlib import Path

import pytest

import repldrive as rd
from repldrive.vt.screen import Screen
from tests.live.dialects import INPUT_TOKENS, OUTPUT_TOKENS, ToolCall
from tests.live.mock_model import FAILURES, long_answer
from tests.live.prompts import PROMPTS
from tests.live.sandbox import AGENTS

pytestmark = pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.xdist_group(f"{name} turns")) for name in AGENTS]
)

#: Seconds for a turn, with the start before it.
TIMEOUT = 30
YES = {"codex": "Yes, proceed", "gemini": "Allow once", "opencode": "Allow once", "qwen": "Yes, allow once"}
NO = {"opencode": "Reject"}
START_UP = {
    "claude": ["trust", "api-key"],
    "gemini": ["trust", "api-key", "api-key"],
    "opencode": [],
    "aider": ["setup", "setup"],
}
LOOK_ALIKES = """\
Trust this folder?

❯ 1. Yes
  2. No

esc to interrupt

△ Permission required

Run shell command? (Y)es/(N)o [Yes]:

```
# code
```"""


@pytest.fixture
def agent(repldrive, installations, model, name):
    def start(launcher="direct", files=None, known=True, **options):
        installed = installations(name)
        start.options = start.options or installed.options(model, files, known=known)
        return repldrive.new(name, [*installed.launchers[launcher], *installed.asking], **start.options, **options)

    start.options = None
    return start


@pytest.fixture
def no_reports(monkeypatch):
    """As with older versions: the query of OSC 7501 goes unanswered, and nothing is reported."""
    reply = Screen.write_process_input
    monkeypatch.setattr(Screen, "write_process_input", lambda screen, text: "7501" in text or reply(screen, text))
    monkeypatch.setattr("repldrive.vt.osc.parse_report", lambda *_: None)


def command_of(tool):
    return tool.input.get("command") or tool.input["cmd"]


def test_from_a_first_start_behind_a_script_prompts_and_answers_are_exact(agent, model, name, caplog):
    caplog.set_level(logging.INFO, "repldrive")
    session = agent("script", known=False, **{"profile": "aider"} if name == "aider" else {})
    result = session.run("LONG 300", timeout=TIMEOUT)
    assert (result.output, result.ok, result.truncated, result.exit_code) == (long_answer(300), True, False, None)
    assert re.findall(r"the (\S+) dialog", "\n".join(caplog.messages)) == START_UP.get(name, ["trust"])
    assert (session.info().profile, session.info().conversation_id) == (name, result.conversation_id)
    assert result.messages == [rd.Message("user", "LONG 300"), rd.Message("assistant", long_answer(300))]
    assert (result.usage, result.tool_calls) == (None if name == "aider" else rd.Usage(INPUT_TOKENS, OUTPUT_TOKENS), [])
    model.script = [[LOOK_ALIKES]]
    assert (session.run("SCRIPT", timeout=TIMEOUT).output, session.info().phase) == (LOOK_ALIKES, "ready")
    del model.prompts[:]
    # In Gemini CLI and its fork, the time grows with the square of a line's length.
    prompts = [prompt.replace("0 ", "0\n") if name in ("gemini", "qwen") else prompt for prompt in PROMPTS.values()]
    for number, prompt in enumerate(prompts, 1):
        assert session.run(prompt, timeout=180).output == f"Reply number {number}."
    assert [prompt.rstrip(" ") if name == "opencode" else prompt for prompt in model.prompts] == prompts


def test_stalls_errors_commands_and_interrupts(agent, model, name):
    session = agent()
    session.wait_for_ready()
    stall(session, model)
    for status, kind in ((400, "api"), (401, "auth")):
        result = session.run(f"FAIL {status}", timeout=TIMEOUT)
        assert (result.ok, result.error_kind) == (False, kind)
        assert FAILURES[status] in result.error or (name, status) == ("copilot", 401)
    result = session.run("/new" if name == "opencode" else "/clear", timeout=TIMEOUT)
    said = {"aider": ["All cha"], "copilot": ["Started", ""]}.get(name, [""])  # Copilot does not always say it
    assert (result.ok, result.output[:7] in said) == (True, True)
    if name not in ("gemini", "opencode"):  # which take it for a prompt
        assert "/nonesuch" in session.run("/nonesuch", timeout=TIMEOUT).error
    turn = session.submit("SLOW")
    session.wait_for("The first half.", anywhere=True) if name != "aider" else session.wait_for("The first half.")
    session.interrupt()
    assert (turn.result(timeout=30).ok, turn.result().error_kind) == (False, "interrupted")
    for draft in ("/c", "a\n\nb") if name != "aider" else ():  # twice in a row, which with Ctrl-C would quit
        session.paste(draft)
        session.wait_for_quiet(0.5)
        session.interrupt()
    assert session.run("SAY after", timeout=TIMEOUT).output == "AFTER"


def stall(session, model):
    turn = session.submit("SLOW")
    session.wait_for("The first half.")
    with pytest.raises(rd.WaitTimeoutError, match="no progress") as caught:
        turn.result(timeout=20, stall_timeout=2.5)  # longer than the silence that would otherwise be taken for the end
    assert caught.value.output == "The first half."
    follow_up = session.submit("SAY next")
    model.go_on.set()
    assert (follow_up.result(30).output, turn.result().output) == ("NEXT", "The first half.\n\nThe second half.")
    model.go_on.clear()


def permissions(session, model, name):
    project, yes, no = Path(session.info().cwd), YES.get(name, "Yes"), NO.get(name, "No")
    with pytest.raises(rd.BlockedError) as caught:
        session.run("TOOL touch one", timeout=TIMEOUT)
    assert (caught.value.dialog.kind, len(caught.value.dialog.options) > 2) == ("permission", True)
    for submit in (session.run, session.send_command):
        with pytest.raises(rd.BlockedError, match="Nothing was written"):
            submit("y" if name == "aider" else "1")
    assert not (project / "one").exists()
    session.choose(yes)
    assert session.finish(timeout=TIMEOUT).ok
    assert session.run("TOOL touch two", answers={"touch": yes}, timeout=TIMEOUT).ok
    with pytest.raises(rd.BlockedError):
        session.run("TOOL touch three", timeout=TIMEOUT)
    session.interrupt()
    assert not session.finish(timeout=TIMEOUT).ok
    refused = session.run("TOOL touch four", on_dialog=lambda _: no, timeout=TIMEOUT)
    assert name == "aider" or refused.error_kind == "refused" or refused.messages is None
    assert session.run("TOOL touch five", on_dialog=lambda _: rd.Choice(no, text="/use make"), timeout=TIMEOUT).ok
    assert "/use make" in json.dumps(model.request)
    assert {path.name for path in project.glob("[!.]*")} - {"private.txt"} == {"one", "two"}
    return caught.value.dialog


def test_permissions_and_literal_text(agent, model, name):
    session = agent(files={"project/private.txt": "classified"})
    session.wait_for_ready()
    dialog = permissions(session, model, name)
    assert dialog.tool is None if name == "aider" else command_of(dialog.tool) == "touch one"
    texts = [
        "/clear",
        " /clear",
        "\n/clear",
        "!touch six",
        "exit",
        "see @private.txt now",
        "ends with @priv",
        "ends with \\",
    ]
    for text in texts:
        assert session.run(text, literal=True, timeout=TIMEOUT, answers={"Add file": "No"}).output.startswith(
            "Reply number"
        )
        assert text.strip() in model.prompts[-1].replace("\\@", "@")
    assert "classified" not in json.dumps(model.request)
    assert not Path(session.info().cwd, "six").exists()


def test_of_parallel_calls_the_one_that_is_shown_is_the_one_that_is_answered(agent, model, name):
    if name == "aider":
        pytest.skip("it offers the model no tools")
    session, asked = agent(), []
    # One begins as another does, and one has another's text in it.
    commands = ["touch a", "touch ab", "touch c # touch a"]

    def policy(dialog):
        asked.append(command_of(dialog.tool))
        return YES.get(name, "Yes")

    def all_but_the_last(dialog):
        """In some agents, a refusal ends all that are waiting."""
        answer = policy(dialog)
        return answer if len(asked) < len(commands) else NO.get(name, "No")

    result = session.run("TOOL " + " AND ".join(commands), on_dialog=all_but_the_last, timeout=TIMEOUT)
    assert sorted(asked) == commands
    assert [command_of(call) for call in result.tool_calls] == commands
    assert not next(call for call in result.tool_calls if command_of(call) == asked[-1]).ok
    assert {path.name for path in Path(session.info().cwd).glob("[!.]*")} == {each.split()[1] for each in asked[:-1]}
    if name in WRITE:
        path = str(Path(session.info().cwd, "notes.txt"))
        model.script = [WRITE[name](path, "one\ntwo\n")]
        tools = []
        result = session.run(
            "SCRIPT", on_dialog=lambda dialog: tools.append(dialog.tool) or YES.get(name, "Yes"), timeout=TIMEOUT
        )
        assert {path, "one\ntwo\n"} == set(tools[0].input.values())
        assert (result.tool_calls[0].ok, result.usage.output_tokens) == (True, 2 * OUTPUT_TOKENS)


WRITE = {
    "claude": lambda path, text: ToolCall(name="Write", arguments={"file_path": path, "content": text}),
    "gemini": lambda path, text: ToolCall(name="write_file", arguments={"file_path": path, "content": text}),
    "qwen": lambda path, text: ToolCall(name="write_file", arguments={"file_path": path, "content": text}),
    "opencode": lambda path, text: ToolCall(name="write", arguments={"filePath": path, "content": text}),
    "copilot": lambda path, text: ToolCall(name="create", arguments={"path": path, "file_text": text}),
}


def questionnaire(name):
    """Three pages, in each agent's own terms. The second has checkboxes, where the agent has those."""
    options = [{"label": label, "description": "a database"} for label in ("Postgres", "SQLite", "Redis")]
    pages = [{"question": f"{word}?", "header": word, "options": options} for word in ("First", "Second", "Third")]
    if name == "copilot":
        fields = {
            page["header"]: {"type": "string", "title": page["question"], "enum": ["Postgres", "SQLite"]}
            for page in pages
        }
        del fields["Second"]["enum"]
        return ToolCall(name="ask_user", arguments={"message": "Tell me.", "requestedSchema": {"properties": fields}})
    tool, several, more = {
        "claude": ("AskUserQuestion", "multiSelect", {}),
        "qwen": ("ask_user_question", "multiSelect", {}),
        "gemini": ("ask_user", "multiSelect", {"type": "choice"}),
        "opencode": ("question", "multiple", {}),
        "codex": ("request_user_input", None, {}),
    }[name]
    extras = [{several: page is pages[1]} if several else {"id": page["header"]} for page in pages]
    return ToolCall(
        name=tool, arguments={"questions": [page | more | extra for page, extra in zip(pages, extras, strict=True)]}
    )


def test_a_question_with_several_pages_and_free_text_is_answered(agent, model, name):
    if name == "aider":
        pytest.skip("it offers the model no tools")
    session, dialogs = agent(), []
    if name == "codex":  # which asks only then
        session.run("/plan", timeout=TIMEOUT)
    second = {"codex": "Redis", "copilot": "Redis"}.get(name, ["Postgres", "Redis"])
    answers = ["SQLite", second, rd.Choice(text="1 of my own")]

    def answer(dialog):
        dialogs.append(dialog)
        return answers.pop(0) if answers else ""  # the last page only submits

    model.script = [questionnaire(name)]
    result = session.run("SCRIPT", on_dialog=answer, timeout=TIMEOUT)
    assert {(dialog.kind, dialog.tool and dialog.tool.name) for dialog in dialogs} == {
        ("question", result.tool_calls[0].name)
    }, dialogs[-1]
    told = result.tool_calls[0].output
    assert re.search(
        r"(?s)SQLite.*Redis.*1 of my own", str(sorted(json.loads(told)["answers"].items())) if name == "codex" else told
    )
    assert result.output == "The tool has answered."


def test_a_conversation_is_resumed_after_a_kill_and_an_unknown_one_is_refused(agent, repldrive, name):
    session = agent()
    conversation = session.run("SAY apple", timeout=TIMEOUT).conversation_id
    session.kill()
    session = agent(resume=conversation)
    result = session.run("RECALL", timeout=TIMEOUT)
    assert (result.output, result.conversation_id) == ("apple", conversation)
    session.kill()
    with pytest.raises(rd.NotReadyError, match="has not resumed"):
        agent(resume=conversation[:-4] + "0000")
    assert repldrive.list_sessions() == []


def test_the_screen_rules_alone_are_enough(agent, model, name, no_reports):
    session = agent(known=False, profile=rd.Profile(extends=name, journal="none"))
    result = session.run("LONG 300", timeout=TIMEOUT)
    assert "OSC" not in result.evidence
    assert "as drawn on the screen" in result.evidence
    whole = long_answer(300).replace("**", "")
    assert result.output.split() == whole.split()[-len(result.output.split()) :] and len(result.output) > 500
    assert result.truncated == (result.output.split() != whole.split())
    assert (result.messages, result.tool_calls, result.usage, result.conversation_id) == (None,) * 4
    for _ in range(3):
        result = session.run("SAY same", timeout=TIMEOUT)
        assert (result.output, result.truncated) == ("SAME", False)
    stall(session, model)
    result = session.run("FAIL 400", timeout=TIMEOUT)
    assert (result.ok, FAILURES[400] in result.error) == (False, True)
    assert session.run("/new" if name == "opencode" else "/clear", timeout=TIMEOUT).ok
    assert permissions(session, model, name).tool is None


def test_ask_and_doctor(installations, model, name):
    installed = installations(name)
    options = installed.options(model, known=True)

    def command(*arguments):
        argv = [sys.executable, "-m", "repldrive", *arguments, "--", installed.program]
        return subprocess.run(argv, cwd=options["cwd"], env=options["env"], capture_output=True, text=True)

    report = json.loads(command("doctor", "--json", "--timeout", "60").stdout)
    assert (report["ok"], model.prompts) == (True, []), report
    done = command("ask", "--json", "--timeout", "90", "-p", "SAY pear", "-p", "FAIL 400")
    answer, failure = map(json.loads, done.stdout.splitlines())
    assert (answer["messages"][-1], failure["error_kind"]) == ({"role": "assistant", "text": "PEAR"}, "api")
    assert (done.returncode, FAILURES[400] in done.stderr) == (1, True)
    assert command("ask", "--resume", answer["conversation_id"], "--timeout", "90", "-p", "RECALL").stdout == "pear\n"
