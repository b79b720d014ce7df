"""`run`, `finish`, `interrupt` and `send_secret`, whatever the program."""

import asyncio
import logging
import os
import pickle
import signal
import traceback
from concurrent.futures import ThreadPoolExecutor

import pytest

import repldrive as rd
from repldrive import aio
from tests.support import BASH, PYTHON, linux_only, program, python, recorded

SECRET = "hunter2-é"


def test_a_timeout_has_the_output_so_far_and_finish_has_all_of_it(bash, gate):
    bash.send_command(f"echo one; {gate.wait}; echo two")
    bash.wait_for("one")
    with pytest.raises(rd.WaitTimeoutError, match="finish") as caught:
        bash.finish(timeout=0.1)
    assert caught.value.output == "one"
    with pytest.raises(rd.WaitTimeoutError, match="nothing was written"):
        bash.run("echo three", timeout=0.1)
    gate.open()
    result = bash.finish()
    assert (result.output, result.pane, result.duration > 0.2) == ("one\ntwo", bash.capture(), True)
    assert bash.finish() == result


def test_lines_that_are_held_back_go_on_with_finish_and_not_after_an_interrupt(start, gate):
    session = start(PYTHON)
    session.run("import time")
    with pytest.raises(rd.WaitTimeoutError, match="not sent yet: 1"):
        session.run(f"_ = open('{gate.path}').read()\nprint('sent')", timeout=0.5)
    gate.open()
    assert session.finish().output == "sent"
    with pytest.raises(rd.WaitTimeoutError):
        session.run("time.sleep(99)\nprint('sent')", timeout=0.5)
    session.interrupt()
    result = session.finish()
    assert (result.error, "sent" in result.output) == ("KeyboardInterrupt", False)


def test_finish_needs_a_turn(bash):
    with pytest.raises(rd.InputError, match="no turn"):
        bash.finish()
    bash.send_text("echo typed")
    with pytest.raises(rd.InputError, match="no turn"):
        bash.finish()
    bash.send_enter()
    assert bash.finish().output == "typed"


def test_commands_that_were_typed_ahead_belong_to_the_turn(bash, gate):
    bash.send_command(f"{gate.wait}; echo one")
    bash.send_command("echo two", type_ahead=True)
    gate.open()
    assert bash.finish().output == "one\ntwo"


def test_check_raises_with_the_result(bash):
    assert bash.run("true", check=True).ok
    with pytest.raises(rd.CommandError, match="exit code 3") as caught:
        bash.run("echo why; (exit 3)", check=True)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.exit_code, error.output, error.result.ok, "why" in error.pane) == (3, "why", False, True)


def test_answers_apply_to_questions_and_menus(bash):
    result = bash.run("read -p 'Name? ' a; read -p 'Sure? [y/N] ' b; echo $a $b", answers={"name": "Al", "Sure": "y"})
    assert result.output == "Name? \nSure? [y/N] \nAl y"
    menu = r"printf 'Overwrite?\n❯ 1. Yes\n  2. No\n'; read n; echo chose $n"
    assert bash.run(menu, answers={"Overwrite?": "No"}).output.endswith("chose 2")


def test_each_thread_gets_the_result_of_its_own_command(bash):
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda n: bash.run(f"echo {n}").output, range(64))) == [str(n) for n in range(64)]


def test_a_run_can_be_interrupted_from_another_thread(bash):
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(bash.run, "sh -c 'echo be''gun; exec sleep 99'")
        bash.wait_for("begun", anywhere=True)
        bash.interrupt()
        assert running.result().exit_code == 130


def test_a_cancelled_run_can_be_finished(gate):
    async def main():
        async with aio.Table() as table:
            shell = await table.new("s", BASH)
            running = asyncio.create_task(shell.run(f"echo be''gun; {gate.wait}; echo done"))
            await shell.wait_for("begun", anywhere=True)
            running.cancel()
            await asyncio.to_thread(gate.open)
            return (await shell.finish()).output

    assert asyncio.run(main()) == "begun\ndone"


def test_run_does_not_join_text_that_is_on_the_line_and_interrupt_clears_it(bash):
    bash.send_text("echo hum")
    bash.wait_for("hum", anywhere=True)
    with pytest.raises(rd.NotSubmittedError, match="unsent text"):
        bash.run("echo bot")
    bash.interrupt()
    assert bash.run("echo bot").output == "bot"


@linux_only
def test_interrupt_leaves_a_program_alone_that_is_ready(start):
    session = start(["cat"])
    session.interrupt()
    assert session.run("alive").output == "alive"


def test_the_default_timeout_is_the_profiles(start):
    session = start(BASH, profile=rd.Profile(extends="bash", timeout=0.1))
    session.wait_for_ready()
    with pytest.raises(rd.WaitTimeoutError, match=r"0\.1 s"):
        session.run("sleep 0.5; echo late")
    assert session.finish(timeout=None).output == "late"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": b"x"}, "str"),
        ({"text": "a\x1b"}, "control"),
        ({"timeout": -1}, "timeout"),
        ({"answers": [1]}, "answers"),
    ],
)
def test_a_bad_argument_writes_nothing(bash, arguments, cause):
    with pytest.raises(rd.InputError, match=cause):
        bash.run(**{"text": "echo x", **arguments})
    assert bash.capture() == "$"


def test_a_line_that_cannot_arrive_stops_the_lines_before_it_too(start):
    session = start(["sh"])
    with pytest.raises(rd.InputError, match="canonical"):
        session.run("echo first\necho " + "x" * 5000)
    assert "first" not in session.capture()


def test_an_observer_cannot_run(start):
    session = start(BASH, access="observe")
    for call in (lambda: session.run("true"), session.finish, session.interrupt, lambda: session.send_secret("x")):
        with pytest.raises(rd.ReadOnlyError):
            call()
    assert session.human().run("echo hi").output == "hi"


def test_a_secret_reaches_the_program_and_nothing_else(start_anyhow, tmp_path, caplog):
    caplog.set_level(logging.DEBUG)
    session = start_anyhow(PYTHON, record=tmp_path / "a.cast")
    with pytest.raises(rd.HumanRequiredError, match="send_secret"):
        session.run("import getpass; len(getpass.getpass())")
    session.send_secret(SECRET)
    assert session.finish().output == f"Password: \n{len(SECRET)}"
    seen = []
    for wrong in (SECRET, SECRET + "\n"):  # at a prompt that would show it; with a newline
        with pytest.raises(rd.InputError) as caught:
            session.send_secret(wrong)
        seen += traceback.format_exception(caught.value)
    session.kill()
    assert "hunter" not in "".join([*seen, (tmp_path / "a.cast").read_text(), caplog.text, session.capture()])


def test_a_secret_waits_for_its_prompt(start):
    session = start(python("import getpass; print('got', len(getpass.getpass('Token: ')))"))
    session.send_secret(SECRET)
    session.wait_for(f"got {len(SECRET)}")


@recorded
@pytest.mark.parametrize("kind", ["reports", "silent"])
def test_an_agent_whose_screen_is_all_there_is(start, kind):
    agent = start(program("agent", kind), rows=20, cols=60)
    result = agent.run("say two\nrows")
    assert (result.output, result.truncated, "screen" in result.evidence) == ("TWO\nROWS", False, True)
    assert agent.run("fail").error == "API Error: 500"
    assert agent.run("tool", answers={"proceed": "Yes"}).output == "Approved."
    agent.send_command("work")
    os.kill(agent.pid, signal.SIGUSR1)
    assert agent.finish().output == "Finished."
    agent.send_command("work")
    agent.interrupt()
    assert not agent.finish().ok
    assert agent.run("@a b@c", literal=True).output == ascii("\\@a b@c")
