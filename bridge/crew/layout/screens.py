"""A specification's screens, as placed layers."""

from __future__ import annotations

from bridge.crew.layers import Board, Document
from bridge.crew.layout import navigation
from bridge.crew.layout.flex import place
from bridge.crew.layout.free import free_section
from bridge.crew.layout.pictures import Supply
from bridge.crew.layout.sections import WIDE, Content
from bridge.crew.layout.theme import Theme, column, row
from bridge.crew.spec import BadSpec, Screen, Section, Spec

_WIDEST_CONTENT, _TALLEST = 1160, 20_000


def lay_out(spec: Spec, supply: Supply) -> Document:
    theme = Theme.of(spec)
    return Document(spec.name, theme.palette, [_screen(theme, supply, screen) for screen in spec.screens])


def _screen(theme: Theme, supply: Supply, screen: Screen) -> Board:
    size, dense = theme.spec.board, bool(screen.sidebar)
    width = size.width - navigation.SIDEBAR_WIDTH * dense
    margin = 32 if dense else max(24 if width < WIDE else 48, (width - _WIDEST_CONTENT) // 2)
    neighbours = zip([None, *screen.sections], screen.sections, [*screen.sections[1:], None], strict=False)
    sections = [_section(theme, supply, *three, width, margin, dense) for three in neighbours]
    # What is left of the screen's height goes to a message, or else above the footer.
    kinds = [section.kind for section in screen.sections]
    if "message" in kinds or (kinds[-1] == "footer" and len(kinds) > 1 and kinds[-2] != "free"):
        growing = sections[kinds.index("message") if "message" in kinds else -2]
        growing.down, growing.justify = "fill", "center" if "message" in kinds else "start"
    own = {"across": "fix", "width": size.width, "height": size.height, "fill": theme.ink("background")}
    if screen.sidebar:
        main = column("Main", *sections, down="fill")
        board = row(screen.name, navigation.sidebar(theme, screen.sidebar), main, align="start", **own)
    else:
        board = column(screen.name, *sections, **own)
    if place(board).height > _TALLEST:
        raise BadSpec(f"the screen {screen.name!r:.60} would be {board.height:.0f} px tall; the limit is {_TALLEST}")
    return board


def _ground(section: Section) -> str:
    return "background" if section.kind == "banner" else section.background or "background"


def _section(
    outer: Theme,
    supply: Supply,
    above: Section | None,
    section: Section,
    below: Section | None,
    width: float,
    margin: float,
    dense: bool,
) -> Board:
    own_ground = _ground(section) != "background"
    theme = outer if section.kind == "banner" else outer.on(section.background if own_ground else None, section.color)
    name, room = (
        section.name or f"{section.kind.capitalize()}: {section.heading or ''}"[:50].strip(": "),
        width - 2 * margin,
    )
    whole = 32 if dense else 24 if width < WIDE else 88

    def space(neighbour: Section | None) -> float:
        """Two sections on one ground share the room between them."""
        shares = neighbour and _ground(neighbour) == _ground(section)
        return whole if not shares else 8 if dense else whole // 2 + 4

    if section.kind == "free":
        board = free_section(theme, supply, section)
    elif section.kind in ("nav", "footer"):
        down = (20 if section.kind == "nav" else 40) if width >= WIDE else 16 if section.kind == "nav" else 24
        board = column(name, *navigation.bar(theme, section, room), padding=(down, margin, down, margin), gap=14)
    else:
        board = Content(theme, supply, section, room, dense).board(name, (space(above), margin, space(below), margin))
    board.fill = outer.ink(_ground(section)) if own_ground else None
    return board
