import os

import pytest

from repldrive.tmux import shim
from tests.servers import private_servers
from tests.tmux.driving import Tmux


@pytest.fixture(scope="session")
def shim_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shim")
    shim.write(folder)
    return folder


@pytest.fixture(scope="module")
def shared_servers():
    with pytest.MonkeyPatch.context() as patch, private_servers(patch) as folder:
        yield folder


@pytest.fixture
def world(tmp_path, servers, shim_folder, monkeypatch):
    """Our shim is the `tmux` on PATH, and nothing of the user's own set-up is in reach."""
    for name in ("TMUX", "TMUX_PANE", "TMUX_TMPDIR", "XDG_CONFIG_HOME", "PROMPT_COMMAND"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SHELL", "/bin/bash")
    monkeypatch.setenv("PATH", f"{shim_folder}{os.pathsep}{os.defpath}")
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".bash_profile").write_text("PS1='$ '; HISTFILE=\n")


@pytest.fixture
def tmux(world):
    return Tmux()
