"""Compares the start of an edit with its goal: which elements are the same one, and what has changed in each."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
from scipy.optimize import linear_sum_assignment

from bridge.apps.gui_expert.text_changes import Restyling, Retyping, restylings, retyping
from bridge.design import Design, Element, Image, Raster, Shape, Text, color, geometry
from bridge.design.model import Crop

STYLE_FIELDS = frozenset({"font", "size", "weight", "italic", "color", "letter_spacing", "underline", "strike", "rise"})
BOX_FIELDS = frozenset({"x", "y", "width", "height"})
_SAME = 1e-3
_UNRELATED = 6.0  # a pair that costs as much is one element removed and another added


@dataclass(frozen=True)
class Change:
    """One element, before and after.

    `fields` names what differs, by the model's own names: those of the element ("x", "width", "rotation", "opacity",
    "fill", "stroke", "crop", "align" and so on) and of its runs (`STYLE_FIELDS`). "words" stands for the runs' text,
    and "picture" for what the asset shows.
    """

    old: Element
    new: Element
    fields: frozenset[str]
    retyping: Retyping | None = None
    restylings: tuple[Restyling, ...] = ()


@dataclass(frozen=True)
class Difference:
    background: str | None  # the new colour, as it shows
    removed: tuple[int, ...]  # indices in the start
    kept: Mapping[int, int]  # from an index in the goal to that in the start
    changed: Mapping[int, Change]  # by index in the goal, as are all below
    duplicated: Mapping[int, int]  # from a new element to a kept or earlier one that it is best copied from
    added: tuple[int, ...]
    restacked: tuple[int, ...]  # the fewest kept elements that must move for all to be in order


def compare(start: Design, goal: Design) -> Difference:
    def change(old: Element, new: Element) -> Change:
        return change_between(old, new, start.assets, goal.assets)

    kept = _pairs(start, goal)
    changes = {new: change(start.elements[old], goal.elements[new]) for new, old in kept.items()}
    duplicated, added, sources = {}, [], list(kept)
    for index, element in enumerate(goal.elements):
        if index not in kept:
            if (source := best_source(element, goal, sources)) is None:
                added.append(index)
            else:
                duplicated[index] = source
            sources.append(index)
    background = color.over(goal.background)
    return Difference(
        background=background if background != color.over(start.background) else None,
        removed=tuple(index for index in range(len(start.elements)) if index not in kept.values()),
        kept=kept,
        changed={index: found for index, found in changes.items() if found.fields},
        duplicated=duplicated,
        added=tuple(added),
        restacked=_out_of_order(kept),
    )


def change_between(old: Element, new: Element, old_uris: Mapping[str, str], new_uris: Mapping[str, str]) -> Change:
    """For two elements of one type."""
    names = type(new).model_fields.keys() - {"runs", "asset", "reason", "text"}
    fields = {name for name in names if _differs(name, getattr(old, name), getattr(new, name))}
    if isinstance(old, Text) and isinstance(new, Text):
        typed = retyping(old, new)
        spans = restylings(old, new, typed)
        fields |= {name for name in STYLE_FIELDS for span in spans if span.changes(name)}
        return Change(old, new, frozenset(fields | ({"words"} if typed else set())), typed, spans)
    if isinstance(old, Image | Raster) and isinstance(new, Image | Raster):
        fields |= {"picture"} if old_uris[old.asset] != new_uris[new.asset] else set()
    return Change(old, new, frozenset(fields))


def best_source(element: Element, design: Design, among: Sequence[int]) -> int | None:
    """The element that is most like this one but for its place, if a copy of any is a good beginning."""
    costs = {}
    for index in among:
        if _same_kind(source := design.elements[index], element):
            fields = change_between(source, element, design.assets, design.assets).fields - BOX_FIELDS - {"lines"}
            if len(fields) <= 2 and not fields & {"picture", "crop", "clip", "font"}:
                costs[index] = len(fields), (source.width, source.height) != (element.width, element.height), -index
    return min(costs, key=costs.__getitem__, default=None)


def _differs(name: str, old: object, new: object) -> bool:
    if name == "crop":
        return (old or Crop()) != (new or Crop())
    if isinstance(old, int | float) and isinstance(new, int | float):
        return abs(geometry.turn(old - new) if name == "rotation" else old - new) > _SAME
    return old != new


def _same_kind(old: Element, new: Element) -> bool:
    if isinstance(old, Shape) and isinstance(new, Shape):
        return (old.shape, old.path) == (new.shape, new.path)
    return old.type == new.type


def _pairs(start: Design, goal: Design) -> dict[int, int]:
    """Untouched elements pair off first, in their order. The rest pair so that the least has to change."""
    olds, news = (
        [(each, design.assets.get(getattr(each, "asset", ""))) for each in design.elements] for design in (start, goal)
    )
    blocks = SequenceMatcher(None, olds, news, autojunk=False).get_matching_blocks()
    pairs = {new + step: old + step for old, new, size in blocks for step in range(size)}
    left = sorted(set(range(len(olds))) - set(pairs.values()))
    right = [index for index in range(len(news)) if index not in pairs]
    costs = np.array([[_cost(start, old, goal, new) for new in right] for old in left]).reshape(len(left), len(right))
    for row, column in zip(*linear_sum_assignment(costs), strict=True):
        if costs[row, column] < _UNRELATED:
            pairs[right[column]] = left[row]
    return dict(sorted(pairs.items()))


def _cost(start: Design, old_index: int, goal: Design, new_index: int) -> float:
    old, new = start.elements[old_index], goal.elements[new_index]
    if not _same_kind(old, new):
        return _UNRELATED
    fields = change_between(old, new, start.assets, goal.assets).fields
    cost: float = len(fields - BOX_FIELDS - {"lines"}) + bool(fields & {"x", "y"}) + bool(fields & {"width", "height"})
    away = math.dist((old.x, old.y), (new.x, new.y)) / math.hypot(goal.width, goal.height)
    if isinstance(old, Text) and isinstance(new, Text) and _share_words(old, new):
        cost = min(cost, _UNRELATED - 2)  # it is the same text, whatever was done to it
    return min(_UNRELATED, cost + ("words" in fields) + ("picture" in fields) + min(away, 1) / 2)


def _share_words(old: Text, new: Text) -> bool:
    return SequenceMatcher(None, old.text.split(), new.text.split()).quick_ratio() > 0.6


def _out_of_order(kept: Mapping[int, int]) -> tuple[int, ...]:
    """All but a longest run whose order the start and the goal share."""
    runs: list[tuple[int, ...]] = []
    for index in kept:
        runs.append((*max((run for run in runs if kept[run[-1]] < kept[index]), key=len, default=()), index))
    longest = max(runs, key=len, default=())
    return tuple(index for index in kept if index not in longest)
