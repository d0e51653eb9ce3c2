"""SVG's names, numbers, lengths and transforms."""

from __future__ import annotations

import math
import re

from fontTools.misc.transform import Transform

SVG = "http://www.w3.org/2000/svg"
XLINK = "http://www.w3.org/1999/xlink"
INKSCAPE = "http://www.inkscape.org/namespaces/inkscape"
SODIPODI = "http://sodipodi.sourceforge.net/DTD/sodipodi-0.dtd"
XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"
HREF = f"{{{XLINK}}}href"
ROLE = f"{{{SODIPODI}}}role"

NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?"
_LENGTH = re.compile(rf"\s*({NUMBER})\s*([a-zA-Z%]*)")
PX_PER = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6}


def numbers(text: str | None) -> list[float]:
    return [float(found) for found in re.findall(NUMBER, text or "")]


def length(text: str | None, whole: float = 0, em: float = 12, default: float = 0) -> float:
    """In user units. `whole` is what 100% means."""
    found = _LENGTH.match(text or "")
    unit = {"%": whole / 100, "em": em, "ex": em / 2, "rem": 16, **PX_PER}.get(found[2].lower()) if found else None
    return default if found is None or unit is None else float(found[1]) * unit


def fraction(text: str | None, default: float = 1) -> float:
    return min(1, max(0, length(text, whole=1, default=default)))


def transform(text: str | None) -> Transform:
    result = Transform()
    for name, arguments in re.findall(r"(\w+)\s*\(([^()]*)\)", text or ""):
        match name, numbers(arguments):
            case "matrix", [_, _, _, _, _, _] as matrix:
                result = result.transform(matrix)
            case "translate", [x, *rest]:
                result = result.translate(x, rest[0] if rest else 0)
            case "scale", [x, *rest]:
                result = result.scale(x, rest[0] if rest else x)
            case "rotate", [angle, x, y]:
                result = result.translate(x, y).rotate(math.radians(angle)).translate(-x, -y)
            case "rotate", [angle]:
                result = result.rotate(math.radians(angle))
            case "skewX", [angle]:
                result = result.skew(math.radians(angle), 0)
            case "skewY", [angle]:
                result = result.skew(0, math.radians(angle))
    return result


def view_box(text: str | None) -> list[float] | None:
    box = numbers(text)
    return box if len(box) == 4 and min(box[2:]) > 0 else None


def fit(view: list[float], width: float, height: float, aspect: str | None) -> Transform:
    """Maps a view box into a viewport at the origin, as `preserveAspectRatio` asks."""
    x, y, view_width, view_height = view
    sx, sy, aspect = width / view_width, height / view_height, aspect or ""
    if "none" not in aspect:
        sx = sy = max(sx, sy) if "slice" in aspect else min(sx, sy)
    across = 0 if "xMin" in aspect else 1 if "xMax" in aspect else 0.5
    down = 0 if "YMin" in aspect else 1 if "YMax" in aspect else 0.5
    return Transform(sx, 0, 0, sy, (width - view_width * sx) * across, (height - view_height * sy) * down).translate(
        -x, -y
    )
