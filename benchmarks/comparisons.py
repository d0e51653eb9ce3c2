"""Rolls out scripted models of known skill, and counts how often `bridge compare` is right about them.

    python -m benchmarks.comparisons [--seeds 20] [--tasks 30] [--keep DIR]

A model places each task's boxes with a random error. For each seed, a steady one plays twice and a shaky one once.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import random
import re
import sys
import tempfile
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from benchmarks.common import service
from bridge.compare.differences import Pair, compare, difference_of
from bridge.compare.runs import Key, Run, open_runs
from bridge.design import Design, Shape, files
from bridge.rollout.results import Job
from bridge.rollout.runner import roll_out
from bridge.rollout.setup import Setup
from bridge.settings import Settings
from bridge.tasks.importing import import_pack

_ERROR_PX = {"steady": 5, "shaky": 10}
_MIXES = 4000
_FIRST_WIDTH, _HEIGHT = 400, 300
_COLORS = "#d62828", "#003049", "#f77f00", "#2a9d8f"


def _design(number: int) -> Design:
    """Its width tells the model which task it is."""
    dice = random.Random(number)
    boxes = [
        Shape(
            x=20 + 190 * (at % 2),
            y=15 + 140 * (at // 2),
            width=dice.randint(40, 160),
            height=dice.randint(30, 120),
            fill=color,
        )
        for at, color in enumerate(_COLORS[: dice.randint(2, 4)])
    ]
    return Design(width=_FIRST_WIDTH + number, height=_HEIGHT, elements=tuple(boxes))


class _ScriptedModel(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        width = re.findall(rf"(\d+) x {_HEIGHT}", json.dumps(request["messages"]))[0]
        dice, error_px = random.Random(f"{request['model']} {width}"), _ERROR_PX[request["model"].split()[0]]
        calls = []
        for box in _design(int(width) - _FIRST_WIDTH).elements:
            place = {"x": dice.gauss(box.x, error_px), "y": dice.gauss(box.y, error_px)}
            calls.append(("add_shape", box.model_dump(include={"width", "height", "fill"}) | place))
        tool_calls = [
            {"id": str(at), "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
            for at, (name, arguments) in enumerate([*calls, ("submit", {})])
        ]
        choice = {"index": 0, "finish_reason": "tool_calls", "message": {"role": "assistant", "tool_calls": tool_calls}}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def log_message(self, format: str, *details: object) -> None:
        pass


def _verdicts(baselines: list[Run], others: list[Run]) -> Counter[str]:
    """A few seeds say little of a rate of 5%, so more runs are mixed from their episodes, task by task."""
    dice = random.Random(0)

    def pair(key: Key) -> Pair:
        baseline = dice.choice(baselines)
        other = dice.choice([one for one in others if one is not baseline])
        return Pair(*key, baseline.reward(key), other.reward(key))

    return Counter(difference_of([pair(key) for key in baselines[0].scored]).verdict for _ in range(_MIXES))


async def run(seeds: int, tasks: int, folder: Path, model_url: str) -> bool:
    (folder / "boxes").mkdir(parents=True)
    for number in range(tasks):
        (folder / f"boxes/{number}.json").write_bytes(files.write_json(_design(number)))
    jobs, found, false_alarms = [Job("tools", f"boxes:{number}") for number in range(tasks)], 0, 0
    async with service() as running:
        settings = Settings.load(home=Path(running.process.environ()["BRIDGE_HOME"]))
        await asyncio.to_thread(import_pack, folder / "boxes", settings=settings)
        for seed in range(seeds):
            names = [f"steady {seed} a", f"steady {seed} b", f"shaky {seed}"]
            for name in names:
                setup = Setup.parse(name, api="chat", surface="tools")
                await roll_out(running.client, setup, jobs, folder / name, base_url=model_url)
            first, *others = open_runs([folder / name for name in names])
            same, worse = (compare(first, other).overall for other in others)
            found += worse.verdict == "lower"
            false_alarms += same.verdict != "no clear difference"
            print(f"seed {seed}: itself {same.interval}, the shaky one {worse.interval}", flush=True)
    steady, shaky = (open_runs(sorted(folder.glob(f"{model} *"))) for model in _ERROR_PX)
    lower, differing = _verdicts(steady, shaky)["lower"], _MIXES - _verdicts(steady, steady)["no clear difference"]
    print(f"Of {_MIXES} mixed pairs of runs: lower in {lower / _MIXES:.1%}, itself in {differing / _MIXES:.1%}.")
    print(f"The shaky model was lower in {found} of {seeds}. The steady one differed from itself in {false_alarms}.")
    return found >= 0.95 * seeds and false_alarms <= 0.05 * seeds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--tasks", type=int, default=30, help="by default, as many as the quick set has")
    parser.add_argument("--keep", type=Path, help="a new folder for the rollouts")
    given = parser.parse_args()
    with ThreadingHTTPServer(("127.0.0.1", 0), _ScriptedModel) as model, tempfile.TemporaryDirectory() as scratch:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{model.server_port}/v1"
        return int(not asyncio.run(run(given.seeds, given.tasks, given.keep or Path(scratch), url)))


if __name__ == "__main__":
    sys.exit(main())
