"""Every task that one home knows: the samples, and its packs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from bridge.design.model import UNPRINTABLE
from bridge.errors import InvalidInput, NotFound
from bridge.tasks.packs import SUFFIX, Pack, packs_folder
from bridge.tasks.task import SAMPLES_SPLIT, Task, get_task, sample_ids, summary


class Catalog:
    """It reads the disk on each call, so a running service sees a new pack at once. Any thread may call it.

    A pack's splits and ids are named `PACK:NAME`. `NAME` alone will do where only one pack has it.
    """

    def __init__(self, home: Path) -> None:
        self.home = home

    def packs(self) -> list[dict[str, Any]]:
        """What each pack says of itself: version, source, splits, fonts and what was skipped."""
        return [{"name": pack.name, **pack.about} for pack in self._packs()]

    def splits(self) -> list[str]:
        return [SAMPLES_SPLIT, *(f"{pack.name}:{split}" for pack in self._packs() for split in pack.splits)]

    def count(self, split: str) -> int:
        if split == SAMPLES_SPLIT:
            return len(sample_ids())
        with self._split(split) as (pack, own_name):
            return pack.splits[own_name]

    def summaries(self, split: str, start: int = 0, stop: int | None = None) -> list[dict[str, Any]]:
        """No answers, and no picture of a pack is read. `start` and `stop` are those of a slice."""
        if split == SAMPLES_SPLIT:
            return [summary(get_task(task_id)) for task_id in sample_ids()[start:stop]]
        with self._split(split) as (pack, own_name):
            positions = range(pack.splits[own_name])[start:stop]
            return pack.summaries(own_name, positions.start, positions.stop)

    def at(self, split: str, index: int) -> Task:
        if index not in range(count := self.count(split)):
            raise NotFound(f"there is no index {index} in {split}, whose {count} tasks are numbered from 0")
        return self.get(self.summaries(split, index, index + 1)[0]["id"])

    def get(self, task_id: str) -> Task:
        if task_id in sample_ids() or UNPRINTABLE.search(task_id):
            return get_task(task_id)
        pack_name, _, own_id = task_id.rpartition(":")
        if not (holders := [pack.name for pack in self._packs(pack_name) if pack.has(own_id)]):
            raise NotFound(f"there is no task {task_id!r:.60}; `bridge tasks` lists them")
        with Pack.open(self.home, _only(holders, own_id)) as pack:
            return pack.task(own_id)

    def splits_by_task(self, pack_name: str) -> dict[str, str]:
        """The split of each task in a pack; nothing if this home lacks the pack."""
        return {
            told["id"]: f"{pack.name}:{split}"
            for pack in self._packs(pack_name)
            for split, count in pack.splits.items()
            for told in pack.summaries(split, 0, count)
        }

    def _packs(self, only: str = "") -> Iterator[Pack]:
        for path in sorted(packs_folder(self.home).glob(f"*{SUFFIX}")):
            if only in ("", path.stem):
                with Pack.open(self.home, path.stem) as pack:
                    yield pack

    @contextmanager
    def _split(self, split: str) -> Iterator[tuple[Pack, str]]:
        pack_name, _, own_name = split.rpartition(":")
        if not (holders := [pack.name for pack in self._packs(pack_name) if own_name in pack.splits]):
            raise NotFound(f"there is no split {split!r:.60}; choose from {', '.join(self.splits())}")
        with Pack.open(self.home, _only(holders, own_name)) as pack:
            yield pack, own_name


def _only(holders: list[str], name: str) -> str:
    if len(holders) > 1:
        raise InvalidInput(f"{name} is in several packs; say {' or '.join(f'{pack}:{name}' for pack in holders)}")
    return holders[0]
