"""Documents that bridge wrote, changed by mouse and keyboard in the real Inkscape."""

import pytest
from lxml import etree

from bridge.actions import parse_batch
from bridge.apps import gui_expert
from bridge.design import assets
from bridge.design.fonts import default_fonts
from bridge.scoring import score
from tests.apps.inkscape import edits
from tests.apps.inkscape.session import Session
from tests.support.desktop import SCREEN
from tests.support.needs import require_app


def object_ids(svg):
    return {node.get("id") for node in etree.fromstring(svg).find("{*}g")}


@pytest.mark.parametrize(
    ("pair", "deleted", "new"), [(edits.WORDS, 0, 0), (edits.THINGS, 1, 1)], ids=["words", "things"]
)
def test_the_expert_reaches_the_goal_by_changing_the_objects_that_are_there(pair, deleted, new):
    require_app("inkscape")
    start, goal = pair
    with Session() as inkscape:
        first = inkscape.run(inkscape.driver.open(start, {"bay.png": assets.from_uri(edits.PICTURE)}))
        before = object_ids(inkscape.native())

        async def act(actions):
            return (await inkscape.driver.act(parse_batch(actions, "anthropic", SCREEN))).png

        left_out = inkscape.run(
            gui_expert.edit("inkscape", start, goal, {"bay": "bay.png"}, default_fonts(), first.png, act)
        )
        after, back = object_ids(inkscape.native()), inkscape.read()
    assert left_out == []
    assert score(back, goal).reward >= 0.995
    assert (len(before - after), len(after - before)) == (deleted, new)
