"""Food and drink, each in a square of 100 units."""

from __future__ import annotations

from bridge.tasks.generated.palettes import WHITE, mix
from bridge.tasks.generated.pictures.easel import Easel
from bridge.tasks.generated.plane import polar

CREAM, CRUST, COFFEE, LEAF, RED, STEEL = "#fff3dc", "#d08b3f", "#54301a", "#3f8a4c", "#dc3b2f", "#b9c0c7"


def shadow(e: Easel, half_width: float = 34) -> None:
    e.oval(50, 92, half_width, 3.5, e.dark, opacity=0.18)


def coffee_cup(e: Easel) -> None:
    china = e.chance.pick((e.accent, e.dark))
    e.oval(50, 86, 43, 8, WHITE, mix(WHITE, e.dark, 0.2))
    e.ring(78, 57, 11, 5.5, china)
    e.path("M18,40 H78 C78,72 68,86 48,86 C28,86 18,72 18,40Z", mix(china, WHITE, 0.15), china)
    e.oval(48, 40, 30, 7, WHITE)
    e.oval(48, 40.6, 26, 5, COFFEE)
    e.line("M36,27 C30,20 42,16 36,8 M49,26 C43,18 55,13 49,4 M62,27 C56,20 68,16 62,8", 2.4, WHITE)


def coffee_beans(e: Easel) -> None:
    for x, y in ((28, 30), (70, 26), (50, 54), (22, 74), (76, 73)):
        with e.placed(x, y, 40, e.chance.below(180)):
            e.oval(50, 50, 33, 46, mix(COFFEE, CRUST, e.chance.between(0.2, 0.5)), COFFEE)
            e.path("M50,6 C30,36 62,60 48,94 C72,60 42,38 50,6Z", "#e6bd8c")


def moka_pot(e: Easel) -> None:
    shadow(e)
    e.line("M68,26 H84 L88,50", 6, e.dark)
    e.disc(49, 10, 4, e.dark)
    e.path("M28,23 L49,12 L71,23Z M16,23 H71 L64,56 H35 L28,34Z M35,62 H64 L73,92 H26Z", e.accent)
    e.path("M54,23 H71 L64,56 H53Z M53,62 H64 L73,92 H56Z", mix(e.accent, e.dark, 0.35))
    e.box(34, 55, 31, 8, STEEL, radius=1)


def bread_loaf(e: Easel) -> None:
    e.box(3, 76, 94, 8, mix(COFFEE, CRUST, 0.3), radius=4)
    e.path("M9,66 C6,16 94,16 91,66 C91,74 86,77 78,77 H22 C14,77 9,74 9,66Z", "#e9b067", "#b3692a")
    e.line("M25,52 C27,46 31,41 36,38 M43,53 C45,46 49,40 54,36 M61,54 C63,48 66,43 71,40", 4.5, CREAM)


def doughnut(e: Easel) -> None:
    e.ring(50, 51, 29, 31, CRUST)
    icing = e.chance.pick(("#f28fb1", COFFEE, e.accent))
    e.ring(50, 49, 28, 21, icing)
    e.dots([polar(50, 49, 34, degrees) for degrees in range(0, 360, 30)], 7, icing)
    for color in (WHITE, "#ffd35c", "#7fd6d0"):
        spots = [polar(50, 49, e.chance.between(22, 34), at + e.chance.below(40)) for at in range(0, 360, 52)]
        e.line([[spot, polar(*spot, 4, e.chance.below(360))] for spot in spots], 1.7, color)


def cupcake(e: Easel) -> None:
    shadow(e, 26)
    e.path("M22,56 H78 L69,92 H31Z", e.accent)
    e.line("M35,60 L39,89 M50,60 V89 M65,60 L61,89", 2, mix(e.accent, WHITE, 0.4))
    icing = e.chance.pick((CREAM, "#f7b6cb", "#8a5636"))
    for y, half in ((44, 33), (31, 25), (20, 15)):
        e.box(50 - half, y, 2 * half, 17, mix(icing, WHITE, 0.4), mix(icing, CRUST, 0.2), radius=8.5)
    e.disc(50, 14, 7, RED)


def pizza(e: Easel) -> None:
    e.disc(50, 50, 47, "#e6a859", CRUST)
    e.disc(50, 50, 41, "#d2452b")
    e.disc(50, 50, 38, "#ffd978")
    turn = e.chance.below(60)
    e.dots([polar(50, 50, 26, turn + at + 30) for at in range(0, 360, 60)], 6.2, "#c43a28")
    e.dots([polar(50, 50, 13 + at % 120 / 3, turn + at + 14) for at in range(0, 360, 60)], 2.6, LEAF)
    e.line([[polar(50, 50, 46, turn + at), polar(50, 50, -46, turn + at)] for at in (0, 60, 120)], 0.9, "#a86426")


def tomatoes(e: Easel) -> None:
    for x, y, size in ((52, 33, 52), (28, 66, 54), (73, 68, 50)):
        with e.placed(x, y, size, e.chance.between(-25, 25)):
            e.oval(50, 54, 46, 41, "#f0563f", "#b92a22")
            e.path("M50,20 L30,10 L40,22 L22,30 L43,29 L50,42 L57,29 L78,30 L60,22 L70,10 L54,16 L53,3 H48Z", LEAF)
            e.line("M18,52 C18,46 20,42 23,39", 5, "#ffb3a1")


def carrots(e: Easel) -> None:
    for x, degrees in ((30, 16), (70, -14), (50, 2)):
        with e.placed(x, 51, 90, degrees):
            e.path(
                "M50,32 C30,20 34,8 38,4 C44,10 47,16 49,22 C46,10 48,4 52,0 C57,8 56,16 53,23 "
                "C57,14 61,9 66,7 C67,18 62,26 50,32Z",
                LEAF,
            )
            e.path("M39,36 C39,26 61,26 61,36 C61,56 55,82 50,98 C45,82 39,56 39,36Z", "#fb9b36", "#e2661b")
            e.line("M41,46 H49 M52,58 H57 M45,70 H50", 1.2, "#b94f12")


def citrus_slices(e: Easel) -> None:
    peels = e.chance.shuffled(("#f7931e", "#f5c518", "#7cb342", "#f2674a"))
    for (x, y, size), peel in zip(((72, 28, 46), (74, 74, 40), (36, 54, 66)), peels, strict=False):
        with e.placed(x, y, size, e.chance.below(40)):
            e.disc(50, 50, 49, peel)
            e.disc(50, 50, 44, CREAM)
            arcs = [[polar(50, 50, 40, at + n) for n in range(3, 38, 2)] for at in range(0, 360, 40)]
            e.fill([[polar(50, 50, 5, 40 * n + 20), *arc] for n, arc in enumerate(arcs)], mix(peel, CREAM, 0.2))


def watermelon(e: Easel) -> None:
    with e.placed(50, 50, 96, e.chance.between(-18, 18)):
        for reach, color in ((48, "#2d7a45"), (44, "#dff0c2"), (40, "#f0475b")):
            e.fill([[polar(50, 30, reach, degrees) for degrees in range(0, 181, 5)]], color)
        e.dots([polar(50, 30, 18 + at % 2 * 11, at) for at in range(22, 165, 17)], 1.8, "#33201c")


def juice_glass(e: Easel) -> None:
    shadow(e, 24)
    juice = e.chance.pick(("#fb9b36", "#f0475b", "#9ccc4a"))
    e.disc(29, 26, 14, "#f5c518")
    e.disc(29, 26, 11, "#fdeea6")
    e.path("M27,24 H73 L67,92 H33Z", WHITE)
    e.line("M54,60 L61,10 L76,5", 3.2, e.accent)
    e.path("M31,36 H69 L64.5,88 H35.5Z", mix(juice, WHITE, 0.25), juice)
    e.dots([(43, 50), (55, 62), (46, 74), (59, 46)], 2, mix(juice, WHITE, 0.65))


def ice_cream(e: Easel) -> None:
    e.path("M32,52 H68 L50,98Z", "#e9b067", CRUST)
    e.line("M38,62 L56,80 M48,56 L60,68 M62,62 L44,80 M52,56 L40,68", 1, "#a86426")
    for y, color in zip((43, 24), e.chance.shuffled(("#f28fb1", "#8a5636", "#8fd3a8", "#ffd35c")), strict=False):
        e.disc(50, y - 2, 18, mix(color, WHITE, 0.25), color)
        e.dots([(35 + 10 * n, y + 10) for n in range(4)], 6.2, color)
    e.disc(54, 5, 4, RED)


OBJECTS = (
    coffee_cup, coffee_beans, moka_pot, bread_loaf, doughnut, cupcake, pizza, tomatoes, carrots, citrus_slices,
    watermelon, juice_glass, ice_cream,
)  # fmt: skip
