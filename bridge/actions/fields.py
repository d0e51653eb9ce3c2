"""Checked access to the fields of one action, for every dialect."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, Literal, TypeVar

from bridge.actions.types import Point, Screen
from bridge.design.model import UNPRINTABLE
from bridge.errors import InvalidAction

T = TypeVar("T")
Coordinates = Literal["pixels", "normalized"]
_GRID = 1000


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < math.inf


class Fields:
    """A field that is null counts as absent."""

    def __init__(self, values: object, screen: Screen, coordinates: Coordinates, seen: Screen | None = None) -> None:
        if not isinstance(values, Mapping):
            raise InvalidAction(f"an action must be an object, not {values!r:.60}")
        self.values: dict[str, Any] = {name: value for name, value in values.items() if value is not None}
        self.screen, self.coordinates, self.seen = screen, coordinates, seen or screen

    def only(self, *names: str) -> None:
        """A misspelt field would otherwise turn into a click at the wrong place."""
        if unknown := sorted(set(self.values) - set(names)):
            raise InvalidAction(f"unknown field {unknown[0]!r:.40}; this action takes {', '.join(names)}")

    def required(self, name: str) -> Any:
        if name not in self.values:
            raise InvalidAction(f"`{name}` is missing")
        return self.values[name]

    def text(self, name: str) -> str:
        if not isinstance(value := self.required(name), str):
            raise InvalidAction(f"`{name}` must be a string, not {value!r:.60}")
        return value

    def typed_text(self, name: str) -> str:
        text = self.text(name).replace("\r\n", "\n").replace("\r", "\n")
        if found := UNPRINTABLE.search(text) or next((char for char in text if "\x7f" <= char <= "\x9f"), None):
            raise InvalidAction(f"`{name}` holds the control character U+{ord(found[0]):04X}; send it as a key")
        return text

    def number(self, name: str, most: float, default: float | None = None) -> float:
        value = self.required(name) if default is None else self.values.get(name, default)
        if not is_number(value) or not 0 <= value <= most:
            raise InvalidAction(f"`{name}` must be a number from 0 to {most:g}, not {value!r:.60}")
        return float(value)

    def count(self, name: str, most: int, default: int | None = None) -> int:
        if not (value := self.number(name, most, default)).is_integer():
            raise InvalidAction(f"`{name}` must be a whole number, not {value}")
        return int(value)

    def choice(self, name: str, options: Mapping[str, T]) -> T:
        if (value := self.text(name)) not in options:
            raise InvalidAction(f"`{name}` must be one of {', '.join(options)}, not {value!r:.60}")
        return options[value]

    def numbers(self, name: str, length: int) -> list[float]:
        value = self.required(name)
        if not isinstance(value, list | tuple) or len(value) != length or not all(map(is_number, value)):
            raise InvalidAction(f"`{name}` must be a list of {length} numbers, not {value!r:.60}")
        return list(value)

    def to_screen(self, x: float, y: float, name: str, edge_allowed: bool = False) -> Point:
        width, height = self.screen.width, self.screen.height
        if self.coordinates == "normalized":
            if not (0 <= x <= _GRID and 0 <= y <= _GRID):
                raise InvalidAction(f"`{name}` ({x}, {y}) is off the screen, whose grid runs from 0 to {_GRID}")
            x, y = x * width // _GRID, y * height // _GRID
        else:
            seen = self.seen
            if not (0 <= x < seen.width + edge_allowed and 0 <= y < seen.height + edge_allowed):
                raise InvalidAction(f"`{name}` ({x}, {y}) is off the screen, which is {seen.width} x {seen.height}")
            x, y = x * width / seen.width, y * height / seen.height
        return min(round(x), width - (not edge_allowed)), min(round(y), height - (not edge_allowed))

    def point(self, name: str) -> Point:
        x, y = self.numbers(name, 2)
        return self.to_screen(x, y, name)

    def optional_point(self, name: str) -> Point | None:
        return self.point(name) if name in self.values else None
