"""How often each measure prefers the rebuild that the labels prefer."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.stats import binomtest

from benchmarks.agreement.labels import Labels
from benchmarks.agreement.pairs import Pair, Rebuild, pair
from bridge.design import Design
from bridge.design.render import render
from bridge.errors import InvalidInput
from bridge.scoring import DEFAULT_VERSION, VERSIONS, Scorer
from bridge.tasks import get_task

GOAL = 0.9
PIXELS = "Mean pixel difference"


def name_of(version: int) -> str:
    return f"Reward {version}" + " (default)" * (version == DEFAULT_VERSION)


@dataclass(frozen=True)
class Comparison:
    """A pair that is no tie. `scores` gives each measure's score of the closer rebuild, then of the other."""

    pair: Pair
    closer: Rebuild
    other: Rebuild
    scores: dict[str, tuple[float, float]]

    def agrees(self, measure: str) -> bool:
        closer, other = self.scores[measure]
        return closer > other


@dataclass(frozen=True)
class Report:
    comparisons: Sequence[Comparison]
    ties: int

    @property
    def meets_goal(self) -> bool:
        return self.agreed(name_of(DEFAULT_VERSION)) / len(self.comparisons) >= GOAL

    def agreed(self, measure: str) -> int:
        return sum(comparison.agrees(measure) for comparison in self.comparisons)

    def table(self) -> str:
        rows = ["| Measure | Agrees | Agreement | 95% interval | Ties left out |", "|---|---|---|---|---|"]
        for measure in self.comparisons[0].scores:
            agreed, count = self.agreed(measure), len(self.comparisons)
            low, high = binomtest(agreed, count).proportion_ci(method="wilson")
            rows.append(
                f"| {measure} | {agreed} of {count} | {agreed / count:.1%} | {low:.1%} to {high:.1%} | {self.ties} |"
            )
        return "\n".join(rows)

    def misses(self) -> str:
        measure = name_of(DEFAULT_VERSION)
        rows = ["| Pair | Task | Labelled closer | Reward | The other | Reward |", "|---|---|---|---|---|---|"]
        for one in self.comparisons:
            if not one.agrees(measure):
                cells = (
                    f"{'A' if rebuild is one.pair.a else 'B'}: {_described(rebuild)} | {reward:.4f}"
                    for rebuild, reward in zip((one.closer, one.other), one.scores[measure], strict=True)
                )
                rows.append(f"| {one.pair.number} | {one.pair.task} | {' | '.join(cells)} |")
        return "\n".join(rows)


def measure(labels: Labels, numbers: Sequence[int]) -> Report:
    verdicts = {number: labels.pairs[number].verdict if number in labels.pairs else None for number in numbers}
    if missing := [number for number, verdict in verdicts.items() if verdict is None]:
        raise InvalidInput(f"{len(missing)} of {len(numbers)} pairs lack an answer in some order, from {missing[0]} on")
    labels.check(numbers)
    comparisons = [_compare(pair(number), verdict) for number, verdict in verdicts.items() if verdict in ("a", "b")]
    if not comparisons:
        raise InvalidInput("every pair is a tie, so there is nothing to agree with")
    return Report(comparisons, len(numbers) - len(comparisons))


def _compare(judged: Pair, verdict: str) -> Comparison:
    closer, other = (judged.a, judged.b) if verdict == "a" else (judged.b, judged.a)
    scores = {}
    for version in VERSIONS:
        scorer = _scorer(judged.task, version)
        scores[name_of(version)] = scorer.grade(closer.design).reward, scorer.grade(other.design).reward
    scores[PIXELS] = -_pixel_difference(closer.design, judged.target), -_pixel_difference(other.design, judged.target)
    return Comparison(judged, closer, other, scores)


@cache
def _scorer(task: str, version: int) -> Scorer:
    return Scorer(get_task(task).design, version=version)


def _pixel_difference(design: Design, target: Design) -> float:
    return float(np.abs(render(design)[..., :3].astype(np.int16) - render(target)[..., :3]).mean())


def _described(rebuild: Rebuild) -> str:
    return ", ".join(rebuild.mistakes) + (f" (built with: {', '.join(rebuild.builds)})" if rebuild.builds else "")
