"""Runs tests/contract on Windows CPython, under Wine. `scripts/equip.py` sets that up."""

import os
import subprocess
import sys

import pytest

from tests.support import ROOT, missing

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="Wine is run on Linux"),
    pytest.mark.xdist_group("wine"),  # all use one prefix
    # Only a backstop: each test inside has the usual limit, and on busy cores they can take 15 minutes together.
    pytest.mark.timeout(1800),
]


def run_under_wine(backend, tests, capfd):
    if not os.environ.get("REPLDRIVE_TEST_ALL"):
        missing("Wine, as scripts/equip.py sets it up")
    options = ["-q", "--tb=short", "--capture=sys", "-p", "no:cacheprovider", "-p", "repldrive.pytest_plugin"]
    options += ["--confcutdir", "tests/contract", *tests]
    argv = [sys.executable, "scripts/wine.py", backend, "-m", "pytest", *options]
    assert subprocess.run(argv, cwd=ROOT).returncode == 0  # pytest shows the output, after a timeout too
    assert " passed" in capfd.readouterr().out


def test_a_repl_is_driven_and_a_tree_is_ended_under_wine(capfd):
    tests = [f"tests/contract/test_sessions.py::{name}[local]" for name in ("test_run", "test_kill_ends_the_tree")]
    run_under_wine("conpty", tests, capfd)


@pytest.mark.long
@pytest.mark.parametrize("backend", ["conpty", "winpty"])
def test_the_contract_holds_under_wine(backend, capfd):
    run_under_wine(backend, ["tests/contract", "tests/windows/test_relay.py"], capfd)
