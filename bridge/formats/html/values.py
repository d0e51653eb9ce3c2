"""Reads CSS values as Chromium computes them."""

from __future__ import annotations

import math
import re
from functools import lru_cache

from coloraide import Color as AnyColor

from bridge.design import color
from bridge.formats.context import NeedsPixels

_TERM = re.compile(r"([+-]?)\s*([\d.]+(?:e[+-]?\d+)?)(px|%|deg|turn|rad|)")
_DEGREES = {"turn": 360, "rad": 180 / math.pi}


def split(value: str, at: str = ",") -> list[str]:
    """Outside brackets and strings."""
    parts, depth, start = [], 0, 0
    for token in re.finditer(rf'"(?:[^"\\]|\\.)*"|[(){at}]', value):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if token[0] == at and not depth:
            parts.append(value[start : token.start()])
            start = token.end()
    return [part.strip() for part in [*parts, value[start:]] if part.strip()]


def function(value: str) -> tuple[str, str]:
    name, _, rest = value.partition("(")
    return name, rest.rpartition(")")[0]


def length(value: str, whole: float = 0) -> float:
    """Pixels or degrees. A percentage is of `whole`."""
    name, inner = function(value)
    if name in ("min", "max", "clamp") and inner:
        sizes = [length(part, whole) for part in split(inner)]
        return sorted(sizes)[{"min": 0, "max": -1, "clamp": 1}[name]]
    if "(" in (inner or value) or not (terms := _TERM.findall(inner or value)):
        raise NeedsPixels(f"the value {value:.40}")
    return sum(
        float(sign + size) * (whole / 100 if unit == "%" else _DEGREES.get(unit, 1)) for sign, size, unit in terms
    )


def is_color(value: str) -> bool:
    return value.startswith(("rgb", "color(", "lab(", "lch(", "okl", "hsl", "hwb"))


@lru_cache(maxsize=4096)
def paint(value: str) -> str | None:
    """None if it is clear."""
    code = color.normalized(value) if value.startswith("rgb") else _of_another_space(value)
    return code if color.alpha_of(code) else None


def _of_another_space(value: str) -> str:
    converted = AnyColor(value).convert("srgb")
    return color.to_hex(*(0 if math.isnan(channel) else channel for channel in converted[:]))


def address_in(value: str) -> str:
    """Of `url("...")`."""
    return re.sub(r"\\(.)", r"\1", function(value)[1].strip('"'))
