"""Turns the brief into a specification, and revises that from the findings."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Sequence
from typing import Any

from bridge.crew.history import Critique
from bridge.crew.layout.icons import ICONS
from bridge.crew.layout.pictures import Supply
from bridge.crew.layout.screens import lay_out
from bridge.crew.roles.model import NoAnswer, RoleModel, object_in
from bridge.crew.roles.sight import in_strips
from bridge.crew.spec import Spec, as_json, parse_spec
from bridge.design.fonts import default_fonts
from bridge.rollout.conversation import Part
from bridge.tasks.generated.pictures import TRAINING_KINDS

_ATTEMPTS = 3
_SYSTEM = """\
You are the planner of a design crew. You write a screen specification, and a program lays it out, wraps its copy and \
draws it. Reply with the whole specification as one JSON object, and nothing else.

Write real, specific copy. Choose a small palette in which text has a contrast of 4.5:1 or more on its ground. Leave \
out a section's, a card's or a button's colours unless it should differ from the rest. A board is 1440 wide for a \
desktop, and 390 x 844 for a phone, where a heading should be about 28 and a display about 36. If the brief asks for \
several screens or states, give each a screen, and link them with `to`.

Icons: {icons}.
Art: {art}.
Fonts: {fonts}.
Picture files: {files}.

The JSON Schema:
{schema}"""
_FROM_SCREENSHOT = """\
Rebuild this screenshot, which is {0} x {1} px, as editable layers. Give a board of that size, with one screen that \
has one section of the kind `free` and of that height. Make all words text items, and every panel, button and rule a \
rect or an ellipse. Use a cutout only for a photo, an illustration or a logo. Your boxes are afterwards fitted to the \
pixels."""


def _brief_schema(node: Any) -> Any:
    """Without pydantic's titles and limits, which would double the prompt. A refusal names a limit that was passed."""
    if isinstance(node, list):
        return list(map(_brief_schema, node))
    if not isinstance(node, dict):
        return node
    if len(options := node.get("anyOf", ())) == 2 and {"type": "null"} in options:
        node = {name: one for name, one in node.items() if name not in ("anyOf", "default")} | options[0]
    dropped = ("title", "maxLength", "additionalProperties")
    return {name: _brief_schema(one) for name, one in node.items() if name not in dropped or isinstance(one, dict)}


def system_prompt(supply: Supply) -> str:
    lists = {
        "icons": ICONS,
        "art": TRAINING_KINDS,
        "fonts": default_fonts().families,
        "files": supply.files or ["none"],
    }
    schema = json.dumps(_brief_schema(Spec.model_json_schema()), separators=(",", ":"))
    return _SYSTEM.format(schema=schema, **{name: ", ".join(names) for name, names in lists.items()})


async def plan(model: RoleModel, brief: str, supply: Supply, earlier: Sequence[tuple[Spec, Critique]]) -> Spec:
    """It revises the last of the `earlier` rounds. A specification that cannot be drawn goes back with the cause."""
    parts: list[Part] = [f"The brief:\n{brief}"] if brief else []
    if (screenshot := supply.screenshot) is not None:
        parts += [_FROM_SCREENSHOT.format(screenshot.shape[1], screenshot.shape[0]), *in_strips("It", screenshot)]
    if earlier:
        spec, critique = earlier[-1]
        parts += [
            f"Your specification so far:\n{json.dumps(as_json(spec), ensure_ascii=False)}",
            f"Its review:\n{critique.model_dump_json(exclude={'version'}, exclude_none=True)}",
            f"The scores of the rounds so far: {', '.join(f'{one.score:g}' for _, one in earlier)}. "
            "Revise it. Mend every blocker first, and keep what was not faulted.",
        ]
    refusal: list[Part] = []
    for _ in range(_ATTEMPTS):
        reply = await model.ask(system_prompt(supply), [*parts, *refusal])
        try:
            spec = parse_spec(object_in(reply.text, having="screens"))
            await asyncio.to_thread(lay_out, spec, supply)
        except ValueError as error:
            cause = str(error)
            refusal = [f"You replied:\n{reply.text}", f"That cannot be drawn: {cause}. Send the whole of it again."]
        else:
            return spec
    raise NoAnswer(f"the planner gave no specification that can be drawn in {_ATTEMPTS} attempts: {cause}")
