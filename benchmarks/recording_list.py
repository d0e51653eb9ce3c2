"""Times the list of recordings that the console shows, with few recordings and with many.

python -m benchmarks.recording_list [--count 10000]
"""

from __future__ import annotations

import argparse
import asyncio
import json
import sys
from pathlib import Path

import httpx

from benchmarks.common import TASK, TOKEN, median, service, timed

_FEW, _REPEATS = 25, 20


async def run(count: int) -> None:
    async with service() as running, httpx.AsyncClient(timeout=300, trust_env=False) as http:
        async with running.client.episode(task=TASK, surface="tools") as episode:
            await episode.submit()
        root = Path(running.process.environ()["BRIDGE_HOME"], "recordings")
        head = json.loads((root / episode.id / "episode.json").read_bytes())
        url, headers = (
            f"{running.client.url}/api/recordings?sort=worst&limit={_FEW}",
            {"Authorization": f"Bearer {TOKEN}"},
        )
        medians = []
        for first, total in ((1, _FEW), (_FEW, count)):
            for number in range(first, total):
                head["result"]["reward"] = number * 0.618 % 1
                (root / str(number)).mkdir()
                (root / str(number) / "episode.json").write_text(json.dumps(head))
            took = list[float]()
            for _ in range(_REPEATS):
                assert (await timed(http.get(url, headers=headers), took)).json()["count"] == total
            medians.append(median(took[1:]))
            print(f"{total} recordings: {took[0] * 1000:.0f} ms the first time, then {medians[-1] * 1000:.0f} ms")
        print(f"{count / _FEW:.0f} times as many take {medians[1] / medians[0]:.1f} times as long")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, default=10_000)
    asyncio.run(run(parser.parse_args().count))
    return 0


if __name__ == "__main__":
    sys.exit(main())
