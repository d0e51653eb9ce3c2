"""The document behind the tools, with its history."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError

from bridge.actions.fields import unquoted
from bridge.canvas import tools, views
from bridge.canvas.layers import CanvasLayer
from bridge.design import Design, Image, Raster, Run, Shape, Text
from bridge.design.fonts import FontSet, default_fonts
from bridge.design.model import Crop, Model
from bridge.errors import InvalidAction, describe_problems

# The axis, and how far along it.
_EDGES = {"left": (0, 0), "center": (0, 0.5), "right": (0, 1), "top": (1, 0), "middle": (1, 0.5), "bottom": (1, 1)}
_QUICK = {
    "add_shape",
    "add_text",
    "update_element",
    "delete_element",
    "reorder_element",
    "set_background",
    "undo",
    "redo",
}
_SHORT = 300  # characters


@dataclass(frozen=True)
class ToolResult:
    text: str
    png: bytes | None = None


@dataclass(frozen=True)
class _State:
    background: str
    layers: tuple[CanvasLayer, ...] = ()


class Canvas:
    """It opens on `start`, whose assets are named as in `files`: file names with data: URIs. One call at a time."""

    def __init__(self, start: Design, files: Mapping[str, str], fonts: FontSet | None = None) -> None:
        self._size = (start.width, start.height)
        self._files, self._fonts = start.assets | dict(files), fonts or default_fonts()
        layers = (CanvasLayer(f"e{number}", one, opened=True) for number, one in enumerate(start.elements, 1))
        self._state = _State(start.background, tuple(layers))
        self._past: list[_State] = []
        self._undone: list[_State] = []
        self._made = len(start.elements)  # ids are never used twice, even after an undo
        self._most = tools.MOST_ELEMENTS + len(start.elements)

    @property
    def design(self) -> Design:
        state = self._state
        elements = tuple(layer.element for layer in state.layers)
        used = {
            element.asset: self._files[element.asset] for element in elements if isinstance(element, Image | Raster)
        }
        width, height = self._size
        return Design(width=width, height=height, background=state.background, assets=used, elements=elements)

    @property
    def layers(self) -> tuple[CanvasLayer, ...]:
        return self._state.layers

    @property
    def history(self) -> tuple[int, int]:
        """How many steps can be undone, and how many redone."""
        return len(self._past), len(self._undone)

    @contextmanager
    def one_step(self, joining: bool = False) -> Iterator[None]:
        """The changes within are one undo step, or are part of the last if `joining`. If one fails, none is made."""
        state, depth, undone = self._state, len(self._past), list(self._undone)
        try:
            yield
        except InvalidAction:
            self._state, self._undone = state, undone
            del self._past[depth:]
            raise
        step = depth - (joining and depth > 0)
        del self._past[step + 1 :]
        if self._past[step:] == [self._state]:  # the step has come to nothing
            del self._past[step]
            self._undone = undone

    def is_quick(self, name: str, arguments: Mapping[str, Any]) -> bool:
        """Whether the call is too small to be worth a thread: it decodes no picture, and meets no long text or path."""
        if name not in _QUICK or len(str(arguments)) > _SHORT:
            return False
        for layer in self._state.layers:
            if layer.id == arguments.get("id"):
                one = layer.element
                content = one.text if isinstance(one, Text) else one.path if isinstance(one, Shape) else None
                return len(content or "") + len(one.clip or "") <= _SHORT
        return True

    def call(self, name: str, arguments: Mapping[str, Any] | None = None) -> ToolResult:
        """Bad arguments raise `InvalidAction` and change nothing."""
        if not isinstance(name, str) or name not in tools.ARGUMENTS:
            raise InvalidAction(f"there is no tool {name!r:.40}; choose from {', '.join(tools.ARGUMENTS)}")
        if not isinstance(arguments, Mapping | None):
            raise InvalidAction(f"{name}: the arguments must be a JSON object")
        given = {key: unquoted(value) if key in tools.STRUCTURED else value for key, value in (arguments or {}).items()}
        # Some model APIs send null for every argument that is left out.
        given = {key: value for key, value in given.items() if value is not None or key in tools.REMOVABLE}
        try:
            result: ToolResult = getattr(self, f"_{name}")(tools.ARGUMENTS[name].model_validate(given))
        except ValidationError as error:
            raise InvalidAction(f"{name}: {describe_problems(error.errors())}") from None
        except InvalidAction as error:
            raise InvalidAction(f"{name}: {error}") from None
        return result

    def _add_image(self, call: tools.AddImage) -> ToolResult:
        crop, (across, down) = call.crop or Crop(), views.picture_size(self._file(call.file))
        width, height = across * crop.width, down * crop.height
        scale = call.width / width if call.width else call.height / height if call.height else 1
        return self._add(Image(asset=call.file, x=0, y=0, width=width * scale, height=height * scale), call)

    def _add_text(self, call: tools.AddText) -> ToolResult:
        return self._add(Text(x=0, y=0, width=0, height=0, runs=(Run(text=""),)), call)

    def _add_shape(self, call: tools.AddShape) -> ToolResult:
        return self._add(Shape(x=0, y=0, width=0, height=0), call)

    def _update_element(self, call: tools.UpdateElement) -> ToolResult:
        layer, fields = self._layer(call.id), _given(call)
        if not fields:
            raise InvalidAction("give at least one field to change")
        if call.file is not None:
            self._file(call.file)
        return self._swap("Updated", [layer.changed(fields, self._fonts)])

    def _delete_element(self, call: tools.DeleteElement) -> ToolResult:
        gone = self._layer(call.id)
        self._restack(layer for layer in self._state.layers if layer is not gone)
        return ToolResult(f"Deleted {gone.id}.")

    def _duplicate_element(self, call: tools.DuplicateElement) -> ToolResult:
        original = self._layer(call.id)
        return self._insert(original.moved(call.dx, call.dy, self._fonts), self._state.layers.index(original) + 1)

    def _reorder_element(self, call: tools.ReorderElement) -> ToolResult:
        layers, layer = list(self._state.layers), self._layer(call.id)
        now, top = layers.index(layer), len(layers) - 1
        named = {"front": top, "back": 0, "forward": min(now + 1, top), "backward": max(now - 1, 0)}
        place = named[call.to] if isinstance(call.to, str) else call.to
        if place > top:
            raise InvalidAction(f"to: the stack's places are 0 to {top}")
        layers.insert(place, layers.pop(now))
        self._restack(layers)
        return ToolResult(f"Bottom first: {', '.join(layer.id for layer in layers)}.")

    def _align_elements(self, call: tools.AlignElements) -> ToolResult:
        layers = [self._layer(name) for name in dict.fromkeys(call.ids)]
        axis, share = _EDGES[call.align]
        spans = [layer.bounds(self._fonts)[axis::2] for layer in layers]
        low, high = 0.0, self._size[axis]
        if call.to == "selection" or (call.to is None and len(layers) > 1):
            low, high = min(start for start, _ in spans), max(start + length for start, length in spans)
        shifts = [round(low + share * (high - low - length) - start, 4) for start, length in spans]
        moved = [
            layer.moved(shift * (1 - axis), shift * axis, self._fonts)
            for layer, shift in zip(layers, shifts, strict=True)
        ]
        return self._swap("Aligned", moved)

    def _set_background(self, call: tools.SetBackground) -> ToolResult:
        self._commit(replace(self._state, background=call.color))
        return ToolResult(f"The background is {call.color}.")

    def _list_elements(self, _: Model) -> ToolResult:
        canvas = {"width": self._size[0], "height": self._size[1], "background": self._state.background}
        return ToolResult(_json(canvas | {"elements": [layer.summary(self._fonts) for layer in self._state.layers]}))

    def _undo(self, _: Model) -> ToolResult:
        return self._travel(self._past, self._undone, "undo")

    def _redo(self, _: Model) -> ToolResult:
        return self._travel(self._undone, self._past, "redo")

    def _view_canvas(self, _: Model) -> ToolResult:
        return ToolResult(*views.canvas_view(self.design, self._fonts))

    def _view_assets(self, call: tools.ViewAssets) -> ToolResult:
        files = self._files if call.file is None else {call.file: self._file(call.file)}
        return ToolResult(*views.contact_sheet(files, self._fonts)) if files else ToolResult("There are no pictures.")

    def _list_fonts(self, _: Model) -> ToolResult:
        return ToolResult(views.font_list(self._fonts))

    def _file(self, name: str) -> str:
        if name not in self._files:
            raise InvalidAction(f"there is no file {name!r:.60}; the files are: {', '.join(self._files) or 'none'}")
        return self._files[name]

    def _layer(self, name: str) -> CanvasLayer:
        for layer in self._state.layers:
            if layer.id == name:
                return layer
        raise InvalidAction(f"there is no element {name!r:.40}; list_elements gives the ids")

    def _add(self, start: Image | Shape | Text, call: Model) -> ToolResult:
        return self._insert(CanvasLayer("", start).changed(_given(call), self._fonts), len(self._state.layers))

    def _insert(self, layer: CanvasLayer, place: int) -> ToolResult:
        layers = self._state.layers
        if len(layers) >= self._most:
            raise InvalidAction(f"the canvas holds at most {self._most} elements")
        layer = replace(layer, id=f"e{self._made + 1}")
        result = ToolResult(f"Added {_json(layer.summary(self._fonts))}")
        self._made += 1
        self._restack((*layers[:place], layer, *layers[place:]))
        return result

    def _swap(self, verb: str, changed: list[CanvasLayer]) -> ToolResult:
        result = ToolResult("\n".join(f"{verb} {_json(layer.summary(self._fonts))}" for layer in changed))
        by_id = {layer.id: layer for layer in changed}
        self._restack(by_id.get(layer.id, layer) for layer in self._state.layers)
        return result

    def _restack(self, layers: Iterable[CanvasLayer]) -> None:
        self._commit(replace(self._state, layers=tuple(layers)))

    def _commit(self, state: _State) -> None:
        self._past.append(self._state)
        self._undone.clear()
        self._state = state

    def _travel(self, source: list[_State], other: list[_State], verb: str) -> ToolResult:
        if not source:
            raise InvalidAction(f"there is nothing to {verb}")
        other.append(self._state)
        self._state = source.pop()
        return ToolResult(f"Done. Bottom first: {', '.join(layer.id for layer in self._state.layers) or 'nothing'}.")


def _given(call: Model) -> dict[str, Any]:
    return {name: value for name, value in call if name in call.model_fields_set and name != "id"}


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
