import math
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.design import Design, Image, Run, Shape, Stroke, Text, color
from bridge.scoring import Scorer
from bridge.tasks import artwork, get_task
from bridge.tasks.random_designs import random_design
from tests.scoring import designs

BOX = {"x": 300, "y": 260, "width": 200, "height": 80}
# Each with the largest turn that its symmetry lets one tell apart.
ALONE = {
    "text": (Text(**BOX, runs=(Run(text="Only words", size=36, color="#203040"),)), 180),
    "picture": (Image(**BOX, asset="hills"), 180),
    "bar": (Shape(**BOX, fill="#203040"), 90),
    "oval": (Shape(**BOX, shape="ellipse", fill="#203040"), 90),
    "square": (Shape(**BOX | {"height": 200}, fill="#203040"), 45),
    "wedge": (Shape(**BOX, shape="path", path="M0,0 L10,0 L0,10 Z", fill="#203040"), 180),
    "rule": (Shape(**BOX | {"height": 0}, shape="line", stroke=Stroke(color="#203040", width=3)), 90),
}


@cache
def scorer_of(name, version):
    hills = artwork.hills(200, 80, "#5a4fcf", "#ffc48c", "#2b1b4d")
    target = Design(width=800, height=600, background="#a0a0a0", assets={"hills": hills}, elements=(ALONE[name][0],))
    return Scorer(target, version=version)


def assert_never_rises(name, version, elements):
    scorer = scorer_of(name, version)
    scores = [scorer.grade(scorer.target.but(elements=(element,))).structure for element in elements]
    assert all(later <= earlier for earlier, later in pairwise(scores)), scores


def errors(most):
    return st.lists(st.integers(0, most), min_size=3, max_size=3, unique=True).map(sorted)


names, versions = st.sampled_from(list(ALONE)), st.sampled_from([3, 3, 1])


@given(names, versions, st.integers(0, 359), errors(600))
def test_structure_never_rises_with_the_error_in_position(name, version, heading, distances):
    element, dx, dy = ALONE[name][0], math.cos(math.radians(heading)), math.sin(math.radians(heading))
    reach = 1 if version == 3 else 0.3  # version 1 judges what is left on the canvas by its style alone
    moved = [element.but(x=element.x + dx * d * reach, y=element.y + dy * d * reach) for d in distances]
    assert_never_rises(name, version, moved)


@given(names, versions, st.sampled_from([-1, 1]), errors(45))
def test_structure_never_rises_with_the_error_in_angle(name, version, sense, steps):
    element, most = ALONE[name]
    assert_never_rises(name, version, [element.but(rotation=sense * most * step / 45) for step in steps])


@given(st.sampled_from(["text", "bar", "wedge"]), st.tuples(*[st.integers(0, 255)] * 3), errors(20))
def test_structure_never_rises_with_the_error_in_colour(name, end, steps):
    start = np.array(color.to_rgba("#203040")[:3])
    paints = [color.to_hex(*(start + (np.array(end) / 255 - start) * step / 20)) for step in steps]
    assert_never_rises(name, 3, [designs.recolored(ALONE[name][0], paint) for paint in paints])


def test_erring_past_the_backgrounds_colour_earns_nothing_back():
    greys = ["#203040", "#606870", "#9098a0", "#a0a0a0", "#e0d8d0", "#ffffff"]
    assert_never_rises("text", 3, [designs.recolored(ALONE["text"][0], grey) for grey in greys])


def test_turning_back_onto_a_thin_canvas_earns_nothing_back():
    text = ALONE["text"][0].but(y=5, height=43)
    scorer = Scorer(Design(width=800, height=50, elements=(text,)), version=3)
    scores = [scorer.grade(scorer.target.but(elements=(text.but(rotation=a),))).structure for a in range(0, 181, 20)]
    assert scores == sorted(scores, reverse=True)


def test_a_turned_disc_is_the_same_disc():
    disc = Shape(**BOX | {"height": 200}, shape="ellipse", fill="#203040")
    scorer = Scorer(Design(width=800, height=600, elements=(disc,)), version=3)
    assert {scorer.grade(scorer.target.but(elements=(disc.but(rotation=a),))).structure for a in (10, 30, 44)} == {1}


@pytest.mark.parametrize("name", ALONE)
def test_small_errors_cost_and_large_ones_cost_more(name):
    scorer, element = scorer_of(name, 3), ALONE[name][0]
    for field, small, large in (("x", 310, 400), ("rotation", 5, 35), ("opacity", 0.9, 0.4)):
        near, far = (scorer.grade(scorer.target.but(elements=(element.but(**{field: v}),))) for v in (small, large))
        assert 0.99 > near.structure > 0.7 and 0.4 > far.structure > 0, field


@settings(max_examples=15)
@given(st.integers(0, 10_000), versions)
def test_any_target_scores_exactly_one_and_survives_rounding(seed, version):
    target = random_design(seed)
    scorer = Scorer(target, version=version)
    assert (scorer.grade(target).reward, scorer.grade(target.blank()).reward) == (1, 0)
    assert scorer.grade(designs.rounded(target)).reward >= 0.995


def test_grades_are_the_same_from_any_scorer_and_thread():
    target = get_task("jazz-poster").design
    submissions = [designs.jittered(target, 0.05, seed) for seed in range(4)]
    expected = [Scorer(target, version=3).grade(submission) for submission in submissions]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(Scorer(target, version=3).grade, submissions * 2)) == expected * 2
    assert len({grade.reward for grade in expected}) == 4
