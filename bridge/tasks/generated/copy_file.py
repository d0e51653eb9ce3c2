"""Reads copy: lines of `field: words`, or a table with a column for each field."""

from __future__ import annotations

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from difflib import get_close_matches
from itertools import zip_longest
from pathlib import Path

from bridge import limits
from bridge.design.model import UNPRINTABLE
from bridge.errors import InvalidInput, TooLarge
from bridge.tasks.generated.topics import BREAK, FIELDS, SINGLE_FIELDS, Row, Topic

TABLE_SUFFIXES = (".csv", ".tsv")
COPY_SUFFIXES = (".txt", ".md", *TABLE_SUFFIXES)
MOST_BYTES, MOST_CHARACTERS = limits.MIB, 400  # of a file, and of one line's words

_OTHER_NAMES = {
    "title": "headline", "heading": "headline", "kicker": "label", "subtitle": "body", "text": "body",
    "description": "body", "company": "brand", "cta": "button", "call to action": "button", "when": "date",
    "where": "place", "location": "place", "address": "place", "url": "link", "website": "link", "offer": "badge",
    "product": "item", "stat": "figure", "image": "picture", "photo": "picture",
}  # fmt: skip
_PARTS = {
    "quote": ("words", "author"),
    "item": ("name", "note", "price", "picture"),
    "step": ("title", "note"),
    "figure": ("number", "caption"),
}
_FIELD_LINE = re.compile(r"(?:[-*•]\s+)?\**([A-Za-z][A-Za-z0-9 _]{0,20}?)\**\s*[:：](?!//)(?:\*\*)?\s*(.*)")
_TOPIC_LINE = re.compile(r"#+(?:\s+(.*))?|\[(.*)\]|[-=_*—]{3,}")
_NUMBER = r"[^\s\d+−-]?(?:\d|\{\d+-\d+\})[\d.,]*"
_BARS = (rf"(.+?)\s*(?::\s|[：=])\s*({_NUMBER}(?:\s\d{{3}})*\s?\D{{0,3}})", rf"(.+?)[\s:]+({_NUMBER}\s?\D{{0,3}})")
_MARKS = ((codecs.BOM_UTF32_LE, "utf-32"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))

Fields = dict[str, list[Row]]


def read_copy(path: Path) -> list[Topic]:
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise InvalidInput(f"{path}: {error.strerror}") from None
    if data.startswith((b"PK\x03\x04", b"{\\rtf", b"%PDF", b"\xd0\xcf\x11\xe0")):
        raise InvalidInput(f"{path} is not plain text; save it as text (.txt) or as a table (.csv)")
    if len(data) > MOST_BYTES:
        raise TooLarge(f"{path} is over the limit of {MOST_BYTES} bytes for a copy file")
    text = unicodedata.normalize("NFC", _decoded(data, path))
    first = text.lstrip().partition("\n")[0]
    is_table = path.suffix.lower() in TABLE_SUFFIXES or ("\t" in first and not _FIELD_LINE.fullmatch(first))
    topics = list(_table(text, path.name)) if is_table else parse_copy(text, path.name)
    if not topics:
        raise InvalidInput(f"{path} holds no copy; write at least a line like `headline: Summer sale`")
    return topics


def _decoded(data: bytes, path: Path) -> str:
    try:
        return data.decode(next((name for mark, name in _MARKS if data.startswith(mark)), "utf-8-sig"))
    except UnicodeDecodeError:
        text = data.decode("cp1252", "replace")
    # Excel and old editors save Western text like this. Other code pages would give whole words of accents.
    if "\ufffd" in text or re.search("[^\x00-\x7f]{4}", text):
        raise InvalidInput(f"{path} is in an unknown encoding; save it as UTF-8")
    return text


def parse_copy(text: str, source: str) -> list[Topic]:
    """A heading or a rule starts a topic. In a file without them, each paragraph with a headline is one."""
    lines = [line.strip().strip("\ufeff") for line in text.splitlines()]
    by_headings = any(map(_TOPIC_LINE.fullmatch, lines))
    blocks: list[tuple[str, list[tuple[str, str, str]]]] = [("", [])]
    for number, line in enumerate(lines, 1):
        where, entries = f"{source}, line {number}", blocks[-1][1]
        if (heading := _TOPIC_LINE.fullmatch(line)) or not (line or by_headings):
            blocks.append(((heading[1] or heading[2] or "") if heading else "", []))
        elif found := _FIELD_LINE.fullmatch(line):
            entries.append((_field(found[1], where), found[2], where))
        elif line and entries and line[:2] in ("- ", "* ", "• "):
            entries.append((entries[-1][0], line[2:], where))
        elif line and entries and lines[number - 2]:
            entries[-1] = (entries[-1][0], f"{entries[-1][1]} {line}", entries[-1][2])
        elif line:
            raise InvalidInput(f"{where}: {line!r:.40} names no field; write it like `headline: {line[:30]}`")
    topics: list[tuple[str, Fields]] = []
    for name, entries in blocks:
        has_headline = any(field == "headline" for field, _, _ in entries)
        if entries and (by_headings or not topics or (has_headline and "headline" in topics[-1][1])):
            topics.append((entries[0][2] + f" ({name})" * bool(name), {}))
        for field, words, where in entries:
            _add(topics[-1][1], field, words, where)
    return [_topic(name, fields) for name, fields in topics]


def _table(text: str, source: str) -> Iterator[Topic]:
    text = re.sub(r"\Asep=.\r?\n", "", text.lstrip("\r\n"))
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    try:
        header, *rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)) or [[]]
    except csv.Error as error:
        raise InvalidInput(f"{source} is not a table: {error}") from None
    columns = [_field(name, f"{source}, row 1") if name.strip() else "" for name in header]
    for number, row in enumerate(rows, 2):
        where, fields = f"{source}, row {number}", Fields()
        for field, cell in zip_longest(columns, row, fillvalue=""):
            if cell.strip() and not field:
                raise InvalidInput(f"{where}: {cell!r:.40} is in a column without a name")
            for words in [cell] if field in SINGLE_FIELDS else cell.splitlines():
                _add(fields, field, words, where)
        if fields:
            yield _topic(where, fields)


def _field(name: str, where: str) -> str:
    """Also in capitals, in the plural, or with a number, as in `Item 2`."""
    key = re.sub(r"[\s_\d]+", " ", name).strip().lower()
    for form in (key, key.removesuffix("s")):
        if (field := _OTHER_NAMES.get(form, form)) in FIELDS:
            return field
    close = "".join(f"did you mean `{match}`? " for match in get_close_matches(key, FIELDS, 1))
    raise InvalidInput(f"{where}: there is no field {name!r:.40}; {close}the fields are {', '.join(FIELDS)}")


def _add(fields: Fields, field: str, words: str, where: str) -> None:
    if found := UNPRINTABLE.search(words.replace("\r", "")):
        raise InvalidInput(f"{where} holds the control character U+{ord(found[0]):04X}; save the file as UTF-8")
    lines = (re.sub(r"[^\S\u00a0\u202f]+", " ", line).strip() for line in words.replace("\u00ad", "").splitlines())
    if not (words := "\n".join(line for line in lines if line.strip(BREAK))):
        return
    if len(words) > MOST_CHARACTERS:
        raise InvalidInput(f"{where}: the {field} has {len(words)} characters; at most {MOST_CHARACTERS} can fit")
    parts = [words] if field in SINGLE_FIELDS else [part.strip() for part in re.split("[|｜]", words)]
    if field == "chart":
        parts = _chart(parts, where)
    elif names := _PARTS.get(field):
        if field == "item" and len(parts) == 2 and re.search(r"\d", parts[1]) and len(parts[1]) <= 12:
            parts.insert(1, "")
        if len(parts) > len(names) or not parts[0]:
            raise InvalidInput(f"{where}: write it as `{field}: {' | '.join(names)}`")
        parts += [""] * (len(names) - len(parts))
    fields.setdefault(field, []).append(tuple(parts))


def _chart(parts: list[str], where: str) -> list[str]:
    title, *rest = parts
    bars = [bar for part in rest if (bar := re.fullmatch(_BARS[0], part) or re.fullmatch(_BARS[1], part))]
    if not (title and 3 <= len(bars) == len(rest) <= 6):
        example = "chart: Sales | May: 12 | June: 30 | July: 41"
        raise InvalidInput(f"{where}: a chart has a title and 3 to 6 numbers from 0 up, like `{example}`")
    return [title, *(half for bar in bars for half in bar.groups())]


def _topic(name: str, fields: Fields) -> Topic:
    if "headline" not in fields:
        raise InvalidInput(f"{name}: this topic has no `headline:`")
    return Topic(name, fields)
