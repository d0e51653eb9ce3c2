"""Pictures and lists for the tools that only look."""

from __future__ import annotations

import math
from collections.abc import Mapping

from bridge.design import Design, Element, Image, Run, Shape, Text, assets, render
from bridge.design.fonts import FontSet

_LONGEST_SIDE = 2000
_SHEET, _LARGEST_TILE, _LABEL, _GAP = 1200, 400, 24, 8


def picture_size(uri: str) -> tuple[int, int]:
    picture = assets.load(uri)
    return picture.width(), picture.height()


def canvas_view(design: Design, fonts: FontSet) -> tuple[str, bytes]:
    size = render.pixel_size(design, min(1, _LONGEST_SIDE / max(design.width, design.height)))
    text = f"The canvas is {design.width:g} x {design.height:g} px"
    if size != render.pixel_size(design):
        text += f", shown at {size[0]} x {size[1]}"
    return text + ".", render.render_png(design, size, fonts)


def contact_sheet(files: Mapping[str, str], fonts: FontSet) -> tuple[str, bytes]:
    """Each picture on grey, so that white artwork shows, above its name."""
    columns = math.ceil(math.sqrt(len(files)))
    tile = 2 * _LARGEST_TILE if len(files) == 1 else max(100, min(_LARGEST_TILE, _SHEET // columns))
    elements: list[Element] = []
    lines = []
    for place, (name, uri) in enumerate(files.items()):
        x, y = _GAP + place % columns * (tile + _GAP), _GAP + place // columns * (tile + _LABEL + _GAP)
        width, height = picture_size(uri)
        lines.append(f"{name} ({width} x {height})")
        scale = tile / max(width, height)
        box = {"x": x + (tile - width * scale) / 2, "y": y + (tile - height * scale) / 2}
        elements += [
            Shape(x=x, y=y, width=tile, height=tile, fill="#b4b4b4"),
            Image.model_validate(box | {"asset": name, "width": width * scale, "height": height * scale}),
            Text(x=x, y=y + tile + 2, width=tile, height=_LABEL, runs=(Run(text=name, size=16),), lines=()),
        ]
    sheet = Design(
        width=_GAP + columns * (tile + _GAP),
        height=_GAP + math.ceil(len(files) / columns) * (tile + _LABEL + _GAP),
        assets=dict(files),
        elements=tuple(elements),
    )
    return "\n".join(lines), render.render_png(sheet, fonts=fonts)


def font_list(fonts: FontSet) -> str:
    lines = []
    for family in fonts.families:
        weights = sorted({fonts.face(family, weight).weight for weight in range(100, 1000, 100)})
        italic = "; italic" if fonts.face(family, italic=True).italic else ""
        lines.append(f"{family}: {', '.join(map(str, weights))}{italic}")
    return "\n".join(lines)
