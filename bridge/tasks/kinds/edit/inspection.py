"""What a design shows of a goal: marks for each of the goal's things, what else is there, and its pixels."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from bridge.design import Design, render
from bridge.design.fonts import FontSet
from bridge.scoring.audit import audit
from bridge.scoring.look.grid import Floats, Grid, lab
from bridge.scoring.look.reward import LookScorer
from bridge.scoring.look.tally import Findings
from bridge.scoring.look.verdict import Verdict
from bridge.tasks.kinds.edit.text_marks import ChangedText, Marks, plain_marks

Key = tuple[int, int]
"""A thing's element, and its number among that element's things: a text's underlines come after it."""


def colors_of(designs: Sequence[Design], grid: Grid, fonts: FontSet) -> Floats:
    """The first design on the grid, with the elements of any others over it."""
    size = grid.width, grid.height
    pixels = render.render(designs[0], size, fonts).astype("f")
    for design in designs[1:]:
        for element in design.elements:
            over = render.sprite(element, design.assets, fonts, grid.view(design), size)
            pixels = over + pixels * (1 - over[..., 3:] / 255)
    return lab(pixels)


@dataclass(frozen=True)
class Inspection:
    findings: Findings
    verdicts: dict[Key, Verdict]
    marks: dict[Key, Marks]
    designs: Sequence[Design]

    @classmethod
    def of(cls, scorer: LookScorer, designs: Sequence[Design], texts: Mapping[int, ChangedText]) -> Inspection:
        findings, counts = scorer.findings(designs, forgive_drift=False), Counter[int]()
        contrasts = cache(lambda: audit(designs[0], findings.scene.fonts).runs)
        verdicts, marks = dict[Key, Verdict](), dict[Key, Marks]()
        for verdict in findings.verdicts:
            if (index := verdict.thing.index) < 0:
                continue
            verdicts[key := (index, counts[index])] = verdict
            counts[index] += 1
            if verdict.thing not in findings.text.words:
                marks[key] = {"look": verdict.credit}
            elif index in texts:
                words, _ = findings.text.words[verdict.thing]
                pairs, typed = [pair for one in words for pair in one.pairs], [a for one in words for a in one.typed]
                marks[key] = texts[index].marks(verdict, pairs, typed, contrasts)
            else:
                marks[key] = plain_marks(verdict)
        return cls(findings, verdicts, marks, designs)

    @cached_property
    def colors(self) -> Floats:
        scene = self.findings.scene
        return colors_of(self.designs, scene.grid, scene.fonts)
