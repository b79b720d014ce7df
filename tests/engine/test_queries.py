"""An answer to a terminal query goes to the program that asked, and never into a command."""

import random
import re

import pytest

from tests.support import BASH, PYTHON, need, program

QUERIES = [r"\033[6n", r"\033[c", r"\033]11;?\007"]
SHELLS = {"bash": BASH, "zsh": ["zsh", "-f"], "dash": ["dash"], "fish": ["fish"], "pwsh": ["pwsh", "-NoLogo"]}


@pytest.mark.parametrize("argv", [BASH, ["dash"]], ids=["bash", "dash"])
def test_an_answer_that_nobody_read_is_no_part_of_the_next_command(start_anyhow, argv):
    shell = start_anyhow(argv)
    for query in QUERIES:
        for pause in ("", "; sleep 0.2"):
            shell.run(f"printf '{query}'; echo{pause}")
            assert shell.run("echo hi").output == "hi"


@pytest.mark.parametrize("name", SHELLS)
def test_nor_after_cat_of_a_binary_file(start_shell, tmp_path, name):
    noise = random.Random(1).randbytes(20_000).replace(b"\x1b", b"").replace(b"\x0e", b"")
    (tmp_path / "binary").write_bytes(b"".join(noise + query for query in (b"\x1b[6n", b"\x1b[>q", b"\x1b[c\n")))
    shell = start_shell(SHELLS[name])
    for _ in range(5):
        shell.run("cat binary")
        assert shell.run("echo hi").output == "hi"


@pytest.mark.parametrize("kernel_view", ["1", "0"])
@pytest.mark.parametrize("name", ["bash", "vi-mode", "zsh", "dash"])
def test_nor_if_the_asker_turned_the_terminal_raw_and_left(start_shell, monkeypatch, name, kernel_view):
    monkeypatch.setenv("REPLDRIVE_KERNEL_VIEW", kernel_view)
    shell = start_shell(SHELLS.get(name, BASH))
    shell.run("set -o vi" if name == "vi-mode" else "true")
    for query, pause in ((r"\033[6n", 0.02), (r"\033[>q", 0.5)):
        shell.run(f"""sh -c 'old=$(stty -g); stty raw -echo; printf "{query}"; sleep {pause}; stty $old'""")
        assert shell.run("echo hi").output == "hi"


@pytest.mark.parametrize("ending", ["", "; echo", "; echo; sleep 0.2"])
def test_nor_in_vi_mode_behind_a_relay(start, ending):
    shell = start(program("relay", *BASH))
    shell.run("set -o vi")
    shell.run(r"printf '\033[>c\033[6n'" + ending)
    assert shell.run("echo hello").output == "hello"


@pytest.mark.parametrize(
    ("name", "ask"),
    [("python", r"print('\x1b[6n\x1b]11;?\a')"), ("node", r"console.log('\x1b[6n\x1b]11;?\x07')")],
)
def test_nor_in_a_repl(start, name, ask):
    repl = start(PYTHON if name == "python" else [need("node")])
    for _ in range(10):
        repl.run(ask)
        assert repl.run("6 * 7").output == "42"


def test_nor_is_it_part_of_an_answer_to_a_question(bash):
    result = bash.run(r"printf '\033[6n'; read -p 'Name? ' x; echo [$x]", answers={"Name?": "Ada"})
    assert result.output.endswith("[Ada]")


def test_a_program_that_asks_before_it_listens_gets_its_answer(start_anyhow):
    shell = start_anyhow(BASH)
    shell.send_command(r"""printf '\033[6n'; sleep 0.1; read -rsdR at; echo "at ${at#??}."; (exit 3)""")
    shell.wait_for(re.compile(r"at 2;1\."))
    assert shell.run("echo $?").output == "3"


def test_a_program_that_waits_for_its_answer_is_not_waiting_for_a_caller(bash, tmp_path, monkeypatch):
    """The answer is held while the asker works. Here the next look at it is late, as on a busy machine."""
    monkeypatch.setattr("repldrive.engine.io.replies.FIRST_INTERVAL", 0.1)
    (tmp_path / "ask.py").write_text(r"""if True:
        import os, termios, time, tty
        before = termios.tcgetattr(0)
        tty.setraw(0)
        os.write(1, b"asking\r\n\x1b[6n")
        time.sleep(0.03)
        answer = os.read(0, 100)
        termios.tcsetattr(0, termios.TCSANOW, before)
        print(answer.endswith(b"R"))
    """)
    assert bash.run(f"{PYTHON[0]} {tmp_path}/ask.py").output == "asking\nTrue"
