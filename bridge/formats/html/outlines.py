"""A box's edges, its rounded corners and its clip path."""

from __future__ import annotations

import math
from dataclasses import dataclass

import skia
from fontTools.misc.transform import Transform

from bridge.design import paths
from bridge.design.paths import Bounds
from bridge.formats.context import NeedsPixels
from bridge.formats.html.snapshot import CORNERS, SIDES, Node
from bridge.formats.html.values import function, length, split

Radii = tuple[tuple[float, float], ...]  # across and down, clockwise from the top left
_SQUARE: Radii = ((0, 0),) * 4
_BEND = 1 - 0.5522847498


@dataclass(frozen=True)
class Rounded:
    box: Bounds
    radii: Radii = _SQUARE

    @classmethod
    def fitting(cls, box: Bounds, radii: list[tuple[float, float]]) -> Rounded:
        """Corners that would overlap all shrink alike."""
        (a, b, c, d), (_, _, width, height) = radii, box
        sums = ((width, a[0] + b[0]), (width, d[0] + c[0]), (height, a[1] + d[1]), (height, b[1] + c[1]))
        scale = min([1, *(side / both for side, both in sums if both)])
        return cls(box, tuple((x * scale, y * scale) if x and y else (0, 0) for x, y in radii))

    def inset(self, top: float, right: float, bottom: float, left: float) -> Rounded:
        """Outwards too, where a square corner stays square."""
        x, y, width, height = self.box
        box = x + left, y + top, max(0, width - left - right), max(0, height - top - bottom)
        by = ((left, top), (right, top), (right, bottom), (left, bottom))
        radii = [
            (max(0, rx - dx), max(0, ry - dy)) if rx else (0, 0)
            for (rx, ry), (dx, dy) in zip(self.radii, by, strict=True)
        ]
        return Rounded.fitting(box, radii)

    @property
    def is_empty(self) -> bool:
        return min(self.box[2:]) <= 0

    @property
    def radius(self) -> float | None:
        """If all its corners are alike and circular."""
        sizes = [size for corner in self.radii for size in corner]
        return sizes[0] if max(sizes) - min(sizes) < 0.02 else None

    @property
    def is_ellipse(self) -> bool:
        return all(abs(2 * rx - self.box[2]) + abs(2 * ry - self.box[3]) < 0.05 for rx, ry in self.radii)

    @property
    def path(self) -> skia.Path:
        if self.radii == _SQUARE:
            return paths.rect(*self.box)
        (left, top, width, height), (a, b, c, d) = self.box, self.radii
        right, bottom, path = left + width, top + height, skia.Path().moveTo(left + a[0], top)
        for start, corner, end in (
            ((right - b[0], top), (right, top), (right, top + b[1])),
            ((right, bottom - c[1]), (right, bottom), (right - c[0], bottom)),
            ((left + d[0], bottom), (left, bottom), (left, bottom - d[1])),
            ((left, top + a[1]), (left, top), (left + a[0], top)),
        ):
            path.lineTo(*start)
            if start != end:
                handles = [
                    corner[axis] + (point[axis] - corner[axis]) * _BEND for point in (start, end) for axis in (0, 1)
                ]
                path.cubicTo(*handles, *end)
        return path.close()


def border_widths(node: Node) -> list[float]:
    return [length(node.style[f"border-{side}-width"]) for side in SIDES]


def edge(node: Node, which: str = "border-box") -> Rounded:
    radii = []
    for corner in CORNERS:
        across, *down = split(node.style[f"border-{corner}-radius"], " ")
        radii.append((length(across, node.box[2]), length((down or [across])[0], node.box[3])))
    found = Rounded.fitting(node.box, radii)
    if which in ("padding-box", "content-box"):
        found = found.inset(*border_widths(node))
    if which == "content-box":
        found = found.inset(*(length(node.style[f"padding-{side}"], node.box[2]) for side in SIDES))
    return found


def four(values: list[str]) -> list[str]:
    """As CSS repeats the values of a shorthand."""
    return [values[index] for index in {1: (0, 0, 0, 0), 2: (0, 1, 0, 1), 3: (0, 1, 2, 1)}.get(len(values), range(4))]


def inset_of(arguments: str, box: Bounds) -> Rounded:
    sides, _, rounding = arguments.partition(" round ")
    by = (length(side, box[3 - at % 2]) for at, side in enumerate(four(split(sides, " "))))
    across, _, down = (rounding or "0px").partition(" / ")
    pairs = zip(four(split(across, " ")), four(split(down or across, " ")), strict=True)
    return Rounded.fitting(Rounded(box).inset(*by).box, [(length(x, box[2]), length(y, box[3])) for x, y in pairs])


def clip_path(node: Node) -> skia.Path | None:
    if (value := node.style["clip-path"]) == "none":
        return None
    (name, arguments), (x, y, width, height) = function(value), node.box
    if not value.endswith(")") or "evenodd" in arguments:
        raise NeedsPixels("a clip path")
    if name == "inset":
        return inset_of(arguments, node.box).path
    if name == "path":
        return paths.transformed(paths.parse(arguments.strip('"')), Transform().translate(x, y))
    if name == "polygon":
        points = [split(point, " ") for point in split(arguments) if point != "nonzero"]
        return paths.polygon([(x + length(across, width), y + length(down, height)) for across, down in points])
    if name not in ("circle", "ellipse"):
        raise NeedsPixels("a clip path")
    sizes, _, centre = f" {arguments}".partition(" at ")
    cx, cy = (length(part, side) for part, side in zip(split(centre or "50% 50%", " "), (width, height), strict=True))
    nearest = min(cx, width - cx), min(cy, height - cy)
    if name == "circle":
        rx = ry = length(sizes.strip(), math.hypot(width, height) / math.sqrt(2)) if sizes.strip() else min(nearest)
    else:
        rx, ry = map(length, split(sizes, " "), (width, height)) if sizes.strip() else nearest
    return paths.ellipse(x + cx - rx, y + cy - ry, 2 * rx, 2 * ry)


def own_transform(node: Node) -> Transform:
    """About its origin, in the page's coordinates before any transform."""
    style, (x, y, width, height), made = node.style, node.box, Transform()
    if style["translate"] != "none":
        made = made.translate(*map(length, [*split(style["translate"], " "), "0"], (width, height)))
    if " " in style["rotate"] or style["transform"].startswith("matrix3d"):
        raise NeedsPixels("a transform in three dimensions")
    if style["rotate"] != "none":
        made = made.rotate(math.radians(length(style["rotate"])))
    if style["scale"] != "none":
        made = made.scale(*map(float, style["scale"].split()[:2]))
    if style["transform"] != "none":
        made = made.transform(tuple(map(float, split(function(style["transform"])[1]))))
    dx, dy = map(length, style["transform-origin"].split()[:2])
    return Transform().translate(x + dx, y + dy).transform(made).translate(-x - dx, -y - dy)


def is_transformed(node: Node) -> bool:
    applies = node.style and node.tag != "#text" and (node.style["display"] != "inline" or node.tag in ("img", "svg"))
    return bool(applies and any(node.style[name] != "none" for name in ("transform", "translate", "rotate", "scale")))
