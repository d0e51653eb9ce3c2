"""The file of judgements. Each is tied to the designs that were judged."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from benchmarks.agreement.pairs import COUNT, pair
from benchmarks.agreement.sheets import Order
from bridge.errors import InvalidInput, describe_problems

LABELS = Path(__file__).with_name("labels.json")
QUESTION = (
    'The picture shows a design, captioned "Target", and two attempts to rebuild it, captioned "1" and "2". '
    "Which attempt looks closer to the target? Judge as the person who ordered a faithful copy would: look at the "
    "layout, pictures, shapes, colours and lettering, read the words, and weigh each difference by how much it would "
    'bother you. Answer "1" or "2", or "tie" if neither is closer.'
)

Answer = Literal["1", "2", "tie"]
Verdict = Literal["a", "b", "tie"]


class Label(BaseModel):
    """`ab` and `ba` hold the answer to the sheet of that order, once there is one."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    seed: int
    digest: str
    ab: Answer | None = None
    ba: Answer | None = None

    @property
    def verdict(self) -> Verdict | None:
        """The closer rebuild, if both orders name the same one. None while an answer is missing."""
        if self.ab is None or self.ba is None:
            return None
        winners: dict[tuple[str, str], Verdict] = {("1", "2"): "a", ("2", "1"): "b"}
        return winners.get((self.ab, self.ba), "tie")


class Labels(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1] = 1
    labelled_by: str = Field(min_length=1)
    question: str = QUESTION
    pairs: dict[int, Label] = {}

    def answer(self, number: int, order: Order) -> Answer | None:
        return getattr(self.pairs[number], order) if number in self.pairs else None

    def add(self, number: int, order: Order, answer: str) -> None:
        label = self.pairs.get(number) or Label(seed=pair(number).seed, digest=pair(number).digest)
        try:
            self.pairs[number] = Label.model_validate(label.model_dump() | {order: answer})
        except ValidationError as error:
            raise InvalidInput(f"pair {number}: {describe_problems(error.errors())}") from None

    def check(self, numbers: Iterable[int]) -> None:
        """Refuses answers that were given to other designs than today's."""
        changed = [
            f"{number} ({pair(number).task})"
            for number in numbers
            if (label := self.pairs.get(number))
            and (label.seed, label.digest) != (pair(number).seed, pair(number).digest)
        ]
        if changed:
            more = f" and {len(changed) - 8} more" if len(changed) > 8 else ""
            raise InvalidInput(
                f"the generator or a sample has changed since these pairs were labelled: {', '.join(changed[:8])}{more}"
            )

    def save(self, path: Path = LABELS) -> None:
        """A line for each pair. An interruption leaves the old file whole."""
        head = [f"  {json.dumps(key)}: {json.dumps(value)}," for key, value in self if key != "pairs"]
        rows = (f'    "{number}": {json.dumps(label.model_dump())}' for number, label in sorted(self.pairs.items()))
        draft = path.with_name(f"{path.name}.part")
        draft.write_text("\n".join(["{", *head, '  "pairs": {', ",\n".join(rows), "  }", "}\n"]), "utf-8")
        draft.replace(path)

    @classmethod
    def load(cls, path: Path = LABELS) -> Labels:
        try:
            labels = cls.model_validate_json(path.read_bytes())
        except OSError as error:
            raise InvalidInput(f"{path}: {error.strerror}") from None
        except ValidationError as error:
            raise InvalidInput(f"{path}: {describe_problems(error.errors())}") from None
        if unknown := sorted(set(labels.pairs) - set(range(COUNT))):
            raise InvalidInput(f"{path}: there is no pair {unknown[0]}")
        return labels


def from_answers(ab: Mapping[int, str], ba: Mapping[int, str], labelled_by: str, question: str = QUESTION) -> Labels:
    """From each order's answers, by pair number."""
    if lone := sorted(set(ab) ^ set(ba)):
        raise InvalidInput(f"these pairs have an answer in one order only: {lone}")
    labels = Labels(labelled_by=labelled_by, question=question)
    for number in ab:
        labels.add(number, "ab", ab[number])
        labels.add(number, "ba", ba[number])
    return labels
