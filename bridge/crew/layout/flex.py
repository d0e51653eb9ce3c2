"""Places layers as Penpot's flex layout does, for the part of it that the crew uses."""

from __future__ import annotations

import math

from bridge.crew.layers import Board, Layer, Words
from bridge.crew.layout import text

_SHARE = {"start": 0, "center": 0.5, "end": 1, "space-between": 0}


def natural_width(layer: Layer) -> float:
    """With no line wrapped."""
    if isinstance(layer, Words):
        return text.unwrapped_width(layer)
    if not (isinstance(layer, Board) and layer.direction and layer.across != "fix"):
        return layer.width
    widths = [child.width if child.across == "fix" else natural_width(child) for child in layer.children] or [0]
    inner = sum(widths) + layer.gap * (len(widths) - 1) if layer.direction == "row" else max(widths)
    return inner + layer.padding[1] + layer.padding[3]


def place(screen: Board) -> Board:
    """A screen that is `auto` grows with its content; its `height` is then the least."""
    least = screen.height
    _set_width(screen, screen.width)
    if _set_height(screen) < least:
        screen.down, screen.height = "fix", least
    _arrange(screen)
    return screen


def _set_width(layer: Layer, width: float) -> None:
    layer.width = max(1, width)
    if not isinstance(layer, Board):
        return
    room, children = layer.width - layer.padding[1] - layer.padding[3], layer.children
    if layer.direction == "row":
        room -= layer.gap * (len(children) - 1)
        _make_room(children, room)
        spare = room - sum(child.width for child in children if child.across != "fill")
        room = spare / max(1, sum(child.across == "fill" for child in children))
    for child in children:
        if layer.direction == "column":
            _make_room([child], room)
        elif not layer.direction and child.across == "auto":
            child.width = natural_width(child)
        _set_width(child, room if child.across == "fill" else child.width)


def _make_room(row: list[Layer], room: float) -> None:
    """What would not fit on one line is made to share the room and wrap, the widest first."""
    for layer in row:
        layer.width = natural_width(layer) if layer.across == "auto" else layer.width
    while autos := [layer for layer in row if layer.across == "auto"]:
        widest = max(autos, key=lambda layer: layer.width)
        needs = (min(natural_width(one), widest.width) if one.across == "fill" else one.width for one in row)
        if sum(needs) <= room:
            return
        widest.across = "fill"


def _set_height(layer: Layer) -> float:
    if isinstance(layer, Words):
        text.break_long_words(layer)
        lines = len(text.line_starts(layer, layer.width))
        layer.down, layer.height = "auto", math.ceil(lines * layer.size * layer.line_height - 1e-6)
    elif isinstance(layer, Board):
        heights = [_set_height(child) for child in layer.children] or [0]
        if layer.direction and layer.down != "fix":
            inner = max(heights) if layer.direction == "row" else sum(heights) + layer.gap * (len(heights) - 1)
            layer.height = inner + layer.padding[0] + layer.padding[2]
    return layer.height


def _arrange(board: Board) -> None:
    top, right, bottom, left = board.padding
    room_x, room_y, children = board.width - left - right, board.height - top - bottom, board.children
    if board.direction and board.down == "auto":
        _hug(board)
    if filling := [child for child in children if child.down == "fill" and board.direction]:
        taken = sum(child.height for child in children if child not in filling) + board.gap * (len(children) - 1)
        for child in filling:
            child.height = room_y if board.direction == "row" else (room_y - taken) / len(filling)
    is_row = board.direction == "row"
    spare = (room_x if is_row else room_y) - sum(child.width if is_row else child.height for child in children)
    spare -= board.gap * (len(children) - 1)
    gap = board.gap + (spare / (len(children) - 1) if board.justify == "space-between" and len(children) > 1 else 0)
    along = spare * _SHARE[board.justify]
    for child in children:
        if not board.direction:
            child.x, child.y = board.x + child.x, board.y + child.y
        elif is_row:
            child.x, child.y = board.x + left + along, board.y + top + (room_y - child.height) * _SHARE[board.align]
        else:
            child.x, child.y = board.x + left + (room_x - child.width) * _SHARE[board.align], board.y + top + along
        along += (child.width if is_row else child.height) + gap
        if isinstance(child, Board):
            _arrange(child)


def _hug(board: Board) -> None:
    """In Penpot, a child that fills gives a board that hugs no height. So those that decide it must hug too."""
    children = board.children
    for child in [max(children, key=lambda one: one.height)] if board.direction == "row" and children else children:
        if child.down == "fill":
            child.down = "auto" if isinstance(child, Board) and child.direction else "fix"
