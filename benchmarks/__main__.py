"""Measures bridge and its baselines in one run, and prints a Markdown table.

Exits with 1 if a goal is missed, and with 2 if a section could not run.
"""

from __future__ import annotations

import argparse
import asyncio
import sys
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from benchmarks import cpu, crowds, editor, episodes, floor, frames, gateway, grades, plot, steps, tools
from benchmarks.common import Row
from bridge.apps import desktop_apps
from bridge.errors import SetupError

SECTIONS: dict[str, Callable[[list[str]], Coroutine[Any, Any, list[Row]]]] = {
    "frames": lambda _: frames.run(),
    "steps": steps.idle,
    "floor": floor.run,
    "busy": steps.busy,
    "resets": episodes.resets,
    "cpu": cpu.run,
    "submits": episodes.submits,
    "growth": episodes.growth,
    "grades": grades.run,
    "tools": tools.run,
    "interference": episodes.interference,
    "memory": episodes.memory,
    "crowd": crowds.desktops,
    "editor": lambda _: editor.run(),
    "gateway": gateway.added,
    "sessions": gateway.sessions,
    "nodes": gateway.scaling,
}


def main() -> int:
    parser = argparse.ArgumentParser("scripts/bench", description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"by default, all of: {' '.join(SECTIONS)}")
    parser.add_argument("--app", action="append", choices=desktop_apps())
    parser.add_argument("--plot", type=Path, help="a folder for the plots of `crowd` and `nodes`")
    arguments = parser.parse_args()
    if unknown := set(arguments.sections) - set(SECTIONS):
        parser.error(f"there is no section {', '.join(unknown)}")
    print("| Measure; baseline | bridge: median (p95) | Baseline | Ratio | Goal |\n|---|---|---|---|---|")
    missed = not_run = False
    for name in arguments.sections or SECTIONS:
        try:
            rows = asyncio.run(SECTIONS[name](arguments.app or desktop_apps()))
        except SetupError as error:
            print(f"error: the section {name} cannot run: {error}", file=sys.stderr)
            not_run = True
            continue
        for row in rows:
            goal = f"{row.goal}: **missed**" if row.holds is False else row.goal
            print(f"| {row.measure} | {row.ours} | {row.baseline} | {row.ratio} | {goal} |", flush=True)
            missed |= row.holds is False
    if arguments.plot and crowds.curve:
        titles = "Steps a second", "p95 of a step, in seconds"
        plot.save(crowds.curve, "episodes at once", titles, arguments.plot / "crowd.png")
    if arguments.plot and gateway.curve:
        titles = "Steps a second, when each takes 0.25 s", "Steps a second, when each takes no time"
        plot.save(gateway.curve, "nodes", titles, arguments.plot / "nodes.png")
    return 2 if not_run else int(missed)


sys.exit(main())
