"""A picture does not show where one text element ends and the next begins, so a submission may divide them its way."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from bridge.design import Design, Element, Line, Text, geometry, layout
from bridge.design.fonts import FontSet
from bridge.design.itemize import runs_of
from bridge.scoring.elementwise.words import inked

_MOST_LINES = 1000
_SAME_ANGLE = 0.5  # degrees


@dataclass(frozen=True, eq=False)
class _Piece:
    """One line of a text element."""

    index: int
    owner: Text
    line: layout.PlacedLine
    letters: str
    origin: tuple[float, float]  # of its baseline, on the canvas

    def goes_with(self, other: _Piece) -> bool:
        a, b = (
            (p.owner.flip_x, p.owner.flip_y, p.owner.stretch, p.owner.opacity, p.line.paragraph.rtl)
            for p in (self, other)
        )
        return a == b and abs(geometry.turn(self.owner.rotation - other.owner.rotation)) < _SAME_ANGLE


def regrouped(submission: Design, target: Design, fonts: FontSet) -> tuple[Design, list[int]]:
    """The same look with its text divided as the target's is, and each element's index in the submission.

    Only exact copy is regrouped, and an element is taken apart only if all its lines find a place.
    """
    wanted, given = _texts(target), _texts(submission)
    wanted, given = _unpaired(wanted, given), _unpaired(given, wanted)
    pieces = [piece for index, text in given.items() for piece in _pieces(index, text, fonts)] if wanted else []
    free, groups = pieces[:_MOST_LINES], []
    for index, text in wanted.items():
        if free and (group := _spell(_pieces(index, text, fonts), free, target.width / submission.width)):
            groups.append(group)
            free = [piece for piece in free if piece not in group]
    while True:
        used = {piece for group in groups for piece in group}
        left_over = {piece.index for piece in pieces if piece not in used}
        whole = [group for group in groups if not any(piece.index in left_over for piece in group)]
        if whole == groups:
            break
        groups = whole
    taken = {piece.index for piece in used}
    placed: list[tuple[int, Element]] = [pair for pair in enumerate(submission.elements) if pair[0] not in taken]
    # At the depth of its lowest piece, so that no piece comes out from under a cover.
    placed += [(min(piece.index for piece in group), _joined(group)) for group in groups]
    placed.sort(key=lambda pair: pair[0])
    return submission.but(elements=tuple(element for _, element in placed)), [index for index, _ in placed]


def _texts(design: Design) -> dict[int, Text]:
    return {index: element for index, element in enumerate(design.elements) if isinstance(element, Text)}


def _unpaired(texts: dict[int, Text], others: dict[int, Text]) -> dict[int, Text]:
    """Those whose copy the other design does not hold as often, element for element."""
    mine, theirs = (Counter(inked(text.text) for text in side.values()) for side in (texts, others))
    return {index: text for index, text in texts.items() if mine[inked(text.text)] > theirs[inked(text.text)]}


def _pieces(index: int, text: Text, fonts: FontSet) -> list[_Piece]:
    if text.clip:
        return []
    frame = geometry.placement(text).scale(text.stretch, 1)
    return [
        _Piece(index, text, line, inked(line.text), frame.transformPoint((line.x, line.baseline)))
        for line in layout.lay_out(text, fonts)
        if line.text.strip()
    ]


def _spell(lines: Sequence[_Piece], free: Sequence[_Piece], zoom: float) -> list[_Piece]:
    """Pieces that spell these lines, divided only where a line or a style ends. Empty if there are none."""
    group: list[_Piece] = []
    for wanted in lines:
        styles = [style for char, style in zip(wanted.line.text, wanted.line.styles, strict=True) if inked(char)]
        ends = {len(styles), *(i for i in range(1, len(styles)) if styles[i] != styles[i - 1])}
        done = 0
        while done < len(styles):
            fitting = [
                (math.dist(wanted.origin, [zoom * at for at in piece.origin]), place)
                for place, piece in enumerate(free)
                if piece.letters
                and wanted.letters.startswith(piece.letters, done)
                and done + len(piece.letters) in ends
                and piece not in group
                and (not group or piece.goes_with(group[0]))
            ]
            if not fitting:
                return []
            group.append(free[min(fitting)[1]])
            done += len(group[-1].letters)
    return group


def _joined(group: Sequence[_Piece]) -> Text:
    first = group[0]
    to_frame = geometry.placement(first.owner).inverse()
    words, styles, lines = "", [], []
    for piece in group:
        x, baseline = to_frame.transformPoint(piece.origin)
        lines.append(Line(start=len(words)).but(x=x, baseline=baseline))
        words += piece.line.text + "\n"
        styles += [*piece.line.styles, piece.line.tallest]
    direction = "rtl" if first.line.paragraph.rtl else "ltr"
    return first.owner.but(runs=runs_of(words[:-1], styles[:-1]), lines=tuple(lines), direction=direction)
