"""Finds each of the target's words among the submission's letters."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein
from scipy.spatial import cKDTree

from bridge.scoring.look.grid import Points
from bridge.scoring.look.lines import Lines
from bridge.scoring.look.tolerance import Tolerance

_NEAREST = 5
_SURE = 0.6  # the fit from which an exact word is taken before misspelt ones are considered
_ALIKE = 0.55  # the share of letters from which a word is a misspelling, wherever it stands
_ALIKE_IN_TWO = 0.75  # the same for one that was typed as two
_SAME_SPOT = 1.0  # ems: so close, any word stands in for the right one
_MOST_COMPARISONS = 250_000

_Candidate = tuple[float, int, range]  # the fit, the target's word, and the submission's letters


def pair_words(target: Lines, words: Sequence[range], submitted: Lines, tolerance: Tolerance) -> dict[int, range]:
    """By the word's place in `words`. No letter is used twice."""
    pairs: dict[int, range] = {}
    used = np.zeros(len(submitted.letters), bool)

    def take(candidates: list[_Candidate]) -> None:
        for _, word, span in sorted(candidates, key=lambda candidate: -candidate[0]):
            if word not in pairs and not used[span.start : span.stop].any():
                pairs[word], used[span.start : span.stop] = span, True

    exact = _rated(list(_exact(target, words, submitted)), target, words, submitted, tolerance)
    take([candidate for candidate in exact if candidate[0] >= _SURE])
    left = [word for word in range(len(words)) if word not in pairs]
    free = list(submitted.words([None if taken else 0 for taken in used.tolist()]))
    free += [range(a.start, b.stop) for a, b in pairwise(free) if a.stop == b.start]  # a space typed inside a word
    similar = list(_similar(target, words, left, submitted, free))
    take(exact + _rated(similar, target, words, submitted, tolerance))
    return pairs


def _middles(lines: Lines, spans: Sequence[range]) -> Points:
    ends = np.array([(span.start, span.stop - 1) for span in spans], np.intp).reshape(-1, 2)
    return np.asarray(lines.centres[ends].mean(axis=1))


def _nearest(points: Points, others: Points) -> list[list[int]]:
    if len(others) <= _NEAREST:
        return [list(range(len(others)))] * len(points)
    tree = cKDTree(others[:, None].view(float))
    return list(tree.query(points[:, None].view(float), k=_NEAREST)[1].tolist())


def _exact(target: Lines, words: Sequence[range], submitted: Lines) -> Iterator[_Candidate]:
    """The same letters, standing as a word or running on into the neighbours that they have in the target."""
    spellings = defaultdict[str, list[int]](list)
    for word, span in enumerate(words):
        spellings[target.folded[span.start : span.stop]].append(word)
    ours, theirs = target.folded, submitted.folded
    for spelling, same in spellings.items():
        beside = {(ours[words[word].start - 1], ours[words[word].stop]) for word in same}
        before, after = ({pair[side] for pair in beside} for side in (0, 1))
        spans, start = [], -1
        while (start := theirs.find(spelling, start + 1)) >= 0:
            stop = start + len(spelling)
            if (submitted.breaks[start] or theirs[start - 1] in before) and (
                submitted.breaks[stop] or theirs[stop] in after
            ):
                spans.append(range(start, stop))
        if spans:
            crowded = len(spans) > _NEAREST
            nearest = (
                _nearest(_middles(target, [words[word] for word in same]), _middles(submitted, spans))
                if crowded
                else [list(range(len(spans)))] * len(same)
            )
            yield from ((1.0, word, spans[one]) for word, near in zip(same, nearest, strict=True) for one in near)


def _similar(
    target: Lines, words: Sequence[range], left: Sequence[int], submitted: Lines, free: Sequence[range]
) -> Iterator[_Candidate]:
    if not (left and free):
        return
    wanted = [target.folded[words[word].start : words[word].stop] for word in left]
    typed = [submitted.folded[span.start : span.stop] for span in free]
    ours, theirs = _middles(target, [words[word] for word in left]), _middles(submitted, free)
    choices = _nearest(ours, theirs)
    if len(left) * len(free) <= _MOST_COMPARISONS:
        likest = process.cdist(wanted, typed, scorer=Levenshtein.normalized_similarity).argmax(axis=1).tolist()
        choices = [[*near, best] for near, best in zip(choices, likest, strict=True)]
    for place, (word, near) in enumerate(zip(left, choices, strict=True)):
        em = target[words[word]][0].em
        for one in dict.fromkeys(near):
            alike = Levenshtein.normalized_similarity(wanted[place], typed[one])
            if any(submitted.breaks[free[one].start + 1 : free[one].stop]):
                fits = alike >= _ALIKE_IN_TWO
            else:
                fits = alike >= _ALIKE or abs(ours[place] - theirs[one]) < _SAME_SPOT * em
            if fits:
                yield 0.05 + 0.7 * alike**2, word, free[one]


def _rated(
    candidates: list[_Candidate], target: Lines, words: Sequence[range], submitted: Lines, tolerance: Tolerance
) -> list[_Candidate]:
    """With place, size and neighbours taken into the fit."""
    if not candidates:
        return []
    wanted, spans = [words[word] for _, word, _ in candidates], [span for _, _, span in candidates]
    offsets = _middles(submitted, spans) - _middles(target, wanted)
    sizes = [submitted[b][0].em / target[a][0].em for a, b in zip(wanted, spans, strict=True)]
    fits = tolerance.near(offsets) * tolerance.size(np.log(sizes)) - 1e-4 * abs(offsets) / tolerance.grid.side
    ours, theirs = target.folded, submitted.folded
    rated = []
    for (alike, word, b), a, fit in zip(candidates, wanted, fits.tolist(), strict=True):
        before = ours[a.start - 1] == theirs[b.start - 1]
        rated.append((alike * fit * (0.8 + 0.1 * before + 0.1 * (ours[a.stop] == theirs[b.stop])), word, b))
    return rated
