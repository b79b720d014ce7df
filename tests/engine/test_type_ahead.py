"""`send_command` waits for a busy program, and answers only a question that its caller can have seen."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

import repldrive as rd
from repldrive import aio
from tests.support import BASH, PLAIN_ENV, PYTHON, child, linux_only, recorded


@pytest.fixture
def precious(tmp_path):
    (path := tmp_path / "precious").touch()
    yield path
    assert path.exists()


@recorded
@pytest.mark.parametrize("argv", [BASH, ["dash"]], ids=["bash", "dash"])
def test_a_question_that_comes_later_is_not_answered(start_anyhow, precious, argv):
    shell = start_anyhow(argv)
    shell.send_command("sleep 1; rm -i precious")
    with pytest.raises(rd.BlockedError, match="Nothing was written"):
        shell.send_command("yarn build")
    assert "yarn" not in shell.capture()
    shell.send_command("no")
    assert shell.run("echo on").output == "on"


@linux_only
@pytest.mark.parametrize("asking", ["echo 'Delete?'; read x", "read x"])
def test_nor_is_one_with_no_prompt_at_the_cursor(bash, asking):
    bash.send_command(f"sleep 0.5; {asking}")
    with pytest.raises(rd.BlockedError):
        bash.send_command("yarn build")


def test_nor_a_later_one_of_a_script_that_is_all_questions(start, precious):
    script = start(child("read -p 'Name: ' x; sleep 0.5; rm -i precious"))
    script.send_command("Ada")
    with pytest.raises(rd.BlockedError):
        script.send_command("yarn build")


def test_nor_by_a_later_line_of_the_same_text(start, precious):
    with pytest.raises(rd.NotSubmittedError, match="only 1 of 2 lines"):
        start(["dash"]).send_command("rm -i precious\nyarn build")
    with pytest.raises(rd.NotSubmittedError, match="only 1 of 2 lines"):
        start(PYTHON).send_command("__import__('os').system('rm -i precious')\nyarn = 1")


@recorded
def test_a_question_that_is_on_the_screen_is_answered(start_anyhow):
    shell = start_anyhow(BASH)
    shell.send_command("printf 'Sure? '; sleep 0.3; read x; echo got $x")
    shell.wait_for("Sure? ")
    shell.send_command("yes")
    shell.wait_for("got yes")


@linux_only
def test_a_filter_takes_line_after_line(bash):
    bash.send_command("sed -u s/a/b/")
    bash.wait_for_ready()
    for number in range(20):
        bash.send_command(f"a{number}")
    bash.wait_for("b19")


def test_commands_in_a_row_all_run(start_anyhow):
    shell = start_anyhow(BASH)
    mark = shell.send_command("sleep 0.5; echo $((1))")
    shell.send_command("echo $((2))")
    shell.wait_for(re.compile("(?s)^1$.*^2$"), since=mark)


def test_a_timeout_writes_nothing_and_type_ahead_does_not_wait(bash, gate):
    bash.send_command(gate.wait)
    with pytest.raises(rd.NotReadyError, match=r"Nothing was written\. type_ahead=True"):
        bash.send_command("echo never", timeout=0.2)
    bash.send_command("echo $((6 * 7))", type_ahead=True)
    gate.open()
    bash.wait_for("42")
    assert "never" not in bash.capture()


def test_waiting_commands_keep_their_order_and_do_not_keep_an_interrupt_out(tmp_path):
    async def main():
        async with aio.new("order", BASH, env=PLAIN_ENV, cwd=tmp_path) as shell:
            await shell.send_command("echo up; sleep 600")
            await shell.wait_for("up")
            commands = [shell.send_command(f"echo {number} >> order") for number in range(10)]
            await asyncio.gather(*commands, shell.send_keys("C-c"))
            return await shell.run("xargs < order")

    assert asyncio.run(main()).output == "0 1 2 3 4 5 6 7 8 9"


def test_an_interrupt_ends_a_text_that_waits_between_its_lines(start):
    py = start(PYTHON)
    with ThreadPoolExecutor() as pool:
        sending = pool.submit(py.send_command, "print('UP'.lower()); __import__('time').sleep(600)\n1", timeout=None)
        py.wait_for("up", anywhere=True)
        py.interrupt()
        assert "only 1 of 2 lines" in str(sending.exception())


def test_a_person_gets_in_while_a_command_waits(bash, gate):
    bash.send_command(gate.wait)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(bash.send_command, "echo $((6 * 7))")
        bash.human().send_keys("C-c")
        bash.human().hand_back()
        waiting.result()
    bash.wait_for("42")
