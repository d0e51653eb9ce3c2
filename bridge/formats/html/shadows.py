"""Shadows. A sharp one is a shape or a text, and a soft one is pixels, drawn here to spare a screenshot of each."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import skia

from bridge.design import Element, Raster, Text, assets, color, layout, paths, render
from bridge.design.fonts import FontSet
from bridge.design.geometry import placement
from bridge.formats.html import values
from bridge.formats.html.boxes import of_path, placed, shape_of
from bridge.formats.html.outlines import edge
from bridge.formats.html.snapshot import Node

_MOST_PIXELS = 400_000  # of one shadow, which is smooth enough to be stretched
AddAsset = Callable[[bytes], str]


@dataclass(frozen=True)
class _Shadow:
    color: str
    x: float
    y: float
    blur: float
    spread: float
    inset: bool


def _parsed(value: str) -> Iterator[_Shadow]:
    """The lowest first."""
    for one in reversed(values.split(value)) if value != "none" else ():
        shade, *sizes = values.split(one.removesuffix(" inset"), " ")
        if paint := values.paint(shade):
            x, y, blur, spread = map(values.length, [*sizes, "0"][:4])
            yield _Shadow(paint, x, y, blur, spread, one.endswith("inset"))


def _soft(shadow: _Shadow, cast: skia.Path, within: skia.Path | None, but: skia.Path | None, add: AddAsset) -> Raster:
    reach = 0 if within else 1.5 * shadow.blur
    x, y, width, height = paths.bounds(within or cast)
    box = x - reach, y - reach, max(1, width + 2 * reach), max(1, height + 2 * reach)
    scale = min(1, math.sqrt(_MOST_PIXELS / (box[2] * box[3])))
    size = math.ceil(box[2] * scale), math.ceil(box[3] * scale)

    def paint(canvas: skia.Canvas) -> None:
        canvas.scale(size[0] / box[2], size[1] / box[3])
        canvas.translate(-box[0], -box[1])
        if within:
            canvas.clipPath(within, doAntiAlias=True)
        if but:
            canvas.clipPath(but, skia.ClipOp.kDifference, True)
        blur = skia.MaskFilter.MakeBlur(skia.kNormal_BlurStyle, shadow.blur / 2)
        canvas.drawPath(cast, skia.Paint(Color4f=skia.Color4f(*color.to_rgba(shadow.color)), MaskFilter=blur))

    pixels = render.unpremultiplied(render.painted(*size, paint))
    return Raster(asset=add(assets.encode_png(pixels)), reason="a shadow", **placed(box))


def of_box(node: Node, inset: bool, add: AddAsset) -> Iterator[Element]:
    own = edge(node, "padding-box" if inset else "border-box")
    is_opaque = color.alpha_of(values.paint(node.style["background-color"]) or "transparent") == 1
    for shadow in (one for one in _parsed(node.style["box-shadow"]) if one.inset == inset and not own.is_empty):
        spread = shadow.spread if inset else -shadow.spread
        moved = own.inset(spread + shadow.y, spread - shadow.x, spread - shadow.y, spread + shadow.x)
        moved = type(own)(moved.box, own.inset(*[spread] * 4).radii)
        if inset:
            far = own.inset(*[-2 * shadow.blur - abs(spread) - 1] * 4).path
            cast = paths.combine(far, moved.path, skia.PathOp.kDifference_PathOp)
            if shadow.blur:
                yield _soft(shadow, cast, own.path, None, add)
            elif not (seen := paths.combine(cast, own.path)).isEmpty():
                yield of_path(seen, shadow.color)
        elif moved.is_empty:
            continue
        elif shadow.blur:
            yield _soft(shadow, moved.path, None, None if is_opaque else own.path, add)
        elif is_opaque:
            yield shape_of(moved, shadow.color)
        elif not (seen := paths.combine(moved.path, own.path, skia.PathOp.kDifference_PathOp)).isEmpty():
            yield of_path(seen, shadow.color)


def of_text(text: Text, value: str, fonts: FontSet, add: AddAsset) -> Iterator[Element]:
    for shadow in _parsed(value):
        copy = text.but(x=text.x + shadow.x, y=text.y + shadow.y)
        if not shadow.blur:
            yield copy.but(runs=tuple(run.but(color=shadow.color) for run in text.runs))
            continue
        letters = skia.Path()
        for _, outline in layout.outlines(text, fonts):
            letters.addPath(paths.transformed(outline, placement(copy)))
        yield _soft(shadow, letters, None, None, add)
