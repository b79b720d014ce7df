import pytest

import repldrive as rd
from repldrive.engine.text.patterns import search
from repldrive.programs import registry
from tests.support import ROOT, program

TEXT = """version = 1
extends = "claude"
busy = 'pensé'

[[dialogs]]
kind = "update"
text = 'Update now'
answer = '^Later'
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_file_extends_a_built_in_profile(tmp_path, encoding, newline):
    (tmp_path / "mine.toml").write_text(TEXT, encoding, newline=newline)
    profile, claude = registry.built_in().load(tmp_path / "mine.toml"), registry.built_in().load("claude")
    assert (profile.name, profile.busy, profile.input_box) == ("mine", "pensé", claude.input_box)
    assert (profile.dialogs[0].kind, profile.dialogs[1:]) == ("update", claude.dialogs)


def test_a_profiles_own_dialog_is_answered(start):
    profile = rd.Profile(dialogs=[{"kind": "update", "text": "Update now", "answer": "^Later"}])
    session = start(program("menu", 0, "Update now?", "Yes", "Later"), profile=profile)
    session.wait_for_ready()
    assert session.capture().startswith("chose Later")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("redy = 'x'", "redy"),
        ("ready = 3", "ready"),
        ("ready = '('", "ready is not a valid"),
        ("ready = ", "line 1"),
        ("version = 2\nnew_key = 1", "version 2"),
        ("extends = 'nothing'", "extends"),
        ("input_box = 'x'", "group"),
        ("hooks = 'csh'", "hooks"),
        ("timeout = -1", "timeout"),
        ("interrupt_key = 'Escap'", "interrupt_key"),
        ("cancel = 'x'", "cancel"),
        ("error = '('", "error is not a valid"),
        ("[[dialogs]]\nkind = 'a'", "text"),
        ("[[dialogs]]\nkind = 'a'\ntext = 'b'\nkey = 'Escap'", "Escap"),
    ],
)
def test_an_error_names_the_file_and_the_key(tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text + "\n")
    with pytest.raises(rd.InputError, match=f"bad.toml.*{cause}"):
        registry.built_in().load(tmp_path / "bad.toml")


def test_a_profile_is_chosen_by_the_programs_name():
    assert [registry.built_in().for_program(path).name for path in ("/opt/claude", "claudette")] == [
        "claude",
        "generic",
    ]


@pytest.mark.parametrize(
    "row",
    ["$ ", "me@host:~# ", "host% ", ">>> ", "... ", "sqlite> ", "   ...> ", "(Pdb) ", "In [3]: ", "C:\\>", "~ ❯ "],
)
def test_ordinary_prompts(row):
    assert search(registry.built_in().load("generic").prompt, row)


@pytest.mark.parametrize("row", ["", "start", "50% ", "[#### ", "[===> ", "[===>", "<html>", "Loading... ", "costs 5$"])
def test_what_only_resembles_a_prompt(row):
    assert not search(registry.built_in().load("generic").prompt, row)


def test_the_built_in_profiles_pass_the_checks_that_a_first_call_spares_them():
    checked = registry.Registry()
    checked.add_folder(ROOT / "repldrive" / "programs")
    assert (checked.problems, checked.profiles) == ({}, registry.built_in().profiles)
