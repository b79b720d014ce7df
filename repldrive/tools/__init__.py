"""Eight tools that give a language model terminals, for any framework.

for tool in create_terminal_tools():
    framework.register(tool.name, tool.description, tool.input_schema, tool.call)
"""

from repldrive.tools.tool import Reply, Tool, create_terminal_tools

__all__ = ["Reply", "Tool", "create_terminal_tools"]
