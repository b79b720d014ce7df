"""The real Claude Code calls the terminal tools, as the mock model tells it to."""

import json
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor

from tests.live.dialects import ToolCall
from tests.servers import REPLDRIVE
from tests.support import BASH


def test_claude_works_in_a_terminal_and_a_person_gives_the_password(installations, model, repldrive, server, tmp_path):
    claude = installations("claude")
    calls = [
        ("open", {"command": BASH, "env": {"HISTFILE": ""}}),
        ("send", {"text": "read -sp Password: p; echo length ${#p}"}),
        ("wait", {"timeout": 120}),
        ("snapshot", {"tail": "some"}),
        ("close", {}),
    ]
    model.script = [
        ToolCall(name=f"mcp__t__terminal_{tool}", arguments={"name": "sh"} | given) for tool, given in calls
    ]
    # Claude runs as a user who may not be able to read this Python, so its streams are carried to it.
    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        listener.settimeout(90)
        carry = f"exec 3<>/dev/tcp/127.0.0.1/{listener.getsockname()[1]}; cat <&3 & cat >&3"
        config = json.dumps({"mcpServers": {"t": {"command": "bash", "args": ["-c", carry]}}})
        argv = [claude.program, "-p", "SCRIPT", "--mcp-config", config, "--allowedTools", "mcp__t"]
        agent = repldrive.new("claude", [*argv, "--disallowedTools", "Bash"], **claude.options(model, known=True))
        with listener.accept()[0] as streams:
            tools = subprocess.Popen([*REPLDRIVE, "mcp"], stdin=streams, stdout=streams, cwd=tmp_path)
        with tools:
            ended = pool.submit(agent.wait_for_exit, timeout=120)
            while len(model.script) > 2:
                assert not ended.done(), agent.capture()
                server.list_sessions()
            server.get("sh").human().send_secret("hunter2")
            assert ended.result() == 0
            agent.kill()

    blocks = [block for message in model.request["messages"] for block in message["content"] if "tool_use_id" in block]
    replies = [(json.dumps(block["content"]), block.get("is_error", False)) for block in blocks]
    expected = ["outcome=ready", "outcome=human_required", "length 7", "tail", "It is closed"]
    assert [(words in text, failed) for words, (text, failed) in zip(expected, replies, strict=True)] == [
        (True, words == "tail") for words in expected
    ]
    whole, offered = json.dumps(model.request), [tool["name"] for tool in model.request["tools"]]
    assert ("hunter2" in whole, "Never sleep or poll" in whole, "Bash" in offered) == (False, True, False)
