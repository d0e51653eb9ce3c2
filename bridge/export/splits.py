"""Keeps the tasks that models are measured on out of their training data."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from bridge.protocol.episodes import Info
from bridge.tasks import Catalog
from bridge.tasks.task import SAMPLES_SPLIT

TRAIN = "train"
_HELD_OUT = ("test", "validation")


class Skipped(Exception):
    """A recording is left out, for the reason given."""


class Splits:
    """For a recording that names no split, it asks the packs of `home` and of any home that a source lies in."""

    def __init__(self, sources: Iterable[Path], home: Path) -> None:
        near = [folder for source in sources for folder in (source.resolve(), *source.resolve().parents[:2])]
        self._homes = [cache(Catalog(one).splits_by_task) for one in dict.fromkeys([*near, home])]

    def of(self, info: Info, drawn_from: str | None) -> str | None:
        """None for an inline task. `drawn_from` is the split that a rollout took the task from, if it did."""
        pack = info.versions["pack"].partition("@")[0]
        if info.split or pack in (SAMPLES_SPLIT, "inline"):
            return info.split or (pack if pack == SAMPLES_SPLIT else None)
        named = list(filter(None, [drawn_from, *(splits_in(pack).get(info.task) for splits_in in self._homes)]))
        if not named:
            raise Skipped(f"its split is unknown; put {pack}.pack in the home's packs folder")
        return next((split for split in named if hub_split(split) != TRAIN), named[0])


def hub_split(split: str | None) -> str:
    """The data set's own split for a task's."""
    name = (split or "").rpartition(":")[2]
    return name if name in _HELD_OUT else TRAIN
