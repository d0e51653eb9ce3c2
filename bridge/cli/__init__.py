"""The `bridge` command."""

from __future__ import annotations

import json
import sys
from typing import Annotated

import typer

from bridge import __version__
from bridge.cli import (
    audit,
    compare,
    crew,
    demo,
    doctor,
    evalset,
    export,
    files,
    image,
    mcp,
    penpot,
    rollout,
    service,
    tasks,
    verify,
)
from bridge.cli.common import BAD_INPUT, console
from bridge.errors import BridgeError

app = typer.Typer(
    help="Puts computer-use agents in real design apps and scores what the app holds.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, and so tokens
)
for command in (service.up, service.status, service.down, service.serve, doctor.doctor, image.image, mcp.mcp):
    app.command(rich_help_panel="Service")(command)
for episodes in (demo.demo, verify.verify, rollout.rollout, compare.compare, export.export):
    app.command(rich_help_panel="Episodes")(episodes)
for on_files in (files.convert, files.score, audit.audit):
    app.command(rich_help_panel="Files")(on_files)
app.add_typer(penpot.commands, name="penpot", rich_help_panel="Service")
app.add_typer(crew.commands, name="crew", rich_help_panel="Files")
app.add_typer(tasks.commands, name="tasks", rich_help_panel="Episodes")
app.add_typer(evalset.commands, name="evalset", rich_help_panel="Episodes")


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    try:
        app(prog_name="bridge")
    except BridgeError as error:
        console(stderr=True).print(f"error: {error}", style="red")
        if "--json" in sys.argv:
            print(json.dumps({"error": {"code": error.code, "message": str(error)}}))
        sys.exit(BAD_INPUT)
