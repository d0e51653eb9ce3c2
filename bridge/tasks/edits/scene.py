"""A design as a viewer takes it in: what shows, what lies on what, and what belongs together."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from bridge.design import Design, Element, Image, Raster, Shape, Text, color, render
from bridge.design.fonts import FontSet
from bridge.tasks.edits.footprints import Cells, Footprint, Grid, Rect, share

Depth = float  # an element's index in the source design; one that is put between two has a fraction
Patch = Mapping[Depth, Element | None]  # None removes

INSIDE = 0.97  # the share of a thing that makes it lie on another
_SMALLEST_TYPE = 6  # cells; about 10 px on a screenshot
_SMALLEST_AREA = 40  # cells


class Scene:
    def __init__(self, canvas: Design, grid: Grid, elements: Mapping[Depth, Element], split: str) -> None:
        self.split = split  # of the generator, for any new picture
        self.canvas, self.grid, self.fonts = canvas, grid, grid.fonts
        self.elements = dict(sorted(elements.items()))
        self.extent = canvas.width, canvas.height
        self.side = max(self.extent)
        self.page = Rect(0, 0, *self.extent)
        self.prints: dict[Depth, Footprint] = {depth: grid.footprint(one) for depth, one in self.elements.items()}
        self.seen: dict[Depth, Cells] = {}
        hidden = painted = 0
        for depth, footprint in reversed(self.prints.items()):
            self.seen[depth] = footprint.ink & ~hidden
            hidden, painted = hidden | footprint.solid, painted | footprint.ink
        self.bare = grid.whole & ~painted
        self.visible = [depth for depth in self.elements if self.seen[depth].bit_count() >= 4]

    @classmethod
    def of(cls, design: Design, fonts: FontSet, split: str = "train") -> Scene:
        return cls(design, Grid(design, fonts), dict(enumerate(design.elements)), split)

    def patched(self, patch: Patch, background: str | None = None) -> Scene:
        if not patch and not background:
            return self
        kept = {depth: one for depth, one in {**self.elements, **patch}.items() if one is not None}
        return Scene(self.canvas.but(background=background or self.canvas.background), self.grid, kept, self.split)

    def design(self, depths: Iterable[Depth] | None = None) -> Design:
        chosen = self.elements if depths is None else sorted(depths)
        return self.canvas.but(elements=tuple(self.elements[depth] for depth in chosen), assets=self.grid.uris)

    @cached_property
    def pixels(self) -> NDArray[np.int16]:
        return render.render(self.design(), self.grid.size, self.fonts)[..., :3].astype(np.int16)

    @cached_property
    def texts(self) -> dict[Depth, Text]:
        return {depth: one for depth in self.visible if isinstance(one := self.elements[depth], Text)}

    @cached_property
    def shapes(self) -> dict[Depth, Shape]:
        return {depth: one for depth in self.visible if isinstance(one := self.elements[depth], Shape)}

    @cached_property
    def pictures(self) -> dict[Depth, Image]:
        return {depth: one for depth in self.visible if isinstance(one := self.elements[depth], Image)}

    @cached_property
    def rasters(self) -> dict[Depth, Raster]:
        return {depth: one for depth in self.visible if isinstance(one := self.elements[depth], Raster)}

    def bounds(self, depth: Depth) -> Rect:
        return self.prints[depth].bounds

    def coverage(self, depth: Depth) -> float:
        """The share of the page that its bounds take."""
        return self.bounds(depth).cut(self.page).area / self.page.area

    def is_on_page(self, depth: Depth) -> bool:
        return self.bounds(depth).cut(self.page).area >= 0.995 * self.bounds(depth).area

    def overlapping(self, depth: Depth) -> list[Depth]:
        room = self.prints[depth].room
        return [one for one, other in self.prints.items() if one != depth and (room & other.room).bit_count() > 3]

    def riders(self, depth: Depth) -> list[Depth]:
        """What lies on it, or in it if it is a frame."""
        if isinstance(self.elements[depth], Text):
            return []
        room = self.prints[depth].room
        if (shape := self.shapes.get(depth)) and not shape.fill:
            room = self.grid.block(self.bounds(depth))
        return [one for one in self.visible if one > depth and share(self.prints[one].room, room) > 0.6]

    @cached_property
    def labels(self) -> dict[Depth, Depth]:
        """The one text on each button or badge."""
        found = {}
        for depth in self.shapes:
            bounds = self.bounds(depth)
            snug = [
                one
                for one in self.texts
                if one > depth
                and self.bounds(one).cut(bounds).area > max(0.06 * bounds.area, 0.9 * self.bounds(one).area)
            ]
            if len(snug) == 1 and self.coverage(depth) < 0.16 and self.riders(depth) == snug:
                found[depth] = snug[0]
        return found

    def members(self, depth: Depth) -> list[Depth]:
        return [depth, self.labels[depth]] if depth in self.labels else [depth]

    def has_double(self, depth: Depth) -> bool:
        """A shadow, a border or a tint of about its own bounds, which a viewer takes for a part of it."""
        depths, edges = self._painted_bounds
        own = self.bounds(depth)
        shared = (np.minimum(edges[:, 2:], own.high) - np.maximum(edges[:, :2], own.low)).clip(0).prod(axis=1)
        larger = np.maximum((edges[:, 2:] - edges[:, :2]).clip(0).prod(axis=1), own.area)
        return any(depths[at] not in self.members(depth) for at in np.flatnonzero(shared > 0.7 * larger))

    @cached_property
    def _painted_bounds(self) -> tuple[list[Depth], NDArray[np.float64]]:
        depths = [depth for depth, footprint in self.prints.items() if footprint.ink]
        return depths, np.array([self.bounds(depth) for depth in depths]).reshape(-1, 4)

    def stands_alone(self, depth: Depth) -> bool:
        """Whether it can be moved or removed, with its label, and leave nothing behind that belongs to it."""
        return (
            self.coverage(depth) < 0.45
            and depth not in self.labels.values()
            and (depth in self.labels or not self.riders(depth))
            and not self.has_double(depth)
        )

    def flat_ground(self, depth: Depth) -> str | None:
        """The one colour behind it, if there is one."""
        below = [one for one in self.overlapping(depth) if one < depth]
        if not below:
            return color.over(self.canvas.background)
        lies_on_it = share(self.prints[depth].room, self.prints[below[-1]].solid) > INSIDE
        return flat_color(self.elements[below[-1]]) if lies_on_it and below[-1] in self.shapes else None

    def is_plain_to_see(self, depth: Depth) -> bool:
        """Whether it is large, uncovered and distinct enough to be found on a screenshot."""
        element, ink, seen = self.elements[depth], self.prints[depth].ink, self.seen[depth]
        if isinstance(element, Text):
            if type_size(element) * self.grid.scale < _SMALLEST_TYPE or share(ink, seen) < 0.9:
                return False
        elif seen.bit_count() < _SMALLEST_AREA or share(ink, seen) < 0.3:
            return False
        around = self.grid.grown(ink, 2) & ~self.grid.grown(ink, 1)
        if not seen or isinstance(element, Image | Raster) or not around:
            return bool(seen)
        flat = flat_color(element)
        own = levels(flat) if flat else np.median(self.pixels[self.grid.flags(seen)], axis=0)
        return bool((np.abs(self.pixels[self.grid.flags(around)] - own).max(axis=1) > 14).mean() > 0.8)

    def painted_like(self, shade: str, depths: Iterable[Depth]) -> Cells:
        """Where these elements show about this colour."""
        cells = 0
        for depth in depths:
            cells |= self.seen[depth]
        return cells and cells & self.grid.cells(np.abs(self.pixels - levels(shade)).max(axis=2) < 60)


def levels(shade: str) -> NDArray[np.int16]:
    return np.array([round(255 * channel) for channel in color.to_rgba(shade)[:3]], np.int16)


def type_size(text: Text) -> float:
    return max((run.size for run in text.runs if run.text.strip()), default=0)


def paints_of(element: Element) -> list[str]:
    """Every colour that it is painted with, gradients' too."""
    if isinstance(element, Text):
        return [run.color for run in element.runs if run.text.strip()]
    if not isinstance(element, Shape):
        return []
    fill = element.fill if element.shape != "line" else None
    stroke = element.stroke.color if element.stroke and element.stroke.width else None
    return [
        shade
        for paint in (fill, stroke)
        if paint
        for shade in ([paint] if isinstance(paint, str) else [stop.color for stop in paint.stops])
    ]


def flat_color(element: Element) -> str | None:
    """Its colour, if it has one alone and is opaque."""
    shades = set(paints_of(element))
    return shade if len(shades) == 1 and element.opacity == 1 and len(shade := shades.pop()) == 7 else None
