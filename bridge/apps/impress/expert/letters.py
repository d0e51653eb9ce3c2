"""Types over and restyles the letters of the selected text box."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from itertools import groupby
from typing import Any

import regex

from bridge.apps.gui_expert.builder import ExpertJob
from bridge.apps.gui_expert.sight import Area
from bridge.apps.gui_expert.text_changes import caret_stops, retyping
from bridge.apps.impress.expert.dialogs import SIDEBAR, Dialog, apply_colour, fill_field, transparency
from bridge.apps.impress.expert.slide import Slide
from bridge.design import Run, Text, color
from bridge.design.fonts import FontSet
from bridge.formats.slides.faces import office_name

# In other scripts, the caret does not stop where we would count it.
_COUNTABLE = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Common}]*")
_TOGGLED = {"weight", "italic", "underline", "strike"}
_STEPS = {"font": 2, "size": 2, "colour": 3, "faded": 5, "spacing": 5, "stretch": 5, "strike": 3}


@dataclass(frozen=True)
class Look:
    """The defaults are those of a new box."""

    font: str = "Lato"  # as it is listed
    weight: int = 400  # a face that is listed by its own name may have its own weight, or the regular one
    italic: bool = False
    underline: bool = False
    strike: bool = False
    size: float = 18
    colour: str = ""  # the automatic one follows the background
    faded: int = 0
    spacing: float = 0
    stretch: int = 100
    own_weight: int = field(default=400, compare=False)

    def differences(self, wanted: Look) -> set[str]:
        names = {
            one.name for one in fields(self) if one.compare and getattr(self, one.name) != getattr(wanted, one.name)
        }
        if self.font == wanted.font and self.weight == wanted.own_weight:
            names.discard("weight")
        return names | ({"faded"} if "colour" in names and wanted.faded else set())  # a new colour is opaque


Letters = tuple[tuple[str, Look], ...]  # one for each stop of the caret


def letters_of(text: Text, fonts: FontSet, as_written: bool = False) -> Letters:
    def look_of(run: Run) -> Look:
        face, (name, weight) = fonts.face(run.font, run.weight, run.italic), office_name(run, fonts)
        typed = 700 if name == face.family and face.weight >= 600 else 400
        return Look(
            name, weight if as_written else typed, face.italic, run.underline, run.strike, round(run.size, 1),
            run.color[:7], transparency(text.opacity * color.alpha_of(run.color)),
            round(run.letter_spacing * text.stretch, 1), round(100 * text.stretch), weight,
        )  # fmt: skip

    stops = caret_stops(text)
    looks = {style: look_of(style) for style in {style for _, style in stops}}
    letters: list[tuple[str, Look]] = []
    for char, style in stops:  # the end of a paragraph has no look of its own
        letters.append((char.replace("\t", " "), letters[-1][1] if char == "\n" and letters else looks[style]))
    return tuple(letters)


def words_of(letters: Letters) -> str:
    return "".join(char for char, _ in letters)


def effort(old: Look, new: Letters) -> int:
    """About how many steps it takes to restyle letters that were typed in the `old` look."""
    return sum(_STEPS.get(name, 0) for name in old.differences(Counter(look for _, look in new).most_common(1)[0][0]))


class Lettering:
    def __init__(self, job: ExpertJob, slide: Slide) -> None:
        self._hands, self._slide = job.hands, slide
        self._fonts_used = set(job.fonts.families)
        self._forward = "Right"

    def select(self, start: int, length: int, total: int) -> None:
        back = "Left" if self._forward == "Right" else "Right"
        if length == total:
            self._slide.press_in_text("ctrl+a")
        elif start + length == total:
            self._slide.press_in_text("ctrl+End")
            self._hands.repeat(f"shift+{back}", length)
        else:
            self._slide.press_in_text("ctrl+Home")
            self._hands.repeat(self._forward, start)
            self._hands.repeat(f"shift+{self._forward}", length)

    def face(self, right_to_left: bool) -> None:
        """The arrow keys follow the paragraph's direction."""
        self._forward = "Left" if right_to_left else "Right"

    def retype(self, old: Letters, words: str) -> Letters:
        """Returns the letters with the looks that they then have."""
        before, after = (Text(x=0, y=0, width=0, height=0, runs=(Run(text=one),)) for one in (words_of(old), words))
        looks, chars = [look for _, look in old], [char for char, _ in caret_stops(after)]
        if not (typed := retyping(before, after, whole_words=True)):
            return old
        start, length, new_words = typed.start, typed.length, typed.text
        if len(set(looks)) < 2 and (2 * length > len(old) or not _COUNTABLE.fullmatch(before.text)):
            start, length, new_words = 0, len(old), words
        # What is typed takes the look of the letter before it, so where a look begins its first letter goes last.
        spare = bool(length and new_words and len(set(looks)) > 1 and (not start or looks[start - 1] != looks[start]))
        if old:
            self.select(start + spare, length - spare, len(old))
        if new_words:
            self._hands.write(new_words)
        else:
            self._hands.press("Delete")
        self._slide.has_caret = True
        count = len(chars) - len(old) + length
        if spare:
            self.select(start, 1, len(chars) + 1)
            self._hands.press("Delete")
        look = looks[start if spare else max(0, start - 1)] if old else Look()
        looks[start : start + length] = [look] * count
        return tuple(zip(chars, looks, strict=True))

    async def restyle(self, old: Letters, new: Letters, keys: Sequence[str] = ()) -> Letters:
        """All letters first, as far as that spares work, and then each stretch. `keys` are for all of them."""
        looks, wanted = [look for _, look in old], [look for _, look in new]
        usual = Counter(wanted).most_common(1)[0][0]
        differing = Counter(
            name
            for pair, count in Counter(zip(looks, wanted, strict=True)).items()
            for name in pair[0].differences(pair[1])
            for _ in range(count)
        )
        names = {
            name
            for name, count in differing.items()
            if sum(getattr(look, name) != getattr(usual, name) for look in wanted) < count
            and (name not in _TOGGLED or len({getattr(look, name) for look in looks}) == 1)
        }
        if names or keys:
            looks = await self._apply(
                looks, usual, names, lambda chords: self._slide.press_in_text("ctrl+a", *chords, *keys)
            )
        start = 0
        for (look, goal), group in groupby(list(zip(looks, wanted, strict=True))):
            length = len(list(group))
            if (names := look.differences(goal)) and words_of(new[start : start + length]).strip("\n"):
                self.select(start, length, len(new))
                looks[start : start + length] = await self._apply(
                    [look] * length, goal, names, lambda chords: self._hands.press(*chords)
                )
            start += length
        return tuple(zip((char for char, _ in new), looks, strict=True))

    async def _apply(
        self, old: Sequence[Look], new: Look, names: set[str], press: Callable[[list[str]], None]
    ) -> list[Look]:
        """To the selected letters. What is toggled is the same in all of them."""
        hands, chords = self._hands, [f"ctrl+{name[0]}" for name in ("italic", "underline") if name in names]
        if "weight" in names:  # Bold makes a heavy face regular, and any other bold
            chords += ["ctrl+b"] * (1 if (400 if old[0].weight >= 700 else 700) == new.weight else 2)
        press(chords)
        if "strike" in names:
            await hands.menu("Format", "Text", "Strikethrough")
            self._slide.pointer_is_away = False
        if names & {"font", "size", "colour"}:
            left, top = (await hands.find("Character", SIDEBAR, bold=True)).before(0)
            self._slide.pointer_is_away = True
            if "font" in names:
                self._type_font(Area(left + 60, top + 27, left + 180, top + 43), new.font, {look.font for look in old})
            if "size" in names:
                fill_field(hands, (left + 290, top + 35), new.size)
            if "colour" in names:
                await apply_colour(hands, (left + 13, top + 125), new.colour)
        await self._adjust(new, names - ({"faded"} if "colour" in names and not new.faded else set()))
        changes: dict[str, Any] = {"faded": 0} if "colour" in names else {}
        changes |= {name: getattr(new, name) for name in names}
        return [replace(look, **changes) for look in old]

    def _type_font(self, box: Area, name: str, shown: set[str]) -> None:
        """The field completes a name to a longer one: another family's, or one that it has shown."""
        self._fonts_used |= shown
        completes = any(other != name and other.startswith(name) for other in self._fonts_used)
        self._fonts_used.add(name)
        fill_field(self._hands, box, name, end="" if completes else "\n")
        if completes:
            self._hands.press("Delete", "Return")

    async def _adjust(self, new: Look, names: set[str]) -> None:
        settings = [
            (tab, label, gap, getattr(new, name))
            for name, tab, label, gap in (
                ("faded", "Font Effects", "Transparency:", 35),
                ("stretch", "Position", "Scale width", 80),
                ("spacing", "Position", "Pair kerning", -150),
            )
            if name in names
        ]
        if settings:
            dialog = await Dialog.opening(self._hands, "Format", "Character...")
            for tab, name, gap, value in settings:
                label = await dialog.tab(tab, name)
                fill_field(self._hands, label.after(gap) if gap > 0 else label.before(-gap), value, end="\t")
            await dialog.accept()
            self._slide.pointer_is_away = False
