"""Letters and paint that the target does not ask for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import compress

import numpy as np
import skia
from scipy import ndimage

from bridge.design import Shape, Text, geometry, layout, paths
from bridge.design.assets import Pixels
from bridge.scoring.look import verdict
from bridge.scoring.look.drift import Drift
from bridge.scoring.look.edges import REACH, tree_keys
from bridge.scoring.look.grid import Floats, Mask, Points, apart, at, between, lab, length, ramp, thinned
from bridge.scoring.look.letters import LARGE, Letter, as_ink
from bridge.scoring.look.lines import spelled
from bridge.scoring.look.scene import Kind, Scene, SceneLayer
from bridge.scoring.look.shapes import FoundShapes
from bridge.scoring.look.target_shapes import TargetShapes
from bridge.scoring.look.text import area_of
from bridge.scoring.look.tolerance import Tolerance
from bridge.scoring.look.verdict import Junk

_PROBES = 1500
_STANDS_OUT = 2.5, 35  # colour differences
_ASTRAY = 0.008, 0.04  # of the canvas's side, from the nearest like border of the target
_CELL = 0.03  # of the canvas's side: a stray border spoils a strip this wide
_EXCUSED = 2.0  # pixels around an outline that the target has
_STRAY_TEXT = 0.62  # of the area of its letters
_MOST_NAMED = 8


class Strays:
    def __init__(self, scene: Scene, picture: Pixels, shapes: TargetShapes, tolerance: Tolerance) -> None:
        self._grid, self._backdrop, self._picture, self._shapes = scene.grid, scene.backdrop, picture, shapes
        # A border on one of the target's outlines is no junk. Hidden ones come to light where a cover is missing.
        reach = _EXCUSED + max(tolerance.slack)
        drawn = _outlines(scene, "paint", reach)
        away = ndimage.distance_transform_edt(~drawn) if drawn.any() else np.full(drawn.shape, np.inf)
        self._unexcused = ramp(away / scene.grid.side, 0, _ASTRAY[1]) * ~_outlines(scene, "text", reach)
        self._bare = scene.paint(with_pictures=False)
        self._near_shapes = ndimage.maximum_filter(shapes.covered, 3)

    def sort_letters(self, letters: Sequence[Letter]) -> list[Junk]:
        """Letters that stand where the target has a shape of their colour become paint. The rest are junk."""
        by_layer, junk, grid = defaultdict[SceneLayer, list[Letter]](list), [], self._grid
        for letter in letters:
            by_layer[letter.layer].append(letter)
        for layer, own in by_layer.items():
            probes, colors = np.array([one.probes for one in own]), np.array([one.rgb for one in own])[:, None]
            contrast = np.array([one.contrast for one in own])
            # Small letters drawn as outlines are blurred into what is behind them, so only the trend is asked for.
            alike = apart(at(self._backdrop, probes), colors) < 0.75 * contrast[:, None]
            is_paint = (alike & at(self._near_shapes, probes)).mean(axis=1) > 0.3
            is_large = np.array([one.em for one in own]) > LARGE * grid.side
            layer.ink = list(as_ink(list(compress(own, is_paint | is_large))))
            if stray := list(compress(own, ~is_paint)):
                area = _STRAY_TEXT * area_of(stray) / grid.area * float(ramp(contrast[~is_paint].mean(), *_STANDS_OUT))
                box = grid.box(np.array([one.centre for one in stray]), 0.55 * max(one.em for one in stray))
                sentence = f"the text {verdict.quoted(words := spelled(stray))} is not in the target"
                junk.append(Junk(sentence, area, box, layer.index, "text", words))
        return junk

    def borders(
        self, shapes: FoundShapes, scene: Scene, paint: Pixels, tolerance: Tolerance, drifts: Sequence[Drift]
    ) -> Iterator[Junk]:
        """The borders of paint that the target has nowhere near."""
        grid, edges = self._grid, shapes.edges
        half = np.arange(len(edges)) < len(edges) // 2
        within = np.minimum(edges.inside_share, edges.outside_share) > 0.7
        suspect = np.where(within, half, (edges.inside_share > 0.7) & (edges.outside_share < 0.5))
        suspect &= at(self._unexcused, edges.points) > 0
        if not (suspects := np.flatnonzero(suspect)).size:
            return
        chosen = suspects[thinned(len(suspects), _PROBES)]
        edges, within = edges[chosen], within[chosen]
        beyond = edges.points + REACH * edges.normals
        sides = [between(scene.backdrop, edges.points + way * REACH * edges.normals) for way in (-1, -0.4, 0.4, 1)]
        inside, outside = lab(edges.inside), lab(np.where(within[:, None], edges.outside, sides[-1][:, :3]))
        step = length(inside - outside)
        # A gap far narrower than a pixel can swallow a row of samples in one drawing, but not in two.
        confirmed = 1.5 * length(np.ptp([lab(side) for side in sides], axis=0))
        contrast = np.minimum(np.minimum(step, confirmed), np.where(within, edges.contrast, np.inf))
        strength = edges.lengths * ramp(contrast, *_STANDS_OUT)
        # Beside a picture, a border may be the picture's own. It is paint's if the colour does not belong there.
        foreign, far = length(inside - lab(_main_color(paint))), _ASTRAY[1] * grid.side + max(tolerance.slack)
        for drift in drifts:
            points = drift.undo(edges.points)
            distances, _ = self._shapes.tree.query(tree_keys(edges, grid.side, points), distance_upper_bound=far)
            astray = ramp((distances - max(tolerance.slack)) / grid.side, *_ASTRAY) * at(self._unexcused, points)
            unlike = np.minimum(foreign, length(inside - lab(at(self._bare, points - REACH * edges.normals))))
            strength *= 1 - drift.share * (1 - astray * np.where(within, 1, ramp(unlike, 8, 25)))
        strength *= 1 - shapes.explained(edges.points)
        # Paint that copies a picture of the target earns nothing for it, and is no junk either.
        inner, outer = between(self._picture, edges.points - REACH * edges.normals), between(self._picture, beyond)
        uncopied = length(lab(inner) - inside) + length(lab(outer) - outside)
        strength *= ramp(uncopied / np.maximum(step, 1), 0.4, 0.8)
        yield from self._clustered(edges.points, strength * len(suspects) / len(chosen))

    def _clustered(self, points: Points, strength: Floats) -> Iterator[Junk]:
        grid, cell = self._grid, _CELL * self._grid.side / 3
        density = np.zeros((int(grid.height / cell) + 3, int(grid.width / cell) + 3))
        rows, columns = (points.imag / cell).astype(int) + 1, (points.real / cell).astype(int) + 1
        np.add.at(density, (rows, columns), strength)
        spoilt = np.minimum(1, ndimage.uniform_filter(density, 3) * 3 / cell) * cell**2 / grid.area
        labels, count = ndimage.label(ndimage.maximum_filter(density > 0, 3))
        areas = np.bincount(labels.ravel(), spoilt.ravel(), count + 1)[1:]
        areas *= np.minimum(1, areas / (1.8 * _CELL) ** 2)  # the strips around a speck are far larger than it is
        order, own = np.argsort(-areas, kind="stable") + 1, labels[rows, columns]
        for group in [*order[: _MOST_NAMED - 1, None], order[_MOST_NAMED - 1 :]]:
            if (area := float(areas[group - 1].sum())) > 0:
                box = grid.box(points[own == group if len(group) == 1 else np.isin(own, group)])
                yield Junk(f"there is paint at {box[0]:.0f}, {box[1]:.0f} that the target does not have", area, box)


def _main_color(paint: Pixels) -> Floats:
    some = paint[::8, ::8].reshape(-1, 4)
    return np.asarray(np.median(some[some[:, 3] == some[:, 3].max()], axis=0))


def _outlines(scene: Scene, kind: Kind, reach: float) -> Mask:
    """Around the outline of each shape or letter, whether it shows or not."""
    pixels, canvas = scene.grid.surface()
    for layer in scene.layers:
        element, frame = layer.element, layer.view.transform(geometry.placement(layer.element))
        width = 2 * reach
        if layer.kind != kind:
            continue
        if isinstance(element, Text):
            outlines = [path for _, path in layout.outlines(element, scene.fonts)]
        elif isinstance(element, Shape):
            outlines = [geometry.outline(element), *([paths.parse(element.clip)] if element.clip else ())]
            width += element.stroke.width * layer.view.xx if element.stroke else 0
        else:
            continue
        pen = skia.Paint(Style=skia.Paint.kStroke_Style, StrokeWidth=width, StrokeCap=skia.Paint.kSquare_Cap)
        for path in outlines:
            canvas.drawPath(paths.transformed(path, frame), pen)
    return np.asarray(pixels[..., 3] > 0)
