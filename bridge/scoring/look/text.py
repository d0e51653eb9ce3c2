"""Judges the target's words: their spelling, place and style."""

from __future__ import annotations

import cmath
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from rapidfuzz.distance import Levenshtein

from bridge.protocol.grade import Wording
from bridge.scoring.look import verdict
from bridge.scoring.look.drift import Drift, Sighting
from bridge.scoring.look.grid import Floats, Points, apart, ramp
from bridge.scoring.look.letters import Letter, first_twins, read_letters
from bridge.scoring.look.lines import Lines, spelled
from bridge.scoring.look.pairing import pair_words
from bridge.scoring.look.scene import Scene
from bridge.scoring.look.tolerance import Tolerance, falloff, unexplained
from bridge.scoring.look.typefaces import unlikeness
from bridge.scoring.look.verdict import Phrase, Thing, Verdict

WEIGHT = 1.45  # of text, against a picture of the same area
_NUMBER_WEIGHT = 3  # of a word with a digit, within its text
_TYPO, _WRONG_NUMBER, _WRONG_WORD = 0.7, 0.15, 0.15  # the most that each earns, and the least for the last
_WRONG_CASE = 0.35  # of a wrong letter
_OTHER_FONT = 0.29  # the most that it costs
_MIRRORED = 0.3
_WIDTH = 0.3, 0.5  # natural log of the ratio
_REWRAPPED = 0.8  # the least left to a word that is out of place in a text that is not


def area_of(letters: Sequence[Letter]) -> float:
    """What the letters take up on the grid, as far as they show."""
    return sum(min(abs(one.end - one.start), 5 * one.ink * abs(one.along)) * one.em * one.seen for one in letters)


@dataclass(frozen=True)
class Word:
    """One of the target's words beside the letters that stand for it."""

    wanted: list[Letter]
    typed: list[Letter]
    spelling: float = 0
    pairs: Sequence[tuple[Letter, Letter]] = ()

    @classmethod
    def of(cls, wanted: list[Letter], typed: list[Letter]) -> Word:
        ours, theirs = ("".join(letter.char for letter in letters) for letters in (wanted, typed))
        if ours == theirs:
            return cls(wanted, typed, 1, list(zip(wanted, typed, strict=True)))
        pairs, wrong, typo = list[tuple[Letter, Letter]](), 0.0, False
        for step in Levenshtein.opcodes(*("".join(char.lower()[0] for char in text) for text in (ours, theirs))):
            old, new = wanted[step.src_start : step.src_end], typed[step.dest_start : step.dest_end]
            pairs += zip(old, new, strict=False)
            if step.tag == "equal":
                wrong += _WRONG_CASE * sum(a.ink * a.seen for a, b in zip(old, new, strict=True) if a.char != b.char)
            else:
                wrong += sum(letter.ink * letter.seen for letter in old or new)
                typo |= any(letter.char.isalnum() and letter.seen > 0.5 for letter in (*old, *new))
        right = max(0.0, 1 - wrong / sum(letter.ink * letter.seen for letter in wanted))
        spelling = _WRONG_WORD + ((_TYPO if typo else 1) - _WRONG_WORD) * right
        if _number(wanted) != _number(typed) and (typo or right < 0.995):
            spelling = min(spelling, _WRONG_NUMBER)
        return cls(wanted, typed, spelling, pairs)

    @cached_property
    def point(self) -> complex:
        return sum(a.centre for a, _ in self.pairs) / len(self.pairs)

    @cached_property
    def offset(self) -> complex:
        return sum(b.centre - a.centre for a, b in self.pairs) / len(self.pairs)

    @property
    def widening(self) -> float:
        """The log of how much wider it is set than its size accounts for."""
        (a, b), (y, z) = self.pairs[0], self.pairs[-1]
        return math.log((abs(z.end - b.start) / b.em + 0.5) / (abs(y.end - a.start) / a.em + 0.5))


def _number(letters: Sequence[Letter]) -> str:
    """From the first digit to the last."""
    digits = [place for place, letter in enumerate(letters) if letter.char.isdigit()]
    return "".join(letter.char.lower() for letter in letters[digits[0] : digits[-1] + 1]) if digits else ""


class TargetText:
    def __init__(self, scene: Scene) -> None:
        self.letters, self._hidden = read_letters(scene)
        self._lines = Lines(self.letters)
        self._words = list(self._lines.words([letter and letter.layer for letter in self._lines.letters]))
        by_element = defaultdict[int, list[int]](list)
        for place, span in enumerate(self._words):
            by_element[self._lines[span][0].layer.index].append(place)
        self.things: dict[Thing, tuple[list[int], Floats]] = {}  # with their words, and each word's weight
        for index, places in sorted(by_element.items()):
            words = [self._lines[self._words[place]] for place in places]
            letters = [letter for word in words for letter in word]
            centres, em = np.array([letter.centre for letter in letters]), max(letter.em for letter in letters)
            contrast = float(np.mean([letter.contrast for letter in letters]))
            weight = WEIGHT * verdict.weight_of(area_of(letters) / scene.grid.area * min(1, 0.3 + contrast / 50))
            label = spelled(letters)
            thing = Thing(
                index,
                "text",
                label[:60],
                f"the text {verdict.quoted(label)}",
                scene.grid.box(centres, 0.55 * em),
                weight,
            )
            weights = [(area_of(word) + 1e-9) * (_NUMBER_WEIGHT if _number(word) else 1) for word in words]
            self.things[thing] = places, np.array(weights)

    def find_in(self, scene: Scene, tolerance: Tolerance) -> FoundText:
        letters, _ = read_letters(scene)
        # Letters that the target hides are not asked for, and do not cost where their cover is missing.
        spare = (
            (first_twins(letters, self._hidden) >= 0) & (first_twins(letters, self.letters) < 0)
            if self._hidden
            else None
        )
        lines = Lines(letters if spare is None else [letters[place] for place in np.flatnonzero(~spare)])
        pairs = pair_words(self._lines, self._words, lines, tolerance)
        words = [
            Word.of(self._lines[span], lines[pairs[place]]) if place in pairs else Word(self._lines[span], [])
            for place, span in enumerate(self._words)
        ]
        words = [word if word.pairs else Word(word.wanted, []) for word in words]
        used = {letter for word in words for letter in word.typed}
        stray = [letter for letter in lines.letters if letter and letter not in used]
        found = {
            thing: ([words[place] for place in places], weights) for thing, (places, weights) in self.things.items()
        }
        return FoundText(found, stray)


@dataclass(frozen=True)
class FoundText:
    words: dict[Thing, tuple[list[Word], Floats]]
    stray: list[Letter]

    def sightings(self) -> Iterator[Sighting]:
        for thing, (words, weights) in self.words.items():
            for word, share in zip(words, (thing.say * weights / weights.sum()).tolist(), strict=True):
                if word.pairs:
                    yield Sighting(word.point, word.offset, math.log(word.pairs[0][1].em / word.pairs[0][0].em), share)

    def wordings(self) -> Iterator[Wording]:
        for words, _ in self.words.values():
            wanted, typed = (
                [one for word in words for one in word.wanted],
                [one for word in words for one in word.typed],
            )
            yield Wording(target=spelled(wanted), submitted=spelled(typed))

    def verdicts(self, tolerance: Tolerance, drift: Drift) -> Iterator[Verdict]:
        for thing, (words, weights) in self.words.items():
            found = any(word.pairs for word in words)
            yield _judged(thing, words, weights, tolerance, drift) if found else Verdict.missing(thing)


def _judged(thing: Thing, words: list[Word], word_weights: Floats, tolerance: Tolerance, drift: Drift) -> Verdict:
    """Each pair of letters is a part, and so is each missing word."""
    found = [word for word in words if word.pairs]
    is_found = np.array([bool(word.pairs) for word in words])
    pairs = [pair for word in found for pair in word.pairs]
    word_of = np.repeat(np.arange(len(found)), [len(word.pairs) for word in found])
    inks = np.array([a.ink * a.seen for a, _ in pairs])
    weights = inks / np.bincount(word_of, inks)[word_of] * word_weights[is_found][word_of]

    points = np.array([word.point for word in found])
    offsets: Points = points + [word.offset for word in found] - drift.apply(points)
    sizes = np.log([b.em / a.em / drift.scale for a, b in pairs])
    widths = np.array([word.widening for word in found])[word_of]
    # A text in another size or font moves its own words, which is no further mistake.
    down, across = (math.expm1(np.average(logs, weights=weights)) for logs in (sizes, sizes + widths))
    within = points - np.average(points, weights=word_weights[is_found])
    whole = complex(np.average(offsets, weights=word_weights[is_found]))
    strayed = offsets - whole - (across * within.real + 1j * down * within.imag)
    extent = complex(*thing.box[2:]) * tolerance.grid.scale
    whole = unexplained(whole, complex(across * extent.real, down * extent.imag))
    own, as_one = tolerance.near(offsets), tolerance.near(np.array([whole]))
    rewrap = (_REWRAPPED + (1 - _REWRAPPED) * tolerance.near(strayed)) * falloff(abs(strayed / extent), (0.5, 0), 0.8)
    in_block = as_one * rewrap > own
    angles = np.degrees([cmath.phase(b.down / a.down) for a, b in pairs])
    mirrored = np.array([((a.down / a.along).imag > 0) != ((b.down / b.along).imag > 0) for a, b in pairs])
    wanted_rgb, rgb = (np.array([pair[side].rgb for pair in pairs]) for side in (0, 1))
    terms = {
        "content": np.array([word.spelling for word in found])[word_of],
        "position": np.where(in_block, as_one, own)[word_of],
        "lines": np.where(in_block, rewrap, 1)[word_of],
        "size": tolerance.size(sizes),
        "spacing": falloff(widths, _WIDTH, 0.03),
        "angle": tolerance.angle(angles) * np.where(mirrored, _MIRRORED, 1),
        "font": 1 - _OTHER_FONT * ramp([unlikeness(a.face, b.face, a.char) for a, b in pairs], 0.01, 0.7),
        "color": tolerance.color(apart(wanted_rgb, rgb)),
        "visibility": ramp([b.seen / a.seen for a, b in pairs], 0.1, 0.95),
    }

    def worst(name: str) -> int:
        return int(((1 - terms[name]) * weights).argmax())

    def misspelt() -> str:
        wrong = [word for word in found if word.spelling < 1]
        typed, wanted = (" ".join(spelled(getattr(word, side)) for word in wrong) for side in ("typed", "wanted"))
        return f"{{}} has {verdict.quoted(typed)} for {verdict.quoted(wanted)}"

    def font() -> str:
        wanted, typed = (letter.face for letter in pairs[worst("font")])
        names = [
            one.family if wanted.family != typed.family else f"weight {one.weight}{' italic' * one.italic}"
            for one in (typed, wanted)
        ]
        return "{} is in " + ", not ".join(names)

    def position() -> str:
        word = word_of[worst("position")]
        return "{} is " + verdict.moved(whole if in_block[word] else complex(offsets[word]), tolerance.grid)

    phrases: dict[str, Phrase] = {
        "words": lambda: "{} lacks " + verdict.quoted(" ".join(spelled(one.wanted) for one in words if not one.pairs)),
        "content": misspelt,
        "position": position,
        "lines": "{} has its lines broken or aligned in another way",
        "size": lambda: "{} is " + verdict.resized(sizes[worst("size")]),
        "spacing": lambda: "{} is set " + verdict.resized(widths[worst("spacing")], "wide", "narrow"),
        "angle": lambda: "{} is " + ("mirrored" if mirrored.any() else verdict.turned(angles[worst("angle")])),
        "font": font,
        "color": lambda: "{} " + verdict.recolored(rgb[worst("color")], wanted_rgb[worst("color")]),
        "visibility": "{} is partly hidden or too faint",
    }
    lacking = word_weights[~is_found].sum()
    parts = {name: np.append(term, 1) for name, term in terms.items()} | {"words": np.append(np.ones(len(pairs)), 0)}
    submitted = Counter(b.layer.index for _, b in pairs).most_common(1)[0][0]
    return Verdict.of(thing, np.append(weights, lacking), parts, phrases, submitted)
