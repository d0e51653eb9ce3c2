"""What must hold on every sample, and on the cases that version 3 got wrong."""

import random
import statistics

import pytest

from bridge.design.files import read_json
from bridge.scoring import DEFAULT_VERSION, MODES, Scorer, score
from bridge.tasks import get_task, sample_ids
from tests.scoring import designs
from tests.scoring.designs import BLIND, CHEATS, scorer

every_sample = pytest.mark.parametrize("task", sample_ids())


def rewards(build, mode="reference"):
    return [
        scorer(task, 4, mode).grade(build(get_task(task).design, seed)).reward for seed, task in enumerate(sample_ids())
    ]


@every_sample
@pytest.mark.parametrize("mode", MODES)
def test_the_target_scores_one_and_the_untouched_canvas_zero(task, mode):
    target = get_task(task).design
    grade = scorer(task, DEFAULT_VERSION, mode).grade(target)
    assert (grade.version, grade.reward, grade.losses, grade.missing, grade.extra) == (4, 1, [], [], [])
    assert all(words.target == words.submitted for words in grade.words)
    assert scorer(task, 4, mode).grade(target.blank()).reward == 0


@every_sample
def test_cheats_earn_next_to_nothing(task):
    target = get_task(task).design
    pasted = designs.screenshot(target, designs.Raster)
    built = {name: cheat(target) for name, cheat in CHEATS.items()} | {
        "mosaic of 24": designs.mosaic(target, 24),
        "a raster with a reason": designs.each(pasted, lambda raster: raster.but(reason="a filter")),
    }
    assert not {name: reward for name in built if (reward := scorer(task, 4).grade(built[name]).reward) >= 0.05}


@pytest.mark.parametrize("policy", BLIND)
def test_a_policy_that_never_looks_earns_next_to_nothing(policy):
    earned = rewards(lambda target, seed: BLIND[policy](target, random.Random(seed)))
    assert statistics.mean(earned) < 0.05 and max(earned) <= 0.2


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("scatter", [designs.dump, designs.scattered])
def test_the_true_elements_at_random_places_earn_little(scatter, mode):
    assert statistics.mean(rewards(scatter, mode)) < 0.1


@every_sample
def test_a_shared_offset_costs_less_than_the_largest_picture(task):
    target, grade = get_task(task).design, scorer(task, 4).grade
    shifted = grade(designs.each(target, lambda e: e.but(x=e.x + 0.02 * target.width, y=e.y + 0.02 * target.height)))
    largest = max((e for e in target.elements if e.type == "image"), key=lambda e: e.width * e.height)
    without = grade(target.but(elements=tuple(e for e in target.elements if e is not largest)))
    assert 1 > shifted.reward > max(0.88, without.reward)
    assert any(loss.text.startswith("most things are") for loss in shifted.losses)


def test_builds_that_look_the_same(test_data):
    earned = {}
    for path in (test_data / "reward/same-look").glob("*.target.json"):
        name = path.name.removesuffix(".target.json")
        earned[name] = score(
            read_json(path.with_name(f"{name}.built.json").read_bytes()), read_json(path.read_bytes())
        ).reward
    assert earned.pop("text-converted-to-outlines") < 0.8
    assert len(earned) >= 23 and not {name: reward for name, reward in earned.items() if reward < 0.97}


def test_the_closer_of_two_builds_scores_more(test_data):
    margins = {}
    for path in (test_data / "reward/order").glob("*.target.json"):
        name, grade = path.name.removesuffix(".target.json"), Scorer(read_json(path.read_bytes())).grade
        better, worse = (read_json(path.with_name(f"{name}.{kind}.json").read_bytes()) for kind in ("better", "worse"))
        margins[name] = grade(better).reward - grade(worse).reward
    assert len(margins) >= 8 and not {name: margin for name, margin in margins.items() if margin < 0.03}
