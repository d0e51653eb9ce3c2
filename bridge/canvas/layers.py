"""One element on the canvas, and what a tool's fields do to it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bridge import limits
from bridge.canvas import tools
from bridge.canvas.lines import with_lines_like
from bridge.design import Image, Raster, Run, Shape, Text, geometry, layout, paths, render
from bridge.design.fonts import FontSet
from bridge.errors import InvalidAction

_FIELDS: dict[str, type[tools.BoxFields]] = {
    "image": tools.ImageFields,
    "raster": tools.ImageFields,
    "shape": tools.ShapeFields,
    "text": tools.TextFields,
}


@dataclass(frozen=True)
class CanvasLayer:
    id: str
    element: Image | Raster | Shape | Text
    wraps: bool = False  # text that was given a width
    opened: bool = False  # it is of the start, or a copy of such a one

    def changed(self, fields: Mapping[str, Any], fonts: FontSet) -> CanvasLayer:
        kind = self.element.type
        known = _FIELDS[kind].model_fields
        if foreign := [name for name, value in fields.items() if name not in known and value is not None]:
            raise InvalidAction(f"{self.id} is {kind}, which has no `{foreign[0]}`; it has {', '.join(known)}")
        changes = {"asset" if name == "file" else name: value for name, value in fields.items() if name in known}
        if isinstance(self.element, Text):
            text = _text(self.element, dict(changes), fonts)
            if self.opened:
                text = with_lines_like(self.element, text, "width" in changes, fonts)
                return replace(self, element=_grown_like_its_lines(self.element, text, fonts))
            wraps = self.wraps or "width" in changes
            return CanvasLayer(self.id, fitted(text, wraps, fonts), wraps)
        if isinstance(self.element, Image | Raster):
            stays_raster = self.opened and kind == "raster" and not (changes.get("crop") or "asset" in changes)
            return replace(self, element=_picture(dict(self.element) | changes, stays_raster))
        if changes.get("shape", "path") != "path":
            changes.setdefault("path", None)
        elif "path" in changes:
            changes["shape"] = "path"
        element = Shape.model_validate(dict(self.element) | changes)
        repainted = not self.opened or changes.keys() & {"shape", "fill", "stroke"}
        if repainted and not element.stroke and (element.shape == "line" or not element.fill):
            raise InvalidAction(
                f"a {element.shape} needs a {'' if element.shape == 'line' else '`fill` or a '}`stroke`"
            )
        return replace(self, element=element)

    def moved(self, dx: float, dy: float, fonts: FontSet) -> CanvasLayer:
        return self.changed({"x": self.element.x + dx, "y": self.element.y + dy}, fonts)

    def bounds(self, fonts: FontSet) -> paths.Bounds:
        element = self.element
        return render.canvas_ink(element, fonts) if isinstance(element, Text) else geometry.canvas_bounds(element)

    def summary(self, fonts: FontSet) -> dict[str, Any]:
        """In the tools' own words, without what is at its default."""
        element = self.element
        fields = element.model_dump(mode="json", exclude_defaults=True)
        if isinstance(element, Image | Raster):
            fields = {"file": fields.pop("asset")} | fields
        elif isinstance(element, Shape):
            fields = {"shape": element.shape} | fields
        else:
            for shown, run in zip(fields["runs"], element.runs, strict=True):
                # Given back as `runs`, each would take what it leaves out from the first.
                unlike_first = {name: value for name, value in run if value != getattr(element.runs[0], name)}
                shown.update({"font": run.font, "size": run.size, "color": run.color} | unlike_first)
            fields.pop("lines", None)
            fields["shown_lines"] = [line.text for line in layout.lay_out(element, fonts)]
        return {"id": self.id, "type": element.type, **fields, "bounds": [round(n, 1) for n in self.bounds(fonts)]}


def _picture(fields: dict[str, Any], stays_raster: bool) -> Image | Raster:
    """In a design, only a raster blends and only an image is cropped."""
    kind = Image if fields.get("blend", "normal") == "normal" and not stays_raster else Raster
    if kind is Raster and fields.get("crop"):
        raise InvalidAction("a picture with a `blend` cannot have a `crop`; use `clip`")
    return kind.model_validate({name: fields[name] for name in kind.model_fields if name in fields and name != "type"})


def _text(text: Text, changes: dict[str, Any], fonts: FontSet) -> Text:
    if "text" in changes and "runs" in changes:
        raise InvalidAction("give `text` or `runs`, not both")
    reworded, fonts_before = "text" in changes or "runs" in changes, {run.font for run in text.runs}
    style = {name: changes.pop(name) for name in tools.Style.model_fields if name in changes}
    runs = [dict(run) | style for run in text.runs]
    if "text" in changes:
        runs = [runs[0] | {"text": changes.pop("text")}]
    elif "runs" in changes:
        runs = [runs[0] | {key: value for key, value in span if value is not None} for span in changes.pop("runs")]
    for run in runs:
        if not (fonts.has(run["font"]) or run["font"] in fonts_before):
            raise InvalidAction(f"there is no font {run['font']!r:.60}; list_fonts names them all")
    words = "".join(run["text"] for run in runs)
    if not words.strip() and (reworded or not text.text):
        raise InvalidAction("give the words in `text` or `runs`")
    if reworded and len(words) > limits.TYPED_CHARS:
        raise InvalidAction(f"the text has {len(words)} characters; the limit is {limits.TYPED_CHARS}")
    return Text.model_validate(dict(text) | changes | {"runs": [Run(**run) for run in runs], "lines": None})


def _height_of(lines: Sequence[layout.PlacedLine], text: Text) -> float:
    return sum(line.tallest.size for line in lines) * text.line_height


def _grown_like_its_lines(old: Text, new: Text, fonts: FontSet) -> Text:
    """Only where the box's height does not decide where the letters lie."""
    if new.rotation or new.flip_y:
        return new
    before, after = (_height_of(layout.lay_out(one, fonts), one) for one in (old, new))
    return new if before == after else new.but(height=round(max(after, new.height + after - before), 4))


def fitted(text: Text, wraps: bool, fonts: FontSet) -> Text:
    """With a box as tall as its lines and, unless it wraps, as wide."""
    lines = layout.lay_out(text if wraps else text.but(lines=()), fonts)
    width = text.width if wraps else max(0, *(line.shaped.width for line in lines)) * text.stretch
    return Text.model_validate(dict(text) | {"width": round(width, 4), "height": round(_height_of(lines, text), 4)})
