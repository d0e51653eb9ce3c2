"""`bridge rollout`."""

from __future__ import annotations

import json
import re
from pathlib import Path
from typing import Annotated, Any

import typer

from bridge.cli.common import (
    FELL_SHORT,
    AsJson,
    EvalsetName,
    Quick,
    RewardVersion,
    console,
    print_json,
    print_table,
    progress_bar,
    warn,
)
from bridge.errors import InvalidInput


def _of_model(help: str, **more: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Model", **more)


def _of_episode(help: str, **more: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Episode", **more)


def rollout(
    model: Annotated[str, typer.Option(help="The model's name at its server.")],
    out: Annotated[Path, typer.Option(help="The folder for results. Name it again to go on.")] = Path("rollout"),
    evalset: EvalsetName = None,
    quick: Quick = False,
    app: Annotated[list[str] | None, typer.Option(help="May be repeated. By default, the service's apps.")] = None,
    task: Annotated[list[str] | None, typer.Option(help="A task's id. May be repeated.")] = None,
    split: Annotated[str | None, typer.Option(help="Take a split's tasks. By default, the samples.")] = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Take only the first tasks of the split.")] = None,
    kind: Annotated[str | None, typer.Option(help="Take only the split's rebuild or edit tasks.")] = None,
    difficulty: Annotated[str | None, typer.Option(help="Take only its easy, medium or hard tasks.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="Take only its tasks with this tag. May be repeated.")] = None,
    attempts: Annotated[int, typer.Option(min=1, help="Episodes for each task and app.")] = 1,
    concurrency: Annotated[int, typer.Option(min=1, help="Episodes at once.")] = 4,
    api: Annotated[str | None, _of_model("anthropic, openai or chat. By default, by the model and server.")] = None,
    base_url: Annotated[str | None, _of_model("Another server, such as http://127.0.0.1:8000/v1.")] = None,
    api_key_env: Annotated[str | None, _of_model("The name of the variable that holds the server's key.")] = None,
    tool: Annotated[str | None, _of_model("A version of the vendor's computer tool. By default, the model's.")] = None,
    dialect: Annotated[str | None, _of_model("ui-tars, qwen or pyautogui, for a model that acts in text.")] = None,
    system_prompt: Annotated[Path | None, _of_model("A file to use as the system prompt.")] = None,
    request: Annotated[str, _of_model("JSON to add to each request, such as a temperature.")] = "{}",
    max_tokens: Annotated[int, _of_model("For a reply. It is doubled, twice, if one is cut off or empty.")] = 4096,
    screenshots: Annotated[int, _of_model("The most screenshots that the model sees.")] = 5,
    screenshot_batch: Annotated[int | None, _of_model("How many old ones go at once. By default, half.")] = None,
    mode: Annotated[str | None, _of_episode("reference, the default, or description.")] = None,
    surface: Annotated[str | None, _of_episode("gui, the default, tools or html.")] = None,
    coordinates: Annotated[str, _of_episode("pixels or normalized.")] = "pixels",
    screenshot_size: Annotated[str | None, _of_episode("Such as 1288x812. By default, the screen's.")] = None,
    max_steps: Annotated[int | None, _of_episode("Then the work is submitted. By default, by the task.")] = None,
    reward: RewardVersion = None,
    as_json: AsJson = False,
) -> None:
    """Run a model over tasks and apps. Exits with 1 if an episode was lost."""
    import asyncio

    from bridge.cli.rollout_plans import Choice, frozen_plan, listed_plan
    from bridge.client import AsyncClient
    from bridge.rollout.results import Job
    from bridge.rollout.runner import roll_out
    from bridge.rollout.setup import Setup

    choice = Choice(app or [], task or [], split, limit, kind, difficulty, tag or [], attempts)
    options: dict[str, Any] = {"mode": mode, "surface": surface, "max_steps": max_steps, "reward_version": reward}
    if plan := frozen_plan(evalset, quick, choice, options):
        options = plan.options
    setup = Setup.parse(
        model, own_server=bool(base_url), api=api, tool=tool, dialect=dialect, system_prompt=_text_of(system_prompt),
        request=_json_of(request), max_tokens=max_tokens, screenshots=screenshots, screenshot_batch=screenshot_batch,
        coordinates=coordinates, screenshot_size=_size_of(screenshot_size), **options,
    )  # fmt: skip

    async def run() -> tuple[dict[str, Any], list[Job]]:
        async with AsyncClient() as client:
            chosen = plan or await listed_plan(client, choice, setup.surface)
            with progress_bar() as bar:
                line = bar.add_task(model, total=len(chosen.jobs))
                summary = await roll_out(
                    client, setup, chosen.jobs, out, drawn=chosen.drawn, versions=chosen.versions, base_url=base_url,
                    concurrency=concurrency, key_variable=api_key_env, progress=lambda _: bar.advance(line),
                )  # fmt: skip
            return summary, chosen.jobs

    summary, jobs = asyncio.run(run())
    if as_json:
        print_json(summary)
    else:
        _report(summary, out)
    lost = {Job(one["app"], one["task"], one["attempt"]) for one in summary["results"] if one["state"] == "lost"}
    if lost.intersection(jobs):
        raise typer.Exit(FELL_SHORT)


def _text_of(path: Path | None) -> str | None:
    try:
        return path.read_text(encoding="utf-8-sig") if path else None
    except (OSError, UnicodeDecodeError) as error:
        raise InvalidInput(f"--system-prompt: {error}") from None


def _json_of(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError as error:
        raise InvalidInput(f"--request is not valid JSON: {error}") from None


def _size_of(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (found := re.fullmatch(r"(\d{1,5})x(\d{1,5})", text)):
        raise InvalidInput(f"--screenshot-size must be like 1288x812, not {text!r:.40}")
    return int(found[1]), int(found[2])


def _cell(value: object) -> str:
    if isinstance(value, list):
        return "{:.3f} to {:.3f}".format(*value)
    if isinstance(value, dict):
        return ", ".join(f"{count} {name}" for name, count in value.items()) or "-"
    return "-" if value is None else f"{value:.3g}" if isinstance(value, float) else str(value)


def _report(summary: dict[str, Any], out: Path) -> None:
    for told in summary["passed_over"]:
        warn("passed over {task} in {app}, where its ceiling is {ceiling:.3f}: {ceiling_cause}".format(**told))
    for result in summary["results"]:
        if result["error"]:
            warn("lost {task} in {app}: {error}".format(**result))
    for totals in summary["apps"]:
        for warning, count in totals["warnings"].items():
            warn(f"in {count} of the episodes in {totals['app']}: {warning}")
    columns = ["app", "scored", "lost", "untrusted", "mean_reward", "interval", "mean_steps", "ended_by", "bad_replies"]
    rows = [[_cell(totals[name]) for name in columns] for totals in summary["apps"]]
    print_table([name.replace("_", " ") for name in columns], rows)
    tokens = (sum(totals[f"{name}_tokens"] for totals in summary["apps"]) for name in ("input", "cached", "output"))
    console().print("\nTokens: {:,} in, of which {:,} were cached; {:,} out.".format(*tokens))
    console().print(f"Results and recordings are in {out}. Run this again to retry any lost episode.")
