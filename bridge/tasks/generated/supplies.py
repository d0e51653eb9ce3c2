"""Designs from a user's own pictures, fonts and copy. What is not given comes from training's stock."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

import regex
from fontTools.ttLib import TTFont

from bridge.design import Design
from bridge.design.fonts import FontSet
from bridge.errors import InvalidInput, TooLarge
from bridge.tasks.generated.chance import Chance
from bridge.tasks.generated.compose import Composer, Plan
from bridge.tasks.generated.copy_file import COPY_SUFFIXES, read_copy
from bridge.tasks.generated.layouts import TRAINING_FAMILIES
from bridge.tasks.generated.page import Page
from bridge.tasks.generated.photos import PICTURE_SUFFIXES, Photos, picture_name, read_photos
from bridge.tasks.generated.pictures import TRAINING_KINDS
from bridge.tasks.generated.sheet import DoesNotFit
from bridge.tasks.generated.stock import StockGallery, stock_topics
from bridge.tasks.generated.topics import Row, Topic
from bridge.tasks.generated.typography import Pair, default_pairs, lacking, pairs_of
from bridge.tasks.generated.wrapping import wrap
from bridge.tasks.importing.fonts import FONT_SUFFIXES, Typefaces

MOST_FILES = 2_000  # of each kind

_NEEDS_NO_GLYPH = regex.compile(r"[\p{Z}\p{Default_Ignorable_Code_Point}]")
_CLUTTER = ("thumbs.db", "desktop.ini", "__macosx", "@eadir")
_ADVICE = {
    **dict.fromkeys((".heic", ".heif", ".avif", ".dng"), "save it as JPEG"),
    ".svg": "save it as PNG",
    ".woff2": "use its TTF or OTF file",
}
# The most room that any layout has for each part of a field: lines, and their length in ems.
_ROOM = {
    "headline": [(3, 20)], "label": [(1, 30)], "body": [(4, 36)], "brand": [(1, 26)], "button": [(1, 22)],
    "date": [(1, 30)], "place": [(1, 30)], "link": [(1, 30)], "badge": [(2, 7)], "quote": [(5, 20), (1, 30)],
    "item": [(1, 24), (1, 30), (1, 10)], "step": [(1, 26), (1, 34)], "figure": [(1, 9), (2, 14)], "chart": [(1, 36)],
}  # fmt: skip


@dataclass(frozen=True)
class Supplies:
    composer: Composer
    typefaces: Typefaces
    notes: list[str]  # what was passed over, and why


def read_supplies(
    home: Path, pictures: Sequence[Path] = (), fonts: Sequence[Path] = (), copy: Sequence[Path] = ()
) -> Supplies:
    """Each path is a file or a folder."""
    notes: list[str] = []
    topics = [topic for path in _files(copy, COPY_SUFFIXES, "copy", notes) for topic in read_copy(path)]
    typefaces, families = _read_fonts(home, _files(fonts, FONT_SUFFIXES, "font", notes), notes)
    photos = read_photos(_files(pictures, PICTURE_SUFFIXES, "picture", notes), notes) if pictures else None
    if photos and not photos.pictures:
        raise InvalidInput(f"none of the pictures can be used; {notes[-1]}")
    if copy:
        names = photos.names if photos else {kind: kind for kind in TRAINING_KINDS}
        pairs = {(own := _linked(topic, names)): _pairs(own, families, typefaces.fonts, notes) for topic in topics}
    else:
        pairs = _stock_pairs(families, typefaces.fonts, photos)
    return Supplies(Composer(TRAINING_FAMILIES, pairs, typefaces.fonts, photos or StockGallery()), typefaces, notes)


def design_from(supplies: Supplies, index: int, seed: int = 0) -> tuple[Design, tuple[str, ...]]:
    """A design and its tags. Copy that is too long for its family is set in another."""
    composer = supplies.composer
    first = composer.plan(index, f"own/{seed}")
    others = [family for family, *subject in composer.subjects if subject == [first.topic, first.headline]]
    for family in dict.fromkeys([first.family, *Chance(seed, index).shuffled(others)]):
        if page := _fitted(composer, plan := replace(first, family=family), seed, index):
            return page.design(), plan.tags
    headline = first.topic.rows("headline")[first.headline][0]
    raise InvalidInput(
        f"{first.topic.name}: the copy with the headline {headline!r:.60} fits no layout; "
        "shorten its longest lines and words"
    )


def _fitted(composer: Composer, plan: Plan, seed: int, index: int) -> Page | None:
    try:
        return composer.page(plan, "own", seed, index)
    except DoesNotFit:
        return None


def _files(paths: Sequence[Path], suffixes: Sequence[str], kind: str, notes: list[str]) -> list[Path]:
    """A file that is named is taken whatever its suffix."""
    found: list[Path] = []
    for path in paths:
        if not path.exists():
            raise InvalidInput(f"{path}: no such file or folder")
        before, passed_over = len(found), []
        for file in _below(path) if path.is_dir() else [path]:
            if (suffix := file.suffix.lower()) in suffixes or (file == path and suffix not in _ADVICE):
                found.append(file)
            else:
                passed_over.append(f"{file} was passed over: {_ADVICE.get(suffix, f'it is not a {kind} file')}")
            if len(found) > MOST_FILES:
                raise TooLarge(f"{path} has more than the limit of {MOST_FILES} {kind} files")
        if len(found) == before:
            raise InvalidInput("; ".join([f"{path} has no {kind} file ({', '.join(suffixes)})", *passed_over[:1]]))
        notes += passed_over
    return list(dict.fromkeys(found))


def _below(folder: Path) -> Iterator[Path]:
    """In the same order everywhere, and without what file managers leave behind."""

    def shown(names: list[str]) -> list[str]:
        return sorted(name for name in names if not name.startswith((".", "~$")) and name.lower() not in _CLUTTER)

    for parent, folders, files in os.walk(folder):
        folders[:] = shown(folders)
        yield from (Path(parent, name) for name in shown(files))


def _read_fonts(home: Path, files: list[Path], notes: list[str]) -> tuple[Typefaces, list[str]]:
    typefaces, families = Typefaces(home), set[str]()
    for path in files:
        unreadable = len(typefaces.unreadable)
        typefaces.add_file(path)
        if len(typefaces.unreadable) > unreadable:
            notes.append(f"{path} was passed over: it is not a font that can be read")
        elif path.suffix != ".pickle":  # `Typefaces` keeps no default font, though the user may have chosen one
            with TTFont(path, fontNumber=0, lazy=True) as font:
                families.add(font["name"].getDebugName(16) or font["name"].getDebugName(1) or "")
    families = {name for name in families.union(*typefaces.files.values()) if typefaces.fonts.has(name)}
    if files and not families:
        raise InvalidInput("; ".join(["none of the fonts can be used", *notes[-1:]]))
    return typefaces, sorted({typefaces.fonts.face(name).family for name in families})


def _linked(topic: Topic, names: dict[str, str]) -> Topic:
    """The topic, with each picture that it asks for under the gallery's own name."""

    def known(asked: str) -> str:
        if (name := picture_name(asked.replace("\\", "/").rpartition("/")[2])) in names:
            return names[name]
        close = ", ".join(get_close_matches(name, names, 3, 0))
        raise InvalidInput(f"{topic.name}: there is no picture {asked!r:.60}; the nearest names are {close}")

    pictures = tuple(known(name) for row in topic.rows("picture") for name in row if name)
    items: list[Row] = [(*row[:3], row[3] and known(row[3])) for row in topic.rows("item")]
    return replace(topic, fields={**topic.fields, "picture": [pictures] * bool(pictures), "item": items})


def _pairs(topic: Topic, families: list[str], fonts: FontSet, notes: list[str]) -> tuple[Pair, ...]:
    pairs = pairs_of(families, topic, fonts) or default_pairs(topic, fonts)
    if families and pairs[0].head.font not in families:
        missing = min((lacking(replace(pairs[0].body, font=family), topic, fonts) for family in families), key=len)
        notes.append(f"{topic.name} is set in the default fonts, since yours lack {missing[:12]!r}")
    for style in {style for pair in pairs for style in (pair.head, pair.body)}:
        chain = fonts.chain(style.font, style.weight, style.italic)
        for char in _NEEDS_NO_GLYPH.sub("", topic.characters):
            if not any(face.covers(char) for face in chain):
                raise InvalidInput(f"{topic.name}: no font has {char!r} (U+{ord(char):04X}); add one that does")
    _check_lengths(topic, pairs[0], fonts)
    return pairs


def _check_lengths(topic: Topic, pair: Pair, fonts: FontSet) -> None:
    """Refuses a line that no design could show, and that would otherwise just never appear."""
    for field, rooms in _ROOM.items():
        for row in topic.rows(field):
            for words, (lines, ems) in zip(row, rooms, strict=False):
                if words and not wrap(words, pair.body, ems, lines, fonts):
                    raise InvalidInput(
                        f"{topic.name}: the {field} {words!r:.60} is too long for any layout; "
                        f"there is room for {lines} x about {2 * ems} Latin letters, and lines break at spaces"
                    )


def _stock_pairs(families: list[str], fonts: FontSet, photos: Photos | None) -> dict[Topic, tuple[Pair, ...]]:
    """The stock's topics that the fonts can set. With a user's pictures, they name none of their own."""
    topics = stock_topics(False)
    if photos:
        topics = tuple(
            replace(one, fields={**one.fields, "picture": [], "item": [(*row[:3], "") for row in one.rows("item")]})
            for one in topics
        )
    pairs = {one: pairs_of(families, one, fonts) if families else default_pairs(one, fonts) for one in topics}
    if not any(pairs.values()):
        raise InvalidInput(f"{', '.join(families)} cannot set any of the built-in copy; give copy of your own")
    return {topic: own for topic, own in pairs.items() if own}
