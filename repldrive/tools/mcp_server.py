"""The tools, over the Model Context Protocol on the standard streams."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import time
from typing import Any

from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from repldrive.constants import VERSION
from repldrive.tools.tool import Reply, Tool, take_back

#: Seconds between progress notifications, each of which has a host start its own time limit again.
PROGRESS_INTERVAL = 5.0
#: Seconds after which a host that takes no such notifications may have given up without a word. Several allow 60.
HOST_PATIENCE = 55.0
#: Replies that are remembered, since a host's cancellation can cross one on its way.
KEPT = 16

_READ_ONLY = ("terminal_wait", "terminal_snapshot", "terminal_list")


async def serve(tools: list[Tool], instructions: str) -> None:
    by_name = {tool.name: tool for tool in tools}
    sent: dict[str, Reply] = {}

    async def list_tools(_: Any, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in tools])

    async def call_tool(
        context: ServerRequestContext[Any], request: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if tool := by_name.get(request.name):
            reply = await call(tool, context, request.arguments)
            text, is_error = reply.encode(errors="replace").decode(), reply.is_error
        else:
            text, is_error = f"There is no such tool; there are {', '.join(by_name)}.", True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)

    async def call(tool: Tool, context: ServerRequestContext[Any], arguments: dict[str, Any] | None) -> Reply:
        began, progress = time.monotonic(), asyncio.create_task(_report_progress(context))
        try:
            reply = await tool.call_async(arguments)
        finally:
            progress.cancel()
        if time.monotonic() - began > HOST_PATIENCE and (context.meta or {}).get("progress_token") is None:
            take_back(reply)
        else:
            sent[str(context.request_id)] = reply
            if len(sent) > KEPT:
                del sent[next(iter(sent))]
        return reply

    async def on_cancelled(_: Any, notice: types.CancelledNotificationParams) -> None:
        if reply := sent.pop(str(notice.request_id), None):
            take_back(reply)

    server = Server(
        "repldrive", version=VERSION, instructions=instructions, on_list_tools=list_tools, on_call_tool=call_tool
    )
    server.add_notification_handler("notifications/cancelled", types.CancelledNotificationParams, on_cancelled)
    async with stdio_server() as (source, sink):
        await server.run(source, sink, server.create_initialization_options())


async def _report_progress(context: ServerRequestContext[Any]) -> None:
    with contextlib.suppress(Exception):  # the host has gone, which the reply will find out too
        for seconds in itertools.count(PROGRESS_INTERVAL, PROGRESS_INTERVAL):
            await asyncio.sleep(PROGRESS_INTERVAL)
            await context.session.report_progress(seconds, message=f"Still waiting, after {seconds:g} s")


def _described(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.name in _READ_ONLY)
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.input_schema, annotations=hints)
