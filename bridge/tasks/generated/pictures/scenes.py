"""Landscapes and patterns."""

from __future__ import annotations

from bridge.tasks.generated.palettes import WHITE, mix
from bridge.tasks.generated.pictures.easel import Easel, Outline, circle
from bridge.tasks.generated.plane import Area, polar

SAND = "#f0d3a0"


def daylight(e: Easel, horizon: float = 0.5) -> str:
    """Paints a sky with its sun and clouds, and returns the colour of the haze."""
    top = e.chance.pick((mix(e.second, e.light, 0.1), mix(e.accent, e.light, 0.5), mix("#7ec3e6", e.second, 0.25)))
    haze = mix(e.second, e.light, 0.7)
    e.sky(top, haze, haze)
    x, y = e.width * e.chance.between(0.2, 0.8), e.height * horizon * e.chance.between(0.4, 0.65)
    e.disc(x, y, 15, WHITE, opacity=0.25)
    e.disc(x, y, 10, e.chance.pick(("#fff6d9", "#ffc46b", "#ff9a6b")))
    for x in e.across(62):
        y, size = e.height * horizon * e.chance.between(0.2, 0.6), e.chance.between(0.7, 1.2)
        puffs: list[Outline] = [circle(x - 3 * size, y - size, 5 * size), circle(x + 4 * size, y, 4 * size)]
        e.fill([*puffs, Area.around(x, y + 2 * size, 26 * size, 5 * size).rounded(2.5 * size)], mix(haze, WHITE, 0.7))
    return haze


def pines(e: Easel, places: list[float], foot: float, height: float, color: str) -> None:
    tiers = []
    for x in places:
        tall = height * e.chance.between(0.7, 1.1)
        for top, bottom, half in ((1, 0.58, 0.14), (0.8, 0.3, 0.2), (0.55, -0.05, 0.26)):
            low = foot - tall * bottom
            tiers.append([(x, foot - tall * top), (x + tall * half, low), (x - tall * half, low)])
    e.fill(tiers, color)


def peaks(e: Easel, foot: float, height: float, rock: str) -> None:
    for x in e.chance.shuffled(e.across(42)):
        tall = height * e.chance.between(0.65, 1.05)
        with e.placed(x, foot - tall / 2, tall):
            e.path("M50,0 L150,100 H-50Z", rock)
            e.path("M50,0 L150,100 H72 L52,62 L62,38Z", mix(rock, e.dark, 0.3))
            e.path("M50,0 L78,28 L66,25 L58,34 L48,24 L38,32 L34,24 L23,27Z", e.light)


def water(e: Easel, level: float) -> str:
    color = mix("#2a8fb5", e.dark, 0.25)
    e.box(0, e.height * level, e.width, e.height, mix(color, e.light, 0.45), color, mix(color, e.dark, 0.5))
    glints = [(x, e.height * level + 3 + y) for x, y in e.scattered(12, 1 - level)]
    e.fill([Area(x, y, e.chance.between(5, 14), 0.7).corners() for x, y in glints], mix(color, e.light, 0.65))
    return color


def mountain_lake(e: Easel) -> None:
    haze, shore = daylight(e), e.height * 0.66
    peaks(e, shore, min(52, e.height * 0.44), mix(mix(e.dark, e.accent, 0.3), haze, 0.35))
    pines(e, e.across(5), shore, 9, mix(e.dark, "#2f6b4f", 0.5))
    water(e, 0.66)
    e.ridge(0.96, 2, 120, e.dark)
    pines(e, [4, 15, e.width - 9], e.height * 0.97, 38, e.dark)


def pine_forest(e: Easel) -> None:
    haze, green = daylight(e), mix(e.dark, "#1f6b4a", 0.45)
    for depth in range(4):
        color, level = mix(haze, green, 0.25 + 0.25 * depth), 0.56 + 0.125 * depth
        pines(e, e.across(8 + 5 * depth), e.height * level + 2, 14 + 7 * depth, color)
        e.ridge(level, 1.5, 110, color)


def rolling_hills(e: Easel) -> None:
    haze = daylight(e)
    for depth in range(4):
        color = mix(mix(haze, mix("#5c9e52", e.second, 0.2), 0.45 + 0.18 * depth), e.dark, 0.05 * depth * depth)
        e.ridge(0.52 + 0.12 * depth, 4.5, 130, color)
        for x in e.across(55)[: 9 * (depth in (1, 2))]:
            with e.placed(x + 14 * depth, e.height * (0.52 + 0.12 * depth), 9 + 7 * depth):
                e.box(46, 40, 8, 55, e.dark)
                e.oval(50, 28, 26, 34, mix("#2f7048", e.accent, 0.2), mix("#2f7048", e.dark, 0.5))


def desert_dunes(e: Easel) -> None:
    daylight(e)
    for depth in range(4):
        color = mix(SAND, mix("#b5562d", e.accent, 0.3), 0.12 + 0.26 * depth)
        e.ridge(0.54 + 0.11 * depth, 5, 140, color, mix(color, e.dark, 0.2))
    with e.placed(e.width * e.chance.between(0.25, 0.75), e.height * 0.92 - 20, 44):
        e.line(
            "M50,100 V8 M50,66 H34 C26,66 26,60 26,36 M50,52 H66 C74,52 74,46 74,24", 13, mix(e.dark, "#2f6b4f", 0.5)
        )


def sailing_boat(e: Easel) -> None:
    daylight(e, 0.6)
    sea = water(e, 0.62)
    with e.placed(e.width * e.chance.between(0.38, 0.62), e.height * 0.74 - 25, 62, e.chance.between(-4, 4)):
        e.line("M50,2 V84", 1.6, e.dark)
        e.path("M53,4 C72,26 84,52 86,76 H53Z", WHITE)
        e.path("M47,14 C30,34 20,56 16,76 H47Z", e.accent)
        e.path("M10,81 H92 L78,97 H22Z", e.dark)
    e.ridge(0.76, 1.1, 22, sea, mix(sea, e.dark, 0.4))
    e.ridge(0.9, 1.6, 30, mix(sea, e.dark, 0.5))


def lighthouse(e: Easel) -> None:
    daylight(e, 0.7)
    water(e, 0.7)
    with e.placed(e.width * e.chance.between(0.36, 0.64), e.height * 0.82 - 33, 72):
        e.path("M50,17 L130,2 V30Z M50,17 L-30,30 V2Z", "#fff6d9", opacity=0.45)
        e.path("M42,26 H58 L64,90 H36Z", WHITE)
        e.path("M40.9,38 H59.1 L60.2,50 H39.8Z M38.6,63 H61.4 L62.5,75 H37.5Z M41,12 L50,3 L59,12Z", e.accent)
        e.box(44, 12, 12, 11, "#ffd76a")
        e.box(38, 22, 24, 4, e.dark, radius=1)
        e.path("M4,106 L18,92 L34,87 H68 L84,95 L98,106Z", e.dark)


def beach_umbrella(e: Easel) -> None:
    daylight(e)
    water(e, 0.52)
    e.ridge(0.7, 1.6, 90, WHITE)
    e.ridge(0.74, 1.6, 110, SAND, mix(SAND, e.accent, 0.15))
    with e.placed(e.width * e.chance.between(0.4, 0.6), e.height * 0.88 - 29, 62, e.chance.pick((-10, 9))):
        e.line("M50,4 V98", 2, e.dark)
        e.path("M4,42 C10,-4 90,-4 96,42Z", e.accent)
        e.path("M50,7.5 C34,14 30,28 30,42 H43 C43,28 45,16 50,7.5 C55,16 57,28 57,42 H70 C70,28 66,14 50,7.5Z", WHITE)
        e.disc(82, 92, 7, e.accent, e.second)


def tent_by_night(e: Easel) -> None:
    e.sky(e.dark, mix(e.dark, e.accent, 0.55), e.second)
    e.dots(e.scattered(40, 0.55), 0.35, e.light)
    e.ridge(0.62, 6, 120, mix(e.dark, e.accent, 0.3))
    pines(e, e.across(15), e.height * 0.8, 34, mix(e.dark, "#000000", 0.2))
    e.ridge(0.79, 1, 150, mix(e.dark, "#000000", 0.3))
    with e.placed(e.width * e.chance.between(0.4, 0.6), e.height * 0.88 - 26, 56):
        e.path("M38,42 H72 L100,96 H38Z", "#e08a2e")
        e.path("M38,42 L70,96 H4Z", "#ffc65c")
        e.path("M38,58 L51,96 H25Z", "#7a3a18")


def city_skyline(e: Easel) -> None:
    haze = daylight(e)
    for tallest, share in ((0.62, 0.35), (0.46, 0.95)):
        x, towers, windows = -3.0, [], []
        while x < e.width:
            columns, top = 3 + e.chance.below(3), e.height * (1 - tallest * e.chance.between(0.45, 1))
            towers.append(Area(x, top, 4 * columns + 2, e.height).corners())
            places = [(x + 2 + 4 * n, y) for n in range(columns) for y in range(int(top) + 4, int(e.height), 6)]
            windows += [Area(*place, 2, 3).corners() for place in places if share > 0.5 and e.chance.odds(0.45)]
            x += 4 * columns + 3
        e.fill(towers, mix(haze, mix(e.dark, e.accent, 0.15), share))
        e.fill(windows, "#ffdf94")


def row_of_houses(e: Easel) -> None:
    daylight(e)
    street, first = e.height * 0.88, e.chance.below(4)
    walls = (e.accent, mix(e.second, e.dark, 0.1), mix(e.dark, e.light, 0.25), mix(e.accent, e.light, 0.5))
    for n in range(int(e.width / 27) + 2):
        x, floors = 27 * n - 8, 2 + e.chance.below(2)
        top = street - 15 - 12 * floors
        e.box(x, top, 26, street - top, walls[(first + n) % 4])
        e.fill([[(x - 1, top + 0.2), (x + 13, top - 12), (x + 27, top + 0.2)]], e.dark)
        panes = [Area(x + 4.5 + 11 * side, top + 4 + 12 * floor, 6, 8) for side in (0, 1) for floor in range(floors)]
        e.fill([pane.corners() for pane in panes], e.light)
        e.box(x + 9.5, street - 11, 7, 15, e.dark, radius=3.5)
    e.box(0, street, e.width, e.height, mix(e.dark, e.light, 0.15))


def tulip_field(e: Easel) -> None:
    daylight(e)
    e.ridge(0.6, 3, 150, "#9cc27a")
    e.ridge(0.78, 2, 120, "#4f8f56", "#2c6142")
    for x in e.across(17):
        with e.placed(x, e.height - e.chance.between(14, 32), 50, e.chance.between(-7, 7)):
            e.path("M48.5,30 H51.5 V120 H48.5Z M50,96 C50,70 58,58 70,52 C70,72 64,88 50,96Z", "#1f5238")
            color = e.chance.pick((e.accent, mix(e.accent, WHITE, 0.45), "#ffd35c"))
            e.path("M37,6 L44,14 L50,3 L56,14 L63,6 C68,44 32,44 37,6Z", mix(color, WHITE, 0.2), color)


def geometric_tiles(e: Easel) -> None:
    columns, rows = max(1, round(e.width / 33)), max(1, round(e.height / 33))
    side = max(e.width / columns, e.height / rows)
    motifs = ("M0,0 H100 C100,55 55,100 0,100Z", "M0,0 H100 L0,100Z", "M0,100 C0,33 100,33 100,100Z", "")
    e.sky(e.dark)
    for row in range(rows):
        for column in range(columns):
            ground, color = e.chance.shuffled((e.dark, mix(e.light, e.second, 0.25), e.accent, e.second))[:2]
            with e.placed((column + 0.5) * side, (row + 0.5) * side, side + 0.2, 90 * e.chance.below(4)):
                e.box(0, 0, 100, 100, ground)
                if motif := e.chance.pick(motifs):
                    e.path(motif, color)
                else:
                    e.disc(50, 50, 36, color)


def rainbow_arches(e: Easel) -> None:
    ground = mix(e.second, e.light, 0.6)
    e.sky(ground)
    x, y = e.width * e.chance.between(0.35, 0.65), e.height * 0.66
    e.disc(*polar(x, y, 54, e.chance.pick((-50, -130))), 9, e.accent)
    for n, color in enumerate([*e.chance.shuffled((e.accent, e.second, e.dark, mix(e.accent, e.light, 0.5))), ground]):
        e.box(x - 44 + 8.5 * n, y - 44 + 8.5 * n, 88 - 17 * n, e.height + 90, color, radius=44 - 8.5 * n)


def flowing_waves(e: Easel) -> None:
    e.sky(mix(e.second, e.light, 0.5))
    shades = (e.second, mix(e.second, e.accent, 0.5), e.accent, mix(e.accent, e.dark, 0.5), e.dark)
    for depth, color in enumerate(shades):
        e.ridge(0.17 + 0.17 * depth, 7, e.chance.between(110, 170), color)


SCENES = (
    mountain_lake, pine_forest, rolling_hills, desert_dunes, sailing_boat, lighthouse, beach_umbrella, tent_by_night,
    city_skyline, row_of_houses, tulip_field, geometric_tiles, rainbow_arches, flowing_waves,
)  # fmt: skip
