"""Line icons on a grid of 24."""

from __future__ import annotations

from fontTools.misc.transform import Transform

from bridge.crew.layers import Board, Figure, Ink
from bridge.design import paths


def _ring(x: float, y: float, r: float) -> str:
    return f"M{x - r} {y}A{r} {r} 0 1 0 {x + r} {y}A{r} {r} 0 1 0 {x - r} {y}Z"


_DISC = _ring(12, 12, 9)
ICONS = {
    "alert": "M12 3.5L21.5 20H2.5Z M12 10V14 M12 17V17.1",
    "arrow": "M4 12H20 M14 6L20 12L14 18",
    "back": "M15 5L8 12L15 19",
    "bell": "M4.5 17.5L6 15V10A6 6 0 0 1 18 10V15L19.5 17.5Z M10 21H14",
    "bolt": "M13.5 2.5L5 13.5H11L10.5 21.5L19 10.5H13Z",
    "box": "M12 3L20.5 7.5V16.5L12 21L3.5 16.5V7.5Z M3.5 7.5L12 12L20.5 7.5 M12 12V21",
    "calendar": "M4 5.5H20V20.5H4Z M4 10.5H20 M8.5 3V7.5 M15.5 3V7.5",
    "card": "M2.5 5.5H21.5V18.5H2.5Z M2.5 10H21.5 M6 14.5H10",
    "cart": f"M2.5 4H5.5L8 15.5H18.5L20.5 7.5H6.5 {_ring(9.5, 19.5, 1)} {_ring(17, 19.5, 1)}",
    "chart": "M4 3.5V20H20.5 M9 16V12 M13.5 16V7.5 M18 16V10",
    "chat": "M3.5 4.5H20.5V16.5H11L6.5 20.5V16.5H3.5Z",
    "check": "M5 12.5L10 17.5L19 7",
    "clock": f"{_DISC} M12 7V12L15.5 14",
    "close": "M6 6L18 18 M18 6L6 18",
    "file": "M5.5 3H14L19 8V21H5.5Z M13.5 3V8.5H19",
    "globe": f"{_DISC} M3 12H21 M12 3C7 8 7 16 12 21C17 16 17 8 12 3Z",
    "heart": "M12 20C-2 11 6 0.5 12 7.5C18 0.5 26 11 12 20Z",
    "home": "M4 10.5L12 3.5L20 10.5V20.5H14.5V14.5H9.5V20.5H4Z",
    "inbox": "M3 13L6 5H18L21 13V19.5H3Z M3 13H8.5L10 15.5H14L15.5 13H21",
    "info": f"{_DISC} M12 11V16.5 M12 7.7V7.8",
    "leaf": "M6 18C2 9 10 4 20 4C20 14 15 22 6 18Z M3.5 20.5L13 11",
    "lock": "M5 10.5H19V20.5H5Z M8 10.5V7.5A4 4 0 0 1 16 7.5V10.5",
    "mail": "M3 5.5H21V18.5H3Z M3 6L12 13L21 6",
    "menu": "M4 6.5H20 M4 12H20 M4 17.5H20",
    "pin": f"M12 21.5C8 17 5 13.5 5 10A7 7 0 0 1 19 10C19 13.5 16 17 12 21.5Z {_ring(12, 10, 2.5)}",
    "plus": "M12 5V19 M5 12H19",
    "search": f"{_ring(10.5, 10.5, 6.5)} M15.5 15.5L20.5 20.5",
    "settings": f"M4 7.5H6.5 M11.5 7.5H20 M4 16.5H12.5 M17.5 16.5H20 {_ring(9, 7.5, 2.5)} {_ring(15, 16.5, 2.5)}",
    "shield": "M12 3L19.5 6V12C19.5 16 16.5 19.5 12 21C7.5 19.5 4.5 16 4.5 12V6Z M9 12L11.2 14.2L15 10",
    "star": "M12 3L14.7 9L21.2 9.7L16.3 14.1L17.7 20.5L12 17.2L6.3 20.5L7.7 14.1L2.8 9.7L9.3 9Z",
    "user": f"{_ring(12, 8, 4)} M4.5 20.5C5 13.5 19 13.5 19.5 20.5",
}


def figure(name: str, data: str, scale: float = 1) -> Figure:
    """A path, in the box that its points have in its board."""
    path = paths.transformed(paths.parse(data), Transform().scale(scale))
    x, y, width, height = paths.bounds(path)
    own = paths.to_data(paths.transformed(path, Transform().translate(-x, -y)))
    return Figure(name=name, kind="path", path=own, x=x, y=y, width=width, height=height)


def icon(name: str, size: float, ink: Ink) -> Board:
    drawn = figure(name, ICONS[name], size / 24)
    drawn.stroke, drawn.stroke_width = ink, round(max(1.5, size / 13), 1)
    return Board(name=f"Icon: {name}", width=size, height=size, children=[drawn])
