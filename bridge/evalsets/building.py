"""Picks a set's episodes. Each is taken where the set is thinnest, so its first episodes are balanced too."""

from __future__ import annotations

import hashlib
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, product
from typing import get_args

from bridge.errors import InvalidInput
from bridge.protocol.episodes import LEAST_CEILING
from bridge.protocol.evalsets import Evalset, FrozenEpisode
from bridge.protocol.options import Difficulty, Mode
from bridge.runtime.ceiling import ceiling_of
from bridge.tasks import Catalog, Task
from bridge.tasks.budget import default_steps
from bridge.tasks.digest import digest_of
from bridge.tasks.grading import Target, grader_of, renderer_versions
from bridge.tasks.made import MOST_MADE
from bridge.tasks.selection import Selection
from bridge.tasks.task import Summary

Cell = tuple[str, str, str]  # a kind, a difficulty and an app
_MADE_FOR_AN_EPISODE = 10  # the most, on average, in a large set


@dataclass(frozen=True)
class Recipe:
    name: str
    splits: Sequence[str]
    apps: Sequence[str]  # or the name of a surface that needs none
    episodes: int
    quick: int
    seed: int
    surface: str
    mode: Mode
    reward_version: int
    max_steps: int | None = None
    selection: Selection = Selection()  # noqa: RUF009 (it is frozen)


@dataclass(frozen=True)
class Built:
    evalset: Evalset
    passed_over: list[dict[str, object]]  # for a low ceiling


def build(catalog: Catalog, recipe: Recipe, progress: Callable[[], None] = lambda: None) -> Built:
    draws, counts = _Draws(catalog, recipe), Counter[frozenset[tuple[int, str]]]()
    difficulties = [one for one in get_args(Difficulty) if recipe.selection.difficulty in (None, one)]
    cells: list[Cell] = list(product(draws.kinds, difficulties, recipe.apps))
    episodes, passed_over = list[FrozenEpisode](), list[dict[str, object]]()

    def crowding(cell: Cell) -> tuple[int, ...]:
        return tuple(sum(counts[margin] for margin in _margins(cell, size)) for size in (1, 2, 3))

    while cells and len(episodes) < recipe.episodes:
        cell = min(cells, key=crowding)
        if not (told := draws.take(cell)):
            cells.remove(cell)
            continue
        task, app = catalog.get(told["id"]), cell[2]
        target = Target.of(task, recipe.mode, recipe.reward_version)
        if not counts[frozenset([(0, task.kind)])]:
            grader_of(target)  # refuses a kind of task that this reward cannot score
        if app != recipe.surface and (ceiling := ceiling_of(target, app)).reward < LEAST_CEILING:
            passed_over.append({"app": app, "task": task.id, "ceiling": ceiling.reward, "ceiling_cause": ceiling.cause})
            continue
        episodes.append(_frozen(task, told, app, recipe))
        counts.update(margin for size in (1, 2, 3) for margin in _margins(cell, size))
        progress()
    if len(episodes) < recipe.episodes:
        raise InvalidInput(
            f"{', '.join(recipe.splits)} can fill only {len(episodes)} of the {recipe.episodes} episodes; "
            "ask for fewer, or name more splits or apps"
        )
    head = {"name": recipe.name, "seed": recipe.seed, "quick": min(recipe.quick, recipe.episodes)}
    return Built(Evalset.parse(head | {"renderer": renderer_versions(), "episodes": episodes}), passed_over)


def _margins(cell: Cell, size: int) -> list[frozenset[tuple[int, str]]]:
    return [frozenset(part) for part in combinations(enumerate(cell), size)]


def _frozen(task: Task, told: Summary, app: str, recipe: Recipe) -> FrozenEpisode:
    return FrozenEpisode(
        app=app, surface=recipe.surface, task=task.id, digest=digest_of(task), mode=recipe.mode,
        max_steps=recipe.max_steps or default_steps(task), reward_version=recipe.reward_version,
        split=told["split"], kind=task.kind, difficulty=told["difficulty"],
    )  # fmt: skip


class _Draws:
    """Hands out each task once. When a kind and difficulty runs out, its tasks go to the other apps too."""

    def __init__(self, catalog: Catalog, recipe: Recipe) -> None:
        self._catalog, self._recipe = catalog, recipe
        self._streams = defaultdict[str, deque[Iterator[Summary]]](deque)  # by kind, one for each split
        self._met = defaultdict[tuple[str, str], list[Summary]](list)  # by kind and difficulty
        self._apps_of = dict[str, set[str]]()
        recipe.selection.check_tags(set().union(*map(catalog.tags, recipe.splits)))
        for split in recipe.splits:
            for kind, stream in self._streams_of(split).items():
                self._streams[kind].append(filter(recipe.selection.takes, stream))
        self.kinds = sorted(kind for kind in self._streams if recipe.selection.kind in (None, kind))

    def _streams_of(self, split: str) -> dict[str, Iterator[Summary]]:
        catalog, seed, tags = self._catalog, self._recipe.seed, self._recipe.selection.tags
        ids = catalog.ids(split, 0, catalog.count(split))
        order = sorted(range(len(ids)), key=lambda index: hashlib.sha256(f"{seed} {ids[index]}".encode()).digest())
        if catalog.is_made(split):  # all of one kind, and each made only when it is reached
            most = max(MOST_MADE, _MADE_FOR_AN_EPISODE * self._recipe.episodes)
            made = (catalog.summary_if(split, index, tags) for index in islice(order, most))
            return {catalog.summaries(split, 0, 1)[0]["kind"]: filter(None, made)}
        listed, by_kind = catalog.summaries(split), defaultdict[str, list[Summary]](list)
        for index in order:
            by_kind[listed[index]["kind"]].append(listed[index])
        return {kind: iter(summaries) for kind, summaries in by_kind.items()}

    def take(self, cell: Cell) -> Summary | None:
        kind, difficulty, app = cell
        met, streams = self._met[kind, difficulty], self._streams[kind]
        while streams and (not met or self._apps_of[met[-1]["id"]]):
            if not (told := next(streams[0], None)):
                streams.popleft()
                continue
            streams.rotate(-1)
            if told["id"] not in self._apps_of:
                self._apps_of[told["id"]] = set()
                self._met[kind, told["difficulty"]].append(told)
        free = (told for told in met if app not in self._apps_of[told["id"]])
        if chosen := min(free, key=lambda told: len(self._apps_of[told["id"]]), default=None):
            self._apps_of[chosen["id"]].add(app)
        return chosen
