"""Plays short episodes on the surface `tools` for the section of that name. It runs on any release's client.

Each line of its input is a list of tasks and seeds, and it answers with the seconds that they took.
"""

from __future__ import annotations

import asyncio
import json
import random
import re
import sys
import time
from collections.abc import Iterator
from typing import Any

from bridge.client import AsyncClient, AsyncEpisode

_AT_ONCE = 8
_WORDS = ("Summer", "sale", "Open", "today", "Fresh", "coffee", "Join", "us", "New", "season", "Live", "music")


def _calls(episode: AsyncEpisode, dice: random.Random) -> list[dict[str, Any]]:
    """No two episodes end with the same design, so that no grade can be remembered."""
    width, height = episode.screen

    def color() -> str:
        return f"#{dice.randrange(1 << 24):06x}"

    def place() -> dict[str, float]:
        return {"x": dice.uniform(0, width / 2), "y": dice.uniform(0, height / 2)}

    def box() -> dict[str, float]:
        return place() | {"width": width * dice.uniform(0.2, 0.5), "height": height * dice.uniform(0.2, 0.5)}

    files = re.findall(r"[\w-]+\.(?:png|jpg)", episode.instructions)
    words = {"text": " ".join(dice.sample(_WORDS, 3)), "size": height * dice.uniform(0.04, 0.08), "color": color()}
    return [
        {"action": "set_background", "color": color()},
        {"action": "add_shape", "fill": color(), **box()},
        {"action": "add_image", "file": dice.choice(files), "width": width * dice.uniform(0.2, 0.5), **place()}
        if files
        else {"action": "add_shape", "shape": "ellipse", "fill": color(), **box()},
        {"action": "add_text", **words, **place()},
        {"action": "update_element", "id": "e1", **place()},
    ]


async def _play(client: AsyncClient, left: Iterator[tuple[str, int]]) -> None:
    for task, seed in left:
        async with client.episode(task=task, surface="tools") as episode:
            for call in _calls(episode, random.Random(seed)):
                await episode.act(call)
            result = await episode.submit()
            assert 0 <= result.reward < 1 and not result.warnings


async def _main() -> None:
    async with AsyncClient() as client:
        for line in sys.stdin:
            left, began = iter(json.loads(line)), time.perf_counter()
            await asyncio.gather(*(_play(client, left) for _ in range(_AT_ONCE)))
            print(time.perf_counter() - began, flush=True)


if __name__ == "__main__":
    asyncio.run(_main())
