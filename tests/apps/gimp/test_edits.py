"""Edits in the real GIMP: the start can be changed in place, and the GUI expert does so."""

import pytest

from bridge.design import Design, Image, Run, Shape, Text
from bridge.design.model import Crop
from bridge.runtime.node import Node
from bridge.settings import Settings
from bridge.storage.recording import Recording
from bridge.tasks import Task, artwork
from bridge.tasks.kinds.edit.pairs import as_edit
from bridge.verify.round_trips import round_trip
from tests.support.needs import require_app


def text(words, x, y, size=30, color="#222222", **more):
    return Text(x=x, y=y, width=400, height=40, runs=(Run(text=words, size=size, color=color),), **more)


PICTURE = Image(asset="bay", x=30, y=300, width=240, height=240, crop=Crop(x=1 / 6, width=2 / 3))
BUTTON = Shape(x=500, y=300, width=180, height=80, radius=24, fill="#e63946")
START = Design(
    width=900,
    height=600,
    background="#fdf0d5",
    assets={"bay": artwork.sea(480, 320, "#8ecae6", "#126782")},
    elements=(
        text("Fresh bread and coffee from seven every morning", 40, 60),
        text("Open day", 450, 60, align="center"),
        BUTTON,
        PICTURE,
    ),
)
GOAL = START.but(
    elements=(
        text("Fresh bread and coffee from seven every morning and all through the afternoon", 40, 60),
        text("Open all day", 450, 60, size=42, color="#117733", align="center"),
        BUTTON.but(fill="#3355ee", x=560),
        PICTURE.but(width=180, crop=Crop(x=1 / 6, width=0.5)),
    )
)


def test_the_untouched_start_scores_0(client):
    require_app("gimp")
    with client.episode("gimp", start=START, design=GOAL, instruction="Bring it up to date.") as episode:
        result = episode.submit()
    assert result.reward == 0 and not result.warnings
    assert [element.type for element in result.design.elements] == [element.type for element in START.elements]


@pytest.mark.anyio
async def test_the_expert_changes_words_styles_shapes_and_pictures_in_place(tmp_path):
    require_app("gimp")
    task = as_edit(Task("notice", GOAL), START, "Bring it up to date.")
    async with Node(Settings.load(home=tmp_path, warm=0)) as node:
        trip = await round_trip(node, "gimp", task, gui=True)
    assert trip.passes(0.99) and not trip.summary()["warnings"], trip.summary()
    steps = Recording.open(tmp_path / "recordings" / trip.episode).steps()
    typed = " ".join(action.get("text", "") for step in steps for action in step.actions)
    assert "ctrl+shift+n" not in typed and "ctrl+alt+o" not in typed and "Fresh" not in typed
    assert typed.count("Edit Layer Attributes") == 1, "only the button moves; the texts keep their places"
