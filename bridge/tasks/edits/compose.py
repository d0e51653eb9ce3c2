"""Gathers changes that do not disturb each other, and makes a start, a goal and an instruction of them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from bridge.design import Design
from bridge.tasks.edit import BACKGROUND, Edit
from bridge.tasks.edits import checks, naming
from bridge.tasks.edits.change import Change, Subject
from bridge.tasks.edits.footprints import Cells
from bridge.tasks.edits.kinds import CLASHES, LEAST_CHANGES, MATCH, PROPOSERS
from bridge.tasks.edits.scene import Depth, Scene
from bridge.tasks.generated.chance import Chance

_MOST_PROPOSALS = 10  # of one kind
_LEAST_CELLS, _LEAST_CELLS_BY_PICTURE = 60, 400  # a change that nobody points out must be larger
_BY_PICTURE = (
    "Change the design so that it matches the reference picture.",
    "The reference picture shows how the design should look. Find what differs, and change it to match.",
    "Make the design look like the reference picture.",
)
_OPENINGS = ("Make these changes:", "Please do the following:", "A few things need changing:", "The client asks:")


@dataclass(frozen=True)
class _Step:
    kind: str
    change: Change
    claims: frozenset[Depth]  # what it changes or speaks of
    area: Cells


class Composer:
    def __init__(self, source: Scene, chance: Chance, *, by_picture: bool = False) -> None:
        self._by_picture, self._may_be_few = by_picture, chance.odds(0.1)
        self._source, self._chance = source, chance
        self._steps: list[_Step] = []
        self._names: list[list[list[str]]] = []  # for each step and each of its subjects

    @property
    def kinds(self) -> tuple[str, ...]:
        return tuple(step.kind for step in self._steps)

    def gather(self, kinds: Iterable[str], count: int) -> None:
        for kind in kinds:
            least = [LEAST_CHANGES.get(one, 1) for one in self.kinds if not self._may_be_few]
            if len(self._steps) < max([count, *least]):
                self._add(kind)

    def _add(self, kind: str) -> None:
        """One change of this kind, if the design allows one beside those that it has."""
        if any({kind, other} in CLASHES for other in self.kinds):
            return
        for change in islice(PROPOSERS[kind](self._source, self._chance), _MOST_PROPOSALS):
            if self._by_picture and change.needs_words:
                continue
            self._source.grid.uris.update(change.assets)
            step = self._step(kind, change)
            if any(step.claims & other.claims or step.area & other.area for other in self._steps):
                continue
            steps = [*self._steps, step]
            if (names := self._names_in(steps)) and self._is_sound(steps):
                self._steps, self._names = steps, names
                return

    def finish(self) -> tuple[Design, Edit]:
        """The goal, and the edit that leads to it."""
        start, goal = self._scene(self._steps, ()), self._scene(self._steps, self._steps)
        own = self._source.canvas.assets
        brought = {name: uri for step in self._steps for name, uri in step.change.assets.items()}
        indexes = {depth: index for index, depth in enumerate(goal.elements)} | {BACKGROUND: BACKGROUND}
        edit = Edit(
            start=start.design().but(assets=own),
            instruction=self._chance.pick(_BY_PICTURE) if self._by_picture else self._instruction(),
            shows_goal=self._by_picture,
            leeway=tuple(
                one.but(element=indexes[depth]) for step in self._steps for depth, one in step.change.leeway.items()
            ),
            kinds=(MATCH,) if self._by_picture else self.kinds,
        )
        return goal.design().but(assets=own | brought), edit

    def _step(self, kind: str, change: Change) -> _Step:
        claims, area = {*change.goal, *change.start}, change.reserves
        touched = [*change.goal.values(), *change.start.values(), *map(self._source.elements.get, claims)]
        for element in filter(None, touched):
            area |= self._source.grid.footprint(element).near
        for subject in change.subjects:
            claims.update(_depths(subject))
        return _Step(kind, change, frozenset(claims), area)

    def _scene(self, steps: Sequence[_Step], done: Sequence[_Step]) -> Scene:
        patches = [step.change.goal if step in done else step.change.start for step in steps]
        background = next((step.change.background for step in done if step.change.background), None)
        return self._source.patched({at: one for patch in patches for at, one in patch.items()}, background)

    def _names_in(self, steps: Sequence[_Step]) -> list[list[list[str]]] | None:
        """The names that hold in the start, after the earlier steps, and after all the other steps."""
        start, found = self._scene(steps, ()), []
        for number, step in reversed(list(enumerate(steps))):
            subjects = step.change.subjects
            names = [_names_of(start, subject) for subject in subjects]
            if not all(names) or not all(start.is_plain_to_see(at) for one in subjects for at in _depths(one)):
                return None
            earlier, later = list(steps[:number]), list(steps[number + 1 :])
            for done in (earlier, later and earlier + later):
                if done and subjects:
                    scene = self._scene(steps, done)
                    still = [_names_of(scene, subject) for subject in subjects]
                    names = [[name for name in old if name in new] for old, new in zip(names, still, strict=True)]
            if not all(names):
                return None
            found.append(names)
        return found[::-1]

    def _is_sound(self, steps: Sequence[_Step]) -> bool:
        goal, last = self._scene(steps, steps), steps[-1]
        least = _LEAST_CELLS_BY_PICTURE if self._by_picture else _LEAST_CELLS
        if checks.changed_cells(self._scene(steps, steps[:-1]), goal) < least:
            return False
        return checks.stays_readable(self._source, goal, goal.grid.whole if last.change.background else last.area)

    def _instruction(self) -> str:
        sentences = []
        for step, names in zip(self._steps, self._names, strict=True):
            chosen = [self._chance.pick(options) for options in names]
            words = self._chance.pick(step.change.wordings).format(*chosen, **step.change.values)
            sentences.append(f"{words[0].upper()}{words[1:]} {step.change.note}".strip())
        if len(sentences) == 1:
            return sentences[0]
        numbered = self._chance.odds(0.5)
        listed = [f"{f'{number}.' if numbered else '-'} {words}" for number, words in enumerate(sentences, 1)]
        return "\n".join([self._chance.pick(_OPENINGS), *listed])


def _depths(subject: Subject) -> tuple[Depth, ...]:
    return subject if isinstance(subject, tuple) else (subject,)


def _names_of(scene: Scene, subject: Subject) -> list[str]:
    return naming.group_names(scene, subject) if isinstance(subject, tuple) else naming.names(scene, subject)
