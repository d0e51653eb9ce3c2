"""Changes what a text says."""

from __future__ import annotations

import re
from collections.abc import Iterator

from bridge.design import Text
from bridge.design.itemize import has_right_to_left
from bridge.tasks.edits.change import Change
from bridge.tasks.edits.kinds import phrases
from bridge.tasks.edits.kinds.resetting import has_glyphs, live_texts, respelt
from bridge.tasks.edits.naming import is_only_text_with, quoted
from bridge.tasks.edits.scene import Depth, Scene, type_size
from bridge.tasks.generated.chance import Chance

_WHOLE = (
    "Change {0} to {new}.",
    "Reword {0} to {new}.",
    "Replace the words of {0} with {new}.",
    "{0} should say {new}.",
)
_PART = (
    "In {0}, change {old} to {new}.",
    "Replace {old} with {new} in {0}.",
    "{0} should say {new} in place of {old}.",
)
_CAPITALS = ("Put {0} in capital letters.", "Make {0} all upper case.", "Write {0} in capitals.")
_TYPO = (
    "Fix the typo in {0}: {old} should be {new}.",
    "{0} has a spelling mistake. The word should be {new}.",
    "Someone typed {old} for {new} in {0}. Correct it.",
)
_FIND_TYPO = ("The word {new} is misspelt somewhere. Find it and correct it.", "Correct the typo {old} to {new}.")
_WORD = re.compile(r"(?<![\w'’@./-])[^\W\d_]+(?![\w'’@/-]|\.\w)")
_NUMBER = re.compile(r"(?<![\w.,:])[1-9][0-9]{0,2}(?![0-9A-Za-z]|[.,:][0-9])")


def reword(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth, text in live_texts(scene, chance):
        if not has_right_to_left(text.text):
            for way in chance.shuffled((_whole, _whole, _part, _part, _capitals)):
                if change := next(way(scene, depth, text, chance), None):
                    yield change
                    break


def _cased_like(words: str, model: str) -> str:
    return words.upper() if model.isupper() else words.lower() if model.islower() else words


def _whole(scene: Scene, depth: Depth, text: Text, chance: Chance) -> Iterator[Change]:
    old = text.text
    is_foreign = any(char.isalpha() and not char.isascii() for one in scene.texts.values() for char in one.text)
    if is_foreign or sum(map(str.isalpha, old)) < 0.7 * len("".join(old.split())):
        return
    is_largest = type_size(text) == max(map(type_size, scene.texts.values()))
    pool = phrases.LABELS if depth in scene.labels.values() else phrases.HEADLINES if is_largest else phrases.LINES
    for words in chance.shuffled(words for words in pool if 0.5 <= len(words) / len(old) <= 1.2)[:3]:
        words = words.upper() if old.isupper() else words
        if has_glyphs(scene, text.runs[0], words) and (new := respelt(scene, depth, 0, len(old), words)):
            yield Change(_WHOLE, (depth,), {"new": quoted(words)}, goal={depth: new})


def _part(scene: Scene, depth: Depth, text: Text, chance: Chance) -> Iterator[Change]:
    options = [
        (found, _cased_like(chance.pick([word for word in alike if word != found[0].title()]), found[0]))
        for found in _WORD.finditer(text.text)
        for alike in phrases.ALIKE
        if found[0].title() in alike
    ]
    for found in _NUMBER.finditer(text.text):
        number = int(found[0])  # a lower one is still a date, an hour or a percentage
        others = range(2, 10) if number < 10 else range(max(10, number // 2), max(number, 13))
        options.append((found, str(chance.pick([other for other in others if other != number]))))
    for found, words in chance.shuffled(options):
        if text.text.casefold().count(found[0].casefold()) == 1 and (
            new := respelt(scene, depth, *found.span(), words)
        ):
            wordings = _WHOLE if found[0] == text.text else _PART
            yield Change(wordings, (depth,), {"old": quoted(found[0]), "new": quoted(words)}, goal={depth: new})


def _capitals(scene: Scene, depth: Depth, text: Text, chance: Chance) -> Iterator[Change]:
    old = text.text  # other scripts have rules of their own for capitals
    is_plain = old.isascii() and old != old.upper() and len(old) <= 30 and len(text.lines or ()) < 2
    if is_plain and (new := respelt(scene, depth, 0, len(old), old.upper())):
        yield Change(_CAPITALS, (depth,), goal={depth: new})


def fix_typo(scene: Scene, chance: Chance) -> Iterator[Change]:
    for depth, text in live_texts(scene, chance):
        spelt = [found for found in _WORD.finditer(text.text) if len(found[0]) >= 5 and _has_case(found[0])]
        for found in chance.shuffled(spelt)[:2]:
            word = found[0]
            at = chance.pick(range(1, len(word) - 2))
            swapped = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
            typo = chance.pick((swapped, word[:at] + word[at + 1 :], word[: at + 1] + word[at:]))
            everywhere = " ".join(one.text for one in scene.texts.values()).casefold()
            if typo.casefold() in everywhere or not (spoilt := respelt(scene, depth, *found.span(), typo)):
                continue
            values = {"old": quoted(typo), "new": quoted(word)}
            findable = is_only_text_with(scene, depth, word) and (word == text.text or chance.odds(0.4))
            yield Change(_FIND_TYPO if findable else _TYPO, (depth,), values, start={depth: spoilt})


def _has_case(word: str) -> bool:
    return all(char.lower() != char.upper() for char in word)
