"""Writes actions in a dialect, as a model that speaks it would have sent them."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bridge.actions import keys
from bridge.actions.fields import CLICKS
from bridge.actions.space import GRID, Coordinates
from bridge.actions.types import (
    LEFT,
    MIDDLE,
    RIGHT,
    WHEEL,
    Action,
    Button,
    Chord,
    Click,
    Drag,
    Finish,
    Keys,
    KeyState,
    Move,
    Point,
    Screen,
    Scroll,
    Type,
    Wait,
    Zoom,
)
from bridge.errors import InvalidInput

Fields = dict[str, Any]

_CLICK_NAMES = {press: name for name, press in CLICKS.items()}
_DIRECTIONS = {button: name for name, button in WHEEL.items()}
_BUTTON_NAMES = {LEFT: "left", MIDDLE: "middle", RIGHT: "right"}
_UI_TARS_CLICKS = {(LEFT, 1): "click", (LEFT, 2): "left_double", (RIGHT, 1): "right_single"}
_UI_TARS_WHEEL_CLICKS, _UI_TARS_WAIT_S = 5, 5


class NoSuchAction(InvalidInput):
    """The dialect cannot say this."""

    code = "no_such_action"


@dataclass(frozen=True)
class _Points:
    screen: Screen
    coordinates: Coordinates

    def __call__(self, point: Point) -> list[int]:
        """On the grid, the value that leads back to the pixel, or else to the nearest one."""
        if self.coordinates == "pixels":
            return list(point)
        return [_on_grid(point[0], self.screen.width), _on_grid(point[1], self.screen.height)]

    def field(self, point: Point | None, name: str = "coordinate") -> Fields:
        return {name: self(point)} if point else {}


def _on_grid(pixel: int, side: int) -> int:
    below = pixel * GRID // side
    return min((below, min(below + 1, GRID)), key=lambda value: abs(value * side // GRID - pixel))


def _joined(chord: Chord) -> str:
    return "+".join(map(keys.x_name, chord))


def _listed(chord: Chord) -> list[str]:
    return list(map(keys.plain_name, chord))


def _anthropic(action: Action, at: _Points) -> Iterator[Fields]:
    held = {"text": _joined(chord)} if (chord := getattr(action, "held", ())) else {}
    match action:
        case Click() if name := _CLICK_NAMES.get((action.button, action.count)):
            yield {"action": name, **at.field(action.at), **held}
        case Move():
            yield {"action": "mouse_move", **at.field(action.at)}
        case Button() if action.button == LEFT:
            yield {"action": f"left_mouse_{'down' if action.down else 'up'}", **at.field(action.at)}
        case Drag(path=(end,)) if action.button == LEFT:
            yield {"action": "left_click_drag", **at.field(action.at, "start_coordinate"), **at.field(end), **held}
        case Scroll():
            wheel = {"scroll_direction": _DIRECTIONS[action.button], "scroll_amount": action.wheel_clicks}
            yield {"action": "scroll", **at.field(action.at), **wheel, **held}
        case Keys(hold_s=0):
            yield {"action": "key", "text": " ".join(map(_joined, action.chords))}
        case Keys():
            yield from (
                {"action": "hold_key", "text": _joined(one), "duration": action.hold_s} for one in action.chords
            )
        case Type():
            yield {"action": "type", "text": action.text}
        case Wait():
            yield {"action": "wait", "duration": action.duration_s}
        case Zoom(region=(left, top, right, bottom)):
            yield {"action": "zoom", "region": [*at((left, top)), *at((right, bottom))]}
        case Finish():
            yield {"action": "submit"}


def _qwen(action: Action, at: _Points) -> Iterator[Fields]:
    held = {"keys": _listed(chord)} if (chord := getattr(action, "held", ())) else {}
    match action:
        case Click() if name := _CLICK_NAMES.get((action.button, action.count)):
            yield {"action": name, **at.field(action.at), **held}
        case Move() | Button() | Type():
            yield from _anthropic(action, at)
        case Drag(path=(end,)) if action.button == LEFT:  # its own drag begins at the pointer
            yield from _anthropic(Move(action.at), at) if action.at else ()
            yield {"action": "left_click_drag", **at.field(end), **held}
        case Scroll():
            name, amount = _signed_wheel(action)
            yield {"action": name, "pixels": amount, **at.field(action.at), **held}
        case Keys(hold_s=0):
            yield from ({"action": "key", "keys": _listed(chord)} for chord in action.chords)
        case KeyState():
            yield {"action": "key_down" if action.down else "key_up", "keys": _listed(action.keys)}
        case Wait():
            yield {"action": "wait", "time": action.duration_s}
        case Finish():
            yield {"action": "terminate", "status": "success"}


def _signed_wheel(scroll: Scroll) -> tuple[str, int]:
    direction = _DIRECTIONS[scroll.button]
    amount = scroll.wheel_clicks if direction in ("up", "right") else -scroll.wheel_clicks
    return "scroll" if direction in ("up", "down") else "hscroll", amount


def _pyautogui(action: Action, at: _Points) -> Iterator[str]:
    def call(name: str, /, *values: object, **named: object) -> str:
        arguments = [*map(repr, values), *(f"{key}={value!r}" for key, value in named.items())]
        return f"pyautogui.{name}({', '.join(arguments)})"

    where = dict(zip("xy", at(point), strict=True)) if (point := getattr(action, "at", None)) else {}
    button = _BUTTON_NAMES.get(getattr(action, "button", LEFT))
    which = {} if button == "left" else {"button": button}
    match action:
        case Click(held=()) if button:
            yield call("click", **where, **({"clicks": action.count} if action.count > 1 else {}), **which)
        case Move():
            yield call("moveTo", **where)
        case Button() if button:
            yield call("mouseDown" if action.down else "mouseUp", **where, **which)
        case Drag(path=(end,), held=()) if button:
            yield from [call("moveTo", **where)] if where else ()
            yield call("dragTo", *at(end), **which)
        case Scroll(held=()):
            yield call(*_signed_wheel(action), **where)
        case Keys(hold_s=0):
            yield from (call("hotkey" if len(chord) > 1 else "press", *_listed(chord)) for chord in action.chords)
        case KeyState():
            yield from (call("keyDown" if action.down else "keyUp", name) for name in _listed(action.keys))
        case Type():
            yield call("write", action.text)
        case Wait():
            yield f"time.sleep({action.duration_s:g})"
        case Finish():
            yield "DONE"


def _ui_tars(action: Action, at: _Points) -> Iterator[str]:
    def point(place: Point, name: str = "point") -> str:
        return "{}='<point>{} {}</point>'".format(name, *at(place))

    where = point(place) if (place := getattr(action, "at", None)) else ""
    match action:
        case Click(held=()) if where and (name := (_CLICK_NAMES | _UI_TARS_CLICKS).get((action.button, action.count))):
            yield f"{name}({where})"
        case Move():
            yield f"hover({where})"
        case Button() if action.button == LEFT:
            yield f"mouse_{'down' if action.down else 'up'}({where})"
        case Drag(at=(x, y), path=(end,), held=()) if action.button == LEFT:
            yield f"drag({point((x, y), 'start_point')}, {point(end, 'end_point')})"
        case Scroll(held=()) if not action.wheel_clicks % _UI_TARS_WHEEL_CLICKS:
            arguments = ", ".join(filter(None, [where, f"direction='{_DIRECTIONS[action.button]}'"]))
            yield from [f"scroll({arguments})"] * (action.wheel_clicks // _UI_TARS_WHEEL_CLICKS)
        case Keys(hold_s=0):
            yield from (f"hotkey(key={' '.join(_listed(chord))!r})" for chord in action.chords)
        case KeyState():
            yield f"{'press' if action.down else 'release'}(key={' '.join(_listed(action.keys))!r})"
        case Type():
            yield f"type(content={action.text!r})"
        case Wait():
            yield "wait()" if action.duration_s == _UI_TARS_WAIT_S else f"wait(time={action.duration_s:g})"
        case Finish():
            yield "finished(content='')"


def _qwen_reply(calls: Sequence[Fields]) -> list[Any]:
    lines = (json.dumps({"name": "computer_use", "arguments": call}, ensure_ascii=False) for call in calls)
    # Typed text must not seem to close one of the reply's own tags.
    return ["\n".join("<tool_call>\n{}\n</tool_call>".format(line.replace("</", r"<\/")) for line in lines)]


@dataclass(frozen=True)
class _Writer:
    action: Callable[[Action, _Points], Iterator[Any]]  # yields nothing where the dialect has no such action
    reply: Callable[[Sequence[Any]], list[Any]]
    look: Any  # for a step that only takes a screenshot


WRITERS = {
    "anthropic": _Writer(_anthropic, list, {"action": "screenshot"}),
    "qwen": _Writer(_qwen, _qwen_reply, {"action": "wait", "time": 0}),
    "ui-tars": _Writer(_ui_tars, lambda calls: ["Action: " + "\n\n".join(calls)], "wait(time=0)"),
    "pyautogui": _Writer(_pyautogui, lambda calls: ["\n".join(["```python", *calls, "```"])], "time.sleep(0)"),
}


def written(actions: Sequence[Action], dialect: str, screen: Screen, coordinates: Coordinates) -> list[Any]:
    """One step, as `parse_batch` takes it. The actions' points are pixels of `screen`."""
    writer, at = WRITERS[dialect], _Points(screen, coordinates)

    def calls_for(action: Action) -> list[Any]:
        if calls := list(writer.action(action, at)):
            return calls
        if not (parts := _in_parts(action)):
            raise NoSuchAction(f"{dialect} has no such {type(action).__name__.lower()} action")
        return [call for part in parts for call in calls_for(part)]

    return writer.reply([call for action in actions for call in calls_for(action)] or [writer.look])


def _in_parts(action: Action) -> list[Action]:
    """The same input as simpler actions, if there are any."""
    match action:
        case Click() | Scroll() | Drag() if action.held:
            return keys.while_holding(action.held, [replace(action, held=())])
        case Drag():
            return [Button(action.at, True, action.button), *map(Move, action.path), Button(None, False, action.button)]
        case Keys() if action.hold_s:
            return [part for chord in action.chords for part in keys.while_holding(chord, [Wait(action.hold_s)])]
    return []
