"""`choose` on a menu that is answered by typing a number."""

import re

import pytest

import repldrive as rd
from tests.support import child, program, recorded

YES_NO = r"printf 'Overwrite?\n❯ 1. Yes\n  2. No\n'; "


@recorded
@pytest.mark.parametrize("reading", ["read n", "read -n1 n", "read -sn1 n", "read -ep 'Choice: ' n"])
@pytest.mark.parametrize(("label", "number"), [("Yes", 1), ("No", 2)])
def test_a_typed_menu_gets_the_number_and_nothing_more(start_anyhow, reading, label, number):
    session = start_anyhow(child(f"""{YES_NO}{reading}; echo; read -p "chose [$n] next: " x; echo "then [$x]" """))
    session.choose(label)
    session.wait_for(f"chose [{number}] next: ", anywhere=True)
    session.send_text("z\r")
    session.wait_for("then [z]")


@pytest.mark.parametrize("reading", ["read -p 'Number: ' n", "read n"])
def test_a_number_that_a_person_has_begun_is_erased_first(start_anyhow, reading):
    session = start_anyhow(child(rf"""printf 'Which?\n❯ 1. Red\n  2. Blue\n'; {reading}; echo "chose [$n]" """))
    with pytest.raises(rd.NotReadyError):
        session.wait_for_ready()
    person = session.human()
    for key in "11":
        person.send_text(key)
    person.wait_for("11", anywhere=True)
    person.choose("Blue")
    assert person.wait_for(re.compile(r"chose \[(.*)\]"), anywhere=True).groups == ("2",)


def test_options_that_differ_only_by_case_are_told_apart(start):
    session = start(program("menu", 0, "Which?", "readme", "README"))
    session.choose("README")
    session.wait_for("chose README")


def test_the_number_is_the_one_that_is_shown(start):
    session = start(child(r"""printf 'Which?\n❯ 0) Stop\n  10) Go\n'; read n; echo "chose [$n]" """))
    session.choose("Go")
    session.wait_for("chose [10]")


def test_a_numbered_menu_that_wants_arrows_still_gets_them(start_anyhow):
    menu = start_anyhow(program("menu", 0, "Which?", "1. Red", "2. Green"))
    menu.choose("Green")
    menu.wait_for("chose 2. Green")
