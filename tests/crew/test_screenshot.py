"""A page that Chromium drew is rebuilt from boxes that are a little wrong, as a model's are."""

import base64
import json
import random

import numpy as np
import pytest
from scipy import ndimage

from bridge import conversion
from bridge.design import Image, Shape, Text, assets
from bridge.design.fonts import default_fonts
from bridge.errors import InvalidInput
from tests.crew.scripted import Crew, pictures_of, score
from tests.support.console import chromium

BUTTON, PHOTO = [40, 230, 180, 52], [440, 60, 320, 280]
TRUE_ITEMS = [
    {"type": "rect", "box": [0, 380, 800, 70], "fill": "#1a2233"},
    {"type": "rect", "box": BUTTON, "fill": "#2a4fd0", "radius": 10},
    {"type": "cutout", "box": PHOTO},
    {"type": "text", "box": [40, 70, 360, 52], "text": "Tea, picked today", "size": 42, "weight": 700},
    {"type": "text", "box": [40, 140, 340, 54], "size": 18, "line_height": 1.5,
     "text": "From three small gardens in the hills, at your door in a week."},
    {"type": "text", "box": [40, 245, 180, 22], "text": "Order a box", "size": 18, "color": "#fff", "align": "center"},
    {"type": "text", "box": [460, 290, 200, 34], "text": "First flush", "size": 28, "weight": 700, "color": "#fff"},
    {"type": "text", "box": [40, 405, 300, 18], "text": "Free delivery over 30 euros", "size": 15, "color": "#fff"},
]  # fmt: skip


@pytest.fixture(scope="module")
def screenshot(tmp_path_factory):
    noise = ndimage.gaussian_filter(np.random.default_rng(0).uniform(-900, 1020, (280, 320, 3)), (9, 9, 0))
    photo = assets.to_uri(assets.encode_png(noise.clip(0, 110).astype(np.uint8)))
    faces = "".join(
        f"@font-face {{font-family: L; font-weight: {weight}; src: url(data:font/ttf;base64,"
        f"{base64.b64encode(default_fonts().face('Lato', weight).path.read_bytes()).decode()})}}"
        for weight in (400, 700)
    )
    blocks = "".join(
        '<div style="position:absolute;left:{}px;top:{}px;width:{}px;height:{}px;'.format(*one["box"])
        + f"background:{one.get('fill') or (f'url({photo})' if one['type'] == 'cutout' else 'none')};"
        + f"font:{one.get('weight', 400)} {one.get('size', 9)}px/{one.get('line_height', 1.2)} L;"
        + f"color:{one.get('color', '#1c2030')};text-align:{one.get('align')};border-radius:{one.get('radius', 0)}px"
        + f'">{one.get("text", "")}</div>'
        for one in TRUE_ITEMS
    )
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 800, "height": 450})
        page.set_content(f'<style>{faces}</style><body style="background:#fbf8f1">{blocks}')
        page.evaluate("document.fonts.ready")
        page.screenshot(path=(path := tmp_path_factory.mktemp("shot") / "page.png"))
    return path


def spec_of(items):
    return {
        "name": "Tea",
        "board": {"width": 800, "height": 450},
        "palette": {"background": "#fbf8f1", "text": "#1c2030", "primary": "#2a4fd0"},
        "screens": [{"name": "Page", "sections": [{"kind": "free", "height": 450, "items": items}]}],
    }


def roughly(item, dice):
    x, y, width, height = item["box"]
    is_text, off = item["type"] == "text", [dice.randint(-5, 5) for _ in range(4)]
    box = [x + off[0], y + off[1], width + off[2], height + off[3]] if x else [0, y + off[1], width, height - off[1]]
    guesses = {"size": item["size"] * dice.uniform(0.9, 1.1)} if is_text else {}
    return item | {"box": box} | guesses | ({"fill": "#3355cc"} if item["box"] == BUTTON else {})


def test_a_screenshot_becomes_live_text_shapes_and_only_its_photo(crew, model, out, screenshot):
    dice = random.Random(1)
    rough = [roughly(item, dice) for item in TRUE_ITEMS]
    pasted = [{"type": "cutout", "box": [0, 0, 800, 450]}]
    lines_cut_out = [{"type": "cutout", "box": one["box"]} if one["type"] == "text" else one for one in TRUE_ITEMS]
    specs = map(spec_of, (rough[:-5], pasted, lines_cut_out, rough))
    scripted = Crew(model, planner=specs, critic=[score(10)])
    status, told = crew("--from-image", screenshot, brief="")
    assert (status, [bool(one["blockers"]) for one in told["rounds"]]) == (0, [True, True, True, False])
    assert told["rounds"][0]["likeness"] < 0.8 and told["rounds"][3]["likeness"] > 0.95
    assert "not a picture" in (out / "round-02/critique.json").read_text()
    assert [len(pictures_of(scripted.asked(role)[0])) for role in ("planner", "critic")] == [1, 2]
    assert (
        json.loads((out / "round-01/spec.json").read_text())["screens"][0]["sections"][0]["items"][1] == TRUE_ITEMS[1]
    )

    design = conversion.load(out / "design.penpot")
    assert [type(one) for one in design.elements] == [Shape, Shape, Image, *[Text] * 5]
    photo = design.elements[2]
    assert [photo.x, photo.y, photo.width, photo.height] == PHOTO
    assert assets.decode(assets.from_uri(design.assets[photo.asset]))[..., :3].max() < 160  # the words are not in it
    for text, item in zip(design.elements[3:], TRUE_ITEMS[3:], strict=True):
        assert text.runs[0].size == pytest.approx(item["size"], rel=0.03)


def test_what_is_no_picture_is_refused_before_any_request(crew, model, tmp_path):
    (tmp_path / "notes.png").write_text("not a picture")
    with pytest.raises(InvalidInput, match=r"notes\.png: not a picture"):
        crew("--from-image", tmp_path / "notes.png")
    assert model.requests == []
