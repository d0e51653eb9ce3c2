"""A design as the layers that a person would edit. Every canvas, file and prototype is made from these."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

Sizing = Literal["fix", "fill", "auto"]
"""As in Penpot: the given size, a share of the parent's room, or that of the content."""


@dataclass(frozen=True)
class Ink:
    color: str  # #rrggbb or #rrggbbaa
    name: str | None = None  # in the palette, which becomes the file's library


@dataclass(kw_only=True, eq=False)
class Layer:
    """Once it is placed, its box is in pixels from its screen's top left. Until then, from its free board's."""

    name: str
    x: float = 0
    y: float = 0
    width: float = 0
    height: float = 0
    across: Sizing = "fix"
    down: Sizing = "fix"
    link: str | None = None  # the screen that a click goes to


@dataclass(kw_only=True, eq=False)
class Words(Layer):
    """With `across` auto it is one line, and otherwise it wraps. Its height is always its lines'."""

    text: str
    font: str
    size: float
    weight: int = 400
    line_height: float = 1.2
    ink: Ink
    align: Literal["left", "center", "right"] = "left"


@dataclass(kw_only=True, eq=False)
class Painted(Layer):
    fill: Ink | None = None
    stroke: Ink | None = None  # inside a board, a rect or an ellipse; centred on a path, with round ends
    stroke_width: float = 1
    radius: float = 0


@dataclass(kw_only=True, eq=False)
class Figure(Painted):
    kind: Literal["rect", "ellipse", "path"] = "rect"
    path: str = ""  # absolute M, L, C and Z, from the box's top left; its bounds are the box


@dataclass(kw_only=True, eq=False)
class Picture(Layer):
    data: bytes = field(repr=False)  # PNG or JPEG, of the box's proportions
    radius: float = 0


@dataclass(kw_only=True, eq=False)
class Board(Painted):
    """A flex layout that never wraps, or a free board if it has no `direction`. Only a screen's own board clips."""

    direction: Literal["row", "column"] | None = None
    gap: float = 0
    padding: tuple[float, float, float, float] = (0, 0, 0, 0)  # top, right, bottom, left
    align: Literal["start", "center", "end"] = "start"
    justify: Literal["start", "center", "end", "space-between"] = "start"
    children: list[Layer] = field(default_factory=list)  # in reading order; in a free board, bottom first


@dataclass(frozen=True)
class Document:
    name: str
    palette: dict[str, str]
    screens: list[Board]  # placed, each at 0, 0, with names that differ; a prototype begins at the first


def walk(layer: Layer) -> Iterator[Layer]:
    """Each before its children, which is the order of painting."""
    yield layer
    for child in layer.children if isinstance(layer, Board) else ():
        yield from walk(child)
