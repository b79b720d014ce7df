"""Exit codes in a shell that has no hook yet. What is typed for that reaches nothing else, and leaves nothing."""

import os
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import repldrive as rd
from repldrive.process.interface import Activity
from tests import shells
from tests.support import BASH, PYTHON, linux_only, need, program, recorded

#: Prints a prompt, and logs each line that it gets.
DEVICE = """
import sys
if "editor" in sys.argv:
    import readline
    print(end="\\033[?2004h")
while True:
    print(input(sys.argv[1]), file=open("received", "a"))
    print("% Unknown command")
"""


@pytest.fixture(autouse=True)
def home(tmp_path):
    return shells.fresh_home(tmp_path)


def assert_exact(shell):
    results = [shell.run(command) for command in ("sh -c 'printf \"a\\tb \"; exit 3'", "true")]
    assert [(each.output, each.exit_code, each.ok) for each in results] == [("a\tb ", 3, False), ("", 0, True)]
    assert "__r" not in shell.read().text


@pytest.mark.parametrize("kernel_view", ["1", "0"])
@pytest.mark.parametrize(
    "command",
    ["bash", "exec bash", "exec zsh", "env -i bash", "cd . && dash", "bash --posix", "again", "su", "sudo -s"],
)
def test_a_shell_that_a_command_starts(start, monkeypatch, command, kernel_view):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", kernel_view)
    if command.startswith("su"):
        if os.geteuid():
            pytest.skip("only root is asked for no password")
        command = {"su": "su nobody -s /bin/bash", "sudo -s": f"{need('sudo')} -u nobody -s"}[command]
    shell = start(BASH, cwd="/", env={"SHELL": "/bin/bash"})
    shell.run("alias again='exec bash --norc'")
    assert shell.run(command).ok is None
    assert_exact(shell)
    if "exec" not in command and command != "again":
        assert shell.run("exit 5").exit_code == 5
        assert_exact(shell)


@pytest.mark.parametrize(
    "argv", ["bash --posix", "bash -s x", "zsh -o no_rcs", "fish --no-config -f qmark-noglob", "env bash"]
)
def test_a_shell_whose_arguments_keep_the_hook_out(start, argv):
    assert_exact(start(argv.split()))


@pytest.mark.parametrize("last_line", ["exec fish", "exec zsh", "dash; exit", "exec bash --norc"])
def test_a_shell_that_an_rc_file_starts(start, home, last_line):
    (home / ".bashrc").write_text(last_line)
    assert_exact(start(["bash"]))


def test_under_a_tmux_that_an_rc_file_starts_nothing_vouches(start, home):
    (home / ".bashrc").write_text(f"exec {need('tmux')} -S {home}/socket -f /dev/null new 'bash --norc'")
    shell = start(["bash"])
    result = shell.run("echo hi; false")
    assert (result.ok, "hi" in result.output.split("\n"), "__r" in shell.capture()) == (None, True, False)


def test_send_command_gets_a_code_too_and_the_last_status_is_kept(start):
    shell = start(["bash", "--posix"])
    shell.wait_for_ready()
    shell.send_text("(exit 9)\r")
    shell.send_command("echo $?; false")
    assert (shell.finish().output, shell.finish().exit_code) == ("9", 1)


@pytest.mark.parametrize("inner", ["bash", "dash", "tcsh", "fish4"])
def test_two_hops_deep(bash, ssh_to, inner):
    login = ssh_to(["zsh"])
    bash.run(shlex.join(login))
    assert_exact(bash)
    bash.run(
        shlex.join(
            program("relay", *shells.argv_of(inner)) if inner == "dash" else [*login, "-t", *shells.argv_of(inner)]
        )
    )
    assert_exact(bash)
    assert [bash.run("exit 4").exit_code, bash.run("echo $ZSH_NAME").output, bash.run("exit 6").exit_code] == [
        4,
        "zsh",
        6,
    ]


@pytest.mark.parametrize("prompt", [r"➜  \W ", r"\u@\h \w\n\$ ", r"\[\e[32m\]\w\[\e[0m\]\n> ", r"[\u@\h \W]\$ "])
def test_behind_ssh_with_a_prompt_of_the_users(bash, ssh_to, home, prompt):
    (home / "far/.bashrc").write_text(f"PS1='{prompt}'")
    assert bash.run(shlex.join(ssh_to(["bash"]))).output == ""
    assert_exact(bash)
    assert bash.run("printf '10 %% '; sleep 0.4; echo done").output == "10 % done"


SAVES_HISTORY = {
    "bash": (".bashrc", "PROMPT_COMMAND='history -a'", "history"),
    "zsh": (".zshrc", "HISTFILE=~/.history SAVEHIST=99; setopt inc_append_history", "history"),
    "fish3": (".unused", "", "history | cat"),
    "fish4": (".unused", "", "history | cat"),
    "ksh93": (".kshrc", "HISTFILE=~/.history", "hist -l"),
    "tcsh": (".tcshrc", "set history=99 savehist=99", "history"),
    "dash": (".unused", "", "true"),
}


@pytest.mark.parametrize("name", SAVES_HISTORY)
def test_nothing_is_left_on_the_far_side(start, ssh_to, home, name):
    far, (rc_file, text, list_history) = home / "far", SAVES_HISTORY[name]
    (far / rc_file).write_text(text + "\n")
    earlier = start(ssh_to(shells.argv_of(name)), profile="generic")
    earlier.run("echo earlier")
    earlier.send_command("exit")
    earlier.wait_for_exit()
    before = {path for path in far.rglob("*") if path.is_file()}

    shell = start(ssh_to(shells.argv_of(name)))
    assert shell.run("echo s3cr3t").ok
    assert "__rd" not in shell.run(list_history).output + shell.run("env").output
    shell.send_command("exit")
    shell.wait_for_exit()
    files = {path: path.read_bytes() for path in far.rglob("*") if path.is_file()}
    assert (files.keys() - before, [path for path, data in files.items() if b"__rd" in data or b"s3cr3t" in data]) == (
        set(),
        [],
    )
    assert name == "dash" or any(b"echo earlier" in data for data in files.values())


@pytest.mark.parametrize(
    "prompt",
    ["r1#", "r1# ", "r1# editor", "admin@r1> editor", "[admin@r1] /ip> ", "FGT (root) $ ", "db=# editor", ">>> "],
)
def test_a_device_behind_ssh_gets_only_the_callers_lines(start, ssh_to, home, prompt):
    (home / "far/device.py").write_text(DEVICE)
    (home / "far/device").write_text(
        f"exec {shlex.join([sys.executable, 'device.py', prompt.removesuffix('editor'), *prompt.split()[-1:]])}"
    )
    device = start(ssh_to(["sh", "device"]))
    assert [device.run(line).exit_code for line in ("show x", "sh")] == [None, None]
    assert (home / "far/received").read_text() == "show x\nsh\n"


@pytest.mark.parametrize("prompt", ["$ ", "root@box:~# "])
def test_nor_does_a_program_that_only_looks_like_a_shell(start, home, prompt):
    (home / "device.py").write_text(DEVICE)
    assert start([sys.executable, "device.py", prompt, "bash"]).run("one").ok is None
    assert (home / "received").read_text() == "one\n"


def test_nor_a_repl_that_a_far_shell_starts(start, ssh_to):
    shell = start(ssh_to(["bash"]))
    shell.run(shlex.join(PYTHON))
    assert shell.run("6 * 7").output == "42"
    assert (shell.run("exit(3)").exit_code, "__r" in shell.read().text) == (3, False)


@pytest.mark.parametrize(
    ("question", "error"),
    [
        ("-s -p 'Password: '", rd.HumanRequiredError),
        ("-p 'Update? [Y/n] '", rd.BlockedError),
        ("-p 'name> '", rd.BlockedError),
    ],
)
@pytest.mark.parametrize("is_nested", [False, True])
@linux_only
def test_nor_a_question_in_an_rc_file(start, home, question, error, is_nested):
    (home / ".bashrc").write_text(f"read {question} answer")
    shell = start(BASH if is_nested else ["bash"])
    with pytest.raises(error):
        shell.run("bash" if is_nested else "touch made")
    (shell.send_secret if error is rd.HumanRequiredError else shell.send_command)("mine")
    assert (shell.run("echo $answer").output, (home / "made").exists()) == ("mine", False)


def test_a_far_sh_whose_prompt_is_replaced_gets_its_marks_back(start, ssh_to):
    shell = start(ssh_to(["dash"]))
    assert shell.run("PS1='other: '").ok
    assert shell.run("false").exit_code == 1


def test_the_caller_can_say_that_it_is_a_shell_or_that_it_is_not(start, ssh_to, home):
    (home / "far/rc").write_text("PS1='box> '")
    login = ssh_to(["env", "ENV=rc", "dash"])
    assert [start(login, profile=profile).run("false").ok for profile in (None, "sh")] == [None, False]
    assert start(ssh_to(["bash"]), profile="generic").run("false").ok is None


def test_a_recording_has_none_of_it(start, home):
    with start(["bash", "--posix"], record=home / "cast") as shell:
        assert shell.run("false").exit_code == 1
    assert "__r" not in (home / "cast").read_text()


EDITED_QUESTIONS = {
    "zsh": (".zshrc", "answer=; vared -p 'project> ' answer"),
    "fish3": (".config/fish/config.fish", "read -g answer"),
    "fish4": (".config/fish/config.fish", "read -gsP 'key> ' answer"),
}


@pytest.mark.parametrize("name", EDITED_QUESTIONS)
def test_nor_one_in_the_shells_own_editor(bash, home, name):
    path, text = home / EDITED_QUESTIONS[name][0], EDITED_QUESTIONS[name][1]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text + "\n")
    with pytest.raises(rd.BlockedError):
        bash.run(shlex.join(shells.argv_of(name)))
    bash.send_command("mine", settle=0.1)
    assert bash.run("echo $answer").output == "mine"


def test_which_is_no_prompt_of_the_sessions_own_zsh_either(start, home):
    (home / ".zshrc").write_text("answer=; vared -p 'Project name: ' answer")
    zsh = start([need("zsh")])
    with pytest.raises(rd.BlockedError):
        zsh.run("echo hi")
    zsh.send_command("mine")
    assert zsh.run("echo $answer").output == "mine"


@pytest.mark.parametrize("prompt", ["$ ", "me@box:~$ "])
def test_a_command_that_ssh_runs_is_no_shell_whatever_it_prints(bash, ssh_to, prompt):
    result = bash.run(shlex.join([*ssh_to(["bash"]), "-qt", f"printf '{prompt}'; sleep 0.5; echo z; exit 3"]))
    assert (result.output, result.exit_code) == (f"{prompt}z", 3)


@recorded
def test_a_restricted_bash_is_left_as_it_was(bash):
    bash.run("bash -r")
    assert [(result.output, result.ok) for result in map(bash.run, ["echo a", "false"])] == [("a", None), ("", None)]


def test_other_callers_see_no_question_while_the_hook_is_typed(start):
    with ThreadPoolExecutor(1) as pool:
        for _ in range(10):
            shell = start(["bash", "--posix"])
            shell.wait_for_ready()
            turn, phases = pool.submit(shell.run, "false"), set()
            while not turn.done():
                phases.add(shell.info().phase)
            assert (turn.result().exit_code, "input" in phases) == (1, False)


def test_a_prompt_of_one_glyph_is_adopted_though_its_relay_has_yet_to_sleep(start, monkeypatch):
    monkeypatch.setattr("repldrive.process.activity.activity", lambda *_: Activity.WORKING)
    session = start(program("relay", *BASH), env={"PS1": "❯ ", "LANG": "C.UTF-8"})
    session.wait_for_ready()
    monkeypatch.undo()
    assert session.run("(exit 3)").exit_code == 3
