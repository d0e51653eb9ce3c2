"""Names the element that most likely painted an area."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from bridge.design import paths
from bridge.scoring.look.scene import Scene


class Painters:
    def __init__(self, scene: Scene) -> None:
        self._layers, self._scale = [layer for layer in scene.layers if layer.kind == "paint"], scene.grid.scale
        sides = [
            (columns.start, rows.start, columns.stop, rows.stop)
            for rows, columns in (one.window for one in self._layers)
        ]
        self._tree = cKDTree(np.reshape(sides, (-1, 4)))

    def likeliest(self, box: paths.Bounds) -> int | None:
        """The one whose bounds are nearest to a box on the target's canvas."""
        if not self._layers:
            return None
        x, y, width, height = box
        _, nearest = self._tree.query(self._scale * np.array((x, y, x + width, y + height)))
        return self._layers[int(nearest)].index
