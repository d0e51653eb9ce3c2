"""Qwen-VL's `computer_use` calls: a reply with `<tool_call>` tags, one call, or its arguments."""

from __future__ import annotations

import json
import re

from bridge import limits
from bridge.actions.fields import CLICKS, Fields, decoded
from bridge.actions.space import Space, wheel
from bridge.actions.types import Action, Click, Drag, Finish, Keys, Move, Type, Wait
from bridge.errors import InvalidAction

_FIELDS = {
    **dict.fromkeys(CLICKS, ("coordinate", "keys")),
    "mouse_move": ("coordinate",),
    "left_click_drag": ("start_coordinate", "coordinate", "keys"),
    **dict.fromkeys(("scroll", "hscroll"), ("pixels", "coordinate", "keys")),
    "key": ("keys",),
    "type": ("text",),
    "wait": ("time",),
    "answer": ("text",),
    "terminate": ("status",),
}
_CALL_START = re.compile(r"<tool_call>\s*")


def translate(item: object, space: Space) -> list[Action]:
    calls = _calls_in(item) if isinstance(item, str) else [item]
    return [action for call in calls for action in _action(_arguments(Fields(call, space)))]


def _calls_in(reply: str) -> list[object]:
    """The JSON says where each call ends, since typed text may hold the tags too."""
    reply = reply.partition("</think>")[2] if "</think>" in reply.partition('"arguments"')[0] else reply
    if reply.lstrip().startswith("{"):
        return [decoded(reply)]
    calls, end = [], 0
    while tag := _CALL_START.search(reply, end):
        try:
            call, end = json.JSONDecoder().raw_decode(reply, tag.end())
        except (ValueError, RecursionError) as error:
            raise InvalidAction(f"a <tool_call> does not hold valid JSON ({error})") from None
        calls.append(call)
    if not calls:
        raise InvalidAction(f"there is no <tool_call> in {reply!r:.60}")
    return calls


def _arguments(call: Fields) -> Fields:
    if "function" in call.values:  # as an OpenAI-compatible server parses it
        call = call.inner("function")
    return call.inner("arguments") if "arguments" in call.values else call


def _action(fields: Fields) -> list[Action]:
    fields.only("action", *fields.choice("action", _FIELDS))
    at, held = fields.optional_point("coordinate"), fields.held("keys")
    match name := fields.text("action"):
        case "mouse_move":
            return [Move(fields.point("coordinate"))]
        case "left_click_drag":
            return [Drag(fields.optional_point("start_coordinate"), (fields.point("coordinate"),), held=held)]
        case "scroll":  # despite its name, `pixels` counts wheel clicks where these models are trained
            return wheel(at, down=-fields.distance("pixels"), held=held)
        case "hscroll":
            return wheel(at, right=fields.distance("pixels"), held=held)
        case "key":
            return [Keys((fields.chord("keys"),))]
        case "type":
            return [Type(fields.typed_text("text"))]
        case "wait":
            return [Wait(fields.number("time", limits.WAIT_S, 1))]
        case "answer":
            return []
        case "terminate":
            return [Finish()]
    return [Click(at, *CLICKS[name], held)]
