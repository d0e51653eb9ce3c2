"""Random choices that are the same everywhere. `random` promises that for `random()` alone."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Chance:
    def __init__(self, *seed: str | int) -> None:
        self._state = "/".join(map(str, seed)).encode()

    def below(self, count: int) -> int:
        self._state = hashlib.sha256(self._state).digest()
        return int.from_bytes(self._state[:16], "big") % count

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.below(1 << 20) / (1 << 20)

    def odds(self, share: float) -> bool:
        return self.between(0, 1) < share

    def pick(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def shuffled(self, options: Iterable[T]) -> list[T]:
        left = list(options)
        return [left.pop(self.below(len(left))) for _ in range(len(left))]


def permuted(index: int, count: int, seed: str) -> int:
    """The place of `index` in one shuffle of `range(count)`, by a Feistel network, so that no table is needed."""
    half = (count.bit_length() + 1) // 2
    while True:
        left, right = divmod(index, 1 << half)
        for step in range(4):
            left, right = right, left ^ Chance(seed, step, right).below(1 << half)
        if (index := left << half | right) < count:
            return index
