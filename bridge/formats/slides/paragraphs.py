"""Turns OpenDocument's paragraphs, spans and lists into characters and how each one looks."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby

import regex

from bridge import limits
from bridge.design import Run, color
from bridge.design.fonts import DEFAULT_FAMILY, FontSet
from bridge.design.model import UNPRINTABLE
from bridge.errors import TooLarge
from bridge.formats.slides import faces, ligatures, values
from bridge.formats.slides.reported_lines import DrawnParagraph
from bridge.formats.slides.styles import EVEN_SPACING, OdfStyle, Styles, attributes_of, script_key
from bridge.formats.slides.values import get, tag_of
from bridge.formats.xml import Node

PARAGRAPH_TAGS = ("text:p", "text:h", "text:list")

_WHITE_SPACE = re.compile(r"[ \t\r\n]+")
_STRONG = regex.compile(
    r"(?P<asian>[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Bopomofo}\u3000-\u303f\u30fc\uff00-\uffef])"
    r"|(?P<complex>[\p{Arabic}\p{Hebrew}\u0590-\u109f\u1780-\u18af])|[\p{L}0-9]"
)
_SMALL_CAPS = 0.8
# Impress's own bullets name a font that a desktop lacks. It draws them in the default one, a little lower.
_SYMBOL_FONTS, _SYMBOL_DROP = ("StarSymbol", "OpenSymbol"), 0.05
_LINK_COLOR = "#000080"
_ROMAN = dict(m=1000, cm=900, d=500, cd=400, c=100, xc=90, l=50, xl=40, x=10, ix=9, v=5, iv=4, i=1)  # noqa: C408
_EFFECTS = {
    "style:font-relief": "embossed text",
    "style:text-overline-style": "overlined text",
    "style:text-emphasize": "text with emphasis marks",
}


@dataclass(frozen=True)
class LetterLook:
    """`full_size` is that of raised, lowered or small capital letters before they were reduced."""

    run: Run
    full_size: float
    script: str = ""
    stretch: float = 1
    highlight: str = ""
    shadow: bool = False
    effect: str = ""  # what a design cannot express
    small_capital: bool = False


@dataclass
class Passage:
    """A paragraph. Its text may hold forced line breaks."""

    style: OdfStyle
    blank: LetterLook  # of an empty line
    text: str = ""
    looks: list[LetterLook] = field(default_factory=list)
    list_indent: float = 0
    label_width: float = 0
    label: Run | None = None  # the bullet or number
    bulleted: bool = False
    line_starts: list[int] | None = None  # of its later lines, where Impress has said
    drawn_scale: float | None = None  # and how far it has shrunk the letters


@dataclass
class TextSource:
    """All that the text of one shape depends on."""

    styles: Styles
    fonts: FontSet
    lineage: list[Node]  # of the shape's style
    base: OdfStyle
    automatic_color: str
    field_text: Callable[[Node], str | None]
    drawn: Mapping[Node, DrawnParagraph]
    keeps_ligatures: bool = False  # in spaced text
    _length: int = 0

    def passages(self, container: Node) -> list[Passage]:
        counts: dict[int, int] = {}
        return [passage for node in container for passage in self._blocks(node, 0, None, False, counts)]

    def _blocks(
        self, node: Node, level: int, named: Node | None, labelled: bool, counts: dict[int, int]
    ) -> Iterator[Passage]:
        tag = tag_of(node)
        if tag == "text:list":
            if (own := self.styles.find("text:list-style", get(node, "text:style-name"))) is not None:
                named = own
            for item in node:
                if start := values.share(get(item, "text:start-value")):
                    counts[level + 1] = round(start)
                for index, block in enumerate(item):
                    first = not index and tag_of(item) == "text:list-item"
                    yield from self._blocks(block, level + 1, named, first, counts)
        elif tag in PARAGRAPH_TAGS:
            for deeper in [key for key in counts if key > level]:
                del counts[deeper]
            passage = self._passage(node, level)
            if level and (rule := self._list_rule(named, level)) is not None:
                self._make_item(passage, rule, labelled and bool(passage.text), level, counts)
            yield passage

    def _style_at(self, level: int) -> OdfStyle:
        """Each level of an outline has a style of its own."""
        names = [get(node, "style:name") for node in self.lineage]
        if level < 2 or not (first := next((name for name in names if name.endswith("-outline1")), None)):
            return self.base
        style = self.styles.flat("presentation", f"{first[:-1]}{min(level, 9)}").over(self.base)
        return style if names[0] == first else self.styles.own(self.lineage[0]).over(style)

    def _passage(self, node: Node, level: int) -> Passage:
        style = self.styles.flat("paragraph", get(node, "text:style-name")).over(self._style_at(level))
        style[EVEN_SPACING] = self.base.get(EVEN_SPACING, "false")
        spans = list(self._spans(node, style, [True]))
        passage = Passage(style, self._look(spans[-1][1] if spans else style, ""))
        scripts = _scripts("".join(text for text, _ in spans))
        for text, span in spans:
            pairs = zip(text, scripts, strict=False)
            for script, group in groupby(pairs, key=lambda pair: pair[1]):
                self._append(passage, "".join(char for char, _ in group), span, self._look(span, script))
        if passage.text and (drawn := self.drawn.get(node)) and (starts := drawn.starts_in(passage.text)) is not None:
            passage.line_starts, passage.drawn_scale = starts, drawn.size / passage.looks[-1].run.size
        return passage

    def _append(self, passage: Passage, text: str, style: OdfStyle, look: LetterLook) -> None:
        case = style.get("fo:text-transform")
        text = text.upper() if case == "uppercase" else text.lower() if case == "lowercase" else text
        if case == "capitalize":
            text = re.sub(r"(?<!\S)\S", lambda first: first[0].upper(), text)
        pieces = [(text, look)]
        if style.get("fo:font-variant") == "small-caps":
            small = replace(look, run=look.run.but(size=look.run.size * _SMALL_CAPS), small_capital=True)
            pieces = [("".join(chars).upper(), small if lower else look) for lower, chars in groupby(text, str.islower)]
        if self.keeps_ligatures and "-liga" not in style.get(script_key("font-family", look.script), ""):
            pieces = [
                (part.text, replace(own, run=part.but(text="")))
                for words, own in pieces
                for part in ligatures.kept(own.run.but(text=words), self.fonts)
            ]
        for words, own in pieces:
            passage.text += words
            passage.looks += [own] * len(words)

    def _counted(self, count: int) -> int:
        self._length += count
        if self._length > limits.TEXT_CHARS:
            raise TooLarge(f"a text has more than the limit of {limits.TEXT_CHARS} characters")
        return count

    def _spans(self, node: Node, style: OdfStyle, after_space: list[bool]) -> Iterator[tuple[str, OdfStyle]]:
        """White space in the file collapses, across spans too."""

        def collapsed(raw: str | None) -> str:
            text = _WHITE_SPACE.sub(" ", raw or "")
            text = text.removeprefix(" ") if after_space[0] else text
            after_space[0] = text.endswith(" ") if text else after_space[0]
            return UNPRINTABLE.sub("", text[: self._counted(len(text))])

        if (text := collapsed(node.text)) or not len(node):
            yield text, style
        for part in node:
            tag = tag_of(part)
            if tag in ("text:s", "text:tab", "text:line-break"):
                count = self._counted(max(1, round(values.share(get(part, "text:c"), 1))))
                after_space[0] = False
                yield {"text:s": " " * count, "text:tab": "\t"}.get(tag, "\n"), style
            elif (shown := self.field_text(part)) is not None:
                yield collapsed(shown), style
            elif tag == "text:a":
                link = OdfStyle(
                    {"fo:color": style.color("fo:color", _LINK_COLOR), "style:text-underline-style": "solid"}
                )
                yield from self._spans(part, link.over(style), after_space)
            elif tag.startswith("text:"):
                yield from self._spans(
                    part, self.styles.flat("text", get(part, "text:style-name")).over(style), after_space
                )
            if text := collapsed(part.tail):
                yield text, style

    def _look(self, style: OdfStyle, script: str) -> LetterLook:
        family = style.get(script_key("font-family", script)) or (DEFAULT_FAMILY if script else "Liberation Sans")
        names = [name.strip("'\" ").partition(":")[0] for name in re.split("[,;]", family)]
        named = style.get(script_key("font-weight", script), "")
        italic = style.get(script_key("font-style", script), "normal") != "normal"
        weight = 700 if named == "bold" else round(values.share(named, 400))
        family, weight = faces.from_office([*filter(None, names)] or [DEFAULT_FAMILY], weight, italic, self.fonts)
        size = style.length(script_key("font-size", script), 18)
        height, _, scale = style.get("style:text-position", "0%").partition(" ")
        reduced = values.share(scale, 0.58) if height in ("super", "sub") or values.share(height) else 1
        rise = {"super": 0.8 * (1 - reduced), "sub": -0.2 * (1 - reduced)}.get(height, values.share(height))
        stretch = style.share("style:text-scale", 1) or 1
        run = Run(
            text="", font=family, size=size * reduced, weight=weight, italic=italic, rise=rise * size,
            color=color.faded(style.color("fo:color", self.automatic_color), style.share("loext:opacity", 1)),
            letter_spacing=style.length("fo:letter-spacing") / stretch,
            underline=style.is_on("style:text-underline-style"), strike=style.is_on("style:text-line-through-style"),
        )  # fmt: skip
        effect = next((words for name, words in _EFFECTS.items() if style.is_on(name)), "")
        effect = "outlined text" if style.flag("style:text-outline") else effect
        return LetterLook(
            run, size, script, stretch, style.color("fo:background-color"), style.is_on("fo:text-shadow"), effect
        )

    def _list_rule(self, named: Node | None, level: int) -> Node | None:
        inherited = (found for node in self.lineage for found in node.iter(values.qualified("text:list-style")))
        rules = next(inherited, None) if named is None else named
        return next((rule for rule in (() if rules is None else rules) if get(rule, "text:level") == str(level)), None)

    def _make_item(self, passage: Passage, rule: Node, labelled: bool, level: int, counts: dict[int, int]) -> None:
        given, style = attributes_of(rule), self.styles.own(rule)
        passage.label_width = style.length("text:min-label-width")
        passage.list_indent = style.length("text:space-before") + passage.label_width
        if not labelled:
            return
        first = passage.looks[0]
        label = first.run.but(
            size=first.full_size * style.share("fo:font-size", given.share("text:bullet-relative-size", 1)),
            color=style.color("fo:color", first.run.color), underline=False, strike=False, rise=0.0, letter_spacing=0.0,
        )  # fmt: skip
        if tag_of(rule) == "text:list-level-style-number":
            count = counts.get(level, round(given.share("text:start-value", 1)))
            counts[level] = count + 1
            number = _numeral(count, given.get("style:num-format", ""))
            label = label.but(text=given.get("style:num-prefix", "") + number + given.get("style:num-suffix", ""))
        else:
            bullet, passage.bulleted = given.get("text:bullet-char", "•")[:1], True
            label = label.but(text="•" if "\ue000" <= bullet <= "\uf8ff" else bullet, weight=400, italic=False)
            if self.fonts.has(family := style.get("fo:font-family", "").strip("'\"")):
                label = label.but(font=family)
            elif family in _SYMBOL_FONTS:
                label = label.but(font=DEFAULT_FAMILY, rise=-_SYMBOL_DROP * label.size)
        passage.label = label if label.text.strip() and label.size > 0 else None


def _scripts(text: str) -> Iterator[str]:
    """Spaces and punctuation go with the letters before them."""
    current = ""
    if first := _STRONG.search(text):
        current = f"-{first.lastgroup}" if first.lastgroup else ""
    for char in text:
        if strong := _STRONG.match(char):
            current = f"-{strong.lastgroup}" if strong.lastgroup else ""
        yield current


def _numeral(count: int, kind: str) -> str:
    if kind.lower() not in ("a", "i") or not 0 < count < 4000:
        return str(count) if kind else ""
    if kind.lower() == "a":
        text = chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    else:
        text = ""
        for letters, value in _ROMAN.items():
            times, count = divmod(count, value)
            text += letters * times
    return text.upper() if kind.isupper() else text
