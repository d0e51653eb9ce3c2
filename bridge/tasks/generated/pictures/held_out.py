"""The pictures that only the test split shows."""

from __future__ import annotations

from bridge.tasks.generated.palettes import WHITE, mix
from bridge.tasks.generated.pictures.easel import Easel
from bridge.tasks.generated.pictures.food import CREAM, RED, STEEL, shadow
from bridge.tasks.generated.plane import polar

_BLACK = "#1c1b21"


def _night(e: Easel) -> None:
    e.sky(mix(e.dark, _BLACK, 0.4), mix(e.dark, e.accent, 0.45))
    e.dots(e.scattered(45), 0.3, e.light)
    e.dots(e.scattered(7), 0.7, e.second)


def _deep_water(e: Easel) -> None:
    e.sky(mix("#49bcd4", e.second, 0.15), mix("#12507e", e.dark, 0.5))
    e.dots(e.scattered(12), 0.8, "#bfe9f2")
    for x in e.across(24):
        with e.placed(x, e.height - 12, e.chance.between(22, 40)):
            e.path("M44,110 C20,70 64,50 44,0 C84,46 44,70 60,110Z", "#2c9a7a")
    e.ridge(0.95, 2, 70, mix(e.dark, "#12507e", 0.3))


def _summer_sky(e: Easel) -> None:
    e.sky(mix("#6fb7e8", e.second, 0.2), mix(e.second, e.light, 0.65))
    for x, y in e.scattered(4):
        e.box(x - 16, y, 32, 5, mix(e.light, "#cfe6f7", 0.3), radius=2.5)


def ringed_planet(e: Easel) -> None:
    _night(e)
    with e.placed(e.width * e.chance.between(0.42, 0.58), e.height / 2, 90, e.chance.between(-28, 20)):
        e.line("M3,50 C3,34 97,34 97,50", 3.5, mix(e.light, e.dark, 0.3))
        e.disc(50, 50, 28, e.second, e.accent)
        e.line("M3,50 C3,66 97,66 97,50", 3.5, e.light)
        e.disc(88, 14, 4, e.light)


def crescent_moon(e: Easel) -> None:
    _night(e)
    with e.placed(e.width * e.chance.between(0.35, 0.65), e.height * 0.42, 60, e.chance.between(-30, 10)):
        e.path("M60,4 C-12,4 -12,96 60,96 C70,96 80,92 88,84 C26,92 16,24 60,4Z", CREAM, "#ffd98a")
    e.ridge(0.88, 4, 120, mix(e.dark, _BLACK, 0.6))


def rocket(e: Easel) -> None:
    _night(e)
    with e.placed(e.width / 2, e.height / 2, 84, e.chance.between(-35, 35)):
        e.path("M41,72 H59 C60,84 54,92 50,102 C46,92 40,84 41,72Z", "#ffe58a", "#f2672a")
        e.path("M38,48 C26,56 24,68 25,80 L40,68 H60 L75,80 C76,68 74,56 62,48Z", mix(e.accent, WHITE, 0.2))
        e.path("M50,0 C70,20 68,52 61,73 H39 C32,52 30,20 50,0Z", WHITE, STEEL)
        e.disc(50, 32, 8.5, e.accent)
        e.disc(50, 32, 5.5, "#bfe9f2")


def telescope(e: Easel) -> None:
    shadow(e)
    e.line("M50,48 L30,91 M50,48 L70,91 M50,48 V88", 3, e.dark)
    with e.placed(50, 36, 92, -e.chance.between(16, 30)):
        e.box(4, 46, 20, 8, e.dark, radius=1)
        e.box(20, 42, 54, 16, mix(e.accent, WHITE, 0.2), e.accent, radius=2)
        e.box(72, 39, 20, 22, e.dark, radius=2)
    e.disc(50, 46, 5, STEEL)


def tropical_fish(e: Easel) -> None:
    _deep_water(e)
    small = [(x, y, 18) for x, y in e.scattered(4, 0.8)]
    for x, y, size in [*small, (e.width / 2, e.height * 0.46, 62)]:
        with e.placed(x, y, size, e.chance.between(-12, 12)):
            e.path("M30,50 L2,28 C10,44 10,56 2,72Z M40,32 C46,10 64,14 72,30Z", "#ffd35c")
            e.oval(58, 50, 38, 24, "#ff9a3d", "#f2672a")
            e.path("M46,27.3 L56,26 C62,42 62,58 56,74 L46,72.7 C52,58 52,42 46,27.3Z", WHITE)
            e.disc(80, 45, 3.6, _BLACK)


def jellyfish(e: Easel) -> None:
    _deep_water(e)
    pink = mix("#ffb3d1", e.second, 0.3)
    with e.placed(e.width / 2, e.height * 0.47, 74, e.chance.between(-18, 18)):
        e.line(
            "M30,42 C20,62 38,70 28,92 M43,42 C35,64 51,76 42,99 M57,42 C50,62 66,74 57,96 M70,42 C64,60 80,68 72,88",
            2.4,
            pink,
        )
        e.path("M16,42 C14,-8 86,-8 84,42 C66,50 34,50 16,42Z", WHITE, pink)
        e.dots([(36, 22), (54, 15), (64, 29)], 3.4, mix(pink, e.accent, 0.4))


def blue_whale(e: Easel) -> None:
    e.path(
        "M4,58 C4,26 52,28 66,52 C72,60 80,54 81,44 C74,42 70,36 70,29 C78,30 82,33 84,37 "
        "C87,32 92,30 99,30 C98,38 95,43 89,45 C90,90 4,94 4,58Z",
        "#4a8fcb",
        "#24548f",
    )
    e.path("M5,64 C24,72 44,70 60,78 C36,86 10,80 5,64Z", "#d8ecf7")
    e.disc(24, 56, 2.4, _BLACK)
    e.line("M30,31 C30,20 26,15 19,16 M30,31 C30,18 35,12 42,15", 2.6, WHITE)


def hot_air_balloons(e: Easel) -> None:
    _summer_sky(e)
    small = [(x + 12, e.height * e.chance.between(0.2, 0.75), 24) for x in e.across(52)]
    for x, y, size in [*small, (e.width / 2, e.height * 0.48, 76)]:
        with e.placed(x, y, size):
            e.line("M42,74 L45,88 M58,74 L55,88", 1, e.dark)
            e.path("M41,75 C-18,20 30,2 50,2 C70,2 118,20 59,75Z", e.chance.pick((e.accent, RED)))
            e.path("M45,75 C14,26 38,2 50,2 C62,2 86,26 55,75Z", CREAM)
            e.path("M48,75 C36,26 45,2 50,2 C55,2 64,26 52,75Z", e.dark)
            e.box(43, 87, 14, 10, "#8a5636", radius=2)


def kite(e: Easel) -> None:
    _summer_sky(e)
    with e.placed(e.width / 2, e.height / 2, 88, e.chance.between(-30, 30)):
        e.line("M50,66 C36,78 66,86 46,104", 1, e.dark)
        e.path("M50,2 L76,26 L50,68 L24,26Z", "#ffd35c")
        e.path("M50,2 L76,26 H24 L50,68Z", e.accent)
        e.path("M40,74 L53,82 V74 L40,82Z M46,89 L59,97 V89 L46,97Z", e.accent)


def windmill(e: Easel) -> None:
    _summer_sky(e)
    e.ridge(0.8, 2, 160, "#b9c85e", "#5e8f45")
    turn = e.chance.below(90)
    with e.placed(e.width * e.chance.between(0.4, 0.6), e.height * 0.88 - 37, 78):
        e.path("M41,36 H59 L67,98 H33Z", e.accent, mix(e.accent, e.dark, 0.4))
        e.path("M39,37 C40,20 60,20 61,37Z M45,98 V86 C45,80 55,80 55,86 V98Z", e.dark)
        for at in range(0, 360, 90):
            with e.placed(50, 35, 100, turn + at):
                e.box(58, 50, 30, 9, WHITE)
                e.line("M50,50 H88", 1.6, e.dark)


def popcorn(e: Easel) -> None:
    shadow(e, 26)
    for y, count in ((16, 3), (26, 5), (36, 6)):
        for n in range(count):
            x = 50 + 10 * (n - (count - 1) / 2)
            e.disc(x, y + e.chance.between(-3, 3), 7.5, CREAM, "#f3c969")
    e.path("M21,40 H79 L70,92 H30Z", WHITE)
    e.path("M21,40 H32 L38,92 H30Z M44,40 H56 L54,92 H46Z M68,40 H79 L70,92 H62Z", RED)


def film_reel(e: Easel) -> None:
    e.line("M46,87 C66,92 76,78 95,86", 6, _BLACK)
    e.disc(46, 48, 41, mix(e.dark, WHITE, 0.2), e.dark)
    turn = e.chance.below(72)
    e.dots([polar(46, 48, 24, turn + at) for at in range(0, 360, 72)], 10, e.light)
    e.disc(46, 48, 5, e.accent)


def clapperboard(e: Easel) -> None:
    e.box(12, 42, 76, 46, _BLACK, radius=3)
    e.line("M20,64 H80 M20,77 H46 M56,77 H80", 1.6, WHITE)
    for x, y, degrees in ((50, 47, 0), (48, 26, -16)):
        with e.placed(x, y, 76, degrees):
            e.box(0, 43, 100, 14, _BLACK)
            e.fill([[(at + 8, 43), (at + 20, 43), (at + 12, 57), (at, 57)] for at in range(4, 80, 24)], WHITE)
    e.disc(15, 40, 3.6, e.accent)


def cinema_tickets(e: Easel) -> None:
    for y, degrees, color in ((40, -20, e.dark), (60, e.chance.between(2, 12), e.accent)):
        with e.placed(50, y, 84, degrees):
            e.path("M2,27 H98 V42 C88,42 88,58 98,58 V73 H2 V58 C12,58 12,42 2,42Z", color)
            e.fill([[polar(40, 51, 15 - n % 2 * 8.5, 36 * n - 90) for n in range(10)]], CREAM)
            e.dots([(72, at) for at in range(32, 70, 6)], 1.3, CREAM)


SCENES = (ringed_planet, crescent_moon, rocket, tropical_fish, jellyfish, hot_air_balloons, kite, windmill)
OBJECTS = (telescope, blue_whale, popcorn, film_reel, clapperboard, cinema_tickets)
