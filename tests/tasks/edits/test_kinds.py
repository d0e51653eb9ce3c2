"""Each instruction is read back from its words alone, and compared with what differs between start and goal."""

import re

import pytest

from bridge.design import Image, Text, assets, render
from bridge.scoring.audit import audit
from bridge.tasks.edit import BACKGROUND, READABLE
from bridge.tasks.edits import KINDS
from tests.tasks.edits.examples import difference, first, reward


@pytest.mark.parametrize("kind", KINDS)
def test_the_goal_is_sound_and_earns_all_and_the_start_nothing(kind):
    [task] = first(kind, 1)
    assert (task.kind, task.edit.kinds, task.edit.shows_goal) == ("edit", (kind,), kind == "match")
    assert kind in task.tags
    assert not audit(task.design).blockers
    assert (reward(task, task.design), reward(task, task.edit.start)) == (1, 0)


@pytest.mark.parametrize(("kind", "fault"), [("contrast",) * 2, ("off-canvas", "off_canvas"), ("covered",) * 2])
def test_a_repair_starts_with_its_fault(kind, fault):
    for task in first(kind, 4):
        assert fault in {found.kind for found in audit(task.edit.start).blockers}


@pytest.mark.parametrize("kind", ["move", "off-canvas", "covered", "duplicate"])
def test_a_stated_shift_is_the_goals(kind):
    stated = 0
    for task in first(kind, 8, loose=False):
        if steps := re.findall(r"(\d+) px (?:further )?(left|right|up|down)", task.edit.instruction):
            stated += 1
            dx, dy = (
                sum(int(px) * signs.get(way, 0) for px, way in steps)
                for signs in ({"left": -1, "right": 1}, {"up": -1, "down": 1})
            )
            for new in difference(task)[1]:
                assert any(
                    old.but(x=new.x, y=new.y) == new and (old.x + dx, old.y + dy) == pytest.approx((new.x, new.y))
                    for old in task.edit.start.elements
                )
    assert stated


def test_a_stated_turn_is_the_goals():
    for task in first("rotate", 8):
        degrees = int(re.search(r"(\d+)(°| degrees)", task.edit.instruction)[1])
        for old, new in zip(*difference(task), strict=True):
            assert new.rotation - old.rotation == (-degrees if "anticlockwise" in task.edit.instruction else degrees)


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        ("size", lambda new: f"{new.runs[0].size:g} px"),
        ("font", lambda new: new.runs[0].font),
        ("color", lambda new: new.runs[0].color if isinstance(new, Text) else new.fill or new.stroke.color),
        ("opacity", lambda new: f"{new.opacity:.0%}"),
        ("replace-picture", lambda new: f"“{new.asset}”"),
    ],
)
def test_an_exact_instruction_holds_the_goals_value(kind, value):
    for task in first(kind, 4, loose=False):
        [new] = difference(task)[1]
        assert value(new) in task.edit.instruction


def test_a_new_picture_has_its_frames_proportions_and_comes_among_others():
    for task in first("replace-picture"):
        [old], [new] = difference(task)
        picture = assets.load(task.design.assets[new.asset])
        assert new == old.but(asset=new.asset, crop=None)
        assert picture.width() / picture.height() == pytest.approx(new.width / new.height, rel=0.005)
        assert len(task.design.assets.keys() - task.edit.start.assets.keys()) == 5


def test_what_a_crop_leaves_stays_as_it_was():
    for task in first("crop-picture", 4):
        _, [new] = difference(task)
        assert isinstance(new, Image)
        inside = slice(int(new.y) + 3, int(new.y + new.height) - 3), slice(int(new.x) + 3, int(new.x + new.width) - 3)
        start, goal = (render.render(design)[inside].astype(int) for design in (task.edit.start, task.design))
        assert abs(start - goal).mean() < 0.5


def test_a_button_takes_its_label_along():
    labelled = [task for task in first("move", 30, loose=False) if "label goes with it" in task.edit.instruction]
    assert labelled
    for task in labelled:
        assert [one.type for one in difference(task)[1]] == ["shape", "text"]


def other_readings(task, leeway):
    """Near each end of what the leeway allows."""
    goal = task.design
    if leeway.element == BACKGROUND:
        yield goal.but(background=leeway.color)
        return
    own = goal.elements[leeway.element]

    def restyled(**style):
        return own.but(runs=tuple(run.but(**style) for run in own.runs))

    readings = [restyled(font=family) for family in leeway.fonts[:2]]
    if leeway.color and leeway.color != READABLE:
        readings.append(restyled(color=leeway.color) if isinstance(own, Text) else own.but(fill=leeway.color))
    if leeway.scale:
        zoom = min(leeway.scale, key=lambda end: abs(end - 1))
        if isinstance(own, Text):
            readings.append(restyled(size=own.runs[0].size * zoom))
        elif not own.clip:
            grown = {"width": own.width * zoom, "height": own.height * zoom}
            readings.append(
                own.but(x=own.x + own.width * (1 - zoom) / 2, y=own.y + own.height * (1 - zoom) / 2, **grown)
            )
    if leeway.centre and len(task.edit.leeway) == 1:
        x, y, width, height = render.canvas_ink(own, task.fonts)
        nearest = [
            min(leeway.centre[axis::2], key=lambda end: abs(end - at)) - at
            for axis, at in enumerate((x + width / 2, y + height / 2))
        ]
        readings.append(own.but(x=own.x + 0.9 * nearest[0], y=own.y + 0.9 * nearest[1]))
    for reading in readings:
        yield goal.but(elements=tuple(reading if one is own else one for one in goal.elements))


@pytest.mark.parametrize(
    "kind", ["font", "size", "color", "resize", "move", "align", "distribute", "off-canvas", "add"]
)
def test_other_fair_readings_earn_in_full(kind):
    rewards = [
        reward(task, reading)
        for task in first(kind, 2, loose=True)
        for leeway in task.edit.leeway
        for reading in other_readings(task, leeway)
    ]
    assert rewards
    assert min(rewards) > 0.99
