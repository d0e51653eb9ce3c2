"""Impress's own pictures of a slide, and of single objects on it."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from .office import Office

Pixels = NDArray[np.uint8]

_OFF_THE_SLIDE = 3_000_000
_BLACK, _WHITE = 0x000000, 0xFFFFFF


def of_slide(office: Office, page: Any, size: tuple[int, int]) -> bytes:
    return _encoded(_drawn(office, page, size))


def of_objects(office: Office, document: Any, page: Any, names: list[str], size: tuple[int, int]) -> list[bytes]:
    """Each object alone on a clear slide; the name "" stands for the background. The document is spoiled."""
    shapes = [*_leaves(page.MasterPage), *_leaves(page)]
    by_name = {shape.Name: shape for shape in shapes}
    for shape in shapes:
        _set_shown(shape, False)
    made = {"": of_slide(office, page, size)} if "" in names else {}
    backdrop = _add_backdrop(document, page)
    for name in filter(None, names):
        _set_shown(by_name.get(name), True)
        backdrop.FillColor = _BLACK
        on_black = _drawn(office, page, size)
        backdrop.FillColor = _WHITE
        made[name] = _encoded(_cut_out(on_black, _drawn(office, page, size)))
        _set_shown(by_name.get(name), False)
    return [made[name] for name in names]


def _drawn(office: Office, page: Any, size: tuple[int, int]) -> Pixels:
    pixels = np.array(PIL.Image.open(io.BytesIO(office.png(page, *size))).convert("RGB"))
    if min(size) > 1:  # the last row and column lie partly off the slide
        pixels[-1] = pixels[-2]
        pixels[:, -1] = pixels[:, -2]
    return pixels


def _encoded(pixels: Pixels) -> bytes:
    PIL.Image.fromarray(pixels).save(buffer := io.BytesIO(), "PNG", compress_level=1)
    return buffer.getvalue()


def _cut_out(on_black: Pixels, on_white: Pixels) -> Pixels:
    """A slide is always exported opaque, but what shows through tells the alpha."""
    alpha = 255 - (on_white[..., 1:2].astype(np.int32) - on_black[..., 1:2]).clip(0)
    return np.dstack([(on_black * np.float32(255) / np.maximum(alpha, 1)).clip(0, 255), alpha]).astype(np.uint8)


def _add_backdrop(document: Any, page: Any) -> Any:
    """A shape, since another background would change the colour of automatic text."""
    backdrop = document.createInstance("com.sun.star.drawing.RectangleShape")
    page.MasterPage.add(backdrop)
    position, size = backdrop.Position, backdrop.Size
    position.X, position.Y, size.Width, size.Height = -page.Width, -page.Height, 3 * page.Width, 3 * page.Height
    backdrop.Position, backdrop.Size, backdrop.ZOrder = position, size, 0
    backdrop.FillStyle, backdrop.FillTransparence, backdrop.Shadow = "SOLID", 0, False
    page.IsBackgroundObjectsVisible = True
    return backdrop


def _leaves(shapes: Any) -> Iterator[Any]:
    for index in range(shapes.Count):
        shape = shapes.getByIndex(index)
        if shape.ShapeType == "com.sun.star.drawing.GroupShape":
            yield from _leaves(shape)
        else:
            yield shape


def _set_shown(shape: Any, shown: bool) -> None:
    if hasattr(shape, "Visible"):
        shape.Visible = shown
    elif shape is not None:  # a table cannot be hidden
        position = shape.Position
        position.X += -_OFF_THE_SLIDE if shown else _OFF_THE_SLIDE
        shape.Position = position
