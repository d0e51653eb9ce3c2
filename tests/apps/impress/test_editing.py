"""A written design behaves as a person expects, and the GUI expert changes it in place."""

import numpy as np
import pytest

from bridge.actions import parse_batch
from bridge.apps import gui_expert
from bridge.design import Design, Image, Line, Run, Shape, Text, layout, render
from bridge.design.fonts import default_fonts
from bridge.design.model import Crop
from bridge.tasks import artwork
from bridge.tasks.edit import Edit
from bridge.tasks.kinds.edit.grader import EditGrader
from tests.apps.impress.session import APP
from tests.support.desktop import SCREEN

FONTS = default_fonts()
PICTURES = {
    "hills": artwork.hills(240, 160, "#5a4fcf", "#ffc48c", "#2b1b4d"),
    "sea": artwork.sea(300, 160, "#8ecae6", "#126782"),
}
FILES = {name: f"{name}.png" for name in PICTURES}
LONGER = "Fresh bread, warm rolls and good coffee from early in the morning"


def page(*elements, background="#fdf6e3"):
    return Design(width=800, height=600, background=background, assets=PICTURES, elements=elements)


def words(text, **look):
    return (Run(text=text, **{"font": "Poppins", "size": 24, "color": "#264653"} | look),)


def lines_of(text):
    return [line.text for line in layout.lay_out(text, FONTS)]


def press(impress, keys):
    impress.act({"action": "key", "text": keys})


@pytest.fixture(scope="module")
def opened(impress):
    files = {FILES[name]: APP.asset_file(uri)[0] for name, uri in PICTURES.items()}
    impress.run(impress.driver.open(page().blank(), files))
    return impress


def test_retyped_and_enlarged_text_wraps_again_and_keeps_its_middle_and_its_spacing(opened):
    start = Text(
        x=200, y=80, width=400, height=70, align="center", line_height=1.5, runs=words(LONGER[:40], weight=700)
    )
    opened.run(opened.driver.write(page(start)))
    press(opened, "Tab F2 ctrl+a Delete")
    opened.act({"action": "type", "text": LONGER})
    press(opened, "ctrl+a ctrl+bracketright ctrl+bracketright")

    (text,) = opened.read().elements
    goal = start.but(runs=words(LONGER, weight=700, size=28))
    assert text.runs == goal.runs and lines_of(text) == lines_of(goal) and len(text.lines) == 3
    assert (text.align, text.line_height) == ("center", pytest.approx(1.5, abs=0.01))
    assert render.canvas_ink(text, FONTS) == pytest.approx(render.canvas_ink(goal, FONTS), abs=1)


def test_a_line_that_an_app_placed_grows_about_its_middle(opened):
    start = Text(x=350, y=80, width=100, height=30, align="center", runs=words("Bread"), lines=(Line(start=0),))
    opened.run(opened.driver.write(page(start)))
    press(opened, "Tab F2 ctrl+a")
    opened.act({"action": "type", "text": LONGER[:27]})
    (text,) = opened.read().elements
    assert lines_of(text) == [LONGER[:27]] and text.x + text.width / 2 == pytest.approx(400, abs=1)


@pytest.mark.parametrize(("width", "height"), [(3000, 500), (300, 2400)])
def test_the_whole_page_is_in_view(opened, width, height):
    opened.run(opened.driver.write(Design(width=width, height=height, background="#ff00ff")))
    rows, columns = np.nonzero((opened.screen()[..., :3] == (255, 0, 255)).all(axis=-1)[104:762, :825])
    assert np.ptp(columns) / np.ptp(rows) == pytest.approx(width / height, rel=0.04)


PHOTO = Image(asset="hills", x=40, y=40, width=200, height=200, crop=Crop(x=0.2, width=2 / 3))
BUTTON = Shape(x=500, y=480, width=200, height=60, radius=12, fill="#e9c46a")
LABEL = Text(x=500, y=495, width=200, height=30, align="center", runs=words("Order now"))
DOT = Shape(shape="ellipse", x=60, y=420, width=80, height=80, fill="#2a9d8f")
HEADLINE = Text(
    x=300, y=40, width=450, height=60, runs=(*words("Corner ", size=40), *words("bakrey", size=40, weight=700))
)
BODY = Text(x=300, y=140, width=400, height=70, line_height=1.35, runs=words(LONGER))
EDITS = {
    "text": (
        page(HEADLINE, BODY, LABEL),
        page(
            HEADLINE.but(runs=(HEADLINE.runs[0], *words("bakery", size=40, weight=700))),
            BODY.but(y=200, runs=words(LONGER, font="PT Serif", size=32, color="#bc4b2a")),
        ),
    ),
    "objects": (
        page(PHOTO, DOT, LABEL, BUTTON),
        page(
            PHOTO.but(asset="sea", crop=Crop(x=0.3, width=160 / 300)),
            DOT,
            BUTTON.but(fill="#f4a261"),
            LABEL,
            DOT.but(x=180),
            background="#e0fbfc",
        ),
    ),
}


@pytest.mark.parametrize("name", EDITS)
def test_the_expert_edits_by_selecting_and_changing(opened, name):
    (start, goal), steps = EDITS[name], []

    async def act(actions):
        steps.extend(actions)
        return (await opened.driver.act(parse_batch(actions, "anthropic", SCREEN))).png

    frame = opened.run(opened.driver.write(start)).png
    grader = EditGrader(Edit(start=start, instruction=name, held=opened.read(assets=PICTURES)), goal, FONTS)
    assert grader.grade(opened.read(assets=PICTURES)).reward == 0

    assert opened.run(gui_expert.edit("impress", start, goal, FILES, FONTS, frame, act)) == []
    grade = grader.grade(opened.read(assets=PICTURES))
    assert grade.reward >= 0.99, grade.losses
    assert len(steps) <= 35 and not any(LONGER in step.get("text", "") for step in steps)
