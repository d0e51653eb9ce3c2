"""The route that describes a surface's tools."""

from __future__ import annotations

from starlette.requests import Request

from bridge.protocol import routes
from bridge.protocol.service import Tool, ToolList
from bridge.server.routing import Handlers
from bridge.surfaces import SURFACES

handles = Handlers()


@handles(routes.TOOLS)
async def tools(request: Request) -> ToolList:
    specs = SURFACES[request.path_params["id"]].tools
    return ToolList(tools=[Tool(parameters=spec["inputSchema"], **spec) for spec in specs])
