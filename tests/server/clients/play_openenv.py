"""Plays with OpenEnv's own clients, and checks the service's HTTP replies against OpenEnv's own models."""

import asyncio
import json
import sys

import jsonschema
import requests
from openenv.core.env_server import types
from openenv.core.env_server.mcp_types import CallToolAction
from openenv.core.generic_client import GenericEnvClient
from openenv.core.mcp_client import MCPToolClient

plan = json.load(sys.stdin)
url, headers = plan["url"], {"Authorization": f"Bearer {plan['token']}"}


async def with_the_tool_client():
    async with MCPToolClient(url, headers=headers) as env:
        try:
            await env.reset(theme="sepia")
        except RuntimeError as error:
            refusal = str(error)
        first = (await env.reset(**plan["reset"])).observation
        told = {"refusal": refusal, "first": first.model_dump(), "reference": await env.call_tool("view_reference")}
        told["tools"] = [tool.name for tool in await env.list_tools()]
        steps = [await env.step(CallToolAction(tool_name=name, arguments=given)) for name, given in plan["calls"]]
        return told | {"steps": [step.observation.model_dump(mode="json") for step in steps]}


async def with_the_generic_client():
    async with GenericEnvClient(url, headers=headers) as env:
        await env.reset(surface="tools", episode_id="mine")
        await env.step({"type": "call_tool", "tool_name": "list_elements"})
        return await env.state()


def over_http():
    with requests.Session() as http:
        http.trust_env = False
        types.HealthResponse(**http.get(f"{url}/health").json())
        types.EnvironmentMetadata(**http.get(f"{url}/metadata").json())
        schemas = types.SchemaResponse(**http.get(f"{url}/schema").json())
        http.headers.update(headers)
        replies = [types.ResetResponse(**http.post(f"{url}/reset", json={"surface": "tools", "seed": 1}).json())]
        for name in ("list_elements", "no_such_tool", "submit"):
            step = types.StepRequest(action=CallToolAction(tool_name=name).model_dump(), timeout_s=30)
            jsonschema.validate(step.action, schemas.action)
            replies.append(types.StepResponse(**http.post(f"{url}/step", json=step.model_dump()).json()))
        for reply in replies:
            jsonschema.validate(reply.observation, schemas.observation)
        state = types.State(**http.get(f"{url}/state").json())
        return {"done": [reply.done for reply in replies], "reward": replies[-1].reward, "steps": state.step_count}


seen = {"tool client": asyncio.run(with_the_tool_client()), "state": asyncio.run(with_the_generic_client())}
print(json.dumps(seen | {"http": over_http()}))
