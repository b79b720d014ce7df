"""Whose turn is whose, what the log adds, and an agent that nobody has described. tests/live has the real ones."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

import repldrive as rd
from tests.support import program, python, recorded


@pytest.fixture
def agent(start):
    return lambda *habits, **options: start(program("agent", *habits), **{"rows": 30, "cols": 60, **options})


def let_it_finish(session):
    os.kill(session.pid, signal.SIGUSR1)


def events_of(session, *kinds):
    return [event for event in session.events(timeout=0) if event.kind in kinds]


@pytest.mark.parametrize("habits", [["reports", "logs"], ["logs"], ["reports"]], ids="-".join)
def test_a_prompt_that_the_agent_queues_and_the_one_before_it_get_their_own_answers(agent, habits):
    session = agent(*habits)
    first = session.submit("work")
    session.send_command("say second")
    let_it_finish(session)
    assert (first.result().output, session.finish().output) == ("Finished.", "SECOND")


def test_a_turn_ends_with_its_own_answer_though_a_later_one_is_still_running(agent):
    session = agent("reports", "logs")
    first = session.submit("work")
    session.send_command("tool")
    let_it_finish(session)
    assert first.result(answers={"proceed": "Yes"}).output == "Finished."
    with pytest.raises(rd.BlockedError):
        session.finish()


@pytest.mark.parametrize("habits", [["reports", "logs"], ["reports"]], ids="-".join)
def test_a_persons_turn_in_between_is_not_taken_for_the_programs(agent, habits):
    session = agent(*habits)
    session.send_command("say mine")
    session.wait_for_ready()
    person = session.human()
    person.send_text("say theirs")
    person.send_enter()
    person.wait_for("THEIRS")
    person.hand_back()
    assert (session.finish().output, person.finish().output) == ("MINE", "THEIRS")


def test_while_an_agent_only_draws_it_is_left_unparsed_until_someone_looks_or_it_reports(start, monkeypatch):
    source = """
        import os, signal, tty
        tty.setraw(0)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
        def draw(state, text):
            report = f"\\33]7501;state={state}:app=claude-code\\a" * bool(state)
            os.write(1, f"{report}\\33[H● {text}\\33[K\\r\\n{'─' * 30}\\r\\n❯\\xa0\\r\\n{'─' * 30}".encode())
            signal.sigwait([signal.SIGUSR1])
        draw("working", "one"), draw("", "two"), draw("done", "three")
    """
    monkeypatch.setattr("repldrive.engine.session.Session._patience", lambda _: 1e9)
    session = start(python(source))
    session.wait_for("one")
    before = session.info()
    let_it_finish(session)
    while session.info().last_output_at == before.last_output_at:
        pass
    assert (before.phase, session.capture()[:5]) == ("busy", "● two")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(session.wait_for_ready)
        let_it_finish(session)
        waiting.result()


def test_a_result_and_the_events_have_what_the_log_tells(agent):
    session, tool = agent("reports", "logs"), rd.Tool("Bash", {"command": "touch made"})
    result = session.run("tool", on_dialog=lambda dialog: "Yes" if dialog.tool == tool else None)
    assert result.messages == [rd.Message("user", "tool"), rd.Message("assistant", "Approved.")]
    assert (result.tool_calls, result.usage) == ([rd.ToolCall(tool.name, tool.input, "", True)], rd.Usage(20, 4))
    assert (result.error_kind, result.conversation_id) == (None, session.info().conversation_id)
    told = events_of(session, "turn_started", "message", "tool_call", "tool_result", "turn_ended")
    assert [each.kind for each in told] == "turn_started message tool_call tool_result message turn_ended".split()
    assert [each.dialog.tool for each in events_of(session, "dialog")] == [tool]
    assert session.run("fail").error_kind == "api"


def test_with_only_the_screen_nothing_is_made_up(agent):
    session, tools = agent("reports"), []
    result = session.run("tool", on_dialog=lambda dialog: tools.append(dialog.tool) or "Yes")
    assert (tools, result.messages, result.tool_calls, result.usage, result.conversation_id) == ([None], *[None] * 4)
    assert "own log cannot be read" in result.evidence


def test_a_refusal_ends_the_turn_unless_it_has_a_text(agent):
    session = agent("reports", "logs")
    assert session.run("tool", answers={"proceed": "No"}).error_kind == "refused"
    result = session.run("tool", answers={"proceed": rd.Choice("No", text="say use make")})
    assert (result.output, result.ok, [call.ok for call in result.tool_calls]) == ("USE MAKE", True, [False])
    with pytest.raises(rd.BlockedError):
        session.run("tool")
    with pytest.raises(rd.InputError, match="takes no text"):
        session.choose("Yes", text="say why")
    session.choose(text="say no")
    session.wait_for("NO")
    assert [message.text for message in session.finish().messages] == ["tool", "say no", "NO"]


def test_a_reader_of_events_is_told_of_a_turn_that_nobody_waits_for(agent):
    session = agent("reports", "logs")
    with ThreadPoolExecutor() as pool:
        ended = pool.submit(next, (event for event in session.events(timeout=30) if event.kind == "turn_ended"))
        session.send_command("say alone")
        assert ended.result().result.output == session.finish().output == "ALONE"


def test_a_conversation_is_resumed_or_the_start_fails(agent, repldrive):
    with agent("reports", "logs") as session:
        conversation = session.run("say one").conversation_id
    with agent("reports", "logs", profile="claude", resume=conversation) as session:
        assert session.run("say two").conversation_id == conversation
    with pytest.raises(rd.NotReadyError, match=r"(?s)has not resumed.*No conversation found"):
        agent("reports", "logs", profile="claude", resume="nonesuch")
    for options, problem in (({}, "name that with profile="), ({"resume": "--yolo"}, "must be a conversation_id")):
        with pytest.raises(rd.InputError, match=problem):
            agent(**{"resume": conversation, **options})
    assert repldrive.list_sessions() == []


@recorded
def test_a_launcher_that_drops_the_argument_starts_no_fresh_conversation(agent, start, repldrive):
    with agent("reports", "logs") as session:
        conversation = session.run("say one").conversation_id
    launcher = python("import os, sys; os.execv(sys.argv[1], sys.argv[1:5])", *program("agent", "reports", "logs"))
    with pytest.raises(rd.NotReadyError, match="has not resumed"):
        start(launcher, profile="claude", resume=conversation)
    assert repldrive.list_sessions() == []


def test_an_undescribed_agent_that_reports_is_driven_by_its_box(agent):
    session = agent("stranger", "reports")
    results = [session.run(text) for text in ("say two\nlines", "say two\nlines", "fail")]
    assert [(each.output, each.ok) for each in results] == [
        *[("● TWO\n  LINES", True)] * 2,
        ("∷ API Error: 500", False),
    ]
    assert session.info().profile == "generic"


@recorded
@pytest.mark.parametrize("habit", ["covering", "inline", "wordy"])
def test_an_undescribed_agent_is_waited_for_and_no_prompt_approves_anything(agent, habit):
    session = agent("stranger", habit)
    with pytest.raises(rd.WaitTimeoutError):
        session.run("work", timeout=6)
    let_it_finish(session)
    result = session.finish()
    assert (result.output, result.ok, result.certainty) == ("● Finished.", None, "guessed")
    with pytest.raises(rd.NotSubmittedError):
        session.run("drop")
    for text in ("tool", "go on"):
        with pytest.raises(rd.BlockedError):
            session.run(text)
    assert "Approved" not in session.capture()


@recorded
def test_a_program_that_has_drawn_nothing_yet_is_still_loading(start):
    source = """
        import os, select, sys, tty
        tty.setraw(0)
        os.write(1, b"\\33[?1049h\\33[?25l")
        select.select([0], [], [], 3)
        os.execv(sys.argv[1], sys.argv[1:])
    """
    assert start(python(source, *program("agent"))).run("say hi").output == "HI"


def test_a_pause_between_other_work_and_the_turn_is_no_empty_answer(agent):
    assert agent().run("load").output == "Loaded."
