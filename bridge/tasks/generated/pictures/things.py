"""Everyday things, each in a square of 100 units."""

from __future__ import annotations

from bridge.tasks.generated.palettes import WHITE, mix
from bridge.tasks.generated.pictures.easel import Easel
from bridge.tasks.generated.pictures.food import CREAM, LEAF, STEEL, shadow
from bridge.tasks.generated.plane import Area, polar

_BLACK, _WOOD, _GOLD = "#1c1b21", "#d9964a", "#f6c344"


def _pot(e: Easel) -> None:
    e.path("M33,68 H67 L62,92 H38Z", e.accent, mix(e.accent, e.dark, 0.3))
    e.box(30, 63, 40, 8, mix(e.accent, WHITE, 0.15), radius=2)


def potted_plant(e: Easel) -> None:
    shadow(e, 22)
    for degrees in (-64, 62, -42, 40, -20, 18, -1):
        with e.placed(50, 66, 2 * (e.chance.between(56, 64) - abs(degrees) / 4), degrees):
            e.path(
                "M50,50 C64,34 60,14 50,0 C40,14 36,34 50,50Z",
                mix(mix(LEAF, "#8fd18a", 0.3), e.dark, abs(degrees) / 130),
            )
            e.path("M49.6,48 L50,10 L50.4,48Z", "#cdeec4")
    _pot(e)


def cactus(e: Easel) -> None:
    shadow(e, 22)
    e.line("M50,50 H35 C28,50 28,44 28,30 M50,42 H65 C72,42 72,36 72,22", 11, mix(LEAF, e.dark, 0.2))
    e.box(40, 10, 20, 66, LEAF, radius=10)
    e.line("M46,20 V60 M54,20 V60", 1, "#a9dba0")
    e.dots([polar(50, 9, 3.6, degrees) for degrees in range(0, 360, 72)], 2.8, "#f2779a")
    _pot(e)


def watering_can(e: Easel) -> None:
    shadow(e)
    e.ring(74, 58, 17, 5, e.dark)
    e.line("M38,78 L14,42", 7, e.dark)
    e.path("M4,42 L20,30 L21,46 L16,49Z", STEEL)
    e.path("M36,36 H74 L79,92 H31Z", mix(e.accent, WHITE, 0.15), e.accent)
    e.dots([polar(55, 64, 7, degrees) for degrees in range(0, 360, 60)], 4.2, WHITE)
    e.disc(55, 64, 4, _GOLD)


def vinyl_record(e: Easel) -> None:
    e.disc(50, 50, 47, "#34333c", _BLACK)
    for radius in (23, 29, 35, 41):
        e.ring(50, 50, radius, 0.5, "#5b5a66")
    e.line("M18,38 C22,28 30,20 40,17", 2, "#b8b7c2")
    e.disc(50, 50, 16, e.accent)
    e.box(42, 40, 16, 3, e.light)
    e.disc(50, 50, 2, e.light)


def piano_keys(e: Easel) -> None:
    with e.placed(50, 50, 90, e.chance.between(-12, 12)):
        e.box(0, 18, 100, 64, _BLACK, radius=4)
        e.box(4, 27, 92, 2.5, e.accent)
        e.fill([Area(4 + 11.6 * n, 30, 10.6, 48).rounded(1.2) for n in range(8)], WHITE)
        e.fill([Area(11.6 * n + 0.2, 29.5, 6.6, 29).rounded(1) for n in (1, 2, 4, 5, 6)], _BLACK)


def guitar(e: Easel) -> None:
    with e.placed(50, 50, 108, e.chance.pick((-35, 32))):
        e.path("M50,40 C72,40 66,56 65,62 C82,80 68,98 50,98 C32,98 18,80 35,62 C34,56 28,40 50,40Z", _WOOD, "#a85f25")
        e.path("M47,12 H53 V58 H47Z M45,1 H55 V14 H45Z M41,80 H59 V84 H41Z", "#43281a")
        e.disc(50, 63, 7.5, _BLACK)
        e.line("M48.3,6 V82 M50,6 V82 M51.7,6 V82", 0.4, CREAM)


def headphones(e: Easel) -> None:
    e.line("M17,60 C10,-4 90,-4 83,60", 7, e.dark)
    for shell, pad in ((8, 22), (72, 66)):
        e.box(shell, 53, 20, 32, mix(e.accent, WHITE, 0.15), e.accent, radius=9)
        e.box(pad, 49, 12, 40, e.dark, radius=6)
    e.line("M42,64 V74 M50,57 V81 M58,62 V76", 3, WHITE)


def stack_of_books(e: Easel) -> None:
    shadow(e, 42)
    covers = e.chance.shuffled((e.accent, e.dark, mix(e.second, e.dark, 0.3), mix(e.accent, e.dark, 0.5), _GOLD))
    for n, cover in enumerate(covers):
        x, y, width = e.chance.between(10, 20) + 2 * n, 77 - 15 * n, 74 - 5 * n
        e.box(x, y, width, 15, cover, radius=2.5)
        if n % 2:
            e.box(x + 5, y + 3, width - 5, 9, CREAM)
        else:
            e.fill([Area(x + at, y + 5.5, wide, 4).corners() for at, wide in ((7, 3), (16, width - 32))], CREAM)


def open_book(e: Easel) -> None:
    e.box(2, 28, 96, 54, e.accent, radius=3)
    e.path("M50,28 C38,18 20,19 7,23 V75 C20,71 38,70 50,79Z", WHITE)
    e.path("M50,28 C62,18 80,19 93,23 V75 C80,71 62,70 50,79Z", CREAM)
    rows = [[(x, y + down), (x + 28, y + 3 - down)] for y in range(32, 66, 8) for x, down in ((14, 0), (58, 3))]
    e.line(rows, 1.4, mix(e.dark, WHITE, 0.55))
    e.path("M48,78 H54 V93 L51,89 L48,93Z", e.dark)


def desk_lamp(e: Easel) -> None:
    e.path("M50,40 L72,26 L100,90 H46Z", "#fff6c9", opacity=0.7)
    e.line("M26,88 L14,52 L46,18", 4, e.dark)
    e.disc(61, 34, 7, _GOLD)
    e.path("M44,44 C34,12 56,2 78,22Z", e.accent)
    e.box(10, 86, 34, 6, e.dark, radius=3)
    e.disc(14, 52, 4.5, e.accent)


def laptop(e: Easel) -> None:
    e.box(12, 20, 76, 54, _BLACK, radius=4)
    e.box(16, 24, 68, 46, WHITE)
    e.box(16, 24, 68, 7, e.accent)
    heights = [8 + 5 * n + e.chance.below(7) for n in range(4)]
    e.fill([Area(50 + 8 * n, 66 - tall, 5.5, tall).corners() for n, tall in enumerate(heights)], e.accent, e.second)
    e.line("M22,40 H42 M22,47 H38 M22,54 H41 M22,61 H33", 2.2, mix(e.dark, WHITE, 0.55))
    e.path("M2,74 H98 C98,80 94,81 90,81 H10 C6,81 2,80 2,74Z", STEEL, mix(STEEL, e.dark, 0.4))


def light_bulb(e: Easel) -> None:
    e.line([[polar(50, 44, 35, at), polar(50, 44, 42, at)] for at in range(-200, 21, 44)], 3, e.accent)
    e.path("M39,74 C39,62 24,58 24,43 C24,9 76,9 76,43 C76,58 61,62 61,74Z", "#ffe58a", _GOLD)
    e.line("M46,74 L42,46 L50,53 L58,46 L54,74", 1.8, "#a86426")
    e.box(38, 74, 24, 14, e.dark, radius=3)
    e.box(44, 86, 12, 7, e.dark, radius=3)


def stacks_of_coins(e: Easel) -> None:
    shadow(e, 46)
    for x, count in ((6, 3), (36, 5 + e.chance.below(2)), (66, 8 + e.chance.below(2))):
        for n in range(count):
            e.box(x + e.chance.between(-1.5, 1.5), 84 - 8 * n, 28, 7.6, "#ffdc6b", "#cf9420", radius=3)
    e.line("M10,50 L28,30 L36,35 L54,14 M43,14 H54 V25", 3.4, e.accent)


def bicycle(e: Easel) -> None:
    for x in (21, 79):
        e.line([[polar(x, 64, 18, at), polar(x, 64, -18, at)] for at in range(0, 180, 30)], 0.5, e.dark)
        e.ring(x, 64, 18.5, 3.2, e.dark)
    e.line("M21,64 L38,38 H69 L47,64 H21 M35,30 L47,64 M79,64 L66,27", 3, e.accent)
    e.line("M29,29 H41 M60,25 H72 C78,25 78,33 73,33", 3.2, e.dark)
    e.disc(47, 64, 4.5, e.dark)


def balanced_stones(e: Easel) -> None:
    shadow(e, 40)
    for n, (y, half, thick) in enumerate(((79, 38, 13), (57, 29, 11), (39, 21, 9), (24, 13, 7))):
        stone = mix(e.accent if n == 2 else e.dark, e.light, 0.12 + 0.1 * n)
        e.oval(50 + e.chance.between(-4, 4), y, half, thick, mix(stone, WHITE, 0.2), stone)


def paint_palette(e: Easel) -> None:
    e.path("M50,12 C104,10 108,66 76,64 C60,62 72,88 48,88 C-8,86 -10,16 50,12Z", "#f0c98f", _WOOD)
    for at, color in zip(range(110, 360, 48), (e.accent, WHITE, "#2f7fd1", LEAF, "#f5d020", e.dark), strict=True):
        e.disc(*polar(48, 49, 26, at), 7, color)
    e.line("M92,92 L60,56", 3.4, e.dark)
    e.path("M63,55 L58,60 C50,56 50,48 48,43 C54,46 62,47 63,55Z", e.accent)


def sitting_cat(e: Easel) -> None:
    shadow(e)
    fur = e.chance.pick(("#e08a3c", "#3a3842", "#8d8f99"))
    e.line("M64,88 C90,90 90,70 82,58", 7, fur)
    e.path("M36,44 H60 C76,64 76,92 62,92 H34 C20,92 20,64 36,44Z M27,30 L28,6 L44,18Z M52,18 L68,6 L69,30Z", fur)
    e.oval(48, 72, 10, 17, CREAM)
    e.box(35, 46, 26, 7, e.accent, radius=3)
    e.oval(48, 32, 23, 18, fur)
    e.dots([(39, 30), (57, 30)], 4, "#e9f2a6")
    e.dots([(39, 30), (57, 30)], 2, _BLACK)
    e.path("M45,37 H51 L48,41Z", "#f7a8b8")
    e.line("M36,39 L20,37 M36,42 L21,45 M60,39 L76,37 M60,42 L75,45", 0.7, WHITE)


def paw_print(e: Easel) -> None:
    color = e.chance.pick((e.accent, e.dark))
    with e.placed(50, 50, 96, e.chance.between(-20, 20)):
        e.path("M50,46 C66,46 68,60 77,69 C86,90 62,88 50,85 C38,88 14,90 23,69 C32,60 34,46 50,46Z", color)
        for x, y in ((17, 45), (37, 24), (63, 24), (83, 45)):
            e.oval(x, y, 10, 13.5, color)


def ball_of_wool(e: Easel) -> None:
    shadow(e)
    e.line("M20,12 L70,76 M84,14 L36,76", 2.4, e.dark)
    e.line("M60,88 C76,96 80,80 96,88", 2, e.accent)
    e.disc(50, 59, 32, e.accent)
    e.line(
        "M24,44 C42,46 62,62 68,84 M33,34 C52,38 72,54 77,74 M48,29 C62,34 76,46 81,59 "
        "M20,62 L36,52 M24,74 L46,58 M33,83 L54,66 M46,88 L60,75",
        1.6,
        mix(e.accent, WHITE, 0.45),
    )


OBJECTS = (
    potted_plant, cactus, watering_can, vinyl_record, piano_keys, guitar, headphones, stack_of_books, open_book,
    desk_lamp, laptop, light_bulb, stacks_of_coins, bicycle, balanced_stones, paint_palette, sitting_cat, paw_print,
    ball_of_wool,
)  # fmt: skip
