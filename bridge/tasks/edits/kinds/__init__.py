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
    "words": (words.reword, 8),
    "typo": (words.fix_typo, 7),
    "font": (typography.set_font, 8),
    "size": (typography.set_size, 6),
    "style": (typography.set_style, 7),
    "color": (colors.recolor, 7),
    "background": (colors.set_background, 12),
    "theme": (colors.change_theme, 33),
    "opacity": (colors.set_opacity, 14),
    "replace-picture": (pictures.replace, 18),
    "crop-picture": (pictures.crop, 26),
    "flip-picture": (pictures.flip, 24),
    "resize": (placing.resize, 34),
    "rotate": (placing.rotate, 13),
    "move": (placing.move, 5),
    "align": (spacing.align, 7),
    "distribute": (spacing.distribute, 36),
    "reorder": (stacking.reorder, 37),
    "delete": (adding.delete, 6),
    "duplicate": (adding.duplicate, 8),
    "add": (adding.add, 6),
    "contrast": (colors.fix_contrast, 7),
    "off-canvas": (repairs.bring_back, 6),
    "covered": (repairs.uncover, 9),
}
PROPOSERS = {kind: proposer for kind, (proposer, _) in _KINDS.items()}
WEIGHTS = {kind: weight for kind, (_, weight) in _KINDS.items()} | {MATCH: 16}
# A blind rule can do these in part or by luck, so each mostly comes in a task with at least this many changes.
LEAST_CHANGES = {"off-canvas": 3, "covered": 3, "replace-picture": 3, "contrast": 2, "reorder": 2}
# A picture gives no exact number, so only these are asked for by one.
READ_FROM_A_PICTURE = ("words", "style", "replace-picture", "flip-picture", "align", "reorder", "delete")
# One would paint with a colour that the other speaks of, or hide something where the other says to look.
CLASHES = [
    *({"theme", other} for other in ("color", "background", "contrast", "add", "covered", "reorder")),
    *({"background", other} for other in ("color", "contrast", "add", "opacity")),
    {"covered", "reorder"},
]
