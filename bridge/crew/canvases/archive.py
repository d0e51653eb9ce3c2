"""Writes a document as a `.penpot` file that a person can go on editing."""

from __future__ import annotations

import hashlib

from fontTools.misc.transform import Transform

from bridge.crew.canvases.conventions import grow_type, layer_name, left_edges, library_name, sizing
from bridge.crew.layers import Board, Document, Figure, Ink, Layer, Painted, Picture, Words
from bridge.design import Run, assets, color, paths
from bridge.design.fonts import default_fonts
from bridge.formats.penpot import outlines
from bridge.formats.penpot.file import ROOT, Json, Page, PenpotFile, stable_id, to_archive
from bridge.formats.penpot.flow import Block
from bridge.formats.penpot.text_writer import content_of, flat_paint
from bridge.formats.penpot.writer import root_of

_FILE_ID = stable_id("file")


def write_archive(document: Document) -> bytes:
    writer = _Writer(document)
    for screen, left in zip(document.screens, left_edges(document), strict=True):
        writer.write(screen, None, _screen_id(screen.name), ROOT, left)
    boards = [_screen_id(screen.name) for screen in document.screens]
    flow = {"id": stable_id("flow"), "name": layer_name(document.name), "startingFrame": boards[0]}
    page = Page(stable_id("page"), "Page 1", {ROOT: root_of(boards)} | writer.shapes, flows={flow["id"]: flow})
    colors = [
        {"id": _color_id(name), "name": name, "path": "", "color": css[:7], "opacity": round(color.alpha_of(css), 4)}
        for name, css in document.palette.items()
    ]
    return to_archive(PenpotFile(_FILE_ID, layer_name(document.name), [page], writer.pictures.get, colors))


def _screen_id(name: str) -> str:
    return stable_id(f"screen {name!a}")


def _color_id(name: str) -> str:
    return stable_id(f"color {name!a}")


class _Writer:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.shapes: dict[str, Json] = {}
        self.pictures: dict[str, bytes] = {}

    def write(self, layer: Layer, parent: Board | None, key: str, parent_id: str, left: float) -> None:
        place = Transform().translate(left + layer.x, layer.y)
        shape: Json = {"id": key, "name": layer_name(layer.name), "parentId": parent_id, "frameId": parent_id}
        shape |= outlines.placed(place, layer.width, layer.height) | {"rotation": 0, "fills": [], "strokes": []}
        self.shapes[key] = shape
        if (parent and parent.direction) or (isinstance(layer, Board) and layer.direction):
            shape["layoutItemHSizing"], shape["layoutItemVSizing"] = sizing(layer, parent)
        if layer.link:
            click = {"eventType": "click", "actionType": "navigate", "preserveScroll": False}
            shape["interactions"] = [click | {"destination": _screen_id(layer.link)}]
        if isinstance(layer, Words):
            shape |= self._text(layer)
        elif isinstance(layer, Picture):
            shape |= self._picture(layer)
        elif isinstance(layer, Figure):
            shape |= self._figure(layer, place)
        elif isinstance(layer, Board):
            keys = [stable_id(f"{key} {index}") for index in range(len(layer.children))]
            # Penpot lists the children of a flex layout last first.
            shape |= {"type": "frame", "shapes": keys[::-1] if layer.direction else keys}
            shape |= {"showContent": parent is not None, "hideInViewer": parent is not None}
            shape |= self._paints(layer) | _corners(layer) | _layout(layer)
            for child, child_key in zip(layer.children, keys, strict=True):
                self.write(child, layer, child_key, key, left)

    def _paint(self, ink: Ink, prefix: str) -> Json:
        paint = flat_paint(ink.color, prefix)
        if name := library_name(ink, self.document):
            paint |= {f"{prefix}ColorRefId": _color_id(name), f"{prefix}ColorRefFile": _FILE_ID}
        return paint

    def _paints(self, layer: Painted, **manner: str) -> Json:
        pen = {"strokeWidth": layer.stroke_width, "strokeStyle": "solid", "strokeAlignment": "inner"} | manner
        return {
            "fills": [self._paint(layer.fill, "fill")] if layer.fill else [],
            "strokes": [self._paint(layer.stroke, "stroke") | pen] if layer.stroke else [],
        }

    def _figure(self, figure: Figure, place: Transform) -> Json:
        if figure.kind == "rect":
            return {"type": "rect"} | self._paints(figure) | _corners(figure)
        if figure.kind == "ellipse":
            return {"type": "circle"} | self._paints(figure)
        return {
            "type": "path",
            "content": paths.to_data(paths.transformed(paths.parse(figure.path), place)),
            "svgAttrs": {"strokeLinejoin": "round"},  # Penpot has no field for it, but draws it
            **dict.fromkeys(("x", "y", "width", "height")),
            **self._paints(figure, strokeAlignment="center", strokeCapStart="round", strokeCapEnd="round"),
        }

    def _text(self, words: Words) -> Json:
        style = Run(text="", font=words.font, size=words.size, weight=words.weight, color=words.ink.color)
        lines = words.text.split("\n")
        blocks = [Block(line, [style] * max(1, len(line)), words.align, words.line_height) for line in lines]
        content = content_of(blocks, default_fonts(), None)
        for paragraph in content["children"][0]["children"]:
            for node in (paragraph, *paragraph["children"]):
                node["fills"] = [self._paint(words.ink, "fill")]
        return {"type": "text", "growType": grow_type(words), "content": content}

    def _picture(self, picture: Picture) -> Json:
        key, uri = stable_id(hashlib.sha256(picture.data).hexdigest()), assets.to_uri(picture.data)
        (self.pictures[key], extension), pixels = assets.portable(uri), assets.load(uri)
        image = {"id": key, "name": layer_name(picture.name), "width": pixels.width(), "height": pixels.height()}
        image |= {"mtype": "image/png" if extension == "png" else "image/jpeg", "keepAspectRatio": True}
        return {"type": "rect", "fills": [{"fillOpacity": 1, "fillImage": image}]} | _corners(picture)


def _corners(layer: Painted | Picture) -> Json:
    return {f"r{corner}": min(layer.radius, layer.width / 2, layer.height / 2) for corner in (1, 2, 3, 4)}


def _layout(board: Board) -> Json:
    if not board.direction:
        return {}
    return {
        "layout": "flex",
        "layoutFlexDir": board.direction,
        "layoutWrapType": "nowrap",
        "layoutGapType": "multiple",
        "layoutGap": {"rowGap": board.gap, "columnGap": board.gap},
        "layoutPaddingType": "simple" if board.padding[:2] == board.padding[2:] else "multiple",
        "layoutPadding": {f"p{side}": room for side, room in enumerate(board.padding, 1)},
        "layoutAlignItems": board.align,
        "layoutAlignContent": "stretch",
        "layoutJustifyContent": board.justify,
    }
