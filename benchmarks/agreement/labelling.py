"""Has a model label the pairs, one sheet to a request, so that neither order's answer can sway the other's."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.agreement.labels import QUESTION, Labels
from benchmarks.agreement.pairs import pair
from benchmarks.agreement.sheets import ORDERS, Order, sheet
from benchmarks.agreement.vision import Ask
from bridge.errors import InvalidInput
from bridge.rollout.conversation import ModelFailed

ASKED = f'{QUESTION} List the differences briefly, then end with a line such as "Answer: tie".'
TRIES = 3

_LAST_LINE = re.compile(r"(?:(?:final )?answer\W+)?(1|2|tie)", re.IGNORECASE)


def parsed(reply: str) -> str | None:
    """The answer, if the last line holds one and nothing else."""
    found = _LAST_LINE.fullmatch(reply.strip().rpartition("\n")[2].strip(" *_`#\"'."))
    return found[1].lower() if found else None


def label(ask: Ask, model: str, path: Path, numbers: Sequence[int]) -> Iterator[int]:
    """Yields each pair's number once it is done. Every answer is saved at once, and none in the file is asked again."""
    fresh = Labels(labelled_by=f"model-labelled by {model}", question=ASKED)
    labels = Labels.load(path) if path.exists() else fresh
    if labels.labelled_by != fresh.labelled_by:
        raise InvalidInput(f"{path} holds another labeller's answers ({labels.labelled_by:.80}); name a new file")
    if labels.question != fresh.question:
        raise InvalidInput(f"{path} holds answers to another question; name a new file")
    labels.check(labels.pairs)
    labels.save(path)  # a path that cannot be written fails before a request is paid for
    for number in numbers:
        for order in ORDERS:
            if labels.answer(number, order) is None:
                labels.add(number, order, _answer(ask, number, order))
                labels.save(path)
        yield number


def _answer(ask: Ask, number: int, order: Order) -> str:
    png = sheet(pair(number), order)
    for _ in range(TRIES):
        if answer := parsed(reply := ask(ASKED, png)):
            return answer
    raise ModelFailed(f"no answer to pair {number} ({order}) in {TRIES} tries; the last reply ended {reply[-200:]!r}")
