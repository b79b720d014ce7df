import re

import pytest

from repldrive.tools import create_terminal_tools
from tests.support import BASH


class Model:
    """Calls the tools on the terminal "t", and keeps every reply."""

    def __init__(self, client, **options):
        self.tools = {tool.name.removeprefix("terminal_"): tool for tool in create_terminal_tools(client, **options)}
        self.replies = []

    def __call__(self, tool, **arguments):
        reply = self.tools[tool].call(arguments if tool == "list" else {"name": "t"} | arguments)
        status, _, reply.text = reply.partition("\n")
        reply.status = dict(re.findall(r"(\w+)=(\S+)", status))
        reply.outcome = reply.status.get("outcome")
        self.replies.append(reply)
        return reply

    def open(self, command=BASH, **options):
        return self("open", command=command, **{"env": {"PS1": "$ ", "HISTFILE": ""}, "rows": 12, "cols": 80} | options)


@pytest.fixture
def model(repldrive, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    return Model(repldrive)


@pytest.fixture
def shell(model):
    assert model.open().outcome == "ready"
    return model


@pytest.fixture
def person(shell, repldrive):
    return repldrive.get("t").human()
