"""A section whose items are placed by hand, as when a screenshot is rebuilt."""

from __future__ import annotations

import numpy as np
import PIL.Image
from scipy import ndimage

from bridge.crew.flattening import flattened
from bridge.crew.layers import Board, Figure, Layer, Picture, Words
from bridge.crew.layout.icons import icon
from bridge.crew.layout.pictures import Supply, encoded
from bridge.crew.layout.theme import Theme
from bridge.crew.spec import BadSpec, Item, Section
from bridge.design import render
from bridge.design.assets import Pixels

_AROUND_LETTERS_PX = 3


def words_of(theme: Theme, item: Item) -> Words:
    x, y, width, _ = item.box
    words = theme.words(item.text or "", ink=theme.ink(item.color) if item.color else None, across="fix")
    words.font, words.size, words.weight = item.font or words.font, item.size, item.weight
    words.x, words.y, words.width, words.line_height, words.align = x, y, width, item.line_height, item.align
    return words


def _layer(theme: Theme, item: Item) -> Layer:
    if item.type == "text":
        return words_of(theme, item)
    x, y, width, height = item.box
    if item.type == "icon":
        drawn = icon(item.icon or "", min(width, height), theme.ink(item.color) if item.color else theme.text)
        drawn.x, drawn.y = x, y
        return drawn
    fill, stroke = (theme.ink(paint) if paint else None for paint in (item.fill, item.stroke))
    return Figure(
        name="Ellipse" if item.type == "ellipse" else "Rectangle", kind="ellipse" if item.type == "ellipse" else "rect",
        x=x, y=y, width=width, height=height, fill=fill, stroke=stroke, radius=item.radius,
    )  # fmt: skip


def region(pixels: Pixels, box: tuple[float, float, float, float]) -> tuple[slice, slice]:
    """The rows and columns of a box, as far as they exist."""
    x, y, width, height = box
    ends = ((y, y + height, pixels.shape[0]), (x, x + width, pixels.shape[1]))
    rows, columns = (slice(*(min(size, max(0, round(end))) for end in (low, high))) for low, high, size in ends)
    return rows, columns


def _cutout(theme: Theme, screenshot: Pixels, item: Item, above: list[Item]) -> Picture:
    """Without what is drawn over it, which would otherwise stay behind when a person moves that."""
    rows, columns = region(screenshot, item.box)
    if not (part := screenshot[rows, columns, :3]).size:
        raise BadSpec(f"the cutout at {list(item.box)} lies outside the screenshot")
    height, width = part.shape[:2]
    layers = [_layer(theme, one) for one in above if one.type in ("text", "rect", "ellipse")]
    design = flattened(Board(name="", width=screenshot.shape[1], height=screenshot.shape[0], children=layers))
    on_black, on_white = (render.render(design.but(background=ground))[rows, columns] for ground in ("#000", "#fff"))
    covered = (on_white.astype(int) - on_black)[..., :3].max(axis=2) < 64
    if (covered := ndimage.binary_dilation(covered, iterations=_AROUND_LETTERS_PX)).any() and not covered.all():
        nearest = ndimage.distance_transform_edt(covered, return_distances=False, return_indices=True)
        part = np.where(covered[..., None], ndimage.gaussian_filter(part[tuple(nearest)], (2, 2, 0)), part)
    data, box = encoded(PIL.Image.fromarray(part)), {"x": columns.start, "y": rows.start}
    return Picture(name="Picture", data=data, width=width, height=height, radius=item.radius, **box)


def free_section(theme: Theme, supply: Supply, section: Section) -> Board:
    layers: list[Layer] = []
    for number, item in enumerate(section.items):
        if item.type != "cutout":
            layers.append(_layer(theme, item))
        elif supply.screenshot is None:
            raise BadSpec("a cutout needs a screenshot, and this run has none")
        else:
            layers.append(_cutout(theme, supply.screenshot, item, section.items[number + 1 :]))
        layers[-1].link = item.to
    return Board(name=section.name or "Content", across="fill", height=section.height or 0, children=layers)
