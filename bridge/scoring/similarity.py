"""How alike two elements are. Each term is 1 for a perfect copy and falls smoothly with the error."""

from __future__ import annotations

import math
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from rapidfuzz.distance import Levenshtein

from bridge.design import Raster, Run, Shape, Text, color, geometry
from bridge.design.fonts import Face
from bridge.scoring.features import Floats, Picture, Pose, Silhouette, Subject, Words

# The error at which each term is one half.
_POSITION = 0.04  # of the canvas's diagonal
_SIZE = 0.3  # natural log of the ratio
_ANGLE = 15  # degrees
_COLOR = 15  # CIE76 delta E
_OPACITY = 0.2
_FONT_SIZE = 0.15  # natural log of the ratio
_WEIGHT = 200
_LETTER_SPACING = 0.08  # em
_LETTER_PLACE = 1.0  # em
_OUTLINE = 0.15  # the share of two silhouettes that only one covers

_SIZE_FLOOR = 0.01  # of the diagonal; added to both sizes, so that a hairline's thickness is not judged as a ratio
_OTHER_CROP = 0.6
_OTHER_KIND = 0.5  # the most that pixels earn in place of text or a shape
_TYPOGRAPHY = {
    "font": 0.2,
    "font_size": 0.2,
    "color": 0.2,
    "opacity": 0.1,
    "emphasis": 0.15,
    "spacing": 0.05,
    "lines": 0.1,
}


@dataclass(frozen=True)
class Likeness:
    content: float
    geometry: dict[str, float]
    style: dict[str, float]
    style_score: float

    @property
    def score(self) -> float:
        return self.content * (0.6 * math.prod(self.geometry.values()) + 0.4 * self.style_score)

    @property
    def terms(self) -> dict[str, float]:
        return {"content": self.content, **self.geometry, **self.style}


def closeness(error: float, half: float) -> float:
    return 1 / (1 + (error / half) ** 2)


@lru_cache(maxsize=4096)
def color_closeness(first: str, second: str) -> float:
    return closeness(
        float(np.linalg.norm(np.subtract(*color.to_lab([color.to_rgba(c)[:3] for c in (first, second)])))), _COLOR
    )


def compare(target: Subject, submitted: Subject, diagonal: float) -> Likeness | None:
    """None for elements that have nothing in common."""
    kinds = {type(target.element), type(submitted.element)}
    if kinds == {Text}:
        return _texts(target.words, submitted.words, diagonal)
    if not kinds & {Text, Shape}:
        return _pictures(target.picture, submitted.picture, diagonal)
    content = 1.0 if kinds == {Shape} else _OTHER_KIND
    if Text in kinds:
        if kinds != {Text, Raster}:
            return None
        content *= _wording(*(" ".join(getattr(s.element, "text", "").split()) for s in (target, submitted)))
    if not content or target.silhouette is None or submitted.silhouette is None:
        return None
    likeness = _silhouettes(target.silhouette, submitted.silhouette, diagonal)
    if kinds != {Shape} and Text not in kinds:  # a photo is not a rectangle of some colour
        content *= likeness.style["color"]
    return replace(likeness, content=likeness.content * content)


def _geometry(target: Pose, submitted: Pose, diagonal: float, angle_error: float | None = None) -> dict[str, float]:
    floor = _SIZE_FLOOR * diagonal
    stretch = (
        math.log((a + floor) / (b + floor))
        for a, b in ((target.width, submitted.width), (target.height, submitted.height))
    )
    if angle_error is None:
        angle_error = geometry.turn(target.angle - submitted.angle) if target.mirrored == submitted.mirrored else 180
    return {
        "position": closeness(math.hypot(target.x - submitted.x, target.y - submitted.y), _POSITION * diagonal),
        "size": closeness(math.hypot(*stretch), _SIZE),
        "angle": closeness(angle_error, _ANGLE),
    }


def _wording(target: str, submitted: str) -> float:
    """Unrelated strings share about a third of their characters, which earns nothing. Case is half an error."""
    target, submitted = (unicodedata.normalize("NFC", text) for text in (target, submitted))
    exact = Levenshtein.normalized_similarity(target, submitted)
    folded = Levenshtein.normalized_similarity(target.casefold(), submitted.casefold())
    return max(0.0, ((exact + folded) / 2 - 1 / 3) * 1.5) if target and submitted else 0.0


def _texts(target: Words, submitted: Words, diagonal: float) -> Likeness | None:
    # Spaces are judged by where they put the letters, since a line break may or may not stand for one.
    wanted, given = ([letter for letter in words.letters if letter] for words in (target, submitted))
    wanted_text, given_text = target.text.replace(" ", ""), submitted.text.replace(" ", "")
    if not (content := _wording(wanted_text, given_text)):
        return None
    pairs = [
        (wanted[step.src_start + i], given[step.dest_start + i])
        for step in Levenshtein.opcodes(wanted_text, given_text)
        if step.tag in ("equal", "replace")
        for i in range(min(step.src_end - step.src_start, step.dest_end - step.dest_start))
    ]
    if not pairs:
        return None
    style = dict.fromkeys(_TYPOGRAPHY, 0.0)
    for (a, a_face, b, b_face), count in Counter((a.style, a.face, b.style, b.face) for a, b in pairs).items():
        for name, value in _letter_terms(a, a_face, target, b, b_face, submitted).items():
            style[name] += value * count / len(pairs)
    style["lines"] = sum(closeness(math.hypot(a.x - b.x, a.y - b.y), _LETTER_PLACE) for a, b in pairs) / len(pairs)
    overall = sum(style[name] * weight for name, weight in _TYPOGRAPHY.items())
    return Likeness(content, _geometry(target.pose, submitted.pose, diagonal), style, overall)


def _letter_terms(a: Run, a_face: Face, target: Words, b: Run, b_face: Face, submitted: Words) -> dict[str, float]:
    same_marks = (a_face.italic, a.underline, a.strike) == (b_face.italic, b.underline, b.strike)
    return {
        "font": float(a_face.family == b_face.family),
        "font_size": closeness(math.log(a.size * target.scale / (b.size * submitted.scale)), _FONT_SIZE),
        "color": color_closeness(a.color, b.color),
        "opacity": closeness(
            color.alpha_of(a.color) * target.opacity - color.alpha_of(b.color) * submitted.opacity, _OPACITY
        ),
        "emphasis": closeness(a_face.weight - b_face.weight, _WEIGHT) * (1 if same_marks else 0.3),
        "spacing": closeness(a.letter_spacing / a.size - b.letter_spacing / b.size, _LETTER_SPACING),
    }


def picture_closeness(first: Floats, second: Floats) -> float:
    """The difference is measured against how much the pictures themselves vary, so two blue skies still differ."""
    variation = math.sqrt((first.var(axis=(0, 1)).mean() + second.var(axis=(0, 1)).mean()) / 2) + 0.03
    return math.exp(-((math.sqrt(np.square(first - second).mean()) / variation / 0.6) ** 3))


def _orientations(picture: Picture) -> Iterator[Picture]:
    """The same look told with the picture's pixels flipped or turned, and the box set to undo that."""
    pose, shown, whole = picture.pose, picture.shown, picture.whole
    for _ in range(4):
        yield Picture(pose, shown, whole, picture.opacity)
        yield Picture(replace(pose, mirrored=not pose.mirrored), shown[:, ::-1], whole[:, ::-1], picture.opacity)
        angle = pose.angle + (-90 if pose.mirrored else 90)
        pose = replace(pose, width=pose.height, height=pose.width, angle=angle)
        shown, whole = np.rot90(shown), np.rot90(whole)


def _pictures(target: Picture, submitted: Picture, diagonal: float) -> Likeness | None:
    if (
        np.abs(target.whole.mean((0, 1)) - submitted.whole.mean((0, 1))).max()
        > 0.3
        < np.abs(target.shown.mean((0, 1)) - submitted.shown.mean((0, 1))).max()
    ):
        return None
    opacity = closeness(target.opacity - submitted.opacity, _OPACITY)
    same_asset = picture_closeness(target.whole, submitted.whole)
    options = []
    for index, option in enumerate(_orientations(submitted)):
        content = max(picture_closeness(target.shown, option.shown), _OTHER_CROP * same_asset * (index == 0))
        options.append(Likeness(content, _geometry(target.pose, option.pose, diagonal), {"opacity": opacity}, opacity))
    return max(options, key=lambda likeness: likeness.score)


def _silhouettes(target: Silhouette, submitted: Silhouette, diagonal: float) -> Likeness:
    a, b = target.sprite[..., 3] / target.opacity, submitted.sprite[..., 3] / submitted.opacity
    shared = np.minimum(a, b)
    outline = closeness(1 - shared.sum() / np.maximum(a, b).sum(), _OUTLINE)
    weights = shared**2 + 1e-12 * a
    shade = closeness(float(np.average(np.linalg.norm(target.lab - submitted.lab, axis=-1), weights=weights)), _COLOR)
    opacity = closeness(target.opacity - submitted.opacity, _OPACITY)
    # A square or a disc has no long axis; a turned square shows in the outline instead.
    oblong = min(1 - pose.height / pose.width for pose in (target.pose, submitted.pose))
    turned = geometry.turn(2 * (target.pose.angle - submitted.pose.angle)) / 2 * min(1, 3 * oblong)
    return Likeness(
        0.5 + 0.5 * outline,
        _geometry(target.pose, submitted.pose, diagonal, turned),
        {"color": shade, "opacity": opacity},
        shade * opacity,
    )
