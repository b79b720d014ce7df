"""Runs what is in examples/, as a user would."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.servers import server_process
from tests.support import ROOT, missing

EXAMPLES = ROOT / "examples"
NPM_FOLDER = os.path.dirname(shutil.which("npm") or "")


@pytest.fixture
def run(servers, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([str(Path(sys.executable).parent), os.defpath]))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)

    def run(*argv):
        done = subprocess.run(argv, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
        assert (done.returncode, done.stderr) == (0, ""), done.stdout
        return done.stdout

    return run


def test_no_example_in_the_docs_can_reach_a_real_tmux(example_world):
    assert "This is repldrive's tmux" in subprocess.run(["tmux", "--help"], capture_output=True, text=True).stderr


def test_the_full_screen_suite_passes(run):
    own_settings = ["-c", os.devnull, "--confcutdir", EXAMPLES, "-p", "no:cacheprovider"]
    assert "7 passed" in run(sys.executable, "-m", "pytest", *own_settings, EXAMPLES / "full_screen")


def test_the_wizard_makes_a_package(run, monkeypatch):
    monkeypatch.setenv("PATH", os.pathsep.join([os.environ["PATH"], NPM_FOLDER or missing("npm")]))
    assert run(sys.executable, EXAMPLES / "npm_init.py") == "my-app 1.0.0, under MIT\n"


def test_the_ported_script_checks_a_web_server_and_leaves_nothing_running(run):
    assert re.sub(r":\d+/", ":PORT/", run(EXAMPLES / "from_tmux.sh")).splitlines() == [
        "serving at http://127.0.0.1:PORT/",
        "the server answered 200",
        "the test failed with status 1",
        "the server exited with 0",
        'GET / HTTP/1.1" 200',
    ]
    assert server_process("from-tmux") is None


@pytest.mark.parametrize("line", ["0.62", "0.52"])
def test_the_libtmux_program_gets_its_answer_at_each_step(run, monkeypatch, line):
    folder = os.environ.get("REPLDRIVE_TEST_LIBTMUX") or missing("libtmux, which scripts/test.py --all installs")
    (release,) = Path(folder).glob(f"{line}.*")
    monkeypatch.setenv("PYTHONPATH", str(release))
    assert run(sys.executable, EXAMPLES / "from_libtmux.py").splitlines() == [
        "libtmux: answer=42",
        "both: 42",
        "repldrive: 42 with exit code 1",
    ]
