"""`repldrive ask` and `repldrive doctor`."""

import json
import os
import shlex
import subprocess
import sys

import pytest

from tests.support import BASH, PYTHON, program

COMMAND = [sys.executable, "-m", "repldrive"]


@pytest.fixture
def command(tmp_path):
    def command(*arguments, stdin=b""):
        env = {"PATH": os.environ["PATH"], "HOME": tmp_path, "PYTHON_BASIC_REPL": "1"}
        done = subprocess.run([*COMMAND, *arguments], input=stdin, capture_output=True, cwd=tmp_path, env=env)
        assert b"repldrive/cli" not in done.stderr, "a traceback"
        return done.returncode, done.stdout.decode(), done.stderr.decode()

    return command


def test_only_the_answers_are_printed_in_the_order_of_the_prompts(command, tmp_path):
    (tmp_path / "p.txt").write_text("if x:\n    print('é', x)\n", "utf-16", newline="\r\n")
    arguments = ["-p", "x = 6", "-f", "p.txt", "-f", "-", "-p", "x * 7"]
    assert command("ask", *arguments, "--", *PYTHON, stdin=b"print('in')\n") == (0, "é 6\nin\n42\n", "")


def test_the_prompt_is_standard_input_by_default(command):
    arguments = ["--env", "A=b=c", "--cwd", "/", "--cols", "77", "--", *BASH]
    assert command("ask", *arguments, stdin=b"echo $A $PWD $COLUMNS\n") == (0, "b=c / 77\n", "")


def test_json_has_whole_results_and_a_failure_stops_the_rest(command):
    code, out, err = command("ask", "--json", "-p", "echo a", "-p", "(exit 9)", "-p", "echo b", "--", *BASH)
    results = [json.loads(line) for line in out.splitlines()]
    assert [(result["output"], result["exit_code"]) for result in results] == [("a", 0), ("", 9)]
    assert set(results[0]) == {
        "output",
        "ok",
        "exit_code",
        "error",
        "truncated",
        "certainty",
        "evidence",
        "duration",
        "pane",
        *("messages", "tool_calls", "usage", "conversation_id", "error_kind", "retry_at"),
    }
    assert (code, err) == (1, "repldrive: exit code 9; later prompts not sent: 1\n")


def test_a_dialog_needs_an_answer(command):
    agent = ["--", *program("agent", "reports")]
    code, out, err = command("ask", "-p", "tool", *agent)
    assert (code, out, "'Yes', 'No'" in err, "--answer" in err) == (123, "", True, True)
    assert command("ask", "-p", "tool", "--answer", "proceed?=Yes", *agent) == (0, "Approved.\n", "")


def test_lost_output_is_reported(command):
    code, out, err = command("ask", "--history", "0", "-p", "print(*range(101), sep='\\n')", "--", *PYTHON)
    assert (code, out.split()[-1], "is missing" in err) == (0, "100", True)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["-p", "x"], 2, "name a program"),
        (["--", "cat"], 2, "standard input is empty"),
        (["-f", "nothing.txt", "--", "cat"], 2, "nothing.txt"),
        (["-p", "a", "-p", "\x1b[2J", "--", "cat"], 2, "control character"),
        (["-p", "x", "--answer", "Yes", "--", "cat"], 2, "TEXT=LABEL"),
        (["-p", "x", "--profile", "nonesuch", "--", "cat"], 2, "nonesuch"),
        (["-p", "exit 3 2>&-", "--", *BASH], 1, "exited with code 3"),
        (["-p", "echo 'a", "--", *BASH], 1, "incomplete"),
        (["-p", "read -s x", "--", *BASH], 123, "password"),
        (["-p", "sleep 99", "--timeout", "0.5", "--", *BASH], 124, "--timeout"),
        (["-p", "x", "--", "/"], 126, "not an executable"),
        (["-p", "x", "--", "no-such-program"], 127, "not on PATH"),
    ],
)
def test_exit_statuses(command, arguments, status, cause):
    code, out, err = command("ask", *arguments)
    assert (code, out, cause in err) == (status, "", True), err


def test_progress_shows_on_a_terminal_and_is_erased(bash, gate):
    bash.send_command(shlex.join([*COMMAND, "ask", "-p", f"{gate.wait}; echo answer", "--", *BASH]))
    bash.wait_for("busy ")
    gate.open()
    assert bash.finish().output == "answer"


def signals(out):
    return {signal["name"]: signal["seen"] for signal in json.loads(out)["signals"]}


def test_doctor_reports_the_signals_that_it_saw(command):
    code, out, _ = command("doctor", *BASH)
    assert (code, out.startswith("bash: profile bash; ready"), "ok      hooks" in out) == (0, True, True)
    code, out, _ = command("doctor", "--json", "--", *program("agent", "silent"))
    assert (code, signals(out)["app"], signals(out)["input_box"]) == (1, False, True)


def test_doctor_finds_a_rule_that_has_drifted(command, tmp_path):
    (tmp_path / "old.toml").write_text("extends = 'claude'\ninput_box = '^>>(.*)'\n")
    code, out, _ = command("doctor", "--timeout", "1.5", "--profile", "old.toml", "--", *program("agent", "reports"))
    assert (code, "MISSING input_box" in out, "--- screen" in out) == (124, True, True)


def test_the_last_words_of_a_program_that_exits_are_printed(command):
    assert command("ask", "-p", "print('bye'); exit()", "--", *PYTHON)[:2] == (1, "bye\n")
