"""`bridge tasks` and `bridge tasks import`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from bridge.cli.common import AsJson, ProviderName, console, print_json, print_table, progress_bar, warn

commands = typer.Typer(help="List the tasks, or import more.")

_ROWS_IN_TABLE = 40


@commands.callback(invoke_without_command=True)
def list_tasks(
    context: typer.Context,
    split: Annotated[str | None, typer.Option(help="List this split alone.")] = None,
    start: Annotated[int, typer.Option(min=0, help="The first index to list in each split.")] = 0,
    limit: Annotated[
        int | None, typer.Option(min=0, help=f"The most to list of each split: {_ROWS_IN_TABLE}, or all as JSON.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """List the tasks, or import more."""
    if context.invoked_subcommand:
        return
    from bridge.settings import Settings
    from bridge.tasks import Catalog

    catalog = Catalog(Settings.load().home)
    counts = {name: catalog.count(name) for name in ([split] if split else catalog.splits())}
    limit = _ROWS_IN_TABLE if limit is None and not as_json else limit
    tasks = [
        {**summary, "split": name, "index": index}
        for name in counts
        for index, summary in enumerate(catalog.summaries(name, start, None if limit is None else start + limit), start)
    ]
    if as_json:
        print_json({"splits": counts, "packs": catalog.packs(), "tasks": tasks})
        return
    cells = ("{id}", "{split}", "{index}", "{width:g} x {height:g}", "{elements}")
    rows = [[cell.format(**task) for cell in cells] for task in tasks]
    print_table(["task", "split", "index", "canvas", "elements"], rows)
    console().print(f"\nListed {len(tasks)} of {sum(counts.values())} tasks ({_counted(counts)}).")


@commands.command("import")
def import_tasks(
    source: Annotated[
        str, typer.Argument(help="A folder of designs or of Crello's Parquet, one such file, hf:OWNER/NAME, or crello.")
    ],
    name: Annotated[str | None, typer.Option(help="The pack's name. By default, the source's.")] = None,
    split: Annotated[list[str] | None, typer.Option(help="Import this split alone. May be repeated.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="The most tasks in each split.")] = None,
    fonts: Annotated[
        list[Path] | None, typer.Option(help="A font, a folder of fonts, or Crello's fonts.pickle. May be repeated.")
    ] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace a pack of this name.")] = False,
    provider: ProviderName = None,
    as_json: AsJson = False,
) -> None:
    """Build a task pack. If it is interrupted, run it again to go on."""
    from bridge.settings import Settings
    from bridge.tasks.importing import import_pack

    with progress_bar() as bar:
        line = bar.add_task("Importing", total=None)
        pack = import_pack(
            source,
            name=name,
            splits=split or (),
            limit=limit,
            fonts=fonts or (),
            replace=replace,
            settings=Settings.load(provider=provider),
            progress=lambda done, total: bar.update(line, completed=done, total=total),
        )
    (print_json if as_json else _report)(pack)


def _counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{name}: {count}" for name, count in counts.items())


def _report(pack: dict[str, Any]) -> None:
    say = console().print
    say(f"{pack['name']}@{pack['version']} has {sum(pack['splits'].values())} tasks ({_counted(pack['splits'])}).")
    if pack["fonts"]:
        say(f"Fonts: {', '.join(pack['fonts'])}")
    if pack["skipped"]:
        warn(f"skipped {sum(pack['skipped'].values())} ({_counted(pack['skipped'])})")
    for skip in pack["first_skipped"]:
        warn("skipped {item}: {detail}".format(**skip))
    if pack.get("passed_over"):
        warn(f"these are not designs or fonts, or are hidden, and make no task: {', '.join(pack['passed_over'])}")
    if pack["missing_fonts"]:
        warn(f"fonts are missing from this many tasks ({_counted(pack['missing_fonts'])}); add them with --fonts")
    if pack["unreadable_fonts"]:
        warn(f"these fonts cannot be read: {', '.join(pack['unreadable_fonts'])}")
    for text, count in pack["warnings"].items():
        warn(f"in {count} of the tasks: {text}")
