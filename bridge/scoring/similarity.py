"""How alike two elements are. Each term is 1 for a perfect copy and falls with the error."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bridge.design import Raster, Shape, Text
from bridge.scoring import sprites
from bridge.scoring.features import Subject
from bridge.scoring.rubric import COLOR_HALF, Rubric
from bridge.scoring.sprites import Picture, Silhouette
from bridge.scoring.words import OPACITY_HALF, compare_words, inked, wording

_OUTLINE_HALF = 0.15  # the share of two silhouettes that only one covers
_OUTLINE_NOISE = 0.04
_COLOR_NOISE = 0.5  # delta E
_OTHER_CROP = 0.6
_FLATTENED = 0.5  # the most that pixels earn in place of text or a shape
_MIRRORED_TEXT, _MIRRORED_PICTURE = 180, 25  # degrees


@dataclass(frozen=True)
class Likeness:
    score: float
    terms: Mapping[str, float]  # at least content, geometry, position, size, angle and style

    @classmethod
    def of(cls, rubric: Rubric, **terms: float) -> Likeness:
        return cls(rubric.credit(terms["content"], terms["geometry"], terms["style"]), terms)

    @property
    def content(self) -> float:
        return self.terms["content"]


def compare(target: Subject, submitted: Subject, rubric: Rubric) -> Likeness | None:
    """None for elements that have nothing in common. Both must have ink."""
    kinds = {type(target.element), type(submitted.element)}
    if kinds == {Text}:
        return _texts(target, submitted, rubric)
    if not kinds & {Text, Shape}:
        return _pictures(target, submitted, rubric)
    content = _FLATTENED if submitted.uri else 1.0
    if Text in kinds:
        if kinds != {Text, Raster}:
            return None
        content *= wording(*(inked(getattr(subject.element, "text", "")) for subject in (target, submitted)))
    if not content or (wanted := target.silhouette) is None or (given := submitted.silhouette) is None:
        return None
    terms = _silhouettes(wanted, given, rubric)
    outline = terms.pop("outline")
    if kinds == {Shape}:
        content = (1 + outline) / 2 if rubric.version == 1 else outline
    elif Text in kinds:
        content *= outline
    else:  # a photo is not a rectangle of its mean colour
        content *= sprites.resemblance(
            sprites.difference(*(shape.sprite / shape.sprite[..., 3].max() for shape in (wanted, given)))
        )
    return Likeness.of(rubric, content=content, **terms)


def _texts(target: Subject, submitted: Subject, rubric: Rubric) -> Likeness | None:
    if not (found := compare_words(target.words, submitted.words, rubric)):
        return None
    (content, style), a, b = found, target.words.pose, submitted.words.pose
    place = rubric.geometry(a, b, a.turn_to(b, _MIRRORED_TEXT))
    return Likeness.of(rubric, content=content, **place, style=rubric.typography(style), **style)


def _pictures(target: Subject, submitted: Subject, rubric: Rubric) -> Likeness:
    opacity = rubric.closeness(target.opacity - submitted.opacity, OPACITY_HALF)

    def likeness(content: float, wanted: Picture, given: Picture) -> Likeness:
        place = rubric.geometry(wanted.pose, given.pose, wanted.pose.turn_to(given.pose, _MIRRORED_PICTURE))
        return Likeness.of(rubric, content=content, **place, style=opacity, opacity=opacity)

    options = [likeness(content, target.picture, given) for content, given in _fits(target.picture, submitted.picture)]
    if options[0].content < 0.99:  # cropped another way, or just to the canvas
        same_asset = sprites.resemblance(sprites.difference(target.whole_asset.shown, submitted.whole_asset.shown))
        options.append(likeness(_OTHER_CROP * same_asset, target.picture, submitted.picture))
        if same_asset > 0.5 and (target.overhangs or submitted.overhangs):
            wanted = target.picture_on_canvas
            options += [likeness(c, wanted, given) for c, given in _fits(wanted, submitted.picture_on_canvas)]
    return max(options, key=lambda option: option.score)


def _fits(target: Picture, submitted: Picture) -> list[tuple[float, Picture]]:
    """The orientations that fit best. There are several only if the picture is symmetric."""
    options = list(submitted.orientations())
    errors = [float(np.square(target.shown - option.shown).mean()) for option in options]
    return [
        (sprites.resemblance(sprites.difference(target.shown, option.shown)), option)
        for option, error in zip(options, errors, strict=True)
        if error <= 1.5 * min(errors) + 2e-5
    ]


def _silhouettes(target: Silhouette, submitted: Silhouette, rubric: Rubric) -> dict[str, float]:
    turn, angle = target.turn_to(submitted)
    a, b = target.cover * sprites.RING_AREAS, np.roll(submitted.cover, turn, axis=1) * sprites.RING_AREAS
    shared = np.minimum(a, b)
    mismatch = float(1 - shared.sum() / np.maximum(a, b).sum())
    weights = shared**2 / sprites.RING_AREAS + 1e-12 * a
    apart = target.lab - np.roll(submitted.lab, turn, axis=1)
    delta_e = float((np.sqrt(np.einsum("ijk,ijk->ij", apart, apart)) * weights).sum() / weights.sum())
    shade = rubric.closeness(max(0, delta_e - _COLOR_NOISE), COLOR_HALF)
    opacity = rubric.closeness(target.opacity - submitted.opacity, OPACITY_HALF)
    return {
        "outline": rubric.closeness(max(0, mismatch - _OUTLINE_NOISE), _OUTLINE_HALF),
        **rubric.geometry(target.pose, submitted.pose, angle),
        "style": shade * opacity,
        "color": shade,
        "opacity": opacity,
    }
