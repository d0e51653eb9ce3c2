"""The target's shapes, as the borders and the colour that each leaves visible."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from bridge.design import Image, Raster, Shape, color, geometry
from bridge.design.assets import Pixels
from bridge.scoring.look import verdict
from bridge.scoring.look.edges import REACH, Edges, find_edges, softened, straight, tree_keys
from bridge.scoring.look.grid import Floats, Indices, Points, at, between, centres, corner, lab, ramp, thinned
from bridge.scoring.look.scene import Scene, SceneLayer
from bridge.scoring.look.verdict import Thing

WEIGHT = 0.85
_BACKGROUND = 0.1, 0.55  # the shares of the canvas between which a shape turns from a subject into a background
_SEEN = 2.5, 15  # the contrast of a border: not asked for, and asked for in full
_PROBES, _LEAST_PROBES = 1200, 16  # along all borders, and along one shape's
_CORE_PROBES = 200
_CORE_DEPTH = 0.012  # of the canvas's side
_HALO = 0.006  # of the canvas's side: a line is noticed as if it were this much thicker
_NOUNS = {"rect": "rectangle", "ellipse": "ellipse", "line": "line", "path": "shape"}


@dataclass(frozen=True, eq=False)
class WantedShape:
    thing: Thing
    probes: slice  # of all the target's
    size: float  # on the grid
    core: Points  # well inside it
    core_share: float
    plain: bool  # it has one colour up to its border


def _is_plain(layer: SceneLayer) -> bool:
    return isinstance(layer.element, Shape) and not layer.element.stroke and isinstance(layer.element.fill, str)


def _claims(edges: Edges, shares: Mapping[SceneLayer, Pixels]) -> dict[SceneLayer, Indices]:
    """Gives each border to the topmost layer that ends there, or else to the one within which it runs."""
    free, tree = np.ones(len(edges), bool), cKDTree(edges.points[:, None].view(float))
    claims, inner = {}, {}
    for layer, share in shares.items():
        height, width = share.shape
        middle = corner(layer.window) + complex(width, height) / 2
        near = np.array(
            tree.query_ball_point((middle.real, middle.imag), max(width, height) / 2 + 1, p=np.inf), np.intp
        )
        near = near[free[near]]
        # The window's own rim is repeated where it is the canvas's, which is no border.
        plane, points = softened(share) / (16 * int(share.max())), edges.points[near] - corner(layer.window)
        within, beyond = (at(plane, points + step * REACH * edges.normals[near]) for step in (-1, 1))
        reached = (abs(points.real - width / 2) <= width / 2) & (abs(points.imag - height / 2) <= height / 2)
        ends = reached & (abs(within - beyond) > 0.2)
        free[near[ends]] = False
        if layer.kind == "paint":
            claims[layer], inner[layer] = (
                near[ends & (within > beyond)],
                near[reached & (np.minimum(within, beyond) > 0.3)],
            )
    for layer, near in inner.items():
        if not _is_plain(layer):
            claims[layer] = np.concatenate([claims[layer], near[free[near]]])
            free[near] = False
    return claims


def _described(layer: SceneLayer, types: Mapping[int, str], rgb: Floats) -> tuple[str, str]:
    """The label, and the name in a sentence."""
    element = layer.element
    if isinstance(element, Image | Raster):
        return element.asset, f"the picture {verdict.quoted(element.asset)}"
    assert isinstance(element, Shape)
    noun = "underline or strike" if types[layer.index] == "text" else _NOUNS[element.shape]
    x, y, _, _ = geometry.canvas_bounds(element)
    paint = element.fill or (element.stroke and element.stroke.color)
    return (
        element.shape,
        f"the {paint if isinstance(paint, str) else color.to_hex(*rgb / 255)} {noun} at {x:.0f}, {y:.0f}",
    )


class TargetShapes:
    def __init__(
        self,
        scene: Scene,
        shares: Mapping[SceneLayer, Pixels],
        prominence: Mapping[SceneLayer, Floats],
        types: Mapping[int, str],
    ) -> None:
        grid = self._grid = scene.grid
        self.paint = scene.paint()
        edges = find_edges(self.paint)
        self.tree = cKDTree(tree_keys(edges, grid.side))
        """Of every border, whoever owns it."""
        self.covered = np.zeros((grid.height, grid.width), bool)
        """Where a shape shows that is judged here. The rest of the paint is background."""
        strength = edges.lengths * ramp(edges.contrast, *_SEEN) * (edges.inside_share > 0.1)
        owned, areas, hues = {}, {}, defaultdict[object, float](float)
        for layer, claimed in _claims(edges, shares).items():
            claimed = claimed[strength[claimed] > 0]
            area, border = float(prominence[layer].sum(dtype=float)), float(strength[claimed].sum())
            if border > 0.5 * math.sqrt(area):
                owned[layer] = claimed
                areas[layer] = min(area, grid.area - area + 0.02 * grid.area) + _HALO * grid.side * border / 2
                hues[_hue(layer)] += areas[layer]
        on_border = np.zeros_like(self.covered)
        on_border[
            edges.points.imag.astype(int).clip(0, grid.height - 1),
            edges.points.real.astype(int).clip(0, grid.width - 1),
        ] = True
        on_border = ndimage.maximum_filter(on_border, 5)
        total = sum(map(len, owned.values()))
        self.wanted, probes, start = list[WantedShape](), [np.zeros(0, np.intp)], 0
        thick = [np.zeros(0, bool)]
        for layer, claimed in reversed(owned.items()):
            probes.append(claimed[thinned(len(claimed), max(_LEAST_PROBES, _PROBES * len(claimed) // total))])
            label, name = _described(layer, types, np.median(edges.inside[claimed], axis=0))
            share = shares[layer]
            shown = share > share.max() / 2
            thick.append(at(shown, edges[probes[-1]].further_in - corner(layer.window)))
            self.covered[layer.window] |= share > 10
            box = grid.box(centres(shown, corner(layer.window)), 0.5)
            # Shapes of one colour weigh together as one of their whole area, so twenty dots are not twenty things.
            weight = WEIGHT * verdict.weight_of(hues[_hue(layer)] / grid.area) * areas[layer] / hues[_hue(layer)]
            thing = Thing(layer.index, types[layer.index], label, name, box, weight)
            area = areas[layer] / grid.area
            thing = thing.as_background(float(ramp(area, *_BACKGROUND)), area)
            deep = ndimage.minimum_filter(shown, 2 * round(_CORE_DEPTH * grid.side) + 1)
            core = centres(deep & ~on_border[layer.window], corner(layer.window))
            span, start = slice(start, start + len(probes[-1])), start + len(probes[-1])
            count = int(shown.sum())
            some = core[thinned(len(core), _CORE_PROBES)]
            self.wanted.append(WantedShape(thing, span, math.sqrt(count), some, len(core) / count, _is_plain(layer)))
        self.probes = edges[np.concatenate(probes)]
        within = straight(between(self.paint, self.probes.further_in))
        self.deep_colors = np.where(np.concatenate(thick)[:, None], within, self.probes.inside)
        """Further in from each probe, where its shape is thick enough."""
        self.inside_lab, self.deep_lab = lab(self.probes.inside), lab(self.deep_colors)
        self.across = (self.probes.points + REACH * np.array([[-1], [0], [1]]) * self.probes.normals).ravel()
        """Just within each probe, on it, and just beyond it."""
        self.paint_across = between(self.paint, self.across).reshape(3, -1, 4)
        self.owners = np.repeat(np.arange(len(self.wanted)), [len(some) for some in probes[1:]]).astype(np.intp)
        self.weights = strength[np.concatenate(probes)]


def _hue(layer: SceneLayer) -> object:
    element = layer.element
    if isinstance(element, Image | Raster):
        return element.asset
    return (element.fill, element.stroke and element.stroke.color) if isinstance(element, Shape) else None
