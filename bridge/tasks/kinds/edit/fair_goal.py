"""Where an instruction is loose about shapes, pictures or the background: the fair goal nearest to a submission."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from fontTools.misc.transform import Transform
from scipy import ndimage

from bridge.design import Design, Element, Shape, Text, color, paths, render
from bridge.design.assets import Pixels
from bridge.design.color_names import fairly_called
from bridge.design.fonts import FontSet
from bridge.scoring.look.grid import Mask, apart
from bridge.tasks.edit import BACKGROUND, Edit, Leeway
from bridge.tasks.kinds.edit.text_marks import beyond

_PIXELS = 800**2
_MOST_TRIED = 24  # of the elements that a submission has changed


@dataclass(frozen=True)
class _Sight:
    """One element, drawn alone. It is the same for a shape and for the pixels that GIMP holds in its place."""

    centre: complex
    extent: complex
    color: str

    def cost(self, wanted: _Sight, leeway: Leeway, side: float) -> float:
        """How badly it stands for the goal's element."""
        across, down = math.log(self.extent.real / wanted.extent.real), math.log(self.extent.imag / wanted.extent.imag)
        size = beyond((across + down) / 2, *np.log(leeway.scale or (1, 1)))
        colors = (255 * np.array(color.to_rgba(one.color)) for one in (self, wanted))
        hue = 0 if leeway.color and fairly_called(self.color, leeway.color) else float(apart(*colors)) / 60
        return 2 * abs(across - down) + abs(size) + hue + abs(self.centre - wanted.centre) / side / 2


class FairGoals:
    def __init__(self, edit: Edit, goal: Design, origins: dict[int, int], fonts: FontSet) -> None:
        self._start, self._goal, self._origins, self._fonts = edit.start, goal, origins, fonts
        self._held = set((edit.held or edit.start).elements)
        self._leeway = edit.leeway
        self._size = render.pixel_size(goal, min(2, math.sqrt(_PIXELS / (goal.width * goal.height))))

    def nearest(self, submission: Design) -> tuple[Design, tuple[Leeway, ...]]:
        """With the leeway that is left for its texts. The submission has the goal's canvas, or its aspect ratio."""
        goal, left = self._goal, {one.element: one for one in self._leeway if self._is_text(one.element)}
        if not (loose := [one for one in self._leeway if one.element not in left]):
            return goal, self._leeway
        changed = [one for one in submission.elements if not isinstance(one, Text) and one not in self._held]
        sights = [sight for one in changed[-_MOST_TRIED:] if (sight := self._sight(one, submission))]
        picture = render.render(submission, self._size, self._fonts)
        for leeway in loose:
            found = None
            if leeway.element != BACKGROUND and (wanted := self._sight(goal.elements[leeway.element], goal)):
                side = math.sqrt(goal.width * goal.height)
                found = min(sights, key=lambda one: one.cost(wanted, leeway, side), default=None)
                if found and (leeway.scale or leeway.centre):
                    sights.remove(found)
                    goal = self._placed(goal, leeway, wanted, found, left)
            if leeway.color:
                goal = self._colored(goal, leeway, picture, found)
        return goal, tuple(left.values())

    def _is_text(self, index: int) -> bool:
        return index != BACKGROUND and isinstance(self._goal.elements[index], Text)

    def _sight(self, element: Element, design: Design) -> _Sight | None:
        view = Transform().scale(self._size[0] / design.width, self._size[1] / design.height)
        pixels = render.sprite(element, design.assets, self._fonts, view, self._size)
        if not (most := int(pixels[..., 3].max())):
            return None
        (left, right), (top, bottom) = (_ends(pixels[..., 3].max(axis=axis) / most) for axis in (0, 1))
        solid = pixels[pixels[..., 3] == most]
        unit = self._goal.width / self._size[0]
        centre, extent = complex(left + right, top + bottom) / 2, complex(right - left, bottom - top)
        return _Sight(centre * unit, extent * unit, _typical(solid[:: len(solid) // 2000 + 1] * (255 / most)))

    def _placed(self, goal: Design, leeway: Leeway, wanted: _Sight, found: _Sight, texts: dict[int, Leeway]) -> Design:
        zoom = math.sqrt(found.extent.real * found.extent.imag / (wanted.extent.real * wanted.extent.imag))
        zoom = float(np.clip(zoom, *(leeway.scale or (1, 1))))
        corners = [wanted.centre]
        if leeway.centre:
            corners += [complex(*leeway.centre[:2]), complex(*leeway.centre[2:])]
        elif leeway.element in self._origins:  # it may have grown from any side
            old = self._sight(self._start.elements[self._origins[leeway.element]], self._start) or wanted
            corners += [old.centre + way * (zoom * wanted.extent - old.extent) / 2 for way in (-1, 1)]
        astray = (
            beyond(found.centre.real, *(one.real for one in corners)),
            beyond(found.centre.imag, *(one.imag for one in corners)),
        )
        shift, elements = found.centre - complex(*astray) - wanted.centre, list(goal.elements)
        elements[leeway.element] = _moved(elements[leeway.element], wanted.centre, zoom, shift)
        for index in self._labels(goal, leeway.element, wanted, texts) if leeway.centre else ():
            elements[index] = _moved(elements[index], wanted.centre, 1, shift)
            texts[index] = texts[index].but(centre=None)  # wherever its shape went, it belongs on it
        return goal.but(elements=tuple(elements))

    def _labels(self, goal: Design, owner: int, wanted: _Sight, texts: dict[int, Leeway]) -> Iterator[int]:
        for index, leeway in list(texts.items()):
            x, y, width, height = render.canvas_ink(goal.elements[index], self._fonts)
            offset = complex(x + width / 2, y + height / 2) - wanted.centre
            on_it = abs(offset.real) < wanted.extent.real / 2 and abs(offset.imag) < wanted.extent.imag / 2
            if index > owner and leeway.centre and on_it:
                yield index

    def _colored(self, goal: Design, leeway: Leeway, picture: Pixels, found: _Sight | None) -> Design:
        """The colour that shows there comes first, as it does not depend on how the submission was built."""
        assert leeway.color
        dark, light = (
            render.render(_painted(goal, leeway.element, shade), self._size, self._fonts)[..., 1]
            for shade in ("#000000", "#ffffff")
        )
        bare: Mask = ndimage.binary_erosion(light.astype(int) - dark > 250)
        tried = [_typical(picture[bare][:: int(bare.sum()) // 2000 + 1])] if bare.any() else []
        tried += [found.color] if found and not tried else []
        fair = [one for one in tried if fairly_called(one, leeway.color)]
        return _painted(goal, leeway.element, fair[0]) if fair else goal


def _ends(cover: Pixels) -> tuple[float, float]:
    """Where a row of coverage begins and ends, to a fraction of a pixel."""
    first, last = np.flatnonzero(cover > 0.1)[[0, -1]]
    return (first, first + 1) if first == last else (first + 1 - cover[first], last + cover[last])


def _typical(pixels: Sequence[Pixels] | Pixels) -> str:
    return color.to_hex(*np.median(np.asarray(pixels)[:, :3], axis=0).clip(0, 255) / 255)


def _moved(element: Element, about: complex, zoom: float, shift: complex) -> Element:
    width, height = element.width * zoom, element.height * zoom
    centre = about + shift + zoom * (complex(element.x + element.width / 2, element.y + element.height / 2) - about)
    moved = element.but(x=centre.real - width / 2, y=centre.imag - height / 2, width=width, height=height)
    if element.clip:
        moved = moved.but(clip=paths.to_data(paths.transformed(paths.parse(element.clip), Transform().scale(zoom))))
    return moved.but(radius=element.radius * zoom) if isinstance(element, Shape) else moved


def _painted(goal: Design, index: int, shade: str) -> Design:
    if index == BACKGROUND:
        return goal.but(background=shade)
    if not isinstance(shape := goal.elements[index], Shape):
        return goal
    if shape.fill and shape.shape != "line":
        shape = shape.but(fill=color.faded(shade, color.alpha_of(shape.fill) if isinstance(shape.fill, str) else 1))
    elif shape.stroke:
        shape = shape.but(stroke=shape.stroke.but(color=shade))
    return goal.but(elements=(*goal.elements[:index], shape, *goal.elements[index + 1 :]))
