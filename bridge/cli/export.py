"""`bridge export`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from bridge.cli.common import AsJson, console, print_json, progress_bar, warn


def export(
    out: Annotated[Path, typer.Argument(help="A new folder for the data set.")],
    sources: Annotated[
        list[Path] | None,
        typer.Option("--from", help="A rollout's folder, or recordings. May be repeated. By default, the home's."),
    ] = None,
    window: Annotated[
        int | None, typer.Option(min=1, help="Write a row for each reply, with this many of the last screenshots.")
    ] = None,
    min_reward: Annotated[float, typer.Option(min=0, max=1, help="Leave out episodes that scored less.")] = 0,
    split: Annotated[
        list[str] | None, typer.Option(help="Only this split, such as edits:train or test. May be repeated.")
    ] = None,
    app: Annotated[list[str] | None, typer.Option(help="Only this app. May be repeated.")] = None,
    kind: Annotated[str | None, typer.Option(help="Only rebuild or edit tasks.")] = None,
    expert: Annotated[
        bool | None, typer.Option("--expert/--no-expert", help="Only the expert's episodes, or only the others.")
    ] = None,
    dialect: Annotated[str | None, typer.Option(help="Write actions as anthropic, qwen, ui-tars or pyautogui.")] = None,
    coordinates: Annotated[str | None, typer.Option(help="Write points as pixels or normalized.")] = None,
    as_json: AsJson = False,
) -> None:
    """Write recordings as a Parquet data set of chat messages."""
    from bridge.export import dataset
    from bridge.export.rows import Form
    from bridge.export.selection import Selection
    from bridge.settings import Settings

    with progress_bar() as bar:
        line = bar.add_task("Exporting", total=None)
        report = dataset.export(
            sources or [Settings.load().make_home()],
            out,
            selection=Selection(min_reward, split or (), app or (), kind, expert),
            form=Form(window, dialect, coordinates),
            progress=lambda done, total: bar.update(line, completed=done, total=total),
        )
    if as_json:
        print_json(report)
        return
    for reason, count in report["skipped"].items():
        warn(f"skipped {count}: {reason}")
    if report["scored_zero"]:
        warn(f"{report['scored_zero']} episodes scored 0, so none of their messages is trainable")
    console().print(f"Wrote {report['rows']} rows from {report['episodes']} episodes to {out}.")
