"""A design in the making. It refuses whatever would leave a text hidden, crowded or off the canvas."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bridge.design import Element, Gradient, Image, Shape, Stop, Stroke, Text
from bridge.design.model import Crop
from bridge.tasks.generated.palettes import BLACK, WHITE, mix
from bridge.tasks.generated.plane import Area, Point, share_covered, turned

Fill = str | tuple[str, str]  # two colours make a gradient

_NONE, _ALL = 0.002, 0.998
_KAPPA = 0.5523


class DoesNotFit(Exception):
    """This copy cannot be set in this layout."""


@dataclass(frozen=True)
class _Layer:
    outline: list[Point]
    colors: tuple[str, ...]  # the extremes of what it paints
    opacity: float


def _clip(width: float, height: float, top: float, bottom: float) -> str:
    """A box with these radii at its upper and lower corners."""
    t, b, w, h = top * (1 - _KAPPA), bottom * (1 - _KAPPA), width, height
    corners = (
        (top, (0, top), (0, t), (t, 0), (top, 0)),
        (top, (w - top, 0), (w - t, 0), (w, t), (w, top)),
        (bottom, (w, h - bottom), (w, h - b), (w - b, h), (w - bottom, h)),
        (bottom, (bottom, h), (b, h), (0, h - b), (0, h - bottom)),
    )
    data, last = "", None
    for radius, *points in corners:
        start, *curve = (f"{round(x, 2):g},{round(y, 2):g}" for x, y in points)
        data += (f"{'L' if last else 'M'}{start} " if start != last else "") + (
            f"C{' '.join(curve)} " if radius else ""
        )
        last = curve[-1]
    return data + "Z"


class Sheet:
    """Places are given as for left-to-right copy. A mirrored sheet turns them round."""

    def __init__(self, width: int, height: int, background: str, mirrored: bool) -> None:
        self.page, self.background, self.mirrored = Area(0, 0, width, height), background, mirrored
        self.elements: list[Element] = []
        self._layers: list[_Layer] = []
        self._text_boxes: list[list[Point]] = []
        self._inked: list[list[Point]] = []

    def behind(self, outline: Sequence[Point]) -> list[str]:
        """The extremes of all that can show within a convex outline. A picture may hold any colour."""
        colors = [self.background]
        for layer in self._layers:
            if (share := share_covered(outline, layer.outline)) > _NONE:
                painted = [mix(below, color, layer.opacity) for below in colors for color in layer.colors]
                colors = list(dict.fromkeys(painted if share > _ALL else colors + painted))
        return colors

    def rect(self, area: Area, fill: Fill, radius: float = 0, rotation: int = 0, opacity: float = 1) -> None:
        radius = int(min(radius, area.side / 2))
        self._shape(area, area.rounded(radius), fill, rotation, opacity, radius=radius)

    def disc(self, area: Area, fill: Fill, opacity: float = 1) -> None:
        self._shape(area, area.rounded(area.width / 2, area.height / 2), fill, 0, opacity, shape="ellipse")

    def polygon(self, points: Sequence[Point], fill: Fill) -> None:
        points = [(round(x), round(y)) for x, y in points]
        xs, ys = zip(*points, strict=True)
        area = Area(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))
        data = " L".join(f"{area.right - x if self.mirrored else x - area.x},{y - area.y}" for x, y in points)
        self._shape(area, points, fill, 0, 1, shape="path", path=f"M{data} Z")

    def frame(self, area: Area, color: str, width: float, radius: float = 0, oval: bool = False) -> None:
        """An outline without a fill."""
        width, radius = max(2, round(width)), int(min(radius, area.side / 2))
        rx, ry = (area.width / 2, area.height / 2) if oval else (radius, radius)
        outer, inner = (
            area.inset(by).rounded(max(0, rx - by) if rx else 0, max(0, ry - by)) for by in (-width / 2, width / 2)
        )
        self._cover([*outer, outer[0], inner[0], *reversed(inner)], (color,), 1)
        stroke = Stroke(color=color, width=width)
        self.elements.append(
            Shape(**self._box(area), shape="ellipse" if oval else "rect", radius=radius, stroke=stroke)
        )

    def image(self, area: Area, asset: str, crop: Crop | None, radii: tuple[float, float], rotation: int) -> None:
        box = self._box(area, rotation)
        top, bottom = (min(radius, box["width"] / 2, box["height"] / 2) for radius in radii)
        clip = _clip(box["width"], box["height"], top, bottom) if top or bottom else None
        self._cover(turned(area.rounded(min(top, bottom)), area.centre, rotation), (BLACK, WHITE), 1)
        self.elements.append(Image(**box, asset=asset, crop=crop, clip=clip))

    def text(self, area: Area, inked: list[Point], rotation: int, align: str, **fields: Any) -> None:
        """`inked` is the outline of the letters, already turned."""
        box = turned(area.inset(0.6).corners(), area.centre, rotation)
        if share_covered(box, self.page.corners()) < _ALL or share_covered(inked, self.page.corners()) < _ALL:
            raise DoesNotFit("a text reaches off the canvas")
        if any(share_covered(box, other) for other in self._text_boxes):
            raise DoesNotFit("two texts overlap")
        self._text_boxes.append(box)
        self._inked.append(inked)
        side = {"left": "right", "right": "left"}.get(align, align) if self.mirrored else align
        self.elements.append(Text.model_validate(self._box(area, rotation) | fields | {"align": side}))

    def _shape(
        self, area: Area, outline: Sequence[Point], fill: Fill, rotation: int, opacity: float, **fields: Any
    ) -> None:
        self._cover(turned(outline, area.centre, rotation), (fill,) if isinstance(fill, str) else fill, opacity)
        paint: str | Gradient
        if isinstance(fill, str):
            paint = fill
        else:
            stops = Stop(offset=0, color=fill[0]), Stop(offset=1, color=fill[1])
            start, end = ((0.5, 0), (0.5, 1)) if area.height >= area.width else ((0, 0.5), (1, 0.5))
            paint = Gradient(start=start, end=end, stops=stops)
        self.elements.append(Shape(**self._box(area, rotation), fill=paint, opacity=opacity, **fields))

    def _cover(self, outline: list[Point], colors: tuple[str, ...], opacity: float) -> None:
        if any(share_covered(inked, outline) > _NONE for inked in self._inked):
            raise DoesNotFit("something covers a text")
        self._layers.append(_Layer(outline, colors, opacity))

    def _box(self, area: Area, rotation: int = 0) -> dict[str, Any]:
        """In whole pixels, as a person would type them."""
        if area.side < 1:
            raise DoesNotFit("no room is left for an element")
        x, y, width, height = round(area.x), round(area.y), round(area.width), round(area.height)
        if self.mirrored:
            x, rotation = round(self.page.width) - x - width, -rotation
        return {"x": x, "y": y, "width": width, "height": height, "rotation": rotation}
