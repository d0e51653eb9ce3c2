"""A written file leaves room for what a person would do to it next."""

from dataclasses import replace

import pytest

from bridge.design import Design, Gradient, Run, Shape, Stop, Stroke, Text
from bridge.design.fonts import default_fonts
from bridge.formats.xcf import parasite
from bridge.formats.xcf.typeset import Typeset
from bridge.formats.xcf.writer import element_layers

FONTS = default_fonts()


def text(words, x=100, y=50, width=400, **more):
    return Text(x=x, y=y, width=width, height=40, runs=(Run(text=words, size=30),), **more)


def layers_of(*elements):
    return element_layers(Design(width=800, height=600, elements=elements), FONTS)


def retyped(layer, **changes):
    """The lines that GIMP would set, and the edges of their letters on the canvas."""
    settings = parasite.parse(layer.text, 72)
    runs = (settings.runs[0].but(**{"text": settings.text, **changes}),)
    typeset = Typeset(replace(settings, runs=runs, kerning={}), FONTS)
    x, y, width, height = typeset.ink
    assert x + width <= typeset.size[0] + 1 and y + height <= typeset.size[1], "the box cuts the letters off"
    return typeset.lines, layer.x + x, layer.x + x + width


@pytest.mark.parametrize(
    ("words", "longer", "align", "anchor"),
    [
        ("Open day", "Open all weekend", "left", 0),
        ("Open day", "Open all weekend", "center", 0.5),
        ("Open day", "Open all weekend", "right", 1),
        ("יום פתוח", "יום פתוח לכולם", "right", 1),
        ("יום פתוח", "יום פתוח לכולם", "center", 0.5),
    ],
)
@pytest.mark.parametrize("width", [130, 400])
def test_a_longer_or_larger_line_keeps_its_alignment(words, longer, align, anchor, width):
    (layer,) = layers_of(text(words, width=width, align=align))
    for change in ({}, {"text": longer}, {"size": 50}):
        lines, left, right = retyped(layer, **change)
        assert len(lines) == 1
        assert left + anchor * (right - left) == pytest.approx(100 + anchor * width, abs=4)


def test_a_wrapped_text_wraps_again_and_has_room_to_grow():
    (layer,) = layers_of(text(words := "Fresh bread and coffee from seven every morning"))
    for change, count in (({}, 2), ({"text": f"{words} and all through the afternoon"}, 3), ({"size": 42}, 3)):
        lines, _, right = retyped(layer, **change)
        assert len(lines) == count and right <= 500


def test_a_box_leaves_the_texts_under_it_free_to_click():
    beside, below = text("Left", x=130, width=60), text("Below", x=280, y=100)
    *_, layer = layers_of(beside, below, text("In the middle", align="center"))
    assert 180 <= layer.x < 195 and 95 < layer.y + layer.height <= 110


def test_layers_are_named_for_what_they_show():
    box = {"x": 0, "y": 0, "width": 80, "height": 40}
    fading = Gradient(stops=(Stop(offset=0, color="#2a9d3f"), Stop(offset=1, color="#ffffff")))
    layers = layers_of(
        Shape(**box, fill="#d62828"),
        Shape(**box | {"width": 40}, shape="ellipse", fill=fading),
        Shape(**box, stroke=Stroke(color="#1d4ed8")),
        Shape(**box, shape="line", fill="#d62828", stroke=Stroke()),
        text("Open\nday"),
    )
    assert [layer.name for layer in layers] == ["Red rectangle", "Green circle", "Blue frame", "Black line", "Open day"]


def test_no_letter_is_in_a_span_that_gimps_editor_would_delete():
    """It reads a span's first attribute. `tests/apps/gimp/test_edits.py` edits kerned letters in GIMP itself."""
    runs = (Run(text="illimitable millimetre ", font="Space Mono", size=27), Run(text="wide", letter_spacing=6))
    (layer,) = layers_of(Text(x=0, y=0, width=700, height=40, runs=runs))
    settings = parasite.parse(layer.text, 72)
    assert settings.kerning and settings.runs[-1].letter_spacing == 6
    assert b"<span letter_spacing" not in layer.text


@pytest.mark.parametrize(
    ("rtl", "align", "lefts"),  # as GIMP 2.10.34 and 3.0.4 draw them
    [(False, "left", (1, 1)), (False, "right", (438, 438)), (True, "left", (438, 1)), (True, "right", (1, 438))],
)
def test_right_to_left_lines_lie_in_their_box_where_gimp_draws_them(rtl, align, lefts):
    runs = (Run(text="יום פתוח לכולם היום\nשלום", size=30),)
    in_2 = parasite.write(parasite.TextSettings(runs, align=align, box=(700, 100), rtl=rtl), FONTS)
    in_3 = in_2.replace(b'(font "Lato")', b'(font "GimpFont" (fullname "Lato Regular") (family "Lato"))')
    found = [Typeset(parasite.parse(data, 72), FONTS).ink[0] for data in (in_2, in_3)]
    assert found == pytest.approx(lefts, abs=2)
