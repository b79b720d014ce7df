"""The real libtmux, as a client. `scripts/tmux_clients.py` runs its own suite."""

import json
import os
import subprocess
from pathlib import Path

import pytest

from tests.support import missing, program


@pytest.mark.parametrize("line", ["0.62", "0.52"])
def test_libtmux_drives_sessions_windows_and_panes(world, line):
    folder = os.environ.get("REPLDRIVE_TEST_LIBTMUX") or missing("libtmux, which scripts/test.py --all installs")
    (release,) = Path(folder).glob(f"{line}.*")
    output = subprocess.check_output(program("libtmux_client"), env={**os.environ, "PYTHONPATH": str(release)})
    assert json.loads(output) == {
        "release": release.name,
        "alive before": False,
        "output": True,
        "panes": [["%1", "renamed", "5000", "100"], ["%2", "renamed", "5000", "100"]],
        "found": "1",
        "duplicate": "refused",
        "alive after": False,
    }
