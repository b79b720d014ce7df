import os
import sys
from types import SimpleNamespace

import psutil
import pytest

from repldrive.programs import registry
from tests.support import missing


@pytest.mark.parametrize("flags", [[], ["--norc"], ["--rcfile", "mine"], ["-l"]])
def test_the_bash_of_macos_takes_the_hook_as_its_rc_file(start, tmp_path, monkeypatch, flags):
    """Only the way in is Apple's: this is the machine's own bash."""
    if not os.path.exists("/bin/bash"):
        missing("/bin/bash")
    monkeypatch.setattr(
        sys.modules[type(registry.built_in().hook("bash")).__module__], "sys", SimpleNamespace(platform="darwin")
    )
    for name in (".bashrc", "mine", ".bash_profile"):
        (tmp_path / name).write_text(f"X={name}")
    (link := tmp_path / "bash").symlink_to("/bin/bash")
    bash = start([link, *flags])
    result = bash.run("echo $X $ENV; false")
    read = {"": ".bashrc", "--norc": "", "mine": "mine", "-l": ".bash_profile"}["".join(flags[-1:])]
    assert (result.output, result.exit_code) == (read, 1)
    assert ("--rcfile" in psutil.Process(bash.pid).cmdline()) == (flags != ["-l"])
