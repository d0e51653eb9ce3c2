"""Palettes, and the schemes that give their colours a role."""

from __future__ import annotations

from dataclasses import dataclass, replace

WHITE, BLACK = "#ffffff", "#000000"

# Whole numbers, so that the last digit of the C library's `pow` decides nothing.
_LINEAR = [
    round(100_000 * (level / 255 / 12.92 if level <= 10 else ((level / 255 + 0.055) / 1.055) ** 2.4))
    for level in range(256)
]

# Dark, light, a strong accent, a soft second.
_PALETTES = """
14213d fdf8ef d9480f fcbf49   1d3557 f1faee d62839 a8dadc   264653 fdf6e3 cc4b2c e9c46a   2b2d42 f4f5f7 d90429 f4b6a8
283618 fefae0 a8561a dda15e   3d405b f8f4e3 b84a30 f2cc8f   003049 fbf3dc c1121f f6b352   1b1b3a fff5f2 c2185b ffb997
0b3c49 f3faf7 0b7a75 f7c548   2d1e2f fcf6ec 8e3b8a f7b32b   10243e f2f7ff 1d5fd6 ffd23f   1f2421 f3f7f0 216869 9cc5a1
3b1f1a fbf1e6 9c3d22 e8b478   22223b f7efe9 6a4c93 e0b1b8   012a36 f0f7f7 0a6c8f 7fd8be   181818 f7f5f0 d7301f f5c518
2a1a5e f7f4ff 5b3fd9 ff9fb2   12372a fbfada 2f7a45 f2b84b   3a0d1e fff3ee a4133c ffb3a1   0d1b2a eef2f5 33608f f0a868
332b24 f6f0e4 5f6f3a d9b26f   1a1a2e fef9f3 d12b55 5fd0d6   05299e f5f7ff d6246e 8fd3fe   23303b fffdf7 00796b ffab76
41251c fff7ea c2410c 9fc9b5   191d32 f4f1fa 4448c4 b5e48c   2f2235 fbf5f3 b23a5b f3c77b   0f2e2e f6f4ea b5482a 8ecfc0
202020 fafafa 2457e6 ffb4a2   35163f fff8f0 c0267a ffd166   16302b f2f5ea 8a5a2b c5d86d   082f49 f0f9ff 0369a1 fda4af
"""
# Soft enough to be the second colour of any palette.
_PASTELS = ("#ffe08a", "#ffc39e", "#ffbccd", "#d3c2f7", "#a9d4f5", "#a5e3cd", "#d3e59a", "#e3cdaa")


def channels(color: str) -> tuple[int, int, int]:
    return int(color[1:3], 16), int(color[3:5], 16), int(color[5:7], 16)


def mix(color: str, other: str, share: float) -> str:
    """`share` is that of `other`."""
    pairs = zip(channels(color), channels(other), strict=True)
    return "#" + "".join(f"{round(a + (b - a) * share):02x}" for a, b in pairs)


def distance(color: str, other: str) -> int:
    """In the channel where they differ most."""
    return max(abs(a - b) for a, b in zip(channels(color), channels(other), strict=True))


def luminance(color: str) -> float:
    red, green, blue = (_LINEAR[level] for level in channels(color))
    return (2126 * red + 7152 * green + 722 * blue) / 1e9


def contrast(color: str, grounds: list[str]) -> float:
    """WCAG's ratio against the worst of the grounds, or of any blend of them."""
    own, others = luminance(color) + 0.05, [luminance(ground) + 0.05 for ground in grounds]
    return max(own / max(others), min(others) / own, 1)


@dataclass(frozen=True)
class Palette:
    dark: str
    light: str
    accent: str
    second: str


@dataclass(frozen=True)
class Scheme:
    palette: Palette
    ground: str
    ink: str
    accent: str  # stands out on the ground
    second: str  # for ornaments
    panel: str  # near the ground, and yet plainly another colour
    block: str  # far from the ground


def _palette(dark: str, light: str, accent: str, second: str) -> Palette:
    """The accent is darkened until small light words can be read on it."""
    while contrast(light, [accent]) < 4.8:
        accent = mix(accent, BLACK, 0.03)
    return Palette(dark, light, accent, second)


def _schemes(palette: Palette) -> list[Scheme]:
    dark, light, accent, second = palette.dark, palette.light, palette.accent, palette.second
    tint, deep, dusk = mix(second, light, 0.4), mix(accent, dark, 0.15), mix(mix(accent, BLACK, 0.45), dark, 0.2)
    pale, bright, raised = mix(light, second, 0.4), mix(accent, light, 0.45), mix(dark, light, 0.14)
    return [
        Scheme(palette, light, dark, accent, second, pale, dark),
        Scheme(palette, light, dark, dusk, second, pale, accent),
        Scheme(palette, dark, light, second, mix(accent, light, 0.1), raised, light),
        Scheme(palette, dark, light, bright, accent, mix(dark, accent, 0.35), second),
        Scheme(palette, tint, dark, deep, bright, light, dark),
        Scheme(palette, second, dark, dark, light, mix(second, light, 0.6), deep),
        Scheme(palette, deep, light, mix(second, light, 0.2), mix(second, deep, 0.3), mix(deep, dark, 0.45), light),
        Scheme(palette, dusk, light, second, bright, mix(dusk, BLACK, 0.35), tint),
    ]


_CODES = [f"#{code}" for code in _PALETTES.split()]
PALETTES = tuple(_palette(*_CODES[start : start + 4]) for start in range(0, len(_CODES), 4))
# More than a family has tasks, so that each of them has its own.
SCHEMES = tuple(
    scheme
    for palette in PALETTES
    for second in (palette.second, *_PASTELS)
    for scheme in _schemes(replace(palette, second=second))
)
