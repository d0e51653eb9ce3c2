"""What the GUI expert works out before it touches GIMP."""

import pytest
from fontTools.misc.transform import Transform

from bridge.apps.gimp.expert import caret
from bridge.apps.gimp.expert.coats import Coat, coats_of
from bridge.apps.gimp.expert.selection import Figure, as_figure
from bridge.apps.gui_expert.sight import Area
from bridge.design import Gradient, Stop, paths

BOX = (10, 20, 200, 300)


@pytest.mark.parametrize(
    ("path", "figure"),
    [
        (paths.ellipse(*BOX), Figure(BOX, None)),
        (paths.rect(*BOX, 24), Figure(BOX, 24)),
        (paths.rect(30, 40, 50, 60), Figure((30, 40, 50, 60), 0)),
        (paths.parse("M10,120 A100,100 0 0 1 210,120 V320 H10 Z"), Figure((10, 20, 200, 400), 100)),
        (paths.parse("M30,120 A80,80 0 0 1 190,120 V200 H30 Z"), None),  # reaching beyond would show
        (paths.parse("M10,320 L110,20 L210,320 Z"), None),
    ],
)
def test_a_clip_is_selected_by_numbers_only_if_that_looks_the_same(path, figure):
    assert as_figure(path, BOX) == figure


def coats(*colors, left=100):
    stops = tuple(Stop(offset=at / (len(colors) - 1), color=color) for at, color in enumerate(colors))
    return coats_of(Gradient(stops=stops), Transform().translate(left, 0).scale(200, 50), Area(0, 0, 402, 400))


def test_a_gradient_is_painted_as_coats_that_fade():
    assert coats("#ff0000", "#00ff00", "#0000ff") == [
        Coat("#ff0000", 1),
        Coat("#00ff00", 1, ((200, 200), (100, 200))),
        Coat("#0000ff", 1, ((300, 200), (200, 200))),
    ]
    assert coats("#00000099", "#00000000") == [Coat("#000000", 0.6, ((100, 200), (300, 200)))]
    assert coats("#000000", "#00000000", "#000000") is None


def test_a_drag_ends_in_the_view_with_the_colour_that_is_there():
    assert coats("#000000", "#c8c8c8", left=301)[1] == Coat("#646464", 1, ((401, 200), (301, 200)))


@pytest.mark.parametrize(
    ("start", "length", "keys"),
    [
        (0, 18, "ctrl+a"),
        (0, 7, "ctrl+Home shift+End"),
        (8, 10, "ctrl+Home Down Home shift+ctrl+End"),
        (15, 3, "ctrl+End ctrl+Left shift+ctrl+End"),
        (2, 2, "ctrl+Home Right Right shift+Right shift+Right"),
        (16, 0, "ctrl+End Left Left"),
    ],
)
def test_a_stretch_is_reached_by_lines_and_words_where_it_can_be(start, length, keys):
    assert caret.selecting("Café by\nthe bl sea", start, length, right_to_left=False, wraps=False) == keys.split()
