"""Runs have pinned versions 1 and 3, so their values are those of the first release."""

import pytest

from bridge.scoring import Scorer
from bridge.tasks import get_task
from bridge.tasks.random_designs import random_design
from tests.scoring import designs

OPTIONS = (1, "reference"), (3, "reference"), (3, "description")
RELEASED = {
    "postcard": [0.536491, 0.61984, 0.709157],
    "cafe-menu": [0.6832, 0.660231, 0.872498],
    "jazz-poster": [0.808897, 0.792609, 0.920091],
    "evening-post-ar": [0.755709, 0.777736, 0.921354],
    3: [0.828608, 0.815304, 0.925135],
    8: [0.737858, 0.650918, 0.791569],
    14: [0.731275, 0.725268, 0.89369],
}


@pytest.mark.parametrize(("seed", "source"), list(enumerate(RELEASED)))
def test_values_are_as_released(seed, source):
    target = random_design(source) if isinstance(source, int) else get_task(source).design
    built = designs.jittered(target, 0.03, seed)
    built = built.but(elements=built.elements[1:])
    rewards = [Scorer(target, version=version, mode=mode).grade(built).reward for version, mode in OPTIONS]
    assert rewards == pytest.approx(RELEASED[source], abs=2e-6)
