"""Writes each task's target as HTML in an episode, reads that back with `read_html`, writes it again and submits.

    python -m benchmarks.html_round_trips [--generated 100] [--edits 0]

Exits with 1 if a reward is under 0.999 or untrusted.
"""

from __future__ import annotations

import argparse
import asyncio
import sys

from benchmarks.common import service, spread, timed
from bridge.tasks.task import sample_ids


async def run(tasks: list[str]) -> bool:
    rewards, seconds, failed = list[float](), list[float](), 0
    async with service(workers=1) as bridge:
        for task in tasks:
            async with bridge.client.episode(task=task, surface="html", record=False) as episode:
                await episode.expert()
                markup = (await episode.act({"action": "read_html"})).text
                await timed(episode.act({"action": "write_html", "html": markup}), seconds)
                result = await episode.submit()
            rewards.append(result.reward)
            if result.reward < 0.999 or not result.trusted:
                failed += 1
                losses = [loss["text"] for loss in result.grade["losses"][:2]]
                print(f"{task}: {result.reward}, fidelity {result.fidelity}: {losses} {result.warnings}", flush=True)
    print(f"{len(tasks)} tasks: least {min(rewards)}, mean {sum(rewards) / len(rewards):.5f}; {failed} fell short.")
    print(f"A write takes {spread(seconds)}.")
    return not failed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--generated", type=int, default=100)
    parser.add_argument("--edits", type=int, default=0)
    given = parser.parse_args()
    made = [f"generated:test-{index}" for index in range(given.generated)]
    return int(not asyncio.run(run([*sample_ids(), *made, *(f"edits:test-{index}" for index in range(given.edits))])))


if __name__ == "__main__":
    sys.exit(main())
