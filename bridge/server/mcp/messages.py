"""What the service and the relay both say."""

from __future__ import annotations

from mcp import types

from bridge.errors import BridgeError

INSTRUCTIONS = "Design tasks in real apps. Call start_task, build or change the design as it says, then submit."


def refusal(error: BridgeError, advice: str = "") -> types.CallToolResult:
    text = f"{error.code}: {error}. {advice}" if advice else f"{error.code}: {error}"
    return types.CallToolResult(content=[types.TextContent(text=text)], is_error=True)
