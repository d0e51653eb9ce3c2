"""Everyday names of colours. The names overlap, as they do for people: coral is fairly called red, orange or pink."""

from __future__ import annotations

import colorsys
from typing import NamedTuple

from bridge.design.color import to_rgba
from bridge.errors import InvalidInput


class _Region(NamedTuple):
    """Ranges in HSV. The hue runs upwards in degrees, and may pass 360."""

    hue: tuple[float, float]
    saturation: tuple[float, float]
    value: tuple[float, float]

    def holds(self, hue: float, saturation: float, value: float) -> bool:
        return (
            (hue - self.hue[0]) % 360 <= self.hue[1] - self.hue[0]
            and self.saturation[0] <= saturation <= self.saturation[1]
            and self.value[0] <= value <= self.value[1]
        )


_ANY_HUE = (0, 360)
# Where each name is the first that comes to mind. The first region that holds a colour names it.
_USUAL = (
    ("black", _Region(_ANY_HUE, (0, 1), (0, 0.13))),
    ("black", _Region(_ANY_HUE, (0, 0.4), (0, 0.21))),
    ("white", _Region(_ANY_HUE, (0, 0.06), (0.93, 1))),
    ("grey", _Region(_ANY_HUE, (0, 0.08), (0, 1))),
    ("grey", _Region(_ANY_HUE, (0, 0.15), (0, 0.75))),
    ("grey", _Region((190, 240), (0, 0.25), (0, 0.7))),
    ("beige", _Region((20, 44), (0, 0.34), (0.68, 1))),
    ("beige", _Region((44, 62), (0, 0.22), (0.68, 1))),
    ("beige", _Region((44, 62), (0, 0.34), (0.68, 0.86))),
    ("pink", _Region((300, 380), (0, 0.48), (0.68, 1))),
    ("pink", _Region((300, 340), (0, 1), (0.72, 1))),
    ("pink", _Region((340, 348), (0, 0.75), (0.72, 1))),
    ("brown", _Region((12, 48), (0, 1), (0, 0.7))),
    ("brown", _Region((20, 44), (0, 0.55), (0, 0.84))),
    ("brown", _Region((350, 372), (0, 0.5), (0, 0.68))),
    ("purple", _Region((330, 350), (0, 0.5), (0, 0.68))),
    ("red", _Region((335, 373), (0, 1), (0, 1))),
    ("orange", _Region((13, 40), (0, 1), (0, 1))),
    ("yellow", _Region((40, 66), (0, 1), (0.66, 1))),
    ("green", _Region((40, 165), (0, 1), (0, 1))),
    ("teal", _Region((165, 190), (0, 1), (0, 1))),
    ("blue", _Region((190, 252), (0, 1), (0, 1))),
    ("purple", _Region(_ANY_HUE, (0, 1), (0, 1))),
)
# Where else each is fair.
_FAIR = {
    "red": (_Region((338, 372), (0.5, 1), (0.3, 1)), _Region((340, 378), (0.6, 1), (0.6, 1))),
    "orange": (_Region((9, 46), (0.45, 1), (0.78, 1)), _Region((14, 38), (0.65, 1), (0.66, 1))),
    "yellow": (_Region((40, 68), (0.2, 1), (0.76, 1)),),
    "green": (_Region((64, 176), (0.12, 1), (0.14, 1)), _Region((56, 182), (0.3, 1), (0.14, 0.62))),
    "teal": (_Region((158, 196), (0.25, 1), (0.22, 1)),),
    "blue": (_Region((186, 256), (0.14, 1), (0.14, 1)), _Region((179, 186), (0.12, 1), (0.8, 1))),
    "purple": (_Region((246, 312), (0.14, 1), (0.16, 1)), _Region((312, 332), (0.25, 1), (0.16, 0.76))),
    "pink": (
        _Region((298, 344), (0.08, 1), (0.72, 1)),
        _Region((340, 352), (0.08, 0.8), (0.8, 1)),
        _Region((340, 376), (0.08, 0.6), (0.8, 1)),
    ),
    "brown": (
        _Region((10, 48), (0.2, 1), (0.14, 0.74)),
        _Region((18, 42), (0.28, 0.88), (0.14, 0.84)),
        _Region((355, 372), (0.2, 0.78), (0.14, 0.66)),
    ),
    "beige": (_Region((20, 64), (0.04, 0.38), (0.7, 1)),),
    "grey": (_Region(_ANY_HUE, (0, 0.12), (0.14, 0.96)), _Region((180, 250), (0, 0.33), (0.16, 0.74))),
    "black": (_Region(_ANY_HUE, (0, 0.25), (0, 0.25)), _Region(_ANY_HUE, (0, 0.65), (0, 0.17))),
    "white": (_Region(_ANY_HUE, (0, 0.04), (0.9, 1)), _Region(_ANY_HUE, (0, 0.1), (0.95, 1))),
}
NAMES = tuple(_FAIR)


def _hsv(color: str) -> tuple[float, float, float]:
    hue, saturation, value = colorsys.rgb_to_hsv(*to_rgba(color)[:3])
    return hue * 360, saturation, value


def name_of(color: str) -> str:
    """What a viewer would call a CSS colour, whatever its alpha."""
    place = _hsv(color)
    return next(name for name, region in _USUAL if region.holds(*place))


def fairly_called(color: str, name: str) -> bool:
    """Whether someone who was asked for `name` might choose this colour."""
    if name not in _FAIR:
        raise InvalidInput(f"{name!r:.40} is not a known name of a colour; the names are {', '.join(NAMES)}")
    return name_of(color) == name or any(region.holds(*_hsv(color)) for region in _FAIR[name])
