"""How like the screenshot a round is, and whether it got there by editable layers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from bridge.crew.canvases.contract import DrawnScreen
from bridge.crew.history import Finding
from bridge.crew.layout.free import region
from bridge.design import Image, Raster, assets, fidelity
from bridge.design.assets import Pixels

LEAST_LIKENESS = 0.8
_CELL_PX, _BLUR_PX = 16, 2.5  # the blur forgives another font's letters
_DIFFERENT, _BUSY = 16, 6  # levels
_REGIONS_NAMED = 5
_FLAT_SHARE, _LARGE_SHARE, _LINE_SHAPE = 0.8, 0.04, 4


@dataclass(frozen=True)
class Comparison:
    likeness: float
    findings: list[Finding]
    picture: bytes  # the round, with what differs in red


def _by_cell(values: NDArray[np.float32]) -> NDArray[np.float32]:
    height, width = (-(-side // _CELL_PX) for side in values.shape)
    padded = np.pad(values, ((0, height * _CELL_PX - len(values)), (0, width * _CELL_PX - values.shape[1])), "edge")
    return np.asarray(padded.reshape(height, _CELL_PX, width, _CELL_PX).mean(axis=(1, 3)))


def compare(screen: DrawnScreen, screenshot: Pixels) -> Comparison:
    """The likeness is the share that agrees of the cells that are not empty in both."""
    drawn, (height, width) = fidelity.on_white(screen.png), screenshot.shape[:2]

    def finding(severity: str, problem: str, where: str | None = None) -> Finding:
        told = {"severity": severity, "problem": problem, "where": where}
        return Finding.model_validate(told | {"source": "image", "screen": screen.name})

    if drawn.shape[:2] != (height, width):
        sizes = f"it is {drawn.shape[1]} x {len(drawn)} px, and the screenshot is {width} x {height}"
        return Comparison(0, [finding("blocker", sizes)], screen.png)
    ours, theirs = (pixels[..., :3].astype(np.float32) for pixels in (drawn, screenshot))
    softly = [ndimage.gaussian_filter(pixels, (_BLUR_PX, _BLUR_PX, 0)) for pixels in (ours, theirs)]
    details = [_by_cell(np.abs(sharp - soft).max(axis=2)) for sharp, soft in zip((ours, theirs), softly, strict=True)]
    most, least = np.maximum(*details), np.minimum(*details)
    lacking = (most > _BUSY) & (ndimage.maximum_filter(least, 3) < _BUSY / 3)  # small words blur to almost nothing
    differs = (_by_cell(np.abs(softly[0] - softly[1]).max(axis=2)) > _DIFFERENT) | lacking
    likeness = round(1 - differs.sum() / max(1, (differs | (most > _BUSY / 3)).sum()), 3)

    findings = [finding("blocker", problem, where) for where, problem in _not_editable(screen, screenshot)]
    if likeness < LEAST_LIKENESS:
        findings.append(finding("blocker", f"its likeness to the screenshot is {likeness}, and needs {LEAST_LIKENESS}"))
    groups, _ = ndimage.label(differs, np.ones((3, 3)))
    boxes = sorted(ndimage.find_objects(groups), key=lambda box: -differs[box].sum())[:_REGIONS_NAMED]
    for rows, columns in (box for box in boxes if differs[box].sum() > 2):
        box = [
            _CELL_PX * cells
            for cells in (columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)
        ]
        findings.append(finding("major", "it differs from the screenshot here", f"the box {box}"))
    marked = differs.repeat(_CELL_PX, 0).repeat(_CELL_PX, 1)[:height, :width, None]
    picture = np.where(marked, 0.5 * ours + 0.5 * np.array([255, 0, 0]), ours).astype(np.uint8)
    return Comparison(float(likeness), findings, assets.encode_png(picture))


def _not_editable(screen: DrawnScreen, screenshot: Pixels) -> Iterator[tuple[str, str]]:
    """An interface is mostly two flat colours, and so is a line of text. A logo or an icon may be too, but is small."""
    for one in screen.design.elements:
        box = one.x, one.y, one.width, one.height
        if isinstance(one, Image | Raster) and (part := screenshot[region(screenshot, box)][..., :3]).size:
            _, counts = np.unique(part.reshape(-1, 3).astype(int) @ (1 << 16, 1 << 8, 1), return_counts=True)
            flat = np.sort(counts)[-2:].sum() / counts.sum()
            share = counts.sum() / (screenshot.shape[0] * screenshot.shape[1])
            is_interface = share > _LARGE_SHARE and flat > _FLAT_SHARE
            is_line = one.width > _LINE_SHAPE * one.height and flat > 0.55 and share < 2 * _LARGE_SHARE
            if is_interface or is_line or (share > 0.5 and flat > 0.4):
                yield (
                    f"the cutout at {[round(side) for side in box]}",
                    "it is not a picture; build it from texts and shapes",
                )
