import itertools

import pytest

from bridge.design.color_names import NAMES, fairly_called, name_of
from bridge.errors import InvalidInput

# From CSS, and from the palettes of Impress, Inkscape and Material Design.
USUAL = {
    "red": ["red", "crimson", "firebrick", "maroon", "#f44336", "#cc0000", "#dc3545"],
    "orange": ["orange", "darkorange", "#ff8000", "#ff6600", "#f57900"],
    "yellow": ["yellow", "gold", "#ffeb3b", "#edd400", "#ffc107"],
    "green": ["green", "lime", "forestgreen", "olive", "#00a933", "#4caf50", "#198754"],
    "teal": ["teal", "turquoise", "#009688"],
    "blue": ["blue", "navy", "skyblue", "royalblue", "#2a6099", "#2196f3"],
    "purple": ["purple", "indigo", "rebeccapurple", "#9c27b0", "#75507b"],
    "pink": ["pink", "hotpink", "deeppink", "#e91e63"],
    "brown": ["saddlebrown", "sienna", "#795548"],
    "beige": ["beige", "wheat"],
    "grey": ["grey", "silver", "dimgray", "slategray"],
    "black": ["black", "#1a1a1a"],
    "white": ["white", "snow"],
}


@pytest.mark.parametrize("name", NAMES)
def test_a_colour_gets_its_usual_name_and_the_css_keyword_is_fair(name):
    assert {name_of(color) for color in USUAL[name]} == {name}
    assert fairly_called(name, name)


def test_a_plain_colour_has_no_other_name():
    plain = ["red", "yellow", "green", "blue", "purple", "grey", "black", "white"]
    assert not [(a, b) for a, b in itertools.product(plain, NAMES) if a != b and fairly_called(a, b)]


def test_a_colour_between_names_has_each():
    assert {name for name in NAMES if fairly_called("tomato", name)} == {"red", "orange"}


def test_an_unknown_name_is_refused():
    with pytest.raises(InvalidInput, match="mauve"):
        fairly_called("#ff0000", "mauve")
