"""Changes a text's font, size, weight or slant."""

from __future__ import annotations

from collections.abc import Iterator

from bridge.design import Text
from bridge.design.fonts import Face, default_fonts
from bridge.tasks.edits.change import Change, leeway
from bridge.tasks.edits.kinds.resetting import has_glyphs, live_texts, restyled
from bridge.tasks.edits.scene import Scene
from bridge.tasks.generated.chance import Chance

# Only these are asked for by name; a class also takes the families of `_ALSO`.
_CLASSES = {
    "a sans-serif": ("Lato", "Poppins", "Arimo", "Bebas Neue"),
    "a serif": ("PT Serif", "Abril Fatface"),
    "a monospaced": ("Space Mono",),
    "a handwritten script": ("Pacifico",),
}
_ALSO = {"a sans-serif": "Noto Sans"}  # the beginning of their names
_DISPLAY = ("Bebas Neue", "Abril Fatface", "Pacifico")  # not for small or long texts
_FONT = ("Set {0} in {font}.", "Change the font of {0} to {font}.", "Use the typeface {font} for {0}.")
_CLASS = ("Set {0} in {font} font.", "Give {0} {font} typeface.", "Switch {0} to {font} font of your choice.")
_SIZE = (
    "Set the font size of {0} to {size} px.",
    "Change the font size of {0} from {old:g} px to {size} px.",
    "{0} should have a font size of {size} px.",
)
_LOOSE_SIZE = ("Make {0} noticeably {way}.", "{0} is too {fault}. Give it a clearly {way} font size.")
_BOLD = ("Make {0} bold.", "Set {0} in bold.", "{0} needs more weight: make it bold.")
_REGULAR = ("Take the bold off {0}, so that it has the regular weight.", "Set {0} in the regular weight.")
_ITALIC = ("Make {0} italic.", "Set {0} in italics.", "Italicise {0}.")
_UPRIGHT = ("Take the italics off {0}.", "Set {0} upright, not in italics.")


def _only_face(scene: Scene, text: Text) -> Face | None:
    """The face of all its characters, if they share one."""
    faces = {scene.fonts.face(run.font, run.weight, run.italic) for run in text.runs}
    return faces.pop() if len(faces) == 1 and has_glyphs(scene, text.runs[0], text.text) else None


def set_font(scene: Scene, chance: Chance) -> Iterator[Change]:
    offered = [(sort, one) for sort, families in _CLASSES.items() for one in families if one in scene.fonts.families]
    for depth, text in live_texts(scene, chance):
        if not (face := _only_face(scene, text)):
            continue
        is_display = len(text.text) < 30 and text.runs[0].size * scene.grid.scale > 14 and not text.text.isupper()
        for sort, family in chance.shuffled(offered):
            other = scene.fonts.face(family, face.weight, face.italic)
            alike = [
                one
                for one in scene.fonts.families
                if one in _CLASSES[sort] or (sort in _ALSO and one.startswith(_ALSO[sort]) and "Mono" not in one)
            ]
            if (
                family == face.family
                or (family in _DISPLAY and not is_display)
                or (other.weight, other.italic) != (face.weight, face.italic)
                or not has_glyphs(scene, text.runs[0].but(font=family), text.text)
                or not (new := restyled(scene, depth, font=family, weight=face.weight, italic=face.italic))
            ):
                continue
            # Nothing says to which class a pack's own fonts belong.
            if scene.fonts is default_fonts() and face.family not in alike and chance.odds(0.5):
                alike = [one for one in alike if has_glyphs(scene, text.runs[0].but(font=one), text.text)]
                yield Change(_CLASS, (depth,), {"font": sort}, goal={depth: new}, leeway={depth: leeway(fonts=alike)})
            else:
                yield Change(_FONT, (depth,), {"font": family}, goal={depth: new})
            break


def set_size(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth, text in live_texts(scene, chance):
        own = text.runs[0].size
        if any(run.size != own or run.rise for run in text.runs):
            continue
        for factor in chance.shuffled((0.7, 0.8, 1.25, 1.4)):
            size = round(own * factor)
            if size * scene.grid.scale < 6 or not 0.18 < abs(size / own - 1) < 0.5:
                continue
            if not (other := restyled(scene, depth, size=float(size))):
                continue
            back = own == round(own) and chance.odds(0.5)
            old, new = (size, own) if back else (own, size)
            goal, start = ({}, {depth: other}) if back else ({depth: other}, {})
            if chance.odds(0.4):
                way, fault, least, most = (
                    ("larger", "small", 1.1, 2.5) if new > old else ("smaller", "large", 0.4, 0.91)
                )
                loose = {depth: leeway(scale=(round(least * old / new, 3), round(most * old / new, 3)))}
                yield Change(_LOOSE_SIZE, (depth,), {"way": way, "fault": fault}, goal, start, leeway=loose)
            else:
                wordings = _SIZE if old == round(old) else _SIZE[::2]
                yield Change(wordings, (depth,), {"size": round(new), "old": old}, goal, start)
            break


def set_style(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth, text in live_texts(scene, chance):
        # Office programs list other weights as families, where the button for bold does something else.
        if not (face := _only_face(scene, text)) or face.weight not in (400, 700):
            continue
        heavier = face.weight == 400
        options = (
            (_BOLD if heavier else _REGULAR, 700 if heavier else 400, face.italic),
            (_UPRIGHT if face.italic else _ITALIC, face.weight, not face.italic),
        )
        for wordings, weight, italic in chance.shuffled(options):
            other = scene.fonts.face(face.family, weight, italic)
            if (other.weight, other.italic) != (weight, italic) or not all(
                map(other.covers, "".join(text.text.split()))
            ):
                continue
            if new := restyled(scene, depth, font=face.family, weight=weight, italic=italic):
                loose = {depth: leeway(weights=(600, 900))} if wordings is _BOLD else {}
                yield Change(wordings, (depth,), goal={depth: new}, leeway=loose)
