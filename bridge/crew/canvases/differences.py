"""Where Penpot's file departs from the layers that it was built from."""

from __future__ import annotations

from collections.abc import Iterator

from bridge.crew.canvases.conventions import face_of
from bridge.crew.layers import Board, Layer, Words
from bridge.formats.penpot.file import Json, Page
from bridge.formats.penpot.text_writer import penpot_family, penpot_weight
from bridge.penpot.editor.fonts import styles_in

_NEAR = 3  # pixels


def differences(screen: Board, page: Page, board: Json) -> Iterator[str]:
    """As warnings. It raises `ValueError` if the board has other layers than the screen."""
    origin, moved = board["selrect"], []
    for layer, shape in _pairs(screen, page, board):
        box = shape["selrect"]
        found = box["x"] - origin["x"], box["y"] - origin["y"], box["width"], box["height"]
        if any(abs(a - b) > _NEAR for a, b in zip(found, (layer.x, layer.y, layer.width, layer.height), strict=True)):
            moved.append(layer.name)
        if isinstance(layer, Words):
            face, style = face_of(layer), next(styles_in(shape["content"]))
            wanted = f"{penpot_family(face.family)} {penpot_weight(face.weight)}"
            if (drawn := f"{style.get('fontFamily')} {style.get('fontWeight')}") != wanted:
                yield f"Penpot lacks the font {wanted}, and drew {drawn} in its place"
    if moved:
        yield f"Penpot put {len(moved)} layers of {screen.name!r} elsewhere than bridge did, such as {moved[-1]!r}"


def _pairs(layer: Layer, page: Page, shape: Json) -> Iterator[tuple[Layer, Json]]:
    yield layer, shape
    for child, drawn in zip(layer.children if isinstance(layer, Board) else (), page.children(shape), strict=True):
        yield from _pairs(child, page, drawn)
