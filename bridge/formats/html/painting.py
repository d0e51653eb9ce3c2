"""Walks the laid-out page, and lists what it paints, bottom first."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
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
from bridge.formats.html import boxes, ellipsis, outlines, shadows, text, values
from bridge.formats.html.drawings import read_drawing
from bridge.formats.html.patches import Words
from bridge.formats.html.resources import Resources
from bridge.formats.html.snapshot import Node

_CONTROLS = ("input", "select", "textarea", "progress", "meter", "iframe", "video", "audio", "embed", "object", "math")
_EFFECTS = {"filter": "a filter", "mask-image": "a mask"}
_BULLETS = ("disc", "circle", "square")

_Order = tuple[int, ...]
"""A layer's place in the order of painting, and then one of these."""
_OWN_BOX, _BEHIND, _CONTENT, _OVER = range(4)


@dataclass(frozen=True)
class Wanted:
    """Something that only Chromium can draw: a box with all in it but the live words, or the box alone."""

    node: Node
    reason: str
    with_content: bool
    blend: Blend = "normal"


Item = Element | Words | Wanted


@dataclass(frozen=True)
class _Place:
    """Clips are on the canvas. A box that is placed apart escapes those of the boxes that it is not placed in."""

    transform: Transform
    opacity: float = 1
    clip: skia.Path | None = None
    clip_of_absolute: skia.Path | None = None
    clip_of_fixed: skia.Path | None = None
    words_only: bool = False  # inside a box that is kept as pixels
    zoom: float = 1  # which is part of the transform

    def zoomed(self, zoom: float) -> _Place:
        return replace(self, transform=self.transform.scale(zoom / self.zoom), zoom=zoom)

    def clipped(self, own: skia.Path, *which: str) -> _Place:
        path = paths.transformed(own, self.transform)
        old = {name: getattr(self, name) for name in which}
        return replace(self, **{name: path if one is None else paths.combine(one, path) for name, one in old.items()})


class Painter:
    def __init__(self, built: Builder, resources: Resources, drawings: Mapping[str, str], frame: Bounds) -> None:
        self._built, self._resources, self._drawings, self._frame = built, resources, drawings, frame
        self._fonts = built.context.fonts
        self._items: list[tuple[_Order, Item]] = []
        self._page_background: Node | None = None

    def paint(self, document: Node) -> list[Item]:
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
                    x, y, width, height = (side / root.zoom for side in self._frame)
                    fills = boxes.backgrounds(replace(node, box=root.box), self._picture, (x, y, width, height))
                    self._add((-1,), fills, place.zoomed(root.zoom))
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
        outer = outer.zoomed(node.zoom)
        if not node.style:  # `display: contents` has children, and no box
            self._visit_children(node, outer)
            return
        first = len(self._items)
        with self._built.skipping_mistakes(f"a <{node.tag}>"):
            try:
                self._paint(node, outer)
            except (NeedsPixels, paths.TooIntricate) as need:
                del self._items[first:]
                if not outer.words_only:
                    self._keep_as_pixels(node, outer, str(need))
        # A translucent box fades as one, so what lies under its words does not show through them.
        if node.style["opacity"] != "1" and any(not isinstance(item, Words) for _, item in self._items[first:]):
            self._items[first:] = [
                (order, replace(item, is_tinted=True) if isinstance(item, Words) else item)
                for order, item in self._items[first:]
            ]
        if node.style["z-index"].startswith("-") and _order_of(node)[1] == _OWN_BOX:
            stack = max((one.paint_order for one in node.ancestors if one.paint_order < node.paint_order), default=0)
            self._items[first:] = [((stack, _BEHIND, *order), item) for order, item in self._items[first:]]

    def _paint(self, node: Node, outer: _Place) -> None:
        if place := self._enter(node, outer):
            self._paint_box(node, place)

    def _keep_as_pixels(self, node: Node, outer: _Place, reason: str) -> None:
        """All but those of its words that a design can place."""
        mode = node.style["mix-blend-mode"]
        blend: Blend = "normal" if mode.startswith("plus") else mode  # type: ignore[assignment]
        self._items.append((_order_of(node), Wanted(node, reason, True, blend)))
        with suppress(NeedsPixels, paths.TooIntricate):
            self._paint(node, replace(outer, words_only=True))

    def _enter(self, node: Node, outer: _Place) -> _Place | None:
        """None if nothing of it shows."""
        style = node.style
        clip = {"absolute": outer.clip_of_absolute, "fixed": outer.clip_of_fixed}.get(style["position"], outer.clip)
        place = replace(outer, clip=clip, opacity=outer.opacity * float(style["opacity"]))
        if not place.opacity:
            return None
        if node.tag in _CONTROLS:
            raise NeedsPixels(f"a <{node.tag}>")
        if (effect := _effect_on(node)) and (not place.words_only or _is_smeared(node)):
            raise NeedsPixels(effect)
        if outlines.is_transformed(node):
            place = replace(place, transform=place.transform.transform(outlines.own_transform(node)))
            if abs(geometry.determinant(place.transform)) < 1e-9:
                return None
            if geometry.is_skewed(place.transform) and not place.words_only:  # a box within may skew back
                raise NeedsPixels("a skew")
        if (path := outlines.clip_path(node)) is not None:
            place = place.clipped(path, "clip", "clip_of_absolute", "clip_of_fixed")
        return place

    def _paint_box(self, node: Node, place: _Place) -> None:
        style, order, add = node.style, _order_of(node), self._built.assets.add
        if is_shown := style["visibility"] == "visible" and not place.words_only:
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
            self._paint_text(shown, block, place)
            waiting.clear()

        def gather(node: Node) -> None:
            if node.tag in ("#text", "br"):
                waiting.extend([node] if node.style and node.fragments else [])
            elif node.zoom != block.zoom:
                flush()
                self._visit(node, place)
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

    def _paint_text(self, shown: list[Node], block: Node, place: _Place) -> None:
        shown = [node for node in shown if not place.words_only or _is_filled(node)]
        if not shown:
            return
        shown, turn = text.laid_flat(shown, block)
        place = replace(place, transform=place.transform.transform(turn))
        if place.words_only and geometry.is_skewed(place.transform):
            return
        selectors = tuple(dict.fromkeys(node.holder.selector for node in shown))
        shown = ellipsis.as_cut(shown, block, self._fonts) if turn == Transform() else shown
        for shadow, alike in groupby(shown, key=lambda node: node.style["text-shadow"]):
            nodes = list(alike)
            order = nodes[0].paint_order, _CONTENT
            for one in text.texts_of(nodes, block if block.style else nodes[0], self._fonts):
                if not place.words_only:
                    self._add(order, shadows.of_text(one, shadow, self._fonts, self._built.assets.add), place)
                self._add(order, [one], place, selectors)

    @staticmethod
    def _is_plain_inline(node: Node, block: Node) -> bool:
        style = node.style
        own_layer = style["position"] != "static" or node.paint_order != block.paint_order or style["opacity"] != "1"
        return (
            style["display"] == "inline"
            and not _effect_on(node)
            and not own_layer
            and node.tag not in ("img", "svg", "::marker", *_CONTROLS)
        )

    def _bullet(self, node: Node) -> list[Element]:
        """Chromium draws it as a shape, by the font's ascent."""
        if not node.fragments:
            return []
        run, (x, y, _, _) = text.run_of(node, "", self._fonts), node.fragments[0].box
        ascent, kind = round(text.ascent(run, node, self._fonts)), node.style["list-style-type"]
        size = (ascent * 2 // 3 + 1) // 2
        dot = Shape(x=x + 1, y=y + 3 * (ascent - ascent * 2 // 3) // 2, width=size, height=size, fill=run.color)
        ring = {"fill": None, "stroke": Stroke(color=run.color)} if kind == "circle" else {}
        return [dot.but(shape="rect" if kind == "square" else "ellipse", **ring)]

    def _paint_drawing(self, node: Node, place: _Place) -> None:
        content = outlines.edge(node, "content-box")
        if content.is_empty and node.style["overflow-x"] != "visible":
            return
        try:
            drawn, lacking = read_drawing(
                self._drawings[node.selector], content.box, self._resources, self._built.context
            )
        except InvalidDesign as error:
            raise NeedsPixels(f"an SVG that cannot be read ({error})") from None
        if lacking and not place.words_only:
            raise NeedsPixels(lacking)
        for warning in () if lacking else drawn.warnings:
            self._built.warn(warning)
        names = {name: self._built.assets.add(assets.from_uri(uri)) for name, uri in drawn.assets.items()}
        own = (one.but(asset=names[one.asset]) if isinstance(one, Image | Raster) else one for one in drawn.elements)
        read = "".join("".join(one.text.split()) for one in drawn.elements if isinstance(one, Text))
        holders = (one for one in node.walk() if one.fragments and one.text.replace(" ", "") in read)
        selectors = tuple(one.holder.selector for one in holders)
        self._add(_order_of(node), own, place, selectors)

    def _add(
        self, order: _Order, elements: Iterable[Element], place: _Place, selectors: tuple[str, ...] | None = None
    ) -> None:
        """With `selectors`, any texts are the words of those elements."""
        for element in [one for one in elements if isinstance(one, Text) or not place.words_only]:
            moved = _transformed(element, place.transform)
            if max(abs(moved.x), abs(moved.y)) > limits.COORDINATE / 2:
                continue  # pushed out of sight
            moved = moved.but(opacity=round(moved.opacity * place.opacity, 4))
            if seen := geometry.clipped(moved, place.clip, render.own_ink(moved, self._fonts)):
                if selectors is not None and isinstance(seen, Text):
                    self._items.append((order, Words(seen, selectors, is_tinted=place.words_only)))
                else:
                    self._items.append((order, seen))


def _effect_on(node: Node) -> str | None:
    style = node.style
    if effect := next((name for part, name in _EFFECTS.items() if style[part] != "none"), None):
        return effect
    if style["mix-blend-mode"] != "normal":
        return "a blend mode"
    if "text" in style["background-clip"] or values.length(style["-webkit-text-stroke-width"]):
        return "the stroke, gradient or picture of a text"
    return None


def _is_smeared(node: Node) -> bool:
    """By a filter that leaves its letters no shape of their own."""
    filters = map(values.function, values.split(node.style["filter"], " "))
    return any(name == "url" or (name == "blur" and values.length(size) > 1) for name, size in filters)


def _is_filled(node: Node) -> bool:
    """Unlike letters that are only an outline."""
    is_cut_out = any("text" in one.style.get("background-clip", "") for one in node.ancestors)
    return is_cut_out or bool(values.paint(node.style["-webkit-text-fill-color"]))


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
