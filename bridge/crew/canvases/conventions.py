"""How layers are said in Penpot's terms. The archive and the script must agree on these."""

from __future__ import annotations

from bridge.crew.layers import Board, Document, Ink, Layer, Sizing, Words
from bridge.design.fonts import Face, default_fonts

_BETWEEN_SCREENS = 120


def left_edges(document: Document) -> list[float]:
    """Of the screens, side by side on one page."""
    edges = [0.0]
    for screen in document.screens[:-1]:
        edges.append(edges[-1] + screen.width + _BETWEEN_SCREENS)
    return edges


def library_name(ink: Ink, document: Document) -> str | None:
    """None for a tint of a library colour, since Penpot would overwrite it when the library changes."""
    return ink.name if ink.name and document.palette.get(ink.name, "").lower() == ink.color.lower() else None


def layer_name(name: str) -> str:
    """Penpot refuses a name that is blank or long, and takes a slash for a folder."""
    return " / ".join(filter(None, (" ".join(part.split()) for part in name[:120].split("/")))) or "Layer"


def face_of(words: Words) -> Face:
    return default_fonts().face(words.font, words.weight, False)


def grow_type(words: Words) -> str:
    return "auto-width" if words.across == "auto" else "auto-height"


def sizing(layer: Layer, parent: Board | None) -> tuple[Sizing, Sizing]:
    """Only a layout can hug, and only a layout's child can fill. A text hugs by its `growType`."""

    def allowed(wanted: Sizing, across: bool) -> Sizing:
        can = _can_hug(layer, across) if wanted == "auto" else parent and parent.direction
        return wanted if can else "fix"

    return allowed(layer.across, True), allowed(layer.down, False)


def _can_hug(layer: Layer, across: bool) -> bool:
    """Penpot counts a child that fills as having no size, so a board whose size depends on one would collapse."""
    if not (isinstance(layer, Board) and layer.direction and layer.children):
        return False
    sizes = [(child.width, child.across) if across else (child.height, child.down) for child in layer.children]
    if across == (layer.direction == "row"):
        return all(manner != "fill" for _, manner in sizes)
    return any(manner != "fill" and size > max(sizes)[0] - 0.5 for size, manner in sizes)
