"""Qwen-VL's `computer_use` calls: a reply with `<tool_call>` tags, one call, or its arguments."""

from __future__ import annotations

import json
import re

from bridge import limits
from bridge.actions import replies, xml_calls
from bridge.actions.fields import CLICKS, Fields, decoded
from bridge.actions.space import Space, wheel
from bridge.actions.types import Action, Click, Drag, Finish, Move, Type, Wait
from bridge.errors import InvalidAction

_HELD = ("keys", "text")  # newer models use the latter
_FIELDS = {
    **dict.fromkeys(CLICKS, ("coordinate", *_HELD)),
    "mouse_move": ("coordinate",),
    "left_click_drag": ("start_coordinate", "coordinate", *_HELD),
    **dict.fromkeys(("scroll", "hscroll"), ("pixels", "coordinate", *_HELD)),
    "key": ("keys",),
    "type": ("text",),
    "wait": ("time",),
    "answer": ("text",),
    "terminate": ("status",),
}
_CALL_START = re.compile(r"<tool_call>\s*(?:```\w*\s*)?|(?=<function[= ])")


def translate(item: object, space: Space) -> list[Action]:
    calls = _calls_in(item) if isinstance(item, str) else [item]
    return [action for call in calls for action in _action(_arguments(Fields(call, space)))]


def _calls_in(reply: str) -> list[object]:
    """Each call is read to its end, since typed text may hold the tags too."""
    reply = replies.after_thinking(reply)
    if reply.lstrip().startswith("{"):
        return [decoded(reply)]
    calls: list[object] = []
    end = 0
    while tag := _CALL_START.search(reply, end):
        if opening := xml_calls.OPENING.match(reply, tag.end()):
            written, end = xml_calls.call_at(opening)
            calls.append({"name": written.name, "arguments": written.keywords})
            continue
        try:
            call, end = json.JSONDecoder().raw_decode(reply, tag.end())
        except (ValueError, RecursionError) as error:
            raise InvalidAction(f"a <tool_call> holds neither <function=NAME> nor valid JSON ({error})") from None
        calls.append(call)
    if not calls:
        raise InvalidAction(f"there is no <tool_call> in {reply!r:.60}")
    return calls


def _arguments(call: Fields) -> Fields:
    if "function" in call.values:  # as an OpenAI-compatible server parses it
        call = call.inner("function")
    if "arguments" not in call.values:
        return call
    fields = call.inner("arguments")
    if call.values.get("name", "computer_use") != "computer_use":  # the action's name in place of the tool's
        fields.values.setdefault("action", call.values["name"])
    return fields


def _action(fields: Fields) -> list[Action]:
    fields.only("action", *fields.choice("action", _FIELDS))
    name, at = fields.text("action"), fields.optional_point("coordinate")
    held = () if name in ("key", "type", "answer") else fields.held("keys") + fields.held("text")
    match name:
        case "mouse_move":
            return [Move(fields.point("coordinate"))]
        case "left_click_drag":
            return [Drag(fields.optional_point("start_coordinate"), (fields.point("coordinate"),), held=held)]
        case "scroll":  # despite its name, `pixels` counts wheel clicks where these models are trained
            return wheel(at, down=-fields.distance("pixels"), held=held)
        case "hscroll":
            return wheel(at, right=fields.distance("pixels"), held=held)
        case "key":
            return [fields.presses("keys")]
        case "type":
            return [Type(fields.typed_text("text"))]
        case "wait":
            return [Wait(fields.number("time", limits.WAIT_S, 1))]
        case "answer":
            return []
        case "terminate":
            return [Finish()]
    return [Click(at, *CLICKS[name], held)]
