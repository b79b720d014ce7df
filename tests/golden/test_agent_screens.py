"""The profiles' screen rules, on screens of the real agents. scripts/record_agents.py records them."""

import os
import signal
from pathlib import Path

import pytest

import repldrive as rd
from tests.live.mock_model import FAILURES, long_answer
from tests.support import program

pytestmark = pytest.mark.parametrize("name", ["claude", "codex", "gemini"])


@pytest.fixture
def play(start, name):
    recording = Path(__file__).parent / "agents" / f"{name}.cast"
    return lambda *screens, **options: start(program("screens", recording, *screens), rows=30, cols=100, **options)


@pytest.fixture
def turn(play, name):
    def take(kind, prompt):
        session = play(*(f"{kind}: {step}" for step in ("ready", "draft", "busy", "end")), profile=name)
        session.wait_for_ready()
        session.send_command(prompt)
        assert session.info().phase == "busy"
        os.kill(session.pid, signal.SIGUSR1)
        return session

    return take


def test_it_is_known_by_its_screen(play, name):
    session = play("answer: ready")
    session.wait_for_ready()
    assert (session.info().profile, session.info().phase) == (name, "ready")


def test_it_is_known_by_its_trust_dialog(play, name):
    session = play("trust")
    with pytest.raises(rd.NotReadyError):
        session.wait_for_ready(dismiss=False)
    assert (session.info().profile, session.dialog.kind) == (name, "trust")


def test_an_answer(turn):
    result = turn("answer", "SAY two\n\nparts").finish()
    assert (result.output, result.ok, result.truncated) == ("TWO\n\nPARTS", True, False)
    assert result.evidence.endswith("as drawn on the screen")


def test_an_answer_that_is_taller_than_the_screen(turn, name):
    result, whole = turn("long", "LONG 60").finish(), long_answer(60).replace("**", "")
    assert whole.endswith("\n" + result.output) if result.truncated else result.output == whole
    assert result.truncated == (name != "gemini")  # which scrolls into the history


def test_an_error(turn):
    result = turn("error", "FAIL 400").finish()
    assert (result.output, result.ok, FAILURES[400] in result.error) == ("", False, True)


def test_a_permission(turn):
    with pytest.raises(rd.BlockedError) as caught:
        turn("permission", "TOOL touch made").finish()
    dialog = caught.value.dialog
    assert (dialog.kind, dialog.selected, dialog.options[-1][:2]) == ("permission", dialog.options[0], "No")
    assert "touch made" in dialog.text
