"""How Impress names a font's faces. Its scale of weights has no medium, and is not quite that of CSS."""

from __future__ import annotations

import re

from bridge.design import Run
from bridge.design.fonts import FontSet

_MEDIUM = " Medium"  # the desktop teaches fontconfig this name for variable fonts
_WEIGHT_WORD = re.compile(" (Thin|ExtraLight|Light|Medium)$")
_LIGHT, _LIGHT_IN_FILES = 300, 200
# The least weight in a file that Impress takes for each of its own.
_SCALE = {850: 900, 750: 800, 650: 700, 525: 600, 375: 400, 300: 350, _LIGHT_IN_FILES: _LIGHT, 125: 200}


def office_name(run: Run, fonts: FontSet) -> tuple[str, int]:
    """The family and the weight to put in a file."""
    face = fonts.face(run.font, run.weight, run.italic)
    if face.variable and face.weight == 500:
        return face.family + _MEDIUM, 400
    weight = {_LIGHT: _LIGHT_IN_FILES, 350: _LIGHT, 200: 150}.get(face.weight, face.weight)
    return face.menu_family, weight


def from_office(names: list[str], weight: int, italic: bool, fonts: FontSet) -> tuple[str, int]:
    """The inverse, for the first of some families that is at hand."""
    weight = next((own for least, own in _SCALE.items() if weight >= least), 100)
    for name in names:
        if fonts.has(name):
            if weight == 350 != fonts.face(name, weight, italic).weight:
                weight = 400
            face = fonts.face(name, weight, italic)
            is_a_weight = face.menu_family.casefold() == name.casefold() != face.family.casefold()  # "Lato Black"
            return (face.family, face.weight) if is_a_weight else (name, weight)
        # A variable font may also be listed, with all of its weights, under the name of its first one.
        if (family := _WEIGHT_WORD.sub("", name)) != name and fonts.has(family) and fonts.face(family).variable:
            return family, 500 if name.endswith(_MEDIUM) else weight
    return names[0], weight
