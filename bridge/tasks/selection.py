"""Chooses tasks by what their summaries say."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import get_args

from bridge.errors import InvalidInput
from bridge.protocol.options import Difficulty
from bridge.tasks.kinds import KINDS
from bridge.tasks.task import Summary


@dataclass(frozen=True)
class Selection:
    """A task must have all that is given. It is false if nothing is."""

    kind: str | None = None
    difficulty: str | None = None
    tags: tuple[str, ...] = ()

    @classmethod
    def of(cls, kind: str | None, difficulty: str | None, tags: Iterable[str]) -> Selection:
        """Each of `tags` may hold several, with commas between."""
        if difficulty not in (None, *get_args(Difficulty)):
            raise InvalidInput(f"there is no difficulty {difficulty!r:.40}; choose from easy, medium, hard")
        each = (tag.strip() for several in tags for tag in several.split(","))
        return cls(KINDS[kind].name if kind else None, difficulty, tuple(filter(None, each)))

    def __bool__(self) -> bool:
        return bool(self.kind or self.difficulty or self.tags)

    def __str__(self) -> str:
        named = {"kind": [self.kind], "difficulty": [self.difficulty], "tag": self.tags}
        return " and ".join(f"the {word} {value}" for word, values in named.items() for value in values if value)

    def takes(self, summary: Summary) -> bool:
        return (
            self.kind in (None, summary["kind"])
            and self.difficulty in (None, summary["difficulty"])
            and all(tag in summary["tags"] for tag in self.tags)
        )

    def check_tags(self, known: set[str]) -> None:
        if unknown := [tag for tag in self.tags if tag not in known]:
            raise InvalidInput(f"there is no tag {unknown[0]!r:.40}; choose from {', '.join(sorted(known))}")
