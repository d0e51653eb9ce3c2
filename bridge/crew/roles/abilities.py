"""Measures what a model can do, by real requests whose answers cannot be guessed."""

from __future__ import annotations

import random
import re
from collections.abc import Awaitable, Callable
from typing import Literal

import numpy as np

from bridge.crew.roles.model import RoleModel, object_in
from bridge.design import assets
from bridge.rollout.conversation import ModelFailed

Ability = Literal["json", "vision", "tools"]

_SYSTEM = "You are being checked before a run of a design crew. Do exactly as you are asked."
_COLORS = {
    "red": (220, 20, 20), "green": (20, 170, 40), "blue": (20, 60, 230), "yellow": (255, 230, 0),
    "black": (0, 0, 0), "white": (255, 255, 255),
}  # fmt: skip
_BANDS, _BAND_PX = 4, 112  # a guess is right once in 360
_TOOL = {
    "name": "report",
    "description": "Reports a number.",
    "parameters": {"type": "object", "properties": {"number": {"type": "integer"}}, "required": ["number"]},
}


async def _json(model: RoleModel) -> str | None:
    number = random.randrange(1000, 10_000)
    reply = await model.ask(_SYSTEM, [f'Reply with one JSON object, whose field "number" is {number}.'])
    right = str(object_in(reply.text, having="number")["number"]) == str(number)
    return None if right else f"it was asked for {number}, and said {reply.text!r:.100}"


async def _vision(model: RoleModel) -> str | None:
    shown = random.sample(list(_COLORS), _BANDS)
    bands = np.array([[_COLORS[name] for name in shown]], np.uint8).repeat(2 * _BAND_PX, 0).repeat(_BAND_PX, 1)
    question = f"Name the colours of this picture's {_BANDS} bands from left to right, and say nothing else."
    reply = await model.ask(_SYSTEM, [f"{question} Each is one of: {', '.join(_COLORS)}.", assets.encode_png(bands)])
    right = re.findall("|".join(_COLORS), reply.text.lower())[-_BANDS:] == shown
    return None if right else f"it was shown {', '.join(shown)}, and said {reply.text!r:.100}"


async def _tools(model: RoleModel) -> str | None:
    number = random.randrange(1000, 10_000)
    reply = await model.ask(_SYSTEM, [f"Call the tool `report` with the number {number}."], [_TOOL])
    right = any(call.name == "report" and str(call.action().get("number")) == str(number) for call in reply.calls)
    return None if right else f"it made no such call, and said {reply.text!r:.100}"


_PROBES: dict[Ability, Callable[[RoleModel], Awaitable[str | None]]] = {
    "json": _json,
    "vision": _vision,
    "tools": _tools,
}
ABILITIES = tuple(_PROBES)


async def lacks(model: RoleModel, ability: Ability) -> str | None:
    """Why the model does not have it, or None if it does."""
    try:
        return await _PROBES[ability](model)
    except (ModelFailed, ValueError) as error:
        return str(error)
