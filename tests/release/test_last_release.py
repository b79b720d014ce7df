"""Release 0.1.0 itself, taken from git: its manual's examples run on this code, and its server can be left running."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import repldrive as rd
from tests.manual import EXAMPLES
from tests.servers import cli, server_process, wait_until_ended

COMMIT = "4fb60b2"
#: Its pages that have examples.
PAGES = "agents cli driving emulator formats machines moving profiles run server sharing testing tmux".split()


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", COMMIT], cwd=Path(__file__).parents[2], capture_output=True)
    if archive.returncode:
        pytest.skip("this is no git checkout with its history")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder


@pytest.fixture
def old_cli(release, servers):
    def run(*arguments):
        env = os.environ | {"PYTHONPATH": str(release)}
        command = [sys.executable, "-m", "repldrive", *arguments]
        return subprocess.check_output(command, cwd=release, env=env, text=True)

    return run


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in PAGES)])
def test_its_examples_run(release, example_world, page):
    examples = [each for each in EXAMPLES.parse(release / page).examples() if not each.parsed.startswith("import ray")]
    assert examples
    for example in examples:
        example.evaluate()


def test_its_server_keeps_its_sessions_and_serves_our_commands(old_cli):
    old_cli("new", "sh", "--", "bash", "--norc")
    old_cli("run", "sh", "x=6")
    old = server_process()
    assert json.loads(cli("server", "status", "--json").stdout)["version"] == "0.1.0"

    with pytest.raises(rd.ServerError, match=r"Its sessions go on.*`repldrive server stop`"):
        rd.connect()
    for refused in (cli("submit", "sh", "true"), cli("new", "another")):
        assert refused.returncode and "`repldrive server stop`" in refused.stderr
    done = cli("run", "sh", "echo $((x * 7))")
    assert (done.stdout, done.stderr) == ("42\n", "")

    assert cli("server", "stop").returncode == 0
    wait_until_ended(old)
    with rd.connect() as new:
        assert new.list_sessions() == []


def test_its_audit_log_is_kept_and_continued_in_the_same_form(old_cli, servers):
    def entries_after(command):
        for arguments in (("new", "sh", "--", "sh"), ("run", "sh", "echo 中"), ("kill", "sh")):
            command(*arguments)
        process = server_process()
        command("server", "stop")
        wait_until_ended(process)
        return [json.loads(line) for line in (servers / "default.audit").read_text("utf-8").splitlines()]

    old, both = entries_after(old_cli), entries_after(cli)
    assert [entry["what"] for entry in old] == ["new", "run", "kill"]
    assert both[: len(old)] == old
    varying = {"at": None, "cwd": None}
    assert [entry | varying for entry in both[len(old) :]] == [entry | varying for entry in old]
