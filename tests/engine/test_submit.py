"""Turns that go on by themselves, on shells and REPLs."""

import pytest

import repldrive as rd
from repldrive.engine.turns import jobs
from tests.support import BASH, PYTHON, program


def test_queued_turns_run_in_order_with_nobody_waiting(bash, gate, tmp_path):
    turns = [bash.submit(text) for text in (f"{gate.wait}; echo a", "echo b; false", "echo c > done; echo c")]
    assert ([turn.done for turn in turns], turns[0].session) == ([False] * 3, bash)
    with pytest.raises(rd.WaitTimeoutError, match="still queued") as caught:
        turns[1].result(0)
    assert caught.value.submitted
    gate.open()
    bash.wait_for("c\n$")
    assert [(turn.result().output, turn.result().ok) for turn in reversed(turns)] == [
        ("c", True),
        ("b", False),
        ("a", True),
    ]
    with pytest.raises(rd.CommandError):
        turns[1].result(check=True)


def test_a_text_of_several_lines_goes_in_whole_before_the_next(start):
    session = start(PYTHON)
    first, second = session.submit("x = 1\nx += 1\nx"), session.submit("x * 10")
    assert (second.result().output, first.done, first.result().output) == ("20", True, "2")


def test_a_question_holds_the_queue_and_gets_no_queued_text(bash):
    asking, after = bash.submit("read -p 'Name? ' n; echo [$n]"), bash.submit("echo after")
    assert rd.wait_any([after, asking]) is asking
    for wait in (asking.result, bash.finish):
        with pytest.raises(rd.BlockedError, match="Name"):
            wait()
    bash.send_command("Ada")
    assert (asking.result().output.split()[-1], after.result().output) == ("[Ada]", "after")


def test_answers_come_from_submit_from_result_or_from_a_callback(bash):
    ask = "read -p 'Name? ' n; echo [$n]"
    turns = [bash.submit(ask, answers={"Name": "a"}), bash.submit(ask), bash.submit(ask, on_dialog=lambda _: "c")]
    outputs = [turns[1].result(answers={"Name": "b"}), rd.wait_any(turns[2:]).result(0), turns[0].result()]
    assert [result.output.split()[-1] for result in outputs] == ["[b]", "[c]", "[a]"]


def test_a_label_that_fits_nothing_is_an_error_and_the_turn_goes_on(bash):
    turn = bash.submit(" ".join(program("menu", 0, "Pick?", "red", "blue")))
    with pytest.raises(rd.InputError, match="none of the options"):
        turn.result(answers={"Pick": "green"})
    with pytest.raises(rd.BlockedError):
        turn.result()
    assert not turn.done


def test_as_completed_serves_every_question_while_another_turn_is_slow(start, gate):
    slow, *asking = (start(BASH) for _ in range(3))
    turns = [
        slow.submit(f"{gate.wait}; true"),
        *(each.submit("read -p 'Go? ' x", on_dialog=lambda _: "y") for each in asking),
    ]
    order = []
    for turn in rd.as_completed(turns, timeout=30):
        order.append(turn)
        if len(order) == 2:
            gate.open()
    assert (order[-1], set(order), all(turn.result().ok for turn in turns)) == (turns[0], set(turns), True)


def test_as_completed_yields_a_blocked_turn_again_only_if_it_was_answered(start):
    answered, left = (start(BASH).submit("read -p 'Go? ' x") for _ in range(2))
    seen = []
    for turn in rd.as_completed([answered, left], timeout=30):
        seen.append((turn, turn.done))
        if turn is answered and not turn.done:
            turn.session.send_command("y")
    assert sorted(seen, key=lambda each: (each[0] is left, each[1])) == [
        (answered, False),
        (answered, True),
        (left, False),
    ]


def test_a_queued_turn_can_be_withdrawn_and_an_interrupt_stops_only_the_running_one(bash, gate, tmp_path):
    running, withdrawn, last = (bash.submit(text) for text in (f"echo in; {gate.wait}", "touch never", "echo last"))
    assert (running.cancel(), withdrawn.cancel(), withdrawn.done) == (False, True, True)
    with pytest.raises(rd.NotSubmittedError, match="withdrawn"):
        withdrawn.result()
    bash.wait_for("in\n")
    bash.interrupt()
    assert (running.result().ok, last.result().output, (tmp_path / "never").exists()) == (False, "last", False)


def test_an_exit_ends_every_turn(bash, gate):
    turns = [bash.submit(text) for text in (gate.wait, "echo never")]
    bash.kill()
    for turn in rd.as_completed(turns, timeout=30):
        with pytest.raises(rd.ExitedError):
            turn.result()
    with pytest.raises(rd.ExitedError):
        bash.submit("echo late")


def test_what_submit_raises_is_not_left_in_the_queue(start, tmp_path):
    session = start(program("menu", 0, "Pick?", "red", "blue"))
    with pytest.raises(rd.BlockedError, match="Nothing was written"):
        session.submit("hello")
    session.choose("red")
    assert session.run("next").output == "got next"


@pytest.mark.parametrize("argv", [BASH, PYTHON], ids=["bash", "python"])
def test_a_persons_command_is_not_in_the_programs_result(start, argv):
    session = start(argv)
    echo = "echo $(({}))" if argv is BASH else "{}"
    session.send_command(echo.format("6 * 7"))
    session.wait_for_ready()
    assert session.human().run(echo.format("5 * 5")).output == "25"
    session.human().hand_back()
    assert session.finish().output == "42"


def test_a_turn_waits_for_a_person_who_has_the_keyboard(bash):
    person = bash.human()
    person.take_over(lease=60)
    first, second = bash.submit("read -p 'Go? ' x", answers={"Go": "y"}), bash.submit("echo two")
    assert [each.action for each in person.queued()] == ["submit"]
    person.hand_back()
    assert (first.result().ok, second.result().output) == (True, "two")


def test_a_result_outlives_what_the_engine_keeps(bash, monkeypatch):
    monkeypatch.setattr(jobs, "KEPT_OUTCOMES", 2)
    turns = [bash.submit(f"echo {number}") for number in range(6)]
    assert [turn.result().output for turn in reversed(turns)] == list("543210")


def test_a_spinner_and_a_clock_are_no_progress_but_lines_are(bash, gate):
    spin = "for n in {1..400}; do printf '\\r⠋ working %ds' $n; sleep 0.05; done"
    assert bash.run("for n in {1..12}; do echo; sleep 0.1; done", stall_timeout=1).ok
    with pytest.raises(rd.WaitTimeoutError, match=r"no progress for 0\.5 s") as caught:
        bash.run(spin, stall_timeout=0.5)
    assert caught.value.submitted and "working" in caught.value.output


@pytest.mark.parametrize(
    ("call", "problem"),
    [
        (lambda _: rd.wait_any([]), "no turn"),
        (lambda session: rd.wait_any(session.submit("true")), "list of turns"),
        (lambda session: session.submit("true", on_dialog="Yes"), "function"),
        (lambda session: session.run("true", stall_timeout=-1), "stall_timeout"),
        (lambda session: next(session.events(since=2**62)), "no event here"),
        (lambda _: rd.Choice(), "needs a label"),
    ],
)
def test_bad_arguments_are_named(bash, call, problem):
    with pytest.raises(rd.InputError, match=problem):
        call(bash)
