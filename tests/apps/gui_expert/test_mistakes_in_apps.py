"""The seeded expert takes every chance to go wrong, in each real app, and still ends at the goal."""

import pytest

from bridge.apps.gui_expert import variation
from bridge.design import Design, Run, Shape, Text
from bridge.runtime.node import Node
from bridge.settings import Settings
from bridge.storage.recording import Recording
from bridge.tasks import Task
from bridge.tasks.kinds.edit.pairs import as_edit
from bridge.verify.round_trips import round_trip
from tests.support.needs import require_app

pytestmark = pytest.mark.anyio

BAR = Shape(x=40, y=40, width=300, height=80, fill="#e63946")
WORDS = Text(x=40, y=200, width=500, height=60, runs=(Run(text="Harbour", size=48, color="#264653"),))
CARD = Task("card", Design(width=600, height=400, elements=(BAR, WORDS)))
RECOLOURED = as_edit(CARD, CARD.design.but(elements=(BAR.but(fill="#2a9d8f"), WORDS)), "Make the bar #e63946.")


@pytest.mark.parametrize("app", ["inkscape", "impress", "gimp"])
async def test_every_mistake_shows_and_is_repaired(app, tmp_path, monkeypatch):
    require_app(app)
    monkeypatch.setattr(variation, "MISTAKE_RATES", dict.fromkeys(variation.MISTAKE_RATES, 1))
    async with Node(Settings.load(home=tmp_path, warm=0)) as node:
        trips = [await round_trip(node, app, task, gui=True, seed=1, max_steps=200) for task in (CARD, RECOLOURED)]
    for trip in trips:
        assert trip.passes(0.99) and trip.mistakes >= 2, trip.summary()
        steps = Recording.open(tmp_path / "recordings" / trip.episode).steps()
        typed_wrongly = [step for step in steps if step.mistake and step.actions[0]["action"] == "type"]
        assert typed_wrongly and all(step.frame != steps[step.step - 2].frame for step in typed_wrongly)
