"""The tools surface: a design that an agent edits by tool calls, with no app. docs/tools-surface.md lists the tools."""

from bridge.episodes.canvas.canvas import Canvas, ToolResult
from bridge.episodes.canvas.recipe import recipe
from bridge.episodes.canvas.tools import TOOLS, Tool

__all__ = ["TOOLS", "Canvas", "Tool", "ToolResult", "recipe"]
