"""Writes a design as one Penpot board: for an archive, a reply, or the changes of an `update-file`."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable

import skia
from fontTools.misc.transform import Transform

from bridge.design import Design, Element, Gradient, Image, Raster, Shape, Text, assets, color, geometry, paths
from bridge.design.fonts import FontSet, default_fonts
from bridge.design.model import Box, Crop, Paint
from bridge.formats.penpot import outlines
from bridge.formats.penpot.file import ROOT, Json, Page, PenpotFile, stable_id, to_archive, to_reply
from bridge.formats.penpot.text_writer import content_of, flat_paint, set_text

BOARD_ID = stable_id("board")

_MASK_FILLS = [flat_paint("#ffffff", "fill")]


def write_archive(design: Design, fonts: FontSet | None = None) -> bytes:
    return to_archive(file_of(design, fonts or default_fonts()))


def write_file_reply(design: Design, fonts: FontSet | None = None) -> bytes:
    """What `get-file` would answer. Like it, this names pictures by id and holds none."""
    return json.dumps(to_reply(file_of(design, fonts or default_fonts()))).encode()


def file_of(design: Design, fonts: FontSet) -> PenpotFile:
    pictures: dict[str, bytes] = {}

    def keep(data: bytes) -> str:
        key = stable_id(hashlib.sha256(data).hexdigest())
        pictures[key] = data
        return key

    objects = {shape["id"]: shape for shape in (root_of([BOARD_ID]), *board_of(design, fonts, keep))}
    return PenpotFile(stable_id("file"), "Design", [Page(stable_id("page"), "Page 1", objects)], pictures.get)


def root_of(board_ids: list[str]) -> Json:
    root: Json = {"id": ROOT, "name": "Root Frame", "type": "frame", "parentId": ROOT, "frameId": ROOT}
    return root | outlines.placed(Transform(), 0, 0) | {"rotation": 0, "fills": [], "strokes": [], "shapes": board_ids}


def board_of(
    design: Design, fonts: FontSet, picture_id: Callable[[bytes], str], team_id: str | None = None
) -> list[Json]:
    """The board, then its shapes: each after its parent, and bottom first."""
    writer = _BoardWriter(design, fonts, picture_id, team_id)
    board: Json = {"id": BOARD_ID, "name": "Canvas", "type": "frame", "parentId": ROOT, "frameId": ROOT, "shapes": []}
    board |= outlines.placed(Transform(), design.width, design.height)
    board |= {"rotation": 0, "fills": [flat_paint(design.background, "fill")], "strokes": [], "showContent": False}
    writer.shapes.append(board)
    for element in design.elements:
        writer.write(element, board)
    return writer.shapes


class _BoardWriter:
    def __init__(self, design: Design, fonts: FontSet, picture_id: Callable[[bytes], str], team_id: str | None) -> None:
        self.design, self.fonts, self.picture_id, self.team_id = design, fonts, picture_id, team_id
        self.shapes: list[Json] = []
        self._references: dict[str, Json] = {}

    def _add(self, parent: Json, shape: Json) -> Json:
        key = stable_id(f"shape {len(self.shapes)}")
        shape = {"id": key, "parentId": parent["id"], "frameId": BOARD_ID, "fills": [], "strokes": []} | shape
        parent["shapes"].append(key)
        self.shapes.append(shape)
        return shape

    def write(self, element: Element, board: Json) -> None:
        mask = None
        if isinstance(element, Text):
            shape = self._text(element)
        elif isinstance(element, Shape):
            shape = _shape(element)
        else:
            shape, mask = self._picture(element)
        if element.clip:
            area = paths.parse(element.clip)
            if mask:
                area = paths.combine(area, paths.rect(0, 0, element.width, element.height))
            if not area.countPoints():
                return
            mask = _path(area, element)
        shape["opacity"] = element.opacity
        parent = board
        if mask:
            box = outlines.placed(outlines.frame_of(mask), *outlines.size_of(mask)) | _turn(element)
            parent = self._add(board, {"type": "group", "name": shape["name"], "maskedGroup": True, "shapes": []} | box)
            self._add(parent, mask | {"name": "Mask", "fills": _MASK_FILLS})
        outermost = parent if mask else shape
        if isinstance(element, Raster) and element.blend != "normal":
            outermost["blendMode"] = element.blend
        self._add(parent, shape)

    def _text(self, text: Text) -> Json:
        setting = set_text(text, self.fonts)
        frame = geometry.placement(text).scale(text.stretch, 1).translate(setting.x, setting.y)
        return {
            "type": "text",
            "name": " ".join(text.text.split())[:60] or "Text",
            "growType": "fixed",  # with any other, the browser resizes the box
            "content": content_of(setting.blocks, self.fonts, self.team_id),
            **outlines.placed(frame, setting.width, setting.height),
            **_turn(text),
        }

    def _reference(self, asset: str) -> Json:
        if asset not in self._references:
            uri = self.design.assets[asset]
            (data, extension), picture = assets.portable(uri), assets.load(uri)
            self._references[asset] = {
                "id": self.picture_id(data),
                "name": "Picture",
                "width": picture.width(),
                "height": picture.height(),
                "mtype": "image/png" if extension == "png" else "image/jpeg",
            }
        return self._references[asset]

    def _picture(self, image: Image | Raster) -> tuple[Json, Json | None]:
        """The picture, and the mask that crops it. Penpot's only other crop is to cover the box."""
        crop = (image.crop if isinstance(image, Image) else None) or Crop()
        box = {"type": "rect", "name": "Picture", **_box(image)}
        fills = [{"fillOpacity": 1, "fillImage": self._reference(image.asset) | {"keepAspectRatio": False}}]
        if crop == Crop():
            return box | {"fills": fills}, None
        width, height = image.width / crop.width, image.height / crop.height
        frame = geometry.placement(image).translate(-crop.x * width, -crop.y * height)
        return box | outlines.placed(frame, width, height) | {"fills": fills}, box


def _turn(box: Box) -> Json:
    """What the sidebar shows. The matrix is what gets drawn."""
    return {"rotation": box.rotation % 360 % 360, "flipX": box.flip_x, "flipY": box.flip_y}


def _box(box: Box) -> Json:
    return outlines.placed(geometry.placement(box), box.width, box.height) | _turn(box)


def _path(own: skia.Path, box: Box, upright: bool = False) -> Json:
    """A path's points are final page coordinates. Its box and matrix only place its paint and its handles."""
    frame = geometry.placement(box)
    on_page = paths.transformed(own, frame)
    x, y, width, height = paths.bounds(on_page if upright else own)
    fields = outlines.placed((Transform() if upright else frame).translate(x, y), width, height)
    fields |= {"rotation": 0} if upright else _turn(box)
    unused = {"x": None, "y": None, "width": None, "height": None}
    return {"type": "path", "name": "Path", "content": paths.to_data(on_page)} | fields | unused


def _shape(shape: Shape) -> Json:
    stroke = shape.stroke if shape.stroke and shape.stroke.width else None
    fill = None if shape.shape == "line" else shape.fill
    if shape.shape == "rect":
        radius = min(shape.radius, shape.width / 2, shape.height / 2)
        written = {"type": "rect", "name": "Rectangle", **_box(shape), **{f"r{n}": radius for n in (1, 2, 3, 4)}}
    elif shape.shape == "ellipse":
        written = {"type": "circle", "name": "Ellipse", **_box(shape)}
    else:  # Penpot distorts these gradients on a path that has a matrix
        distorted = (isinstance(fill, Gradient) and fill.type == "radial") or (
            stroke is not None and isinstance(stroke.color, Gradient)
        )
        written = _path(geometry.outline(shape), shape, upright=distorted)
    to_unit = outlines.frame_of(written).scale(*outlines.size_of(written)).inverse()
    to_unit = to_unit.transform(geometry.placement(shape)).transform(geometry.unit_frame(shape))
    # Penpot has no field for these, but draws them as it does on shapes imported from an SVG.
    attributes = {"fillRule": "evenodd"} if shape.fill_rule == "evenodd" else {}
    if fill:
        written["fills"] = [_paint(fill, "fill", to_unit)]
    if stroke:
        entry = {"strokeWidth": stroke.width, "strokeStyle": "solid", "strokeAlignment": "center"}
        if stroke.cap != "butt":
            entry |= {"strokeCapStart": stroke.cap, "strokeCapEnd": stroke.cap}
        if stroke.join != "miter":
            attributes["strokeLinejoin"] = stroke.join
        if any(stroke.dash):
            attributes["strokeDasharray"] = " ".join(map(paths.number, stroke.dash))
        written["strokes"] = [entry | _paint(stroke.color, "stroke", to_unit)]
    return written | ({"svgAttrs": attributes} if attributes else {})


def _paint(paint: Paint, prefix: str, to_unit: Transform) -> Json:
    if isinstance(paint, str):
        return flat_paint(paint, prefix)
    paint = geometry.gradient_under(
        to_unit.transform(geometry.gradient_frame(paint)), paint.type == "radial", paint.stops
    )
    stops = [
        {"color": stop.color[:7], "opacity": round(color.alpha_of(stop.color), 4), "offset": stop.offset}
        for stop in paint.stops
    ]
    ends = dict(zip(("startX", "startY", "endX", "endY"), (*paint.start, *paint.end), strict=True))
    gradient = {"type": paint.type, **ends, "width": paint.aspect, "stops": stops}
    return {f"{prefix}ColorGradient": gradient, f"{prefix}Opacity": 1}
