"""What is on a shell's line, a Ctrl-C that it has put off included, never becomes a part of the next command."""

import pytest

import repldrive as rd
from tests.support import BASH, recorded

SHELLS = {"bash": BASH, "zsh": ["zsh", "-f"], "fish": ["fish"]}
EDITS = {"start": ["1", "2", "C-a"], "middle": ["1", "2", "Left"], "erased": ["1", "2", "BSpace"], "history": ["Up"]}


@pytest.mark.parametrize("keys", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize("argv", SHELLS.values(), ids=SHELLS)
def test_run_does_not_join_an_edited_line_and_interrupt_clears_it(start_shell, argv, keys):
    shell = start_shell(argv)
    shell.run("echo earlier")
    shell.send_keys(*keys)
    with pytest.raises(rd.NotSubmittedError, match="unsent text"):
        shell.run("echo bot")
    shell.interrupt()
    assert shell.run("echo bot").output == "bot"


@pytest.mark.parametrize("kernel_view", ["1", "0"])
@pytest.mark.parametrize("argv", SHELLS.values(), ids=SHELLS)
def test_keys_that_leave_the_line_empty_stop_no_command(start_shell, monkeypatch, argv, kernel_view):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", kernel_view)
    shell = start_shell(argv)
    shell.run("printf 'no newline'")
    for keys in (["C-l"], ["1", "C-u"]):
        shell.send_keys(*keys)
        assert shell.run("echo bot").output == "bot"


def keep_readline_out_of_its_read(shell, line):
    """It is stuck ringing the bell, since Ctrl-S has stopped the output. A signal that comes now is only echoed."""
    shell.run("true")
    shell.send_text(line)
    shell.wait_for_ready()
    shell.send_keys("C-s", "C-g")
    shell.wait_for_quiet(0.2)


LINES = {"empty": "\x15", "cursor at the end": "echo hum", "cursor at the start": "echo hum\x01"}


@pytest.mark.parametrize("line", LINES.values(), ids=LINES)
def test_a_ctrl_c_that_bash_has_put_off_costs_no_command_its_first_letter(bash, line):
    keep_readline_out_of_its_read(bash, line)
    bash.send_keys("C-c")
    assert bash.run("echo bot").output == "bot"


@recorded
@pytest.mark.parametrize("line", LINES.values(), ids=LINES)
def test_an_interrupt_that_bash_has_put_off_ends_at_a_new_prompt(bash, line):
    keep_readline_out_of_its_read(bash, line)
    bash.interrupt()
    assert bash.capture().endswith("^C" + "ho hum" * line.endswith("\x01") + "\n$")
    assert bash.run("echo bot").output == "bot"


@recorded
def test_an_interrupt_that_is_ignored_says_so_and_the_line_is_not_joined(bash):
    bash.run("trap '' INT")
    bash.send_text("echo hum\x01")
    bash.wait_for_ready()
    with pytest.raises(rd.WaitTimeoutError, match="drop its line"):
        bash.interrupt()
    with pytest.raises(rd.NotSubmittedError, match="unsent text"):
        bash.run("echo bot")
    bash.send_keys("C-k")
    assert bash.run("echo bot").output == "bot"


def test_run_does_not_join_a_line_that_was_recalled_ahead_of_the_prompt(bash, gate):
    bash.send_command(f"echo $((6 * 7)); {gate.wait}")
    bash.wait_for("42")
    bash.send_keys("Up")
    gate.open()
    bash.wait_until(lambda screen: screen.text.count("6 * 7") == 2)
    with pytest.raises(rd.NotSubmittedError, match="unsent text"):
        bash.run("echo bot")
    bash.interrupt()
    assert bash.run("echo bot").output == "bot"


def test_keys_that_are_still_on_their_way_count_as_on_the_line(start_anyhow):
    shell = start_anyhow(BASH)
    shell.run("true")
    shell.send_keys(*EDITS["start"])
    with pytest.raises((rd.NotSubmittedError, rd.BlockedError), match="Nothing was written"):
        shell.run("echo bot")
    shell.interrupt()
    shell.send_keys(*EDITS["start"])
    shell.interrupt()
    assert shell.run("echo bot").output == "bot"
