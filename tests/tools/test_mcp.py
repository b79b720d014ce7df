"""`repldrive mcp`, through the official client, over real standard streams."""

import asyncio
import contextlib
import os
import subprocess

import pytest
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

import repldrive as rd
from tests.servers import REPLDRIVE, cli, server_process, wait_until_ended
from tests.support import BASH, python


@contextlib.asynccontextmanager
async def client(*flags, cwd=None):
    command = StdioServerParameters(command=REPLDRIVE[0], args=[*REPLDRIVE[1:], *flags], env=dict(os.environ), cwd=cwd)
    with open(os.devnull, "w") as errors:
        async with stdio_client(command, errors) as streams, ClientSession(*streams) as session:
            instructions = (await session.initialize()).instructions

            async def call(tool, **arguments):
                result = await session.call_tool(f"terminal_{tool}", arguments)
                return result.is_error, result.content[0].text

            yield session, call, instructions


def test_a_model_works_in_the_background_server(servers, tmp_path, gate):
    async def main():
        async with client("mcp", "--max-sessions", "1", cwd=tmp_path) as (session, call, _):
            assert len((await session.list_tools()).tools) == 8
            assert f"cwd={tmp_path}" in (await call("open", name="sh", command=BASH, env={"HISTFILE": ""}))[1]
            slow = asyncio.create_task(call("send", name="sh", text=f"echo be''gun; {gate.wait}; echo é$((6 * 7))"))
            assert "matched" in (await call("wait", name="sh", match="begun"))[1]  # calls do not wait for each other
            gate.open()
            assert "é42" in (await slow)[1]
            for failing in (call("open"), call("send", name="sh"), call("nonsense")):
                assert (await failing)[0]

    asyncio.run(main())
    assert "é42" in cli("capture", "sh").stdout


def test_it_goes_on_after_the_server_is_killed(servers):
    async def main():
        async with client("mcp") as (_, call, _):
            await call("open", command="cat")
            (process := server_process()).kill()
            wait_until_ended(process)
            assert "has gone" in (await call("snapshot", name="t1"))[1]
            assert "outcome=ready" in (await call("open", command="cat"))[1]

    asyncio.run(main())


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("mcp", ["whenever a task is interactive", "`repldrive attach NAME`"]),
        ("-L other mcp --strategy one-off", ["only when that cannot work", "`repldrive -L other attach NAME`"]),
        ("mcp --strategy force --prefer-repl", ["no other shell tool", "first open the language's REPL"]),
    ],
)
def test_the_strategy_words_the_instructions(servers, flags, words):
    async def main():
        async with client(*flags.split()) as (_, _, instructions):
            return instructions

    instructions = asyncio.run(main())
    assert [word for word in words if word in instructions] == words
    assert ("first open" in instructions) == ("--prefer-repl" in flags)


def test_a_missing_extra_says_how_to_install_it():
    source = "import sys; sys.modules['mcp'] = None; from repldrive.cli.main import main; sys.exit(main(['mcp']))"
    done = subprocess.run(python(source), capture_output=True, text=True)
    assert (done.returncode, 'pip install ".[mcp]"' in done.stderr) == (125, True)


def test_the_tools_take_only_a_table():
    from repldrive.tools import create_terminal_tools

    with pytest.raises(rd.InputError, match="Table or a Connection"):
        create_terminal_tools("default")
