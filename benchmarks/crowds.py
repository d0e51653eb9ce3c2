"""Many agents at once, each thinking for 3 s between actions."""

from __future__ import annotations

import asyncio
import itertools
import json
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path

from websockets.asyncio.client import ClientConnection, connect

from benchmarks import stand_in, workloads
from benchmarks.common import TASK, TOKEN, Row, p95, service, spread, timed
from bridge.client import AsyncEpisode
from bridge.errors import BridgeError

_THINK_S, _LEVEL_S = 3, 30
_LEVELS = (1, 8, 16, 24, 32, 48)
_SESSIONS = 256

curve: list[tuple[int, float, float]] = []
"""Episodes, steps a second and the p95 in seconds, for the plot."""


async def _think_and_act(agents: list[Callable[[], Awaitable[object]]]) -> tuple[list[float], int, float]:
    """Each step's time, the number of errors, and the steps a second."""
    seconds, errors, began = list[float](), 0, time.monotonic()

    async def play(place: int, act: Callable[[], Awaitable[object]]) -> float:
        nonlocal errors
        await asyncio.sleep(_THINK_S * place / len(agents))
        count, since = 0, time.monotonic()
        while time.monotonic() - began < _LEVEL_S:
            try:
                await timed(act(), seconds)
                count += 1
            except BridgeError:
                errors += 1
            await asyncio.sleep(_THINK_S)
        return count / (time.monotonic() - since)

    rate = sum(await asyncio.gather(*itertools.starmap(play, enumerate(agents))))
    return seconds, errors, rate


async def desktops(apps: list[str]) -> list[Row]:
    def agent(episode: AsyncEpisode, actions: Iterator[workloads.Action]) -> Callable[[], Awaitable[object]]:
        return lambda: episode.act(next(actions))

    rows, agents, names = [], list[Callable[[], Awaitable[object]]](), itertools.cycle(apps)
    async with service(warm=0) as bridge:
        for level in _LEVELS:
            while len(agents) < level:
                starts = [bridge.client.episode(next(names), TASK) for _ in range(min(4, level - len(agents)))]
                agents += [agent(one, workloads.actions(one.app)) for one in await asyncio.gather(*starts)]
            seconds, errors, rate = await _think_and_act(agents)
            curve.append((level, rate, p95(seconds)))
            figures = f"{spread(seconds)}; {rate:.1f} steps/s; {errors} errors"
            goal, holds = ("no error", not errors) if level <= 32 else ("", None)
            rows.append(
                Row(
                    f"{level} at once: step; 1 episode",
                    figures,
                    "",
                    f"p95 {p95(seconds) / curve[0][2]:.1f}x",
                    goal,
                    holds,
                )
            )
    return rows


async def _exchange(socket: ClientConnection, kind: str, **data: object) -> None:
    await socket.send(json.dumps({"type": kind, "data": data}))
    reply = json.loads(await socket.recv())
    if reply["type"] != "observation" or reply["data"]["observation"]["result"]["content"][-1]["type"] != "image":
        raise BridgeError(str(reply)[:200])


async def sessions(_: list[str]) -> list[Row]:
    def agent(socket: ClientConnection) -> Callable[[], Awaitable[object]]:
        return lambda: _exchange(
            socket, "step", type="call_tool", tool_name="left_click", arguments={"coordinate": [9, 9]}
        )

    with tempfile.TemporaryDirectory() as folder:
        async with service(warm=0) as real, real.client.episode("inkscape", TASK) as episode:
            await episode.expert()
            for number, action in enumerate(itertools.islice(workloads.actions("inkscape"), 8)):
                Path(folder, f"{number}.png").write_bytes((await episode.act(action)).screenshot)
        async with service(stand_in.variables(Path(folder)), max=_SESSIONS, warm=0) as bridge:
            url, headers = f"ws{bridge.client.url.removeprefix('http')}/ws", {"Authorization": f"Bearer {TOKEN}"}
            sockets = [
                await connect(url, additional_headers=headers, max_size=None, proxy=None) for _ in range(_SESSIONS)
            ]
            await asyncio.gather(*(_exchange(socket, "reset", task_id=TASK) for socket in sockets))
            before, began = sum(bridge.process.cpu_times()[:2]), time.monotonic()
            seconds, errors, rate = await _think_and_act(list(map(agent, sockets)))
            share = (sum(bridge.process.cpu_times()[:2]) - before) / (time.monotonic() - began)
            await asyncio.gather(*(socket.close() for socket in sockets))
    figures = f"{spread(seconds)}; {rate:.0f} steps/s; {share:.0%} of a core; {errors} errors"
    return [Row(f"{_SESSIONS} OpenEnv sessions on stand-ins: time added", figures, goal="no error", holds=not errors)]
