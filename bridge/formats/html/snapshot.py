"""What Chromium laid out, as a tree of boxes. It has pseudo-elements and markers too, which a script cannot see."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from bridge.design.paths import Bounds
from bridge.formats.html.browser import Tab

SIDES = ("top", "right", "bottom", "left")
CORNERS = ("top-left", "top-right", "bottom-right", "bottom-left")
_PROPERTIES = (
    "display", "position", "visibility", "opacity", "overflow-x", "clip-path", "mask-image", "filter", "mix-blend-mode",
    "transform", "transform-origin", "translate", "rotate", "scale", "background-color", "background-image",
    "background-size", "background-position-x", "background-position-y", "background-repeat", "background-clip",
    "background-origin", "background-blend-mode", "border-image-source", "border-collapse", "box-shadow",
    "outline-style", "outline-width", "outline-color", "outline-offset", "object-fit", "object-position",
    "object-view-box", "-webkit-text-fill-color", "-webkit-text-stroke-width", "color", "font-family", "font-size",
    "font-weight", "font-style", "letter-spacing", "text-align", "direction", "writing-mode", "text-shadow",
    "text-decoration-line", "white-space-collapse", "list-style-type", "z-index", "word-spacing", "text-align-last",
    "zoom", "text-overflow", "-webkit-line-clamp", "text-transform", "text-orientation",
    *(f"border-{side}-{part}" for side in SIDES for part in ("width", "style", "color")),
    *(f"padding-{side}" for side in SIDES),
    *(f"border-{corner}-radius" for corner in CORNERS),
)  # fmt: skip
_CASES = {"uppercase": str.upper, "lowercase": str.lower}


@dataclass(frozen=True)
class Fragment:
    """Some letters of one text node on one line. The box runs from the font's ascent to its descent."""

    text: str
    box: Bounds
    after_gap: bool  # white space before it took no room, as at a wrap


@dataclass(eq=False)
class Node:
    """An element, a pseudo-element or a text node. One that has no box of its own has no `style`.

    Boxes are divided by `zoom`, so that they are in the units of the style.
    """

    tag: str
    parent: Node | None
    selector: str = ""
    style: dict[str, str] = field(default_factory=dict)
    box: Bounds = (0, 0, 0, 0)
    paint_order: int = 0
    zoom: float = 1  # its own, times that of all around it
    source: str = ""  # of an image
    has_more: bool = False  # words after its last fragment, which were given no line
    fragments: list[Fragment] = field(default_factory=list)
    children: list[Node] = field(default_factory=list)

    def walk(self) -> Iterator[Node]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def ancestors(self) -> Iterator[Node]:
        node = self
        while node.parent:
            yield (node := node.parent)

    @property
    def holder(self) -> Node:
        """What a rule must select to style its letters."""
        return self if self.selector or not self.parent else self.parent

    @property
    def is_in_svg(self) -> bool:
        return any(one.tag == "svg" for one in self.ancestors)

    @property
    def has_words(self) -> bool:
        """Of its own, and not in its children."""
        return any(fragment.text.strip() for fragment in self.fragments)

    @property
    def text(self) -> str:
        return " ".join(" ".join(part.text for node in self.walk() for part in node.fragments).split())


def take(tab: Tab) -> Node:
    taken = tab.send("DOMSnapshot.captureSnapshot", computedStyles=_PROPERTIES, includePaintOrder=True)
    strings, document = [*taken["strings"], ""], taken["documents"][0]  # -1 stands for no string
    given, layout, nodes = document["nodes"], document["layout"], list[Node]()
    zooms = tab.ask("zooms")
    sources = dict(zip(*(given["currentSourceURL"][part] for part in ("index", "value")), strict=True))
    for index, parent_index in enumerate(given["parentIndex"]):
        parent = nodes[parent_index] if parent_index >= 0 else None
        node = Node(strings[given["nodeName"][index]].lower(), parent, source=strings[sources.get(index, -1)])
        attributes = [strings[at] for at in given["attributes"][index]]
        if number := dict(zip(attributes[::2], attributes[1::2], strict=True)).get("data-bridge"):
            node.selector, node.zoom = f'[data-bridge="{number}"]', zooms.get(number, 1)
        elif parent and node.tag.startswith("::"):
            node.selector = parent.selector + node.tag
        nodes.append(node)
        if parent:
            parent.children.append(node)
    for node in nodes:  # Chromium lists them before the children
        node.children.sort(key=lambda child: child.tag == "::after")
    for at, index in enumerate(layout["nodeIndex"]):
        if not (node := nodes[index]).style and layout["styles"][at]:
            node.style = dict(zip(_PROPERTIES, (strings[value] for value in layout["styles"][at]), strict=True))
            node.box, node.paint_order = tuple(layout["bounds"][at]), layout["paintOrders"][at]
            if node.selector and node.style["position"] not in ("absolute", "fixed"):
                node.box = _on_pixels(node.box)
    for node in nodes:
        if node.tag.startswith("::") and node.style:
            node.zoom = float(node.style["zoom"])
        node.zoom *= node.parent.zoom if node.parent else 1
        node.box = _unzoomed(node.box, node)
    _add_fragments(document, strings, nodes)
    return nodes[0]


def _unzoomed(box: Bounds, node: Node) -> Bounds:
    x, y, width, height = (side / node.zoom for side in box)
    return x, y, width, height


def _on_pixels(box: Bounds) -> Bounds:
    """As Chromium paints it, so that neighbours leave no seam. A box that is placed by hand keeps its numbers."""
    x, y, right, bottom = (math.floor(side + 0.5) for side in (box[0], box[1], box[0] + box[2], box[1] + box[3]))
    return x, y, max(right - x, box[2] > 0.06), max(bottom - y, box[3] > 0.06)


def _add_fragments(document: dict[str, Any], strings: list[str], nodes: list[Node]) -> None:
    layout, boxes, ends = document["layout"], document["textBoxes"], dict[int, int]()
    found = zip(boxes["layoutIndex"], boxes["start"], boxes["length"], boxes["bounds"], strict=True)
    for at, start, length, box in sorted(found):
        index = layout["nodeIndex"][at]
        node, units = nodes[index], _units(strings[layout["text"][at]])
        # The start counts letters as they were written, though a change of case may add some, as from ß to SS.
        written = _units(strings[document["nodes"]["nodeValue"][index]])
        if len(units) > len(written) > 0 and (recase := _CASES.get(node.style["text-transform"])):
            start = len(_units(recase(_letters(written[: 2 * start])))) // 2
        text = _letters(units[2 * start : 2 * (start + length)])
        node.fragments.append(Fragment(text, _unzoomed(tuple(box), node), start > ends.get(at, 0)))
        ends[at] = start + length
    for at, index in enumerate(layout["nodeIndex"]):
        nodes[index].has_more = bool(_letters(_units(strings[layout["text"][at]])[2 * ends.get(at, 0) :]).strip())


def _units(text: str) -> bytes:
    return text.encode("utf-16-le", errors="replace")


def _letters(units: bytes) -> str:
    return units.decode("utf-16-le", errors="replace")
