"""tmux's commands, on every platform."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.contract.where import WINDOWS, windows_only
from tests.servers import cli
from tests.support import missing


@pytest.fixture
def shims(servers, tmp_path, monkeypatch):
    for name in ("TMUX", "TMUX_TMPDIR"):
        monkeypatch.delenv(name, raising=False)
    return cli("tmux-shim", tmp_path).stdout.splitlines()


def tmux(*words):
    argv = [sys.executable, "-m", "repldrive.cli.tmux", "-f", os.devnull, *words]
    done = subprocess.run(argv, input="", capture_output=True, encoding="utf-8")
    return done.returncode, done.stdout + done.stderr


def test_a_pane_is_made_typed_into_read_and_killed(shims, server):
    python = [sys.executable, "-q"]
    assert tmux("new", "-d", "-s", "py", "-e", "PYTHON_BASIC_REPL=1", "-PF", "#S #D", *python) == (0, "py %0\n")
    pane = server.get("py")
    pane.wait_for_ready()
    assert tmux("send", "import os; 6 * 7, os.system('tmux wait -S done')", "Enter", ";", "wait", "done") == (0, "")
    pane.wait_for("(42, 0)", anywhere=True)
    assert "(42, 0)" in tmux("capture-pane", "-p")[1].splitlines()
    assert tmux("if", "exit 3", "display -p yes", "display -p no") == (0, "no\n")
    assert tmux("has", "-t", "other") == (1, "can't find session: other\n")
    assert tmux("kill-session", "-t", "py") == (0, "")
    assert server.list_sessions() == []


def test_the_shim_runs_as_a_program(shims):
    assert len(shims) == 1 + WINDOWS
    assert subprocess.check_output([shims[-1], "-V"], stdin=subprocess.DEVNULL).strip() == b"tmux 3.3"


@windows_only
def test_git_bash_runs_the_shim_and_leaves_its_words_alone(shims):
    bash = shutil.which("bash") or missing("Git Bash")
    script = '"$0" -f nul start \\; display -p /clear'
    assert subprocess.check_output([bash, "-c", script, shims[0].replace("\\", "/")], input=b"") == b"/clear\n"
