"""A mean with its bootstrap interval over tasks."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy import special

FEWEST_TASKS = 5  # the resamples of fewer are too alike to stand for other tasks
_RESAMPLES, _DRAWS_AT_ONCE = 10_000, 2_000_000


@dataclass(frozen=True)
class Estimate:
    mean: float | None
    interval: list[float] | None
    tasks: int


def estimate(
    values: Iterable[tuple[str, float]], within: tuple[float, float] = (0, 1), level: float = 0.95
) -> Estimate:
    """Each value comes with its task. A task's values are drawn together, since they are not independent."""
    by_task = defaultdict[str, list[float]](list)
    for task, value in values:
        by_task[task].append(value)
    if not (count := len(by_task)):
        return Estimate(None, None, 0)
    sums, sizes = np.array([(math.fsum(own), len(own)) for _, own in sorted(by_task.items())]).T
    mean = round(float(sums.sum() / sizes.sum()), 6)
    if count < FEWEST_TASKS:
        return Estimate(mean, None, count)
    dice, batches = np.random.default_rng(0), math.ceil(_RESAMPLES * count / _DRAWS_AT_ONCE)
    draws = (dice.integers(count, size=(math.ceil(_RESAMPLES / batches), count)) for _ in range(batches))
    means = np.concatenate([sums[drawn].sum(axis=1) / sizes[drawn].sum(axis=1) for drawn in draws])
    # Plain percentiles are too close together for few tasks. These are the expanded ones of Hesterberg (2015).
    errors = math.sqrt(count / (count - 1)) * special.stdtrit(count - 1, (1 + level) / 2)
    low, high = np.quantile(means, special.ndtr([-errors, errors]))
    # An outlier still pulls the other end in too far, so neither end is nearer than Student's.
    reach = errors * np.linalg.norm(sums - mean * sizes) / sizes.sum()
    ends = np.clip([min(low, mean - reach), max(high, mean + reach)], *within)
    return Estimate(mean, ends.round(6).tolist(), count)
