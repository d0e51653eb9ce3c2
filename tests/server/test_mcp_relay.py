"""`bridge mcp`, with the newest official client."""

import asyncio
import base64
import json

import pytest
from mcp import Client, StdioServerParameters

from tests.server.playing import DRAW_BAND, GUI_TOOLS, as_call
from tests.support.designs import ADD_RECT, PNG
from tests.support.needs import require_app
from tests.support.service import COMMAND, environment, eventually, run_bridge, running_service

pytestmark = pytest.mark.anyio


def relay(home, *words, mode="auto"):
    command = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp", *words], env=environment(home))
    return Client(command, mode=mode, read_timeout_seconds=120)


async def said(mcp, name, arguments=None, fails=False):
    result = await mcp.call_tool(name, arguments)
    assert result.is_error == fails, result
    return result.content[0].text


async def test_it_starts_the_service_and_finishes_an_episode(tmp_path):
    require_app("inkscape")
    try:
        async with relay(tmp_path) as mcp:
            tools = (await mcp.list_tools()).tools
            assert {tool.name for tool in tools} >= GUI_TOOLS | {"start_task"}
            assert not any("episode_id" in tool.input_schema["properties"] for tool in tools)
            assert "start_task" in await said(mcp, "screenshot", fails=True)
            brief, screen = (await mcp.call_tool("start_task", {"task_id": "postcard"})).content
            assert "/console/#ticket=watcher." in brief.text and base64.b64decode(screen.data).startswith(PNG)
            assert (await mcp.call_tool("view_reference")).content[0].type == "image"
            assert "5000" in await said(mcp, "left_click", {"coordinate": [5000, 5]}, fails=True)
            assert "unknown_tool" in await said(mcp, "größer\n", fails=True)
            assert "the limit is" in await said(mcp, "type", {"text": "x" * 2**20}, fails=True)
            for action in DRAW_BAND:
                assert (await mcp.call_tool(*as_call(action))).content[-1].type == "image"
            told = await said(mcp, "submit")
            assert json.loads(told)["reward"] > 0 and json.loads(told)["trusted"] is True
            assert "Greetings" not in told and "matches" not in told
    finally:
        assert "Stopped" in run_bridge("down", home=tmp_path).stdout


async def test_it_outlives_the_service_and_says_what_became_of_its_episode(tmp_path):
    first = running_service(tmp_path)
    old = first.__enter__()
    try:
        async with (
            relay(tmp_path, "--surface", "tools", mode="legacy") as playing,
            relay(tmp_path, "--surface", "tools") as finished,
        ):
            await said(playing, "start_task")
            await said(finished, "start_task")
            score = await said(finished, "submit")
            old.process.kill()
            old.process.wait()
            assert "no service runs" in await said(playing, *as_call(ADD_RECT), fails=True)
            assert (await playing.list_tools()).tools
            with running_service(tmp_path, token="another") as new, new.client("another") as client:
                (tmp_path / "token").write_text("another")
                for name in ("get_task", "list_elements", "submit"):
                    told = await said(playing, name, fails=True)
                    assert told.startswith("sandbox_lost: the service died") and "no score" in told
                assert await said(finished, "submit") == score
                await said(playing, "start_task")
                assert client.status()["episodes"] == 1
            # With no service at all, a start makes one, and two at once make only one.
            await asyncio.gather(said(playing, "start_task"), said(finished, "start_task"))
            assert json.loads(await said(playing, "submit"))["ended_by"] == "submit"
    finally:
        first.__exit__(None, None, None)
        run_bridge("down", home=tmp_path)


async def test_a_client_that_leaves_frees_its_episode(service, client):
    running = client.status()["episodes"]
    async with relay(service.home, "--surface", "tools") as mcp:
        await asyncio.gather(said(mcp, "start_task"), said(mcp, "start_task"))
        assert client.status()["episodes"] == running + 1
    eventually(lambda: client.status()["episodes"] == running)


def test_a_wrong_token_is_named_at_once(service):
    ran = run_bridge("mcp", home=service.home, token="wrong")
    assert ran.returncode and "the token is not valid" in ran.stderr and not ran.stdout
