"""The expert of the tools surface."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from bridge.canvas import tools
from bridge.canvas.layers import fitted
from bridge.design import Design, Image, Raster, Text, geometry, layout
from bridge.design.fonts import FontSet, default_fonts
from bridge.design.itemize import runs_of, styles_of


def recipe(
    design: Design, file_names: Mapping[str, str], fonts: FontSet | None = None
) -> list[tuple[str, dict[str, Any]]]:
    """The tool calls that rebuild a design. `file_names` maps asset ids to the canvas's file names."""
    calls = [("set_background", {"color": design.background})]
    for element in design.elements:
        if isinstance(element, Text):
            if not element.text.strip():
                continue
            name, element = "add_text", reframed(element, fonts or default_fonts())
        elif isinstance(element, Image | Raster):
            name = "add_image"
        elif element.stroke or (element.fill and element.shape != "line"):
            name = "add_shape"
        else:
            continue
        fields = element.model_dump(mode="json", exclude_defaults=True)
        if "asset" in fields:
            fields["file"] = file_names[fields["asset"]]
        calls.append((name, {key: value for key, value in fields.items() if key in tools.ARGUMENTS[name].model_fields}))
    return calls


def reframed(text: Text, fonts: FontSet) -> Text:
    """The same look with no recorded lines, no unknown font and a height that fits, which is all the tools can make."""
    lines = layout.lay_out(text, fonts)
    runs = [run if fonts.has(run.font) else run.but(font=fonts.face(run.font).family) for run in text.runs]
    plain = text.but(runs=tuple(runs), lines=None)
    if [line.start for line in layout.lay_out(plain, fonts)] != [line.start for line in lines]:
        styles = styles_of(runs)
        broken = [style for line in lines for style in (*styles[line.start : line.end], runs[0])]
        widest = max(line.shaped.width for line in lines) * text.stretch
        words = "\n".join(line.text for line in lines)
        plain = plain.but(runs=runs_of(words, broken[:-1]), width=max(text.width, widest))
    plain = fitted(plain, True, fonts)
    old, new = next(pair for pair in zip(lines, layout.lay_out(plain, fonts), strict=False) if pair[0].text)
    bounds = ((old.x - new.x) * text.stretch, old.baseline - new.baseline, plain.width, plain.height)
    return plain.but(**geometry.box_under(geometry.placement(text), bounds))
