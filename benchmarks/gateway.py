"""What a gateway adds to a step, and how many sessions one URL serves. The desktops are stand-ins."""

from __future__ import annotations

import asyncio
import itertools
import json
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import aiohttp
import psutil

from benchmarks import stand_in, workloads
from benchmarks.common import TASK, TOKEN, Row, Service, median, service, spread, timed
from benchmarks.crowds import think_and_act
from bridge.errors import BridgeError

_STEPS, _SESSIONS = 1000, 1000
_NODE_COUNTS, _FLAT_OUT_S = (1, 2, 4, 8), 5
_PLACES, _HELD_S = 16, 0.25
_MOVE = {"action": "mouse_move", "coordinate": [9, 9]}
_HEADERS = {"Authorization": f"Bearer {TOKEN}"}

curve: list[tuple[int, float, float]] = []
"""Nodes, and steps a second with desktops that take time and with those that take none, for the plot."""


@asynccontextmanager
async def _stand_ins() -> AsyncIterator[dict[str, str]]:
    """With the frames of a real episode."""
    with tempfile.TemporaryDirectory() as folder:
        async with service(warm=0) as real, real.client.episode("inkscape", TASK) as episode:
            await episode.expert()
            for number, action in enumerate(itertools.islice(workloads.actions("inkscape"), 8)):
                Path(folder, f"{number}.png").write_bytes((await episode.act(action)).screenshot)
        yield stand_in.variables(Path(folder))


async def added(_: list[str]) -> list[Row]:
    """Steps go to a single service and through a gateway in turn."""
    direct, passed = list[float](), list[float]()
    async with _stand_ins() as variables, service(variables) as single, service(variables, nodes=1) as behind:
        episodes = [await one.client.episode(task=TASK, max_steps=2 * _STEPS) for one in (single, behind)]
        for _step in range(_STEPS):
            for episode, seconds in zip(episodes, (direct, passed), strict=True):
                await timed(episode.act(_MOVE), seconds)
    extra_ms = (median(passed) - median(direct)) * 1000
    measure = "Step through a gateway; with none"
    return [Row(measure, spread(passed), spread(direct), f"{extra_ms:+.2f} ms", "under 2 ms", extra_ms < 2)]


async def _exchange(socket: aiohttp.ClientWebSocketResponse[bool], kind: str, **data: object) -> None:
    await socket.send_json({"type": kind, "data": data})
    reply = json.loads((await socket.receive()).data)
    if reply["type"] != "observation" or reply["data"]["observation"]["result"]["content"][-1]["type"] != "image":
        raise BridgeError(str(reply)[:200])


async def _parts(bridge: Service) -> dict[str, list[psutil.Process]]:
    status = await bridge.client.status()
    return {kind: [psutil.Process(one["pid"]) for one in status[kind]] for kind in ("gateways", "nodes")}


def _cpu_s(parts: dict[str, list[psutil.Process]]) -> dict[str, float]:
    return {kind: sum(sum(one.cpu_times()[:2]) for one in own) for kind, own in parts.items()}


async def sessions(_: list[str]) -> list[Row]:
    def agent(socket: aiohttp.ClientWebSocketResponse[bool]) -> Callable[[], Awaitable[object]]:
        return lambda: _exchange(socket, "step", tool_name="mouse_move", arguments={"coordinate": [9, 9]})

    async with (
        _stand_ins() as variables,
        service(variables, nodes=4, max=_SESSIONS // 4, warm=0) as bridge,
        aiohttp.ClientSession(headers=_HEADERS, connector=aiohttp.TCPConnector(limit=0)) as http,
    ):
        sockets = [await http.ws_connect(f"{bridge.client.url}/ws", max_msg_size=0) for _ in range(_SESSIONS)]
        await asyncio.gather(*(_exchange(socket, "reset", task_id=TASK) for socket in sockets))
        parts = await _parts(bridge)
        before = _cpu_s(parts)
        seconds, errors, rate = await think_and_act(list(map(agent, sockets)))
        each = [f"{kind} {(used - before[kind]) / len(seconds) * 1000:.2f} ms" for kind, used in _cpu_s(parts).items()]
        held = [f"{kind} {sum(one.memory_info().rss for one in own) / 1e6:.0f} MB" for kind, own in parts.items()]
    figures = f"{spread(seconds)}; {rate:.0f} steps/s; {errors} errors"
    return [
        Row(f"{_SESSIONS} OpenEnv sessions on 4 nodes: step", figures, goal="no error", holds=not errors),
        Row("Their CPU time for a step", ", ".join(each)),
        Row("Their memory", ", ".join(held)),
    ]


async def _steps_a_second(bridge: Service, callers: int, action: dict[str, object]) -> float:
    episodes = [await bridge.client.episode(task=TASK, max_steps=100_000) for _ in range(callers)]
    headers, began = _HEADERS | {"Accept": "image/png"}, time.monotonic()

    async def play(http: aiohttp.ClientSession, episode_id: str) -> int:
        count, url = 0, f"{bridge.client.url}/api/episodes/{episode_id}/actions"
        while time.monotonic() - began < _FLAT_OUT_S:
            async with http.post(url, json={"actions": [action]}, raise_for_status=True) as reply:
                count += bool(await reply.read())
        return count

    async with aiohttp.ClientSession(headers=headers, connector=aiohttp.TCPConnector(limit=0)) as http:
        rate = sum(await asyncio.gather(*(play(http, one.id) for one in episodes))) / (time.monotonic() - began)
    await asyncio.gather(*(episode.close() for episode in episodes))
    return rate


async def scaling(_: list[str]) -> list[Row]:
    """Every place is in use. First each step holds its desktop for a while, as if that were on the node's own cores."""
    async with _stand_ins() as variables:
        for count in _NODE_COUNTS:
            async with service(variables, nodes=count, max=_PLACES, warm=0, recordings_mb=0) as bridge:
                held = await _steps_a_second(bridge, count * _PLACES, {"action": "wait", "duration": _HELD_S})
                curve.append((count, held, await _steps_a_second(bridge, _PLACES, dict(_MOVE))))
    return [
        Row(
            f"{count} nodes: steps/s of {_HELD_S} s; of no time",
            f"{held:.0f}; {free:.0f}",
            "",
            f"{held / curve[0][1]:.1f}x",
        )
        for count, held, free in curve
    ]
