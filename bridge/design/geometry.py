"""Boxes as affine transforms, and back. An element's own frame has its origin at the box's top left."""

from __future__ import annotations

import math
from typing import Any, TypeVar

import numpy as np
import skia
from fontTools.misc.transform import Transform

from bridge.design import paths
from bridge.design.model import Box, Crop, Gradient, Image, Shape, Stop

AnyBox = TypeVar("AnyBox", bound=Box)


def placement(box: Box) -> Transform:
    """From the element's own frame to the canvas."""
    return (
        Transform()
        .translate(box.x + box.width / 2, box.y + box.height / 2)
        .rotate(math.radians(box.rotation))
        .scale(-1 if box.flip_x else 1, -1 if box.flip_y else 1)
        .translate(-box.width / 2, -box.height / 2)
    )


def scales(transform: Transform) -> tuple[float, float]:
    return math.hypot(transform.xx, transform.xy), math.hypot(transform.yx, transform.yy)


def determinant(transform: Transform) -> float:
    return float(transform.xx * transform.yy - transform.xy * transform.yx)


def is_skewed(transform: Transform) -> bool:
    sx, sy = scales(transform)
    return bool(abs(transform.xx * transform.yx + transform.xy * transform.yy) > 0.004 * sx * sy)


def turn(degrees: float) -> float:
    """The same angle, above -180 and up to 180."""
    return 180 - (180 - degrees) % 360


def box_under(transform: Transform, bounds: paths.Bounds) -> dict[str, Any]:
    """The fields of the box that `bounds` becomes under a transform without skew."""
    x, y, width, height = bounds
    sx, sy = scales(transform)
    cx, cy = transform.transformPoint((x + width / 2, y + height / 2))
    angle = math.degrees(math.atan2(transform.xy, transform.xx))
    mirrored = determinant(transform) < 0
    # A mirror image can be told as either flip: take the one that needs less rotation.
    flip_x = mirrored and abs(angle) > 90
    return {
        "x": round(cx - width * sx / 2, 4),
        "y": round(cy - height * sy / 2, 4),
        "width": round(width * sx, 4),
        "height": round(height * sy, 4),
        "rotation": round(turn(angle + 180 * flip_x), 4) + 0.0,
        "flip_x": flip_x,
        "flip_y": mirrored and not flip_x,
    }


def canvas_bounds(box: Box) -> paths.Bounds:
    return paths.bounds(paths.transformed(paths.rect(0, 0, box.width, box.height), placement(box)))


def outline(shape: Shape) -> skia.Path:
    """In the shape's own frame."""
    if shape.shape == "rect":
        radius = min(shape.radius, shape.width / 2, shape.height / 2)
        return paths.rect(0, 0, shape.width, shape.height, radius)
    if shape.shape == "ellipse":
        return paths.ellipse(0, 0, shape.width, shape.height)
    if shape.path is None:
        return paths.polygon([(0, 0), (shape.width, shape.height)], closed=False)
    path = paths.parse(shape.path)
    x, y, width, height = paths.bounds(path)
    stretch = Transform().scale(shape.width / width if width else 1, shape.height / height if height else 1)
    path = paths.transformed(path, stretch.translate(-x, -y))
    if shape.fill_rule == "evenodd":
        path.setFillType(skia.PathFillType.kEvenOdd)
    return path


def unit_frame(box: Box) -> Transform:
    """From fractions of the box to its own frame. A flat box counts as one pixel thick."""
    return Transform().scale(box.width or 1, box.height or 1)


def gradient_frame(gradient: Gradient) -> Transform:
    """From a gradient that runs from (0, 0) to (1, 0), to fractions of the box."""
    (x0, y0), (x1, y1) = gradient.start, gradient.end
    dx, dy = x1 - x0, y1 - y0
    return Transform(dx, dy, -dy * gradient.aspect, dx * gradient.aspect, x0, y0)


def gradient_under(frame: Transform, radial: bool, stops: tuple[Stop, ...]) -> Gradient:
    """The inverse of `gradient_frame`, for any affine frame."""
    linear = np.array([[frame.xx, frame.yx], [frame.xy, frame.yy]])
    aspect = 1.0
    if radial:
        axes, radii, _ = np.linalg.svd(linear)
        reach, aspect = axes[:, 0] * radii[0], radii[1] / radii[0]
    else:
        slope = np.linalg.inv(linear)[0]
        reach = slope / (slope @ slope)
    return Gradient(
        type="radial" if radial else "linear",
        start=(frame.dx, frame.dy),
        end=(frame.dx + reach[0], frame.dy + reach[1]),
        aspect=aspect,
        stops=stops,
    )


def canvas_clip(box: Box) -> skia.Path | None:
    return paths.transformed(paths.parse(box.clip), placement(box)) if box.clip else None


def clipped(element: AnyBox, clip: skia.Path | None, ink: paths.Bounds | None = None) -> AnyBox | None:
    """The element cut by a canvas path, or None if nothing is left.

    `ink` bounds what the element paints, in its own frame; it defaults to the box. A clip that cuts none of it is
    dropped, and a picture's clip becomes a crop as far as it can.
    """
    if clip is None:
        return element
    own = paths.transformed(clip, placement(element).inverse())
    if element.clip:
        own = paths.combine(own, paths.parse(element.clip))
    x, y, width, height = ink or (0, 0, element.width, element.height)
    slack = min(0.02, width / 4, height / 4)
    inner = paths.rect(x + slack, y + slack, width - 2 * slack, height - 2 * slack)
    if paths.combine(inner, own, skia.PathOp.kDifference_PathOp).isEmpty():
        return element.but(clip=None)
    visible = paths.combine(paths.rect(x, y, width, height), own)
    x, y, width, height = kept = paths.bounds(visible)
    if width * height < 1e-6:
        return None
    if not isinstance(element, Image):
        return element.but(clip=paths.to_data(visible))
    old = element.crop or Crop()
    across, down = old.width / element.width, old.height / element.height
    crop = Crop().but(x=old.x + max(x, 0) * across, y=old.y + max(y, 0) * down)
    crop = crop.but(width=min(width * across, 1 - crop.x), height=min(height * down, 1 - crop.y))
    rest = None if paths.as_rect(visible) else paths.to_data(paths.transformed(visible, Transform().translate(-x, -y)))
    return element.but(**box_under(placement(element), kept), crop=crop, clip=rest)


def stroke_bounds(shape: Shape) -> paths.Bounds:
    """At least all that a shape paints, in its own frame."""
    margin = 0.0
    if shape.stroke:
        margin = shape.stroke.width * (0.5 if shape.shape in ("rect", "ellipse") else 2)
    return -margin, -margin, shape.width + 2 * margin, shape.height + 2 * margin
