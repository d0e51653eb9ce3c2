"""The reader and the writers, against Impress's own drawing of the same file."""

import io
import json

import numpy as np
import pptx
import pytest
from pptx.enum.text import MSO_AUTO_SIZE
from pptx.util import Inches

from bridge.design import Design, Raster, Run, Shape, Text, fidelity, layout, render
from bridge.design.fonts import default_fonts
from bridge.formats.pieces import GAP
from bridge.formats.slides import read_odf, read_pptx, write_odp, write_pptx
from bridge.scoring import score
from bridge.tasks import get_task
from tests.apps.impress import handmade
from tests.apps.impress.session import APP

FAMILIES = ("Lato", "Poppins", "Arimo", "PT Serif", "Abril Fatface", "Bebas Neue", "Space Mono", "Noto Sans CJK SC")


def assert_read_as_drawn(headless, data):
    design = headless.read(data)
    assert fidelity.measure(design, headless.draw(data, design))[0] >= 0.9
    return design


@pytest.mark.parametrize("make", handmade.PLAIN)
def test_plain_objects_are_read_as_they_are_drawn(headless, make):
    design = assert_read_as_drawn(headless, make().bytes())
    assert all(element.reason == "a shadow" for element in design.elements if isinstance(element, Raster))


@pytest.mark.parametrize("percent", [70, 160])
@pytest.mark.parametrize("before", [[""], ["", ""], ["a", ""], ["a<text:line-break/>"], ["<text:line-break/>a"]])
def test_empty_lines_are_spaced_as_they_are_drawn(headless, percent, before):
    slide = handmade.Slide()
    paragraphs = (slide.p(words, f'fo:line-height="{percent}%"', 'fo:font-size="40pt"') for words in [*before, "Hello"])
    assert_read_as_drawn(headless, slide.box("".join(paragraphs), size=(300, 400)).bytes())


def test_a_text_that_begins_with_an_empty_line_is_written_in_its_place(headless):
    text = Text(x=20, y=20, width=300, height=200, line_height=1.8, runs=(Run(text="\nHello", size=40),))
    design = Design(width=400, height=300, elements=(text,))
    assert fidelity.measure(design, headless.draw(APP.write(design, default_fonts()), design))[0] >= 0.9


def test_a_hidden_background_is_left_out(headless):
    slide = handmade.Slide(
        background='draw:fill="solid" draw:fill-color="#112233" presentation:background-visible="false"'
    )
    assert assert_read_as_drawn(headless, slide.bytes()).background == "#ffffff"


def test_a_background_ends_at_the_slides_margins(headless):
    data = handmade.Slide(background='draw:fill="solid" draw:fill-color="#112233"').bytes()
    margins = " ".join(f'fo:margin-{side}="30pt"' for side in ("left", "top", "right", "bottom"))
    design = assert_read_as_drawn(headless, data.replace(b'fo:margin="0pt"', margins.encode()))
    assert design.background == "#ffffff" and [each.fill for each in design.elements] == ["#112233"]


@pytest.mark.parametrize(("width", "kind"), [(26, Raster), (40, Raster), (300, Text)])
def test_text_with_a_tab_stays_text_where_it_is_read_as_it_is_drawn(headless, width, kind):
    slide = handmade.Slide()
    design = assert_read_as_drawn(headless, slide.box(slide.p("4300<text:tab/>200"), size=(width, 300)).bytes())
    assert [type(element) for element in design.elements] == [kind]


def test_effects_are_kept_as_pixels_with_their_words(headless):
    data = handmade.effects().bytes()
    design = headless.read(data)
    kinds = [(element.type, element.text) for element in design.elements]
    pixels = [("raster", words) for words in ("", "Slanted", "Hollow", "Bent")]
    assert kinds == [("raster", ""), ("text", "Hatched"), *pixels] and len(design.warnings) == 5
    assert fidelity.measure(design, headless.draw(data, design))[0] >= 0.95


@pytest.mark.parametrize(("turn", "rotation"), [(90, 270), (270, 90)])
def test_turned_text_in_a_cell_stays_text(headless, turn, rotation):
    design = assert_read_as_drawn(headless, handmade.table(turn, words="Tall").bytes())
    assert [each.rotation % 360 for each in design.elements if isinstance(each, Text)] == [rotation] * 3


def test_a_table_with_vertical_text_is_kept_as_pixels_with_its_words(headless):
    (table,) = headless.read(handmade.table(writing="tb-rl", words="Tall").bytes()).elements
    assert (table.reason, table.text) == ("vertical text", "Both columns\nTall\nShort")


def test_a_turned_cell_from_powerpoint_runs_upwards(headless, test_data):
    design = headless.read((test_data / "faults/field/turned-table-cell.pptx").read_bytes(), read_pptx)
    assert [(each.text, each.rotation % 360) for each in design.elements if isinstance(each, Text)] == [
        ("Quarter", 270)
    ]


def test_in_an_episode_what_impress_draws_its_own_way_is_kept_as_it_shows(headless):
    oval = (
        '<draw:gradient draw:name="oval" draw:style="ellipsoid" draw:start-color="#000000" draw:end-color="#ffff00"/>'
    )
    slide = handmade.Slide(common=oval).add("rect", graphic='draw:fill="gradient" draw:fill-gradient-name="oval"')
    for style in ('fo:font-style="italic"', 'fo:font-weight="bold"', 'fo:font-variant="small-caps"', ""):
        slide.box(slide.p("Sale", text=f'fo:font-family="Abril Fatface" fo:font-size="40pt" {style}'))
    design = headless.read(data := slide.bytes())
    assert [(each.type, each.text.title()) for each in design.elements[1:]] == [
        *[("raster", "Sale")] * 3,
        ("text", "Sale"),
    ]
    assert fidelity.measure(design, headless.draw(data, design))[0] >= 0.95
    assert not any(isinstance(each, Raster) for each in read_odf(data).elements), "a file keeps what it asks for"


def test_spaced_and_translucent_text_is_read_as_impress_draws_it(headless):
    """It stays text wherever a design can show the same. Newer releases draw more of these as a design does."""
    slide, half = handmade.Slide(), 'fo:color="#000000" loext:opacity="50%"'
    stay_text = [("office fifty", 30, 3, ""), ("ffi", 100, 8, ""), ("Summer", 30, 0, half), ("שלום עולם", 24, 4, "")]
    others = [("Summer", 30, 5, half), ("नमस्ते किताब", 24, 5, ""), ("สวัสดี น้ำ", 30, 5, ""), ("مرحبا بالعالم", 24, 3, "")]
    for words, size, spacing, more in stay_text + others:
        style = f'fo:font-size="{size}pt" style:font-size-complex="{size}pt" fo:letter-spacing="{spacing}pt" {more}'
        slide.box(slide.p(words, text=style), size=(185, 100))
    design = headless.read(data := slide.bytes())
    assert [each.text.replace(GAP, "") for each in design.elements] == [words for words, *_ in stay_text + others]
    assert all(isinstance(each, Text) for each in design.elements[: len(stay_text)])
    assert fidelity.measure(design, headless.draw(data, design))[0] >= fidelity.TRUSTED


@pytest.mark.parametrize("family", ["StarSymbol", "Arimo"])
def test_bullets_are_as_high_as_impress_draws_them(headless, family):
    slide = handmade.Slide()
    for number, (bullet, percent) in enumerate([("●", 45), ("–", 75), ("•", 100)]):
        slide.automatic.append(
            f'<text:list-style style:name="L{number}">'
            f'<text:list-level-style-bullet text:level="1" text:bullet-char="{bullet}">'
            '<style:list-level-properties text:min-label-width="70pt"/>'
            f'<style:text-properties fo:font-family="{family}" fo:font-size="{percent}%"/>'
            "</text:list-level-style-bullet></text:list-style>"
        )
        item = slide.p("H", text='fo:font-family="Arimo" fo:font-size="60pt"')
        slide.box(f'<text:list text:style-name="L{number}"><text:list-item>{item}</text:list-item></text:list>')
    design = headless.read(data := slide.bytes())
    assert len(design.elements) == 6 and fidelity.measure(design, headless.draw(data, design))[0] >= 0.9


def test_a_hairline_on_the_slides_edge_shows_whole(headless):
    slide = handmade.Slide()
    style = slide.style("graphic", graphic='svg:stroke-width="0pt"')
    slide.body.append(f'<draw:rect draw:style-name="{style}" svg:width="500pt" svg:height="200pt"/>')
    design = headless.read(data := slide.bytes())
    assert fidelity.measure(design, headless.draw(data, design))[0] >= 0.9


def ink_of(pixels):
    """Left, right and bottom. The lines below have no descenders, so the last is their baseline."""
    rows, columns = np.nonzero(pixels[..., 0] < 128)
    return columns.min(), columns.max() + 1, rows.max() + 1


@pytest.mark.parametrize(("align", "spacing"), [("left", 0), ("center", 3), ("right", 0)])
def test_baselines_anchors_and_widths_are_where_the_app_has_them(headless, align, spacing):
    rows = [
        Text(
            x=40, y=10 + 70 * row, width=1100, height=60, align=align,
            runs=(Run(text="THE MINIMAL FINE WHITE LINE THAT FELL", font=font, size=33.3, letter_spacing=spacing,
                      weight=(400, 500, 700)[row % 3]),),
        )
        for row, font in enumerate(FAMILIES)
    ]  # fmt: skip
    data = APP.write(Design(width=1200, height=580, elements=tuple(rows)), default_fonts())
    design = headless.read(headless.resaved(data))
    ours, theirs = render.render(design), fidelity.on_white(headless.draw(data, design))
    for row, text in enumerate(design.elements):
        band = np.s_[70 * row : 70 * row + 70]
        (left, right, _), (its_left, its_right, bottom) = ink_of(ours[band]), ink_of(theirs[band])
        anchor = layout.ANCHORS[align]
        assert text.y + layout.lay_out(text, default_fonts())[0].baseline == pytest.approx(70 * row + bottom, abs=2)
        assert left + (right - left) * anchor == pytest.approx(its_left + (its_right - its_left) * anchor, abs=2)
        assert right - left == pytest.approx(its_right - its_left, rel=0.01)


@pytest.mark.parametrize("task", ["postcard", "concert-ticket", "library-banner-he"])
def test_impress_opens_written_archives_as_the_design(headless, task):
    target = get_task(task).design
    for kind, write in (("odp", write_odp), ("pptx", write_pptx)):
        design = headless.read(headless.resaved(write(target), kind), read_odf)
        assert (design.width, design.height) == (target.width, target.height)
        assert score(design, target).reward >= 0.995


def test_a_powerpoint_file_keeps_text_and_shapes_editable(headless):
    box = Shape(x=20, y=30, width=200, height=100, radius=20, rotation=30, fill="#4f46e580")
    words = Text(x=20, y=200, width=300, height=50, runs=(Run(text="R&D <b>", weight=900),))
    design = headless.read(write_pptx(Design(width=400, height=300, elements=(box, words))), read_pptx)
    shape, text = design.elements
    assert (shape.shape, shape.radius, shape.rotation) == pytest.approx(("rect", 20, 30), abs=0.1)
    assert [(run.text, run.font, run.weight) for run in text.runs] == [("R&D <b>", "Lato", 900)]


def test_powerpoints_sideways_text_runs_along_its_shape(headless):
    deck = pptx.Presentation()
    shapes = deck.slides.add_slide(deck.slide_layouts[6]).shapes
    for place, direction in enumerate(("vert", "vert270")):
        frame = shapes.add_textbox(Inches(1 + 3 * place), Inches(1), Inches(1), Inches(4)).text_frame
        frame.text, frame.word_wrap, frame.auto_size = "Sales in the first quarter", True, MSO_AUTO_SIZE.NONE
        frame._txBody.bodyPr.set("vert", direction)
    deck.save(saved := io.BytesIO())
    design = headless.read(saved.getvalue(), read_pptx)
    assert [(text.rotation % 360, len(text.lines)) for text in design.elements] == [(90, 1), (270, 1)]
    assert fidelity.measure(design, headless.draw(saved.getvalue(), design, "pptx"))[0] >= 0.9


@pytest.mark.parametrize("folder", ["odp", "pptx"])
def test_public_files_have_their_size_their_texts_and_their_look(headless, test_data, folder):
    for entry in json.loads((test_data / "native" / folder / "manifest.json").read_text()):
        path = test_data / "native" / folder / entry["file"]
        data = path.read_bytes()
        design = headless.read(data, read_pptx if folder == "pptx" else read_odf)
        assert (design.width, design.height) == pytest.approx((entry["width"], entry["height"]), abs=0.1), path
        texts = {" ".join(element.text.split()) for element in design.elements if isinstance(element, Text)}
        assert texts >= {" ".join(text.split()) for text in entry["texts"]}, path
        theirs = fidelity.on_white(headless.draw(data, design, path.suffix[1:]))[..., :3] / 255
        error = np.abs(render.render(design)[..., :3] / 255 - theirs).mean()
        assert error <= min(0.03, np.abs(theirs - np.median(theirs, axis=(0, 1))).mean() / 2), path


@pytest.mark.parametrize("border", [30, 60])
def test_a_round_gradient_with_a_border_is_read_as_it_is_drawn(headless, border):
    slide = handmade.Slide(
        f'<draw:gradient draw:name="g" draw:style="radial" draw:border="{border}%" draw:cx="50%" draw:cy="50%" '
        'draw:start-color="#000000" draw:end-color="#ffffff" draw:start-intensity="100%" draw:end-intensity="100%"/>'
    )
    data = headless.resaved(slide.add("rect", graphic='draw:fill="gradient" draw:fill-gradient-name="g"').bytes())
    design = headless.read(data)
    theirs = fidelity.on_white(headless.draw(data, design))
    (shape,) = design.elements
    row, left = round(shape.y + shape.height / 2), round(shape.x)
    inside = row, slice(left + 8, left + round(shape.width) - 8)
    assert abs(render.render(design, theirs.shape[1::-1])[inside].astype(int) - theirs[inside])[:, 0].mean() < 5
