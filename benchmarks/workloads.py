"""What an agent does in each app: a round of 20 mixed actions that leaves no dialog open, so that it can repeat."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

Action = dict[str, Any]


def _key(text: str) -> Action:
    return {"action": "key", "text": text}


def _type(text: str) -> Action:
    return {"action": "type", "text": text}


def _click(x: int, y: int) -> Action:
    return {"action": "left_click", "coordinate": [x, y]}


def _drag(x: int, y: int, right: int, down: int) -> Action:
    return {"action": "left_click_drag", "start_coordinate": [x, y], "coordinate": [x + right, y + down]}


def _scroll(direction: str) -> Action:
    return {"action": "scroll", "coordinate": [600, 600], "scroll_direction": direction, "scroll_amount": 2}


def _round(app: str, shift: int) -> list[Action]:
    x, y = 320 + 12 * shift, 230 + 10 * shift
    words, scrolls, escape = _type("Summer sale"), [_scroll("down"), _scroll("up")], _key("Escape")
    if app == "inkscape":
        shape = [_click(16, 190), _drag(x, y, 160, 90), _click(300 + 16 * shift, 756), _click(16, 125)]
        edits = [_drag(x + 50, y + 40, 60, 20), _key("ctrl+d"), _key("shift+Right"), _key("ctrl+z"), escape]
        text = [_key("t"), _click(x + 300, y + 150 + 15 * shift), words, escape, _click(16, 125)]
        return [*shape, *edits, *text, _click(190, 13), escape, *scrolls, _key("ctrl+i"), escape]
    if app == "editor":  # Inkscape's round, in the layout Vector
        shape = [_click(20, 176), _drag(x, y, 160, 90), _click(300 + 16 * shift, 758), _click(20, 131)]
        edits = [_drag(x + 50, y + 40, 60, 20), _key("ctrl+d"), _key("shift+Right"), _key("ctrl+z"), escape]
        text = [_key("t"), _click(x + 300, y + 150 + 40 * shift), words, escape, _click(20, 131)]
        return [*shape, *edits, *text, _click(250, 14), escape, *scrolls, _key("ctrl+i"), escape]
    if app == "impress":
        shape = [_click(224, 83), _drag(x, y, 160, 90), _drag(x + 50, y + 40, 60, 20), _key("Right")]
        edits = [_key("ctrl+z"), _key("F4"), escape, escape]
        text = [
            _key("F2"),
            _drag(60, y + 200 + 15 * shift, 200, 30),
            words,
            _key("ctrl+a"),
            _key("ctrl+b"),
            escape,
            escape,
        ]
        return [*shape, *edits, *text, _click(144, 13), escape, *scrolls, _click(820, 680)]
    shape = [_key("r"), _drag(x, y, 160, 90), _key("ctrl+comma"), _key("ctrl+shift+a")]
    text = [_key("t"), _click(x + 300, y + 150 + 25 * shift), words, escape, _click(14, 41)]
    edits = [_key("ctrl+shift+d"), _drag(x, y + 300, 60, 20), _key("ctrl+z"), _key("ctrl+z"), _key("x")]
    return [*shape, *text, *edits, _click(225, 14), escape, *scrolls, _key("ctrl+alt+o"), escape]


def actions(app: str) -> Iterator[Action]:
    for shift in itertools.cycle(range(5)):
        yield from _round(app, shift)
