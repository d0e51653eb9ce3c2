"""`bridge evalset`."""

from __future__ import annotations

import re
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bridge.cli import common
from bridge.cli.common import FELL_SHORT, AsJson, Quick, RewardVersion
from bridge.errors import InvalidInput
from bridge.limits import STEPS

if TYPE_CHECKING:
    from collections.abc import Sequence

    from bridge.evalsets.checking import FrozenTasks
    from bridge.protocol.evalsets import Evalset, FrozenEpisode

commands = typer.Typer(help="Build, check and export frozen evaluation sets.", no_args_is_help=True)

_Source = Annotated[str, typer.Argument(metavar="SET", help="A set's file, an exported folder, or `standard`.")]
_DEFAULT_SPLITS = ("generated:test", "edits:test")


@commands.command()
def build(
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("evalset.json"),
    split: Annotated[list[str] | None, typer.Option(help="May be repeated. Default: both made test splits.")] = None,
    app: Annotated[list[str] | None, typer.Option(help="May be repeated. Default: the desktop apps.")] = None,
    count: Annotated[int, typer.Option(min=1, help="How many episodes.")] = 300,
    quick: Annotated[int, typer.Option(min=1, help="How many of them make the quick subset.")] = 30,
    seed: Annotated[int, typer.Option(help="Another seed picks other tasks.")] = 0,
    name: Annotated[str | None, typer.Option(help="By default, the file's.")] = None,
    kind: Annotated[str | None, typer.Option(help="Take only rebuild or edit tasks.")] = None,
    difficulty: Annotated[str | None, typer.Option(help="Take only easy, medium or hard tasks.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Take only tasks with this tag. May be repeated.")] = None,
    mode: Annotated[str, typer.Option(help="reference or description.")] = "reference",
    surface: Annotated[str, typer.Option(help="gui, tools or html.")] = "gui",
    max_steps: Annotated[int | None, typer.Option(min=1, max=STEPS, help="By default, each task's own.")] = None,
    reward: RewardVersion = None,
    replace: Annotated[bool, typer.Option("--replace", help="Write over a file that holds something else.")] = False,
    as_json: AsJson = False,
) -> None:
    """Pick tasks by a seed, balanced by kind, difficulty and app, and freeze them in one file."""
    from bridge.apps import desktop_apps, get_app
    from bridge.evalsets import building, checking
    from bridge.protocol.evalsets import MOST_EPISODES
    from bridge.protocol.options import EpisodeOptions
    from bridge.scoring import DEFAULT_VERSION
    from bridge.settings import Settings
    from bridge.surfaces import SURFACES
    from bridge.tasks import Catalog
    from bridge.tasks.selection import Selection

    if count > MOST_EPISODES:
        raise InvalidInput(f"--count: a set holds at most {MOST_EPISODES} episodes")
    if name and not re.fullmatch(r"[\w.-]{1,60}", name):
        raise InvalidInput("--name may have up to 60 letters, digits, dots, dashes and underscores")
    if out.is_dir():
        raise InvalidInput(f"--out: {out} is a folder; name a file")
    if not SURFACES[surface].needs_app and app:
        raise InvalidInput(f"the surface {surface} takes no --app")
    apps = sorted({get_app(one).name for one in app or desktop_apps()}) if SURFACES[surface].needs_app else [surface]
    recipe = building.Recipe(
        name or re.sub(r"[^\w.-]+", "-", out.stem)[:60], sorted(set(split or _DEFAULT_SPLITS)), apps, count, quick,
        seed, surface, EpisodeOptions.parse({"task": "", "mode": mode}).mode,
        DEFAULT_VERSION if reward is None else reward, max_steps, Selection.of(kind, difficulty, tag or ()),
    )  # fmt: skip
    with common.progress_bar() as bar:
        line = bar.add_task("picking", total=count)
        built = building.build(Catalog(Settings.load().home), recipe, lambda: bar.advance(line))
    if out.exists() and not replace and out.read_bytes() != built.evalset.text().encode():
        raise InvalidInput(f"{out} holds something else; choose another --out, or give --replace")
    checking.save(built.evalset, out)
    told = _described(built.evalset, built.evalset.episodes)
    if as_json:
        return common.print_json(told | {"file": str(out), "passed_over": built.passed_over})
    for low in built.passed_over:
        where = f"{low['task']} in {low['app']}"
        common.warn(f"passed over {where}, where its ceiling is {low['ceiling']:.3f}: {low['ceiling_cause']}")
    return _show(told, f"is in {out}")


@commands.command()
def verify(source: _Source, quick: Quick = False, as_json: AsJson = False) -> None:
    """Say whether a set can still be played exactly. Exits with 1 if it cannot."""
    frozen = _opened(source)
    episodes = frozen.evalset.select(quick)
    with common.progress_bar() as bar:
        line = bar.add_task("checking", total=len(episodes))
        problems = frozen.problems(episodes, lambda: bar.advance(line))
    told = _described(frozen.evalset, episodes)
    if as_json:
        common.print_json(told | {"passed": not problems, "problems": problems})
    else:
        for problem in problems:
            common.console().print(problem, style="red")
        _show(told, "cannot be played exactly" if problems else "can be played exactly")
    if problems:
        raise typer.Exit(FELL_SHORT)


@commands.command()
def export(
    source: _Source, out: Annotated[Path, typer.Option(help="The folder to write.")], as_json: AsJson = False
) -> None:
    """Copy a set with its designs, pictures and fonts, so that it needs no pack and no generator."""
    frozen = _opened(source)
    with common.progress_bar() as bar:
        line = bar.add_task("copying", total=len(frozen.evalset.episodes))
        frozen.export(common.make_folder(out), lambda: bar.advance(line))
    told = _described(frozen.evalset, frozen.evalset.episodes)
    return common.print_json(told | {"folder": str(out)}) if as_json else _show(told, f"is in {out}")


@commands.command()
def install(source: _Source, as_json: AsJson = False) -> None:
    """Give this home the tasks of an exported set, for clients on other machines to play."""
    frozen = _opened(source)
    new = frozen.install()
    if problems := frozen.problems(frozen.evalset.episodes):
        raise InvalidInput(f"{frozen.evalset.label} cannot be played exactly: {problems[0]}")
    told = _described(frozen.evalset, frozen.evalset.episodes)
    return common.print_json(told | {"copied": new}) if as_json else _show(told, f"is ready; {new} tasks were copied")


def _opened(source: str) -> FrozenTasks:
    from bridge.evalsets.checking import FrozenTasks
    from bridge.settings import Settings

    return FrozenTasks(source, Settings.load().make_home())


def _described(evalset: Evalset, episodes: Sequence[FrozenEpisode]) -> dict[str, Any]:
    counts = {by: Counter(getattr(one, by) for one in episodes) for by in ("app", "kind", "difficulty")}
    return {"evalset": evalset.label, "episodes": len(episodes), "quick": evalset.quick, "by": counts}


def _show(told: dict[str, Any], verdict: str) -> None:
    for by, counts in told["by"].items():
        print(f"{by}: " + ", ".join(f"{count} {name}" for name, count in counts.items()))
    print(f"{told['evalset']}, of {told['episodes']} episodes, {verdict}.")
