import io

import numpy as np
import PIL.Image
import pytest

from bridge.design import Design, Image, Run, Shape, Stroke, Text, assets, fidelity, render
from bridge.tasks import artwork

PHOTO = artwork.city(400, 220, "#101d42", "#c8537a")
LETTERING = [(9, "#000000", False), (12, "#e8e8e8", False), (160, "#eeeeee", False), (16, "#ffffff", True)]


def card(size, color, on_photo, dx=0, dy=0, words="Terms apply", **style):
    photo = [Image(asset="a", x=0, y=0, width=400, height=220)] * on_photo
    run = Run(text=words, size=size, color=color, **style)
    text = Text(x=20 + dx, y=(20 if size > 50 else 150) + dy, width=2000, height=50, runs=(run,))
    return Design(width=400, height=220, assets={"a": PHOTO}, elements=(*photo, text))


def likeness(read_back, shown):
    return fidelity.measure(read_back, render.render_png(shown))[0]


@pytest.mark.parametrize("lettering", LETTERING)
@pytest.mark.parametrize("fault", [{"words": ""}, {"dx": 4}, {"dy": -4}, {"dx": 2.83, "dy": 2.83}], ids=str)
def test_a_line_removed_or_moved_by_4_px_is_noticed(lettering, fault):
    assert likeness(card(*lettering, **fault), card(*lettering)) < fidelity.TRUSTED
    assert likeness(card(*lettering), card(*lettering, **fault)) < fidelity.TRUSTED


@pytest.mark.parametrize("lettering", LETTERING)
@pytest.mark.parametrize("offset", [{"dx": 0.5}, {"dx": 1, "dy": -1}, {"dy": 1.5}], ids=str)
def test_rounding_to_whole_pixels_is_trusted(lettering, offset):
    assert likeness(card(*lettering, **offset), card(*lettering)) >= 0.9


@pytest.mark.parametrize("method", ["BOX", "BILINEAR", "BICUBIC", "LANCZOS"])
@pytest.mark.parametrize("size", [(130, 70), (900, 500)])
def test_any_smooth_resampling_is_trusted(method, size):
    picture = PIL.Image.open(io.BytesIO(assets.from_uri(PHOTO))).convert("RGBA")
    theirs = assets.encode_png(np.asarray(picture.resize(size, PIL.Image.Resampling[method])))
    box = {"width": size[0], "height": size[1]}
    design = Design(**box, assets={"a": PHOTO}, elements=(Image(asset="a", x=0, y=0, **box),))
    assert fidelity.measure(design, theirs)[0] >= 0.9


def test_a_fringe_on_a_pictures_outline_is_trusted_but_a_move_is_not():
    box = {"x": 50, "y": 40, "width": 200, "height": 120, "rotation": 20}
    design = Design(
        width=300, height=200, background="#201040", assets={"a": PHOTO}, elements=(Image(asset="a", **box),)
    )
    fringed = design.but(elements=(*design.elements, Shape(stroke=Stroke(color="#999999"), **box)))
    assert likeness(design, fringed) >= 0.9
    assert likeness(design.but(elements=(design.elements[0].but(x=54),)), fringed) < fidelity.TRUSTED


def test_a_pictures_outline_may_lie_along_the_canvass_edge():
    def with_a_grey_first_row(top):
        design = Design(
            width=300, height=200, assets={"a": PHOTO}, elements=(Image(asset="a", x=0, y=top, width=300, height=220),)
        )
        return likeness(
            design, design.but(elements=(*design.elements, Shape(x=0, y=0, width=300, height=1, fill="#999999")))
        )

    assert with_a_grey_first_row(top=-10) < fidelity.TRUSTED < with_a_grey_first_row(top=0)


def test_another_colour_is_noticed_and_blamed():
    def swatch(fill):
        return Design(width=300, height=200, elements=(Shape(x=50, y=50, width=99, height=99, fill=fill),))

    score, blame = fidelity.measure(swatch("#4f46e5"), render.render_png(swatch("#7f46e5")))
    assert score < fidelity.TRUSTED and blame[100, 100] == 1 and blame[100, 250] == 0
    assert likeness(swatch("#4f46e5"), swatch("#5249e2")) == 1


def test_an_app_may_strike_at_its_own_height_but_not_move_the_words():
    struck, plain = card(60, "#000000", False, strike=True), card(60, "#000000", False)
    (line,) = render.layout.lay_out(plain.elements[0], render.default_fonts())
    higher = Shape(x=20, y=20 + line.baseline - 22, width=line.shaped.width, height=3, fill="#000000")
    shown = plain.but(elements=(*plain.elements, higher))
    assert likeness(struck, shown) >= 0.9
    assert likeness(card(60, "#000000", False, dx=4, strike=True), shown) < fidelity.TRUSTED
