"""A design that is changed by named operations. The tools surface and the built-in editor both edit through it."""

from bridge.canvas.canvas import Canvas, ToolResult
from bridge.canvas.recipe import recipe
from bridge.canvas.tools import TOOLS, Tool

__all__ = ["TOOLS", "Canvas", "Tool", "ToolResult", "recipe"]
