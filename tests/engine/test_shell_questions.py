"""Under a shell with marks, a command that reads a line has not ended, and a REPL can still be driven."""

import shlex
import sys

import pytest

import repldrive as rd
from tests.support import BASH, linux_only, need, program, recorded

PYTHON = shlex.quote(sys.executable)
ASKERS = {
    "python -c": PYTHON + """ -c "print('got', input('{}'))" """,
    "readline": PYTHON + """ -c "import readline; print('got', input('{}'))" """,
    "script": PYTHON + " ask.py '{}'",
    "bash -c": """bash -c 'read -p "{}" x; echo got $x'""",
    "subshell": "(read -p '{}' x; echo got $x)",
    "read -e": "read -e -p '{}' x; echo got $x",
    "sh <": """echo 'printf "{}"; read x </dev/tty; echo got $x' > s; sh < s""",
    "sed": "printf '{}'; sed 's/^/got /;q'",
    "piped sh": """echo 'printf "{}"; read x </dev/tty; echo got $x' | sh""",
}


@pytest.fixture(autouse=True)
def script(tmp_path):
    (tmp_path / "ask.py").write_text("import sys; print('got', input(sys.argv[1]))")


def ask_and_answer(shell, command, prompt):
    with pytest.raises(rd.BlockedError):
        shell.run(command.format(prompt))
    with pytest.raises(rd.BlockedError, match="Nothing was written"):
        shell.run("echo SECOND")
    shell.send_command("it")
    assert (shell.finish().output, shell.finish().exit_code) == (f"{prompt}\ngot it", 0)


@linux_only
@pytest.mark.parametrize("asker", ASKERS)
def test_whatever_its_prompt_looks_like(bash, asker):
    for prompt in ["name > ", "$ ", "root@box:~# ", "❯ ", "db> ", *[">>> ", "(Pdb) "] * (asker != "readline")]:
        ask_and_answer(bash, ASKERS[asker], prompt)


@recorded
@pytest.mark.parametrize("asker", ["python -c", "script", "subshell", "read -e", "sed"])
@pytest.mark.parametrize("route", ["no-kernel", "relayed", "ssh"])
def test_and_wherever_it_runs(start, request, monkeypatch, tmp_path, asker, route):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", "0" if route == "no-kernel" else "1")
    argv = request.getfixturevalue("ssh_to")(BASH) if route == "ssh" else program("relay", *BASH)
    shell = start(BASH if route == "no-kernel" else argv)
    shell.run(f"cd {tmp_path}")
    ask_and_answer(shell, ASKERS[asker], "$ ")


@linux_only
def test_one_with_an_event_loop_too(bash):
    code = "r = readline.createInterface(process.stdin, process.stdout); r.question('> ', _ => r.close())"
    with pytest.raises(rd.BlockedError):
        bash.run(f'{need("node")} -e "{code}"')


@pytest.mark.parametrize(
    ("command", "line"),
    [
        (f"{PYTHON} -q", "6 * 7"),
        ("node", "6 * 7"),
        ("sqlite3", "select 42;"),
        ("lua5.4", "6 * 7"),
        ("tclsh8.6", "expr 42"),
    ],
)
def test_a_repl_is_driven(start_anyhow, command, line):
    need(shlex.split(command)[0])
    shell = start_anyhow(BASH)
    shell.run(f"cd . && {command}")
    assert shell.run(line).output == "42"


@linux_only
def test_so_is_a_debugger_that_a_script_enters(bash, tmp_path):
    (tmp_path / "bug.py").write_text("x = 42\nbreakpoint()\npass")
    bash.run(f"{PYTHON} bug.py")
    assert bash.run("p x").output == "42"


@linux_only
def test_and_a_script_whose_prompt_comes_back(bash, tmp_path):
    (tmp_path / "calc.py").write_text("for n in range(9): print(eval(input(f'calc {n}> ')))")
    with pytest.raises(rd.BlockedError):
        bash.run(f"{PYTHON} calc.py")
    bash.send_command("1 + 1")
    assert (bash.finish().output, bash.finish().ok) == ("calc 0> \n2", None)
    assert bash.run("6 * 7").output == "42"


@linux_only
@pytest.mark.parametrize("how", ["run", "send_command", "send_text"])
def test_a_question_is_still_one_after_a_persons_command(bash, how):
    bash.wait_for_ready()
    person = bash.human()
    getattr(person, how)("echo $((6 * 7))" + "\r" * (how == "send_text"))
    person.wait_for("42")
    person.wait_for_ready()
    person.hand_back()
    with pytest.raises(rd.BlockedError):
        bash.run("read -e -p 'name> ' x")
