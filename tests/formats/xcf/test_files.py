"""Writing and reading XCF without GIMP."""

import struct
from dataclasses import replace

import numpy as np
import PIL.Image
import PIL.ImageFilter
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.design import Design, Image, Raster, Run, Shape, Stroke, Text, assets, fidelity, render
from bridge.design.fonts import default_fonts
from bridge.design.model import PAINT
from bridge.errors import InvalidDesign, InvalidInput, TooLarge
from bridge.formats.context import Builder, ReadContext
from bridge.formats.xcf import parasite, read_xcf, tiles, write_xcf
from bridge.formats.xcf.decode import decode
from bridge.formats.xcf.encode import encode
from bridge.formats.xcf.layers import NORMAL, Layer, Picture
from bridge.formats.xcf.reader import _LayerReader
from bridge.formats.xcf.typeset import Typeset
from bridge.scoring import score
from bridge.tasks import artwork, get_task
from bridge.tasks.generated import generated_task
from bridge.tasks.random_designs import random_design

FONTS = default_fonts()
HILLS = {"hills": artwork.hills(120, 80, "#5a4fcf", "#ffc48c", "#2b1b4d")}


def round_trip(design):
    return read_xcf(write_xcf(design, FONTS), ReadContext(assets=design.assets))


def flat(rgba, width=40, height=30, **more):
    return Layer("flat", 0, 0, width, height, lambda: np.full((height, width, 4), rgba, np.uint8), **more)


def read_layers(*layers):
    return read_xcf(encode(Picture(40, 30, list(layers))), ReadContext())


@pytest.mark.parametrize("seed", range(100, 108))
def test_random_designs_come_back(seed):
    target = random_design(seed)
    design = round_trip(target)
    assert score(design, target).reward >= 0.99 and not design.warnings


def test_a_path_comes_back_as_paint():
    target = Design(width=200, height=150, assets=HILLS).but(
        elements=(
            Shape(
                shape="path", path="M50,0 L79,90 L2,35 L98,35 L21,90 Z", fill="#c03", x=9, y=9, width=150, height=120
            ),
        )
    )
    design = round_trip(target)
    assert design.elements[0].reason == PAINT and not design.warnings
    assert np.abs(render.render(design).astype(int) - render.render(target)).max() <= 3


@given(
    st.sampled_from(["rect", "ellipse"]), st.floats(20, 150), st.floats(20, 150), st.floats(-180, 180), st.floats(0, 1)
)  # fmt: skip
def test_a_shape_is_measured_to_a_fraction_of_a_pixel(kind, width, height, rotation, offset):
    shape = Shape(shape=kind, fill="#000", x=30 + offset, y=30, width=width, height=height, rotation=rotation)
    target = Design(width=220, height=220, elements=(shape,))
    design = round_trip(target)
    assert [element.shape for element in design.elements] == [kind]
    assert np.abs(render.render(design).astype(int) - render.render(target)).max() < 128


def test_a_shape_that_is_turned_too_little_to_measure_still_looks_the_same():
    shape = Shape(fill="#000", x=30.75, y=30, width=70.9, height=60, rotation=-0.25)
    target = Design(width=220, height=220, elements=(shape,))
    assert score(round_trip(target), target).reward >= 0.999


@settings(max_examples=20)
@given(st.floats(40, 200), st.floats(40, 200), st.floats(-180, 180), st.booleans())
def test_a_pictures_box_angle_and_flip_come_back(width, height, rotation, flip):
    image = Image(asset="hills", x=50, y=50, width=width, height=height, rotation=rotation, flip_x=flip)
    (found,) = round_trip(Design(width=300, height=300, assets=HILLS, elements=(image,))).elements
    assert (found.x, found.y, found.width, found.height) == pytest.approx((50, 50, width, height), abs=0.6)
    assert found.flip_x ^ found.flip_y == flip
    assert (found.rotation + 180 * found.flip_y - rotation + 180) % 360 == pytest.approx(180, abs=0.5)


def test_a_turned_picture_is_turned_back_when_no_assets_are_known(tmp_path):
    target = Design(width=300, height=300, assets=HILLS).but(
        elements=(Image(asset="hills", x=50, y=70, width=180, height=120, rotation=20),)
    )
    assert score(read_xcf(write_xcf(target, FONTS), ReadContext(folder=tmp_path)), target).reward >= 0.99


@given(st.text(st.sampled_from("ab <>&\"\\()';\n%é测"), min_size=1, max_size=20))
def test_any_words_stay_words(words):
    runs = (Run(text="x" + words), Run(text=words + "y", color="#ff0000"))
    for kept in (runs[:1], runs):
        assert parasite.parse(parasite.write(parasite.TextSettings(kept), FONTS), 72).runs == kept


def test_gimp_3s_records_of_fonts_and_colours_are_read():
    settings = parasite.parse(
        rb"""(markup "<markup>a<span font=\"font7\">b</span></markup>"
               (markupfont "font7" (font (fullname "Poppins Bold Italic") (family "Poppins") (weight 200) (slant 100))))
             (font "GimpFont" (fullname "PT Serif") (family "Serif") (weight 80) (slant 0))
             (font-size 12) (font-size-unit points) (color (color "R'G'B'A u8" 4 "\377\200\0\377" 0))""",
        resolution=144,
    )
    first = Run(text="a", font="PT Serif", size=24, color="#ff8000")
    assert settings.runs == (first, first.but(text="b", font="Poppins", weight=700, italic=True))


def test_text_in_a_grey_image_is_grey():
    text = Text(x=5, y=5, width=90, height=40, runs=(Run(text="Sale", color="#ff0000"),))
    data = write_xcf(Design(width=100, height=50, elements=(text,)), FONTS)
    picture = replace(decode(data), grey=True)
    (read,) = _LayerReader(data, picture, Builder(ReadContext(), 100, 50)).design().elements
    assert read.runs[0].color == "#7f7f7f"


def test_a_tab_at_which_a_centred_line_wraps_takes_no_room():
    first, tabbed = (
        Typeset(parasite.TextSettings((Run(text=text, size=40),), align="center", box=(200, 200)), FONTS).lines[0]
        for text in ("Quiet\nplease!!", "Quiet\tplease!!")
    )
    assert tabbed.x == first.x


def test_a_faint_wash_over_a_text_layer_is_not_read_as_its_letters():
    text = Text(
        x=0, y=0, width=300, height=60, runs=(Run(text="しおかぜ水族館", font="Noto Sans CJK JP", size=40, weight=700),)
    )
    picture = decode(write_xcf(Design(width=600, height=600, elements=(text,)), FONTS))
    wash = replace(flat((0, 0, 0, 19), 550, 550), text=picture.layers[-1].text, text_modified=True)
    design = _LayerReader(b"", replace(picture, layers=[wash]), Builder(ReadContext(), 600, 600)).design()
    assert [type(element) for element in design.elements] == [Raster]


def test_names_carry_nothing():
    target = get_task("business-card").design
    written = write_xcf(target, FONTS)
    picture = decode(written)  # which also drops every parasite but the text's
    nameless = encode(replace(picture, layers=[replace(layer, name="") for layer in picture.layers]))
    context = ReadContext(assets=target.assets)
    assert b"sprig" in written and b"sprig" not in nameless
    assert read_xcf(nameless, context) == read_xcf(written, context)


def test_hidden_layers_are_left_out():
    design = read_layers(flat((0, 0, 255, 255)), flat((255, 0, 0, 255), 10, 10, visible=False))
    assert (design.background, design.elements) == ("#0000ff", ())


def test_an_opacity_in_linear_light_is_read_as_it_looks():
    design = read_layers(flat(255), flat((0, 0, 0, 255), 10, 10, mode=NORMAL, opacity=0.5))
    assert int(render.render(design)[5, 5, 0]) == pytest.approx(188, abs=2) and "linear light" in design.warnings[0]


def test_without_gimp_a_mode_that_needs_it_is_named():
    assert "it takes GIMP" in read_layers(flat(255), flat((9, 9, 9, 255), mode=46)).warnings[0]
    assert read_layers(flat(255), flat((9, 9, 9, 255), mode=3)).elements[0].blend == "multiply"


@pytest.mark.parametrize(
    "text",
    [b"(font-size nan)", b"(color (color-rgb x))", b'(markup "<markup><b>")', b"(font)(text (()))",
     b'(markup "<!DOCTYPE m [<!ENTITY e SYSTEM \'file:///nowhere\'>]><markup>&e;</markup>")'],
    ids=["size", "colour", "markup", "nesting", "entity"],
)  # fmt: skip
def test_damaged_text_settings_lose_no_pixels(text):
    design = read_layers(flat(255), flat((255, 0, 0, 255), 10, 10, text=text))
    assert tuple(render.render(design)[5, 5]) == (255, 0, 0, 255) and "read as pixels" in design.warnings[0]


def test_run_lengths_of_every_kind_are_expanded():
    packed = bytes([1, 7, 254, 1, 2, 127, 0, 2, 9, 128, 0, 2, 3, 4])
    assert tiles.unpack(packed, 0, 1, (2, 4, 1)).ravel().tolist() == [7, 7, 1, 2, 9, 9, 3, 4]


SMALL = write_xcf(
    Design(width=90, height=70, assets=HILLS).but(
        elements=(
            Image(asset="hills", x=5, y=5, width=30, height=20, clip="M0,0 L30,0 L0,20 Z"),
            Text(x=0, y=20, width=80, height=30, runs=(Run(text="Hi", size=20),), rotation=9),
        )
    ),
    FONTS,
)


@given(st.integers(0, len(SMALL) - 1))
def test_a_truncated_file_is_refused(length):
    with pytest.raises(InvalidDesign, match="cut short"):
        read_xcf(SMALL[:length], ReadContext())


@settings(max_examples=80)
@given(st.integers(0, 900) | st.integers(0, len(SMALL) - 1), st.integers(0, 255))
def test_a_damaged_file_is_read_or_refused(at, value):
    try:
        design = read_xcf(SMALL[:at] + bytes([value]) + SMALL[at + 1 :], ReadContext())
    except InvalidInput:
        return
    assert Design.model_validate_json(design.model_dump_json()).elements == design.elements


def test_pixel_bombs_are_refused_before_they_are_unpacked():
    data = encode(Picture(40, 30, [flat(255, 41, 31)]))
    with pytest.raises(TooLarge, match="the canvas"):
        decode(data.replace(struct.pack(">II", 40, 30), struct.pack(">II", 29_000, 29_000)))
    with pytest.raises(TooLarge, match="a layer"):
        decode(data.replace(struct.pack(">II", 41, 31), struct.pack(">II", 2**31, 2**31)))
    many = bytearray(encode(Picture(40, 30, [flat(255, 41, 31)] * 20)))
    while (at := many.find(struct.pack(">III", 41, 31, 4))) > 0:  # layers without tiles take no room in a file
        many[at : at + 8], many[at + 36 : at + 44] = struct.pack(">II", 9000, 9000), bytes(8)
    with pytest.raises(TooLarge, match="together"):
        decode(bytes(many).replace(struct.pack(">II", 41, 31), struct.pack(">II", 9000, 9000)))


@pytest.mark.parametrize("kind", ["rect", "ellipse"])
@pytest.mark.parametrize("fill", ["#a7c4c9", "#a7c4c9bb"])
def test_a_translucent_outline_does_not_show_through_its_fill(kind, fill):
    outlined = Shape(shape=kind, x=40, y=30, width=200, height=120, fill=fill, stroke=Stroke(color="#26666a", width=10))
    design = Design(width=300, height=200, elements=(outlined.but(opacity=0.6),))
    back = read_xcf(write_xcf(design, default_fonts()), ReadContext())
    assert fidelity.measure(back, render.render_png(design))[0] >= 0.9


@pytest.mark.parametrize("form", [{"shape": "ellipse"}, {}, {"radius": 30}, {"rotation": 20}])
@pytest.mark.parametrize("width", [0.7, 1.5, 2.1, 3])
@pytest.mark.parametrize("fill", ["#5cbcea", None])
def test_a_thin_outline_is_neither_lost_nor_cut_into_shapes(form, width, fill):
    outlined = Shape(x=50, y=90, width=396.7, height=196, fill=fill, stroke=Stroke(color="#0cbd2f", width=width))
    design = Design(width=500, height=400, assets=HILLS, elements=(outlined.but(**form),))
    back = round_trip(design)
    assert fidelity.measure(back, render.render_png(design))[0] >= 0.95
    assert all(min(one.width, one.height) > 100 for one in back.elements)


def test_a_thin_bar_stays_a_shape_beside_paint_of_another_colour():
    bar = Shape(x=20, y=60, width=160, height=3, fill="#c03030")
    star = Shape(
        shape="path", path="M50,0 L79,90 L2,35 L98,35 L21,90 Z", fill="#2040c0", x=9, y=64, width=99, height=80
    )
    pixels = render.render(Design(width=200, height=150, elements=(bar, star)))
    picture = Picture(200, 150, [Layer("all", 0, 0, 200, 150, lambda: pixels)])
    first, second = read_xcf(encode(picture), ReadContext(assets=HILLS)).elements
    assert first == bar and isinstance(second, Raster)


@pytest.mark.parametrize(("most", "kinds"), [(2, ["shape", "shape"]), (1, ["raster"])], ids=["small", "large"])
def test_the_layers_of_a_faded_group_do_not_show_through_each_other(monkeypatch, most, kinds):
    monkeypatch.setattr("bridge.formats.xcf.reader._MOST_FADED_AS_ONE", most)
    red, blue = flat((255, 0, 0, 255), 20, 20), replace(flat((0, 0, 255, 255), 20, 20), x=10, y=5)
    group = flat((0, 0, 0, 0), opacity=0.5, members=[red, blue])
    picture = Picture(40, 30, [flat((255, 255, 255, 255)), group])
    design = _LayerReader(b"", picture, Builder(ReadContext(), 40, 30)).design()
    pixels = render.render(design)[..., :3]
    assert [element.type for element in design.elements] == kinds and not design.warnings
    assert [*pixels[2, 2], *pixels[12, 15]] == pytest.approx([255, 127, 127, 127, 127, 255], abs=1)


def test_a_slightly_blurred_picture_is_kept_as_it_shows():
    known = get_task("postcard").design.assets
    sharp = assets.decode(assets.from_uri(known["sunset"]))
    soft = np.asarray(PIL.Image.fromarray(sharp).filter(PIL.ImageFilter.GaussianBlur(2.5)))
    for pixels, kind in ((sharp, Image), (soft, Raster)):
        layer = Layer("picture", 20, 20, *pixels.shape[1::-1], pixels.copy)
        design = read_xcf(encode(Picture(1000, 500, [layer])), ReadContext(assets=known))
        assert [type(element) for element in design.elements] == [kind]


@pytest.mark.parametrize(("blur", "kind"), [(0, Image), (4, Raster)])
def test_an_enlarged_picture_is_kept_as_it_shows_once_blurred(blur, kind):
    known = {"plant": artwork.plant(220, 280, "#3f8f5a", "#d1673d")}
    picture = PIL.Image.fromarray(assets.decode(assets.from_uri(known["plant"]))).convert("RGBa").resize((660, 840))
    pixels = np.asarray(picture.filter(PIL.ImageFilter.GaussianBlur(blur)).convert("RGBA"))
    design = read_xcf(
        encode(Picture(660, 840, [Layer("plant", 0, 0, 660, 840, pixels.copy)])), ReadContext(assets=known)
    )
    assert [type(element) for element in design.elements] == [kind]
    assert fidelity.measure(design, assets.encode_png(pixels))[0] >= 0.9


def test_a_picture_cropped_along_the_canvas_edges_is_not_taken_for_a_filtered_one():
    known = generated_task("test", 420).design.assets
    moon = PIL.Image.fromarray(assets.decode(assets.from_uri(known["crescent-moon"])))
    pixels = np.asarray(moon.crop((0, 31, 657, 720)).resize((763, 800)))
    design = read_xcf(
        encode(Picture(1200, 800, [Layer("moon", 0, 0, 763, 800, pixels.copy)])), ReadContext(assets=known)
    )
    assert [type(element) for element in design.elements] == [Image] and not design.warnings


def test_a_small_smudge_is_paint_over_its_picture():
    known = get_task("postcard").design.assets
    pixels = assets.decode(assets.from_uri(known["sunset"])).copy()
    pixels[227:267, 296:362] = pixels[226:266, 295:361].copy()
    layers = [flat((255, 255, 255, 255), 900, 420), Layer("picture", 0, 0, 900, 420, pixels.copy)]
    design = read_xcf(encode(Picture(900, 420, layers)), ReadContext(assets=known))
    assert [type(element) for element in design.elements] == [Image, Raster] and not design.warnings
    assert np.abs(render.render(design).astype(int) - pixels).max() <= 2
