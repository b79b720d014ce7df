import pytest

import repldrive as rd
from tests.support import child, program

OPTIONS = ["1. Yes", "2. Yes, and always", "3. No, tell me why", "4. Not now"]


@pytest.fixture
def menu(start):
    session = start(program("menu", 0, "Run it?", *OPTIONS))
    session.wait_for("Not now")
    return session


def test_a_dialog_is_described(menu):
    dialog = menu.dialog
    assert dialog.options == ["Yes", "Yes, and always", "No, tell me why", "Not now"]
    assert (dialog.selected, dialog.kind) == ("Yes", "unknown")
    assert dialog.text.startswith("Run it?")


@pytest.mark.parametrize(("label", "index"), [("YES", 0), ("yes, and", 1), ("9. no, tell", 2), ("Not", 3)])
def test_choose_ignores_number_and_case_and_prefers_an_exact_label(menu, label, index):
    menu.choose(label)
    menu.wait_for(f"chose {OPTIONS[index]}\n")
    assert menu.dialog is None


@pytest.mark.parametrize(("label", "problem"), [("No", "more than one"), ("Perhaps", "none of"), ("", "none of")])
def test_choose_refuses_to_guess(menu, tmp_path, label, problem):
    with pytest.raises(rd.InputError, match=problem):
        menu.choose(label)
    assert (tmp_path / "keys").read_bytes() == b""


def test_choose_needs_a_menu(bash):
    with pytest.raises(rd.InputError, match="no menu"):
        bash.choose("Yes")


def test_a_highlight_that_does_not_move_is_never_confirmed(start, tmp_path):
    deaf = start(program("menu", 999, "Run it?", "Yes", "No"))
    with pytest.raises(rd.BlockedError, match="does not move"):
        deaf.choose("No")
    assert b"\n" not in (tmp_path / "keys").read_bytes()


def test_a_menu_that_reads_a_line_is_given_the_number(start):
    session = start(child("""printf 'Which?\\n❯ 1. Red\\n  2. Blue\\n'; read n; echo "<$n>" """))
    session.choose("Blue")
    session.wait_for("<2>")


@pytest.mark.parametrize(
    "text",
    ["> a quoted line\\n  that goes on\\n", "● an answer\\n  of two lines\\n", "* one\\n* two\\n", "❯ a single row\\n"],
)
def test_ordinary_text_is_not_a_menu(start, text):
    session = start(child(f"printf '{text}end'; sleep 30"))
    session.wait_for("end")
    assert session.dialog is None
