"""Which waits a replay keeps."""

import pytest

from bridge.actions.types import Click, Move, Type, Wait
from bridge.surfaces.gui.pacing import Pacer

CLICK, HOVER, WORD = Click((5, 5)), Move((5, 5)), Type("word")


def waited(actions):
    return sum(action.duration_s for action in actions if isinstance(action, Wait))


def test_waits_are_cut_unless_the_pointer_hovers():
    pacer = Pacer(0)
    assert pacer.paced([CLICK, Wait(30), HOVER], 60, False) == [CLICK, Wait(0), HOVER]
    assert pacer.paced([Wait(5), CLICK], 60, False) == [Wait(0.6), Wait(0), CLICK]
    assert pacer.paced([WORD, Wait(9), WORD], 60, False) == [WORD, Wait(0), WORD]


def test_a_patient_replay_keeps_a_few_seconds_of_each():
    assert Pacer(0).paced([CLICK, Wait(1), Wait(30)], 60, True) == [Wait(3), CLICK, Wait(1), Wait(3)]


@pytest.mark.parametrize(("idle_s", "kept_s"), [(0.5, 0), (10, 3)])
def test_typing_that_was_two_undo_steps_stays_apart(idle_s, kept_s, monkeypatch):
    monkeypatch.setattr("bridge.surfaces.gui.pacing.monotonic", lambda: 100)
    pacer = Pacer(undo_merges_s=3)
    steps = [([WORD], 60, 0), ([CLICK], idle_s, 0), ([WORD], 0, kept_s), ([WORD, Wait(idle_s), WORD], 0, kept_s)]
    for actions, before_s, expected_s in steps:
        assert waited(pacer.paced(actions, before_s, False)) == expected_s
        pacer.note_taken()
    assert [waited(pacer.resumed(actions)) for actions in ([CLICK], [WORD], [WORD])] == [0, 3, 0]
