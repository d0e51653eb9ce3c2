"""The GUI expert in each layout, and the demo."""

import asyncio
import json
import os
import shutil

import numpy as np
import pytest

from bridge.apps.editor.appearance import SKINS
from bridge.apps.editor.expert import window
from bridge.design import Design
from bridge.runtime.node import Node
from bridge.settings import Settings
from bridge.tasks import Catalog, Task
from bridge.verify.round_trips import round_trip
from tests.apps.editor.driving import design, picture, shape, text
from tests.support.service import run_bridge

pytestmark = pytest.mark.usefixtures("editors")  # which needs Chromium

STOPS = [{"offset": at / 2, "color": color} for at, color in enumerate(("#ff0000", "#ffff00", "#0000ff"))]
BACKWARDS = {"stops": STOPS, "start": [1, 0.5], "end": [0, 0.5]}
RING = "M0,0 L100,0 L100,100 L0,100 Z M25,25 L75,25 L75,75 L25,75 Z"
RUNS = [{"text": "Half ", "size": 40}, {"text": "price", "size": 40, "weight": 700, "underline": True, "color": "#c00"}]
ALL_KINDS: Design = design(
    shape(20, 20, 300, 150, radius=20, fill=BACKWARDS, stroke={"width": 6, "dash": [12, 6]}),
    shape(380, 30, 140, 140, shape="path", path=RING, fill_rule="evenodd", rotation=20, opacity=0.6),
    shape(560, 40, 200, 100, shape="line", fill=None, stroke={"width": 5, "cap": "round"}, flip_y=True),
    picture(60, 250, 240, 200, crop={"x": 0.3, "width": 0.6}, flip_x=True, clip="M120,0 L240,200 L0,200 Z"),
    text("", x=380, y=300, runs=RUNS, align="right", rotation=-10),
)


@pytest.fixture(scope="module")
def play(tmp_path_factory):
    with asyncio.Runner() as runner:
        node = runner.run(Node(Settings.load(home=tmp_path_factory.mktemp("home"), warm=0)).__aenter__())
        yield lambda task, **options: runner.run(round_trip(node, "editor", task, gui=True, **options))
        runner.run(node.__aexit__())


@pytest.mark.parametrize(("seed", "skin"), list(enumerate(SKINS, 1)))
def test_it_builds_every_kind_of_element_and_solves_an_edit(play, tmp_path, seed, skin):
    for task in (Task("all-kinds", ALL_KINDS), Catalog(tmp_path).get(f"edits:train-{seed}")):
        trip = play(task, seed=seed, skin=skin)
        assert (trip.error, trip.left_out, trip.appearance.skin) == (None, (), skin)
        assert trip.passes(0.99) and trip.ended_by == "submit", trip.summary()


def test_a_speck_of_the_design_is_not_taken_for_the_focused_field():
    screen = np.full((100, 400, 3), 255, np.uint8)
    for left, right in ((20, 21), (200, 316)):
        screen[30:56, left:right] = (10, 120, 230)
        screen[32:54, left:right] = 240
    assert (window._focused_field(screen).left, window._focused_field(screen[:, :250])) == (200, None)


def test_the_seeds_above_meet_every_file_dialog_and_theme(play):
    plain = Task("all-kinds", design(picture(0, 0, 200, 100)))
    met = [play(plain, seed=seed).appearance for seed in range(1, 1 + len(SKINS))]
    assert (len({one.file_dialog for one in met}), len({one.theme for one in met})) == (3, 2)


def test_the_demo_needs_only_chromium(tmp_path, monkeypatch):
    (programs := tmp_path / "bin").mkdir()
    found = filter(None, map(shutil.which, ("chromium-headless-shell", "chromium")))
    if program := next(found, None):  # or else it is Playwright's own
        (programs / os.path.basename(program)).symlink_to(program)
    monkeypatch.setenv("PATH", str(programs))
    ran = run_bridge("demo", "--app", "editor", "--json", home=tmp_path / "home", cwd=tmp_path, system_root=programs)
    assert ran.returncode == 0, ran.stderr
    told = json.loads(ran.stdout)
    assert (told["app"], told["reward"], told["trusted"]) == ("editor", 1, True)
