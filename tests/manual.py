"""How the examples in the README and the docs are run."""

import os
import shlex
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import pytest
from sybil import Sybil
from sybil.parsers.markdown import CodeBlockParser, PythonCodeBlockParser

from repldrive.tmux import shim
from tests.live.sandbox import has_only_loopback
from tests.servers import private_servers
from tests.support import missing, program


@pytest.fixture
def example_world(tmp_path, monkeypatch):
    """An empty folder and home, where `claude` is our imitation, and `ssh host` leads back here.

    `tmux` is our shim. Each example has a shell of its own, and a real tmux would end the user's own server.
    """
    shim.write(tmp_path)
    for name, body in (
        ("claude", f'exec {shlex.join(program("agent", "reports", "logs"))} "$@"'),
        ("ssh", 'shift; exec "$@"'),
    ):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), "/usr/bin", "/bin"]))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    with private_servers(monkeypatch):
        yield


def run_console(example):
    lines = example.parsed.splitlines()
    script = "\n".join(line.removeprefix("$ ") for line in lines if line.startswith("$ "))
    done = subprocess.run(["bash", "-c", script], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    assert (done.stdout.rstrip().splitlines(), done.stderr) == ([x for x in lines if not x.startswith("$ ")], "")


def run_pytest_example(example):
    Path("test_example.py").write_text(example.parsed)
    for options in (["--repldrive-update"], []):
        subprocess.run([sys.executable, "-m", "pytest", "-q", *options], check=True)


def run_ray_example(example):
    if not (find_spec("ray") and has_only_loopback()):
        missing("Ray and a network namespace, as scripts/test.py --all sets them up")
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:  # short enough for Ray's sockets
        env = os.environ | {"RAY_USAGE_STATS_ENABLED": "0", "RAY_TMPDIR": scratch}
        subprocess.run([sys.executable, "-c", example.parsed], env=env, check=True)


def load_profile(example):
    import repldrive as rd

    Path("example.toml").write_text(example.parsed)
    rd.new("example", ["cat"], profile="example.toml").kill()


class PythonParser(PythonCodeBlockParser):
    def __call__(self, document):
        for region in super().__call__(document):
            if region.parsed.startswith("def test_"):
                region.evaluator = run_pytest_example
            elif region.parsed.startswith("import ray"):
                region.evaluator = run_ray_example
            yield region


EXAMPLES = Sybil(
    [PythonParser(), CodeBlockParser("console", run_console), CodeBlockParser("toml", load_profile)],
    path=str(Path(__file__).parents[1]),
    patterns=["README.md", "docs/*.md"],
    fixtures=["example_world"],
)
