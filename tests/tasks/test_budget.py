import pytest

from bridge.design import Design, Run, Shape, Stroke, Text
from bridge.tasks import Task
from bridge.tasks.budget import default_steps
from bridge.tasks.edit import Edit

BOXES = [Shape(x=index, y=0, width=9, height=9, fill="#ff0000") for index in range(40)]


def page(*elements, background="#ffffff"):
    return Design(width=99, height=99, elements=elements, background=background)


@pytest.mark.parametrize(
    ("elements", "steps"),
    [
        ([], 200),
        (BOXES[:12], 200),
        (BOXES, 620),
        ([*BOXES, BOXES[0].but(rotation=5, opacity=0.5, stroke=Stroke())], 650),
        ([*BOXES, BOXES[0].but(shape="path", path="M0 0L1 0L1 1")], 638),
        ([*BOXES, Text(x=0, y=0, width=9, height=9, runs=(Run(text="a"), Run(text="b", size=9)))], 640),
        (BOXES * 1000, 2000),
    ],
)
def test_a_rebuild_is_allowed_steps_for_each_element(elements, steps):
    assert default_steps(Task("one", page(*elements))) == steps


@pytest.mark.parametrize(
    ("goal", "steps"),
    [
        (page(*BOXES, background="#000000"), 55),
        (page(BOXES[0].but(fill="#00ff00"), *BOXES[1:]), 55),
        (page(*BOXES[3:]), 85),
        (page(*BOXES, BOXES[5]), 55),
        (page(*BOXES[:5], *BOXES[6:30], BOXES[5], *BOXES[30:]), 55),
        (page(*(box.but(y=5) for box in BOXES)), 640),
    ],
)
def test_an_edit_is_allowed_steps_for_what_differs(goal, steps):
    task = Task("one", goal, kind="edit", edit=Edit(start=page(*BOXES), instruction="Change it."))
    assert default_steps(task) == steps
