"""The real Claude Code starts an agent team on our tmux, and a person watches it through one client."""

import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import repldrive as rd
from tests.live.dialects import ToolCall
from tests.live.mock_model import long_answer
from tests.live.sandbox import UNPRIVILEGED

pytestmark = pytest.mark.xdist_group("claude")

MEMBERS = ("researcher", "writer", "critic")


@pytest.fixture
def team(installations, model):
    """The words for a call of tmux, and the keywords for running it. The server is the agents' user's too."""
    installed = installations("claude")
    options = installed.options(model, known=True)
    base, env = options["cwd"].parent, options["env"]
    env |= {"REPLDRIVE_DIR": base / "servers", "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS": "1", "SHELL": "/bin/sh"}
    env["PYTHONPATH"] = os.pathsep.join([str(Path(rd.__file__).parents[1]), sysconfig.get_path("purelib")])

    def command(python, *words):
        argv = [*UNPRIVILEGED, "env", python, "-m", "repldrive", *words]
        return subprocess.run(argv, env=env, cwd=base, capture_output=True).returncode

    # Ours may be in root's home, which that user cannot enter.
    usable = (each for each in (sys.executable, "python{}.{}".format(*sys.version_info)) if not command(each, "ls"))
    python = next(usable, None) or pytest.skip("the agents' user has no Python that can run this checkout")
    command(python, "tmux-shim", base / "bin")
    yield [*UNPRIVILEGED, base / "bin" / "tmux"], [*installed.command, *installed.asking], options
    command(python, "server", "stop")


def test_one_client_shows_every_member_of_a_team(team, model, repldrive):
    tmux, claude, options = team
    hires = [{"name": name, "description": name, "prompt": "Report."} for name in MEMBERS]
    model.script = [[ToolCall(name="Agent", arguments=hire) for hire in hires], ["The team has started."]]
    argv = [*tmux, "new", *claude, "--teammate-mode", "tmux", "--allowedTools", "Agent", "--", "SCRIPT"]
    terminal = repldrive.new("terminal", argv, rows=70, cols=200, **options)
    for name in MEMBERS:
        terminal.wait_for(f"Teammate @{name} finished", anywhere=True, timeout=90)

    listing = [*tmux, "lsp", "-F", "#{pane_left} #{pane_top} #{pane_height}"]
    _, *boxes = (map(int, line.split()) for line in subprocess.check_output(listing, env=options["env"]).splitlines())
    rows = terminal.capture().splitlines()
    shown = ["\n".join(row[left:] for row in rows[top - 1 : top + height]) for left, top, height in boxes]
    assert sorted(re.search(r"(?s)\A── ✳ .*● Reply number.*─ @(\w+) ─", pane)[1] for pane in shown) == sorted(MEMBERS)


def test_the_library_drives_claude_in_a_pane(installations, model, servers):
    """There it makes no reports, since tmux does not answer its question about them."""
    installed = installations("claude")
    options = installed.options(model, known=True)
    env = {"PATH": os.defpath, "REPLDRIVE_DIR": servers} | options["env"]
    tmux = [sys.executable, "-m", "repldrive.cli.tmux"]
    subprocess.run([*tmux, "new", "-d", "-s", "a", installed.program, *installed.asking], cwd=options["cwd"], env=env)
    with rd.connect() as server:
        answers = [server.get("a").run(prompt).output for prompt in ("SAY one", "LONG 60", "SAY two")]
        assert answers == ["ONE", long_answer(60), "TWO"]
