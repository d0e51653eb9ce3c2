"""SVG files from other tools, as `bridge convert` reads them, against Chromium's picture of each."""

import base64
import os

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import sync_playwright

from bridge.design import Raster, Shape, assets, color, fidelity, render
from bridge.design.browser_fonts import font_config
from bridge.design.fonts import default_fonts
from bridge.errors import InvalidDesign, InvalidInput, TooLarge
from bridge.formats.context import ReadContext
from bridge.formats.svg import read_svg, write_svg
from bridge.formats.svg.browser import import_svg, resvg
from bridge.formats.svg.browser.plain import Plain
from bridge.scoring import score
from bridge.tasks.random_designs import random_design
from tests.apps.inkscape import specimens
from tests.formats.svg.other_tools import BLUR, BOXES, ELEMENTS, GREEN, HALVES, PIXELS, box, page, words
from tests.formats.svg.test_files import ODD_VALUES, VALUE, clones, huge_picture
from tests.support.needs import require_program

ALL = BOXES | ELEMENTS | PIXELS
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


def as_html(body):
    """Chromium draws no backdrop filter in a picture, so that SVG goes into the page itself."""
    if "backdrop-filter" in body:
        return page(body, 'width="200" height="100" style="display:block"').decode()
    return f'<img style="display:block" src="data:image/svg+xml;base64,{base64.b64encode(page(body)).decode()}">'


@pytest.fixture(scope="module")
def in_chromium(tmp_path_factory):
    program, fonts = require_program("chromium"), font_config(default_fonts(), tmp_path_factory.mktemp("fonts"))
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program,
            args=[*OFFLINE, "--font-render-hinting=none", "--disable-lcd-text"],
            env={**os.environ, "FONTCONFIG_FILE": str(fonts)},
        )
        tab = browser.new_page(viewport={"width": 200, "height": 100 * len(ALL)})
        tab.set_content('<body style="margin:0">' + "".join(map(as_html, ALL.values())))
        return dict(zip(ALL, np.split(assets.decode(tab.screenshot()), len(ALL)), strict=True))


@pytest.mark.parametrize("name", ALL)
def test_a_file_looks_as_in_chromium(in_chromium, name):
    design = import_svg(page(ALL[name]))
    assert in_chromium[name].min() < 200
    assert fidelity.compare(render.render(design), in_chromium[name])[0] >= 0.9
    assert any(isinstance(element, Raster) for element in design.elements) == (name in PIXELS)
    assert [warning[:14] for warning in design.warnings[:1]] == ["kept as pixels"] * (name in PIXELS)
    if name in BOXES:
        (shape,) = design.elements
        assert color.to_rgba(shape.fill) == pytest.approx(color.to_rgba(GREEN), abs=0.06)


def test_labels_in_html_are_read_whole_and_pixels_keep_their_words():
    assert import_svg(page(ELEMENTS["draw.io"])).elements[0].text.split() == ["Lamp", "does", "not", "work", "today"]
    assert import_svg(page(PIXELS["blurred words"])).elements[0].text == "Open house"


@pytest.mark.parametrize(
    ("root", "body", "size"),
    [
        ("", box(), (300, 150)),
        ('width="100%" height="100%"', box('transform="translate(400 300)"'), (580, 380)),
        ('width="250"', box(), (250, 150)),
        ('style="width:200px;height:100px"', box(), (200, 100)),
    ],
)
def test_a_file_without_a_size_has_a_browsers_default_or_holds_all_that_it_draws(root, body, size):
    design = import_svg(page(body, root))
    assert (design.width, design.height) == size and not design.warnings
    assert [(shape.width, shape.height) for shape in design.elements] == [(160, 60)]


def test_a_background_blur_holds_no_words_of_what_lies_behind_it():
    design = import_svg(page(words() + PIXELS["background blur"] * 3))
    assert [element.text for element in design.elements if getattr(element, "text", "")] == ["Open house"]


def test_only_the_object_that_differs_becomes_pixels():
    ramp = (
        '<radialGradient id="g" fr=".3"><stop stop-color="red"/><stop offset="1" stop-color="blue"/></radialGradient>'
    )
    design = import_svg(page(ramp + '<circle r="50"/>' + box(fill="url(#g)") + words()))
    assert [element.type for element in design.elements] == ["shape", "raster", "text"]
    assert design.warnings == ("kept as pixels: what a browser draws differently",)


@pytest.mark.parametrize("seed", range(4))
def test_our_own_files_read_as_in_an_episode(seed):
    svg = write_svg(random_design(seed))
    design = import_svg(svg)
    assert not design.warnings and score(design, read_svg(svg)).reward == 1


@pytest.mark.parametrize("name", ["display-p3", "light-dark", "escaped id"])
def test_an_episode_reads_what_inkscape_gets_right(name):
    assert read_svg(page(BOXES[name].replace('fill="red"', f'fill="{GREEN}"'))).elements[0].fill == GREEN


def test_in_an_episode_a_translucent_group_fades_as_one(in_chromium):
    design = read_svg(page(ELEMENTS["faded group"]))
    assert [type(element) for element in design.elements] == [Shape, Shape] and not design.warnings
    assert fidelity.compare(render.render(design), in_chromium["faded group"])[0] >= 0.9


def test_inkscape_draws_its_own_files_and_resvg_what_inkscape_omits(headless):
    root = 'width="200" height="100" xmlns:i="http://www.inkscape.org/namespaces/inkscape" i:version="1.2"'
    mask = f'<mask id="m" maskUnits="userSpaceOnUse" x="0" y="0" width="1" height="1">{box(fill="#fff")}</mask>'
    masked = page(mask + box('mask="url(#m)"'), root)
    assert headless.read(masked, import_svg).elements == headless.read(masked).elements
    assert [round(raster.width) for raster in import_svg(masked).elements] == [160]
    (shadowed,) = headless.read(page(PIXELS["feDropShadow"], root), import_svg).elements
    assert shadowed.width > 164


def test_in_an_episode_what_a_design_cannot_hold_is_kept_as_pixels(headless):
    stops = "".join(f'<stop offset="{n / 1100}" stop-color="#{n:03x}"/>' for n in range(1100))
    body = PIXELS["faded group of translucent shapes"] + f'<linearGradient id="g">{stops}</linearGradient>'
    body += box(fill="url(#g)")
    reasons = [raster.reason for raster in headless.read(page(body)).elements]
    assert reasons == ["a translucent group whose members overlap", "values that a design cannot hold"]


def test_the_renderer_is_given_no_link(tmp_path):
    (folder := tmp_path / "design").mkdir()
    (outside := tmp_path / "outside.png").write_bytes(assets.from_uri(HALVES))
    picture = f'<image width="200" height="100" href="{outside}"/>'
    inner = (
        f'<image width="200" height="100" href="data:image/svg+xml;base64,{base64.b64encode(page(picture)).decode()}"/>'
    )
    for body in (picture, inner, f'<filter id="f"><feImage href="{outside}"/></filter>' + box('filter="url(#f)"')):
        design = import_svg(page(f'<g filter="blur(1px)">{body}</g>'), ReadContext(folder=folder))
        assert not design.elements and "not followed" in design.warnings[0]


def test_the_renderer_is_bounded(monkeypatch):
    monkeypatch.setattr(resvg, "_CPU_S", 1)
    slow = '<filter id="f"><feTurbulence baseFrequency=".1" numOctaves="100000"/></filter>' + box('filter="url(#f)"')
    with pytest.raises(InvalidDesign, match="needs more than 1 s"):
        import_svg(page(slow))


def test_inkscape_stands_in_where_resvg_fails(headless, monkeypatch):
    monkeypatch.setattr(resvg, "_MEMORY", 1)
    design = headless.read(page(BLUR + box('filter="url(#f)"')), import_svg)
    assert design.elements[0].width > 160 and "Inkscape drew the pixels" in design.warnings[0]


@pytest.mark.parametrize("body", [clones(12, 10), clones(100, 1), huge_picture()], ids=["clones", "chain", "picture"])
def test_a_bomb_is_refused(body):
    with pytest.raises(TooLarge):
        import_svg(specimens.document(body))


def test_variables_neither_multiply_nor_loop():
    doubling = "".join(f"--v{n + 1}:var(--v{n}) var(--v{n});" for n in range(60))
    body = f'<g style="--v0:a;{doubling}--a:var(--b);--b:var(--a)">{box(fill=f"var(--v60,var(--a,{GREEN}))")}</g>'
    assert import_svg(page(body)).elements[0].fill == GREEN


@settings(max_examples=150)
@given(st.sampled_from(list(ALL.values())), st.data())
def test_an_odd_value_never_crashes_the_rewriting(body, data):
    pieces = VALUE.split(body)
    pieces[2 * data.draw(st.integers(0, len(pieces) // 2 - 1)) + 1] = data.draw(st.sampled_from(ODD_VALUES))
    try:
        root = Plain(page("".join(pieces)), ReadContext()).root
    except InvalidInput:
        return
    assert not [value for node in root.iter() for value in node.values() if "var(" in value]
