"""Soft shapes behind a layout that has no picture to give it a character of its own."""

from __future__ import annotations

from bridge.tasks.generated.page import Page
from bridge.tasks.generated.palettes import BLACK, WHITE, distance, luminance, mix
from bridge.tasks.generated.plane import Area

_NEAR, _FAR = 0.1, 0.7  # how much of another colour is mixed into the ground


def _tone(p: Page, color: str) -> str:
    """The ground, tinted until the tint is plainly neither it nor a panel, and no further."""
    share, tone = _NEAR, mix(p.background, color, _NEAR)
    while (distance(tone, p.background) < 30 or distance(tone, p.colors.panel) < 22) and share < _FAR:
        share += 0.05
        tone = mix(p.background, color, share)
    return tone


def _tints(p: Page) -> tuple[str, str]:
    """A coloured ground gets lighter and darker, since another hue would make it muddy."""
    if p.background == p.palette.light:
        return p.palette.second, p.palette.accent
    if p.background == p.palette.dark:
        return p.palette.light, p.palette.accent
    return WHITE, BLACK if luminance(p.background) < 0.3 else p.palette.dark


def ornaments(p: Page, area: Area | None = None) -> None:
    """Two of them, at opposite edges of the area that will stay in view."""
    chance, page, style = p.chance, area or p.page, p.chance.below(4)
    along, wide, colors = chance.between(0, 1), chance.odds(0.5), chance.shuffled(_tints(p))
    for edge, color in enumerate(colors):
        place = 0.8 * abs(edge - along) + chance.between(0, 0.2)
        x, y = page.at(place, edge) if wide else page.at(edge, place)
        size, tone = chance.between(0.5, 1.05) * page.side, _tone(p, color)
        if style == 0 or (style == 1 and edge):
            p.disc(Area.around(x, y, size), tone)
        elif style == 1:
            p.frame(Area.around(x, y, size * 0.8), tone, size * 0.16, oval=True)
        elif style == 2:
            p.rect(Area.around(x, y, size * 0.8), tone, size * 0.12 * p.roundness, chance.pick((20, 30, 45, 60)))
        else:
            across = edge if along < 0.5 else 1 - edge
            reach = abs(across - chance.between(0.35, 0.9)), abs(edge - chance.between(0.3, 0.8))
            p.polygon([page.at(across, edge), page.at(reach[0], edge), page.at(across, reach[1])], tone)
