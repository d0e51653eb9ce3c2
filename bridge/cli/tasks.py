"""`bridge tasks` and `bridge tasks show`."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bridge.cli import packs
from bridge.cli.common import AsJson, console, make_folder, print_json, print_table
from bridge.cli.packs import counted
from bridge.errors import InvalidInput

if TYPE_CHECKING:
    from bridge.tasks import Catalog
    from bridge.tasks.selection import Selection
    from bridge.tasks.task import Summary

commands = typer.Typer(help="List the tasks, show one, or make more.")
commands.command("import")(packs.import_tasks)
commands.command()(packs.generate)

_ROWS = 40


@commands.callback(invoke_without_command=True)
def list_tasks(
    context: typer.Context,
    split: Annotated[str | None, typer.Option(help="List this split alone.")] = None,
    start: Annotated[int, typer.Option(min=0, help="The first index to look at in each split.")] = 0,
    limit: Annotated[
        int | None, typer.Option(min=0, help=f"The most to list of each split: {_ROWS}, or all stored tasks as JSON.")
    ] = None,
    kind: Annotated[str | None, typer.Option(help="List only rebuild or edit tasks.")] = None,
    difficulty: Annotated[str | None, typer.Option(help="List only easy, medium or hard tasks.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="List only tasks with this tag. May be repeated.")] = None,
    as_json: AsJson = False,
) -> None:
    """List the tasks, show one, or make more. Generated tasks and their edits are listed only with --split."""
    if context.invoked_subcommand:
        return
    from bridge.settings import Settings
    from bridge.tasks import Catalog
    from bridge.tasks.selection import Selection

    catalog, selection = Catalog(Settings.load().home), Selection.of(kind, difficulty, tag or ())
    counts = {name: catalog.count(name) for name in ([split] if split else catalog.splits())}
    if selection.tags:
        selection.check_tags(set().union(*map(catalog.tags, counts)))
    tasks, following = list["Summary"](), dict[str, int]()
    for name, count in counts.items():
        is_made = catalog.is_made(name)
        most = 0 if is_made and not split else _ROWS if limit is None and (is_made or not as_json) else limit
        found, reached = _page(catalog, name, start, most, selection)
        tasks += found
        following |= {name: reached} if reached < count else {}
    if as_json:
        print_json({"splits": counts, "packs": catalog.packs(), "tasks": tasks, "next": following})
        return
    cells = ("{id}", "{split}", "{index}", "{width:g} x {height:g}", "{elements}", "{kind}", "{difficulty}")
    rows = [[*(cell.format(**task) for cell in cells), " ".join(task["tags"])] for task in tasks]
    print_table(["task", "split", "index", "canvas", "elements", "kind", "difficulty", "tags"], rows)
    console().print(f"\nListed {len(tasks)} of {sum(counts.values())} tasks ({counted(counts)}).")
    for name, index in list(following.items())[:1]:
        console().print(f"For more, give --split {name} --start {index}.")


def _page(
    catalog: Catalog, split: str, start: int, most: int | None, selection: Selection
) -> tuple[list[Summary], int]:
    """The tasks that `selection` takes, and the first index that was not looked at."""
    from bridge.tasks.made import MOST_MADE

    if most == 0:
        return [], start
    stop = catalog.count(split)
    listed: Iterable[Summary]
    if catalog.is_made(split):
        stop = min(stop, start + MOST_MADE)
        listed = filter(None, (catalog.summary_if(split, index, selection.tags) for index in range(start, stop)))
    else:
        listed = catalog.summaries(split, start, None if selection or not most else start + most)
    found = list(islice(filter(selection.takes, listed), most))
    return found, found[-1]["index"] + 1 if len(found) == most else stop


@commands.command()
def show(
    task: Annotated[str | None, typer.Argument(help="A task's id. Or give --split and --index.")] = None,
    split: Annotated[str | None, typer.Option(help="The split to take it from.")] = None,
    index: Annotated[int | None, typer.Option(min=0, help="Its place in the split.")] = None,
    out: Annotated[Path | None, typer.Option(help="A folder for its designs, their pictures and its brief.")] = None,
    mode: Annotated[str, typer.Option(help="reference or description, for the brief of a rebuild.")] = "reference",
    as_json: AsJson = False,
) -> None:
    """Print a task's brief. --out gets target.json, target.png, brief.txt and an edit's start.json and start.png."""
    from bridge import conversion
    from bridge.episodes.materials import prepare
    from bridge.protocol.options import EpisodeOptions
    from bridge.scoring import DEFAULT_VERSION
    from bridge.settings import Settings
    from bridge.tasks import Catalog, summary
    from bridge.tasks.budget import default_steps
    from bridge.tasks.grading import Target

    catalog = Catalog(Settings.load().home)
    if task is not None and split is None and index is None:
        found = catalog.get(task)
    elif task is None and split is not None and index is not None:
        found = catalog.at(split, index)
    else:
        raise InvalidInput("give either a task's id, or --split and --index")
    target = Target.of(found, EpisodeOptions.parse({"task": found.id, "mode": mode}).mode, DEFAULT_VERSION)
    brief, files = prepare(target, "tools", None).brief.text.rstrip(), list[Path]()
    if out:
        designs = {"target": found.design, **({"start": found.edit.start} if found.edit else {})}
        for name, design in designs.items():
            for extension in ("json", "png"):
                files.append(make_folder(out) / f"{name}.{extension}")
                conversion.save(design, files[-1], found.fonts)
        files.append(out / "brief.txt")
        try:
            files[-1].write_text(f"{brief}\n", encoding="utf-8")
        except OSError as error:
            raise InvalidInput(f"cannot write {files[-1]}: {error.strerror}") from None
    told: Summary = summary(found) | {"split": found.split, "max_steps": default_steps(found), "brief": brief}
    told |= {"instruction": found.edit and found.edit.instruction, "files": list(map(str, files))}
    if as_json:
        print_json(told)
        return
    say = console().print
    say("{id} ({pack}): {kind}, {difficulty}, {max_steps} steps".format(**told))
    say(f"Tags: {', '.join(told['tags'])}\n\n{brief}")
    if files:
        say(f"\nWrote {', '.join(file.name for file in files)} to {out}.")
