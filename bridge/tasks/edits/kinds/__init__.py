"""The kinds of change. Each proposes changes to a scene, in a random order."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from bridge.tasks.edits.change import Change
from bridge.tasks.edits.kinds import adding, colors, pictures, placing, repairs, spacing, stacking, typography, words
from bridge.tasks.edits.scene import Scene
from bridge.tasks.generated.chance import Chance

MATCH = "match"

# A kind that few designs allow has more weight, so that all are used about as often.
_KINDS: dict[str, tuple[Callable[[Scene, Chance], Iterator[Change]], int]] = {
    "words": (words.reword, 10),
    "typo": (words.fix_typo, 10),
    "font": (typography.set_font, 10),
    "size": (typography.set_size, 10),
    "style": (typography.set_style, 10),
    "color": (colors.recolor, 10),
    "background": (colors.set_background, 10),
    "theme": (colors.change_theme, 10),
    "opacity": (colors.set_opacity, 10),
    "replace-picture": (pictures.replace, 10),
    "crop-picture": (pictures.crop, 10),
    "flip-picture": (pictures.flip, 10),
    "resize": (placing.resize, 10),
    "rotate": (placing.rotate, 10),
    "move": (placing.move, 10),
    "align": (spacing.align, 10),
    "distribute": (spacing.distribute, 10),
    "reorder": (stacking.reorder, 10),
    "delete": (adding.delete, 10),
    "duplicate": (adding.duplicate, 10),
    "add": (adding.add, 10),
    "contrast": (colors.fix_contrast, 10),
    "off-canvas": (repairs.bring_back, 10),
    "covered": (repairs.uncover, 10),
}
PROPOSERS = {kind: proposer for kind, (proposer, _) in _KINDS.items()}
WEIGHTS = {kind: weight for kind, (_, weight) in _KINDS.items()} | {MATCH: 20}
# A blind rule can often make these repairs, so they seldom stand alone.
GUESSABLE = ("contrast", "covered", "off-canvas", "reorder", "align")
# A picture gives no exact number, so only these are asked for by one.
READ_FROM_A_PICTURE = ("words", "style", "replace-picture", "flip-picture", "align", "reorder", "delete")
# One would paint with a colour that the other speaks of, or hide something where the other says to look.
CLASHES = [
    *({"theme", other} for other in ("color", "background", "contrast", "add", "covered", "reorder")),
    *({"background", other} for other in ("color", "contrast", "add", "opacity")),
    {"covered", "reorder"},
]
