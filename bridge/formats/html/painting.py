"""Walks the laid-out page, and lists what it paints, bottom first."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import groupby

import skia
from fontTools.misc.transform import Transform

from bridge import limits
from bridge.design import Element, Image, Raster, Shape, Stroke, Text, assets, geometry, paths, render
from bridge.design.model import Blend, Line
from bridge.design.paths import Bounds
from bridge.errors import InvalidDesign
from bridge.formats.context import Builder, NeedsPixels
from bridge.formats.html import boxes, outlines, shadows, text, values
from bridge.formats.html.drawings import read_drawing
from bridge.formats.html.resources import Resources
from bridge.formats.html.snapshot import Node
from bridge.formats.penpot.flow import rounded_extents

_CONTROLS = ("input", "select", "textarea", "progress", "meter", "iframe", "video", "audio", "embed", "object", "math")
_EFFECTS = {"filter": "a filter", "mask-image": "a mask"}
_BULLETS = ("disc", "circle", "square")

_Order = tuple[int, ...]
"""A layer's place in the order of painting, and then one of these."""
_OWN_BOX, _BEHIND, _CONTENT, _OVER = range(4)


@dataclass(frozen=True)
class Wanted:
    """Something that only Chromium can draw: a box with all that is in it, or the box alone."""

    node: Node
    reason: str
    with_content: bool
    blend: Blend = "normal"


@dataclass(frozen=True)
class _Place:
    """Clips are on the canvas. A box that is placed apart escapes those of the boxes that it is not placed in."""

    transform: Transform
    opacity: float = 1
    clip: skia.Path | None = None
    clip_of_absolute: skia.Path | None = None
    clip_of_fixed: skia.Path | None = None

    def clipped(self, own: skia.Path, *which: str) -> _Place:
        path = paths.transformed(own, self.transform)
        old = {name: getattr(self, name) for name in which}
        return replace(self, **{name: path if one is None else paths.combine(one, path) for name, one in old.items()})


class Painter:
    def __init__(self, built: Builder, resources: Resources, drawings: Mapping[str, str], frame: Bounds) -> None:
        self._built, self._resources, self._drawings, self._frame = built, resources, drawings, frame
        self._fonts = built.context.fonts
        self._items: list[tuple[_Order, Element | Wanted]] = []
        self._page_background: Node | None = None

    def paint(self, document: Node) -> list[Element | Wanted]:
        place = _Place(Transform().translate(-self._frame[0], -self._frame[1]))
        for root in (node for node in document.children if node.style):
            self._paint_page(root, place)
            self._visit(root, place)
        return [item for _, item in sorted(self._items, key=lambda pair: pair[0])]

    def _paint_page(self, root: Node, place: _Place) -> None:
        """The root's background, or else the body's, covers the whole page."""
        for node in (root, *(child for child in root.children if child.tag == "body" and child.style)):
            if values.paint(node.style["background-color"]) or node.style["background-image"] != "none":
                self._page_background = node
                try:
                    self._add((-1,), boxes.backgrounds(replace(node, box=root.box), self._picture, self._frame), place)
                except (NeedsPixels, paths.TooIntricate) as need:
                    self._items.append(((-1,), Wanted(node, str(need), with_content=False)))
                return

    def _picture(self, address: str) -> tuple[str, int, int] | None:
        if not (content := self._resources.picture(address)):
            return None
        asset = self._built.assets.add(content)
        picture = assets.load(self._built.assets.uris[asset])
        return asset, picture.width(), picture.height()

    def _visit(self, node: Node, outer: _Place) -> None:
        if not node.style:  # `display: contents` has children, and no box
            self._visit_children(node, outer)
            return
        first = len(self._items)
        with self._built.skipping_mistakes(f"a <{node.tag}>"):
            try:
                if place := self._enter(node, outer):
                    self._paint_box(node, place)
            except (NeedsPixels, paths.TooIntricate) as need:
                mode = node.style["mix-blend-mode"]
                blend: Blend = "normal" if mode.startswith("plus") else mode  # type: ignore[assignment]
                self._items[first:] = [(_order_of(node), Wanted(node, str(need), True, blend))]
        if node.style["z-index"].startswith("-") and _order_of(node)[1] == _OWN_BOX:
            stack = max((one.paint_order for one in node.ancestors if one.paint_order < node.paint_order), default=0)
            self._items[first:] = [((stack, _BEHIND, *order), item) for order, item in self._items[first:]]

    def _enter(self, node: Node, outer: _Place) -> _Place | None:
        """None if nothing of it shows."""
        style = node.style
        clip = {"absolute": outer.clip_of_absolute, "fixed": outer.clip_of_fixed}.get(style["position"], outer.clip)
        place = replace(outer, clip=clip, opacity=outer.opacity * float(style["opacity"]))
        if not place.opacity:
            return None
        if effect := next((name for part, name in _EFFECTS.items() if style[part] != "none"), None):
            raise NeedsPixels(effect)
        if style["mix-blend-mode"] != "normal":
            raise NeedsPixels("a blend mode")
        if "text" in style["background-clip"] or values.length(style["-webkit-text-stroke-width"]):
            raise NeedsPixels("text with a stroke, a gradient or a picture")
        if style["writing-mode"] != "horizontal-tb" or node.tag in _CONTROLS:
            raise NeedsPixels("text that runs down" if node.tag not in _CONTROLS else f"a <{node.tag}>")
        if outlines.is_transformed(node):
            place = replace(place, transform=place.transform.transform(outlines.own_transform(node)))
            if abs(geometry.determinant(place.transform)) < 1e-9:
                return None
            if geometry.is_skewed(place.transform):
                raise NeedsPixels("a skew")
        if (path := outlines.clip_path(node)) is not None:
            place = place.clipped(path, "clip", "clip_of_absolute", "clip_of_fixed")
        return place

    def _paint_box(self, node: Node, place: _Place) -> None:
        style, order, add = node.style, _order_of(node), self._built.assets.add
        if is_shown := style["visibility"] == "visible":
            self._add(order, shadows.of_box(node, False, add), place)
            try:
                fills = [] if node is self._page_background else list(boxes.backgrounds(node, self._picture))
                borders = list(boxes.borders(node))
                if boxes.shares_borders(node):
                    self._add((node.paint_order, _OVER), borders, place)
                    borders = []
                self._add(order, boxes.joined([*fills, *shadows.of_box(node, True, add), *borders]), place)
            except (NeedsPixels, paths.TooIntricate) as need:
                self._items.append((order, Wanted(node, str(need), with_content=False)))
        inner = place
        if (
            style["overflow-x"] != "visible"
            and node.tag not in ("html", "body", "img")
            and (style["display"] != "inline" or node.tag == "svg")
        ):
            inner = place.clipped(outlines.edge(node, "padding-box").path, "clip")
        if style["position"] != "static" or outlines.is_transformed(node):
            inner = replace(inner, clip_of_absolute=inner.clip)
        if outlines.is_transformed(node):
            inner = replace(inner, clip_of_fixed=inner.clip)
        if node.tag == "svg":
            self._paint_drawing(node, inner)
        elif node.tag == "img":
            self._add(order, boxes.image(node, self._picture) if is_shown else (), place)
        elif node.tag == "::marker" and style["list-style-type"] in _BULLETS and node.text in "•◦■▪":
            self._add(order, self._bullet(node) if is_shown else (), place)
        else:
            self._visit_children(node, inner)
        self._add((node.paint_order, _OVER), boxes.outline(node) if is_shown else (), place)

    def _visit_children(self, block: Node, place: _Place) -> None:
        """Text runs on through plain inline boxes, whose backgrounds lie under all of it. A block ends it."""
        waiting: list[Node] = [block] if block.fragments else []

        def flush() -> None:
            shown = [node for node in waiting if node.style["visibility"] == "visible"]
            for shadow, alike in groupby(shown, key=lambda node: node.style["text-shadow"]):
                nodes = list(alike)
                for one in text.texts_of(nodes, block if block.style else nodes[0], self._fonts):
                    cast = shadows.of_text(one, shadow, self._fonts, self._built.assets.add)
                    self._add((nodes[0].paint_order, _CONTENT), [*cast, one], place)
            waiting.clear()

        def gather(node: Node) -> None:
            if node.tag in ("#text", "br"):
                waiting.extend([node] if node.style and node.fragments else [])
            elif not node.style or self._is_plain_inline(node, block):
                if node.style:
                    self._visit(replace(node, children=[], fragments=[]), place)
                    waiting.extend([node] if node.fragments else [])
                for child in node.children:
                    gather(child)
            else:
                if not node.style["display"].startswith("inline") and node.style["position"] in ("static", "relative"):
                    flush()
                self._visit(node, place)

        for child in block.children:
            gather(child)
        flush()

    @staticmethod
    def _is_plain_inline(node: Node, block: Node) -> bool:
        style = node.style
        is_plain = "text" not in style["background-clip"] and not values.length(style["-webkit-text-stroke-width"])
        own_layer = style["position"] != "static" or node.paint_order != block.paint_order or style["opacity"] != "1"
        return (
            style["display"] == "inline"
            and is_plain
            and not own_layer
            and node.tag not in ("img", "svg", "::marker", *_CONTROLS)
        )

    def _bullet(self, node: Node) -> list[Element]:
        """Chromium draws it as a shape, by the font's ascent."""
        if not node.fragments:
            return []
        run, (x, y, _, _) = text.run_of(node, "", self._fonts), node.fragments[0].box
        ascent, kind = rounded_extents(run, self._fonts)[0], node.style["list-style-type"]
        size = (ascent * 2 // 3 + 1) // 2
        dot = Shape(x=x + 1, y=y + 3 * (ascent - ascent * 2 // 3) // 2, width=size, height=size, fill=run.color)
        ring = {"fill": None, "stroke": Stroke(color=run.color)} if kind == "circle" else {}
        return [dot.but(shape="rect" if kind == "square" else "ellipse", **ring)]

    def _paint_drawing(self, node: Node, place: _Place) -> None:
        content = outlines.edge(node, "content-box")
        if content.is_empty and node.style["overflow-x"] != "visible":
            return
        try:
            drawn = read_drawing(self._drawings[node.selector], content.box, self._resources, self._built.context)
        except InvalidDesign as error:
            raise NeedsPixels(f"an SVG that cannot be read ({error})") from None
        for warning in drawn.warnings:
            self._built.warn(warning)
        names = {name: self._built.assets.add(assets.from_uri(uri)) for name, uri in drawn.assets.items()}
        own = (one.but(asset=names[one.asset]) if isinstance(one, Image | Raster) else one for one in drawn.elements)
        self._add(_order_of(node), own, place)

    def _add(self, order: _Order, elements: Iterable[Element], place: _Place) -> None:
        for element in list(elements):
            moved = _transformed(element, place.transform)
            if max(abs(moved.x), abs(moved.y)) > limits.COORDINATE / 2:
                continue  # pushed out of sight
            moved = moved.but(opacity=round(moved.opacity * place.opacity, 4))
            if seen := geometry.clipped(moved, place.clip, render.own_ink(moved, self._fonts)):
                self._items.append((order, seen))


def _order_of(node: Node) -> _Order:
    around = next((one.paint_order for one in node.ancestors if one.style), None)
    return node.paint_order, _CONTENT if around == node.paint_order else _OWN_BOX


def _transformed(element: Element, transform: Transform) -> Element:
    if transform[:4] == (1, 0, 0, 1):
        return element.but(x=round(element.x + transform.dx, 4), y=round(element.y + transform.dy, 4))
    whole = transform.transform(geometry.placement(element))
    if geometry.is_skewed(whole):
        raise NeedsPixels("a skew")
    (sx, sy), moved = (
        geometry.scales(whole),
        element.but(**geometry.box_under(whole, (0, 0, element.width, element.height))),
    )
    if element.clip:
        moved = moved.but(clip=paths.to_data(paths.transformed(paths.parse(element.clip), Transform().scale(sx, sy))))
    if isinstance(moved, Text):
        runs = tuple(
            run.but(size=run.size * sy, letter_spacing=run.letter_spacing * sy, rise=run.rise * sy)
            for run in moved.runs
        )
        lines = tuple(
            Line(start=one.start, x=one.x and one.x * sx, baseline=one.baseline and one.baseline * sy)
            for one in moved.lines or ()
        )
        return moved.but(runs=runs, lines=lines or None, stretch=round(moved.stretch * sx / sy, 4))
    if isinstance(moved, Shape):
        if abs(sx / sy - 1) > 0.01 and (moved.radius or moved.stroke):
            raise NeedsPixels("a border or a corner that is stretched")
        stroke = moved.stroke and moved.stroke.but(
            width=moved.stroke.width * sx, dash=tuple(one * sx for one in moved.stroke.dash)
        )
        return moved.but(radius=moved.radius * sx, stroke=stroke)
    return moved
