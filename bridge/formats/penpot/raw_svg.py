"""`svg-raw` shapes, which hold the parts of an imported SVG that Penpot has no shape for."""

from __future__ import annotations

import re
from contextlib import suppress

from fontTools.misc.transform import Transform
from lxml import etree

from bridge.formats.penpot import outlines
from bridge.formats.penpot.file import Json, Page
from bridge.formats.xml import Node

_SVG = "{http://www.w3.org/2000/svg}"
_CAMEL_CASED = ("viewBox", "preserveAspectRatio", "gradientUnits", "gradientTransform", "clipPathUnits")
_DEEPEST = 50


def as_svg(shape: Json, page: Page, view: Transform, size: tuple[float, float]) -> bytes:
    """A document of the canvas's size that shows this shape alone."""
    root = etree.Element(f"{_SVG}svg", width=str(size[0]), height=str(size[1]))
    width, height = outlines.size_of(shape)
    frame, source = view.transform(outlines.frame_of(shape)), shape.get("svgViewbox")
    is_root = isinstance(shape.get("content"), dict) and shape["content"].get("tag") == "svg"
    if source and not is_root:
        frame = frame.scale(width / source["width"], height / source["height"]).translate(-source["x"], -source["y"])
    elif not is_root:
        frame = view
    group = etree.SubElement(root, f"{_SVG}g", transform=f"matrix({' '.join(map(str, frame))})")
    _append(group, shape, page, 0)
    if is_root:
        group[0].attrib.update({"x": "0", "y": "0", "width": str(width), "height": str(height)})
        group[0].set("preserveAspectRatio", "none")
    return etree.tostring(root)


def _append(parent: Node, shape: Json, page: Page, depth: int) -> None:
    content = shape.get("content")
    if isinstance(content, str):
        parent.text = (parent.text or "") + content
    if not isinstance(content, dict) or shape.get("hidden") or depth > _DEEPEST:
        return
    node = etree.SubElement(parent, _SVG + content["tag"])
    attributes = (content.get("attrs") or {}) | (shape.get("svgAttrs") or {})
    if flat := next((fill for fill in shape.get("fills") or () if fill.get("fillColor")), None):
        attributes |= {"fill": flat["fillColor"], "fillOpacity": flat.get("fillOpacity", 1)}
    for name, value in attributes.items():
        if isinstance(value, dict):
            value = ";".join(f"{_svg_name(key)}:{item}" for key, item in value.items())
        with suppress(ValueError):  # a name with a namespace prefix
            node.set("href" if name == "xlinkHref" else _svg_name(name), str(value))
    if content["tag"] == "style":
        node.text = "\n".join(map(str, content.get("content") or ()))
    for child in {child["id"]: child for child in page.children(shape)}.values():
        if child.get("type") == "svg-raw" and child.get("parentId") == shape["id"]:
            _append(node, child, page, depth + 1)


def _svg_name(name: str) -> str:
    return name if name in _CAMEL_CASED else re.sub("[A-Z]", lambda letter: "-" + letter[0].lower(), name)
