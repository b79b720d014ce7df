"""Runs the examples in the README and the docs as tests."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from sybil import Sybil
from sybil.parsers.markdown import CodeBlockParser, PythonCodeBlockParser

from tests.support import program

pytest_plugins = ["pytester"]


@pytest.fixture
def example_world(tmp_path, monkeypatch):
    """An empty folder and home, where `claude` is our imitation."""
    claude = tmp_path / "claude"
    claude.write_text(f"#!/bin/sh\nexec {shlex.join(program('agent', 'reports'))}\n")
    claude.chmod(0o755)
    monkeypatch.setenv("PATH", os.pathsep.join([str(tmp_path), str(Path(sys.executable).parent), "/usr/bin", "/bin"]))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)


def run_console(example):
    lines = example.parsed.splitlines()
    script = "\n".join(line.removeprefix("$ ") for line in lines if line.startswith("$ "))
    done = subprocess.run(["bash", "-c", script], stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    assert (done.stdout.rstrip().splitlines(), done.stderr) == ([x for x in lines if not x.startswith("$ ")], "")


def run_pytest_example(example):
    Path("test_example.py").write_text(example.parsed)
    for options in (["--repldrive-update"], []):
        subprocess.run([sys.executable, "-m", "pytest", "-q", *options], check=True)


def load_profile(example):
    import repldrive as rd

    Path("example.toml").write_text(example.parsed)
    rd.new("example", ["cat"], profile="example.toml").kill()


class PythonParser(PythonCodeBlockParser):
    def __call__(self, document):
        for region in super().__call__(document):
            if region.parsed.startswith("def test_"):
                region.evaluator = run_pytest_example
            yield region


pytest_collect_file = Sybil(
    [PythonParser(), CodeBlockParser("console", run_console), CodeBlockParser("toml", load_profile)],
    patterns=["README.md", "docs/*.md"],
    fixtures=["example_world"],
).pytest()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.suffix == ".md":  # a page's examples share their imports, so they run in order in one worker
            item.add_marker(pytest.mark.xdist_group(item.path.name))
