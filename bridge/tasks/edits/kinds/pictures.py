"""Replaces, crops and flips pictures. Only upright ones without a clip, which every app treats alike."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from bridge.design import Image
from bridge.design.model import Crop
from bridge.errors import InvalidInput
from bridge.tasks.edits.change import Change, round_length
from bridge.tasks.edits.checks import changed_cells, fits
from bridge.tasks.edits.footprints import share
from bridge.tasks.edits.scene import INSIDE, Depth, Scene
from bridge.tasks.generated import stock_picture
from bridge.tasks.generated.chance import Chance

_REPLACE = (
    "Replace {0} with the picture file “{file}”, at the same size and position.",
    "Swap {0} for the picture file “{file}”. The new one fills exactly the same frame.",
    "Put the picture file “{file}” in place of {0}, with the same position and size.",
)
_CROP = (
    "Crop {amount} px off the {edge} of {0}, as measured on the page.",
    "Trim the {edge} of {0} by cropping, so that it is {left:g} px {measure} on the page.",
    "Crop {0} from its {edge} edge until it is {left:g} px {measure} on the page.",
)
_FLIP = (
    "Flip {0} horizontally, in place.",
    "Mirror {0}, so that its left and right are swapped. It stays where it is.",
)


def new_pictures(scene: Scene, aspect: float, chance: Chance) -> dict[str, str]:
    """By id. The first is the one to use; the others make the agent read its name."""
    files: dict[str, str] = {}
    for _ in range(5):
        with suppress(InvalidInput):  # the design has every stock picture already
            files.update([stock_picture(scene.split, chance.below(1 << 30), aspect, [*scene.grid.uris, *files])])
    return files


def _upright(scene: Scene, chance: Chance) -> Iterator[tuple[Depth, Image]]:
    for depth, image in chance.shuffled(scene.pictures.items()):
        if not (image.rotation or image.clip or image.flip_y) and scene.is_on_page(depth):
            yield depth, image


def _fills_its_frame(scene: Scene, depth: Depth) -> bool:
    return share(scene.grid.block(scene.bounds(depth)), scene.prints[depth].solid) > 0.95


def replace(scene: Scene, chance: Chance) -> Iterator[Change]:
    frames = (
        (depth, image)
        for depth, image in _upright(scene, chance)
        if _fills_its_frame(scene, depth)
        and image.opacity == 1
        and not image.flip_x
        and 0.1 < image.width / image.height < 10
    )
    for depth, image in islice(frames, 2):
        if files := new_pictures(scene, image.width / image.height, chance):
            file = next(iter(files))
            covered = any(
                one > depth and share(scene.prints[one].ink, scene.prints[depth].ink) > 0.02 for one in scene.visible
            )
            yield Change(
                _REPLACE,
                (depth,),
                {"file": file},
                goal={depth: image.but(asset=file, crop=None)},
                note="What lies on top of it stays on top." if covered else "",
                assets=files,
            )


def crop(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth, image in _upright(scene, chance):
        if image.flip_x or scene.coverage(depth) > 0.8 or scene.has_double(depth) or not _fills_its_frame(scene, depth):
            continue
        if any(one in scene.texts and scene.flat_ground(one) is None for one in scene.riders(depth)):
            continue  # it is a backdrop
        for edge in chance.shuffled(("left", "right", "top", "bottom")):
            across = edge in ("left", "right")
            start, length = ("x", "width") if across else ("y", "height")
            whole, old = getattr(image, length), image.crop or Crop()
            amount = round_length(whole * chance.pick((0.15, 0.2, 0.25, 0.3)))
            lost, shifts = getattr(old, length) * amount / whole, edge in ("left", "top")
            window = old.but(**{start: getattr(old, start) + lost * shifts, length: getattr(old, length) - lost})
            new = image.but(**{start: getattr(image, start) + amount * shifts, length: whole - amount}, crop=window)
            if _is_open(scene, depth, edge) and fits(scene, {depth: new}):
                yield Change(
                    _CROP if whole == round(whole) else _CROP[:1],
                    (depth,),
                    {"amount": amount, "edge": edge, "left": whole - amount, "measure": "wide" if across else "high"},
                    goal={depth: new},
                    note="The part that remains keeps its place and scale.",
                )


def _is_open(scene: Scene, depth: Depth, edge: str) -> bool:
    """Cropping an edge that meets the page's, or a neighbour's, would leave a hole in the layout."""
    own, reach = scene.bounds(depth), 0.008 * scene.side * (-1 if edge in ("left", "top") else 1)
    strip = own._replace(**{edge: getattr(own, edge) + reach})
    beyond = scene.grid.block(strip) & ~scene.prints[depth].ink
    neighbours = [
        one for one in scene.visible if one != depth and share(scene.prints[depth].ink, scene.prints[one].ink) < INSIDE
    ]
    return 0 <= getattr(strip, edge) <= scene.extent[edge in ("top", "bottom")] and not any(
        share(beyond, scene.prints[one].ink) > 0.3 for one in neighbours
    )


def flip(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth, image in _upright(scene, chance):
        window = image.crop or Crop()  # GIMP flips a layer about its own middle, whatever its mask shows
        new = image.but(flip_x=not image.flip_x)
        if abs(2 * window.x + window.width - 1) > 0.002 or not fits(scene, {depth: new}):
            continue
        if changed_cells(scene, scene.patched({depth: new})) > 0.08 * scene.seen[depth].bit_count():
            yield Change(_FLIP, (depth,), goal={depth: new})
