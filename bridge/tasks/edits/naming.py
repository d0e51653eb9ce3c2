"""Names that a viewer would give to things, each of which fits one thing alone.

A name must fit its thing by a strict test, and no other thing even by a generous one. That gap is the margin.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence

from bridge.design import Element, Shape, Text, layout
from bridge.design.color_names import fairly_called, name_of
from bridge.tasks.edits.places import place_of
from bridge.tasks.edits.scene import Depth, Scene, flat_color, paints_of, type_size

_LONGEST_QUOTE = 48
_COUNTS = {3: "three", 4: "four", 5: "five", 6: "six", 7: "seven"}


def names(scene: Scene, depth: Depth) -> list[str]:
    """None, if it cannot be told from the others."""
    if depth in scene.texts:
        return list(_text_names(scene, depth))
    if depth in scene.pictures:
        return _picture_names(scene, depth)
    if depth in scene.shapes and not scene.has_double(depth):
        return list(_labelled_names(scene, depth)) or _shape_names(scene, depth)
    return []


def group_names(scene: Scene, depths: Sequence[Depth]) -> list[str]:
    """For shapes or pictures that are all that there is of their sort."""
    if len(depths) not in _COUNTS:
        return []
    count = _COUNTS[len(depths)]
    if set(depths) == {*scene.pictures, *scene.rasters}:
        return [f"the {count} pictures"]
    if not all(depth in scene.shapes for depth in depths):
        return []
    nouns = {_noun(scene, depth) for depth in depths}
    shades = {_color_name(scene.elements[depth]) for depth in depths}
    if len(nouns) > 1:
        return []
    noun, shade = nouns.pop(), shades.pop() if len(shades) == 1 else None
    rivals = [one for one in _shape_rivals(scene, depths[0], noun, shade) if one not in depths]
    return [] if rivals else [" ".join(filter(None, ("the", count, shade, f"{noun}s")))]


def description(scene: Scene, depth: Depth) -> str | None:
    """For a thing that cannot be seen, and so needs no telling apart."""
    if depth in scene.texts:
        return next((name for name in _text_names(scene, depth) if "“" in name), None)
    if depth in scene.pictures:
        return "a picture"
    phrase = " ".join(filter(None, (_color_name(scene.elements[depth]), _noun(scene, depth))))
    label = f" labelled {quoted(scene.texts[scene.labels[depth]].text)}" if depth in scene.labels else ""
    return f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}{label}"


def quoted(words: str) -> str:
    """A slash stands for a typed line break."""
    lines = (" ".join(line.split()) for line in words.split("\n"))
    return f"“{' / '.join(filter(None, lines))}”"


def _letters(words: str) -> str:
    """What is left to tell two texts apart when case, spacing and punctuation are overlooked."""
    return "".join(char for char in unicodedata.normalize("NFKC", words).casefold() if char.isalnum())


def _other_words(scene: Scene, depth: Depth) -> list[str]:
    own = [_letters(text.text) for at, text in scene.texts.items() if at != depth]
    return own + [_letters(raster.text) for raster in scene.rasters.values()]


def is_only_text_with(scene: Scene, depth: Depth, words: str) -> bool:
    key = _letters(words)
    return bool(key) and not any(key in other for other in _other_words(scene, depth))


def _quote(scene: Scene, depth: Depth) -> str | None:
    words = " ".join(scene.texts[depth].text.split())
    fit = len(words) <= _LONGEST_QUOTE and not re.search("[“”]", words) and is_only_text_with(scene, depth, words)
    return quoted(scene.texts[depth].text) if fit else None


def _text_names(scene: Scene, depth: Depth) -> Iterator[str]:
    text = scene.texts[depth]
    lines = len(layout.lay_out(text, scene.fonts))
    if quote := _quote(scene, depth):
        yield f"the text {quote}"
        if depth in scene.labels.values():
            yield f"the label {quote}"
        else:
            yield f"the line {quote}" if lines == 1 else f"the text block {quote}"
    elif len(words := " ".join(text.text.split()).lstrip('“"')) > _LONGEST_QUOTE:
        first = words[: len(" ".join(text.text.strip().partition("\n")[0].split()))]
        opening = first if len(first) <= 28 else first[:28].rpartition(" ")[0].rstrip(",.;:") or first[:10]
        if not re.search("[“”]", opening) and is_only_text_with(scene, depth, opening):
            yield f"the {'paragraph' if lines > 2 else 'text'} that begins {quoted(opening)}"
    if _is_headline(scene, depth, text):
        yield from ("the headline", "the title", "the largest text")


def _is_headline(scene: Scene, depth: Depth, text: Text) -> bool:
    """Much the largest, made of words, and with no second text that could pass for the title."""
    smallest = min(run.size for run in text.runs if run.text.strip())
    others = [one for one in scene.texts if one != depth]

    def is_prominent(one: Depth) -> bool:
        return scene.bounds(one).top < scene.bounds(depth).top or type_size(scene.texts[one]) * scene.grid.scale >= 14

    return (
        bool(others)
        and smallest * scene.grid.scale >= 12
        and not _may_hold_lettering(scene)
        and 0.6 * len(_letters(text.text)) < sum(map(str.isalpha, text.text)) >= 4
        and len(text.text) <= 60
        and depth not in scene.labels.values()
        and all(type_size(scene.texts[one]) * (2.2 if is_prominent(one) else 1.5) <= smallest for one in others)
    )


def _may_hold_lettering(scene: Scene) -> bool:
    """A logo's or a title's letters are often outlines or pixels."""
    return bool(scene.rasters) or sum(len(shape.path or "") for shape in scene.shapes.values()) > 4000


def _picture_names(scene: Scene, depth: Depth) -> list[str]:
    drawings = [one for one, shape in scene.shapes.items() if len(shape.path or "") > 400]
    rivals = [one for one in (*scene.pictures, *scene.rasters, *drawings) if one != depth]
    if scene.coverage(depth) > 0.95:
        alone = all(scene.coverage(one) < 0.5 for one in rivals)
        return ["the background picture", "the picture that fills the page"] if alone else []
    found = [name for noun in ("picture", "image") for name in _singled_out(scene, depth, noun, rivals)]
    if rivals and all(scene.coverage(one) > 0.95 for one in rivals):
        found += ["the smaller picture"] if len(rivals) == 1 and scene.coverage(depth) < 0.5 else []
    return found


def _proportion(shape: Shape) -> float:
    return max(shape.width, shape.height) / max(min(shape.width, shape.height), 0.01)


def _noun(scene: Scene, depth: Depth) -> str:
    shape = scene.shapes[depth]
    thickness, proportion = min(shape.width, shape.height), _proportion(shape)
    if shape.shape == "line" or (proportion > 8 and thickness * scene.grid.scale < 4):
        return "line"
    if shape.shape == "path" or shape.clip:
        return "shape"
    if shape.shape == "ellipse" or (shape.radius >= 0.48 * thickness and proportion < 1.05):
        return "oval" if proportion > 1.1 else "circle" if shape.fill else "ring"
    if not shape.fill:
        return "frame"
    return "square" if proportion < 1.05 else "bar" if proportion > 4 else "rectangle"


def _might_be(shape: Shape, noun: str) -> bool:
    if noun == "shape" or shape.shape == "path" or shape.clip:
        return True
    rounded = shape.radius > 0.3 * min(shape.width, shape.height) and _proportion(shape) < 3
    if noun in ("circle", "ring", "oval"):
        return shape.shape == "ellipse" or rounded
    if noun in ("line", "bar"):
        return shape.shape == "line" or _proportion(shape) > (4 if noun == "line" else 2.5) or not shape.fill
    return shape.shape == "rect" and _proportion(shape) < (1.6 if noun == "square" else 40)


def _color_name(element: Element) -> str | None:
    return name_of(shade) if (shade := flat_color(element)) else None


def _might_look(element: Element, name: str) -> bool:
    shades = paints_of(element)
    is_mixed = not shades or element.opacity < 1 or any(len(shade) > 7 for shade in shades)
    return is_mixed or any(fairly_called(shade, name) for shade in shades)


def _shape_rivals(scene: Scene, depth: Depth, noun: str, shade: str | None) -> list[Depth]:
    """Pictures count where they show a patch of the shape's colour, such as a sun beside a yellow circle."""
    rivals = [
        one
        for one, shape in scene.shapes.items()
        if one != depth and _might_be(shape, noun) and (not shade or _might_look(shape, shade))
    ]
    flat, least = flat_color(scene.elements[depth]), 0.3 * scene.seen[depth].bit_count()
    for one in (*scene.pictures, *scene.rasters):
        if not flat or scene.painted_like(flat, [one]).bit_count() > least:
            rivals.append(one)
    return rivals


def _shape_names(scene: Scene, depth: Depth) -> list[str]:
    noun, shade = _noun(scene, depth), _color_name(scene.elements[depth])
    if scene.coverage(depth) > 0.9 or (noun == "shape" and not shade):
        return []
    rivals = _shape_rivals(scene, depth, noun, shade)
    phrase = f"{shade} {noun}" if shade else noun
    return [*_singled_out(scene, depth, phrase, rivals)] or [*_beside_a_text(scene, depth, phrase, rivals)]


def _labelled_names(scene: Scene, depth: Depth) -> Iterator[str]:
    if depth not in scene.labels or not (quote := _quote(scene, scene.labels[depth])):
        return
    noun, shade = _noun(scene, depth), _color_name(scene.elements[depth])
    if noun in ("circle", "ring"):
        yield f"the round badge that says {quote}"
        if not any(_might_be(shape, noun) for one, shape in scene.shapes.items() if one != depth):
            yield "the round badge"
    elif noun in ("rectangle", "bar", "frame") and len(quote) < 24 and not scene.shapes[depth].rotation:
        yield f"the {quote} button"
    yield f"the {shade + ' ' if shade else ''}{noun} {'behind' if scene.shapes[depth].fill else 'around'} {quote}"


def _singled_out(scene: Scene, depth: Depth, phrase: str, rivals: Sequence[Depth]) -> Iterator[str]:
    own = scene.bounds(depth).cut(scene.page)
    others = [scene.bounds(one).cut(scene.page) for one in rivals]
    place = place_of(own, scene.page)
    if not rivals:
        yield f"the {phrase}"
    if place and not any(place.might_hold(other, scene.page) for other in others):
        yield f"the {phrase} {place.words}"
    if not rivals or any((one in scene.shapes) != (depth in scene.shapes) for one in rivals):
        return  # a patch in a picture has no bounds of its own to compare with
    if all(own.area > 2 * other.area and max(own.extent) > 1.2 * max(other.extent) for other in others):
        yield f"the {'larger' if len(rivals) == 1 else 'largest'} {phrase}"
    for axis, (first, last) in enumerate((("leftmost", "rightmost"), ("highest", "lowest"))):
        margin = 0.04 * scene.side
        if all(min(other.low[axis] - own.low[axis], other.high[axis] - own.high[axis]) > margin for other in others):
            yield f"the {first} {phrase}"
        if all(min(own.low[axis] - other.low[axis], own.high[axis] - other.high[axis]) > margin for other in others):
            yield f"the {last} {phrase}"


def _beside_a_text(scene: Scene, depth: Depth, phrase: str, rivals: Sequence[Depth]) -> Iterator[str]:
    own = scene.bounds(depth)
    for one in scene.texts:
        words = scene.bounds(one)
        for axis, sides in enumerate((("left of", "right of"), ("above", "below"))):
            gaps = words.low[axis] - own.high[axis], own.low[axis] - words.high[axis]
            gap, side = max(zip(gaps, sides, strict=True))
            if not (0 < gap < 0.06 * scene.side and own.cut(words).extent[1 - axis] > 0):
                continue
            is_before = side == sides[0]
            close = [
                other
                for other in map(scene.bounds, rivals)
                if min(other.cut(words).extent) > -(2 * gap + 0.02 * scene.side)
                and (other.low[axis] < words.low[axis] if is_before else other.high[axis] > words.high[axis])
            ]
            if not close and (quote := _quote(scene, one)) and scene.is_plain_to_see(one):
                yield f"the {phrase} just {side} {quote}"
