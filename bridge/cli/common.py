"""What the commands share. A command imports its heavy modules inside itself, so that `--help` stays quick.

Exit status: 0 on success, `typer.Exit(FELL_SHORT)` when a check falls short, and 2 for any `BridgeError`.
"""

from __future__ import annotations

import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bridge.errors import InvalidInput

if TYPE_CHECKING:
    from rich.console import Console
    from rich.progress import Progress

FELL_SHORT, BAD_INPUT = 1, 2
_WIDEST_TABLE = 10_000

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ProviderName = Annotated[
    str | None, typer.Option("--provider", help="auto, local, docker, daytona, attached, or one that is installed.")
]
Page = Annotated[int, typer.Option("--page", min=1, help="The page or slide to read.")]
Board = Annotated[str | None, typer.Option("--board", help="The Penpot board to read: its name or number.")]
EvalsetName = Annotated[
    str | None, typer.Option("--evalset", help="Play a frozen set: its file, an exported folder, or `standard`.")
]
Quick = Annotated[bool, typer.Option("--quick", help="Only the evaluation set's quick subset.")]
RewardVersion = Annotated[int | None, typer.Option("--reward", help="The reward's version: 1, 3 or 4 (the default).")]


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2))


def console(stderr: bool = False) -> Console:
    """Without markup, so that users' text stays text."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, highlight=False, emoji=False, soft_wrap=True)


def warn(message: str) -> None:
    console(stderr=True).print(f"warning: {message}", style="yellow")


def print_table(headings: list[str], rows: list[list[str]]) -> None:
    """A row that is wider than the terminal runs on, since people copy ids from it."""
    from rich.table import Table

    table = Table(*headings, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    unbounded = console()
    unbounded.width = _WIDEST_TABLE
    with unbounded.capture() as drawn:
        unbounded.print(table)
    print(*map(str.rstrip, drawn.get().splitlines()), sep="\n")


def progress_bar() -> Progress:
    """On standard error, so that it never mixes with JSON."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    return Progress(*columns, console=console(stderr=True))


def show_log() -> None:
    """Puts warnings, and the progress of image builds, on standard error."""
    logging.basicConfig(level=logging.WARNING, format="%(message)s")
    logging.getLogger("bridge.sandboxes.image").setLevel(logging.INFO)


def make_folder(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InvalidInput(f"cannot make the folder {folder}: {error.strerror}") from None
    return folder
