"""Lines are read as Impress breaks them. Its own picture says where that is."""

import numpy as np
import pytest
from scipy import ndimage

from bridge.design import Design, Run, Text, fidelity, layout, render
from bridge.design.fonts import default_fonts
from bridge.formats.context import ReadContext
from bridge.formats.slides import read_odf
from tests.apps.impress import handmade
from tests.apps.impress.session import APP

FONTS = default_fonts()
WORDS = "minimum maximum"
OWN_RULES = (
    "Two spaces end a line <text:s text:c='30'/>and begin the next",
    "สวัสดีครับวันนี้อากาศดีมากเราไปเที่ยวกันเถอะ",
    "www.example.org/a/long/path?with=words&amp;more",
    "First<text:line-break/>a forced break ends the paragraph<text:line-break/>",
)


def width_of(words, font, size):
    text = Text(x=0, y=0, width=1000, height=10, runs=(Run(text=words, font=font, size=size),))
    return layout.lay_out(text, FONTS)[0].shaped.width


def near_the_edge(look=""):
    """Boxes whose widths lie within half a point of their text's, in four fonts."""
    slide = handmade.Slide()
    for font, size in (("Lato", 17.3), ("Poppins", 13), ("PT Serif", 15.5), ("Space Mono", 11.1)):
        for spare in (-0.45, -0.12, 0.12, 0.45):
            paragraph = slide.p(WORDS, text=f'fo:font-family="{font}" fo:font-size="{size}pt" {look}')
            slide.box(paragraph, size=(14 + width_of(WORDS, font, size) + spare, 100))
    return slide.bytes()


def has_two_lines(pixels):
    inked = pixels[..., 0] < 200
    cells = (inked[20 + row * 145 :, 20 + column * 195 :][:140, :190] for row in range(4) for column in range(4))
    return [int(np.ptp(np.flatnonzero(cell.any(axis=1)))) > 15 for cell in cells]


def wrapped(design):
    return [len(layout.lay_out(text, FONTS)) > 1 for text in design.elements]


def in_the_live_app(impress, data):
    """Read with no app at hand, so all that the reader knows came with the document."""
    impress.run(impress.driver._load(data, untouched=False))
    return APP.read(impress.native(), ReadContext())


@pytest.mark.parametrize("look", ["", 'fo:color="#000000" loext:opacity="70%"'])
def test_text_that_only_just_fits_wraps_as_in_the_live_app(impress, look):
    design = in_the_live_app(impress, data := near_the_edge(look))
    shown = has_two_lines(fidelity.on_white(impress.export(design)))
    assert wrapped(design) == shown and 0 < sum(shown) < 16
    assert wrapped(APP.read(data, ReadContext())) != shown, "by bridge's own measures, these boxes wrap otherwise"


def test_a_file_is_put_to_impress_where_its_lines_are_in_doubt(impress):
    data = near_the_edge()
    shown = has_two_lines(fidelity.on_white(impress.draw(data, Design(width=800, height=600))))
    assert wrapped(impress.read(data, read_odf)) == shown


def test_impress_has_its_own_places_to_break_and_its_own_way_to_shrink(impress):
    slide = handmade.Slide()
    for words in OWN_RULES:
        slide.box(slide.p(words) + slide.p("And one more paragraph"), size=(170, 130))
    for height in (30, 45, 60, 75):
        slide.box(slide.p(), 'draw:auto-grow-height="false" style:shrink-to-fit="true"', size=(150, height))
    design = in_the_live_app(impress, slide.bytes())
    ours, theirs = render.render(design)[..., 0], fidelity.on_white(impress.export(design))[..., 0]
    assert len(design.elements) == 8
    for one, other in ((ours, theirs), (theirs, ours)):
        assert not ((one < 128) & ~ndimage.binary_dilation(other < 220, iterations=2)).any()


def test_the_lines_of_text_that_has_the_caret_are_read(impress):
    impress.run(impress.driver.write(Design(width=800, height=600)))
    impress.act(
        {"action": "key", "text": "F2"},
        {"action": "left_click_drag", "start_coordinate": [100, 200], "coordinate": [260, 240]},
        {"action": "type", "text": "One" + " " * 60 + "two"},
    )
    (text,) = APP.read(impress.native(), ReadContext()).elements
    assert [line.text.strip() for line in layout.lay_out(text, FONTS)] == ["One", "", "two"]


def test_plain_text_with_room_to_spare_needs_no_app():
    class Refusing:
        def has(self, app):
            return True

        def convert(self, app, document, job):
            raise AssertionError("Impress was asked")

    slide = handmade.Slide()
    (text,) = read_odf(slide.box(slide.p()).bytes(), ReadContext(helpers=Refusing())).elements
    assert len(text.lines) == 4
