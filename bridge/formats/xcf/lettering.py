"""Reads a text layer: from its settings, and from its pixels too once it has been transformed."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

import numpy as np
import skia
from fontTools.misc.transform import Transform

from bridge.design import Text, assets, geometry, paths, render
from bridge.formats.context import NeedsPixels
from bridge.formats.xcf import registration
from bridge.formats.xcf.layers import Layer
from bridge.formats.xcf.merged.search import Search
from bridge.formats.xcf.registration import Ink, Template
from bridge.formats.xcf.typeset import Typeset

_WRONG_LEVELS, _FAINT_LEVELS, _TINTED_LEVELS = 48, 4, 8.0
_SLACKS = (0, -1, 1, -3, 3, -8, 8)
_PAINTED = "text that was painted on, filtered or distorted"


def read_text(typeset: Typeset, layer: Layer) -> Text | None:
    """In the layer's own pixels."""
    if typeset.settings.beyond_design:
        raise NeedsPixels(typeset.settings.beyond_design)
    lacking = (run.font for run in typeset.settings.runs if run.text.strip() and not typeset.fonts.has(run.font))
    if (font := next(lacking, None)) and layer.pixels()[..., 3].any():
        raise NeedsPixels(f"text in the font {font!r}, which is not available")
    if not (layer.text_modified or typeset.settings.box):
        return _in_box(typeset, Transform())
    ink = Ink(registration.premultiplied(layer.pixels()))
    if not layer.text_modified:
        return _in_box(_wrapped_as_shown(typeset, ink), Transform())
    return _transformed(typeset, ink) if ink.area else None


def _wrapped_as_shown(typeset: Typeset, ink: Ink) -> Typeset:
    """A word that barely fits may wrap either way, depending on Pango's version."""
    for slack in _SLACKS:
        other = Typeset(typeset.settings, typeset.fonts, slack) if slack else typeset
        differs = [line.start for line in other.lines] != [line.start for line in typeset.lines]
        if (differs or not slack) and _shows(other.draw, ink, 1):
            return other
    text = typeset.settings.text
    if any(
        text[line.start - 1 : line.start + 1].isalnum() for line in typeset.lines if line.start > line.paragraph_start
    ):
        raise NeedsPixels("words that are hyphenated to fit their box")
    return typeset  # it was drawn with a font that is not ours


def _shows(draw: registration.Draw, ink: Ink, zoom: float, opacity: float = 1) -> bool:
    factor = max(2, ink.factor_for(20_000), round(1.5 * zoom))
    wrong, tint = registration.misfit(draw, ink, factor, max(_FAINT_LEVELS, round(_WRONG_LEVELS * opacity)))
    return bool(tint < _TINTED_LEVELS and wrong.sum() <= 0.002 * ink.area / factor**2)


def _transformed(typeset: Typeset, modified: Ink) -> Text | None:
    template = Template(typeset.draw, *typeset.size)
    if not template.ink.area:
        raise NeedsPixels(_PAINTED)
    opacity = min(1, modified.peak / template.ink.peak) if modified.peak < 200 else 1

    # A fit that finds nothing can run away, to where a piece of one letter covers the layer and looks like any paint.
    most_zoom = max(2, min(modified.width, modified.height, max(modified.width, modified.height) / 12))

    def fits(pose: Transform) -> bool:
        def draw(canvas: skia.Canvas) -> None:
            canvas.saveLayerAlpha(None, round(255 * opacity))
            canvas.concat(paths.to_matrix(pose))
            typeset.draw(canvas)
            canvas.restore()

        return (zoom := max(geometry.scales(pose))) <= most_zoom and _shows(draw, modified, zoom, opacity)

    poses = registration.whole_poses(template, modified)[:8]
    refined = [
        registration.refine(template, modified, pose, give_up_at=60)
        for error, pose in poses
        if error <= 1.5 * poses[0][0] + 0.004
    ]
    # Of poses that look alike, as an "O" has, the one that reads upright.
    _, pose = min(refined, key=lambda fit: fit[0] + 0.5 * (geometry.determinant(fit[1]) < 0) + 0.5 * (fit[1].xx < 0))
    for guess in chain([pose], _cut_poses(template, modified)):
        if np.isfinite(guess).all() and geometry.determinant(guess) and fits(pose := _plainest(guess, typeset)):
            text = _in_box(typeset, pose)
            return text and _within(text.but(opacity=round(opacity, 3)), typeset, pose, modified)
    raise NeedsPixels(_PAINTED)


def _cut_poses(template: Template, layer: Ink) -> Iterator[Transform]:
    """For text of which the layer's edges have cut some off."""
    alpha = layer.pixels[..., 3]
    if not any(edge.any() for edge in (alpha[0], alpha[-1], alpha[:, 0], alpha[:, -1])):
        return
    uri = assets.to_uri(assets.encode_png(render.unpremultiplied(template.ink.pixels)))
    within = paths.rect(0, 0, layer.width, layer.height)
    for candidate in Search(layer.pixels, {"text": uri}).more(np.zeros(alpha.shape, bool))[:2]:
        pose = candidate.pose.transform(template.ink.frame)
        yield registration.refine(template, layer, pose, within, give_up_at=60)[1]
        yield pose


def _within(text: Text, typeset: Typeset, pose: Transform, layer: Ink) -> Text | None:
    x, y, width, height = paths.bounds(paths.transformed(paths.rect(*typeset.ink), pose))
    if max(-x, -y, x + width - layer.width, y + height - layer.height) < 1.5:
        return text
    return geometry.clipped(text, paths.rect(0, 0, layer.width, layer.height), render.own_ink(text, typeset.fonts))


def _plainest(pose: Transform, typeset: Typeset) -> Transform:
    """Without a skew, and without a scale that moves no letter by a visible amount."""
    x, y, width, height = typeset.ink
    pose = registration.squared(pose.translate(x, y), width, height).translate(width / 2, height / 2)
    sx, sy = geometry.scales(pose)
    across, down = sx, sx if abs(sy - sx) * height < 0.6 else sy
    across, down = (1 if abs(scale - 1) * side < 0.6 else scale for scale, side in ((across, width), (down, height)))
    if abs(across - down) * width < 0.6:
        across = down
    return pose.scale(across / sx, down / sy).translate(-x - width / 2, -y - height / 2)


def _in_box(typeset: Typeset, pose: Transform) -> Text | None:
    """A fixed box cuts off what does not fit in it."""
    text = typeset.element(pose)
    (x, y, width, height), (right, bottom) = typeset.ink, typeset.size
    if text is None or max(-x, -y, x + width - right, y + height - bottom) < 1.5:
        return text
    box = paths.transformed(paths.rect(0, 0, right, bottom), pose)
    return text.but(clip=paths.to_data(paths.transformed(box, geometry.placement(text).inverse())))
