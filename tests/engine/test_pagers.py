"""`run` goes through a pager, and returns its text once."""

import pytest

import repldrive as rd
from tests.support import BASH, PYTHON, linux_only, need, program, recorded

TEXT = "\n".join(["", *(f"row {number}" for number in range(60)), "", "", "wide " * 30 + "中文", *["same"] * 40])
PAGERS = ["less text", "less -X text", "cat text | less", "less -E text", "less -Pmine text", "more text"]


def lines(count):
    return "\n".join(f"line {number + 1}" for number in range(count))


def assert_pages(start, tmp_path, command, is_from_shell):
    need("less"), need("more")
    (tmp_path / "text").write_text(TEXT + "\n")
    session = start(BASH if is_from_shell else PYTHON, rows=12, cols=60, env={"LESS": None, "LANG": "C.UTF-8"})
    command = f"echo before; {command}; echo after"
    result = session.run(command if is_from_shell else f"import os; _ = os.system({command!r})")
    assert (result.output, result.truncated) == (f"before\n{TEXT}\nafter", False)
    assert session.run("echo 1" if is_from_shell else "1").output == "1"


@linux_only
@pytest.mark.parametrize("is_from_shell", [True, False], ids=["bash", "python"])
@pytest.mark.parametrize("command", PAGERS)
def test_a_real_pager(start, tmp_path, command, is_from_shell):
    assert_pages(start, tmp_path, command, is_from_shell)


@recorded
@pytest.mark.parametrize("command", PAGERS)
def test_also_where_the_kernel_shows_less(start_anyhow, tmp_path, command):
    assert_pages(start_anyhow, tmp_path, command, True)


def test_a_text_that_fits_on_one_page(start):
    assert start(BASH, env={"LESS": None}).run(f"seq 3 | {need('less')}").output == "1\n2\n3"


def test_lines_that_a_pager_chops_are_reported(start):
    assert start(BASH, cols=40).run(f"seq -s ' ' 99 | {need('less')} -S").truncated


@pytest.mark.parametrize(
    "pager",
    ["--More-- spaces", " --More--  backspaces", "<--- More ---> erase", "---(more)--- newline", "--More-- nothing"],
)
def test_a_devices_own(start_anyhow, pager):
    assert start_anyhow(program("device")).run(f"more {pager} 35", answers={"--More--": " "}).output == lines(35)


def test_an_endless_one_stops_at_the_timeout_and_can_be_left(start):
    device = start(program("device"))
    device.wait_for_ready()
    with pytest.raises(rd.WaitTimeoutError, match="pages of a pager") as caught:
        device.run("more --More-- erase 0", timeout=2)
    assert "More" not in caught.value.output
    device.interrupt()
    assert device.finish().truncated
    assert device.run("x").output == "did x"


def test_it_is_a_dialog_to_whoever_does_not_page(bash):
    bash.send_command(f"seq 300 | {need('less')}")
    bash.wait_for_ready()
    assert bash.dialog.kind == "pager"
    with pytest.raises(rd.BlockedError, match="Nothing was written"):
        bash.run("echo q")
    assert bash.finish().output.split() == [str(number + 1) for number in range(300)]


def test_a_repl_is_started_with_pagers_off_unless_its_caller_has_one(start):
    ask = "import os; print(os.environ['PAGER'])"
    assert [start(PYTHON, env=env).run(ask).output for env in ({}, {"PAGER": "most"})] == ["cat", "most"]
