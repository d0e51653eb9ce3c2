"""Pictures that an edit brings with it."""

from __future__ import annotations

from collections.abc import Callable
from random import Random

from bridge.tasks import artwork
from bridge.tasks.edits.change import shuffled
from bridge.tasks.edits.scene import Scene

_LONG_SIDE = 480
_PAINTERS: dict[str, Callable[[int, int], str]] = {
    "red-desert": lambda width, height: artwork.hills(width, height, "#f6a15c", "#ffe3b3", "#8a2b1a"),
    "green-valley": lambda width, height: artwork.hills(width, height, "#8fd0f0", "#eaf7e4", "#1d5c34"),
    "snowy-ridge": lambda width, height: artwork.hills(width, height, "#b9c9ee", "#ffffff", "#5a6f9e"),
    "calm-lagoon": lambda width, height: artwork.sea(width, height, "#9fe3f0", "#0a8f8a"),
    "evening-sail": lambda width, height: artwork.sea(width, height, "#f08aa8", "#3b2a7a"),
    "night-skyline": lambda width, height: artwork.city(width, height, "#16214d", "#d9679a"),
    "harbour-lights": lambda width, height: artwork.city(width, height, "#0d3b45", "#f2b45a"),
}


def new_pictures(scene: Scene, width: float, height: float, random: Random) -> dict[str, str]:
    """By id, in the frame's proportions. The first is the one to use; at times a second comes with it."""
    pixels = [(long, long * min(width, height) / max(width, height)) for long in range(_LONG_SIDE, _LONG_SIDE + 60)]
    long, short = min(pixels, key=lambda sides: round(abs(sides[1] - round(sides[1])), 6))
    size = (long, max(1, round(short))) if width >= height else (max(1, round(short)), long)
    unused = [name for name in shuffled(_PAINTERS, random) if name not in scene.grid.uris]
    return {name: _PAINTERS[name](*size) for name in unused[: 1 + (random.random() < 0.5)]}
