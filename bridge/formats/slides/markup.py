"""Small pieces of OpenDocument for the writer."""

from __future__ import annotations

import math
from collections.abc import Mapping

from fontTools.misc.transform import Transform
from lxml import etree

from bridge.design.paths import number
from bridge.formats.slides.values import cm, qualified
from bridge.formats.xml import Node

Attributes = Mapping[str, str]


def add(parent: Node, tag: str, attributes: Attributes | None = None) -> Node:
    return etree.SubElement(
        parent, qualified(tag), {qualified(name): value for name, value in (attributes or {}).items()}
    )


def placed(frame: Transform, width: float, height: float) -> dict[str, str]:
    """`frame` moves and turns the box, and no more."""
    size = {"svg:width": cm(width), "svg:height": cm(height)}
    if abs(angle := math.atan2(frame.xy, frame.xx)) < 1e-9:
        return size | {"svg:x": cm(frame.dx), "svg:y": cm(frame.dy)}
    return size | {"draw:transform": f"rotate ({number(-angle, 9)}) translate ({cm(frame.dx)} {cm(frame.dy)})"}


class StyleSheet:
    """Gives each distinct style or definition one name."""

    def __init__(self, common: Node, automatic: Node) -> None:
        self._common, self._automatic = common, automatic
        self._names: dict[str, str] = {}

    def style(self, family: str, **groups: Attributes) -> str:
        """`groups` are kinds of properties, such as `text` or `drawing_page`."""
        if (key := repr((family, groups))) not in self._names:
            self._names[key] = name = f"s{len(self._names)}"
            parent = {"style:parent-style-name": "standard"} if family == "graphic" else {}
            node = add(self._automatic, "style:style", {"style:name": name, "style:family": family} | parent)
            for kind, properties in groups.items():
                add(node, f"style:{kind.replace('_', '-')}-properties", properties)
        return self._names[key]

    def define(self, tag: str, attributes: Attributes, base64: str = "") -> str:
        if (key := repr((tag, attributes, base64))) not in self._names:
            self._names[key] = f"d{len(self._names)}"
            node = add(self._common, tag, {"draw:name": self._names[key], **attributes})
            if base64:
                add(node, "office:binary-data").text = base64
        return self._names[key]
