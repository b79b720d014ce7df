"""The tools, over the Model Context Protocol on the standard streams."""

from __future__ import annotations

from typing import Any

from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from repldrive.constants import VERSION
from repldrive.tools.tool import Tool

_READ_ONLY = ("terminal_wait", "terminal_snapshot", "terminal_list")


async def serve(tools: list[Tool], instructions: str) -> None:
    by_name = {tool.name: tool for tool in tools}

    async def list_tools(_: Any, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(tool) for tool in tools])

    async def call_tool(_: Any, request: types.CallToolRequestParams) -> types.CallToolResult:
        if tool := by_name.get(request.name):
            reply = await tool.call_async(request.arguments)
            text, is_error = reply.encode(errors="replace").decode(), reply.is_error
        else:
            text, is_error = f"There is no such tool; there are {', '.join(by_name)}.", True
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=is_error)

    server = Server(
        "repldrive", version=VERSION, instructions=instructions, on_list_tools=list_tools, on_call_tool=call_tool
    )
    async with stdio_server() as (source, sink):
        await server.run(source, sink, server.create_initialization_options())


def _described(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.name in _READ_ONLY)
    return types.Tool(name=tool.name, description=tool.description, input_schema=tool.input_schema, annotations=hints)
