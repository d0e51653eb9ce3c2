"""One Crello v5 record as a design. Its labels have been turned into names."""

from __future__ import annotations

import html
import re
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, get_args

import numpy as np

from bridge.design import Design, Element, Image, Line, Run, Shape, Text, assets, color
from bridge.design.itemize import runs_of
from bridge.design.model import UNPRINTABLE, Align
from bridge.tasks.importing.fonts import Typefaces
from bridge.tasks.importing.picture_names import readable_names
from bridge.tasks.pictures import renamed

T = TypeVar("T")
Layer = Mapping[str, Any]

LAYER_COLUMNS = (
    "type", "left", "top", "width", "height", "angle", "opacity", "color", "image", "text", "font", "font_size",
    "font_bold", "font_italic", "text_color", "text_line", "text_align", "capitalize", "line_height", "letter_spacing",
)  # fmt: skip
COLUMNS = ("id", "canvas_width", "canvas_height", *LAYER_COLUMNS)

_NOUNS = {"ImageElement": "photo", "MaskElement": "photo", "SvgElement": "graphic"}
_ANGLE_NOISE = 0.11  # degrees; right angles are stored as 0.01 or 89.9
_SAME_CHANNEL = 2
_SAME_ALPHA = 1
_CHARACTER = re.compile(r"&#?\w{1,32};|\r\n|.", re.DOTALL)
_LINE_END = re.compile("\r\n?|[\v\u2028\u2029]")
_BARE_HEX = re.compile("(?:[0-9a-fA-F]{3}){1,2}")
_UNSET_COLORS = ("#none", "#undefined")  # black, to the authors' renderer
_CMYK = re.compile(r"cmyka?\((.*)\)")


def to_design(record: Mapping[str, Any], typefaces: Typefaces) -> Design:
    """Raises `ValueError` for a record whose values make no sense."""
    width, height = record["canvas_width"], record["canvas_height"]
    background, pictures = "#ffffff", assets.AssetTable()
    elements: list[Element] = []
    warnings: list[str] = []
    captions: dict[str, list[str]] = {}
    if len({len(record[name]) for name in LAYER_COLUMNS}) > 1:
        raise ValueError("its columns differ in length")
    for values in zip(*(record[name] for name in LAYER_COLUMNS), strict=True):
        layer = dict(zip(LAYER_COLUMNS, values, strict=True))
        is_text = layer["text"] or layer["type"] == "TextElement"
        element = _text(layer, typefaces, warnings) if is_text else _picture(layer, pictures)
        if element is None:
            warnings.append("an empty element was left out")
        elif not elements and (fill := _fill_of_canvas(element, width, height)):
            background = color.over(fill, background)
        else:
            elements.append(element)
        if isinstance(element, Image):
            captions[element.asset] = [_NOUNS.get(layer["type"], "")]
    design = Design(
        width=width, height=height, background=background, assets=pictures.uris, elements=tuple(elements),
        warnings=tuple(dict.fromkeys(warnings)),
    )  # fmt: skip
    return renamed(design, readable_names(design.assets, captions))


def _box(layer: Layer) -> dict[str, Any]:
    angle, square = layer["angle"], round(layer["angle"] / 90) * 90
    return {
        "x": round(layer["left"], 3), "y": round(layer["top"], 3),
        "width": max(0, round(layer["width"], 3)), "height": max(0, round(layer["height"], 3)),
        "rotation": round((square if abs(angle - square) <= _ANGLE_NOISE else angle) % 360, 3),
        "opacity": round(layer["opacity"], 4),
    }  # fmt: skip


def _color(css: str) -> str:
    if (css := css.strip()) in _UNSET_COLORS:
        return "#000000"
    if not (cmyk := _CMYK.fullmatch(css)):
        return color.normalized(f"#{css}" if _BARE_HEX.fullmatch(css) else css)
    cyan, magenta, yellow, black, *alpha = (float(value.strip(" %")) for value in cmyk[1].split(","))
    red, green, blue = ((1 - ink / 100) * (1 - black / 100) for ink in (cyan, magenta, yellow))
    return color.to_hex(red, green, blue, *alpha[:1])


def _picture(layer: Layer, pictures: assets.AssetTable) -> Image | Shape | None:
    """A plain block of colour becomes a shape, since that is how a person would make it."""
    box = _box(layer)
    if not (box["width"] and box["height"]):
        return None
    if not (data := (layer["image"] or {}).get("bytes")):
        raise ValueError("an element has no picture")
    pixels = assets.decode(data)
    # A bitmap whose most solid pixel has the element's opacity has been faded already.
    alpha = int(pixels[..., 3].max())
    faded = alpha < 255 and abs(alpha - 255 * box["opacity"]) <= _SAME_ALPHA
    if len(layer["color"] or ()) == 1 and (pixels == pixels[0, 0]).all():
        fill = _color(layer["color"][0])
        error = np.abs(np.multiply(color.to_rgba(fill), 255) - pixels[0, 0])
        if faded and error[:3].max() * alpha / 255 <= _SAME_CHANNEL:  # a faint pixel keeps its colour less exactly
            return Shape(**box, fill=fill[:7])
        if error.max() <= _SAME_CHANNEL or layer["type"] == "ColoredBackground":
            return Shape(**box, fill=fill)
    return Image(**box | ({"opacity": 1} if faded else {}), asset=pictures.add(data)) if alpha else None


def _fill_of_canvas(element: Element, width: float, height: float) -> str | None:
    if not isinstance(element, Shape) or not isinstance(element.fill, str) or element.rotation % 180:
        return None
    margins = element.x, element.y, width - element.x - element.width, height - element.y - element.height
    return color.faded(element.fill, element.opacity) if max(margins) < 0.5 else None


def _nth(values: Sequence[T] | None, index: int, default: T) -> T:
    """A list that is shorter than its text goes on with its last value."""
    return values[min(index, len(values) - 1)] if values else default


def _characters(layer: Layer) -> list[tuple[int, str]]:
    """What is shown for each character or entity, and its index in the lists that have a value for each character."""
    stored = layer["text"] or ""
    if len(layer["text_line"] or ()) == len(html.unescape(stored)) < len(stored):
        shown = list(enumerate(html.unescape(stored).replace("\r\n", "\0\n")))
    else:
        shown = [(found.start(), html.unescape(found[0])) for found in _CHARACTER.finditer(stored)]
    shown = [(index, UNPRINTABLE.sub("", _LINE_END.sub("\n", text))) for index, text in shown]
    return [(index, text.upper() if layer["capitalize"] else text) for index, text in shown if text]


def _text(layer: Layer, typefaces: Typefaces, warnings: list[str]) -> Text | None:
    characters = _characters(layer)
    if layer["font_size"] <= 0 or all(shown.isspace() for _, shown in characters):
        return None
    text, line_before = "", None
    styles: list[Run] = []
    lines: list[Line] = []
    for index, shown in characters:
        line = _nth(layer["text_line"], index, 0)
        if text.endswith("\n") or not text or (line != line_before and shown != "\n"):
            lines.append(Line(start=len(text)))
        # Line ends carry a style of their own, which shows nowhere.
        styles += [styles[-1] if shown == "\n" and styles else _style(layer, index, typefaces)] * len(shown)
        text, line_before = text + shown, line
    align = layer["text_align"] or "left"
    if align not in get_args(Align):
        warnings.append(f"the alignment {align!r} is unknown; left is used")
        align = "left"
    return Text(
        **_box(layer),
        runs=runs_of(text, styles),
        align=align,
        line_height=round(layer["line_height"], 4) or 1,
        lines=tuple(lines) if layer["text_line"] else None,
    )


def _style(layer: Layer, index: int, typefaces: Typefaces) -> Run:
    family, italic = layer["font"], _nth(layer["font_italic"], index, False)
    weight = 700 if _nth(layer["font_bold"], index, False) else 400
    # Apps would fake a bold or italic that the family lacks.
    if face := typefaces.labelled(family, weight, italic) or (
        typefaces.fonts.has(family) and typefaces.fonts.face(family, weight, italic)
    ):
        family, weight, italic = face.family, face.weight, face.italic
    return Run(
        text="",
        font=family or "(none)",
        size=round(layer["font_size"], 3),
        weight=weight,
        italic=italic,
        color=_color(_nth(layer["text_color"], index, "#000000")),
        letter_spacing=round(layer["letter_spacing"], 3),
    )
