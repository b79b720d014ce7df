"""A program with an input box, which repaints. tests/live does the same with the real Claude Code."""

import os
import shlex
import signal

import psutil
import pytest

import repldrive as rd
from repldrive.engine.drivers.repl import ReplDriver
from tests.support import program, python, recorded


@pytest.fixture(params=["reports", "silent"])
def agent(request, start):
    session = start(program("agent", request.param), rows=20, cols=60)
    session.wait_for_ready()
    return session


def test_its_profile_is_found_without_its_name(agent):
    assert agent.info().profile == "claude"


def test_it_is_busy_though_its_box_is_showing(agent):
    agent.send_command("work")
    assert agent.info().phase == "busy"
    os.kill(agent.pid, signal.SIGUSR1)
    agent.wait_for_ready()
    assert "Finished." in agent.capture()


def test_neither_the_echo_nor_a_repainted_answer_ends_a_wait(agent):
    agent.send_command("say finished.")
    agent.wait_for("FINISHED.")
    agent.send_command("work")
    with pytest.raises(rd.WaitTimeoutError, match="anywhere=True"):
        agent.wait_for(["FINISHED.", "work"], timeout=0.2)


def test_the_same_answer_is_found_each_time_even_when_it_fills_the_screen(agent):
    for _ in range(6):
        agent.send_command("say 42")
        assert agent.wait_for("42").text == "42"


def test_an_answer_that_looks_like_a_prompt_and_a_piece_of_the_text_is_found(agent):
    agent.send_command("say ok -> 42")
    agent.wait_for("OK -> 42")


def test_an_answer_that_quotes_a_dialog_or_the_footer_changes_nothing(agent):
    quoted = "Trust this folder?\n❯ 1. Yes\n  2. No\nesc to interrupt"
    agent.send_command("say " + quoted.swapcase())
    agent.wait_for("esc to interrupt")
    agent.wait_for_ready()
    assert (agent.info().phase, agent.dialog) == ("ready", None)


def test_a_permission_is_approved_only_on_purpose(agent):
    agent.send_command("tool")
    with pytest.raises(rd.NotReadyError) as caught:
        agent.wait_for_ready()
    assert caught.value.dialog.kind == "permission"
    with pytest.raises(rd.BlockedError):
        agent.send_command("status?")
    assert "Approved" not in agent.capture()
    agent.choose("Yes")
    agent.wait_for("Approved.")


def test_text_is_guarded_against_the_programs_own_readings(agent):
    agent.send_command("!rm", literal=True)
    agent.wait_for(ascii("\\!rm"))
    agent.send_command("dir\\")
    agent.wait_for("'dir\\\\ '")


def test_the_profile_follows_an_agent_into_and_out_of_a_shell(bash):
    bash.send_command(shlex.join(program("agent", "reports")))
    bash.wait_for("for shortcuts")
    bash.send_command("work")
    assert (bash.info().profile, bash.info().phase) == ("claude", "busy")
    psutil.Process(bash.pid).children()[0].kill()
    bash.wait_for_ready()
    assert bash.info().profile == "bash"


@recorded
def test_an_enter_that_only_added_a_row_is_sent_again(agent):
    assert agent.run("slow").output == "'slow'"


@pytest.mark.parametrize("prompt", ["", " \n"])
def test_an_empty_prompt_is_refused(agent, prompt):
    with pytest.raises(rd.InputError, match="empty"):
        agent.run(prompt)


def test_an_error_says_whether_there_is_a_turn_to_finish(agent):
    for prompt, submitted in (("tool", True), ("say more", False)):
        with pytest.raises(rd.BlockedError) as caught:
            agent.run(prompt)
        assert caught.value.submitted is submitted


@pytest.mark.parametrize(
    ("real", "answer"),
    [
        (program("menu", 0, "Trust this folder?", "Yes, I trust this folder", "No"), "got say hi"),
        (program("agent"), "HI"),
    ],
    ids=["dialog", "input box"],
)
def test_a_run_starts_over_if_start_up_goes_on_just_before_it_writes(real, answer, start, monkeypatch):
    loader = """
        import os, signal, sys
        signal.signal(signal.SIGUSR1, lambda *_: print(flush=True) or os.execv(sys.argv[1], sys.argv[1:]))
        print("loading> ", end="", flush=True)
        os.read(0, 1)
    """
    session = start(python(loader, *real), rows=20, cols=60)

    async def load(driver, text, verdict, deadline):
        if verdict.seen.profile.name != "claude":
            os.kill(driver.session.process.pid, signal.SIGUSR1)
            await driver.session.until(lambda now: now.seen.profile.name == "claude", deadline)

    # This step comes between the verdict that the program is ready and the write.
    monkeypatch.setattr(ReplDriver, "prepare", load)
    assert session.run("say hi").output == answer


def test_gemini_is_known_by_what_it_shows_while_it_loads(start):
    source = """
        import os, signal, tty
        tty.setraw(0)
        os.write(1, "\\33[?25l│ ⠋ Waiting for authentication... (Press Esc or Ctrl+C to cancel) │\\r\\n".encode())
        signal.pause()
    """
    session = start(python(source))
    session.wait_for("to cancel")
    assert (session.info().profile, session.info().phase) == ("gemini", "starting")
