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
from bridge.scoring.look.edges import REACH, Edges, tree_keys
from bridge.scoring.look.grid import Floats, Mask, Points, apart, at, between, ramp, thinned
from bridge.scoring.look.letters import LARGE, Letter, as_ink
from bridge.scoring.look.lines import spelled
from bridge.scoring.look.scene import Layer, Scene
from bridge.scoring.look.shapes import TargetShapes
from bridge.scoring.look.text import area_of
from bridge.scoring.look.tolerance import Tolerance
from bridge.scoring.look.verdict import Junk

_PROBES = 1500
_STANDS_OUT = 2.5, 35  # colour differences
_ASTRAY = 0.008, 0.04  # of the canvas's side, from the nearest like border of the target
_CELL = 0.03  # of the canvas's side: a stray border spoils a strip this wide
_EXCUSED = 2.0  # pixels around an outline that the target has
_MOST_NAMED = 8


class Strays:
    def __init__(self, scene: Scene, picture: Pixels, shapes: TargetShapes, tolerance: Tolerance) -> None:
        self._grid, self._backdrop, self._picture, self._shapes = scene.grid, scene.backdrop, picture, shapes
        self._outlines = _outlines(scene, _EXCUSED + max(tolerance.slack))
        self._near_shapes = ndimage.maximum_filter(shapes.covered, 3)

    def sort_letters(self, letters: Sequence[Letter]) -> list[Junk]:
        """Letters that stand where the target has a shape of their colour become paint. The rest are junk."""
        by_layer, junk, grid = defaultdict[Layer, list[Letter]](list), [], self._grid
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
                area = area_of(stray) / grid.area * float(ramp(contrast[~is_paint].mean(), *_STANDS_OUT))
                box = grid.box(np.array([one.centre for one in stray]), 0.55 * max(one.em for one in stray))
                sentence = f"the text {verdict.quoted(words := spelled(stray))} is not in the target"
                junk.append(Junk(sentence, area, box, layer.index, "text", words))
        return junk

    def borders(self, edges: Edges, tolerance: Tolerance) -> Iterator[Junk]:
        """Borders within the paint that the target has nowhere near. On a picture, junk costs as its cover."""
        grid, edges = self._grid, edges[np.arange(len(edges) // 2)]
        share, step = np.minimum(edges.inside_share, edges.outside_share), apart(edges.inside, edges.outside)
        strength = edges.lengths * ramp(np.minimum(step, edges.contrast), *_STANDS_OUT) * ramp(share, 0.5, 0.9)
        shifts = {0j, tolerance.shared}
        for shift in shifts:
            strength *= ~at(self._outlines, edges.points - shift)
        if not (suspects := np.flatnonzero(strength)).size:
            return
        chosen = suspects[thinned(len(suspects), _PROBES)]
        edges, strength, step = edges[chosen], strength[chosen] * len(suspects) / len(chosen), step[chosen]
        for shift in shifts:
            distances, _ = self._shapes.tree.query(
                tree_keys(edges, grid.side, -shift), distance_upper_bound=grid.side / 8
            )
            strength *= ramp((distances - max(tolerance.slack)) / grid.side, *_ASTRAY)
        # Paint that copies a picture of the target earns nothing for it, and is no junk either.
        inner, outer = (between(self._picture, edges.points + side * REACH * edges.normals) for side in (-1, 1))
        strength *= ramp((apart(inner, edges.inside) + apart(outer, edges.outside)) / step, 0.4, 0.8)
        yield from self._clustered(edges.points, strength)

    def _clustered(self, points: Points, strength: Floats) -> Iterator[Junk]:
        grid, cell = self._grid, _CELL * self._grid.side / 3
        density = np.zeros((int(grid.height / cell) + 3, int(grid.width / cell) + 3))
        rows, columns = (points.imag / cell).astype(int) + 1, (points.real / cell).astype(int) + 1
        np.add.at(density, (rows, columns), strength)
        spoilt = np.minimum(1, ndimage.uniform_filter(density, 3) * 3 / cell) * cell**2 / grid.area
        labels, count = ndimage.label(ndimage.maximum_filter(density > 0, 3))
        areas = np.bincount(labels.ravel(), spoilt.ravel(), count + 1)[1:]
        order = np.argsort(-areas, kind="stable") + 1
        for group in [*order[: _MOST_NAMED - 1, None], order[_MOST_NAMED - 1 :]]:
            if (area := float(areas[group - 1].sum())) > 0:
                box = grid.box(points[np.isin(labels[rows, columns], group)])
                yield Junk(f"there is paint at {box[0]:.0f}, {box[1]:.0f} that the target does not have", area, box)


def _outlines(scene: Scene, reach: float) -> Mask:
    """Around the outline of each shape and letter, hidden ones too: they come to light where a cover is missing."""
    pixels, canvas = scene.grid.surface()
    for layer in scene.layers:
        element, frame = layer.element, layer.view.transform(geometry.placement(layer.element))
        width = 2 * reach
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
