"""`run` on the real Claude Code, Codex and Gemini CLI. Each is slow to start, so a test is several turns."""

import json
import logging
import re
import subprocess
import sys
from pathlib import Path

import pytest

import repldrive as rd
from repldrive.vt.screen import Screen
from tests.live.mock_model import FAILURES, long_answer
from tests.live.prompts import PROMPTS
from tests.live.sandbox import AGENTS

pytestmark = pytest.mark.parametrize(
    "name", [pytest.param(name, marks=pytest.mark.xdist_group(f"{name} turns")) for name in AGENTS]
)

ASKS_PERMISSION = {"claude": ["--permission-mode", "default"]}
PERMISSION = {
    "claude": ("Do you want to proceed?", "Yes"),
    "codex": ("Would you like to run", "Yes, proceed"),
    "gemini": ("Allow execution", "Allow once"),
}
START_UP = {"claude": ["trust", "api-key"], "codex": ["trust"], "gemini": ["trust", "api-key", "api-key"]}


@pytest.fixture
def agent(repldrive, installations, model, name):
    def start(launcher="direct", files=None, known=True, **options):
        installed = installations(name)
        argv = [*installed.launchers[launcher], *ASKS_PERMISSION.get(name, [])]
        return repldrive.new(name, argv, **installed.options(model, files, known=known), **options)

    return start


@pytest.fixture
def no_reports(monkeypatch):
    """As with older versions: the query of OSC 7501 goes unanswered, and nothing is reported."""
    reply = Screen.write_process_input
    monkeypatch.setattr(Screen, "write_process_input", lambda screen, text: "7501" in text or reply(screen, text))
    monkeypatch.setattr("repldrive.vt.osc.parse_report", lambda *_: None)


def test_from_a_first_start_behind_a_script_prompts_and_answers_are_exact(agent, model, name, caplog):
    caplog.set_level(logging.INFO, "repldrive")
    session = agent("script", known=False)
    result = session.run("LONG 300")
    assert (result.output, result.ok, result.truncated, result.exit_code) == (long_answer(300), True, False, None)
    assert re.findall(r"the (\S+) dialog", "\n".join(caplog.messages)) == START_UP[name]
    assert session.info().profile == name
    imitation = "Trust this folder?\n\n❯ 1. Yes\n  2. No\n\nesc to interrupt\n\n```\n# code\n```"
    assert session.run("SAY " + imitation.swapcase()).output == imitation
    del model.prompts[:]
    # Gemini CLI's time grows with the square of a line's length.
    prompts = [prompt.replace("0 ", "0\n") if name == "gemini" else prompt for prompt in PROMPTS.values()]
    for number, prompt in enumerate(prompts, 1):
        assert session.run(prompt).output == f"Reply number {number}."
    assert model.prompts == prompts


def test_stalls_errors_commands_and_interrupts(agent, model, name):
    session = agent()
    session.wait_for_ready()
    stall(session, model)
    for status in (400, 401):
        result = session.run(f"FAIL {status}")
        assert (result.ok, FAILURES[status] in result.error) == (False, True)
    assert session.run("/clear").ok
    if name != "gemini":  # which takes it for a prompt
        assert "/nonesuch" in session.run("/nonesuch").error
    session.send_command("SLOW")
    session.wait_for("The first half.")
    session.interrupt()
    assert not session.finish().ok
    for draft in ("/c", "a\n\nb"):  # twice in a row, which with Ctrl-C would quit
        session.paste(draft)
        session.wait_for(draft[-1], anywhere=True)
        session.wait_for_quiet(0.3)
        session.interrupt()
    assert session.run("SAY after").output == "AFTER"


def stall(session, model):
    session.send_command("SLOW")
    session.wait_for("The first half.")
    with pytest.raises(rd.WaitTimeoutError) as caught:
        session.finish(timeout=2.5)  # longer than the silence that would otherwise be taken for the end
    assert caught.value.output == "The first half."
    model.go_on.set()
    assert session.finish().output == "The first half.\n\nThe second half."
    model.go_on.clear()


def permissions(session, name):
    project, (question, yes) = Path(session.info().cwd), PERMISSION[name]
    with pytest.raises(rd.BlockedError) as caught:
        session.run("TOOL touch one")
    assert (caught.value.dialog.kind, len(caught.value.dialog.options) > 2) == ("permission", True)
    with pytest.raises(rd.BlockedError, match="Nothing was written"):
        session.run("1")
    assert not (project / "one").exists()
    session.choose(yes)
    assert session.finish().output == "The tool has answered."
    assert session.run("TOOL touch two", answers={question: yes}).ok
    with pytest.raises(rd.BlockedError):
        session.run("TOOL touch three")
    session.interrupt()
    assert not session.finish().ok
    assert [(project / made).exists() for made in ("one", "two", "three")] == [True, True, False]


def test_permissions_and_literal_text(agent, model, name):
    session = agent(files={"project/private.txt": "classified"})
    session.wait_for_ready()
    permissions(session, name)
    for text in (
        "/clear",
        " /clear",
        "\n/clear",
        "!touch four",
        "exit",
        "see @private.txt now",
        "ends with @priv",
        "ends with \\",
    ):
        assert session.run(text, literal=True).output.startswith("Reply number")
        assert text.strip() in model.prompts[-1].replace("\\@", "@")
    assert "classified" not in json.dumps(model.request)
    assert not Path(session.info().cwd, "four").exists()


def test_the_screen_rules_alone_are_enough(agent, model, name, no_reports):
    session = agent(known=False, profile=rd.Profile(extends=name, journal="none"))
    result = session.run("LONG 300")
    assert "OSC" not in result.evidence
    assert "as drawn on the screen" in result.evidence
    whole = long_answer(300).replace("**", "")
    assert whole.endswith(result.output) and len(result.output) > 500
    assert result.truncated == (result.output != whole)
    for _ in range(3):
        result = session.run("SAY same")
        assert (result.output, result.truncated) == ("SAME", False)
    stall(session, model)
    assert FAILURES[400] in session.run("FAIL 400").error
    assert session.run("/clear").ok
    permissions(session, name)


def test_ask_and_doctor(installations, model, name):
    installed = installations(name)
    options = installed.options(model, known=True)

    def command(*arguments):
        argv = [sys.executable, "-m", "repldrive", *arguments, "--", installed.program]
        return subprocess.run(argv, cwd=options["cwd"], env=options["env"], capture_output=True, text=True)

    report = json.loads(command("doctor", "--json", "--timeout", "60").stdout)
    assert (report["ok"], model.prompts) == (True, []), report
    done = command("ask", "-p", "LONG 300", "-p", "FAIL 400")
    assert (done.stdout, done.returncode) == (long_answer(300) + "\n", 1)
    assert FAILURES[400] in done.stderr
