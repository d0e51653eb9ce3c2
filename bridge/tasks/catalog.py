"""Every task that one home knows: the samples, its stored packs, and the packs whose tasks are made on demand."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from bridge.design.model import UNPRINTABLE
from bridge.errors import InvalidInput, NotFound, TaskChanged
from bridge.tasks import made
from bridge.tasks.copies import TaskCopies
from bridge.tasks.digest import digest_of
from bridge.tasks.labels import MEASURED_TAGS
from bridge.tasks.made import MOST_MADE, MadePack
from bridge.tasks.packs import SUFFIX, Pack, packs_folder
from bridge.tasks.task import SAMPLES_SPLIT, Summary, Task, get_task, sample_ids, summary


class Catalog:
    """It reads the disk on each call, so a running service sees a new pack at once. Any thread may call it.

    A pack's splits and ids are named `PACK:NAME`. `NAME` alone will do where only one stored pack has it.
    """

    def __init__(self, home: Path) -> None:
        self.home = home

    def packs(self) -> list[dict[str, Any]]:
        """What each stored pack says of itself: version, source, splits, fonts and what was skipped."""
        return [{"name": pack.name, **pack.about} for pack in self._stored()]

    def splits(self) -> list[str]:
        stored = [f"{name}:{split}" for name in self._names() for split in self._splits_of(name)]
        makers = map(self._made_pack, made.NAMES)
        return [SAMPLES_SPLIT, *stored, *(f"{pack.name}:{split}" for pack in makers for split in pack.splits)]

    def is_made(self, name: str) -> bool:
        """Whether the tasks of this split, or the task with this id, must be made, which takes CPU time."""
        return self._made(name.rpartition(":")[0]) is not None

    def count(self, split: str) -> int:
        if split == SAMPLES_SPLIT:
            return len(sample_ids())
        with self._split(split) as (pack, own_name):
            return pack.splits[own_name]

    def tags(self, split: str) -> set[str]:
        """Those that a task of the split's pack may have."""
        if split == SAMPLES_SPLIT:
            return set(MEASURED_TAGS)
        with self._split(split) as (pack, _):
            return set(pack.tags)

    def ids(self, split: str, start: int = 0, stop: int | None = None) -> list[str]:
        """No task is read or made. `start` and `stop` are those of a slice."""
        if split == SAMPLES_SPLIT:
            return sample_ids()[start:stop]
        with self._split(split) as (pack, own_name):
            indexes = _indexes(pack, own_name, start, stop)
            return pack.ids(own_name, indexes.start, indexes.stop)

    def summaries(self, split: str, start: int = 0, stop: int | None = None) -> list[Summary]:
        """No answers, and no picture of a stored pack is read. `start` and `stop` are those of a slice."""
        if split == SAMPLES_SPLIT:
            indexes = range(len(sample_ids()))[start:stop]
            found = [summary(get_task(task_id)) for task_id in sample_ids()[start:stop]]
        else:
            with self._split(split) as (pack, own_name):
                indexes, split = _indexes(pack, own_name, start, stop), f"{pack.name}:{own_name}"
                found = pack.summaries(own_name, indexes.start, indexes.stop)
        return [told | {"split": split, "index": index} for index, told in zip(indexes, found, strict=True)]

    def summary_if(self, split: str, index: int, tags: Iterable[str]) -> Summary | None:
        """None where it is known, without making the task, that it lacks one of the tags."""
        with self._split(split) as (pack, own_name):
            if isinstance(pack, MadePack) and not pack.may_have(own_name, index, tags):
                return None
        return self.summaries(split, index, index + 1)[0]

    def at(self, split: str, index: int) -> Task:
        if index not in range(count := self.count(split)):
            raise NotFound(f"there is no index {index} in {split}, whose {count} tasks are numbered from 0")
        return self.get(self.ids(split, index, index + 1)[0])

    def get(self, task_id: str) -> Task:
        if task_id in sample_ids() or UNPRINTABLE.search(task_id):
            return get_task(task_id)
        pack_name, _, own_id = task_id.rpartition(":")
        if (maker := self._made(pack_name)) and maker.has(own_id):
            return maker.task(own_id)
        if not (holders := [pack.name for pack in self._stored(pack_name) if pack.has(own_id)]):
            raise NotFound(f"there is no task {task_id!r:.60}; `bridge tasks` lists them")
        with self._open(_only(holders, own_id)) as pack:
            return pack.task(own_id)

    def exactly(self, task_id: str, digest: str, kind: str | None = None) -> Task:
        """The task as it was when it had this digest, from the home's copies if it has changed or gone since."""
        copies = TaskCopies.of_home(self.home)
        try:
            task = self.get(task_id)
        except NotFound:
            if not copies.has(digest):
                raise
        else:
            if digest_of(task := replace(task, kind=kind or task.kind)) == digest:
                return task
            if not copies.has(digest):
                raise TaskChanged(f"the task {task_id} has changed: in {task.pack} its digest is not {digest}")
        return copies.get(digest, task_id)

    def splits_by_task(self, pack_name: str) -> dict[str, str]:
        """The split of each task in a stored pack; nothing if this home lacks the pack."""
        return {
            task_id: f"{pack.name}:{split}"
            for pack in self._stored(pack_name)
            for split, count in pack.splits.items()
            for task_id in pack.ids(split, 0, count)
        }

    def _names(self) -> list[str]:
        return [path.stem for path in sorted(packs_folder(self.home).glob(f"*{SUFFIX}"))]

    def _open(self, name: str) -> AbstractContextManager[Pack]:
        return Pack.open(self.home, name)

    def _splits_of(self, name: str) -> dict[str, int]:
        with self._open(name) as pack:
            return pack.splits

    def _stored(self, only: str = "") -> Iterator[Pack]:
        for name in self._names():
            if only in ("", name):
                with self._open(name) as pack:
                    yield pack

    def _made_pack(self, name: str) -> MadePack:
        """A stored pack of this name keeps it. The made one then goes by `NAME@VERSION`, which no import can take."""
        pack = MadePack(name, name)
        return replace(pack, name=pack.label) if name in self._names() else pack

    def _made(self, pack_name: str) -> MadePack | None:
        if (name := pack_name.partition("@")[0]) not in made.NAMES:
            return None
        pack = self._made_pack(name)
        return pack if pack_name == pack.name or pack_name == pack.label else None

    @contextmanager
    def _split(self, split: str) -> Iterator[tuple[Pack | MadePack, str]]:
        pack_name, _, own_name = split.rpartition(":")
        if (maker := self._made(pack_name)) and own_name in maker.splits:
            yield maker, own_name
            return
        named = [name for name in self._names() if pack_name in ("", name)]
        if not (holders := [name for name in named if own_name in self._splits_of(name)]):
            raise NotFound(f"there is no split {split!r:.60}; choose from {', '.join(self.splits())}")
        with self._open(_only(holders, own_name)) as pack:
            yield pack, own_name


def _indexes(pack: Pack | MadePack, split: str, start: int, stop: int | None) -> range:
    indexes = range(pack.splits[split])[start:stop]
    if isinstance(pack, MadePack) and stop is None and len(indexes) > MOST_MADE:
        raise InvalidInput(f"{pack.name}:{split} has {pack.splits[split]:,} tasks; say how many of them you want")
    return indexes


def _only(holders: list[str], name: str) -> str:
    if len(holders) > 1:
        raise InvalidInput(f"{name} is in several packs; say {' or '.join(f'{pack}:{name}' for pack in holders)}")
    return holders[0]
