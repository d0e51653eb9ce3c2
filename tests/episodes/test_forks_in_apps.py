"""Forks on a real desktop. Every app also passes the fork checks of `bridge.testing.apps`."""

import asyncio
import shutil
from contextlib import suppress

import pytest

from bridge.errors import ForkFailed, InvalidAction, InvalidInput
from bridge.protocol.options import EpisodeOptions
from bridge.runtime.node import Node
from bridge.settings import Settings
from tests.support.designs import CARD, DRAW_IN_INKSCAPE
from tests.support.needs import require_app

pytestmark = pytest.mark.anyio

RECT, WORD = CARD["elements"]


def key(text):
    return {"action": "key", "text": text}


def move(x, y):
    return {"action": "mouse_move", "coordinate": [x, y]}


@pytest.fixture(scope="module")
async def node(tmp_path_factory):
    require_app("inkscape")
    async with Node(Settings.load(home=tmp_path_factory.mktemp("home"), apps=(), provider="local", max=3)) as node:
        yield node


@pytest.fixture(autouse=True)
async def no_episode_is_left(node):
    yield
    await node.end_all()
    assert node.pools["inkscape"].status().leased == 0


async def elements(episode):
    return (await episode.read()).design.elements


async def test_a_child_has_the_held_button_the_lifted_one_and_the_undo_history(node):
    parent = await node.create(EpisodeOptions(app="inkscape", design=CARD))
    down = {"action": "left_mouse_down"}
    await parent.act([key("r"), move(360, 220), down, move(500, 300)])
    with suppress(InvalidAction):  # which lifts the button, and so ends the first rectangle
        await parent.act([{"action": "fly"}])
    await parent.act([move(560, 400), down, move(640, 450), {"action": "zoom", "region": [300, 200, 700, 500]}])

    forking = asyncio.create_task(node.fork(parent.info.id, 1))
    while not parent.history.events[-1:] or getattr(parent.history.events[-1], "kind", "") != "read":
        await asyncio.sleep(0)
    finish = [move(700, 500), {"action": "left_mouse_up"}]
    await parent.act(finish)
    assert not forking.done(), "the parent waited for its child"
    both = await elements(parent)
    assert len(both) == 2

    for child in (*await forking, *await node.fork_recording(parent.info.id, 2, 1)):
        assert (await child.act(finish)).step == 3 and await elements(child) == both
        await child.act([key("ctrl+z")])
        assert await elements(child) == both[:1]


async def test_a_reopened_edit_is_judged_against_its_start_and_can_be_forked_with_a_dialog(node):
    start = CARD | {"elements": [RECT, WORD, RECT | {"x": 300, "width": 60}]}
    parent = await node.create(EpisodeOptions(app="inkscape", design=CARD, start=start, instruction="Remove the bar."))
    await parent.act([{"action": "left_click", "coordinate": [896, 312]}, key("Delete")])
    (child,) = await node.fork(parent.info.id, 1, "document")
    assert (await parent.submit()).reward == 1
    await child.act([key("ctrl+z")])
    opened = await child.act([key("ctrl+i")])
    assert opened.step == 3 and opened.screenshot != parent.picture

    (again,) = await node.fork_recording(child.info.id, None, 1)
    assert again.picture == opened.screenshot
    assert [(await episode.submit()).reward for episode in (child, again)] == [1, 1]


async def test_a_fork_that_cannot_fit_or_cannot_match_leaves_no_desktop(node, monkeypatch):
    monkeypatch.setattr("bridge.episodes.replay._WATCH_S", 0)
    parent = await node.create(EpisodeOptions(app="inkscape", design=CARD))
    with pytest.raises(InvalidInput, match="3 children and their parent can never run at once"):
        await node.fork(parent.info.id, 3)

    await parent.parts.surface.perform([key("r")], "anthropic")  # only the screen changes, and no step says so
    await parent.act([move(600, 700)])
    with pytest.raises(ForkFailed, match="pixels of the screen differ"):
        await node.fork(parent.info.id, 1)
    assert node.pools["inkscape"].status().leased == 1
    await parent.act(DRAW_IN_INKSCAPE[1:])
    assert len(await elements(parent)) == 1


async def test_the_recordings_of_a_release_are_forked_at_their_last_step(test_data, tmp_path):
    require_app("inkscape")
    home = shutil.copytree(test_data / "released/abdfd3e/home", tmp_path / "home")
    for path in (home, *home.rglob("*")):
        path.chmod(0o700)
    async with Node(Settings.load(home=home, apps=(), provider="local")) as node:
        for name in ("20261229-134117-bebf93fe55", "20261229-134121-1fcc93f03b"):
            head = (await node.recorder.open(name)).head
            (child,) = await node.fork_recording(name, None, 1)
            result = await child.submit()
            assert (result.steps, result.reward) == (head.episode.step, head.result["reward"])
