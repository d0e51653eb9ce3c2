"""Each rule. A round is a score, or a score and its number of blockers."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.crew.history import Critique, Finding
from bridge.crew.roles.arbiter import decide


def history(*rounds):
    pairs = (one if isinstance(one, tuple) else (one, 0) for one in rounds)
    return [Critique(score=score, findings=[Finding(severity="blocker", problem="x")] * n) for score, n in pairs]


@pytest.mark.parametrize(
    ("rounds", "action", "rule", "best"),
    [
        ([None], "halt", "unparsed", 1),
        ([(6, 1), None], "halt", "unparsed", 1),
        ([8], "accept", "passed", 1),
        ([5, 5, 5, 6, 7, 9], "accept", "passed", 6),
        ([7.9], "revise", "not_yet", 1),
        ([(10, 1)], "revise", "not_yet", 1),
        ([(10, 1), 8], "accept", "passed", 2),
        ([3, 4, 5, 7, 6, 6], "halt", "rounds_spent", 4),
        ([6, 6, 5], "revise", "not_yet", 1),
        ([6, 6, 5, 6], "halt", "no_gain", 1),
        ([6, (9, 1), (9, 1), (10, 1)], "halt", "no_gain", 1),
        ([(6, 4), (6, 3), (6, 2), (6, 1)], "revise", "not_yet", 4),
        ([7, 4], "halt", "sharp_fall", 1),
        ([7, 5.5, 4], "halt", "sharp_fall", 1),
        ([7, 4.5], "revise", "not_yet", 1),
        ([(10, 1), 6], "revise", "not_yet", 2),  # mending a blocker is no fall
    ],
)
def test_a_rule(rounds, action, rule, best):
    verdict = decide(history(*rounds), pass_score=8, most_rounds=6)
    assert (verdict.action, verdict.rule, verdict.best) == (action, rule, best)


@given(st.lists(st.tuples(st.integers(1, 10), st.integers(0, 2)), min_size=6, max_size=6))
def test_a_run_ends_in_time_and_what_it_accepts_is_its_best_and_has_no_blocker(rounds):
    verdicts = (decide(history(*rounds[:count]), 8, 6) for count in range(1, 7))
    count, last = next(pair for pair in enumerate(verdicts, 1) if pair[1].action != "revise")
    score, blockers = rounds[last.best - 1]
    assert (last.action == "accept") == (score >= 8 and not blockers and last.best == count)
