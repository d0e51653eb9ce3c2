"""The reader is wrong, and the app's export says what is really there."""

import pytest

from bridge.design import Shape, render
from bridge.tasks import get_task
from tests.scoring import designs
from tests.scoring.designs import scorer

tasks = pytest.mark.parametrize("task", ["postcard", "jazz-poster", "cafe-menu", "travel-collage"])


def reward(task, read, shown):
    return scorer(task, 4).grade(read, render.render_png(shown)).reward


def without(design, kind):
    dropped = next(element for element in design.elements if element.type == kind)
    return design.but(elements=tuple(element for element in design.elements if element is not dropped))


def misreadings(design):
    blot = Shape(x=design.width / 4, y=design.height / 4, width=design.width / 3, height=design.height / 3, fill="#0f0")
    return {
        **{f"no {kind}": without(design, kind) for kind in ("text", "image", "shape")},
        "a blot": designs.plus(design, blot),
        "red text": designs.each(design, lambda e: designs.recolored(e, "#ff0000") if e.type == "text" else e),
        "moved text": designs.each(design, lambda e: e.but(y=e.y - 25) if e.type == "text" else e),
        "nothing": design.blank(),
    }


@tasks
def test_a_readers_mistake_costs_little(task):
    target = get_task(task).design
    rewards = {name: reward(task, read, target) for name, read in misreadings(target).items()}
    assert min(rewards.values()) >= 0.97, rewards


@tasks
def test_a_readers_mistake_does_not_pay(task):
    target = get_task(task).design
    for name, shown in misreadings(target).items():
        assert reward(task, target, shown) <= scorer(task, 4).grade(shown).reward + 0.05, name


@tasks
def test_a_misread_thing_that_is_out_of_place_earns_what_it_would_have(task):
    rough = designs.jittered(get_task(task).design, 0.02)
    honest = scorer(task, 4).grade(rough).reward
    assert reward(task, without(rough, "text"), rough) == pytest.approx(honest, abs=0.06)


@tasks
def test_an_export_that_agrees_changes_nothing(task):
    target = get_task(task).design
    for built in (designs.jittered(target, 0.04), designs.screenshot(target), target.but(width=target.width / 2)):
        assert reward(task, built, built) == pytest.approx(scorer(task, 4).grade(built).reward, abs=0.002)
