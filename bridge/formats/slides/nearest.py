"""The limits of what a person can make in Impress, and the closest design within them.

A limit changes the look, and so lowers a task's ceiling. Shapes have none: the writer builds any of them in parts.
"""

from __future__ import annotations

from collections.abc import Iterator

from bridge.design import Design, Element, Image, Raster, Shape, Text, geometry, layout, paths
from bridge.design.fonts import FontSet
from bridge.formats import pieces
from bridge.formats.slides import picture_parts, shape_parts, text_parts
from bridge.formats.slides.shape_writer import is_native

BLENDS = "Impress has no blend modes"
TURNED_OUTLINE = "Impress cannot cut a turned or mirrored picture to an outline"
MIRRORED_TEXT = "Impress cannot mirror live text"
CLIPPED_TEXT = "Impress cannot clip live text"
SPACED_SYLLABLES = "Impress spaces letters apart within a syllable"
SPACED_TRANSLUCENT = "Impress cuts joined letters short when they are spaced and translucent"
SEVERAL_OBJECTS = "Impress needs several objects for some shapes, and this reward version wants one"


def nearest(design: Design, fonts: FontSet, in_parts: bool = True) -> tuple[list[Design], tuple[str, ...]]:
    """Text that cannot be both live and right is tried both ways. Without `in_parts`, each element stays one object."""
    ways, causes = [], set[str]()
    for as_curves in (False, True):
        finder = _Finder(design, fonts, in_parts, as_curves)
        for element in design.elements:
            finder.made += list(finder.closest_to(element))
        ways.append(design.but(elements=tuple(finder.made)))
        causes |= finder.causes
        if not (in_parts and causes & {MIRRORED_TEXT, CLIPPED_TEXT}):
            break
    return ways, tuple(sorted(causes))


def within_limits(design: Design, fonts: FontSet) -> Iterator[list[Element]]:
    """What stands for each element: itself, unless it cannot be written at all. What `nearest` gave stays as it is."""
    finder = _Finder(design, fonts, in_parts=True, as_curves=False)
    for element in design.elements:
        if isinstance(element, Text):
            writable = not element.clip and element.flip_x == element.flip_y
        else:
            writable = not element.clip or picture_parts.is_upright(element)
        parts = [element] if writable else list(finder.closest_to(element))
        finder.made += parts
        yield parts


class _Finder:
    def __init__(self, design: Design, fonts: FontSet, in_parts: bool, as_curves: bool) -> None:
        self.design, self.fonts, self.in_parts, self.as_curves = design, fonts, in_parts, as_curves
        self.made: list[Element] = []
        self.causes: set[str] = set()

    def closest_to(self, element: Element) -> Iterator[Element]:
        if isinstance(element, Text):
            yield from self._text(element)
        elif not isinstance(element, Shape):
            yield from self._picture(element)
        elif self.in_parts or is_native(element):
            yield element
        else:
            self.causes.add(SEVERAL_OBJECTS)
            yield from shape_parts.as_one(element)

    def _below(self) -> Design:
        return self.design.but(elements=tuple(self.made))

    def _picture(self, picture: Image | Raster) -> Iterator[Element]:
        if isinstance(picture, Raster) and picture.blend != "normal":
            self.causes.add(BLENDS)
            picture = picture.but(blend="normal")
        if not picture.clip or picture_parts.is_upright(picture):
            yield picture
        elif (cropped := picture_parts.cropped(picture)) and cropped.clip:
            if self.in_parts and (exact := picture_parts.covered(cropped, self._below(), self.fonts)):
                yield from exact
                return
            self.causes.add(TURNED_OUTLINE)
            yield from picture_parts.strips(cropped) if self.in_parts else [cropped.but(clip=None)]
        elif cropped:
            yield cropped

    def _text(self, text: Text) -> Iterator[Element]:
        if text.clip:
            try:
                shown = geometry.clipped(
                    text.but(clip=None), geometry.canvas_clip(text), layout.ink_bounds(text, self.fonts)
                )
            except paths.TooIntricate:
                shown = text
            if shown is None:
                return
            self.causes.update([CLIPPED_TEXT] if shown.clip else [])
            text = text if shown.clip else text.but(clip=None)
        if self.as_curves and (text.clip or text.flip_x != text.flip_y):
            yield from text_parts.curves(text, self.fonts)
            return
        text = text.but(clip=None)
        if text.flip_x != text.flip_y:
            self.causes.add(MIRRORED_TEXT)
            text = text_parts.unmirrored(text, self.fonts)
        if not self.in_parts:  # a way round how Impress draws the text would count as a mistake
            yield text
            return
        below = self._below()
        if text_parts.is_cut_short(text, self.fonts):
            self.causes.add(SPACED_TRANSLUCENT)
            text = text_parts.opaque(text, text_parts.backdrop_of(text, below, self.fonts))
        text = text_parts.without_fringe(text, below, self.fonts)
        if torn := any(map(pieces.has_spaced_marks, text.runs)):
            self.causes.add(SPACED_SYLLABLES)
        if torn or text_parts.is_reordered(text, self.fonts):
            yield from pieces.in_boxes(text, self.fonts)
        else:
            yield text
