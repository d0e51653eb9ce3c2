"""`mcp`: MCP over standard input and output, relayed to the service."""

from __future__ import annotations

from typing import Annotated

import typer

from bridge.errors import ServiceUnavailable


def mcp(surface: Annotated[str, typer.Option(help="gui, tools or html.")] = "gui") -> None:
    """Serve MCP on standard input and output. The service is started if need be, and stays up."""
    import asyncio

    from bridge.server.mcp.relay import McpRelay
    from bridge.surfaces import SURFACES

    SURFACES[surface]  # names a wrong one
    _ensure_service()
    asyncio.run(McpRelay(surface, _ensure_service).serve())


def _is_found() -> bool:
    from bridge.client import connection

    try:
        connection.find(None, None, 0)
    except ServiceUnavailable:
        return False
    return True


def _ensure_service() -> None:
    if _is_found():
        return
    import fcntl

    from bridge.cli import daemon
    from bridge.settings import Settings

    settings = Settings.load()
    with (settings.make_home() / "mcp.lock").open("a") as turn:  # a client may start several relays at once
        fcntl.flock(turn, fcntl.LOCK_EX)
        if not _is_found():
            daemon.spawn(settings, warm=False)  # clients allow little time for a start
