"""CSS lengths, angles, `calc()` and transform functions. What is not valid raises `ValueError`."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import tinycss2
from fontTools.misc.transform import Transform

from bridge.formats.svg.values import PX_PER

Token = Any  # tinycss2 has no annotations
Units = Mapping[str, float]  # also holds the value of "%", and of any names that may stand for numbers

DEGREES_PER = {"": 1, "deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}
RATIO = {"": 1, "%": 0.01}
_MOST_BRACKETS = 100  # in one value, which bounds how deep they nest


@lru_cache(maxsize=4096)
def tokens(value: str) -> tuple[Token, ...]:
    if sum(map(value.count, "([{")) > _MOST_BRACKETS:
        raise ValueError("too many brackets")
    return significant(tinycss2.parse_component_value_list(value))


def significant(parts: Sequence[Token]) -> tuple[Token, ...]:
    return tuple(part for part in parts if part.type not in ("whitespace", "comment"))


def split(parts: Sequence[Token], separator: str = ",") -> list[list[Token]]:
    groups: list[list[Token]] = [[]]
    for part in significant(parts):
        if part == separator:
            groups.append([])
        else:
            groups[-1].append(part)
    return groups


def length_units(em: float, root_em: float, page: tuple[float, float]) -> dict[str, float]:
    across, down = page[0] / 100, page[1] / 100
    relative = {"vw": across, "vh": down, "vmin": min(across, down), "vmax": max(across, down)}
    return {**PX_PER, **relative, "em": em, "ex": em / 2, "ch": em / 2, "rem": root_em}


def of(units: Units, whole: float) -> Units:
    return {**units, "%": whole / 100}


def parse(value: str, units: Units) -> float:
    (token,) = tokens(value)
    return amount(token, units)


def amount(token: Token, units: Units) -> float:
    try:
        result = _amount(token, units)
    except (KeyError, ArithmeticError):
        result = math.nan
    if not math.isfinite(result):
        raise ValueError("not a quantity")
    return result


def _amount(token: Token, units: Units) -> float:
    match token.type:
        case "number":
            return float(token.value)
        case "percentage":
            return float(token.value * units["%"])
        case "dimension":
            return float(token.value * units[token.lower_unit])
        case "ident":
            return units[f"name {token.lower_value}"]
        case "() block":
            return _sum(significant(token.content), units)
        case "function":
            match token.lower_name, [_sum(part, units) for part in split(token.arguments)]:
                case "calc", [only]:
                    return only
                case "min" | "max" as name, several:
                    return min(several) if name == "min" else max(several)
                case "clamp", [low, wanted, high]:
                    return max(low, min(wanted, high))
    return math.nan


def _sum(parts: Sequence[Token], units: Units) -> float:
    if len(parts) % 2 == 0:
        return math.nan
    terms = [_amount(parts[0], units)]
    for operator, operand in zip(parts[1::2], parts[2::2], strict=True):
        value = _amount(operand, units)
        if operator in ("*", "/"):
            terms[-1] *= value if operator == "*" else 1 / value
        else:
            terms.append(value * {"+": 1, "-": -1}[operator.serialize()])
    return sum(terms)


def position(parts: Sequence[Token], units: Units, size: Sequence[float]) -> tuple[float, float]:
    """A point in a box, as in `transform-origin: right 20%`."""
    shares = {"left": 0, "top": 0, "center": 0.5, "right": 1, "bottom": 1}
    pair = [*parts, *tokens("center center")][:2]
    words = [getattr(part, "lower_value", "") for part in pair]
    if words[0] in ("top", "bottom") or words[1] in ("left", "right"):
        pair, words = pair[::-1], words[::-1]
    x, y = (
        shares[word] * side if word in shares else amount(part, of(units, side))
        for part, word, side in zip(pair, words, size, strict=True)
    )
    return x, y


def transform(value: str, units: Units, size: Sequence[float]) -> Transform:
    """`size` is that of the box which percentages refer to. Depth is dropped, as it is without a perspective."""
    result = Transform()
    for function in tokens(value) if value != "none" else ():
        if function.type != "function":
            raise ValueError("not a transform")
        arguments = [part for (part,) in split(function.arguments)]
        result = result.transform(_step(function.lower_name, arguments, units, size))
    return result


def _step(name: str, arguments: list[Token], units: Units, size: Sequence[float]) -> Transform:
    if name.startswith(("translate", "perspective")):
        lengths = arguments[:2] if name != "translatey" else [*tokens("0"), *arguments[:1]]
        if any(part.type == "number" and part.value for part in lengths):
            raise ValueError("a length needs a unit")
        x, y, *_ = *(amount(part, of(units, side)) for part, side in zip(lengths, size, strict=False)), 0
        return Transform() if name in ("translatez", "perspective") else Transform().translate(x, y)
    if name.startswith(("rotate", "skew")) and arguments[-1].type == "number" and arguments[-1].value:
        raise ValueError("an angle needs a unit")
    match name, [amount(part, {**RATIO, **DEGREES_PER}) for part in arguments]:
        case ("matrix", [a, b, c, d, e, f]) | ("matrix3d", [a, b, _, _, c, d, _, _, _, _, _, _, e, f, _, _]):
            return Transform(a, b, c, d, e, f)
        case "scale" | "scale3d", [x, *rest]:
            return Transform().scale(x, rest[0] if rest else x)
        case "scalex" | "scaley" | "scalez", [factor]:
            return Transform().scale(factor if name == "scalex" else 1, factor if name == "scaley" else 1)
        case ("rotate" | "rotatez", [angle]) | ("rotate3d", [0, 0, 1, angle]):
            return Transform().rotate(math.radians(angle))
        case "rotatex" | "rotatey", [angle]:
            factor = math.cos(math.radians(angle))
            return Transform().scale(1, factor) if name == "rotatex" else Transform().scale(factor, 1)
        case "skew" | "skewx", [angle, *rest]:
            return Transform().skew(math.radians(angle), math.radians(rest[0] if rest else 0))
        case "skewy", [angle]:
            return Transform().skew(0, math.radians(angle))
    raise ValueError("not a transform")
