"""Where GIMP 2.10 and GIMP 3 have their controls, with the desktops' profile."""

from __future__ import annotations

from dataclasses import dataclass

from bridge.apps.gui_expert.sight import Area, Point


@dataclass(frozen=True)
class Places:
    major: int
    # On the screen.
    view: Area  # of the canvas, if the image's tab had no height
    foreground: Point
    delete_layer: Point
    rounded_corners: Point
    options: dict[str, dict[str, Point]]  # by the tool's key
    text_colour: Point
    text_spots: Area  # with room for the style bar that floats above the text
    # From the top left of a text layer.
    style_bar: dict[str, Point]
    # The angle and the button, from the canvas's top. The picture shows through the panel, so it cannot be read.
    rotate_panel: tuple[Point, Point]
    # Counted in presses of Tab. An option or a button that has no count is clicked.
    option_stops: dict[str, list[dict[str, int]]]  # by the tool's key, each row that Tab leads along
    first_size_stop: dict[str, int]  # by dialog
    button_stops: dict[str, int]


GIMP_2 = Places(
    major=2,
    view=Area(253, 0, 1050, 750),
    foreground=(104, 180),
    delete_layer=(1263, 784),
    rounded_corners=(11, 344),
    options={
        "r": {"radius": (205, 364), "x": (60, 502), "y": (165, 502), "width": (60, 558), "height": (165, 558)},
        "e": {"x": (60, 460), "y": (165, 460), "width": (60, 516), "height": (165, 516)},
        "g": {"gradient": (130, 335)},
        "t": {
            "font": (130, 281), "size": (90, 309), "left": (56, 451), "right": (83, 451), "center": (109, 451),
            "justify": (135, 451), "line_spacing": (62, 501), "letter_spacing": (62, 525),
        },
    },
    text_colour=(95, 419),
    text_spots=Area(270, 190, 720, 730),
    style_bar={
        "font": (80, -60), "size": (195, -60), "underline": (98, -30), "strike": (124, -30), "rise": (185, -30),
        "color": (305, -30),
    },
    rotate_panel=((880, 55), (991, 173)),
    option_stops={
        "r": [{"radius": 0, "x": 6, "y": 7, "width": 9, "height": 10}],
        "e": [{"x": 0, "y": 1, "width": 3, "height": 4}],
        "t": [{
            "font": 0, "size": 1, "left": 7, "right": 8, "center": 9, "justify": 10, "line_spacing": 12,
            "letter_spacing": 13,
        }],
    },
    first_size_stop={"scale": 0, "boundary": 2},
    button_stops={"colour": 17, "new": 26, "attributes": 23, "text attributes": 24, "scale": 7, "boundary": 13},
)  # fmt: skip

GIMP_3 = Places(
    major=3,
    view=Area(257, 0, 1012, 748),
    foreground=(105, 285),
    delete_layer=(1263, 785),
    rounded_corners=(14, 480),
    options={
        "r": {"radius": (186, 505), "width": (35, 707), "height": (165, 707), "x": (35, 648), "y": (165, 648)},
        "e": {"width": (35, 653), "height": (165, 653), "x": (35, 594), "y": (165, 594)},
        "g": {"gradient": (130, 475)},
        "t": {
            "font": (130, 415), "size": (80, 444), "left": (60, 634), "right": (90, 634), "center": (120, 634),
            "justify": (150, 634), "line_spacing": (85, 691), "letter_spacing": (85, 720),
        },
    },
    text_colour=(110, 565),
    text_spots=Area(270, 190, 500, 730),
    style_bar={
        "font": (90, -69), "size": (235, -69), "underline": (140, -33), "strike": (178, -33), "rise": (235, -33),
        "color": (478, -33),
    },
    rotate_panel=((830, 67), (952, 213)),
    option_stops={tool: [{"x": 0, "y": 1}, {"width": 0, "height": 1}] for tool in "re"},
    first_size_stop={"scale": 1, "boundary": 3},
    button_stops={},
)  # fmt: skip
