"""Other ways to build the same look."""

import regex

from bridge.design import Image, Line, Run, Shape, Text, geometry, layout, paths, render
from bridge.design.fonts import default_fonts
from bridge.design.itemize import runs_of


def in_parts(element, dice):
    if isinstance(element, Text):
        return text_in_parts(element, dice)
    across, down = dice.uniform(0.1, 0.9) * element.width, dice.uniform(0.1, 0.9) * element.height
    plain = isinstance(element, Shape) and element.shape == "rect" and isinstance(element.fill, str)
    if plain and not (element.stroke or element.radius or element.clip):
        boxes = (0, 0, across, element.height), (across, 0, element.width - across, element.height)
        return [element.but(**geometry.box_under(geometry.placement(element), box)) for box in boxes]
    far = 5000
    halves = (
        (paths.rect(-far, -far, far + across, 2 * far), paths.rect(across, -far, far, 2 * far))
        if element.width > element.height
        else (paths.rect(-far, -far, 2 * far, far + down), paths.rect(-far, down, 2 * far, far))
    )
    ink = None if isinstance(element, Image) else render.own_ink(element, default_fonts())
    parts = (geometry.clipped(element, paths.transformed(half, geometry.placement(element)), ink) for half in halves)
    return [part for part in parts if part]


def text_in_parts(text, dice):
    """A box for each line or word, and for parts of some Latin words, clear of ligatures."""
    parts, pattern = [], dice.choice((r".+", r"\S+", r"[a-eg-su-zA-Z](?=[a-zA-Z])|\S+"))
    for line in layout.lay_out(text, default_fonts()):
        whole = line.paragraph.two_way or line.paragraph.rtl or (text.align == "justify" and not line.wrapped)
        if text.align == "justify" and line.wrapped and (whole or pattern == ".+"):
            return [text]
        if line.paragraph.two_way and line.wrapped:  # punctuation at the cut would change sides
            return [text]
        first = line.start - line.paragraph_start
        marked = any(style.underline or style.strike for style in line.styles)
        if marked and text.align == "justify" and line.wrapped:
            return [text]
        for found in regex.finditer(".+" if whole or marked else pattern, line.text):
            x = line.x + (0 if whole else line.shaped.chars[first + found.start()][0])
            runs = tuple(runs_of(found[0], line.styles[found.start() : found.end()]))
            place = Line(start=0, x=x * text.stretch, baseline=line.baseline)
            parts.append(
                text.but(runs=runs, align="left", direction="rtl" if line.paragraph.rtl else "ltr", lines=(place,))
            )
    return parts


def cut_up(design, dice):
    return design.but(elements=tuple(part for element in design.elements for part in in_parts(element, dice)))


def with_unseen(design, target, dice):
    """Leftovers off the canvas, transparent, in the page's colour or painted over, and a repeat in place."""
    some, elements = dice.choice(target.elements), list(design.elements)
    box = {"x": dice.uniform(0, design.width / 2), "y": dice.uniform(0, design.height / 2)}
    box |= {"width": design.width / 3, "height": design.height / 3}
    words = Text(**box, runs=(Run(text="Left over 12", size=design.height / 9, color=design.background),))
    page = Shape(x=0, y=0, width=design.width, height=design.height, fill=design.background)
    solid = [
        one
        for one in elements
        if isinstance(one, Text) and one.opacity == 1 and all(len(run.color) == 7 for run in one.runs)
    ]
    if solid:
        elements.insert(elements.index(repeat := dice.choice(solid)), repeat)
    below = some, Shape(**box, fill="#ff0000"), page, Shape(**box, shape="ellipse", fill=design.background), words
    above = some.but(x=some.x + 3 * (design.width + design.height)), some.but(opacity=0), Shape(**box)
    return design.but(elements=(*below, *elements, *above))
