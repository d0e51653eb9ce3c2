"""Compiles a document to JavaScript for Penpot's Plugin API: the functions of script.js, then a line for each layer."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bridge.crew.canvases.conventions import face_of, grow_type, layer_name, left_edges, library_name, sizing
from bridge.crew.layers import Board, Document, Figure, Ink, Layer, Painted, Picture, Words, walk
from bridge.design import assets
from bridge.formats.penpot.file import Json
from bridge.formats.penpot.text_writer import penpot_family, penpot_weight

_FUNCTIONS = Path(__file__).with_suffix(".js").read_text()
# Penpot takes 100 KB and 30 s for a call, and lays the page out again several times for each layer.
_CALL_BYTES, _CALL_LINES, _PIECE = 80_000, 30, 64_000
# Penpot's runtime refuses code that holds these, even inside a string.
_REFUSED = re.compile(r"(?<=<!-)-|(?<=--)>|(?<=impor)t(?=\s*[(/])|(?<=eva)l(?=\s*\()")


def compile_script(document: Document) -> str:
    return _with_functions(list(_Compiler(document).lines()))


def compile_calls(document: Document) -> list[str]:
    """The same script, in parts that Penpot's MCP server takes. They must run in order, with no reload between."""
    parts, size = [list[str]()], 0
    for line in _Compiler(document).lines():
        sent = len(json.dumps(line))
        if size + sent > _CALL_BYTES or len(parts[-1]) == _CALL_LINES:
            parts.append([])
            size = 0
        parts[-1].append(line)
        size += sent
    return list(map(_with_functions, parts))


def _with_functions(lines: list[str]) -> str:
    return "\n".join([_FUNCTIONS, *lines, ""])


def _literal(value: Any) -> str:
    """Keys are ours, and those of no value are left out. Strings are anyone's."""
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key}: {_literal(item)}" for key, item in value.items() if item) + " }"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, float):
        return f"{value:.4f}".rstrip("0").rstrip(".")
    return _REFUSED.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(value))


def _call(function: str, *arguments: Any) -> str:
    return f"{function}({', '.join(map(_literal, arguments))});"


class _Compiler:
    def __init__(self, document: Document) -> None:
        self.document = document
        layers = (layer for screen in document.screens for layer in walk(screen))
        self.ids = {layer: number for number, layer in enumerate(layers, 1)}

    def lines(self) -> Iterator[str]:
        document = self.document
        for name, css in document.palette.items():
            yield _call("libraryColor", name, css)
        for screen, left in zip(document.screens, left_edges(document), strict=True):
            yield from self._layer(screen, None, (left, 0), "")
        screens = {screen.name: self.ids[screen] for screen in document.screens}
        yield from (_call("link", key, screens[layer.link]) for layer, key in self.ids.items() if layer.link)
        yield _call("flow", layer_name(document.name), self.ids[document.screens[0]])
        yield from self._pictures()

    def _layer(self, layer: Layer, parent: Board | None, at: tuple[float, float] | None, indent: str) -> Iterator[str]:
        (across, down), (function, own) = sizing(layer, parent), self._fields(layer)
        fields = {"name": layer_name(layer.name), "at": at, "size": (max(layer.width, 0.01), max(layer.height, 0.01))}
        filling = {"fillsWidth": across == "fill", "fillsHeight": down == "fill"}
        yield indent + _call(function, self.ids[layer], parent and self.ids[parent], fields | filling | own)
        if isinstance(layer, Board):
            for child in layer.children:
                offset = None if layer.direction else (child.x - layer.x, child.y - layer.y)
                yield from self._layer(child, layer, offset, indent + "  ")
            if "auto" in (across, down):
                yield indent + _call("hug", self.ids[layer], {"width": across == "auto", "height": down == "auto"})

    def _fields(self, layer: Layer) -> tuple[str, Json]:
        if isinstance(layer, Words):
            face = face_of(layer)
            return "text", {
                "text": layer.text or " ",  # Penpot makes no empty text
                "font": penpot_family(face.family),
                "weight": penpot_weight(face.weight),
                "fontSize": layer.size,
                "lineHeight": layer.line_height,
                "align": layer.align != "left" and layer.align,
                "growType": grow_type(layer),
                "fill": self._ink(layer.ink),
            }
        assert isinstance(layer, Painted | Picture)
        fields: Json = {"radius": min(layer.radius, layer.width / 2, layer.height / 2)}
        if isinstance(layer, Picture):
            return "rect", fields
        fields["fill"] = layer.fill and self._ink(layer.fill)
        if layer.stroke and layer.stroke_width:
            fields |= {"stroke": self._ink(layer.stroke), "strokeWidth": layer.stroke_width}
        if isinstance(layer, Figure):
            return layer.kind, fields | ({} if layer.kind == "rect" else {"radius": None, "d": layer.path})
        assert isinstance(layer, Board)
        return "board", fields | {
            "direction": layer.direction,
            "gap": layer.gap,
            "padding": any(layer.padding) and layer.padding,
            "align": layer.align != "start" and layer.align,
            "justify": layer.justify != "start" and layer.justify,
        }

    def _ink(self, ink: Ink) -> Json:
        return {"library": name} if (name := library_name(ink, self.document)) else {"color": ink.color}

    def _pictures(self) -> Iterator[str]:
        uses: dict[bytes, list[Picture]] = {}
        for layer in self.ids:
            if isinstance(layer, Picture):
                uses.setdefault(layer.data, []).append(layer)
        for key, (given, layers) in enumerate(uses.items(), 1):
            data, extension = assets.portable(assets.to_uri(given))
            encoded, kind = base64.b64encode(data).decode(), "image/png" if extension == "png" else "image/jpeg"
            for start in range(0, len(encoded), _PIECE):
                yield _call("pictureData", key, encoded[start : start + _PIECE])
            yield "await " + _call("picture", key, layer_name(layers[0].name), kind, [self.ids[one] for one in layers])
