"""`demo`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.common import FELL_SHORT, AsJson, ProviderName, console, make_folder, print_json, show_log
from bridge.errors import SandboxLost

_TASK, _LEAST_REWARD = "postcard", 0.95


def demo(
    app: Annotated[
        str, typer.Option(help="inkscape, impress, gimp, or editor, which needs only Chromium.")
    ] = "inkscape",
    out: Annotated[Path, typer.Option(help="A folder for the pictures.")] = Path("bridge-demo"),
    provider: ProviderName = None,
    as_json: AsJson = False,
) -> None:
    """Rebuild a sample in an app by mouse and keyboard, and score it."""
    import asyncio

    from bridge.apps import get_app
    from bridge.apps.gui_expert import expert_of
    from bridge.runtime.node import Node
    from bridge.settings import Settings
    from bridge.surfaces.pictures import picture_of
    from bridge.tasks import get_task
    from bridge.verify.round_trips import Trip, round_trip

    show_log()
    expert_of(app)  # refuses an app that has none
    task = get_task(_TASK)
    settings = Settings.load(provider=provider, warm=0, screen_width=1280, screen_height=800)  # the expert's screen
    make_folder(out)

    async def play() -> Trip:
        async with Node(settings) as node:
            return await round_trip(node, app, task, gui=True)

    console(stderr=True).print(f"Rebuilding the sample '{_TASK}' in {get_app(app).title}, by mouse and keyboard...")
    trip = asyncio.run(play())
    if not (reading := trip.reading):
        raise SandboxLost(f"the demo did not finish: {trip.error}")
    pictures = {
        "target": picture_of(task.design, task.fonts),
        "screen": trip.screen,
        "read-back": picture_of(reading.design, task.fonts),
    }
    paths = {name: out.absolute() / f"{name}.png" for name in pictures}
    for name, png in pictures.items():
        paths[name].write_bytes(png)
    if as_json:
        print_json(trip.summary() | {"pictures": {name: str(path) for name, path in paths.items()}})
    else:
        console().print(f"Reward: {reading.grade.reward:.3f} after {trip.steps} steps", style="bold")
        for name, path in paths.items():
            console().print(f"  {name:<10}{path}")
    if reading.grade.reward < _LEAST_REWARD:
        raise typer.Exit(FELL_SHORT)
