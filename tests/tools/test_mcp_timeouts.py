"""Hosts that give up on a call. They are played line by line, since the order of their messages is the point."""

import json
import subprocess

import pytest

from tests.support import BASH, python

MISSED = "may not have reached you"


class Host:
    def __init__(self, process):
        self._process, self._last_id = process, 0
        client = {"name": "test", "version": "1"}
        self.result(self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client))
        self.send("notifications/initialized")
        self.call("open", name="sh", command=BASH, env={"HISTFILE": ""})

    def send(self, method, params=None, **more):
        print(
            json.dumps({"jsonrpc": "2.0", "method": method, "params": params or {}, **more}), file=self._process.stdin
        )
        self._process.stdin.flush()

    def request(self, method, **params):
        self._last_id += 1
        self.send(method, params, id=self._last_id)
        return self._last_id

    def receive(self):
        return json.loads(self._process.stdout.readline())

    def result(self, id):
        return next(message for message in iter(self.receive, None) if message.get("id") == id)["result"]

    def begin(self, tool, meta=None, **arguments):
        return self.request("tools/call", name=f"terminal_{tool}", arguments=arguments, _meta=meta or {})

    def call(self, tool, **arguments):
        return self.result(self.begin(tool, **arguments))["content"][0]["text"]

    def cancel(self, id):
        self.send("notifications/cancelled", {"requestId": id})
        self.result(self.request("ping"))


@pytest.fixture
def host(servers, request):
    source = f"""
        from repldrive.cli.main import main
        from repldrive.tools import mcp_server
        vars(mcp_server).update(PROGRESS_INTERVAL=0.05, **{getattr(request, "param", {})})
        main(["mcp"])
    """
    with subprocess.Popen(python(source), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Host(process)


def test_a_long_call_reports_progress_and_an_abandoned_one_loses_nothing(host, gate):
    id = host.begin(
        "send", {"progressToken": "p"}, name="sh", text=f"echo be''gun; {gate.wait}; echo $((6 * 7)); false"
    )
    first, second = (host.receive()["params"] for _ in range(2))
    assert (first["progressToken"], first["progress"] < second["progress"]) == ("p", True)
    while "begun" not in host.call("snapshot", name="sh"):
        host.receive()
    host.cancel(id)
    gate.open()
    reply = host.call("wait", name="sh")
    assert ("exit_code=1" in reply, "begun\n42" in reply, "do not send it again" in reply) == (True, True, True), reply


def test_a_reply_that_crosses_its_cancellation_comes_with_the_next_and_only_once(host):
    host.result(id := host.begin("send", name="sh", text="echo $((6 * 7))"))
    host.cancel(id)
    assert "\n42" in host.call("wait", name="sh").partition(MISSED)[2]
    assert "42" not in host.call("wait", name="sh").partition("\n")[2]


def test_a_question_in_a_reply_that_was_dropped_is_not_answered(host):
    host.result(id := host.begin("send", name="sh", text="read -p 'Delete all? ' answer"))
    host.cancel(id)
    assert "Nothing was written" in host.call("send", name="sh", text="yes")


@pytest.mark.parametrize("host", [{"HOST_PATIENCE": 0}], indirect=True)
def test_a_late_reply_is_repeated_unless_the_host_takes_progress(host):
    assert MISSED in host.result(host.begin("list", {"progressToken": 1}))["content"][0]["text"]
    assert MISSED not in host.call("send", name="sh", text="echo $((6 * 7))")
    assert "\n42" in host.call("list").partition(MISSED)[2]
