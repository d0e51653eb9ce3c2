"""What one box paints: its backgrounds, its picture, its borders and its outline. All is in the page's own frame."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import skia
from fontTools.misc.transform import Transform

from bridge.design import Element, Gradient, Image, Shape, Stroke, color, geometry, paths
from bridge.design.model import Paint
from bridge.design.paths import Bounds
from bridge.errors import InvalidDesign
from bridge.formats.context import NeedsPixels
from bridge.formats.html import values
from bridge.formats.html.gradients import gradient_of
from bridge.formats.html.outlines import Rounded, border_widths, edge, inset_of
from bridge.formats.html.snapshot import SIDES, Node

Pictures = Callable[[str], tuple[str, int, int] | None]
"""From an address to an asset, its width and its height. It raises `InvalidDesign` for what is no bitmap."""


def placed(box: Bounds) -> dict[str, Any]:
    return dict(zip(("x", "y", "width", "height"), box, strict=True))


def of_path(path: skia.Path, fill: Paint) -> Shape:
    if box := paths.as_rect(path):
        return Shape(fill=fill, **placed(box))
    return Shape(shape="path", path=paths.to_data(path), fill=fill, **placed(paths.bounds(path)))


def shape_of(outline: Rounded, fill: Paint | None, stroke: Stroke | None = None) -> Shape:
    shape = Shape(fill=fill, stroke=stroke, **placed(outline.box))
    if outline.is_ellipse:
        return shape.but(shape="ellipse")
    if (radius := outline.radius) is not None:
        return shape.but(radius=radius)
    return shape.but(shape="path", path=paths.to_data(outline.path))


def backgrounds(node: Node, pictures: Pictures, over: Bounds | None = None) -> Iterator[Element]:
    """`over` is the whole page, for the root's."""
    style = node.style
    images = values.split(style["background-image"])

    def of_layer(name: str, index: int) -> str:
        listed = values.split(style[f"background-{name}"])
        return listed[index % len(listed)]

    def area(index: int) -> Rounded:
        return Rounded(over) if over else edge(node, of_layer("clip", index))

    if (fill := values.paint(style["background-color"])) and not area(len(images) - 1).is_empty:
        yield shape_of(area(len(images) - 1), fill)
    for index, image in reversed(list(enumerate(images))):
        origin = edge(node, of_layer("origin", index)).box
        if image == "none" or area(index).is_empty or min(origin[2:]) <= 0:
            continue
        if of_layer("blend-mode", index) != "normal":
            raise NeedsPixels("blended backgrounds")
        found = _picture(pictures, values.address_in(image)) if image.startswith("url(") else None
        if image.startswith("url(") and not found:
            continue
        position = of_layer("position-x", index), of_layer("position-y", index)
        tile = _tile(origin, of_layer("size", index), position, found and found[1:])
        inner = over or edge(node, "padding-box").box
        if of_layer("repeat", index) != "no-repeat" and not _covers(tile, inner):
            raise NeedsPixels("a repeated background")
        if min(tile[2:]) <= 0:
            continue
        if found:
            yield from filter(None, [geometry.clipped(Image(asset=found[0], **placed(tile)), area(index).path)])
        elif _covers(tile, inner):
            yield shape_of(area(index), _moved(gradient_of(image, *tile[2:]), tile, area(index).box))
        else:
            filled = Shape(fill=gradient_of(image, *tile[2:]), **placed(tile))
            yield from filter(None, [geometry.clipped(filled, area(index).path)])


def _picture(pictures: Pictures, address: str) -> tuple[str, int, int] | None:
    try:
        return pictures(address)
    except InvalidDesign:
        raise NeedsPixels("a picture that is no bitmap") from None


def _covers(a: Bounds, b: Bounds) -> bool:
    return all(a[axis] <= b[axis] + 0.5 and a[axis] + a[axis + 2] >= b[axis] + b[axis + 2] - 0.5 for axis in (0, 1))


def _moved(gradient: Gradient, old: Bounds, new: Bounds) -> Gradient:
    """The same pixels, in fractions of another box."""
    if old == new:
        return gradient
    between = Transform().scale(1 / new[2], 1 / new[3]).translate(old[0] - new[0], old[1] - new[1]).scale(*old[2:])
    frame = between.transform(geometry.gradient_frame(gradient))
    return geometry.gradient_under(frame, gradient.type == "radial", gradient.stops)


def _tile(area: Bounds, size: str, position: tuple[str, ...], natural: tuple[float, float] | None) -> Bounds:
    """Where a picture of that natural size goes. `size` is that of `background-size` or `object-fit`."""
    room, (width, height) = area[2:], natural or area[2:]
    if size in ("cover", "contain", "scale-down"):
        scale = (max if size == "cover" else min)(room[0] / width, room[1] / height)
        scale = min(1, scale) if size == "scale-down" else scale
        width, height = width * scale, height * scale
    elif size == "fill":
        width, height = room
    elif size != "none":
        given = [*values.split(size, " "), "auto"]
        across, down = (
            None if one == "auto" else values.length(one, side) for one, side in zip(given, room, strict=False)
        )
        keeps = width / height if natural else None
        width = across if across is not None else down * keeps if down is not None and keeps else width
        height = down if down is not None else width / keeps if keeps else height
    x, y = values.length(position[0], room[0] - width), values.length(position[1], room[1] - height)
    return area[0] + x, area[1] + y, width, height


def image(node: Node, pictures: Pictures) -> Iterator[Element]:
    content = edge(node, "content-box")
    if content.is_empty or not (found := node.source and _picture(pictures, node.source)):
        return
    asset, width, height = found
    view: Bounds = 0, 0, width, height
    if node.style["object-view-box"] != "none":
        view = inset_of(values.function(node.style["object-view-box"])[1], view).box
    position = tuple(values.split(node.style["object-position"], " "))
    x, y, across, down = shown = _tile(content.box, node.style["object-fit"], position, view[2:])
    across, down = across / view[2], down / view[3]
    whole = Image(asset=asset, x=x - view[0] * across, y=y - view[1] * down, width=width * across, height=height * down)
    if cropped := geometry.clipped(whole, paths.rect(*shown)):
        yield from filter(None, [geometry.clipped(cropped, content.path)])


def shares_borders(node: Node) -> bool:
    """With its neighbours in a table. Such borders lie over all the cells."""
    return node.style["border-collapse"] == "collapse" and node.style["display"].startswith("table")


def borders(node: Node) -> Iterator[Element]:
    style, widths, outer = node.style, border_widths(node), edge(node)
    colors = [
        values.paint(style[f"border-{side}-color"]) if width else None
        for side, width in zip(SIDES, widths, strict=True)
    ]
    if style["border-image-source"] != "none" and any(widths):
        raise NeedsPixels("a border's picture")
    if odd := {style[f"border-{side}-style"] for side, shown in zip(SIDES, colors, strict=True) if shown} - {"solid"}:
        raise NeedsPixels(f"a {min(odd)} border")
    if shares_borders(node):
        top, right, bottom, left = widths
        outer = Rounded(outer.box).inset(-top // 2, -(right // 2), -(bottom // 2), -left // 2)
    if len(set(widths)) == len(set(colors)) == 1 and colors[0]:
        yield from _ring(outer, widths[0], colors[0])
        return
    inner = outer.inset(*widths)
    corners = [_corners(one.box) for one in (outer, inner)]
    for shade in dict.fromkeys(filter(None, colors)):
        sides = [at for at in range(4) if colors[at] == shade]
        if (
            not any(map(any, outer.radii))
            and len(set(colors) - {None}) == 1
            and all(colors[at] or not widths[at] for at in range(4))
        ):
            yield from (Shape(fill=shade, **placed(_band(outer.box, at, widths[at]))) for at in sides)
            continue
        ring = outer.path if inner.is_empty else paths.combine(outer.path, inner.path, skia.PathOp.kDifference_PathOp)
        if len(sides) < sum(map(bool, widths)):
            wedges = [
                paths.polygon([corners[0][at], corners[0][at - 3], corners[1][at - 3], corners[1][at]]) for at in sides
            ]
            parts = [paths.combine(ring, wedge) for wedge in wedges]
        else:
            parts = [ring]
        yield from (of_path(part, shade) for part in parts if not part.isEmpty())


def _corners(box: Bounds) -> list[tuple[float, float]]:
    x, y, width, height = box
    return [(x, y), (x + width, y), (x + width, y + height), (x, y + height)]


def _band(box: Bounds, side: int, thickness: float) -> Bounds:
    x, y, width, height = box
    if side % 2:
        return x + (width - thickness) * (side == 1), y, thickness, height
    return x, y + (height - thickness) * (side == 2), width, thickness


def _ring(outer: Rounded, width: float, shade: str) -> Iterator[Shape]:
    inner = outer.inset(*[width] * 4)
    if inner.is_empty:
        yield from [] if outer.is_empty else [shape_of(outer, shade)]
    elif all(min(corner) == 0 or min(corner) >= width / 2 for corner in outer.radii):
        yield shape_of(outer.inset(*[width / 2] * 4), None, Stroke(color=shade, width=width))
    else:
        yield of_path(paths.combine(outer.path, inner.path, skia.PathOp.kDifference_PathOp), shade)


def outline(node: Node) -> Iterator[Element]:
    style = node.style
    if style["outline-style"] != "none" and (shade := values.paint(style["outline-color"])):
        width = values.length(style["outline-width"])
        yield from _ring(edge(node).inset(*[-width - values.length(style["outline-offset"])] * 4), width, shade)


def joined(elements: list[Element]) -> list[Element]:
    """A fill and the opaque border around it are one shape, as a person would draw them."""
    match elements:
        case [
            *below,
            Shape(stroke=None, clip=None) as filled,
            Shape(fill=None, stroke=Stroke(color=str(shade))) as ring,
        ]:
            assert ring.stroke
            around = abs(filled.width - ring.width - ring.stroke.width) + abs(filled.x - ring.x + ring.stroke.width / 2)
            if color.alpha_of(shade) == 1 and around < 0.01 and filled.fill:
                boxes = ((one.x, one.y, one.width, one.height) for one in (filled, ring))
                fill = _moved(filled.fill, *boxes) if isinstance(filled.fill, Gradient) else filled.fill
                return [*below, ring.but(fill=fill)]
    return elements
