"""`repldrive mcp`."""

from __future__ import annotations

import asyncio
import math
from argparse import Namespace

from repldrive import checks
from repldrive.api.connection import AsyncConnection
from repldrive.cli.main import PROGRAM, extras
from repldrive.console import status
from repldrive.tools import create_terminal_tools
from repldrive.tools.instructions import instructions
from repldrive.transport.address import DEFAULT, Address


def mcp(arguments: Namespace) -> int:
    checks.integer("--max-sessions", arguments.max_sessions, 1)
    checks.seconds("--idle-timeout", arguments.idle_timeout)
    extras.require("mcp")
    from repldrive.tools.mcp_server import serve

    name = Address(arguments.server).name
    idle_timeout = None if arguments.idle_timeout == math.inf else arguments.idle_timeout
    tools = create_terminal_tools(AsyncConnection(name), max_sessions=arguments.max_sessions, idle_timeout=idle_timeout)
    command = PROGRAM if name == DEFAULT else f"{PROGRAM} -L {name}"
    asyncio.run(serve(tools, instructions(arguments.strategy, arguments.prefer_repl, command)))
    return status.OK
