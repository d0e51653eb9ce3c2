"""Reads a text layer: from its settings, and from its pixels too once it has been transformed."""

from __future__ import annotations

import numpy as np
import skia
from fontTools.misc.transform import Transform

from bridge.design import Text, geometry, paths
from bridge.formats.context import NeedsPixels
from bridge.formats.xcf import registration
from bridge.formats.xcf.registration import Ink, Template
from bridge.formats.xcf.typeset import Typeset

_WRONG_LEVELS, _TINTED_LEVELS = 72, 8.0
_PAINTED = "text that was painted on, filtered or distorted"


def read_text(typeset: Typeset, modified: Ink | None) -> Text | None:
    """In the layer's pixels. `modified` holds them if they are no longer what the settings draw."""
    if typeset.settings.beyond_design:
        raise NeedsPixels(typeset.settings.beyond_design)
    if modified is None:
        return _in_box(typeset, Transform())
    template = Template(typeset.draw, *typeset.size)
    if not template.ink.area:
        raise NeedsPixels(_PAINTED)
    opacity = min(1, modified.peak / template.ink.peak) if modified.peak < 200 else 1

    def fits(pose: Transform) -> bool:
        def draw(canvas: skia.Canvas) -> None:
            canvas.saveLayerAlpha(None, round(255 * opacity))
            canvas.concat(paths.to_matrix(pose))
            typeset.draw(canvas)
            canvas.restore()

        factor = max(2, modified.factor_for(20_000), round(1.5 * max(geometry.scales(pose))))
        wrong, tint = registration.misfit(draw, modified, factor, _WRONG_LEVELS)
        return tint < _TINTED_LEVELS and wrong.sum() <= 0.002 * modified.area / factor**2

    poses = registration.whole_poses(template, modified)[:8]
    refined = [
        registration.refine(template, modified, pose, give_up_at=60)
        for error, pose in poses
        if error <= 1.5 * poses[0][0] + 0.004
    ]
    # Of poses that look alike, as an "O" has, the one that reads upright.
    _, pose = min(refined, key=lambda fit: fit[0] + 0.5 * (geometry.determinant(fit[1]) < 0) + 0.5 * (fit[1].xx < 0))
    if not (np.isfinite(pose).all() and geometry.determinant(pose) and fits(pose := _plainest(pose, typeset))):
        raise NeedsPixels(_PAINTED)
    text = _in_box(typeset, pose)
    return text and text.but(opacity=round(opacity, 3))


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
