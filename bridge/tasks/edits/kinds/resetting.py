"""Sets a text anew after its words or its style changed, as an app would."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from bridge.design import Line, Run, Text, layout
from bridge.design.itemize import runs_of, styles_of
from bridge.tasks.edits.checks import fits
from bridge.tasks.edits.scene import Depth, Scene
from bridge.tasks.generated.chance import Chance


def is_live(text: Text) -> bool:
    """GIMP holds turned, mirrored and squeezed text as pixels, and Impress cannot clip text."""
    return not (text.rotation or text.flip_x or text.flip_y or text.clip) and abs(text.stretch - 1) < 0.05


def live_texts(scene: Scene, chance: Chance) -> Iterator[tuple[Depth, Text]]:
    for depth, text in chance.shuffled(scene.texts.items()):
        if is_live(text) and scene.is_plain_to_see(depth) and not scene.has_double(depth):
            yield depth, text


def restyled(scene: Scene, depth: Depth, **style: object) -> Text | None:
    text = scene.texts[depth]
    return _set(scene, depth, tuple(run.but(**style) for run in text.runs), [line.start for line in text.lines or ()])


def respelt(scene: Scene, depth: Depth, start: int, end: int, words: str) -> Text | None:
    """None if the characters that are replaced differ in style, since it would be open which the new ones get."""
    text = scene.texts[depth]
    styles = styles_of(text.runs)
    if len(set(styles[start:end])) != 1:
        return None
    runs = runs_of(
        text.text[:start] + words + text.text[end:], styles[:start] + [styles[start]] * len(words) + styles[end:]
    )
    grown = len(words) - (end - start)
    starts = [line.start for line in text.lines or () if not start < line.start < end]
    return _set(scene, depth, runs, [at + grown if at >= end else at for at in starts])


def _set(scene: Scene, depth: Depth, runs: tuple[Run, ...], starts: Sequence[int]) -> Text | None:
    """None where the result would not fit, or where apps would not agree on it."""
    old = scene.texts[depth]
    before = layout.lay_out(old, scene.fonts)
    if old.lines is None:
        new = old.but(runs=runs)
    else:  # the box was measured from the words, so it follows them
        plain = layout.lay_out(old.but(lines=tuple(Line(start=line.start) for line in old.lines)), scene.fonts)
        if any(abs(a.x - b.x) + abs(a.baseline - b.baseline) > 1 for a, b in zip(before, plain, strict=True)):
            return None
        new = old.but(runs=runs, lines=tuple(Line(start=start) for start in starts))
        width = old.stretch * max(line.shaped.width for line in layout.lay_out(new, scene.fonts))
        if width > old.width and any(line.wrapped for line in before):
            return None
        new = new.but(x=round(old.x + (old.width - width) * layout.ANCHORS[old.align], 3), width=round(width, 3))
    after = layout.lay_out(new, scene.fonts)
    wraps_anew = any(line.wrapped for line in after) and not any(line.wrapped for line in before)
    splits_a_word = any(
        a.end == b.start and new.text[a.end - 1 : a.end + 1].isascii() and new.text[a.end - 1] != "-"
        for a, b in pairwise(after)
    )
    new = new.but(height=round(math.fsum(line.tallest.size for line in after) * new.line_height, 2))
    return None if wraps_anew or splits_a_word or not fits(scene, {depth: new}) else new


def has_glyphs(scene: Scene, run: Run, words: str) -> bool:
    face = scene.fonts.face(run.font, run.weight, run.italic)
    return all(face.covers(char) for char in words if not char.isspace())
