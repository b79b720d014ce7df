"""A prompt that is not the usual one, with no profile to say what it means."""

import shlex

import pytest

import repldrive as rd
from repldrive.engine.detect.prompt_text import is_left_open, is_second_prompt
from tests.support import BASH, PYTHON, linux_only, need, program, python, recorded


@pytest.mark.parametrize(
    ("usual", "second", "new"),
    [
        ("> ", ["+ ", ">> ", "... ", "  | ", "quote> "], ["Browse[1]> ", "$ "]),
        ("db=# ", ["db-# ", "db(# ", "db'# "], ["db=*# ", "other=# ", "db=> "]),
        ("mysql> ", ["    -> ", "    '> ", "   /*> "], ["MariaDB [db]> "]),
        ("irb(main):001:0> ", ["irb(main):002:1* ", 'irb(main):002:0" '], ["irb(Kernel):001:0> "]),
        ("r1>", [], ["r1#", "r1(config)#", "edge-7>"]),
        ("ghci> ", ["ghci| "], []),
        ("SQL> ", ["  2  "], []),
    ],
)
def test_a_second_prompt_says_less_than_a_new_one(usual, second, new):
    assert [row for row in second + new if is_second_prompt(usual, row, follows_output=False)] == second


def test_what_is_left_open():
    unfinished = ["(+ 1", 'puts "a', "[1,", "1 +", "if {1} {", "'(a (b)"]
    whole = ["(f '(1 2) 'a)", 'puts "("', "x++", "f('(')", "don't"]
    assert list(filter(is_left_open, unfinished + whole)) == unfinished


def test_an_incomplete_command_that_cannot_be_cancelled_gets_no_other(start_anyhow):
    lua = start_anyhow([need("lua5.4")], profile="generic")
    with pytest.raises(rd.IncompleteError):
        lua.run("print(1 +")
    with pytest.raises(rd.BlockedError, match="Nothing was written"):
        lua.run("print(5)")
    lua.send_command("2)")
    assert lua.finish().output == "3"


def test_a_second_prompt_of_spaces(start_anyhow):
    session = start_anyhow(
        python("while True:\n text = input('# ')\n while ';' not in text: text += input('  ')\n print(text)")
    )
    assert session.run("a\nb;").output == "ab;"
    with pytest.raises(rd.IncompleteError):
        session.run("c")


@recorded
def test_a_question_at_an_interrupt_is_reported(start):
    source = "import time\nwhile True:\n try: input('> '); time.sleep(99)\n except KeyboardInterrupt: input('Abort? ')"
    session = start(python(source))
    session.wait_for_ready()
    with pytest.raises(rd.WaitTimeoutError):
        session.run("work", timeout=0.5)
    with pytest.raises(rd.BlockedError, match="after the interrupt"):
        session.interrupt()


@linux_only
def test_a_question_that_the_command_spells_out_is_no_new_prompt(start):
    session = start(PYTHON, profile="generic")
    with pytest.raises(rd.BlockedError):
        session.run("input('name> ')")


def test_a_prompt_that_the_command_sets_is_one_and_the_profile_stays(start_anyhow):
    session = start_anyhow(PYTHON)
    assert session.run("import sys; sys.ps1 = 'new> '").output == ""
    assert session.run("1 / 0").ok is False


def test_a_line_that_is_printed_at_the_prompt_stops_no_turn(start_anyhow, gate):
    session = start_anyhow(PYTHON)
    session.run(
        f"import threading; threading.Thread(target=lambda: print(open('{gate.path}').read() + 'ti' 'ck')).start()"
    )
    gate.open()
    session.wait_for("tick")
    assert session.run("6 * 7").output == "42"


@pytest.mark.parametrize("from_shell", [False, True])
def test_a_devices_prompt_changes_with_its_mode(start, ssh_to, from_shell):
    login = ssh_to(program("device", "enabled"))
    session = start(BASH if from_shell else login)
    if from_shell:
        session.run(shlex.join(login))
    commands = ["disable", "enable", "configure", "x", "end", "hostname edge-7", "y"]
    assert [session.run(command).output for command in commands] == ["", "", "", "did x", "", "", "did y"]


def test_a_key_that_a_pager_took_is_not_on_the_next_line(start):
    device = start(program("device"))
    device.send_command("more --More-- erase 35")
    device.wait_for("--More--")
    device.send_text("q")
    device.wait_for("r1>")
    assert device.run("x").output == "did x"


@recorded
def test_a_banner_is_no_prompt(start):
    assert start(program("relay", *program("device", "banner"))).run("show x").output == "did show x"


def test_nor_is_a_first_question(start):
    device = start(program("relay", *program("device", "terms")))
    assert device.run("show x", answers={"Accept?": "Yes"}).output == "did show x"


@recorded
@pytest.mark.parametrize("prompt", ["memory D ", "calc "])
def test_a_prompt_of_mere_words_is_learnt(start_anyhow, prompt):
    session = start_anyhow(
        python(f"import readline, time\nwhile True: time.sleep(int(input({prompt!r}))); print('up')")
    )
    assert [session.run(seconds).output for seconds in "03"] == ["up", "up"]
