"""Programs that are all questions."""

import asyncio
import contextlib
import shlex
import sys
from pathlib import Path

import pytest

import repldrive as rd
from repldrive import aio
from tests.support import BASH, child, linux_only, program, python, recorded

MENU = shlex.join(program("looks", "checkboxes", "lint", "docs"))
WIZARD = f"""
    read -p 'Name [app]: ' name; echo 'Where to?'; read where; read -sp 'Password: ' secret; echo
    clear; {MENU}; stty sane; read -n1 -p 'Press any key'; read -p 'Sure? ' sure
    echo "got ${{name:-app}} $where ${{#secret}} $sure"; exit 3
"""
ANSWERS = {"Name": "", "Where": "home", "Password": "hunter2", "Which": ["lint"], "any key": " ", "Sure": "yes"}
PORT = (
    """until read -p 'Port: ' port; [[ $port =~ ^[0-9]+$ ]]; do echo "$1"; echo $port >> tried; done; echo got $port"""
)


def assert_done(result):
    assert (result.output.split("\n")[-1], result.exit_code, result.ok) == ("got app home 7 yes", 3, False)
    assert "chose <lint>" in result.output


@linux_only
def test_one_call_drives_the_sessions_own_program_to_its_end(start, tmp_path):
    session = start(child(WIZARD), trace=tmp_path / "trace", record=tmp_path / "cast")
    assert_done(session.finish(answers=ANSWERS))
    session.kill()
    assert "hunter2" not in (tmp_path / "trace").read_text() + (tmp_path / "cast").read_text()


@linux_only
def test_or_a_shells_command_with_a_callback(bash, tmp_path):
    (tmp_path / "wizard").write_text(WIZARD)
    asked = []

    def answer(dialog):
        asked.append((dialog.kind, dialog.text.split("\n")[0]))
        return next(answer for words, answer in ANSWERS.items() if words in dialog.text)

    assert_done(bash.run("bash wizard", on_dialog=answer))
    texts = ["Name [app]:", "Where to?", "Password:", "Which?", "Press any key", "Sure?"]
    assert asked == [*zip(["question", "question", "password", "unknown", "question", "question"], texts, strict=True)]


@recorded
def test_a_question_on_a_row_of_its_own_where_the_kernel_shows_less(start_anyhow):
    shell = start_anyhow(BASH)
    ask = "for q in Where When; do echo $q?; read x; done; echo got $x"
    with pytest.raises(rd.BlockedError, match="When"):
        shell.run(ask, answers={"Where": "here"})
    assert shell.finish(answers={"When": "now"}).output == "Where?\nWhen?\ngot now"


def test_a_callback_may_be_a_coroutine_in_aio_alone(start):
    async def answer(dialog):
        return "yes"

    async def main():
        async with aio.Table() as table:
            return await (await table.new("s", child("read -p 'Sure? ' x; echo $x"))).finish(on_dialog=answer)

    assert asyncio.run(main()).output == "Sure? \nyes"
    with pytest.raises(rd.InputError, match="only in repldrive"):
        start(BASH).run("true", on_dialog=answer)


@pytest.mark.parametrize(
    "options", [{"answers": {"Name": "Ada"}}, {"on_dialog": lambda dialog: {"Name?": "Ada"}.get(dialog.text)}]
)
def test_a_question_with_no_answer_is_reported_and_gets_no_command(start_anyhow, options):
    session = start_anyhow(child("read -p 'Name? ' a; read -p 'Age? ' b; echo $a $b"))
    with pytest.raises(rd.BlockedError) as caught:
        session.finish(**options)
    assert (caught.value.dialog, caught.value.question.text) == (None, "Age?")
    with pytest.raises(rd.BlockedError, match="Nothing was written"):
        session.run("echo hello")
    assert session.finish(answers={"Age": "36"}).output == "Name? \nAge? \nAda 36"


@linux_only
@pytest.mark.parametrize("options", [{"answers": {"Port": "x"}}, {"on_dialog": lambda dialog: "x"}])
@pytest.mark.parametrize(("complaint", "tries"), [("That is not a number", 1), ("Nein", 32)])
def test_a_rejected_answer_is_not_sent_for_ever(start, tmp_path, options, complaint, tries):
    session = start([*child(PORT), "wizard", complaint])
    with pytest.raises(rd.BlockedError, match="was not repeated"):
        session.finish(**options)
    assert (tmp_path / "tried").read_text() == "x\n" * tries
    assert session.finish(answers={"Port": "80"}).output.endswith("got 80")


@linux_only
def test_an_answer_replaces_a_text_that_is_offered(bash):
    command = "read -e -i offered -p 'Name: ' x; echo got $x"
    assert [bash.run(command, answers={"Name": text}).output.split()[-1] for text in ("mine", "")] == [
        "mine",
        "offered",
    ]


@linux_only
def test_another_question_is_not_the_end_of_a_turn(start):
    session = start(python("input('Name: '); input('Token: ')"))
    with pytest.raises(rd.BlockedError):
        session.run("Ada")


def test_a_question_that_comes_back_is_a_prompt(start_anyhow):
    assert start_anyhow(python("while True: print(input('You: '))")).run("hi", timeout=20).output == "hi"


@linux_only
@pytest.mark.parametrize("from_shell", [False, True])
def test_a_bare_sign_under_a_question_is_no_prompt(start, from_shell):
    source = (
        r"import readline; print([print(q) or input(' > ') for q in ('Name:', 'Colour:\n [0] red\n [1] blue', 'Age:')])"
    )
    session = start(BASH if from_shell else python(source))
    if from_shell:
        Path(session.info().cwd, "ask.py").write_text(source)
        session.send_command(f"{sys.executable} ask.py")
    with pytest.raises(rd.BlockedError, match="Age"):
        session.finish(answers={"Name": "Ada", "Colour": "1"})
    assert session.finish(answers={"Age": "36"}).output.endswith("['Ada', '1', '36']")


@linux_only
def test_a_password_is_not_taken_for_the_answer_to_the_menu_below_it(start):
    menu = "printf 'Which?\\n❯ 1. a\\n  2. b\\n'; read"
    with pytest.raises(rd.BlockedError) as caught:
        start(child(f"read -sp 'Password: '; echo; {menu}")).finish(answers={"Password": "hunter2"})
    assert caught.value.dialog.text.startswith("Which?")


def test_a_repl_has_no_turn_to_finish(start):
    session = start(python("while True: print(input('db> '))"))
    with pytest.raises(rd.InputError, match="no turn"):
        session.finish()
    assert session.run("hi").output == "hi"


@pytest.mark.parametrize("answers", [{"": "x"}, {"a": 1}, {"a": [1]}, {"a": None}, "yes"])
def test_answers_of_the_wrong_shape_are_refused(bash, answers):
    with pytest.raises(rd.InputError, match="answer"):
        bash.run("true", answers=answers)


@pytest.mark.parametrize(
    ("key", "question", "fits"),
    [
        ("Install", "Uninstall the old version? ", False),
        ("port", "Is it portable? ", False),
        ("port 80", "Use port 8080? ", False),
        ("port", "Which port takes the report? ", True),
        ("名前", "あなたの名前は? ", True),
    ],
)
def test_a_key_of_answers_fits_only_whole_words(bash, key, question, fits):
    with contextlib.nullcontext() if fits else pytest.raises(rd.BlockedError):
        assert bash.run(f"read -p '{question}' x; test $x = yes", answers={key: "yes"}).ok
