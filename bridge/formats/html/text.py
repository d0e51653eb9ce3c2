"""The fragments of one block's text, as elements."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from fontTools.misc.transform import Transform

from bridge.design import Run, Text, layout, paths
from bridge.design.fonts import DEFAULT_FAMILY, FontSet
from bridge.design.model import UNPRINTABLE, Align, Line
from bridge.formats.context import NeedsPixels
from bridge.formats.html import values
from bridge.formats.html.snapshot import Fragment, Node
from bridge.formats.penpot.flow import rounded_extents

_ADJOINING_PX = 0.75
_ALIGNS = ("text-align", "text-align-last")
_SPACES = re.compile(r"[\t\n\r\f]")


def family_of(listed: str, fonts: FontSet) -> str | None:
    """The first of a CSS list that is here."""
    names = (re.sub(r"\\(.)", r"\1", name.strip('"')) for name in values.split(listed))
    return next((fonts.face(name).family for name in names if fonts.has(name)), None)


def run_of(node: Node, text: str, fonts: FontSet) -> Run:
    style, lines = node.style, ""
    for above in (node, *node.ancestors):  # decorations pass down, but not into a box that is placed apart
        lines += above.style.get("text-decoration-line", "")
        is_placed = above.style.get("position") in ("absolute", "fixed")
        if above.tag != "#text" and (is_placed or above.style.get("display", "").startswith("inline-")):
            break
    size = values.length(style["font-size"])
    return Run(
        text=UNPRINTABLE.sub("", _SPACES.sub(" ", text)),
        font=family_of(style["font-family"], fonts) or DEFAULT_FAMILY,
        size=size,
        weight=round(float(style["font-weight"])),
        italic=style["font-style"] != "normal",
        color=values.paint(style["-webkit-text-fill-color"]) or "#00000000",
        letter_spacing=0 if style["letter-spacing"] == "normal" else values.length(style["letter-spacing"], size),
        underline="underline" in lines,
        strike="line-through" in lines,
    )


def advance(run: Run, fonts: FontSet, start: int = 0) -> float:
    """Of its letters from `start` on, with the spacing after the last."""
    paragraph = layout.lay_out(Text(x=0, y=0, width=1e6, height=0, runs=(run,)), fonts)[0].paragraph
    return paragraph.shape(start, len(run.text)).width + run.letter_spacing if run.text[start:] else 0


def ascent(run: Run, node: Node, fonts: FontSet) -> float:
    """Chromium rounds it after zooming."""
    return rounded_extents(run.but(size=run.size * node.zoom), fonts)[0] / node.zoom


@dataclass
class _Piece:
    run: Run
    fragment: Fragment
    baseline: float
    may_be_spread: bool

    def spread(self, fonts: FontSet) -> list[Run]:
        """Its run, with the spaces as wide as Chromium made them."""
        run = self.run
        if not (self.may_be_spread and " " in run.text):
            return [run]
        extra = self.fragment.box[2] - advance(run, fonts)
        if abs(extra) < 1:
            return [run]
        space = run.but(letter_spacing=round(run.letter_spacing + extra / run.text.count(" "), 3))
        return [(space if part[0] == " " else run).but(text=part) for part in re.findall(r" +|[^ ]+", run.text)]

    @property
    def left(self) -> float:
        return self.fragment.box[0]

    @property
    def right(self) -> float:
        return self.fragment.box[0] + self.fragment.box[2]


@dataclass
class _Line:
    pieces: list[_Piece] = field(default_factory=list)  # in the order of the text
    after_break: bool = False

    @property
    def tallest(self) -> _Piece:
        return max(self.pieces, key=lambda piece: piece.run.size)

    def takes(self, piece: _Piece) -> bool:
        """Whether it is beside what is there, and not over or under it."""
        near = abs(piece.baseline - self.tallest.baseline) < 0.6 * max(piece.run.size, self.tallest.run.size)
        beside = all(
            min(piece.right, one.right) - max(piece.left, one.left) < 1 + abs(piece.run.letter_spacing)
            for one in self.pieces
        )
        return near and beside

    def stretches(self) -> list[_Line]:
        """Its parts between gaps, such as padding or a picture."""
        groups: list[list[_Piece]] = []
        for piece in sorted(self.pieces, key=lambda piece: piece.left):
            if not groups or piece.left - groups[-1][-1].right > _ADJOINING_PX:
                groups.append([])
            groups[-1].append(piece)
        return [_Line([piece for piece in self.pieces if any(piece is one for one in group)]) for group in groups]


def laid_flat(nodes: Sequence[Node], block: Node) -> tuple[list[Node], Transform]:
    """Lines that run down or up as level ones, and the turn that puts them back."""
    mode = (block.style or nodes[0].style)["writing-mode"]
    if mode == "horizontal-tb":
        return list(nodes), Transform()
    if mode.startswith("vertical") and any(_stands_upright(node) for node in nodes):
        raise NeedsPixels("upright letters that run down")
    turn = Transform(0, -1, 1, 0, 0, 0) if mode == "sideways-lr" else Transform(0, 1, -1, 0, 0, 0)

    def level(fragment: Fragment) -> Fragment:
        return replace(fragment, box=paths.bounds(paths.transformed(paths.rect(*fragment.box), turn.inverse())))

    return [replace(node, fragments=[level(one) for one in node.fragments]) for node in nodes], turn


def _stands_upright(node: Node) -> bool:
    is_wide = any(unicodedata.east_asian_width(char) in "WF" for char in node.text)
    return {"upright": True, "sideways": False}.get(node.style["text-orientation"], is_wide)


def texts_of(nodes: Sequence[Node], block: Node, fonts: FontSet) -> Iterator[Text]:
    """One for all the lines, unless a gap in a line keeps them from being one."""
    lines, broken = list[_Line](), False
    for node in nodes:
        for fragment in node.fragments:
            if node.tag == "br" or (fragment.text == "\n" and node.style["white-space-collapse"] != "collapse"):
                broken = True
            elif values.length(node.style["font-size"]) > 0 and (run := run_of(node, fragment.text, fonts)).text:
                spread = node.style["word-spacing"] != "0px" or any(node.style[name] == "justify" for name in _ALIGNS)
                piece = _Piece(
                    run, fragment, fragment.box[1] + ascent(run, node, fonts), spread or "\t" in fragment.text
                )
                if broken or not (lines and lines[-1].takes(piece)):
                    lines.append(_Line(after_break=broken))
                lines[-1].pieces.append(piece)
                broken = False
    parted = [line.stretches() for line in lines]
    groups = [lines] if all(len(parts) == 1 for parts in parted) else [[part] for parts in parted for part in parts]
    yield from filter(None, (_text(group, block, fonts) for group in groups if group))


def _text(lines: list[_Line], block: Node, fonts: FontSet) -> Text | None:
    runs, placed, is_rtl = list[Run](), list[Line](), block.style["direction"] == "rtl"
    given = block.style["text-align"].removeprefix("-webkit-")
    sides: dict[str, Align] = {"center": "center", "justify": "justify", "left": "left", "right": "right"}
    align = sides.get(given) or ("right" if (given == "end") != is_rtl else "left")
    is_justified = align == "justify" and len(lines) > 1 and block.style["text-align-last"] != "justify"
    for line in lines:
        first, baseline = line.pieces[0], line.tallest.baseline
        if runs and line.after_break:
            runs.append(runs[-1].but(text="\n"))
        elif runs and not runs[-1].text.endswith(" ") and _was_a_space(runs[-1].text[-1], first):
            runs.append(runs[-1].but(text=" "))
        inked = [piece for piece in line.pieces if piece.run.text.strip()] if is_rtl else line.pieces
        left = min(piece.left for piece in inked or line.pieces)
        placed.append(Line(start=sum(len(run.text) for run in runs), x=left, baseline=baseline))
        for piece in line.pieces:
            rise = baseline - piece.baseline
            own = [piece.run] if is_justified else piece.spread(fonts)
            runs += (run.but(rise=round(rise, 3) if abs(rise) > 1 else 0) for run in own)
    justified_to, start = None, 0.0
    if is_justified:
        start = min(line.x or 0 for line in placed)
        ends = (max(line.pieces, key=lambda piece: piece.right) for line in lines)
        # With `pre-wrap`, the space at a wrap hangs past the edge.
        justified_to = max(end.right - advance(end.run, fonts, len(end.run.text.rstrip())) for end in ends) - start
        placed = [line.but(x=(line.x or 0) - start) for line in placed]
    frame = Transform().translate(start, 0)
    direction = "rtl" if is_rtl else "ltr"
    return layout.from_lines(runs, placed, frame, fonts, align=align, direction=direction, justified_to=justified_to)


def _was_a_space(before: str, piece: _Piece) -> bool:
    """Whether a wrap took the place of white space. Between text nodes that cannot be seen, but for the letters."""
    return piece.fragment.after_gap or (before not in "-–—/" and max(before, piece.run.text[0]) < "\u0e00")
