"""OpenDocument's names and attribute values. Lengths are in points throughout this package."""

from __future__ import annotations

import math
import re
from functools import lru_cache

from fontTools.misc.transform import Transform

from bridge.design.paths import number
from bridge.formats.xml import Node

MEDIA_TYPE = "application/vnd.oasis.opendocument.presentation"
PX_PER_PT = 96 / 72
HUNDREDTH_MM = 72 / 2540  # Impress's own unit

_OASIS = "urn:oasis:names:tc:opendocument:xmlns:{}:1.0"
NAMESPACES = {
    **{name: _OASIS.format(name) for name in ("office", "style", "text", "table", "presentation", "manifest", "dr3d")},
    "draw": _OASIS.format("drawing"),
    "fo": _OASIS.format("xsl-fo-compatible"),
    "svg": _OASIS.format("svg-compatible"),
    "xlink": "http://www.w3.org/1999/xlink",
    "drawooo": "http://openoffice.org/2010/draw",
    "loext": "urn:org:documentfoundation:names:experimental:office:xmlns:loext:1.0",
}
_PREFIXES = {f"{{{uri}": prefix for prefix, uri in NAMESPACES.items()}
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "inch": 72, "pt": 1, "pc": 12, "px": 0.75, "": HUNDREDTH_MM}
_DEGREES = {"deg": 1, "rad": 180 / math.pi, "grad": 0.9}
_QUANTITY = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)([a-z%]*)")
_STEP = re.compile(r"(\w+)\s*\(([^()]*)\)")


@lru_cache(maxsize=1024)
def qualified(name: str) -> str:
    """From `draw:frame` to lxml's notation."""
    prefix, _, local = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


@lru_cache(maxsize=1024)
def prefixed(name: object) -> str:
    uri, _, local = str(name).rpartition("}")
    return f"{_PREFIXES.get(uri, '')}:{local}"


def tag_of(node: Node) -> str:
    return prefixed(str(node.tag))


def get(node: Node, name: str, default: str = "") -> str:
    return node.get(qualified(name), default)


def child(node: Node, name: str) -> Node | None:
    return node.find(qualified(name))


def _quantity(text: str) -> tuple[float, str] | None:
    found = _QUANTITY.match(text.strip())
    return (float(found[1]), found[2]) if found and math.isfinite(float(found[1])) else None


def length(text: str, default: float = 0, percent_of: float = 0) -> float:
    if not (found := _quantity(text)):
        return default
    return found[0] * (percent_of / 100 if found[1] == "%" else _POINTS.get(found[1], 1))


def share(text: str, default: float = 0) -> float:
    """`50%` or `0.5` as 0.5."""
    found = _quantity(text)
    return default if not found else found[0] / 100 if found[1] == "%" else found[0]


def degrees(text: str, bare: float = 1) -> float:
    """`bare` is the unit of a number that names none."""
    found = _quantity(text)
    return found[0] * _DEGREES.get(found[1], bare) if found else 0


def numbers(text: str) -> list[float]:
    return [float(digits) for digits, _ in _QUANTITY.findall(text)]


def lengths(text: str) -> list[float]:
    return [length(digits + unit) for digits, unit in _QUANTITY.findall(text)]


def transform(text: str) -> Transform:
    """Unlike SVG's, the steps apply from left to right, and angles are radians against the clock."""
    total = Transform()
    for name, arguments in _STEP.findall(text):
        plain, sized = numbers(arguments) or [0], [*lengths(arguments), 0, 0]
        step = Transform()
        if name == "rotate":
            step = step.rotate(-plain[0])
        elif name == "translate":
            step = step.translate(sized[0], sized[1])
        elif name == "scale":
            step = step.scale(plain[0], plain[-1])
        elif name == "skewX":
            step = step.skew(-plain[0], 0)
        elif name == "skewY":
            step = step.skew(0, -plain[0])
        elif name == "matrix" and len(plain) == 6:
            step = Transform(*plain[:4], *sized[4:6])
        total = step.transform(total)
    return total


def cm(points: float) -> str:
    return f"{number(points * 2.54 / 72, 5)}cm"


def percent(fraction: float) -> str:
    """Impress keeps whole per cents."""
    return f"{round(100 * fraction)}%"
