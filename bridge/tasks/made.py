"""The packs `generated` and `edits`, whose tasks are made from their indexes when they are asked for."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from bridge.errors import InvalidInput
from bridge.tasks.labels import MEASURED_TAGS
from bridge.tasks.task import Summary, Task, summary

NAMES = ("generated", "edits")
MOST_MADE = 1000  # for one listing or one draw

_OWN_ID = re.compile(r"(\w+)-(0|[1-9][0-9]{0,9})")


@dataclass(frozen=True)
class MadePack:
    """It answers as a stored `Pack` does. The makers are imported only when needed, as that takes a second."""

    maker: str  # one of NAMES
    name: str  # with which its ids and splits begin

    @property
    def label(self) -> str:
        from bridge.tasks import edits, generated

        return f"{self.maker}@{generated.VERSION if self.maker == 'generated' else edits.VERSION}"

    @property
    def splits(self) -> Mapping[str, int]:
        from bridge.tasks import generated

        return generated.SPLITS

    @property
    def tags(self) -> frozenset[str]:
        from bridge.tasks import edits, generated

        return frozenset((*MEASURED_TAGS, *generated.TAGS, *(edits.KINDS if self.maker == "edits" else ())))

    def may_have(self, split: str, index: int, tags: Iterable[str]) -> bool:
        """False if the task's plan, which takes no time to find, rules out one of the tags."""
        from bridge.tasks import generated

        planned = {tag for tag in tags if tag in generated.TAGS}
        return not planned or planned <= set(generated.planned(split, index).tags)

    def ids(self, split: str, start: int, stop: int) -> list[str]:
        return [f"{self.name}:{split}-{index}" for index in range(start, stop)]

    def summaries(self, split: str, start: int, stop: int) -> list[Summary]:
        if stop - start > MOST_MADE:
            raise InvalidInput(f"the tasks of {self.name}:{split} are made to be listed; ask for {MOST_MADE} at most")
        return [summary(self.task(f"{split}-{index}")) for index in range(start, stop)]

    def has(self, own_id: str) -> bool:
        found = _OWN_ID.fullmatch(own_id)
        return bool(found and int(found[2]) < self.splits.get(found[1], 0))

    def task(self, own_id: str) -> Task:
        from bridge.tasks import edits, generated

        split, _, index = own_id.rpartition("-")
        task = (generated.generated_task if self.maker == "generated" else edits.edit_task)(split, int(index))
        return replace(task, id=f"{self.name}:{own_id}", split=f"{self.name}:{split}")
