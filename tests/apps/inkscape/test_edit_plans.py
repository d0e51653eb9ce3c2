"""What the writer and the expert work out without Inkscape."""

import pytest
from lxml import etree

from bridge.apps.inkscape.expert import boxes, text_plan
from bridge.design import Shape
from bridge.design.fonts import default_fonts
from bridge.formats.svg import write_svg
from bridge.formats.svg.text_writer import form_of
from tests.apps.inkscape.edits import WORDS, page, text

FONTS = default_fonts()
BODY, DETAILS = WORDS[0].elements[1:3]


@pytest.mark.parametrize("align", ["left", "center", "right"])
@pytest.mark.parametrize("words", ["One line", "Two\nlines", "So many words that they cannot all stay on one line"])
@pytest.mark.parametrize("spacing", [0, 3])
def test_evenly_set_text_is_written_so_that_its_lines_follow_a_change(align, words, spacing):
    element = text(words, 0, align=align, letter_spacing=spacing)
    assert not form_of(element, FONTS).placed
    assert not etree.fromstring(write_svg(page(element))).findall(".//{*}tspan/{*}tspan[@x]")


def test_a_bold_line_keeps_the_texts_line_height():
    assert b'line-height:0"' not in write_svg(page(DETAILS))


def test_a_frame_is_left_to_wrap_new_words():
    new = BODY.but(runs=(BODY.runs[0].but(text=BODY.text.replace("Fresh", "Warm, dark")),))
    plan = text_plan.plan_change(text_plan.as_written(BODY, FONTS), new, FONTS)
    assert (plan.retyping.start, plan.retyping.length, plan.retyping.text, plan.settings) == (0, 5, "Warm, dark", ())


def test_lines_that_a_frame_would_not_break_get_enter_and_those_too_long_for_it_get_no_plan():
    held = text_plan.as_written(BODY, FONTS)
    assert "\n" in text_plan.plan_change(held, BODY.but(width=250), FONTS).result.typed.text
    assert text_plan.plan_change(held, BODY.but(width=700), FONTS) is None


def test_a_new_family_is_followed_by_the_faces_that_it_evens_out():
    new = DETAILS.but(runs=tuple(run.but(font="Arimo") for run in DETAILS.runs))
    whole, span = text_plan.plan_change(text_plan.as_written(DETAILS, FONTS), new, FONTS).settings
    assert (whole.fields, whole.style.weight, whole.span) == ({"font", "weight", "italic"}, 700, None)
    assert (span.fields, span.style.weight, span.span) == ({"weight"}, 400, (15, 12))


def squares(*lefts):
    return [Shape(x=left, y=0, width=50, height=50, fill="#000000") for left in lefts]


@pytest.mark.parametrize(
    ("lefts", "index", "to", "expected"),
    [
        ((0, 10, 20), 0, 2, (["Home"], 2)),
        ((0, 200, 20, 300, 30), 0, 3, (["Page_Up"], 2)),
        ((0, 50, 20, 30), 0, 2, (["Home", "Page_Down"], 2)),  # whether it meets the square at 50 is in doubt
    ],
)
def test_restacking_counts_only_the_objects_that_inkscape_steps_over(lefts, index, to, expected):
    assert boxes.restacking(squares(*lefts), index, to, FONTS) == expected
