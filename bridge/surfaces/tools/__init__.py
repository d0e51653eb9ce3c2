"""The tools surface: a design that an agent edits by tool calls, with no app. docs/tools-surface.md lists the tools."""

from bridge.canvas import TOOLS, Canvas, Tool, ToolResult, recipe

__all__ = ["TOOLS", "Canvas", "Tool", "ToolResult", "recipe"]
