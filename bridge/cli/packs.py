"""`bridge tasks import` and `bridge tasks generate`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from bridge.cli.common import AsJson, ProviderName, console, print_json, progress_bar, warn
from bridge.errors import InvalidInput

_COUNT = 100
_OF_EDITS = "Edits"


def _own(words: str) -> object:
    return typer.Option(help=words, rich_help_panel="Your own material")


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

    with _progress("Importing") as progress:
        pack = import_pack(
            source,
            name=name,
            splits=split or (),
            limit=limit,
            fonts=fonts or (),
            replace=replace,
            settings=Settings.load(provider=provider),
            progress=progress,
        )
    (print_json if as_json else _report)(pack)


def generate(
    pictures: Annotated[list[Path] | None, _own("A picture, or a folder of them. May be repeated.")] = None,
    fonts: Annotated[list[Path] | None, _own("A font, or a folder of them. May be repeated.")] = None,
    copy: Annotated[list[Path] | None, _own("A file of copy, or a folder of them. May be repeated.")] = None,
    edits: Annotated[bool, typer.Option("--edits", help="Make edit tasks.", rich_help_panel=_OF_EDITS)] = False,
    source: Annotated[
        str | None, typer.Option("--from", help="The pack, or the split, to make them of.", rich_help_panel=_OF_EDITS)
    ] = None,
    kind: Annotated[
        list[str] | None, typer.Option(help="Only this kind of change. May be repeated.", rich_help_panel=_OF_EDITS)
    ] = None,
    per_task: Annotated[
        int | None, typer.Option(min=1, max=1000, help="How many of each design: 1.", rich_help_panel=_OF_EDITS)
    ] = None,
    count: Annotated[
        int | None,
        typer.Option(min=1, max=1_000_000, help=f"How many tasks: {_COUNT}. With --edits, the most in each split."),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed gives other tasks.")] = 0,
    name: Annotated[str | None, typer.Option(help="The pack's name: own, or with --edits, PACK-edits.")] = None,
    replace: Annotated[bool, typer.Option("--replace", help="Replace a pack of this name.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make a pack of designs from your own pictures, fonts and copy, or a pack of edits from another pack."""
    from bridge.settings import Settings
    from bridge.tasks import Catalog
    from bridge.tasks.importing.building import build_pack
    from bridge.tasks.importing.source import Source

    if edits != bool(source) or ((kind or per_task) and not edits):
        raise InvalidInput("to make edits, give both --edits and --from PACK")
    if edits and (pictures or fonts or copy):
        raise InvalidInput("--pictures, --fonts and --copy do not go with --edits; make a pack of them first")
    home = Settings.load().make_home()
    place: Source
    if source:
        from bridge.tasks.importing.derived import DerivedEdits

        place = DerivedEdits(Catalog(home), source, seed=seed, kinds=kind or (), per_task=per_task or 1, most=count)
    else:
        from bridge.tasks.importing.supplied import SuppliedDesigns

        place = supplied = SuppliedDesigns(home, pictures or (), fonts or (), copy or (), count or _COUNT, seed)
        for note in supplied.notes:
            warn(note)
    with _progress("Generating") as progress:
        pack = build_pack(place, home, name=name, limit=count, replace=replace, progress=progress)
    (print_json if as_json else _report)(pack)


@contextmanager
def _progress(doing: str) -> Iterator[Callable[[int, int], None]]:
    with progress_bar() as bar:
        line = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(line, completed=done, total=total)


def counted(counts: dict[str, int]) -> str:
    return ", ".join(f"{name}: {count}" for name, count in counts.items())


def _report(pack: dict[str, Any]) -> None:
    say = console().print
    say(f"{pack['name']}@{pack['version']} has {sum(pack['splits'].values())} tasks ({counted(pack['splits'])}).")
    if "edit" in pack.get("kinds", ()):
        say(f"Kinds: {counted(pack['kinds'])}")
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
