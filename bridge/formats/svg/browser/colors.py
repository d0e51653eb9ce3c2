"""Any CSS colour, as the sRGB that a browser shows. What is not a colour raises `ValueError`."""

from __future__ import annotations

from functools import lru_cache

from coloraide import Color

from bridge.formats.svg.browser import quantities
from bridge.formats.svg.browser.quantities import Token

_SYSTEM = {
    "canvas": "white", "canvastext": "black", "window": "white", "windowtext": "black", "field": "white",
    "fieldtext": "black", "buttonface": "#efefef", "buttontext": "black", "graytext": "gray", "linktext": "#0000ee",
}  # fmt: skip
_SPACES = {"rgb": "srgb", "rgba": "srgb", "hsla": "hsl", "xyz": "xyz-d65"}
_CSS_SCALE = {"srgb": (255, 255, 255), "hsl": (1, 100, 100), "hwb": (1, 100, 100)}  # coloraide's run from 0 to 1


@lru_cache(maxsize=4096)
def plain_color(value: str, current: str, dark: bool) -> str:
    """`current` is what currentColor means, and `dark` chooses the second colour of light-dark()."""
    (token,) = quantities.tokens(value)
    color = _color(token, current, dark).convert("srgb").clip()
    red, green, blue = (round(255 * channel) for channel in color.coords(nans=False))
    alpha = color.alpha(nans=False)
    return f"#{red:02x}{green:02x}{blue:02x}" if alpha == 1 else f"rgba({red},{green},{blue},{alpha:.4f})"


def _color(token: Token, current: str, dark: bool) -> Color:
    if token.type == "ident":
        return Color({**_SYSTEM, "currentcolor": current}.get(token.lower_value, token.lower_value))
    if token.type == "hash":
        return Color(f"#{token.value}")
    if token.type != "function":
        raise ValueError("not a colour")
    match token.lower_name, quantities.split(token.arguments):
        case "light-dark", [[light], [other]]:
            return _color(other if dark else light, current, dark)
        case "color-mix", [*method, [_, *_] as first, [_, *_] as second]:
            words = [part.serialize().lower() for group in method for part in group][1:] or ["oklab"]
            return _mixed(words, [_share(part, current, dark) for part in (first, second)])
        case name, [[first, origin, *channels]] if first.serialize().lower() == "from":
            return _relative(_SPACES.get(name, name), _color(origin, current, dark), channels)
    arguments = (_calculated(part) if part.type == "function" else part.serialize() for part in token.arguments)
    return Color(f"{token.lower_name}({''.join(arguments)})")


def _calculated(function: Token) -> str:
    unit = "%" if "%" in function.serialize() else ""
    return f"{quantities.amount(function, {**quantities.DEGREES_PER, '%': 1}):f}{unit}"


def _share(parts: list[Token], current: str, dark: bool) -> tuple[Color, float | None]:
    shares = [part for part in parts if part.type == "percentage" or getattr(part, "lower_name", "") == "calc"]
    (color,) = (part for part in parts if part not in shares)
    return _color(color, current, dark), quantities.amount(shares[0], quantities.RATIO) if shares else None


def _mixed(method: list[str], parts: list[tuple[Color, float | None]]) -> Color:
    (first, one), (second, other) = parts
    one = one if one is not None else 0.5 if other is None else 1 - other
    other = 1 - one if other is None else other
    if min(one, other) < 0 or not one + other:
        raise ValueError("not a mix")
    space, hue = _SPACES.get(method[0], method[0]), method[1] if len(method) > 1 else "shorter"
    mixed = first.mix(second, other / (one + other), space=space, hue=hue)
    return mixed.set("alpha", mixed.alpha(nans=False) * min(1, one + other))


def _relative(space: str, origin: Color, parts: list[Token]) -> Color:
    """As in `rgb(from red r g b / 50%)`."""
    scales = _CSS_SCALE.get(space, (1, 1, 1))
    given = zip(space.removeprefix("ok")[-3:], origin.convert(space).coords(nans=False), scales, strict=True)
    names = {f"name {name}": value * scale for name, value, scale in given} | {"name alpha": origin.alpha(nans=False)}
    units = {**quantities.DEGREES_PER, **quantities.RATIO, **names}
    written = [
        part.serialize() if part.type in ("literal", "percentage") else f"{quantities.amount(part, units):f}"
        for part in parts
    ]
    alpha = "" if "/" in written else f" / {names['name alpha']:f}"
    return Color(f"{'rgb' if space == 'srgb' else space}({' '.join(written)}{alpha})")
