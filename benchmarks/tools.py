"""How many short episodes a minute one service plays on the surface `tools`, beside the first release."""

from __future__ import annotations

import asyncio
import json
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from subprocess import PIPE

from benchmarks import tools_player
from benchmarks.common import TOKEN, Row, Service, median, service
from benchmarks.released import COMMIT, released_service
from bridge.tasks.task import sample_ids

_ROUNDS = 5
_EPISODES = 4 * len(sample_ids())  # in a round
_GOAL = 2


@asynccontextmanager
async def _player(bridge: Service) -> AsyncIterator[Callable[[range], Awaitable[float]]]:
    """Gives the episodes a minute for some seeds. With the service's environment, it has that release's client."""
    env, tasks = bridge.process.environ() | {"BRIDGE_URL": bridge.client.url, "BRIDGE_TOKEN": TOKEN}, sample_ids()
    player = await asyncio.create_subprocess_exec(
        sys.executable, "-P", tools_player.__file__, env=env, stdin=PIPE, stdout=PIPE
    )
    orders, answers = player.stdin, player.stdout
    assert orders and answers

    async def play(seeds: range) -> float:
        orders.write(json.dumps([(tasks[seed % len(tasks)], seed) for seed in seeds]).encode() + b"\n")
        return len(seeds) / float(await answers.readline()) * 60

    try:
        yield play
    finally:
        orders.close()
        await player.wait()


async def run(_: list[str]) -> list[Row]:
    """The two take turns, with the same episodes. The first round fills their caches, and does not count."""
    ours, theirs = list[float](), list[float]()
    async with service() as bridge, released_service() as old, _player(bridge) as play, _player(old) as play_old:
        for turn in range(_ROUNDS + 1):
            seeds = range(turn * _EPISODES, (turn + 1) * _EPISODES)
            ours.append(await play(seeds))
            theirs.append(await play_old(seeds))
    now, then = median(ours[1:]), median(theirs[1:])
    measure = f"tools episodes a minute, of five calls; at {COMMIT}"
    return [Row(measure, f"{now:,.0f}", f"{then:,.0f}", f"{now / then:.2f}x", f"{_GOAL}x", now >= _GOAL * then)]
