"""Plays each episode of a plan on the tools surface with OpenEnv's own client. Prints its metadata and reward."""

import asyncio
import json
import sys

from openenv.core.env_server.mcp_types import CallToolAction
from openenv.core.mcp_client import MCPToolClient


async def play(plan):
    async with MCPToolClient(plan["url"], headers={"Authorization": f"Bearer {plan['token']}"}) as env:
        seen = []
        for options, calls in plan["episodes"]:
            first = await env.reset(surface="tools", **options)
            for name, arguments in [*calls, ("submit", {})]:
                last = await env.step(CallToolAction(tool_name=name, arguments=arguments))
            seen.append((first.observation.metadata, last.reward))
        return seen


print(json.dumps(asyncio.run(play(json.load(sys.stdin)))))
