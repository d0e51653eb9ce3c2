"""Words that a page shows are live text and earn their credit. Words that it hides earn none."""

import pytest

from bridge.design import Design, Raster, Shape, Text, color, fidelity, layout
from bridge.design.fonts import default_fonts
from bridge.scoring import Scorer
from tests.formats.html.test_pages import read

WORDS = "Open day"
PHOTO = "background: url(photo.png) center / cover"
CUT_OUT = "background-clip: text; color: transparent"


def page(inner, body=""):
    style = f"width: 400px; height: 200px; font: bold 40px Lato; color: #fff; background: #246; {body}"
    return read(f'<body style="{style}">{inner}')


def box(style, inner=WORDS):
    return f'<div style="padding: 20px; {style}">{inner}</div>'


def texts(design):
    return [one for one in design.elements if isinstance(one, Text)]


def credit(shown, target):
    """Of the target's worst text, as an episode grades it."""
    assert fidelity.measure(shown.design, shown.screenshot)[0] >= fidelity.TRUSTED
    earned = {one.target: one.score for one in Scorer(target).grade(shown.design, shown.screenshot).matches}
    return min(earned.get(index, 0) for index, one in enumerate(target.elements) if isinstance(one, Text))


@pytest.fixture(scope="module")
def plain():
    return page(box("")).design


@pytest.mark.parametrize(("opacity", "size"), [(0.3, 40), (0.6, 40), (0.6, 14), (0.8, 40)])
def test_words_on_a_translucent_box_earn_the_whole_reward(opacity, size):
    style = f"height: 60px; font-size: {size}px; background: #000"
    (words,) = texts(page(box(style)).design)
    seen = color.over(color.faded("#ffffff", opacity), "#f0c040")
    backing = Shape(x=0, y=0, width=400, height=100, fill="#000000", opacity=opacity)
    elements = backing, words.but(runs=(words.runs[0].but(color=seen),))
    target = Design(width=400, height=200, background="#f0c040", elements=elements)
    shown = page(box(f"{style}; opacity: {opacity}"), "background: #f0c040")
    assert min(Scorer(target).grade(shown.design, export).reward for export in (shown.screenshot, None)) >= 0.995


@pytest.mark.parametrize(
    ("markup", "body"),
    [
        ('<div style="zoom: 2">CARD</div>', ""),
        ('<div style="zoom: 4"><div style="zoom: 50%">CARD</div></div>', ""),
        ('<div style="zoom: 2; display: contents">CARD</div>', ""),
        ("<style>html { zoom: 2 }</style>CARD", "width: 200px; height: 100px"),
    ],
)
def test_a_zoomed_card_is_the_card_at_that_size(markup, body):
    def card(unit):
        style = f"padding: {5 * unit}px; border: {2 * unit}px solid; border-radius: {8 * unit}px; background: #a22"
        return box(f"{style}; width: {150 * unit}px; font-size: {20 * unit}px; translate: {9 * unit}px {9 * unit}px")

    design = page(markup.replace("CARD", card(1)), body).design
    assert not design.warnings
    assert Scorer(page(card(2)).design).grade(design).reward >= 0.999


@pytest.mark.parametrize(
    ("markup", "body"),
    [
        (box("backdrop-filter: blur(12px) brightness(0.5)"), PHOTO),
        (box("background: #000; filter: drop-shadow(0 6px 9px #000)"), ""),
        (box("filter: drop-shadow(0 4px 4px #000)"), ""),
        (box("background: #a22; filter: grayscale(1)"), ""),
        (box("background: #000; mask-image: linear-gradient(90deg, #000 60%, transparent)"), ""),
        (box("mix-blend-mode: screen"), ""),
        (box("-webkit-text-stroke: 6px #000; paint-order: stroke"), ""),
        (box("background: #a22; transform: skewX(-12deg)", '<div style="transform: skewX(12deg)">Open day</div>'), ""),
    ],
    ids=["glass", "shadowed box", "shadowed words", "grey", "mask", "blend", "stroke", "skewed back"],
)
def test_words_stay_live_under_an_effect(markup, body, plain):
    assert credit(page(markup, body), plain) >= 0.97


@pytest.mark.parametrize("direction", ["to right", "to bottom"])
def test_words_with_a_gradient_earn_nearly_as_much_as_in_its_middle_colour(direction):
    target = page(box("color: #ffc060")).design
    shown = page(box(f"width: 180px; background: linear-gradient({direction}, #ffe060, #ffa060); {CUT_OUT}"))
    assert [one.text for one in texts(shown.design)] == [WORDS]
    assert credit(shown, target) >= 0.85


def test_letters_of_many_colours_keep_their_kerning():
    (words,) = texts(page(box("", "AVATAR WAY")).design)
    shown = page(box(f"background: linear-gradient(90deg, red, yellow); {CUT_OUT}", "AVATAR WAY"))
    (colored,) = texts(shown.design)
    assert len({run.color for run in colored.runs}) >= 9
    widths = [layout.ink_bounds(one, default_fonts())[2] for one in (words, colored)]
    assert widths[1] == pytest.approx(widths[0], abs=0.1)


def test_words_stay_live_in_a_drawing_that_is_kept_as_pixels():
    drawing = """<svg width=400 height=200><filter id=f><feDropShadow /></filter>
    <circle cx=340 cy=150 r=30 STYLE /><text x=20 y=60 fill=#fff>Open day</text></svg>"""
    target = page(drawing.replace("STYLE", "")).design
    assert credit(page(drawing.replace("STYLE", 'filter="url(#f)"')), target) >= 0.99


@pytest.mark.parametrize(("mode", "rotation"), [("vertical-rl", 90), ("vertical-lr", 90), ("sideways-lr", -90)])
def test_words_that_run_down_or_up_are_turned_text(mode, rotation):
    design = page(box(f"writing-mode: {mode}; font-size: 30px")).design
    assert ([(one.text, one.rotation) for one in texts(design)], design.warnings) == ([(WORDS, rotation)], ())


@pytest.mark.parametrize(
    ("style", "written", "shown"),
    [
        ("white-space: nowrap; text-overflow: ellipsis", "Open <i>day for everyone</i> here", "Open day fo…"),
        ("white-space: nowrap; text-overflow: ellipsis", WORDS, WORDS),
        ("-webkit-line-clamp: 2", "Open day for all who like gardens", "Open day for all who like…"),
        ("-webkit-line-clamp: 2", "Open day for all", "Open day for all"),
        ("text-transform: uppercase", "Große Straße 12", "GROSSE STRASSE 12"),
    ],
)
def test_the_words_are_those_that_show(style, written, shown):
    style += "; display: -webkit-box; -webkit-box-orient: vertical" * ("clamp" in style)
    design = page(f'<div style="width: 250px; overflow: hidden; {style}">{written}</div>').design
    assert ([one.text for one in texts(design)], design.warnings) == ([shown], ())


@pytest.mark.parametrize(
    "markup",
    [
        box("position: absolute; clip: rect(0, 0, 0, 0)"),
        box("mask-image: linear-gradient(transparent, transparent)"),
        box("filter: opacity(0)"),
        box(CUT_OUT),
        box("background: #fff; opacity: 0.5"),
        box("filter: grayscale(1)") + f'<div style="position: absolute; inset: 0; {PHOTO}"></div>',
    ],
    ids=["clip", "mask", "filter", "no fill", "same colour", "covered"],
)
def test_words_that_do_not_show_earn_nothing(markup, plain):
    assert credit(page(markup, PHOTO), plain) == 0


def test_a_field_among_live_words_keeps_its_own():
    design = page('Name <input value="Ada" style="background: none; border: 0; color: #fff">').design
    assert [one.reason for one in design.elements if isinstance(one, Raster)] == ["a <input>"]
