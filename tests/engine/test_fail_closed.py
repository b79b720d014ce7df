"""What is not known is not taken for success, and gets no keys."""

import shlex
from importlib.util import find_spec

import pytest

import repldrive as rd
from tests.programs.picker import LOOKS
from tests.support import BASH, PYTHON, child, linux_only, missing, need, program, python, recorded

RULE = "─" * 60


def test_certainty_says_who_told(start_anyhow):
    shell = start_anyhow(BASH)
    result, info = shell.run("true"), shell.info()
    assert result.certainty == info.certainty == ("reported" if result.exit_code == 0 else "inferred")


@linux_only
def test_the_kernels_word_is_an_observation(start):
    assert start(PYTHON).run("1").certainty == "observed"


def test_success_that_nothing_vouches_for_is_none(start):
    repl = child('while read -p "db> " line; do echo "got $line"; done')
    session = start(repl)
    assert (session.run("a").ok, session.run("a").error) == (None, None)
    with pytest.raises(rd.CommandError, match=r"nothing tells.*Profile\(error=") as caught:
        session.run("a", check=True)
    assert (caught.value.output, caught.value.result.ok) == ("got a", None)
    taught = start(repl, profile=rd.Profile(error="^got junk"))
    assert [taught.run(text).ok for text in ("a", "junk")] == [True, False]


def test_nor_does_a_shell_that_has_no_hook_vouch(start):
    assert start(BASH, profile="generic").run("false").ok is None


def test_a_report_vouches_for_a_program_that_no_profile_knows(start):
    session = start(program("stranger", "reporting"))
    results = [session.run(text) for text in ("hi", "fail")]
    assert [(result.output, result.ok, result.certainty) for result in results] == [
        ("said hi", True, "reported"),
        ("said fail", False, "reported"),
    ]


def assert_refuses_text(session):
    for call in (session.run, session.send_command):
        with pytest.raises(rd.BlockedError, match="Nothing was written") as caught:
            call("yarn build")
        assert caught.value.pane == session.capture()


@linux_only
@pytest.mark.parametrize("look", LOOKS)
def test_a_menu_or_a_pager_of_any_look_gets_no_text(start, tmp_path, look):
    assert_refuses_text(start(program("picker", look)))
    assert (tmp_path / "keys").read_bytes() == b""


@recorded
@pytest.mark.parametrize("look", LOOKS)
def test_nor_where_the_kernel_shows_less(start_anyhow, tmp_path, look):
    assert_refuses_text(start_anyhow(program("picker", look)))
    assert (tmp_path / "keys").read_bytes() == b""


@recorded
@pytest.mark.parametrize("command", ["whiptail --yesno Delete? 8 30", "htop"])
def test_a_real_one_does_not_end_the_turn_that_starts_it(start_anyhow, command):
    need(command.split()[0])
    shell = start_anyhow(BASH, rows=12, cols=60)
    with pytest.raises(rd.BlockedError, match=r"takes no text|'Yes', 'No'"):
        shell.run(command)
    assert_refuses_text(shell)
    shell.send_keys("Enter" if "whiptail" in command else "q")
    shell.finish()
    assert shell.run("echo on").output == "on"


def test_a_pager_is_ready_for_keys(start, tmp_path):
    (tmp_path / "lines").write_text("a line\n" * 200)
    pager = start([need("less"), "lines"], env={"LESS": None})
    pager.wait_for_ready()
    assert_refuses_text(pager)
    pager.send_keys("q")
    assert pager.wait_for_exit() == 0


def test_a_key_that_the_caller_gave_for_a_pager_gets_no_enter(start):
    session = start(child("printf -- '--More--'; read -rsn1 a; printf '\\r\\e[K'; read -p \"$a> \"; echo next"))
    session.wait_for_ready(answers={"--More--": "q"})
    assert session.capture() == "q>"


@pytest.mark.parametrize(("habit", "problem"), [("deaf", "did not appear"), ("forgetful", "vanished|did not appear")])
def test_enter_follows_only_text_that_was_taken_as_text(start, tmp_path, habit, problem):
    with pytest.raises(rd.NotSubmittedError, match=f"({problem}).*Enter was not sent"):
        start(program("stranger", habit)).send_command("yes")
    assert (tmp_path / "keys").read_bytes() == b"yes"


@linux_only
def test_a_text_that_is_dropped_at_enter_is_no_turn(start):
    with pytest.raises(rd.NotSubmittedError, match="dropped") as caught:
        start(program("stranger", "dropping")).run("hello")
    assert not caught.value.submitted


@pytest.mark.parametrize("script", ["printf '❯ '; sleep 30", "stty raw -echo; printf '❯ '; cat > /dev/null"])
def test_plain_stand_ins_still_take_text(start, script):
    start(child(script)).send_command("hello")


def test_vim_takes_its_commands_and_answers_with_what_it_draws(start, tmp_path):
    vim = start([need("vim"), "--clean", "file"], rows=10, cols=60)
    vim.send_command("ihello")
    vim.send_keys("Escape")
    assert vim.run(":echo 6 * 7").output.startswith("42")
    vim.send_command(":wq")
    assert (vim.wait_for_exit(), (tmp_path / "file").read_text()) == (0, "hello\n\n")


@recorded
def test_no_caller_takes_progress_for_a_question(start_anyhow, gate):
    shell = start_anyhow(BASH)
    shell.send_command(f"printf 'Fetching: '; cat {gate.path}; echo done")
    with pytest.raises(rd.NotReadyError):
        shell.wait_for_ready(2.5)
    with pytest.raises(rd.WaitTimeoutError):
        shell.finish(timeout=0.1)
    gate.open()
    shell.wait_for_ready()
    assert shell.finish().output == "Fetching: done"


def test_a_question_in_an_rc_file_does_not_get_the_first_command(start, tmp_path):
    (tmp_path / ".bashrc").write_text("read -p 'Update? [Y/n] ' answer\n")
    shell = start(["bash"])
    with pytest.raises(rd.BlockedError, match="Nothing was written"):
        shell.run("touch made")
    assert shell.run("echo $answer", answers={"Update?": "n"}).output == "n"


@pytest.mark.parametrize(
    ("title", "options"),
    [
        ("Do you trust the files in this folder?", ["1. Yes", "2. Yes, and remember this folder", "3. No (Esc)"]),
        ("Do you trust this folder?", ["1. Trust folder (x)", "2. Don't trust"]),
        ("Trust this folder?", ["1. Yes, continue", "2. No, quit"]),
    ],
)
def test_a_stranger_gets_no_other_programs_start_up_answer(start, tmp_path, title, options):
    session = start(program("menu", 0, title, *options))
    with pytest.raises(rd.NotReadyError) as caught:
        session.wait_for_ready()
    assert (caught.value.dialog.kind, session.info().profile) == ("unknown", "generic")
    assert (tmp_path / "keys").read_bytes() == b""


@pytest.mark.parametrize(
    "screen",
    [
        f"\033[?25l{RULE}\n❯ \n{RULE}\n ? for shortcuts · Claude Sonnet",
        f"\033[?25l{RULE}\n\n >   Type your message or @path/to/file\n{RULE}",
        f"\033]7501;state=idle:app=other\a\033[?25l{RULE}\n❯\xa0\n{RULE}",
        "\033[?1049hnotes on Gemini CLI v1\n~\n~\033[H",
    ],
    ids=["a box like Claude's", "a fork of Gemini", "it names itself", "a file in an editor"],
)
def test_a_look_alike_is_not_taken_for_an_agent(start, screen):
    session = start(
        python("import sys, tty; tty.setcbreak(0); print(sys.argv[1], end='.', flush=True); input()", screen)
    )
    session.wait_for(".")
    assert session.info().profile == "generic"


def test_a_prompt_like_pythons_is_not_enough(start, bash):
    impostor = 'while read -p ">>> " line; do echo "Error: $line"; done'
    session = start(child(impostor))
    assert (session.run("a").ok, session.info().profile) == (None, "generic")
    bash.run(shlex.join(PYTHON))
    assert bash.info().profile == "python"


@pytest.mark.parametrize("kernel_view", ["1", "0"])
@pytest.mark.parametrize(
    ("argv", "command"),
    [(PYTHON, "input('Amount (US) $ ')"), (BASH, "read -p 'Ticket # '"), (BASH, "read -ep 'Pay $ '")],
)
def test_a_question_that_ends_like_a_shells_prompt_ends_no_turn(start, monkeypatch, argv, command, kernel_view):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", kernel_view)
    session = start(argv)
    session.wait_for_ready()
    with pytest.raises((rd.BlockedError, rd.WaitTimeoutError)):
        session.run(command, timeout=1)


@pytest.mark.parametrize(
    ("argv", "command"),
    [
        (PYTHON, "1 / 0\nprint('y' * 70000)"),
        (PYTHON, "raise ValueError('x' * 70000)"),
        (PYTHON, "raise ExceptionGroup('g', [ValueError(1)])"),
        (PYTHON, "import pdb; pdb.run('1')\nprint('a', end=''); 1 / 0"),
        (["ipython"], "raise ExceptionGroup('g', [ValueError(1)])"),
        (PYTHON, "import sys; sys.tracebacklimit = 0; 1 / 0"),
        (["ipython"], "raise SystemExit(2)"),
        (["ipython", "--InteractiveShell.xmode=Minimal"], "1 / 0"),
        (["node"], "process.stdout.write('a'); throw new Error('boom')"),
        (["node"], ".nonesuch"),
        (["sqlite3"], ".shell printf a\nselect nope;"),
        (["sqlite3"], ".shell false"),
    ],
)
def test_an_error_counts_wherever_it_is(start, argv, command):
    assert start([need(argv[0]), *argv[1:]]).run(command).ok is False


def test_output_that_is_partly_missing_vouches_for_nothing(start):
    result = start(PYTHON, history=100).run("raise ValueError('x\\n' * 500)")
    assert (result.truncated, result.ok) == (True, None)


def test_a_word_for_a_question_of_one_key_leaves_nothing_for_the_shell(start_anyhow):
    shell = start_anyhow(BASH)
    shell.send_command("read -n1 -p 'Delete? [y/n] ' x; echo; echo got $x")
    shell.wait_for("[y/n] ")
    shell.send_command("yes")
    assert shell.finish().output.endswith("got y")
    assert shell.run("echo on").output == "on"


@linux_only
def test_nor_does_enter_follow_the_rest_of_a_longer_text(bash, tmp_path):
    with pytest.raises(rd.BlockedError):
        bash.run("read -n1 -p 'Delete? '")
    with pytest.raises(rd.NotSubmittedError, match="Enter was not sent"):
        bash.send_command("ytouch made")
    bash.interrupt()
    assert bash.run("ls").output == ""


def test_a_dialog_of_buttons_gets_no_text_though_it_shows_a_cursor(start):
    find_spec("prompt_toolkit") or missing("prompt_toolkit")
    dialog = start(python("from prompt_toolkit.shortcuts import yes_no_dialog; yes_no_dialog('T', 'Delete?').run()"))
    assert_refuses_text(dialog)


@pytest.mark.parametrize(
    "screen", [r"\e[?25lname: ", r"\e[?1049h\e[?25l\e[44mMenu\e[m\n  \e[47m \e[m\b", r"\e[?25l| \e[7m \e[m\n"]
)
def test_a_text_field_that_hides_the_cursor_takes_text(start, screen):
    session = start(child(f"printf '{screen}'; read -n99 -r line; printf '\\ngot %s' \"$line\"; read"))
    session.send_command("hello")
    session.wait_for("got hello")


@linux_only
def test_a_question_that_reads_a_line_gets_the_whole_word(start):
    session = start(program("relay", *child("read -p 'Sure? (yes/no) ' x; echo got $x; read")))
    session.send_command("yes")
    session.wait_for("got yes")


@linux_only
def test_so_does_a_prompt_that_is_only_coloured_words(start):
    session = start(child(r"""printf '\e[44;1m app \e[m\e[7m name \e[m '; read -n99 line; echo "got $line"; read"""))
    session.send_command("hello")
    session.wait_for("got hello")
