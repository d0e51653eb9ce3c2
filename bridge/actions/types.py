"""The actions that every dialect is translated into. Points are screen pixels and keys are X keysyms."""

from __future__ import annotations

from dataclasses import dataclass

Point = tuple[int, int]
Chord = tuple[int, ...]

# X's button numbers
LEFT, MIDDLE, RIGHT, BACK, FORWARD = 1, 2, 3, 8, 9
WHEEL = {"up": 4, "down": 5, "left": 6, "right": 7}


@dataclass(frozen=True)
class Screen:
    width: int
    height: int


@dataclass(frozen=True)
class Move:
    at: Point
    kind: str = "move"


@dataclass(frozen=True)
class Nudge:
    """A move from where the pointer is. It stops at the screen's edge."""

    by: Point
    kind: str = "nudge"


@dataclass(frozen=True)
class Click:
    at: Point | None  # None is where the pointer is
    button: int = LEFT
    count: int = 1
    held: Chord = ()
    kind: str = "click"


@dataclass(frozen=True)
class Button:
    """Half a click. A button that goes down stays down across calls."""

    at: Point | None
    down: bool
    button: int = LEFT
    kind: str = "button"


@dataclass(frozen=True)
class Drag:
    """One press at `at`, then every point of `path`."""

    at: Point | None
    path: tuple[Point, ...]
    button: int = LEFT
    held: Chord = ()
    kind: str = "drag"


@dataclass(frozen=True)
class Scroll:
    at: Point | None
    button: int
    wheel_clicks: int
    held: Chord = ()
    kind: str = "scroll"


@dataclass(frozen=True)
class Keys:
    chords: tuple[Chord, ...]
    hold_s: float = 0
    kind: str = "keys"


@dataclass(frozen=True)
class KeyState:
    """Half a key press. Keys that go down stay down across calls."""

    keys: Chord
    down: bool
    kind: str = "key_state"


@dataclass(frozen=True)
class Type:
    text: str
    kind: str = "type"


@dataclass(frozen=True)
class Wait:
    duration_s: float
    kind: str = "wait"


@dataclass(frozen=True)
class Zoom:
    """No input: the reply's picture is this region, enlarged."""

    region: tuple[int, int, int, int]


@dataclass(frozen=True)
class Finish:
    """No input: the model says that it is done, or gives up. Either way the episode is submitted."""


Input = Move | Nudge | Click | Button | Drag | Scroll | Keys | KeyState | Type | Wait
Action = Input | Zoom | Finish
