import subprocess
import sys

import pytest

from tests.support import ROOT


@pytest.mark.long
def test_a_short_soak():
    argv = [sys.executable, "-W", "error", ROOT / "scripts" / "soak.py", "--share", "0.03", "--limit", "170"]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert (done.returncode, done.stderr, "Every result was right" in done.stdout) == (0, "", True), done.stderr
