"""`run` on shells with hooks."""

import os
import shlex
import subprocess
import sys

import pytest

import repldrive as rd
from tests.support import BASH, PYTHON, linux_only, need

SHELLS = {
    "bash": BASH,
    "zsh": ["zsh", "-f"],
    "dash": ["dash"],
    "fish": ["fish"],
    "pwsh": ["pwsh", "-NoLogo", "-wd", "."],
}
OFFLINE = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off", "XDG_CONFIG_HOME": None}
POSIX = ["bash", "zsh", "dash"]


@pytest.fixture
def open_shell(start_shell):
    return lambda name, argv=None, env=None, **options: start_shell(argv or SHELLS[name], env, **options)


def outcome(result):
    return result.output, result.exit_code


@pytest.mark.parametrize("kernel_view", ["1", "0"])
@pytest.mark.parametrize("name", SHELLS)
def test_output_status_and_folder_are_exact(open_shell, monkeypatch, tmp_path, name, kernel_view):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", kernel_view)
    shell = open_shell(name)
    (tmp_path / "a;b c").mkdir()
    for command, expected in [
        ("echo hi", ("hi", 0)),
        ("sh -c 'echo no >&2; exit 3'", ("no", 3)),
        ("# only a note", ("", 0)),
        ("", ("", 0)),
        ("true # note", ("", 0)),
        ("printf 'no newline'", ("no newline", 0)),
        (r"printf '\na  \n\n'", ("\na  \n", 0)),
        ("printf %0500d 0", ("0" * 500, 0)),
        ("seq 5000", ("\n".join(map(str, range(1, 5001))), 0)),
        ("echo A\n\necho B\n", ("A\nB", 0)),
        ("printf %s 'a\tb' | wc -c", ("3", 0)),
        ('echo "a!b é 中"', ("a!b é 中", 0)),
        (r"printf '\033[31mred\033[0m gone\rRED\n'", ("RED gone", 0)),
        ("clear; echo cleared", ("cleared", 0)),
        (r"printf '\033]133;D;0\007\033]133;A\007$ '; sleep 0.3; echo on", ("$ on", 0)),
        ("cd 'a;b c'", ("", 0)),
    ]:
        result = shell.run(command)
        assert (outcome(result), result.ok, result.truncated) == (expected, expected[1] == 0, False), command
    assert "OSC 133" in result.evidence
    assert (shell.info().cwd, shell.info().argv) == (str(tmp_path / "a;b c"), SHELLS[name])


@pytest.mark.parametrize("name", SHELLS)
def test_a_command_that_is_incomplete_or_wrong_leaves_the_shell_usable(open_shell, name):
    shell = open_shell(name)
    with pytest.raises(rd.NotSubmittedError, match="incomplete"):
        shell.run("echo 'abc")
    assert outcome(shell.run("echo next")) == ("next", 0)
    wrong = shell.run("echo )")
    assert (wrong.ok, ")" in wrong.output) == (False, True)
    assert outcome(shell.run("echo next")) == ("next", 0)


@linux_only
@pytest.mark.parametrize("name", SHELLS)
def test_a_command_that_reads_never_gets_the_next_one(open_shell, name):
    shell = open_shell(name)
    with pytest.raises(rd.BlockedError) as caught:
        shell.run('$x = Read-Host; echo "got $x"' if name == "pwsh" else 'read x; echo "got $x"')
    assert caught.value.phase == "input"
    with pytest.raises(rd.BlockedError, match="Nothing was written"):
        shell.run("echo SECOND")
    shell.send_command("first")
    assert outcome(shell.finish()) == ("read> \n" * (name == "fish") + "got first", 0)
    with pytest.raises(rd.BlockedError):
        shell.run("cat")
    shell.interrupt()
    assert not shell.finish().ok


@pytest.mark.parametrize("name", SHELLS)
def test_a_nested_repl_or_shell_can_be_driven_and_left(open_shell, name):
    shell = open_shell(name)
    shell.run(shlex.join(PYTHON))
    assert outcome(shell.run("def f():\n    a = 1\n\n    return a\nf()")) == ("1", None)
    assert outcome(shell.run("exit(4)")) == ("", 4)
    shell.run("bash --norc")
    assert outcome(shell.run("printf in")) == ("in", 0)
    with pytest.raises(rd.NotSubmittedError, match="incomplete"):
        shell.run("echo 'abc")
    assert shell.run("exit 5").exit_code == 5
    assert outcome(shell.run("echo out")) == ("out", 0)


@pytest.mark.parametrize("name", POSIX)
def test_what_breaks_framing_by_sentinel_or_by_prompt(open_shell, name):
    shell = open_shell(name)
    assert outcome(shell.run("cat <<E\nhi\n\nE")) == ("hi\n", 0)
    for command in ('echo "$PS1" "$PS2"', "PS1=x", "PS1=", 'PS1="(venv) $PS1"', "PS2=y", "set -u", "exec 2>&1"):
        assert shell.run(command).exit_code == 0
        assert outcome(shell.run("echo a; (exit 7)")) == ("a", 7), command
    assert shell.run("sleep 0.05 &").ok
    assert [shell.run("sleep 0.1; echo later").output for _ in range(2)] == ["later", "later"]
    with pytest.raises(rd.ExitedError) as caught:
        shell.run("echo last; set -e; false")
    assert (caught.value.exit_code, caught.value.output) == (1, "last")


@pytest.mark.parametrize(
    "change",
    [
        "PROMPT_COMMAND='echo noise'",
        'PROMPT_COMMAND="true; $PROMPT_COMMAND"',
        "PROMPT_COMMAND+=(false)",
        "unset PROMPT_COMMAND",
        "PS0=before",
        "set -e; ! true",
        "trap true DEBUG",
        "set -o vi",
        "set +o emacs",
        "printf() { :; }",
        "stty -echo",
    ],
)
def test_bash_keeps_its_marks_whatever_is_changed(bash, change):
    bash.run(change)
    for _ in range(2):
        assert outcome(bash.run("echo a; (exit 7) && :")) == ("a", 7)


RC_FILES = [
    ("bash", ["bash"], ".bashrc", "declare X=rc; PS1='two\\nrows: '; PROMPT_COMMAND='echo was $?'; export PAGER=less"),
    ("bash", ["bash", "-l"], ".bash_profile", "X=rc"),
    ("bash", ["bash", "--rcfile", "mine"], "mine", "X=rc"),
    ("zsh", ["zsh"], ".zshrc", "X=rc; precmd() { echo noise; }; precmd_functions=(); PS1='%~ '; RPS1=right"),
    ("zsh", ["zsh", "-l"], ".zshenv", "X=rc"),
    ("dash", ["dash"], "env.sh", "X=rc; PS1='$PWD: '"),
    (
        "fish",
        ["fish", "-C", "true"],
        ".config/fish/config.fish",
        "set X rc; function fish_prompt; echo a; echo 'b '; end",
    ),
    ("pwsh", ["pwsh"], ".config/powershell/profile.ps1", "$X = 'rc'; function prompt { Write-Host noise; 'p ' }"),
]


@pytest.mark.parametrize(("name", "argv", "path", "text"), RC_FILES, ids=[f"{row[0]} {row[2]}" for row in RC_FILES])
def test_the_users_own_files_load_and_their_prompt_does_no_harm(open_shell, tmp_path, name, argv, path, text):
    (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / path).write_text(text + "\n")
    shell = open_shell(name, argv, env={"ENV": tmp_path / "env.sh", "ZDOTDIR": None, "GIT_PAGER": "mine"})
    assert outcome(shell.run("echo $X")) == ("rc", 0)
    assert outcome(shell.run("sh -c 'echo $PAGER $GIT_PAGER $ENV $ZDOTDIR; exit 2'")) == (
        f"cat mine {tmp_path}/env.sh",
        2,
    )
    assert "PROMPT_COMMAND" not in text or "was 2" in shell.capture()
    assert "REPLDRIVE_NONCE" not in shell.run("env").output


@pytest.mark.parametrize(("name", "path"), [("bash", ".bashrc"), ("zsh", ".zshrc")])
def test_files_that_the_arguments_turn_off_stay_off(open_shell, tmp_path, name, path):
    (tmp_path / path).write_text("X=rc\n")
    assert outcome(open_shell(name).run("echo x$X")) == ("x", 0)


def test_bash_that_is_called_sh(start, tmp_path):
    (tmp_path / "sh").symlink_to(need("bash"))
    assert outcome(start([tmp_path / "sh"]).run("echo a; false")) == ("a", 1)


def test_no_pager_takes_the_keyboard(bash, tmp_path):
    need("less")
    git = [need("git"), "-c", "user.name=a", "-c", "user.email=a@example.com", "-C", tmp_path]
    subprocess.run([*git, "init", "-q"], check=True, env={"HOME": tmp_path})
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "a line\n" * 200], check=True, env={"HOME": tmp_path})
    assert bash.run("git log").output.count("a line") == 200


def test_an_editor_has_not_finished_while_it_is_up(bash):
    with pytest.raises(rd.BlockedError):
        bash.run(f"{need('vim')} -u NONE -i NONE; echo after")
    bash.send_command(":q")
    assert outcome(bash.finish()) == ("after", 0)


@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_a_command_that_is_taller_than_the_screen(open_shell, name):
    lines = [f"line {n} " + "x" * 60 for n in range(100)]
    assert open_shell(name, rows=10, cols=40).run("cat <<E\n" + "\n".join(lines) + "\nE").output == "\n".join(lines)


def test_a_script_and_the_generic_profile_get_no_hooks(start):
    for session in (start(["bash", "-c", "echo $ENV; cat"], env={"ENV": None}), start(BASH, profile="generic")):
        assert session.run("echo hi").exit_code is None
        assert "hooks" not in session.capture()


def test_exec_leaves_a_program_that_can_be_driven(bash):
    bash.run(f"exec {shlex.quote(sys.executable)} -q")
    assert bash.run("import os; os.getpid()").output == str(bash.pid)
    assert os.getpgid(bash.pid) == bash.pid


def test_only_the_notice_of_a_real_job_is_left_out(bash):
    bash.run("sleep 99 &")
    assert bash.run(r"printf '[7]+  Done      make\n'").output == "[7]+  Done      make"


@linux_only
def test_a_builtin_with_a_line_editor_is_not_a_prompt(bash):
    with pytest.raises(rd.BlockedError):
        bash.run("read -e -p 'name> ' x")


@linux_only
def test_an_interrupt_ends_fishs_read(open_shell):
    fish = open_shell("fish")
    with pytest.raises(rd.BlockedError):
        fish.run("echo a\nread x\necho b$x")
    fish.interrupt()
    assert outcome(fish.run("echo end")) == ("end", 0)


def test_a_nested_zsh_leaves_no_sign_of_its_own(bash):
    bash.run(f"unset PS1; {need('zsh')} -f")
    assert bash.run("printf abc").output == "abc"
    with pytest.raises(rd.NotSubmittedError, match="incomplete"):
        bash.run('echo "a')


def test_a_shell_that_is_asleep_before_its_output_is_in_is_not_taken_to_ask(bash, monkeypatch):
    monkeypatch.setattr("repldrive.engine.runtime.timing.SETTLE", 0)  # as on a machine that is very busy
    monkeypatch.setattr("repldrive.engine.io.pump.GATHER_TIME", 0.05)
    for _ in range(5):
        assert bash.run("seq 9000").output.endswith("\n9000")


def test_a_resize_just_after_a_submission_does_not_garble_its_output(bash):
    for number in range(100):
        bash.send_command(f"seq {number} {number + 1}")
        bash.resize(rows=20, cols=80 + number % 2)
        assert bash.finish().output == f"{number}\n{number + 1}"


def test_an_earlier_long_line_is_no_part_of_what_follows_a_clear(bash):
    bash.run("printf 'x%.0s' {1..12000}; echo")
    assert bash.run(r"printf '\e[H\e[2J'; echo new").output == "new"
