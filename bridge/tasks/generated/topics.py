"""Copy. A topic holds all that may be said of one subject, and a design takes one choice of it."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from fontTools.unicodedata import script as script_of

from bridge.tasks.generated.chance import Chance

Row = tuple[str, ...]  # the parts of one line, which `|` divides

BREAK = "\u200b"  # where a line may end in a script without spaces
SINGLE_FIELDS = ("headline", "label", "body", "brand", "button", "date", "place", "link", "badge")
FIELDS = (*SINGLE_FIELDS, "quote", "item", "step", "figure", "chart", "picture")

_SCRIPTS = {
    "Hira": "japanese", "Kana": "japanese", "Hang": "korean", "Hani": "chinese", "Arab": "arabic", "Hebr": "hebrew",
    "Deva": "devanagari", "Thai": "thai", "Grek": "greek", "Cyrl": "cyrillic", "Latn": "latin",
}  # fmt: skip
SCRIPTS = tuple(dict.fromkeys(reversed(_SCRIPTS.values())))
_RANGE = re.compile(r"\{(\d+)-(\d+)\}")


def _with_own_pictures(items: list[Row]) -> list[Row]:
    return list({item[3]: item for item in items if item[3]}.values())


@dataclass(frozen=True)
class Copy:
    """What one design may say. A field that the topic lacks is empty."""

    headline: str
    label: str
    body: str
    brand: str
    button: str
    date: str
    place: str
    link: str
    badge: str
    quote: Row  # words, author
    items: list[Row]  # name, note, price
    pictured: list[Row]  # name, note, price, picture
    steps: list[Row]  # title, note
    figures: list[Row]  # number, caption
    chart: Row  # title, then a label and a number by turns


@dataclass(frozen=True, eq=False)
class Topic:
    name: str
    fields: Mapping[str, list[Row]]
    has_ranges: bool = False  # the stock writes {2-28} for any number from 2 to 28

    def rows(self, field: str) -> list[Row]:
        """`pictured` stands for the items that have a picture of their own."""
        return _with_own_pictures(self.rows("item")) if field == "pictured" else self.fields.get(field, [])

    @cached_property
    def characters(self) -> str:
        said = (
            part
            for field, rows in self.fields.items()
            if field != "picture"
            for row in rows
            for part in row[: 3 if field == "item" else None]
        )
        text = "".join(said)
        return "".join(sorted(set(_RANGE.sub("0123456789", text) if self.has_ranges else text) - {BREAK, "\n"}))

    @cached_property
    def script(self) -> str:
        """That of the headlines. Japanese and Korean may have one in Chinese characters alone."""
        codes = [script_of(char) for row in self.rows("headline") for char in row[0] if char.isalpha()]
        # A few Latin words are common in all scripts.
        code = max(codes, key=lambda code: codes.count(code) * (1 if code == "Latn" else 3), default="Latn")
        if code == "Hani":
            used = set(map(script_of, self.characters))
            code = next(code for code in _SCRIPTS if code in used)
        return _SCRIPTS.get(code, "other-script")

    def copy(self, headline: int, chance: Chance) -> Copy:
        def number(found: re.Match[str]) -> str:
            return str(int(found[1]) + chance.below(int(found[2]) - int(found[1]) + 1))

        def filled(row: Row) -> Row:
            return tuple(_RANGE.sub(number, part) for part in row) if self.has_ranges else row

        def one(field: str) -> Row:
            return filled(chance.pick(self.rows(field))) if self.rows(field) else ()

        items = [filled(row) for row in self.rows("item")]
        return Copy(
            pictured=_with_own_pictures(items),
            **{field: "".join(one(field)) for field in SINGLE_FIELDS[1:]},
            headline=filled(self.rows("headline")[headline])[0],
            quote=one("quote"),
            items=[row[:3] for row in items],
            steps=[filled(row) for row in self.rows("step")],
            figures=[filled(row) for row in chance.shuffled(self.rows("figure"))],
            chart=one("chart"),
        )
