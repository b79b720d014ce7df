import pytest

import repldrive as rd
from tests.support import BASH, child, program, python, recorded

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


@recorded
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


@pytest.mark.parametrize(
    "text",
    [
        "Select an action:\\n> Delete\\n  Cancel",
        "◆  Pick one.\\n│  ● Delete\\n│  ○ Cancel",
        "? Action (Use arrow keys)\\n » Delete\\n   Cancel",
        "(*) Delete\\n( ) Cancel",
        "│ Sure?      │\\n│ ❯ 1. Delete │\\n│   2. Cancel │",
    ],
)
def test_other_styles_of_menu(start, text):
    session = start(child(f"printf '{text}\\n'; read -rsn1"))
    session.wait_for("Cancel")
    assert (session.dialog.options, session.dialog.selected) == (["Delete", "Cancel"], "Delete")


@pytest.mark.parametrize("kernel_view", ["1", "0"])
@pytest.mark.parametrize("text", ["▶ Running tests\\n  test_a ok", "Which branch?\\n* main\\n  dev"])
def test_a_list_that_a_busy_command_prints_is_not_a_menu(start, gate, monkeypatch, kernel_view, text):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", kernel_view)
    bash = start(BASH)
    bash.send_command(f"printf '{text}\\nend'; {gate.wait}")
    bash.wait_for("end")
    assert bash.info().phase == "busy"


TWO_MENUS = (
    """for q in Read Wipe; do printf "$q?\\n❯ 1. Yes\\n  2. No\\n"; read n; echo "$q -> ${n:-1}"; done; read -p '> '"""
)


def test_each_dialog_gets_its_own_answer(start):
    session = start(child(TWO_MENUS))
    session.wait_for_ready(answers={"Read": "Yes", "Wipe": "No"})
    assert "Wipe -> 2" in session.capture()


def test_an_answer_is_not_applied_to_a_later_dialog_or_by_a_commands_words(bash):
    bash.send_command(TWO_MENUS)
    with pytest.raises(rd.NotReadyError) as caught:
        bash.wait_for_ready(answers={"Read": "Yes", "for q in": "Yes"})
    assert caught.value.dialog.text.startswith("Wipe?")


def test_an_answer_is_not_typed_at_an_ordinary_prompt(start):
    bash = start(BASH, env={"PS1": "overwrite$ "})
    bash.wait_for_ready(answers={"overwrite": "y"})
    assert bash.capture() == "overwrite$"


def test_a_menuless_dialog_that_is_drawn_again_gets_its_key_once(start):
    source = r"""
        import os, select, time, tty
        tty.setraw(0)
        os.write(1, b"Press on")
        keys = os.read(0, 9)
        for screen, pause in ((b"", 0.1), (b"Press on", 0.8)):
            os.write(1, b"\033[H\033[2J" + screen)
            time.sleep(pause)
        keys += os.read(0, 9) if select.select([0], [], [], 0)[0] else b""
        os.write(1, b"\033[H\033[2Jkeys %d> " % len(keys))
        os.read(0, 9)
    """
    profile = rd.Profile(dialogs=[{"kind": "note", "text": "Press on", "menuless": True, "key": "Enter"}])
    session = start(python(source), profile=profile)
    session.wait_for_ready()
    assert session.capture() == "keys 1>"
