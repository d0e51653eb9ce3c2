"""The mistakes that agents make. Each takes a severity from 0, slight, to 1, gross."""

from __future__ import annotations

import re
from collections.abc import Callable
from random import Random

from benchmarks.agreement import edits
from benchmarks.agreement.edits import DoesNotApply, between, factor, pick, pick_of, replaced, with_elements
from bridge.design import Design, Element, Image, Run, Shape, Stroke, Text, assets
from bridge.design.color import alpha_of, to_hex
from bridge.design.geometry import canvas_bounds
from bridge.design.model import Box, Crop

Mistake = Callable[[Design, Random, float], Design]
MISTAKES: dict[str, Mistake] = {}

_FONTS = ("Lato", "Arimo", "Arimo", "Poppins", "PT Serif", "Noto Sans", "Space Mono", "Abril Fatface", "Bebas Neue")
_STRAY_WORDS = ("Text", "Click to add Title", "Type something", "v", "rrt", "#ffffff", "48", "Layer 1")


def mistake(function: Mistake) -> Mistake:
    MISTAKES[function.__name__.replace("_", " ")] = function
    return function


# Things left out


@mistake
def text_missing(design: Design, random: Random, severity: float) -> Design:
    return replaced(design, pick_of(Text, design, random)[0])


@mistake
def picture_missing(design: Design, random: Random, severity: float) -> Design:
    return replaced(design, pick_of(Image, design, random)[0])


@mistake
def shape_missing(design: Design, random: Random, severity: float) -> Design:
    return replaced(design, pick_of(Shape, design, random)[0])


@mistake
def decorations_missing(design: Design, random: Random, severity: float) -> Design:
    small = [
        index
        for index, element in enumerate(design.elements)
        if isinstance(element, Shape) and element.width * element.height < 0.02 * design.width * design.height
    ]
    if len(small) < 2:
        raise DoesNotApply
    gone = small[-max(2, round(len(small) * between(0.4, 1, severity))) :]
    return with_elements(design, (element for index, element in enumerate(design.elements) if index not in gone))


@mistake
def unfinished(design: Design, random: Random, severity: float) -> Design:
    count = len(design.elements)
    return with_elements(design, design.elements[: max(1, count - max(1, round(count * between(0.12, 0.7, severity))))])


# Places and sizes


@mistake
def one_moved(design: Design, random: Random, severity: float) -> Design:
    index, element = pick(design, random)
    return replaced(design, index, edits.moved(element, *edits.offset(design, random, between(0.015, 0.3, severity))))


@mistake
def all_shifted(design: Design, random: Random, severity: float) -> Design:
    shift = edits.offset(design, random, between(0.01, 0.12, severity))
    return with_elements(design, (edits.moved(element, *shift) for element in design.elements))


@mistake
def all_scaled(design: Design, random: Random, severity: float) -> Design:
    scale = factor(random, 0.03, 0.35, severity)
    origin = random.choice(((0.0, 0.0), (design.width / 2, design.height / 2)))
    return with_elements(design, (edits.resized(element, scale, scale, origin) for element in design.elements))


@mistake
def jitter(design: Design, random: Random, severity: float) -> Design:
    share = between(0.006, 0.06, severity)
    shifts = [edits.offset(design, random, share * random.uniform(0.3, 1.3)) for _ in design.elements]
    return with_elements(design, (edits.moved(one, *shift) for one, shift in zip(design.elements, shifts, strict=True)))


@mistake
def wrong_size(design: Design, random: Random, severity: float) -> Design:
    index, element = pick(design, random, lambda element: not isinstance(element, Text))
    across = factor(random, 0.06, 0.9, severity)
    down = across if isinstance(element, Image) or random.random() < 0.5 else factor(random, 0.03, 0.5, severity)
    return replaced(design, index, edits.resized(element, across, down, edits.anchor(element, random)))


@mistake
def rotation_missed(design: Design, random: Random, severity: float) -> Design:
    index, element = pick(design, random, lambda element: element.rotation)
    if severity > 0.6:
        return with_elements(design, (element.but(rotation=0) for element in design.elements))
    return replaced(design, index, element.but(rotation=0))


@mistake
def wrong_rotation(design: Design, random: Random, severity: float) -> Design:
    has_turned = any(element.rotation for element in design.elements)
    index, element = pick(design, random, lambda element: element.rotation or not has_turned)
    if element.rotation and random.random() < 0.35:
        return replaced(design, index, element.but(rotation=-element.rotation))
    error = random.choice((-1, 1)) * between(2, 35, severity)
    return replaced(design, index, element.but(rotation=element.rotation + error))


@mistake
def wrong_stacking(design: Design, random: Random, severity: float) -> Design:
    """An element is raised above one that it overlaps."""
    boxes = [canvas_bounds(element) for element in design.elements]
    overlapping = [
        (lower, upper)
        for upper, (x, y, width, height) in enumerate(boxes)
        for lower, (left, top, across, down) in enumerate(boxes[:upper])
        if left < x + width and x < left + across and top < y + height and y < top + down
    ]
    if not overlapping:
        raise DoesNotApply
    lower, upper = random.choice(overlapping)
    if random.random() < 0.5:
        return edits.inserted(replaced(design, upper), lower, design.elements[upper])
    return edits.inserted(replaced(design, lower), upper, design.elements[lower])


# Pictures


@mistake
def picture_stretched(design: Design, random: Random, severity: float) -> Design:
    index, image = pick_of(Image, design, random)
    across, down = random.sample((1.0, factor(random, 0.1, 0.9, severity)), 2)
    return replaced(design, index, edits.resized(image, across, down, edits.anchor(image, random)))


@mistake
def picture_uncropped(design: Design, random: Random, severity: float) -> Design:
    """Squeezed into the box, or spilling out of it."""
    index, image = pick_of(Image, design, random, lambda image: image.crop)
    assert image.crop
    if random.random() < 0.5:
        width, height = image.width / image.crop.width, image.height / image.crop.height
        x, y = image.x - image.crop.x * width, image.y - image.crop.y * height
        image = image.but(x=x, y=y, width=width, height=height)
    return replaced(design, index, image.but(crop=None))


@mistake
def picture_not_flipped(design: Design, random: Random, severity: float) -> Design:
    index, image = pick_of(Image, design, random, lambda image: image.flip_x or image.flip_y)
    return replaced(design, index, image.but(flip_x=False, flip_y=False))


@mistake
def wrong_crop(design: Design, random: Random, severity: float) -> Design:
    index, image = pick_of(Image, design, random)
    cut = between(0.08, 0.45, severity)
    crop = Crop(x=random.uniform(0, cut), y=random.uniform(0, cut), width=1 - cut, height=1 - cut)
    return replaced(design, index, image.but(crop=crop))


@mistake
def wrong_picture(design: Design, random: Random, severity: float) -> Design:
    if len(design.assets) < 2:
        raise DoesNotApply
    index, image = pick_of(Image, design, random)
    other = random.choice(sorted(set(design.assets) - {image.asset}))
    picture = assets.load(design.assets[other])
    scale = min(image.width / picture.width(), image.height / picture.height())
    if random.random() < 0.5:  # inserted in its own proportions
        image = image.but(width=picture.width() * scale, height=picture.height() * scale)
    return replaced(design, index, image.but(asset=other, crop=None))


@mistake
def pictures_swapped(design: Design, random: Random, severity: float) -> Design:
    first, one = pick_of(Image, design, random)
    second, other = pick_of(Image, design, random, lambda image: image.asset != one.asset)
    design = replaced(design, first, one.but(asset=other.asset, crop=other.crop))
    return replaced(design, second, other.but(asset=one.asset, crop=one.crop))


# Colours and shapes


def _miscolored(design: Design, random: Random, wrong: Callable[[str], str]) -> Design:
    """One element, or all that share its colours."""
    index, element = pick(design, random, lambda element: any(edits.colors_of(element)))
    changes = {color: wrong(color) for color in edits.colors_of(element)}
    if random.random() < 0.35:
        return with_elements(design, (edits.recolored(element, changes) for element in design.elements))
    return replaced(design, index, edits.recolored(element, changes))


@mistake
def near_colour(design: Design, random: Random, severity: float) -> Design:
    return _miscolored(design, random, lambda color: edits.near_color(color, random, severity))


@mistake
def far_colour(design: Design, random: Random, severity: float) -> Design:
    return _miscolored(design, random, lambda color: edits.far_color(color, random))


@mistake
def wrong_page_colour(design: Design, random: Random, severity: float) -> Design:
    if severity > 0.7:
        return design.but(background=edits.far_color(design.background, random))
    return design.but(background=edits.near_color(design.background, random, severity / 0.7))


@mistake
def page_colour_unset(design: Design, random: Random, severity: float) -> Design:
    return design.but(background="#ffffff")


@mistake
def gradient_as_flat(design: Design, random: Random, severity: float) -> Design:
    """The samples' gradients are in their opaque pictures: one becomes a rectangle of its mean colour."""
    index, image = pick_of(Image, design, random)
    pixels = assets.decode(assets.from_uri(design.assets[image.asset]))[::8, ::8]
    if pixels[..., 3].min() < 250:
        raise DoesNotApply
    color = to_hex(*(round(float(channel) / 15) / 17 for channel in pixels.mean(axis=(0, 1))))
    return replaced(design, index, Shape(**image.model_dump(include=set(Box.model_fields)), fill=color))


@mistake
def wrong_opacity(design: Design, random: Random, severity: float) -> Design:
    if any(element.opacity < 1 for element in design.elements) and random.random() < 0.7:
        index, element = pick(design, random, lambda element: element.opacity < 1)
        return replaced(design, index, element.but(opacity=1))
    index, element = pick(design, random)
    return replaced(design, index, element.but(opacity=element.opacity * (1 - between(0.15, 0.7, severity))))


@mistake
def outline_left_on(design: Design, random: Random, severity: float) -> Design:
    width = max(1.0, edits.side(design) * between(0.002, 0.008, severity))
    stroke = Stroke(color=random.choice(("#3465a4", "#000000")), width=width)
    return with_elements(
        design,
        (one.but(stroke=stroke) if isinstance(one, Shape) and not one.stroke else one for one in design.elements),
    )


@mistake
def wrong_kind_of_shape(design: Design, random: Random, severity: float) -> Design:
    index, shape = pick_of(Shape, design, random, lambda shape: shape.shape in ("rect", "ellipse"))
    if shape.shape == "ellipse" or (shape.radius and severity < 0.7):
        return replaced(design, index, shape.but(shape="rect", radius=0))
    if severity < 0.5:
        return replaced(design, index, shape.but(radius=min(shape.width, shape.height) * between(0.1, 0.9, severity)))
    return replaced(design, index, shape.but(shape="ellipse", radius=0))


# Text


@mistake
def wrong_font(design: Design, random: Random, severity: float) -> Design:
    index, text = pick_of(Text, design, random)
    font = random.choice([font for font in _FONTS if font != text.runs[0].font])
    if severity > 0.6:
        return with_elements(
            design, (edits.restyled(one, font=font) if isinstance(one, Text) else one for one in design.elements)
        )
    return replaced(design, index, edits.restyled(text, font=font))


@mistake
def wrong_weight(design: Design, random: Random, severity: float) -> Design:
    index, text = pick_of(Text, design, random)
    return replaced(design, index, edits.restyled(text, weight=400 if text.runs[0].weight > 500 else 700))


@mistake
def styling_missed(design: Design, random: Random, severity: float) -> Design:
    """Accented words, italics, rules and spacing are typed plain."""

    def plain(text: Text) -> Text:
        run = text.runs[0].but(text=text.text, italic=False, underline=False, strike=False, letter_spacing=0)
        return text.but(runs=(run,))

    index, text = pick_of(Text, design, random, lambda text: plain(text) != text)
    return replaced(design, index, plain(text))


@mistake
def wrong_font_size(design: Design, random: Random, severity: float) -> Design:
    index, text = pick_of(Text, design, random)
    scale = factor(random, 0.06, 0.8, severity)
    across = random.choice((1.0, scale, scale))  # a box that keeps its width may wrap anew
    kept = {"center": 0.5, "right": 1}.get(text.align, 0)
    return replaced(design, index, edits.resized(text, across, scale, (text.x + kept * text.width, text.y)))


@mistake
def typos(design: Design, random: Random, severity: float) -> Design:
    index, text = pick_of(Text, design, random, lambda text: sum(map(str.isalpha, text.text)) > 3)
    for _ in range(min(round(between(1, 5, severity)), max(1, sum(map(str.isalpha, text.text)) // 4))):
        letters = [(at, letter) for at, letter in enumerate(text.text) if letter.isalpha()]
        at, letter = random.choice(letters)
        text = edits.retyped(text, at, at + 1, random.choice(("", letter * 2, random.choice(letters)[1])))
    return replaced(design, index, text)


@mistake
def wrong_number(design: Design, random: Random, severity: float) -> Design:
    index, text = pick_of(Text, design, random, lambda text: re.search("[0-9]", text.text))
    digits = list(re.finditer("[0-9]", text.text))
    for digit in random.sample(digits, min(len(digits), round(between(1, 3, severity)))):
        text = edits.retyped(text, *digit.span(), random.choice("123456789".replace(digit[0], "")))
    return replaced(design, index, text)


@mistake
def wrong_case(design: Design, random: Random, severity: float) -> Design:
    index, text = pick_of(Text, design, random, lambda text: text.text.lower() != text.text.upper())
    change = random.choice([case for case in (str.lower, str.upper, str.title) if case(text.text) != text.text])
    return replaced(design, index, text.but(runs=tuple(run.but(text=change(run.text)) for run in text.runs)))


@mistake
def words_dropped(design: Design, random: Random, severity: float) -> Design:
    index, text = pick_of(Text, design, random, lambda text: len(text.text.split()) > 2)
    words = list(re.finditer(r"\S+\s*", text.text))
    count = max(1, round(len(words) * between(0.1, 0.6, severity)))
    first = random.choice((len(words) - count, random.randint(0, len(words) - count)))
    return replaced(design, index, edits.retyped(text, words[first].start(), words[first + count - 1].end(), ""))


@mistake
def other_line_breaks(design: Design, random: Random, severity: float) -> Design:
    index, text = pick_of(Text, design, random, lambda text: len(text.text.split()) > 1)
    gap = random.choice(list(re.finditer(r"\s", text.text)))
    if gap[0] == "\n":
        wide = text.but(width=text.width * 2, x=text.x - text.width * {"center": 0.5, "right": 1}.get(text.align, 0))
        return replaced(design, index, edits.retyped(wide, *gap.span(), " "))
    return replaced(design, index, edits.retyped(text, *gap.span(), "\n"))


@mistake
def wrong_alignment(design: Design, random: Random, severity: float) -> Design:
    index, text = pick_of(Text, design, random)
    return replaced(design, index, text.but(align="center" if text.align == "left" else "left"))


# Things added


@mistake
def junk_shapes(design: Design, random: Random, severity: float) -> Design:
    colors = ["#729fcf", "#b1b2b5", "#000000"]
    colors += [color for element in design.elements for color in edits.colors_of(element) if alpha_of(color) == 1]
    junk: list[Element] = []
    for _ in range(random.choice((1, 1, 2, 3, 5))):
        size = edits.side(design) * between(0.025, 0.3, severity)
        width, height = (min(size * random.uniform(0.5, 1.5), 0.8 * most) for most in (design.width, design.height))
        x, y = random.uniform(0, design.width - width), random.uniform(0, design.height - height)
        shape = Shape(x=x, y=y, width=width, height=height, fill=random.choice(colors))
        junk.append(shape.but(shape=random.choice(("rect", "rect", "ellipse"))))
    return edits.inserted(design, random.randint(len(design.elements) // 2, len(design.elements)), *junk)


@mistake
def stray_text(design: Design, random: Random, severity: float) -> Design:
    size = max(10.0, edits.side(design) * between(0.025, 0.09, severity))
    color = random.choice(["#000000", *edits.colors_of(pick_of(Text, design, random)[1])])
    run = Run(text=random.choice(_STRAY_WORDS), font="Arimo", size=size, color=color)
    x, y = random.uniform(0, 0.7 * design.width), random.uniform(0, design.height - 1.2 * size)
    stray = Text(x=x, y=y, width=size * len(run.text), height=1.2 * size, runs=(run,))
    return edits.inserted(design, len(design.elements), stray)


@mistake
def displaced_duplicate(design: Design, random: Random, severity: float) -> Design:
    index, element = pick(design, random)
    copy = edits.moved(element, *edits.offset(design, random, between(0.012, 0.3, severity)))
    return edits.inserted(design, index + 1, copy)
