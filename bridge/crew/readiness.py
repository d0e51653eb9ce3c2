"""Whether each role can be served, and which canvas there is."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from bridge.crew.canvases.builtin import BuiltinCanvas
from bridge.crew.canvases.contract import Canvas
from bridge.crew.layout.pictures import Supply
from bridge.crew.layout.screens import lay_out
from bridge.crew.options import Options
from bridge.crew.roles import abilities
from bridge.crew.roles.abilities import Ability
from bridge.crew.roles.model import Exchange, ModelChoice, RoleModel
from bridge.crew.spec import parse_spec
from bridge.design import Text
from bridge.errors import BridgeError, SetupError
from bridge.settings import Settings

_TRIAL = {
    "name": "Check",
    "board": {"width": 320, "height": 120},
    "palette": {"background": "#ffffff", "text": "#000000", "primary": "#2040c0"},
    "screens": [{"name": "Check", "sections": [{"heading": "Ready"}]}],
}


@dataclass(frozen=True)
class Measured:
    role: str
    model: str
    ability: Ability
    needed: bool
    problem: str | None


@asynccontextmanager
async def connected(options: Options, exchanges: list[Exchange]) -> AsyncIterator[dict[str, RoleModel]]:
    async with AsyncExitStack() as stack:
        models = {}
        for role, choice in options.models.items():
            models[role] = RoleModel(role, choice, exchanges)
            stack.push_async_callback(models[role].close)
        yield models


async def measure(models: dict[str, RoleModel], from_image: bool, everything: bool) -> list[Measured]:
    """A model that has several roles is asked once. Unless `everything`, only for what its roles need."""
    needs = {"planner": ("json", *["vision"] * from_image), "critic": ("json", "vision"), "builder": ("tools",)}
    known, found = dict[tuple[ModelChoice, Ability], str | None](), list[Measured]()
    for role, model in models.items():
        for ability in abilities.ABILITIES:
            if (needed := ability in needs.get(role, ())) or everything:
                if (key := (model.choice, ability)) not in known:
                    known[key] = await abilities.lacks(model, ability)
                found.append(Measured(role, model.choice.model, ability, needed, known[key]))
    return found


def refuse_unserved(measured: list[Measured]) -> None:
    if unmet := [one for one in measured if one.needed and one.problem]:
        causes = {f"the {one.role} needs {one.ability}, which {one.model} failed: {one.problem}": 0 for one in unmet}
        raise SetupError(f"{'; '.join(causes)}. Name another model with --{unmet[0].role}-model")


@asynccontextmanager
async def opened_canvas(options: Options, settings: Settings) -> AsyncIterator[tuple[Canvas, str | None]]:
    """Also why it is not Penpot, unless that was asked for. A Penpot that is there but fails is never passed over."""
    why_not = None
    if options.canvas != "builtin":
        from bridge.crew.canvases import penpot  # loads the browser's library

        if not (why_not := await penpot.why_no_penpot(settings)):
            async with penpot.penpot_canvas(settings) as canvas:
                yield canvas, None
            return
    if options.canvas == "penpot" or "builder" in options.models:
        needs = "--canvas penpot" if options.canvas == "penpot" else "--builder model"
        raise SetupError(f"{needs} needs Penpot: {why_not or 'leave out --canvas builtin'}")
    yield BuiltinCanvas(), why_not


async def try_canvas(options: Options, settings: Settings) -> dict[str, str | None]:
    """Draws a word, and reads it back."""
    try:
        async with opened_canvas(options, settings) as (canvas, why_not):
            (screen,) = (await canvas.draw(lay_out(parse_spec(_TRIAL), Supply()))).screens
    except BridgeError as error:
        return {"name": "Penpot", "note": None, "problem": str(error)}
    is_there = [one.text for one in screen.design.elements if isinstance(one, Text)] == ["Ready"]
    return {"name": canvas.name, "note": why_not, "problem": None if is_there else "the word was not read back"}
