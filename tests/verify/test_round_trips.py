"""How `bridge verify` judges trips."""

import pytest

from bridge.cli.verify import _chosen, _Plan, _summary, verify
from bridge.design import Design
from bridge.episodes.judge import Reading
from bridge.errors import InvalidInput
from bridge.runtime.ceiling import Ceiling
from bridge.scoring import score
from bridge.settings import Settings
from bridge.tasks import Task, sample_ids
from bridge.verify.round_trips import Trip
from tests.support.designs import CARD

TARGET = Design.model_validate(CARD)
PART = TARGET.but(elements=TARGET.elements[:1])


def passes(design, gui, trusted=True, ceiling=1.0):
    reading = Reading(design, score(design, TARGET), (), trusted=trusted)
    trip, plan = (
        Trip("impress", Task("card", TARGET), reading, ceiling=Ceiling(ceiling)),
        _Plan(gui, None, None, None, 1),
    )
    return _summary("impress", [trip.summary() | {"passed": trip.passes(plan.threshold_for("impress"))}], plan)[
        "passed"
    ]


@pytest.mark.parametrize("gui", [False, True])
def test_a_trip_must_be_trusted_and_reach_its_ceiling(gui):
    reached = score(PART, TARGET).reward
    assert passes(TARGET, gui) and not passes(TARGET, gui, trusted=False)
    assert passes(PART, gui, ceiling=reached) and not passes(PART, gui, ceiling=reached + 0.1)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"seed": 0}, "go with --gui"),
        ({"tasks": ["postcard"], "limit": 1}, "go with --split"),
        ({"split": "samples", "start": 999}, "no index 999"),
    ],
)
def test_options_that_choose_nothing_are_refused(options, cause):
    with pytest.raises(InvalidInput, match=cause):
        verify(**options)


def test_a_part_of_a_split_is_taken(tmp_path):
    chosen = _chosen(Settings.load(home=tmp_path), [], "samples", slice(2, 4), 0)
    assert [load().id for load in chosen] == sample_ids()[2:4]
