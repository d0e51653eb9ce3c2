import random
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import pytest

from bridge.scoring import Scorer
from bridge.tasks import get_task, sample_ids
from bridge.tasks.random_designs import random_design
from tests.scoring import builds, designs


def cases(count, first):
    """Samples and random designs in turn, each with a seed for what is done to it."""
    dice = random.Random(first)
    sources = [dice.choice(sample_ids()) if number % 2 else dice.randrange(10_000) for number in range(count)]
    return pytest.mark.parametrize(("source", "seed"), [(source, dice.randrange(10_000)) for source in sources])


@cache
def scorer_of(source):
    return Scorer(random_design(source)) if isinstance(source, int) else designs.scorer(source, 4)


def attempt(target, seed):
    """The target itself, or a rough and unfinished copy."""
    rough = designs.jittered(target, 0.03, seed)
    return rough.but(elements=rough.elements[:-1]) if seed % 2 else target


@pytest.mark.parametrize("seed", range(20))
def test_any_target_scores_exactly_one_and_survives_rounding(seed):
    target, grade = random_design(seed), scorer_of(seed).grade
    assert (grade(target).reward, grade(target.blank()).reward) == (1, 0)
    assert grade(designs.rounded(target)).reward >= 0.985


@cases(40, 1)
def test_cutting_things_into_parts_changes_nothing(source, seed):
    scorer = scorer_of(source)
    whole = attempt(scorer.target, seed)
    assert scorer.grade(builds.cut_up(whole, random.Random(seed))).reward == pytest.approx(
        scorer.grade(whole).reward, abs=0.01
    )


@cases(40, 2)
def test_what_does_not_show_changes_nothing(source, seed):
    scorer = scorer_of(source)
    clean = attempt(scorer.target, seed)
    cluttered = builds.with_unseen(clean, scorer.target, random.Random(seed))
    assert scorer.grade(cluttered).reward == pytest.approx(scorer.grade(clean).reward, abs=0.01)


@cases(30, 3)
def test_adding_a_correct_element_never_lowers_the_reward(source, seed):
    scorer = scorer_of(source)
    elements = scorer.target.elements
    order = random.Random(seed).sample(range(len(elements)), len(elements))
    stages = [tuple(elements[index] for index in sorted(order[:count])) for count in range(len(order) + 1)][-7:]
    rewards = [scorer.grade(scorer.target.but(elements=stage)).reward for stage in stages]
    assert all(later > earlier - 0.01 for earlier, later in pairwise(rewards)), rewards


@cases(8, 4)
@pytest.mark.parametrize("reach", [0.003, 0.03, 0.3])
def test_the_losses_are_in_order_and_add_up(source, seed, reach):
    scorer = scorer_of(source)
    rough = designs.jittered(scorer.target, reach, seed)
    grade = scorer.grade(rough.but(background="#88ccaa", width=rough.width + seed % 3 * 40))
    amounts = [loss.amount for loss in grade.losses]
    assert amounts == sorted(amounts, reverse=True) and all(amount > 0 for amount in amounts)
    assert sum(amounts) == pytest.approx(1 - grade.reward, abs=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_any_design_can_be_graded_against_any_other(seed):
    assert 0 <= scorer_of(seed).grade(random_design(seed + 100)).reward < 0.1


def test_grades_are_the_same_from_any_scorer_and_thread():
    target = get_task("jazz-poster").design
    submissions = [designs.jittered(target, 0.05, seed) for seed in range(4)]
    expected = [Scorer(target).grade(submission) for submission in submissions]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(Scorer(target).grade, submissions * 2)) == expected * 2
    assert len({grade.reward for grade in expected}) == 4
