"""A right answer to "ready?"."""

import logging
import pickle

import pytest

import repldrive as rd
from tests.support import BASH, PYTHON, child, linux_only, need, program, python, recorded

OLD_TRUST_DIALOG = "Do you trust the files in this folder?\\n\\n❯ 1. Yes, proceed\\n  2. No, exit\\n"


def assert_not_ready(session, seconds=0.4):
    with pytest.raises(rd.NotReadyError) as caught:
        session.wait_for_ready(seconds)
    assert caught.value.reason == "timeout"


@pytest.mark.parametrize("argv", [PYTHON, BASH, ["sh"]], ids=["python", "bash", "sh"])
def test_ordinary_prompts_need_no_guess(start_anyhow, argv):
    session = start_anyhow(argv)
    session.wait_for_ready()
    info = session.info()
    assert info.phase == "ready"
    assert not info.evidence.startswith("guess")


@recorded
def test_a_shell_is_busy_until_its_command_ends(start_anyhow, gate):
    bash = start_anyhow(BASH)
    bash.send_command(f"{gate.wait} # ends like a prompt $ ")
    assert_not_ready(bash)
    assert bash.info().phase == "busy"
    gate.open()
    bash.wait_for_ready()


@recorded
def test_a_busy_rule_outranks_the_glyph(start_anyhow, gate):
    script = f"printf 'working\\n❯ '; {gate.wait}; printf '\\e[H\\e[2Jdone\\n❯ '; read"
    session = start_anyhow(child(script), profile=rd.Profile(busy="working"))
    session.wait_for("working")
    assert_not_ready(session)
    gate.open()
    session.wait_for_ready()
    assert session.capture() == "done\n❯"


@recorded
@linux_only
def test_silence_is_not_readiness(start, gate):
    session = start(child(f"printf start; {gate.wait}; printf '\\n> '; read"))
    assert_not_ready(session, 2.5)
    gate.open()
    session.wait_for_ready()
    assert session.capture() == "start\n>"


@linux_only
def test_output_that_looks_like_a_prompt_is_not_one(bash, gate):
    bash.send_command(f"printf '$ '; {gate.wait}")
    assert_not_ready(bash)


@pytest.mark.parametrize(
    "argv",
    [
        child("printf '❯ '; sleep 30"),
        child("echo ❯; cat"),
        python("while True: input('❯ ')"),
        child("printf '❯ \\e7\\e[2mgo ahead\\e[0m\\e8'; sleep 30"),
    ],
    ids=["never reads", "glyph above", "input loop", "dim hint"],
)
@pytest.mark.parametrize("profile", [None, "claude"])
def test_stand_ins_for_claude_are_ready(start_anyhow, argv, profile):
    session = start_anyhow(argv, profile=profile)
    session.wait_for_ready()
    assert session.info().evidence == "❯ is alone on its row"


@linux_only
def test_cat_is_ready(start):
    cat = start(["cat"])
    cat.wait_for_ready()
    assert "kernel" in cat.info().evidence


@recorded
def test_without_the_kernel_cat_is_a_labelled_guess(start, monkeypatch):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", "0")
    cat = start(["cat"])
    cat.wait_for_ready()
    assert cat.info().evidence.startswith("guess")


def test_a_prompt_is_ready_beside_a_ticking_clock(start_anyhow):
    clock = "while :; do printf '\\e7\\e[1;1H%s\\e8' $RANDOM; sleep 0.1; done"
    session = start_anyhow(child(f"printf '\\n\\ndb> '; {clock} & read"))
    session.wait_for_ready()
    assert not session.info().evidence.startswith("guess")


@recorded
def test_a_profile_names_an_unusual_prompt(start_anyhow, gate):
    script = f"printf 'loading> '; {gate.wait}; while printf '\\nnext~'; read x; do {gate.wait}; done"
    session = start_anyhow(child(script), profile=rd.Profile(ready="next~$"))
    assert_not_ready(session)
    gate.open()
    session.send_command("go")
    assert_not_ready(session)
    gate.open()
    session.wait_for_ready()


@linux_only
def test_a_command_that_reads_a_line_is_input(bash):
    bash.send_command("read -r x")
    bash.wait_for_ready()
    assert bash.info().phase == "input"
    bash.send_command("answer")
    bash.wait_for_ready()
    assert bash.info().phase == "ready"


def test_an_event_loop_is_ready_at_its_prompt(start):
    node = start([need("node")], env={"NODE_REPL_HISTORY": ""})
    node.send_command("await new Promise(done => setTimeout(done, 500, 6 * 7))")
    node.wait_for_ready()
    assert node.capture().endswith("42\n>")


def test_an_exit_is_reported_with_its_code_and_screen(start):
    session = start(child("echo boom >&2; exit 3"))
    with pytest.raises(rd.NotReadyError, match="boom") as caught:
        session.wait_for_ready(None)
    assert (caught.value.reason, caught.value.exit_code, caught.value.__cause__) == ("exited", 3, None)
    assert session.capture() == "boom"


def test_a_timeout_shows_the_screen_and_survives_pickling(start):
    session = start(child("echo loading; sleep 30"))
    session.wait_for("loading")
    with pytest.raises(rd.NotReadyError) as caught:
        session.wait_for_ready(0.1)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (error.reason, error.name, error.pane) == ("timeout", session.name, "loading")
        assert "loading" in str(error)
        assert isinstance(error.__cause__, TimeoutError)


@recorded
@pytest.mark.parametrize("pause", [0, 1])
def test_the_older_trust_dialog_gets_one_enter(start_anyhow, caplog, pause):
    caplog.set_level(logging.INFO, "repldrive")
    script = f"""printf '{OLD_TRUST_DIALOG}'; read -r a; sleep {pause}; printf '❯ '; read -r b; echo "<$a|$b>" """
    session = start_anyhow(child(script))
    session.wait_for_ready()
    assert session.info().profile == "claude"
    assert session.dialog is None
    session.send_command("hi")
    session.wait_for("<|hi>")
    assert caplog.messages == [f"{session.name!r}: answered the trust dialog with 'Yes, proceed'"]


@pytest.mark.parametrize(
    ("title", "options", "chosen"),
    [
        ("Trust this folder?", ["No, exit", "Yes, I trust this folder"], "Yes, I trust this folder"),
        ("Is this a project you created or one you trust?", ["1. Yes, I trust this folder", "2. No"], "1. Yes"),
        ("Detected a custom API key in your environment", ["No (recommended)", "Yes"], "Yes"),
        ("Allow external CLAUDE.md file imports?", ["Yes, allow", "No, disable"], "No, disable"),
    ],
)
def test_claudes_dialogs_are_answered_by_label(start, title, options, chosen):
    session = start(program("menu", 0.15, title, *options))
    session.wait_for_ready()
    assert session.capture().startswith(f"chose {chosen}")


def test_bypass_mode_is_accepted_only_if_the_caller_asked_for_it(start):
    dialog = ["WARNING: Claude Code running in Bypass Permissions mode", "No, exit", "Yes, I accept"]
    with pytest.raises(rd.NotReadyError, match="Yes, I accept"):
        start(program("menu", 0, *dialog)).wait_for_ready()
    asked = start(["sh", "-c", '"$@"; :', "--dangerously-skip-permissions", *program("menu", 0, *dialog)])
    asked.wait_for_ready()
    assert asked.capture().startswith("chose Yes, I accept")


@pytest.mark.parametrize(
    ("title", "options"),
    [
        ("Something new", {}),
        ("Settings Warning", {}),
        ("echo Trust this folder?\nDo you want to proceed?", {}),
        ("Trust this folder?", {"dismiss": False}),
        ("Something new", {"answers": {"Something": "Maybe"}}),
    ],
)
def test_a_dialog_that_nobody_will_answer_is_left_alone(start, tmp_path, title, options):
    session = start(program("menu", 0, title, "No, exit", "Yes"), profile="claude")
    with pytest.raises(rd.NotReadyError, match="'No, exit', 'Yes'") as caught:
        session.wait_for_ready(None, **options)
    assert caught.value.reason == "blocked"
    assert (caught.value.dialog.options, caught.value.dialog.selected) == (["No, exit", "Yes"], "No, exit")
    assert (tmp_path / "keys").read_bytes() == b""


@recorded
@pytest.mark.parametrize("deaf_for", [0.15, 1])
def test_the_callers_answer_is_chosen_though_keys_are_dropped(start_anyhow, deaf_for):
    session = start_anyhow(program("menu", deaf_for, "Go on?", "No, exit", "Yes"))
    session.wait_for_ready(answers={"go on": "Yes"})
    assert session.capture() == "chose Yes\n❯"


def test_the_callers_answer_overrides_the_profiles(start):
    session = start(program("menu", 0, "Trust this folder?", "Yes", "No, exit"))
    session.wait_for_ready(answers={"Trust this": "no"})
    assert session.capture().startswith("chose No, exit")


@recorded
def test_a_typed_question_takes_an_answer_too(start_anyhow):
    session = start_anyhow(child("""read -p 'Continue? [y/N] ' a; echo "<$a>"; read -p '> '"""))
    session.wait_for_ready(answers={"Continue?": "y"})
    assert session.capture() == "Continue? [y/N] y\n<y>\n>"


def test_a_dialogs_words_in_a_shells_output_are_not_a_dialog(bash, gate):
    bash.send_command(f"printf '{OLD_TRUST_DIALOG}'")
    bash.wait_for("2. No, exit\n$ ")
    bash.wait_for_ready()
    bash.send_command(gate.wait)
    assert (bash.info().phase, bash.info().profile) == ("busy", "bash")


@recorded
def test_a_report_about_the_last_turn_does_not_end_this_one(start, gate):
    idle = "printf '\\e]7501;state=idle\\a'"
    session = start(child(f"{idle}; read; {gate.wait}; {idle}; sleep 80"))
    session.send_command("go")
    assert_not_ready(session)
    gate.open()
    session.wait_for_ready()
    assert "OSC 7501" in session.info().evidence


def test_a_spinner_that_follows_a_believed_report_does_not_undo_it(start_anyhow, gate):
    """Codex shows one as it starts, just after it reports that it is idle."""
    script = f"printf '\\e]7501;state=idle\\a'; {gate.wait}; echo spinner; sleep 80"
    session = start_anyhow(child(script), profile=rd.Profile(busy="spinner"))
    session.wait_for_ready()
    gate.open()
    session.wait_for("spinner")
    assert session.info().phase == "ready"


@recorded
def test_a_ready_rule_may_be_a_whole_line(start_anyhow, gate):
    session = start_anyhow(child(f"while echo READY; read; do {gate.wait}; done"), profile=rd.Profile(ready="READY"))
    session.send_command("say READY")
    assert_not_ready(session)
    gate.open()
    session.wait_for_ready()
