"""UI-TARS's replies: `Thought: ...`, then `Action: ` and calls with quoted arguments."""

from __future__ import annotations

import re

from bridge.actions import calls, keys
from bridge.actions.fields import Fields
from bridge.actions.space import Space
from bridge.actions.types import (
    LEFT,
    RIGHT,
    WHEEL,
    Action,
    Chord,
    Click,
    Drag,
    Finish,
    Keys,
    KeyState,
    Move,
    Point,
    Scroll,
    Type,
    Wait,
)
from bridge.errors import InvalidAction

_START, _END, _KEY = ("point", "start_point", "start_box"), ("end_point", "end_box"), ("key", "hotkey", "press")
_CLICKS = {"click": (LEFT, 1), "left_single": (LEFT, 1), "left_double": (LEFT, 2), "right_single": (RIGHT, 1)}
_FIELDS = {
    **dict.fromkeys((*_CLICKS, "hover"), _START),
    **dict.fromkeys(("drag", "select"), (*_START, *_END)),
    **dict.fromkeys(("hotkey", "press", "keydown", "release", "keyup"), _KEY),
    **dict.fromkeys(("type", "finished", "call_user"), ("content",)),
    "scroll": (*_START, "direction"),
    "wait": (),
}
_WHEEL_CLICKS, _WAIT_S = 5, 5  # as the model's own parser has them
_MARKERS = re.compile(r"<\|box_(?:start|end)\|>|</?(?:point|bbox)>|[][(),]")
_NUMBER = re.compile(r"-?[0-9]{1,9}(?:\.[0-9]+)?")
_LOOSE_CONTENT = re.compile(r"(type|finished)\(content='(.*)'\)", re.DOTALL)


def translate(item: object, space: Space) -> list[Action]:
    if not isinstance(item, str):
        raise InvalidAction(f"a ui-tars action must be text, not {item!r:.60}")
    label = re.search(r"^\s{0,8}Action:", item, re.MULTILINE) or re.search(r"^Thought:.*?Action:", item, re.DOTALL)
    source = calls.unfenced(item[label.end() :].lstrip(" ") if label else item)
    try:
        statements = calls.statements(source)
    except InvalidAction:
        if not (loose := _LOOSE_CONTENT.fullmatch(source)) or "')\n" in source:
            raise
        # The models often leave quotes and line ends in their text unescaped.
        content = re.sub(r"(\\.)|'", lambda found: found[1] or r"\'", loose[2]).replace("\n", r"\n")
        statements = calls.statements(f"{loose[1]}(content='{content}')")
    if not statements:
        raise InvalidAction("the reply holds no action")
    return [_action(calls.call_in(statement), space) for statement in statements]


def _action(call: calls.Call, space: Space) -> Action:
    fields = Fields(call.keywords, space)
    fields.only(*Fields({"action": call.name}, space).choice("action", _FIELDS))
    if call.positional:
        raise InvalidAction(f"the arguments of {call.name} must be named")
    match call.name:
        case "hover":
            return Move(_point(fields, _START))
        case "drag" | "select":
            return Drag(_point(fields, _START), (_point(fields, _END),))
        case "hotkey":
            return Keys((_chord(fields),))
        case "press" | "keydown" | "release" | "keyup":
            return KeyState(_chord(fields), down=call.name in ("press", "keydown"))
        case "type":
            return Type(fields.typed_text("content"))
        case "scroll":
            at = _point(fields, _START) if fields.spelling(*_START) in fields.values else None
            return Scroll(at, fields.choice("direction", WHEEL), _WHEEL_CLICKS)
        case "wait":
            return Wait(_WAIT_S)
        case "finished" | "call_user":  # no user will come
            return Finish()
    return Click(_point(fields, _START), *_CLICKS[call.name])


def _point(fields: Fields, names: tuple[str, ...]) -> Point:
    """Two numbers, or four for a box, which means its centre."""
    name = fields.spelling(*names)
    words = _MARKERS.sub(" ", fields.text(name)).split()
    if len(words) not in (2, 4) or not all(map(_NUMBER.fullmatch, words)):
        raise InvalidAction(f"`{name}` must hold 2 or 4 plain numbers, not {fields.text(name)!r:.60}")
    x, y = (sum(map(float, words[axis::2])) / (len(words) / 2) for axis in (0, 1))
    return fields.space.to_screen(x, y, name)


def _chord(fields: Fields) -> Chord:
    text = re.sub(r"(?i)\b(page|arrow) (?=up|down|left|right)", r"\1", fields.text(fields.spelling(*_KEY)))
    return keys.checked(tuple(key for chord in keys.chords(text.lower()) for key in chord))
