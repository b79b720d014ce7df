import os
import sys
from types import SimpleNamespace

import pytest

from repldrive.programs import registry
from tests.support import missing


@pytest.mark.parametrize("is_linked", [False, True])
def test_the_bash_of_macos_is_started_without_hooks(start, tmp_path, monkeypatch, is_linked):
    if not os.path.exists("/bin/bash"):
        missing("/bin/bash")
    monkeypatch.setattr(
        sys.modules[type(registry.built_in().hook("bash")).__module__], "sys", SimpleNamespace(platform="darwin")
    )
    (link := tmp_path / "bash").symlink_to("/bin/bash")
    result = start([link if is_linked else "/bin/bash", "--norc"]).run("echo hi")
    assert (result.output, result.exit_code) == ("hi", None)
