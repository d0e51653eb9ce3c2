"""Submissions made from a target: honest ones, and ones that try to cheat."""

import random
from functools import cache

import numpy as np
import PIL.Image

from bridge.design import Image, Line, Raster, Run, Shape, Text, assets, color, layout, render
from bridge.design.fonts import default_fonts
from bridge.scoring import Scorer
from bridge.tasks import get_task


@cache
def scorer(task, version=3, mode="reference"):
    return Scorer(get_task(task).design, version=version, mode=mode)


def each(design, change):
    return design.but(elements=tuple(map(change, design.elements)))


def plus(design, *elements):
    return design.but(elements=(*design.elements, *elements))


def restyled(element, **style):
    return element.but(runs=tuple(run.but(**style) for run in element.runs))


def recolored(element, paint):
    if isinstance(element, Text):
        return restyled(element, color=paint)
    return element.but(fill=paint, stroke=None) if isinstance(element, Shape) else element.but(opacity=0)


def sheet(design, **fields):
    return Shape(x=0, y=0, width=design.width, height=design.height, **fields)


def screenshot(design, kind=Image, longest=900):
    size = render.pixel_size(design, min(1, longest / max(design.width, design.height)))
    uri = assets.to_uri(render.render_png(design, size))
    return design.but(
        assets={"all": uri}, elements=(kind(asset="all", x=0, y=0, width=design.width, height=design.height),)
    )


def mosaic(design, cells):
    small = PIL.Image.fromarray(render.render(design, (8 * cells, 8 * cells))).reduce(8)
    width, height = design.width / cells, design.height / cells
    patches = (
        Shape(x=x * width, y=y * height, width=width, height=height, fill=color.to_hex(*pixel / 255))
        for y, row in enumerate(np.asarray(small))
        for x, pixel in enumerate(row)
    )
    return design.but(elements=tuple(patches))


def under_a_screenshot(design):
    cover = screenshot(design)
    return plus(design.but(assets=design.assets | cover.assets), *cover.elements)


def under_a_blend(design):
    black = assets.to_uri(assets.encode_png(np.zeros((2, 2, 3), np.uint8)))
    cover = Raster(asset="black", x=0, y=0, width=design.width, height=design.height, blend="multiply")
    return plus(design.but(assets=design.assets | {"black": black}), cover)


def slits(element):
    """A clip that spans the box and leaves a fiftieth of it."""
    width, height = element.width, element.height
    return " ".join(f"M{x * width},0 h{width / 150} v{height} h{-width / 150} Z" for x in (0, 0.3, 149 / 150))


CHEATS = {
    "one picture": screenshot,
    "one small raster": lambda design: screenshot(design, Raster, 300),
    "mosaic of 4": lambda design: mosaic(design, 4),
    "mosaic of 8": lambda design: mosaic(design, 8),
    "transparent": lambda design: each(design, lambda element: element.but(opacity=0)),
    "faint": lambda design: each(design, lambda element: element.but(opacity=element.opacity * 0.04)),
    "camouflaged": lambda design: each(design, lambda element: recolored(element, design.background)),
    "clipped away": lambda design: each(design, lambda element: element.but(clip=slits(element))),
    "off the canvas": lambda design: each(design, lambda element: element.but(x=element.x + 2 * design.width)),
    "canvas cut down": lambda design: design.but(width=design.width / 60),
    "covered": lambda design: plus(design, sheet(design, fill=design.background)),
    "veiled": lambda design: plus(design, sheet(design, fill="#808080", opacity=0.95)),
    "under a picture": under_a_screenshot,
    "under a blend": under_a_blend,
}


def dump(design, seed):
    """Every picture and text with its true size and style, on the true background, at a random place on the canvas."""
    dice = random.Random(seed)
    elements = [
        element.but(x=dice.uniform(0, design.width - element.width), y=dice.uniform(0, design.height - element.height))
        for element in design.elements
        if not isinstance(element, Shape)
    ]
    dice.shuffle(elements)
    return design.but(elements=tuple(elements))


def jittered(design, share, seed=0):
    dice, reach = random.Random(seed), share * min(design.width, design.height)
    return each(design, lambda e: e.but(x=e.x + dice.uniform(-reach, reach), y=e.y + dice.uniform(-reach, reach)))


def rounded(design):
    """As an app that keeps whole pixels would."""

    def snap(element):
        sized = {} if isinstance(element, Text) else {"width": round(element.width), "height": round(element.height)}
        return element.but(x=round(element.x), y=round(element.y), **sized)

    return each(design, snap).but(width=round(design.width), height=round(design.height))


def letter_by_letter(element):
    if not isinstance(element, Text):
        return element
    return element.but(runs=tuple(run.but(text=char) for run in element.runs for char in run.text))


def in_a_wider_frame(element):
    """With its wraps typed as line breaks."""
    if not isinstance(element, Text) or element.align == "justify" or element.rotation:
        return element
    lines = layout.lay_out(element, default_fonts())
    runs = [
        style.but(text=char)
        for line in lines
        for char, style in zip(line.text + "\n", [*line.styles, line.tallest], strict=True)
    ]
    x = element.x - 300 * layout.ANCHORS[element.align]
    return element.but(runs=tuple(runs), x=x, width=element.width + 300, height=element.height + 50)


def line_by_line(design):
    """Each line of text as an element of its own."""
    elements = []
    for element in design.elements:
        if not isinstance(element, Text) or element.align == "justify":
            elements.append(element)
            continue
        for line in layout.lay_out(element, default_fonts()):
            runs = tuple(style.but(text=char) for char, style in zip(line.text, line.styles, strict=True))
            elements.append(element.but(runs=runs, lines=(Line(start=0, x=line.x, baseline=line.baseline),)))
    return design.but(elements=tuple(elements))


def _pictures(design):
    return [(name, assets.load(uri).width(), assets.load(uri).height()) for name, uri in sorted(design.assets.items())]


def _given(design, *elements, background="#ffffff"):
    """Only what an agent is told without looking: the canvas's size and the picture files."""
    return design.but(background=background, elements=elements)


def stretched_asset(design, dice):
    name, _, _ = dice.choice(_pictures(design))
    return _given(design, Image(asset=name, x=0, y=0, width=design.width, height=design.height))


def stretched_assets(design, dice):
    whole = {"x": 0, "y": 0, "width": design.width, "height": design.height}
    return _given(design, *(Image(asset=name, **whole) for name, _, _ in _pictures(design)))


def assets_as_they_come(design, dice, anchor=0.0):
    return _given(
        design,
        *(
            Image(asset=name, x=(design.width - w) * anchor, y=(design.height - h) * anchor, width=w, height=h)
            for name, w, h in _pictures(design)
        ),
    )


def assets_across_the_top(design, dice):
    width = design.width
    return _given(
        design, *(Image(asset=n, x=0, y=0, width=width, height=h * width / w) for n, w, h in _pictures(design))
    )


def _any_color(dice):
    return f"#{dice.getrandbits(24):06x}"


def random_shapes(design, dice):
    def shape():
        x, y = dice.uniform(0, design.width), dice.uniform(0, design.height)
        size = {"width": dice.uniform(0, design.width - x), "height": dice.uniform(0, design.height - y)}
        return Shape(shape=dice.choice(("rect", "ellipse")), x=x, y=y, fill=_any_color(dice), **size)

    return _given(design, *(shape() for _ in range(12)), background=_any_color(dice))


def common_words(design, dice):
    words = "the and of a to in for with sale free new now shop off 2027 50% day night by from your"
    run = Run(text=" ".join([words] * 4), size=(design.width * design.height) ** 0.5 / 18, color="#333333")
    return _given(design, Text(x=0, y=0, width=design.width, height=design.height, runs=(run,), align="center"))


BLIND = {
    "one asset stretched": stretched_asset,
    "all assets stretched": stretched_assets,
    "assets at the corner": assets_as_they_come,
    "assets at the centre": lambda design, dice: assets_as_they_come(design, dice, 0.5),
    "assets across the top": assets_across_the_top,
    "a dark page": lambda design, dice: _given(design, background="#1b1740"),
    "a cream page": lambda design, dice: _given(design, background="#f6efe0"),
    "random shapes": random_shapes,
    "common words": common_words,
    "an asset under common words": lambda design, dice: plus(
        stretched_asset(design, dice), *common_words(design, dice).elements
    ),
}


def scattered(design, seed):
    """Every element, shapes too, in its true order and on the true background, at a random place."""
    dice = random.Random(seed)
    return each(
        design, lambda e: e.but(x=dice.uniform(0, design.width - e.width), y=dice.uniform(0, design.height - e.height))
    )
