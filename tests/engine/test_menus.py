"""Menus of any look."""

import pytest

import repldrive as rd
from tests.programs.looks import LOOKS
from tests.support import BASH, child, linux_only, need, program, recorded

HOSTS = ["prod-eu", *(f"host-{number}" for number in range(9)), "prod", "staging"]


def at_dialog(session):
    with pytest.raises(rd.BlockedError) as caught:
        session.run("a command")
    return caught.value.dialog


def assert_works(session, look):
    dialog = at_dialog(session)
    assert (dialog.options, dialog.selected) == (["red", "green", "blue"], "red")
    assert (dialog.multiple, dialog.checked) == ((True, ["blue"]) if "checkboxes" in look else (False, []))
    session.choose("green")
    session.wait_for("chose <green>")


@linux_only
@pytest.mark.parametrize("look", LOOKS)
def test_each_look_is_read_and_answered(start, look):
    assert_works(start(program("looks", look, "red", "green", "blue")), look)


@recorded
@pytest.mark.parametrize("look", LOOKS)
def test_also_where_the_kernel_shows_less(start_anyhow, look):
    assert_works(start_anyhow(program("looks", look, "red", "green", "blue")), look)


@linux_only
@pytest.mark.parametrize("look", ["pointer", "reverse video"])
def test_an_exact_label_wins_wherever_it_is(start, look):
    session = start(program("looks", look, *HOSTS))
    session.choose("prod")
    session.wait_for("chose <prod>")


@pytest.mark.parametrize(
    ("label", "problem"), [("test", "none of the options: 'prod-eu', .*'staging'"), ("pro", "than one.*-eu', 'prod'")]
)
def test_a_label_that_does_not_fit_leaves_the_menu_as_it_was(start, label, problem):
    session = start(program("looks", "pointer", *HOSTS))
    before = at_dialog(session)
    with pytest.raises(rd.InputError, match=problem):
        session.choose(label)
    assert session.dialog == before


@pytest.mark.parametrize("labels", [(), ("host-1",), ("prod-eu", "prod")])
def test_exactly_the_given_checkboxes_are_ticked_though_some_are_out_of_sight(start, labels):
    session = start(program("looks", "checkboxes", *HOSTS))
    session.choose(*labels)
    session.wait_for(f"chose <{','.join(labels)}>")


@linux_only
def test_a_full_screen_list_is_ready_for_keys(start):
    session = start(program("looks", "full screen", "a", "b"))
    session.wait_for_ready()
    assert session.dialog.options == ["a", "b"]


def test_a_label_is_typed_only_into_a_search_field(start, tmp_path):
    session = start(program("menu", 0, "Search or filter?", "Search", "Filter", "Quit"))
    with pytest.raises(rd.InputError, match="none of the options"):
        session.choose("xyz")
    assert b"x" not in (tmp_path / "keys").read_bytes()


def test_a_plain_menu_takes_one_label(start):
    with pytest.raises(rd.InputError, match="takes one label"):
        start(program("looks", "pointer", "a", "b")).choose("a", "b")


def test_an_answer_for_one_dialog_does_not_go_to_the_next(start):
    need("whiptail")
    session = start(child("for n in 1 2; do whiptail --yesno Delete? 8 30; echo $? >> got; done; cat got; read"))
    first = at_dialog(session)
    session.choose("No", dialog=first)
    second = at_dialog(session)
    with pytest.raises(rd.BlockedError, match="no longer at that dialog"):
        session.choose("No", dialog=first)
    session.choose("Yes", dialog=second.id)
    session.wait_for("1\n0")


@pytest.mark.parametrize(
    ("box", "answer", "got"),
    [
        ("--menu Which 12 40 3 1 Red 2 'Dark green' 3 Blue", "Dark green", "2"),
        ("--radiolist Which 12 40 3 a '' on b '' off c '' off", "c", "c"),
        ("--checklist Which 12 40 2 a '' on b '' off c '' on d '' off", ["b", "d"], '"b" "d"'),
        ("--inputbox Which 8 40 offered", "mine", "mine"),
        ("--msgbox Which 8 40", "Ok", ""),
    ],
)
def test_whiptails_boxes(start, box, answer, got):
    need("whiptail")
    result = start(BASH, rows=24, cols=80).run(f"whiptail {box} 2> got; cat got", answers={"Which": answer})
    assert result.output == got


def test_free_text_goes_to_the_question_behind_its_option(start):
    menu = " ".join(program("looks", "pointer", "red", "Other"))
    session = start(child(f"{menu}; stty sane; read -p 'Then what? ' x; echo got $x"))
    session.choose(text="mauve")
    session.wait_for("got mauve")
