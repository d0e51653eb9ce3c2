"""`bridge crew`."""

from __future__ import annotations

import json
from dataclasses import asdict, replace
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bridge.cli.common import FELL_SHORT, AsJson, console, print_json, print_table, show_log, warn
from bridge.errors import InvalidInput

if TYPE_CHECKING:
    from bridge.crew.options import Options

commands = typer.Typer(help="Turn a brief into an editable Penpot design.", no_args_is_help=True)


class Builder(StrEnum):
    compile = "compile"
    model = "model"


class CanvasName(StrEnum):
    auto = "auto"
    penpot = "penpot"
    builtin = "builtin"


def _of_models(help: str, **more: Any) -> Any:
    return typer.Option(help=help, rich_help_panel="Models", **more)


Model = Annotated[str, _of_models("The name, at its server, of the model for every role that has none of its own.")]
BaseUrl = Annotated[str | None, _of_models("Another server, such as http://127.0.0.1:8000/v1.")]
Api = Annotated[str | None, _of_models("anthropic, openai or chat. By default, by the model and server.")]
KeyVariable = Annotated[str | None, _of_models("The name of the variable that holds that server's key.")]
Request = Annotated[str, _of_models("JSON to add to each request, such as a temperature.")]
MaxTokens = Annotated[int, _of_models("For a reply. It is doubled, twice, if one is cut off or empty.", min=1)]
RoleModel = Annotated[str | None, _of_models("This role's own model.")]
ArbiterModel = Annotated[str | None, _of_models("A model to word the arbiter's reason. It decides nothing.")]
RoleUrl = Annotated[str | None, _of_models("This role's own server.")]
BuilderKind = Annotated[Builder, typer.Option("--builder", help="`model` has a model write the code for Penpot.")]
Canvas = Annotated[CanvasName, typer.Option(help="`auto` is Penpot if there is one, and else bridge's renderer.")]
FromImage = Annotated[Path | None, typer.Option("--from-image", help="A screenshot to rebuild as editable layers.")]


def _options(given: dict[str, Any], **more: Any) -> Options:
    from bridge.crew.options import Options
    from bridge.crew.roles.model import ModelChoice

    try:
        json.loads(given["request"])
    except ValueError as error:
        raise InvalidInput(f"--request is not valid JSON: {error}") from None
    by_model = given["builder"] == Builder.model
    if not by_model and (given["builder_model"] or given["builder_base_url"]):
        raise InvalidInput("the builder has a model only with --builder model")
    fields = ("model", "base_url", "api", "api_key_env", "request", "max_tokens")
    shared, models = ModelChoice(*(given[name] for name in fields)), {}
    for role in ("planner", "critic", *["builder"] * by_model, *["arbiter"] * bool(given["arbiter_model"])):
        models[role] = replace(shared, model=given[f"{role}_model"] or shared.model)
        if url := given[f"{role}_base_url"]:  # the other server's key must not go to this one
            models[role] = replace(models[role], base_url=url, api=None, key_variable=None)
    image = given["from_image"] and Path(given["from_image"])
    return Options(models, CanvasName(given["canvas"]).value, image, **more)


@commands.command()
def run(
    context: typer.Context,
    model: Model,
    brief: Annotated[str, typer.Option(help="What to design.")] = "",
    out: Annotated[Path, typer.Option(help="The folder for the design. Name it again to go on.")] = Path("crew-out"),
    from_image: FromImage = None,
    assets: Annotated[Path | None, typer.Option(help="A folder of pictures that the design may use.")] = None,
    rounds: Annotated[int, typer.Option(min=1, max=99, help="The most rounds.")] = 5,
    pass_score: Annotated[float, typer.Option(min=1, max=10, help="The critic's score that is enough.")] = 8,
    builder: BuilderKind = Builder.compile,
    canvas: Canvas = CanvasName.auto,
    base_url: BaseUrl = None,
    api: Api = None,
    api_key_env: KeyVariable = None,
    request: Request = "{}",
    max_tokens: MaxTokens = 8192,
    planner_model: RoleModel = None,
    planner_base_url: RoleUrl = None,
    critic_model: RoleModel = None,
    critic_base_url: RoleUrl = None,
    builder_model: RoleModel = None,
    builder_base_url: RoleUrl = None,
    arbiter_model: ArbiterModel = None,
    arbiter_base_url: RoleUrl = None,
    as_json: AsJson = False,
) -> None:
    """Plan, draw, criticise and revise a design. Exits with 0 only if it was accepted."""
    from bridge.cli.stopping import run_until_signal
    from bridge.crew.folder import DESIGN, REPORT, Round
    from bridge.crew.history import Verdict
    from bridge.crew.run import run_crew
    from bridge.settings import Settings

    def progress(played: Round, verdict: Verdict) -> None:
        for warning in played.warnings:
            warn(warning)
        console(stderr=True).print(f"{verdict.action}: {verdict.reason}")

    show_log()
    options = _options(context.params, assets=assets, rounds=rounds, pass_score=pass_score)
    summary = run_until_signal(run_crew(brief, options, out, Settings.load(), progress))
    design = str(out / DESIGN) if summary.verdict else None
    if as_json:
        print_json(summary.model_dump(mode="json") | {"design": design, "report": str(out / REPORT)})
    else:
        say = console().print
        if summary.error:
            say(f"Failed in {summary.error}\nRun the same command to go on.")
        elif summary.verdict:
            say(f"{'Accepted' if summary.status == 'accepted' else 'Not accepted'}: {summary.verdict.reason}.")
        if summary.verdict:
            say(f"Design: {design} (round {summary.verdict.best}, on the {summary.canvas} canvas)")
        say(f"Report: {out / REPORT}")
    if summary.status != "accepted":
        raise typer.Exit(FELL_SHORT)


@commands.command()
def check(
    context: typer.Context,
    model: Model,
    from_image: FromImage = None,
    builder: BuilderKind = Builder.compile,
    canvas: Canvas = CanvasName.auto,
    base_url: BaseUrl = None,
    api: Api = None,
    api_key_env: KeyVariable = None,
    request: Request = "{}",
    max_tokens: MaxTokens = 8192,
    planner_model: RoleModel = None,
    planner_base_url: RoleUrl = None,
    critic_model: RoleModel = None,
    critic_base_url: RoleUrl = None,
    builder_model: RoleModel = None,
    builder_base_url: RoleUrl = None,
    arbiter_model: ArbiterModel = None,
    arbiter_base_url: RoleUrl = None,
    as_json: AsJson = False,
) -> None:
    """Try each role's model for JSON, vision and tool calls, and draw on the canvas. Exits with 1 if one fails."""
    from bridge.cli.stopping import run_until_signal
    from bridge.crew import readiness
    from bridge.settings import Settings

    async def measure() -> tuple[list[readiness.Measured], dict[str, str | None]]:
        async with readiness.connected(options, []) as models:
            measured = await readiness.measure(models, bool(from_image), everything=True)
        return measured, await readiness.try_canvas(options, Settings.load())

    options = _options(context.params)
    measured, tried = run_until_signal(measure())
    ready = not (tried["problem"] or any(one.needed and one.problem for one in measured))
    if as_json:
        print_json({"ready": ready, "roles": list(map(asdict, measured)), "canvas": tried})
    else:
        rows = [
            [one.role, one.model, one.ability, "yes" if one.needed else "no", one.problem or "ok"] for one in measured
        ]
        print_table(["role", "model", "ability", "needed", "result"], rows)
        note = f" (there is no Penpot: {tried['note']})" if tried["note"] else ""
        console().print(
            f"Canvas: {tried['name']}, {tried['problem'] or 'ok'}{note}\n{'Ready' if ready else 'Not ready'}."
        )
    if not ready:
        raise typer.Exit(FELL_SHORT)
