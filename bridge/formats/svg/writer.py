"""Writes a design as plain, editable SVG that Inkscape and browsers draw alike."""

from __future__ import annotations

import base64

from fontTools.misc.transform import Transform
from lxml import etree

from bridge.design import Design, Element, Gradient, Image, Raster, Shape, Text, assets, color, geometry, paths
from bridge.design.fonts import FontSet, default_fonts
from bridge.design.model import Crop, Paint
from bridge.design.paths import number
from bridge.formats.svg.markup import add, css, matrix, solid
from bridge.formats.svg.text_writer import write_text
from bridge.formats.svg.values import INKSCAPE, SODIPODI, SVG, XLINK
from bridge.formats.xml import Node


def write_svg(design: Design, fonts: FontSet | None = None) -> bytes:
    width, height, background = number(design.width), number(design.height), color.over(design.background)
    root = etree.Element(
        f"{{{SVG}}}svg",
        {"version": "1.1", "width": width, "height": height, "viewBox": f"0 0 {width} {height}"},
        nsmap={None: SVG, "xlink": XLINK, "inkscape": INKSCAPE, "sodipodi": SODIPODI},
    )
    if background != "#ffffff":
        root.set("style", f"background-color:{background}")  # browsers know nothing of Inkscape's page colour
    page = etree.SubElement(root, f"{{{SODIPODI}}}namedview", pagecolor=background, units="px")
    for name, value in {"pageopacity": "1", "document-units": "px", "current-layer": "layer1"}.items():
        page.set(f"{{{INKSCAPE}}}{name}", value)
    definitions = add(root, "defs")
    layer = add(root, "g", id="layer1")
    layer.attrib.update({f"{{{INKSCAPE}}}groupmode": "layer", f"{{{INKSCAPE}}}label": "Layer 1"})
    writer = _SvgWriter(design, fonts or default_fonts(), definitions, layer)
    for element in design.elements:
        writer.write(element)
    return etree.tostring(root, xml_declaration=True, encoding="utf-8") + b"\n"


class _SvgWriter:
    """Each object is written in its own frame moved to the box's place, so that an upright one has no transform."""

    def __init__(self, design: Design, fonts: FontSet, definitions: Node, layer: Node) -> None:
        self.design, self.fonts, self.definitions, self.layer = design, fonts, definitions, layer

    def write(self, element: Element) -> None:
        clip = paths.parse(element.clip) if element.clip else None
        own_to_user = Transform().translate(element.x, element.y)
        style: dict[str, object] = {}
        if isinstance(element, Text):
            node = write_text(self.layer, element, self.fonts)
            own_to_user = own_to_user.scale(1 / element.stretch, 1)
        elif isinstance(element, Shape):
            node, style = self._shape(element), self._paints(element)
        elif not (element.width and element.height):
            return
        else:
            node = self._picture(element)
            if isinstance(element, Raster) and element.blend != "normal":
                style["mix-blend-mode"] = element.blend
            if isinstance(element, Image) and element.crop:
                window = paths.rect(0, 0, element.width, element.height)
                clip = window if clip is None else paths.combine(clip, window)
        if element.opacity < 1:
            style["opacity"] = element.opacity
        if style:
            node.set("style", ";".join(filter(None, [node.get("style"), css(style)])))
        transform = matrix(geometry.placement(element).transform(own_to_user.inverse()))
        if transform != matrix(Transform()):
            node.set("transform", transform)
        if clip is not None:
            holder = self._define("clipPath", clipPathUnits="userSpaceOnUse")
            outline = paths.transformed(clip, own_to_user)
            if box := paths.as_rect(outline):  # so that Release Clip gives a rectangle to adjust
                add(holder, "rect", **dict(zip(("x", "y", "width", "height"), box, strict=True)))
            else:
                add(holder, "path", d=paths.to_data(outline))
            node.set("clip-path", f"url(#{holder.get('id')})")
        node.tail = "\n"

    def _define(self, tag: str, **attributes: object) -> Node:
        node = add(self.definitions, tag, **attributes)
        previous = node.getprevious()
        node.set("id", f"def{1 if previous is None else int(previous.get('id', '')[3:]) + 1}")
        return node

    def _picture(self, element: Image | Raster) -> Node:
        crop = (element.crop if isinstance(element, Image) else None) or Crop()
        width, height = element.width / crop.width, element.height / crop.height
        x, y = element.x - crop.x * width, element.y - crop.y * height
        node = add(self.layer, "image", x=x, y=y, width=width, height=height, preserveAspectRatio="none")
        data, extension = assets.portable(self.design.assets[element.asset])
        kind = "jpeg" if extension == "jpg" else extension
        node.set(f"{{{XLINK}}}href", f"data:image/{kind};base64,{base64.b64encode(data).decode()}")
        return node

    def _shape(self, shape: Shape) -> Node:
        x, y, width, height = shape.x, shape.y, shape.width, shape.height
        if shape.shape == "line":
            return add(self.layer, "path", d=f"M{number(x)},{number(y)} l{number(width)},{number(height)}")
        if shape.shape == "path" or not (width and height):  # SVG draws nothing of a flat rect, not even its stroke
            return add(
                self.layer,
                "path",
                d=paths.to_data(paths.transformed(geometry.outline(shape), Transform().translate(x, y))),
            )
        if shape.shape == "ellipse":
            return add(self.layer, "ellipse", cx=x + width / 2, cy=y + height / 2, rx=width / 2, ry=height / 2)
        radius = min(shape.radius, width / 2, height / 2)
        return add(
            self.layer, "rect", x=x, y=y, width=width, height=height, **({"rx": radius, "ry": radius} if radius else {})
        )

    def _paints(self, shape: Shape) -> dict[str, object]:
        style = self._paint("fill", None if shape.shape == "line" else shape.fill, shape)
        if shape.fill_rule == "evenodd":
            style["fill-rule"] = "evenodd"
        if stroke := shape.stroke:
            style |= self._paint("stroke", stroke.color, shape)
            style |= {"stroke-width": stroke.width, "stroke-linecap": stroke.cap, "stroke-linejoin": stroke.join}
            if stroke.dash:
                style["stroke-dasharray"] = ",".join(map(number, stroke.dash))
        return style

    def _paint(self, name: str, paint: Paint | None, shape: Shape) -> dict[str, object]:
        if not isinstance(paint, Gradient):
            return solid(name, f"{name}-opacity", paint) if paint else {name: "none"}
        frame = Transform().translate(shape.x, shape.y).transform(geometry.unit_frame(shape))
        ends = {"cx": 0, "cy": 0, "r": 1} if paint.type == "radial" else {"x1": 0, "y1": 0, "x2": 1, "y2": 0}
        node = self._define(
            f"{paint.type}Gradient",
            gradientUnits="userSpaceOnUse",
            gradientTransform=matrix(frame.transform(geometry.gradient_frame(paint))),
            **ends,
        )
        for stop in paint.stops:
            add(node, "stop", offset=stop.offset, style=css(solid("stop-color", "stop-opacity", stop.color)))
        return {name: f"url(#{node.get('id')})"}
