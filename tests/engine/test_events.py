"""What a reader of events is told. tests/contract has them through a server."""

import pytest

import repldrive as rd
from repldrive.engine.turns import events
from tests.support import BASH


def until(stream, kind, **fields):
    return next(each for each in stream if each.kind == kind and all(getattr(each, k) == v for k, v in fields.items()))


def test_a_session_that_no_call_waits_for_is_followed(bash, gate):
    stream = bash.events(timeout=30)
    until(stream, "phase", phase="ready")
    bash.human().send_text(f"{gate.wait}; read -p 'Name? ' x; echo hi $x\r")
    assert until(stream, "turn_started").text is None  # what a person types may be a secret
    until(stream, "phase", phase="busy")
    gate.open()
    assert until(stream, "dialog").dialog.text == "Name?"
    bash.human().send_command("Ada")
    assert until(stream, "turn_ended").result.output.endswith("hi Ada")


def test_a_reader_who_falls_behind_is_told_and_holds_nothing_up(start, monkeypatch):
    monkeypatch.setattr(events, "KEPT_FOR_SESSION", 10 * events.OVERHEAD)
    session = start(BASH)
    stream = session.events(timeout=0)
    first = next(stream)
    for number in range(20):
        session.run(f"echo {number}")
    gap = until(stream, "gap")
    kept = [event.result.output for event in stream if event.kind == "turn_ended"]
    assert (gap.cursor > first.cursor, kept[-1], "0" in kept) == (True, "19", False)
    assert next(session.events(since=1)).kind == "gap"  # as from a server that has been restarted


def test_a_long_output_is_cut_and_says_so(bash):
    whole = bash.run("seq 50000").output
    event = until(bash.events(timeout=0), "turn_ended")
    assert (event.truncated, event.result.truncated, event.result.output) == (True, True, whole[: events.MAX_TEXT])


def test_what_happens_in_a_sealed_session_is_for_a_person_alone(start, repldrive):
    session = start(BASH, access="sealed")
    session.human().run("echo private")
    assert list(repldrive.events(timeout=0)) == []
    with pytest.raises(rd.SealedError):
        next(session.events())
    assert until(session.human().events(), "turn_ended").result.output == "private"
