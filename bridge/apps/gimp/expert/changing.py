"""Makes the layer of one element into that of another, without painting it again."""

from __future__ import annotations

import numpy as np
from fontTools.misc.transform import Transform

from bridge.apps.gimp.expert.layers import Layers, whole_pixels
from bridge.apps.gimp.expert.retyping import Retyper
from bridge.apps.gui_expert import outlines
from bridge.apps.gui_expert.changes import STYLE_FIELDS, Change
from bridge.design import Element, Image, Shape, Text, color, geometry, layout, paths, render
from bridge.design.fonts import FontSet
from bridge.design.model import Box

_MOST_ENLARGED = 2  # beyond it, a layer's pixels are too blurred
_COMPARED_PX = 700
_WRONG_LEVELS = 160


def one_colour(shape: Shape) -> str | None:
    stroke = shape.stroke.color if shape.stroke and shape.stroke.width else None
    paints = {paint for paint in (shape.fill if shape.shape != "line" else None, stroke) if paint}
    return only if len(paints) == 1 and isinstance(only := paints.pop(), str) else None


def _frame(element: Element, fonts: FontSet) -> Transform:
    """To the canvas, from a frame in which the element's content does not depend on its box."""
    frame = geometry.placement(element)
    if isinstance(element, Text):
        return frame.translate(*layout.ink_bounds(element, fonts)[:2])
    if isinstance(element, Image):
        x, y, width, height = outlines.whole_picture(element)
        return frame.translate(x, y).scale(width, height)
    return frame.transform(geometry.unit_frame(element))


def _silhouette(element: Element) -> Element:
    if isinstance(element, Text):
        return element.but(opacity=1, runs=tuple(run.but(color="#000000") for run in element.runs))
    if isinstance(element, Shape):
        stroke = element.stroke and element.stroke.but(color="#000000")
        return element.but(opacity=1, fill=element.fill and "#000000", stroke=stroke)
    return Shape(**element.model_dump(include=set(Box.model_fields) - {"opacity"}), fill="#000000")


class LayerChanger:
    def __init__(self, layers: Layers, retyper: Retyper, fonts: FontSet) -> None:
        self._layers, self._retyper, self._fonts = layers, retyper, fonts

    async def change(self, change: Change) -> bool:
        """Of the active layer. False, with nothing done, if the element must be made again."""
        old, new, fields, layers = change.old, change.new, change.fields, self._layers
        transform = _frame(new, self._fonts).transform(_frame(old, self._fonts).inverse())
        is_cropped = "crop" in fields and not new.rotation
        if isinstance(old, Text) and isinstance(new, Text):
            if fields & {*STYLE_FIELDS, "words"} or not self._becomes(old, new, transform, False):
                return await self._retyper.change(old, new, change)
        elif fields & {"picture", "blend"} or not self._becomes(old, new, transform, is_cropped):
            return False
        opacity = layers.active.opacity * new.opacity / old.opacity
        if isinstance(old, Shape) and isinstance(new, Shape) and _paints(old) != _paints(new):
            before, after = one_colour(old), one_colour(new)
            if not (before and after and color.alpha_of(before)):
                return False
            if (opacity := opacity * color.alpha_of(after) / color.alpha_of(before)) > 1.001:
                return False
            if before[:7] != after[:7]:
                await layers.fill_with(after)
        await layers.place(Box(**geometry.box_under(transform, layers.active.rect), opacity=min(1, opacity)))
        if is_cropped:
            await layers.crop(whole_pixels(new.x, new.y, new.width, new.height))
        return True

    def _becomes(self, old: Element, new: Element, transform: Transform, is_cropped: bool) -> bool:
        """Whether the transform gives the old element the new one's outline."""
        if geometry.is_skewed(transform) or max(geometry.scales(transform)) > _MOST_ENLARGED:
            return False
        moved = paths.transformed(paths.rect(*render.canvas_ink(old, self._fonts)), transform)
        moved.addPath(paths.rect(*render.canvas_ink(new, self._fonts)))
        x, y, width, height = paths.bounds(moved)
        zoom = min(1, _COMPARED_PX / max(width, height, 1))
        view, size = Transform().scale(zoom).translate(-x, -y), (int(width * zoom) + 1, int(height * zoom) + 1)

        def drawn(element: Element, frame: Transform) -> np.typing.NDArray[np.int16]:
            return render.sprite(_silhouette(element), {}, self._fonts, frame, size)[..., 3].astype(np.int16)

        shown, wanted = drawn(old, view.transform(transform)), drawn(new, view)
        if is_cropped:
            shown = np.minimum(shown, drawn(new.but(clip=None), view))
        return bool(np.abs(shown - wanted).max() <= _WRONG_LEVELS)


def _paints(shape: Shape) -> tuple[object, object]:
    return shape.fill, shape.stroke and shape.stroke.color
