"""What an element looks like, apart from how it was built. Elements are compared by these alone."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from fontTools.misc.transform import Transform
from numpy.typing import NDArray
from scipy import ndimage

from bridge.design import (
    Design,
    Element,
    Image,
    Raster,
    Run,
    Shape,
    Text,
    assets,
    color,
    geometry,
    layout,
    paths,
    render,
)
from bridge.design.fonts import Face, FontSet

Floats = NDArray[np.float64]

_SPRITE = 32
_FINE = 96
_SPRITE_REACH = 2.6  # standard deviations of ink from a sprite's centre to its edge


@dataclass(frozen=True)
class Pose:
    """Where an element is. `mirrored` flips the element's own x axis, before it is turned by `angle` degrees."""

    x: float
    y: float
    width: float
    height: float
    angle: float
    mirrored: bool = False

    @classmethod
    def of(cls, frame: Transform, bounds: paths.Bounds) -> Pose:
        x, y, width, height = bounds
        sx, sy = geometry.scales(frame)
        angle = math.degrees(math.atan2(-frame.yx, frame.yy))
        x, y = frame.transformPoint((x + width / 2, y + height / 2))
        return cls(x, y, width * sx, height * sy, angle, geometry.determinant(frame) < 0)


@dataclass(frozen=True)
class Letter:
    style: Run
    face: Face
    x: float  # from the centre of the text's lines, in ems
    y: float


@dataclass(frozen=True)
class Words:
    pose: Pose
    text: str  # with each stretch of white space as one space
    letters: list[Letter | None]  # None for the spaces
    scale: float
    opacity: float


@dataclass(frozen=True)
class Silhouette:
    """The element's ink on the canvas. `sprite` shows it scaled along its axes until its spread is round."""

    pose: Pose  # the ink's centre of mass and principal axes
    sprite: Floats  # premultiplied RGBA

    @cached_property
    def lab(self) -> Floats:
        return color.to_lab(self.sprite[..., :3] / np.maximum(self.sprite[..., 3:], 1e-6))

    @cached_property
    def opacity(self) -> float:
        return float(self.sprite[..., 3].max())


@dataclass(frozen=True)
class Picture:
    pose: Pose
    shown: Floats  # the part that the box shows, premultiplied
    whole: Floats  # the whole asset
    opacity: float


@dataclass
class Subject:
    """A visible element of a design that is `zoom` times smaller than the target."""

    index: int
    element: Element
    uris: Mapping[str, str]
    fonts: FontSet
    canvas: tuple[float, float]
    zoom: float

    @property
    def label(self) -> str:
        element = self.element
        if isinstance(element, Text):
            return " ".join(element.text.split())[:60]
        return (
            element.shape
            if isinstance(element, Shape)
            else element.asset
            if isinstance(element, Image)
            else element.reason
        )

    def _frame(self, element: Element) -> Transform:
        return Transform().scale(self.zoom).transform(geometry.placement(element))

    @cached_property
    def words(self) -> Words:
        text = self.element
        assert isinstance(text, Text)
        lines = [line for line in layout.lay_out(text, self.fonts) if line.text.strip()]
        starts = [line.x + min(line.shaped.chars[i][0] for i in _inked(line)) for line in lines]
        left, right = min(starts), max(line.x + line.shaped.width for line in lines)
        top, bottom = (
            min(line.baseline - 0.8 * line.tallest.size for line in lines),
            max(line.baseline + 0.2 * line.tallest.size for line in lines),
        )
        em = max(line.tallest.size for line in lines)
        chars: list[str] = []
        letters: list[Letter | None] = []
        for line in lines:
            for offset, (char, style) in enumerate(zip(line.text + " ", [*line.styles, line.tallest], strict=True)):
                if not char.isspace():
                    x, face = line.shaped.chars[line.start - line.paragraph_start + offset]
                    chars.append(char)
                    letters.append(
                        Letter(
                            style,
                            face,
                            (line.x + x - (left + right) / 2) / em,
                            (line.baseline - style.rise - (top + bottom) / 2) / em,
                        )
                    )
                elif chars[-1:] not in ([], [" "]):
                    chars.append(" ")
                    letters.append(None)
        pose = Pose.of(self._frame(text).scale(text.stretch, 1), (left, top, right - left, bottom - top))
        return Words(pose, "".join(chars[:-1]), letters[:-1], self.zoom, text.opacity)

    @cached_property
    def picture(self) -> Picture:
        element = self.element
        assert isinstance(element, Image | Raster)
        if isinstance(element, Image) and element.clip:  # a large picture clipped is a small picture cropped
            element = geometry.clipped(element.but(clip=None), geometry.canvas_clip(element)) or element
        upright = element.but(x=0, y=0, rotation=0, flip_x=False, flip_y=False, opacity=1)
        whole = Image(asset=element.asset, x=0, y=0, width=element.width, height=element.height)
        view = Transform().scale(_FINE / element.width, _FINE / element.height)
        pose = Pose.of(self._frame(element), (0, 0, element.width, element.height))
        return Picture(pose, self._sprite(upright, view), self._sprite(whole, view), element.opacity)

    def _sprite(self, element: Element, view: Transform) -> Floats:
        fine = render.sprite(element, self.uris, self.fonts, view, (_FINE, _FINE)) / 255
        step = _FINE // _SPRITE
        return np.asarray(
            ndimage.gaussian_filter(fine.reshape(_SPRITE, step, _SPRITE, step, 4).mean((1, 3)), (0.7, 0.7, 0))
        )

    @cached_property
    def silhouette(self) -> Silhouette | None:
        """None if no ink is on the canvas. What overhangs is not seen, so it does not count."""
        element = geometry.clipped(
            self.element, paths.rect(0, 0, *self.canvas), render.own_ink(self.element, self.fonts)
        )
        if element is None:
            return None
        x, y, width, height = (
            paths.bounds(paths.parse(element.clip)) if element.clip else render.own_ink(element, self.fonts)
        )
        if width * height <= 0:
            return None
        to_canvas = geometry.placement(element).translate(x, y).scale(width / _FINE, height / _FINE)
        solid = element.but(opacity=1)
        for _ in range(2):  # the second look is fitted to the ink, however thin or slanted it is
            alpha = render.sprite(solid, self.uris, self.fonts, to_canvas.inverse(), (_FINE, _FINE))[..., 3]
            if not alpha.any():
                return None
            centre, spread = _moments(alpha, to_canvas)
            variances, axes = np.linalg.eigh(spread)
            root = axes @ np.diag(np.sqrt(np.maximum(variances, 1e-12))) @ axes.T * (2 * _SPRITE_REACH / _FINE)
            fitted = Transform(*root.T.flatten(), *centre).translate(-_FINE / 2, -_FINE / 2)
            to_canvas = fitted.translate(-_FINE / 2, -_FINE / 2).scale(2)  # with room for far-flung parts
        minor, major = np.sqrt(12 * np.maximum(variances, 0)) * self.zoom  # a rectangle's own sides
        angle = math.degrees(math.atan2(axes[1, 1], axes[0, 1]))
        sprite = self._sprite(solid, fitted.inverse()) * element.opacity
        x, y = centre * self.zoom
        return Silhouette(Pose(x, y, major, minor, angle), sprite) if sprite.any() else None

    def is_visible(self) -> bool:
        element = self.element
        if element.opacity <= 0:
            return False
        if isinstance(element, Shape):
            return self.silhouette is not None
        if isinstance(element, Text) and not any(
            run.text.strip() and color.alpha_of(run.color) for run in element.runs
        ):
            return False
        x, y, width, height = render.canvas_ink(element, self.fonts)
        has_area = width > 0 and height > 0 and (isinstance(element, Text) or element.width * element.height > 0)
        return has_area and x < self.canvas[0] and y < self.canvas[1] and x + width > 0 and y + height > 0


def _inked(line: layout.PlacedLine) -> list[int]:
    return [line.start - line.paragraph_start + i for i, char in enumerate(line.text) if not char.isspace()]


def _moments(alpha: assets.Pixels, to_canvas: Transform) -> tuple[Floats, Floats]:
    rows, columns = np.nonzero(alpha)
    points = np.stack([columns + 0.5, rows + 0.5])
    weights = alpha[rows, columns] / alpha.sum(dtype=np.float64)
    mean = points @ weights
    offsets = points - mean[:, None]
    linear = np.array([[to_canvas.xx, to_canvas.yx], [to_canvas.xy, to_canvas.yy]])
    spread = (offsets * weights) @ offsets.T + np.eye(2) / 12  # a pixel has a spread of its own
    return np.array(to_canvas.transformPoint(tuple(mean))), linear @ spread @ linear.T


def _covers_canvas(element: Element, design: Design) -> bool:
    if not isinstance(element, Shape) or element.shape != "rect" or not isinstance(element.fill, str):
        return False
    if element.clip or element.stroke:
        return False
    inside = paths.transformed(geometry.outline(element), geometry.placement(element))
    slack = max(0.75, 0.002 * max(design.width, design.height))
    return all(inside.contains(x, y) for x in (slack, design.width - slack) for y in (slack, design.height - slack))


def subjects_of(design: Design, fonts: FontSet, zoom: float = 1) -> tuple[str, list[Subject]]:
    """The colour behind everything, and the elements that can be seen.

    A flat rectangle under everything else that fills the canvas is a way to set the background.
    """
    background, subjects = color.over(design.background), list[Subject]()
    for index, element in enumerate(design.elements):
        if not subjects and _covers_canvas(element, design):
            assert isinstance(element, Shape) and isinstance(element.fill, str)
            background = color.over(color.faded(element.fill, element.opacity), background)
        elif (
            subject := Subject(index, element, design.assets, fonts, (design.width, design.height), zoom)
        ).is_visible():
            subjects.append(subject)
    return background, subjects
