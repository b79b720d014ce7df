"""Runs tests/contract on Windows CPython, under Wine. `scripts/test.py --all` sets that up."""

import os
import subprocess
import sys

import pytest

from tests.support import ROOT, missing

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="Wine is run on Linux"),
    # Only a backstop: each test inside has the usual limit, and on busy cores they can take 15 minutes together.
    pytest.mark.timeout(1800),
]


@pytest.mark.xdist_group("wine")  # both use one prefix
@pytest.mark.parametrize("backend", ["conpty", "winpty"])
def test_the_contract_holds_under_wine(backend, capfd):
    if not os.environ.get("REPLDRIVE_TEST_ALL"):
        missing("Wine, as scripts/test.py --all sets it up")
    options = ["-q", "--tb=short", "--capture=sys", "-p", "no:cacheprovider", "-p", "repldrive.pytest_plugin"]
    options += ["--confcutdir", "tests/contract", "tests/contract"]
    argv = [sys.executable, "scripts/wine.py", backend, "-m", "pytest", *options]
    assert subprocess.run(argv, cwd=ROOT).returncode == 0  # pytest shows the output, after a timeout too
    assert " passed" in capfd.readouterr().out
