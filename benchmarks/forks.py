"""Forks episodes of a seeded random policy in the desktop apps, in both ways, and times that beside a reset.

    python -m benchmarks.forks [--app A] [--episodes 17] [--first-seed N] [--warm] [--pause S]

An episode takes 10 to 25 steps, by its seed. The service checks each child's screen and document. This then checks what
the screen does not show: parent and child take the policy's next steps and two undos, and must hold the same document.
"""

from __future__ import annotations

import argparse
import asyncio
import sys
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import islice

from benchmarks.common import TASK, Service, median, service, timed
from benchmarks.random_policy import LAYOUTS, Action, Policy
from bridge.client import AsyncEpisode
from bridge.episodes.likeness import design_difference
from bridge.errors import BridgeError

_FEWEST_STEPS, _MOST_STEPS = 10, 25
_LATER_STEPS = 3
_UNDO = {"action": "key", "text": "ctrl+z"}
_MATCHED = "matched"

Times = dict[str, list[float]]


async def _take(episode: AsyncEpisode, actions: Sequence[Action], pause_s: float = 0) -> None:
    for action in actions:
        if not episode.done:
            await episode.act(action)
            await asyncio.sleep(pause_s)


async def _difference_later(parent: AsyncEpisode, child: AsyncEpisode, actions: Sequence[Action]) -> str | None:
    for part in (actions, [_UNDO, _UNDO]):
        await asyncio.gather(_take(parent, part), _take(child, part))
        if difference := design_difference(await parent.document(), await child.document()):
            return difference
    return None


async def play(running: Service, app: str, seed: int, pause_s: float, times: Times) -> dict[str, str]:
    """How each check came out. There are none if the policy ended the episode."""
    count = _FEWEST_STEPS + seed % (_MOST_STEPS - _FEWEST_STEPS + 1)
    actions, outcomes = list(islice(Policy(app, seed), count + _LATER_STEPS)), {}
    await running.at_rest()
    async with await timed(running.client.episode(app, task=TASK), times["reset"]) as parent:
        await running.at_rest()
        await timed(_take(parent, actions[:count], pause_s), times["the parent's steps"])
        for keep in () if parent.done else ("document", "all"):
            await running.at_rest()
            try:
                (child,) = await timed(parent.fork(keep=keep), times[f"fork, keep={keep}"])
            except BridgeError as error:
                outcomes[f"keep={keep}"] = f"{type(error).__name__}: {error}"
                continue
            outcomes[f"keep={keep}"] = _MATCHED
            async with child:
                if keep == "all":
                    outcomes["later"] = await _difference_later(parent, child, actions[count:]) or _MATCHED
    return outcomes


async def run(apps: Sequence[str], seeds: range, warm: bool, pause_s: float) -> bool:
    """Whether every fork matched."""
    failures = 0
    for app in apps:
        times: Times = defaultdict(list)
        made, matched = Counter[str](), Counter[str]()
        async with service() as running:
            await running.client.post(f"/api/apps/{app}", warm=int(warm))
            for seed in seeds:
                outcomes = await play(running, app, seed, pause_s, times)
                made.update(outcomes.keys())
                matched.update(name for name, outcome in outcomes.items() if outcome == _MATCHED)
                told = "; ".join(f"{name}: {outcome}" for name, outcome in outcomes.items())
                print(f"{app} {seed}: {told or 'the policy ended the episode'}", flush=True)
        print(f"{app}:", ", ".join(f"{name}: {matched[name]} of {made[name]} matched" for name in made))
        print(f"{app}, medians:", "; ".join(f"{name} {median(took):.2f} s" for name, took in times.items() if took))
        failures += made.total() - matched.total()
    return not failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--app", choices=list(LAYOUTS), action="append", help="by default, each of them")
    parser.add_argument("--episodes", type=int, default=17, help="in each app")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--warm", action="store_true", help="have a desktop ready for each reset and fork")
    parser.add_argument("--pause", type=float, default=0, help="seconds after each of the parent's steps, as a model's")
    given = parser.parse_args()
    if given.episodes < 1 or given.pause < 0:
        parser.error("--episodes must be at least 1, and --pause at least 0")
    seeds = range(given.first_seed, given.first_seed + given.episodes)
    return int(not asyncio.run(run(given.app or list(LAYOUTS), seeds, given.warm, given.pause)))


if __name__ == "__main__":
    sys.exit(main())
