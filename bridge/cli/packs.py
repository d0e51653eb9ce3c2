"""`bridge tasks import` and `bridge tasks generate`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

from bridge.cli.common import AsJson, ProviderName, console, print_json, progress_bar, warn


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


def counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{name}: {count}" for name, count in counts.items())


def _report(pack: dict[str, Any]) -> None:
    say = console().print
    say(f"{pack['name']}@{pack['version']} has {sum(pack['splits'].values())} tasks ({counted(pack['splits'])}).")
    if pack["fonts"]:
        say(f"Fonts: {', '.join(pack['fonts'])}")
    if pack["skipped"]:
        warn(f"skipped {sum(pack['skipped'].values())} ({counted(pack['skipped'])})")
    for skip in pack["first_skipped"]:
        warn("skipped {item}: {detail}".format(**skip))
    if pack.get("passed_over"):
        warn(f"these are not designs or fonts, or are hidden, and make no task: {', '.join(pack['passed_over'])}")
    if pack["missing_fonts"]:
        warn(f"fonts are missing from this many tasks ({counted(pack['missing_fonts'])}); add them with --fonts")
    if pack["unreadable_fonts"]:
        warn(f"these fonts cannot be read: {', '.join(pack['unreadable_fonts'])}")
    for text, count in pack["warnings"].items():
        warn(f"in {count} of the tasks: {text}")
