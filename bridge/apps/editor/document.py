"""An episode's document. It lives on the host: the page asks for edits, and is told what to draw."""

from __future__ import annotations

import io
import math
from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

import numpy as np
import PIL.Image
from pydantic import BaseModel

from bridge.apps.editor.scene import Describer, Json
from bridge.canvas import Canvas
from bridge.canvas.layers import CanvasLayer
from bridge.design import Design, Element, Shape, Text, assets
from bridge.design.fonts import FontSet
from bridge.errors import InvalidAction
from bridge.tasks.pictures import renamed

_TRAVEL = ("undo", "redo")
_PLACEHOLDER = "\u200b"  # as in page/text.js
# Beyond what the document opened with. Duplicating everything doubles it, and every letter is drawn as an outline.
_MORE_LETTERS, _MORE_PATH_DATA = 20_000, 1_000_000
# Of a picture as the page gets it. A message that overflowed the DevTools pipe would end every tab.
_MOST_PIXELS, _MOST_BYTES = 16_000_000, 20_000_000
# Chromium honours these, and the renderer does not.
_COLOUR_AND_MOTION = {"icc_profile", "gamma", "chromaticity", "loop"}


class Edit(BaseModel):
    calls: list[tuple[str, dict[str, Any]]]
    step: str
    """Edits in a row that name the same step are undone together."""


class Document:
    def __init__(self, design: Design, files: Mapping[str, bytes], fonts: FontSet) -> None:
        self._fonts, self._describer = fonts, Describer(fonts)
        design = _with_file_names(design, files)
        self._offered = list(files)
        self._uris = {name: assets.to_uri(data) for name, data in files.items()} | design.assets
        self._canvas = Canvas(design, self._uris, fonts)
        self._blank_at_start = {layer.id for layer in self._canvas.layers if _is_blank(layer.element)}
        self._bulk_at_start = self._bulk()
        self._shown: dict[str, CanvasLayer] = {}
        self._step, self._depth_before_step = "", 0

    @property
    def design(self) -> Design:
        layers = self._canvas.layers
        return self._canvas.design.but(elements=tuple(one.element for one in layers if not self._is_vacant(one)))

    def _is_vacant(self, layer: CanvasLayer) -> bool:
        """Whether it is a text that is there only to hold the caret."""
        return _is_blank(layer.element) and layer.id not in self._blank_at_start

    def picture(self, name: str) -> bytes:
        data = assets.portable(self._uris[name])[0]
        head = PIL.Image.open(io.BytesIO(data))
        is_light = head.width * head.height <= _MOST_PIXELS and len(data) <= _MOST_BYTES
        return data if is_light and _COLOUR_AND_MOTION.isdisjoint(head.info) else _light_png(data)

    def opening(self) -> Json:
        """All that a page needs to begin."""
        pictures = {}
        for name, uri in self._uris.items():
            data = assets.portable(uri)[0]
            width, height = PIL.Image.open(io.BytesIO(data)).size
            pictures[name] = {"width": width, "height": height, "bytes": len(data)}
        return {"pictures": pictures, "files": self._offered, "fonts": self._fonts.families, "news": self._news()}

    def apply(self, edit: Edit) -> Json:
        canvas = self._canvas
        travels, depth = any(name in _TRAVEL for name, _ in edit.calls), canvas.history[0]
        if travels or edit.step != self._step:
            self._step, self._depth_before_step = "" if travels else edit.step, depth
        try:
            with nullcontext() if travels else canvas.one_step(joining=depth > self._depth_before_step):
                for name, arguments in edit.calls:
                    canvas.call(name, arguments)
                    self._check_bulk()
        except InvalidAction as error:
            reason = str(error).partition(": ")[2].replace("`", "")
            return self._news() | {"refusal": reason[:1].upper() + reason[1:]}
        return self._news()

    def _bulk(self) -> tuple[int, int]:
        """How many letters it holds, and how many characters of path data."""
        elements = [layer.element for layer in self._canvas.layers]
        outlines = [one.clip for one in elements] + [one.path for one in elements if isinstance(one, Shape)]
        return sum(len(one.text) for one in elements if isinstance(one, Text)), sum(map(len, filter(None, outlines)))

    def _check_bulk(self) -> None:
        letters, path_data = (now - then for now, then in zip(self._bulk(), self._bulk_at_start, strict=True))
        if letters > _MORE_LETTERS:
            raise InvalidAction(f"edit: at most {_MORE_LETTERS:,} letters can be added to a design")
        if path_data > _MORE_PATH_DATA:
            raise InvalidAction("edit: the design has no room for more paths as detailed as these")

    def _news(self) -> Json:
        """The canvas, with only those elements that the page does not have as they are."""
        canvas, design = self._canvas, self._canvas.design
        changed = [self._describer.item(layer) for layer in canvas.layers if self._shown.get(layer.id) is not layer]
        self._shown = {layer.id: layer for layer in canvas.layers}
        undos, redos = canvas.history
        return {
            "page": design.model_dump(include={"width", "height", "background"}),
            "order": list(self._shown),
            "changed": changed,
            "vacant": [layer.id for layer in canvas.layers if self._is_vacant(layer)],
            "glyphs": self._describer.new_glyphs(),
            "undos": undos,
            "redos": redos,
        }


def _light_png(data: bytes) -> bytes:
    """Only its pixels, scaled down if they are too many. The page stretches a picture to its box in any case."""
    whole = PIL.Image.fromarray(assets.decode(data))
    scale = min(1, math.sqrt(_MOST_PIXELS / (whole.width * whole.height)))
    while True:
        size = max(1, int(whole.width * scale)), max(1, int(whole.height * scale))
        png = assets.encode_png(np.asarray(whole.resize(size, PIL.Image.Resampling.BILINEAR)))
        if len(png) <= _MOST_BYTES:
            return png
        scale *= 0.95 * math.sqrt(_MOST_BYTES / len(png))


def _is_blank(element: Element) -> bool:
    return isinstance(element, Text) and element.text.lstrip() == _PLACEHOLDER


def _with_file_names(design: Design, files: Mapping[str, bytes]) -> Design:
    """Each picture under the name that it has in the assets folder."""
    by_content = {data: name for name, data in reversed(list(files.items()))}
    names = {
        asset: asset if asset in files else by_content.get(assets.portable(uri)[0], asset)
        for asset, uri in design.assets.items()
    }
    return renamed(design, names)
