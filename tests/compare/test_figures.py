"""The intervals hold what they say, and every sentence of a grade has a kind."""

import numpy as np
import pytest

from bridge.compare.differences import Pair, difference_of
from bridge.compare.losses import OTHER, kind_of
from bridge.design import Shape, Text
from bridge.rollout.intervals import estimate
from bridge.tasks import Catalog
from bridge.tasks.grading import Target, grade


@pytest.mark.parametrize(("tasks", "repeats"), [(8, 1), (30, 1), (15, 6)])
def test_95_of_100_intervals_hold_the_true_difference(tasks, repeats):
    """Repeats of a task share most of their luck, so counting them as tasks would give intervals far too short."""
    dice, held = np.random.default_rng(1), 0
    for _ in range(400):
        values = 0.1 + dice.normal(0, 0.2, (tasks, 1)) + dice.normal(0, 0.05, (tasks, repeats))
        low, high = estimate(((str(task), value) for task, row in enumerate(values) for value in row), (-1, 1)).interval
        held += low <= 0.1 <= high
    assert 0.92 <= held / 400 <= 0.98


def test_a_verdict_is_wrong_far_less_often_than_once_in_20():
    dice = np.random.default_rng(2)

    def verdicts(gain):
        runs = 0.5 + dice.normal(0, 0.1, (200, 30, 2)) + (0, gain)
        return [difference_of([Pair("a", str(at), *two) for at, two in enumerate(run)]).verdict for run in runs]

    assert verdicts(0).count("no clear difference") >= 195 and verdicts(-0.14).count("lower") >= 195


def test_an_estimate_depends_on_no_order_and_needs_five_tasks():
    values = [(f"task {number % 6}", number / 10) for number in range(9)]
    assert estimate(values) == estimate(values[::-1]) and estimate(values).mean == 0.4
    assert (estimate(values[:4]).interval, estimate([]).mean) == (None, None)


def spoilt(design):
    def each(change):
        return design.but(elements=tuple(change(number, one) for number, one in enumerate(design.elements)))

    def texts(**changes):
        return each(
            lambda _, one: one.but(runs=tuple(run.but(**changes) for run in one.runs)) if isinstance(one, Text) else one
        )

    junk = Shape(x=9, y=9, width=design.width / 2, height=design.height / 2, fill="#12fe34")
    yield from (design.blank(), design.but(background="#12fe34"), design.but(elements=(*design.elements, junk)))
    yield from (design.but(elements=design.elements[::-1]), design.but(width=design.width * 1.3))
    yield from (
        texts(font="Pacifico"),
        texts(color="#12fe34"),
        texts(text="is “missing” here"),
        texts(letter_spacing=3),
    )
    yield each(lambda number, one: one.but(x=one.x + 9 * (number % 3), rotation=5 * (number % 2)))
    yield each(lambda number, one: one.but(width=one.width * (1 + number % 3 / 9), opacity=1 - number % 2 / 2))


@pytest.mark.parametrize("name", ["postcard", "edits:train-4"])
def test_every_loss_has_a_kind(tmp_path, name):
    target = Target.of(Catalog(tmp_path).get(name), "reference", 4)
    kinds = {loss.text: kind_of(loss.text) for one in spoilt(target.task.design) for loss in grade(target, one).losses}
    assert [text for text, kind in kinds.items() if kind == OTHER] == [] and len(set(kinds.values())) > 10


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("the text “The background is missing” is 4 px too far up", "a text is out of place"),
        ("the text “Say “hi” now” has “helo” for “hello”", "a text has the wrong words"),
        ("the picture “lake” is missing", "a picture is missing"),
        ("the #ff0000 rectangle at 4, 5 is #ee0000 where it should be #ff0000", "a shape has the wrong colour"),
    ],
)
def test_a_tasks_own_words_do_not_decide_the_kind(sentence, kind):
    assert kind_of(sentence) == kind
