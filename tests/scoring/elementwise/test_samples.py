"""What must hold on every sample."""

import statistics

import pytest

from bridge.tasks import get_task, sample_ids
from tests.scoring import designs
from tests.scoring.designs import CHEATS, each, scorer

every_sample = pytest.mark.parametrize("task", sample_ids())


@every_sample
@pytest.mark.parametrize("options", [(1, "reference"), (3, "reference"), (3, "description")])
def test_the_target_scores_one_and_the_untouched_canvas_zero(task, options):
    target = get_task(task).design
    grade = scorer(task, *options).grade(target)
    assert (grade.reward, grade.version, grade.mode, grade.missing, grade.extra) == (1, *options, [], [])
    assert [(match.target, match.submitted) for match in grade.matches] == [(i, i) for i in range(len(target.elements))]
    assert scorer(task, *options).grade(target.blank()).reward == 0


@every_sample
def test_cheats_earn_next_to_nothing(task):
    target = get_task(task).design
    rewards = {name: scorer(task).grade(cheat(target)).reward for name, cheat in CHEATS.items()}
    assert not {name: reward for name, reward in rewards.items() if reward > 0.05}


@pytest.mark.parametrize("mode", ["reference", "description"])
def test_dumping_everything_at_random_earns_little(mode):
    rewards = [
        scorer(task, 3, mode).grade(designs.dump(get_task(task).design, seed)).reward
        for seed, task in enumerate(sample_ids())
    ]
    assert statistics.mean(rewards) <= 0.15


@every_sample
def test_a_surplus_copy_never_raises_the_score_even_when_it_is_better_placed(task):
    target = get_task(task).design
    sloppy = designs.jittered(target, 0.04)
    before = scorer(task).grade(sloppy).reward
    for element in (target.elements[0], target.elements[-1]):
        assert scorer(task).grade(designs.plus(sloppy, element)).reward < before
    assert scorer(task).grade(designs.plus(target, target.elements[1])).reward < 1


@every_sample
def test_the_same_look_built_another_way(task):
    target = get_task(task).design
    rebuilt = each(each(target, designs.letter_by_letter), designs.in_a_wider_frame)
    rebuilt = rebuilt.but(
        background="#123456", elements=(designs.sheet(target, fill=target.background), *rebuilt.elements)
    )
    for version in (1, 3):
        assert scorer(task, version).grade(rebuilt).reward >= 0.999
    assert scorer(task).grade(designs.line_by_line(target)).reward >= 0.99
    assert scorer(task).grade(designs.rounded(target)).reward >= 0.999
