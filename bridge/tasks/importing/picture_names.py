"""Gives pictures readable names. An agent sees them, so none may tell where its picture lies in the stack."""

from __future__ import annotations

import hashlib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from bridge.design import assets, color
from bridge.design.color_names import name_of

_MOST_WORDS, _MOST_LETTERS = 5, 40
_OBLONG = 1.25
_SAMPLES = 12  # along each side
_EXTENSION = re.compile(r"\.(png|jpe?g|gif|webp|bmp|tiff?|svg|heic|avif|psd|xcf)\b", re.IGNORECASE)
_PATH = re.compile(r"^(?:\S+|[A-Za-z]:.*|/.*)[/\\](?=[^/\\]+\.\w{3,4}$)")
_IDENTIFIER = re.compile(r"\b(?=[a-f-]*\d)[0-9a-f]{8,}(?:-[0-9a-f]{4,})*\b|\b[a-f]{8,}\b")
_WORD = re.compile(r"([a-z]{3,})\d*|([a-z]{2})")
_OF_ORDER = re.compile(
    "back|background|backdrop|bg|base|bottom|below|behind|under|underlay|lower|front|foreground|fg|top|topmost|above|"
    "over|overlay|upper|middle|first|second|third|fourth|fifth|last|one|two|three|four|five|layer|level|"
    "hintergrund|vordergrund|ebene|fond|arriere|calque|fondo|capa|sfondo|livello"
)
_EMPTY = re.compile(
    "image|img|picture|pic|asset|file|media|object|shape|rect|rectangle|frame|group|content|placeholder|google|pasted|"
    "copy|untitled|unnamed|new|floating|selection|containing|dsc|dscn|pxl|an|the|bild|grafik|imagen|immagine|imagem|"
    "png|jpg|jpeg|svg"
)
_NOUNS = ("picture", "photo", "graphic")  # which say too little by themselves


def readable_names(
    uris: Mapping[str, str], captions: Mapping[str, Sequence[str]], instruction: str = ""
) -> dict[str, str]:
    """A name for each asset, from the first of its captions that says something, or else from its look."""
    stems = {asset: _stem(captions.get(asset, ()), instruction) for asset in uris}
    uses = Counter(stems.values())
    names: dict[str, str] = {}
    for asset in sorted(uris, key=lambda asset: hashlib.sha256(uris[asset].encode()).digest()):
        stem = stems[asset]
        name = stem = f"{_look(uris[asset])}-{stem}" if stem in _NOUNS or uses[stem] > 1 else stem
        twins = 1
        while name in names.values():
            name = f"{stem}-{(twins := twins + 1)}"
        names[asset] = name
    return names


def _stem(captions: Iterable[str], instruction: str) -> str:
    stems = []
    for caption in captions:
        caption = _PATH.sub("", caption.strip().partition("\n")[0].strip())
        if _EXTENSION.search(caption) and caption in instruction:  # the agent will look for this name
            return _EXTENSION.sub("", caption)
        letters = unicodedata.normalize("NFKD", _EXTENSION.sub("", caption))
        unaccented = "".join(one for one in letters if not unicodedata.combining(one))
        plain = re.sub("(?<=[a-z]{2})(?=[A-Z])", " ", unaccented).casefold()
        found = map(_WORD.fullmatch, re.split(r"[\W_]+", _IDENTIFIER.sub("", plain)))
        words = [word for one in found if one and not _OF_ORDER.fullmatch(word := one[1] or one[2])]
        words = [word for word in words if not _EMPTY.fullmatch(word)]
        stems.append("-".join(words[words[:1] == ["of"] :][:_MOST_WORDS])[:_MOST_LETTERS].strip("-"))
    return min(filter(None, stems), key=_NOUNS.__contains__, default=_NOUNS[0])


def _look(uri: str) -> str:
    pixels = assets.decode(assets.from_uri(uri))
    height, width = pixels.shape[:2]
    form = "wide" if width > height * _OBLONG else "tall" if height > width * _OBLONG else "square"
    shown = pixels[pixels[..., 3] > pixels[..., 3].max() // 2]
    if not len(shown):
        return f"{form}-clear"
    samples = shown[np.random.default_rng(0).integers(len(shown), size=_SAMPLES**2), :3] / 255
    return f"{form}-{Counter(name_of(color.to_hex(*rgb)) for rgb in samples).most_common(1)[0][0]}"
