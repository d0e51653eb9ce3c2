"""A user's own pictures, made upright, sRGB and no larger than a canvas needs."""

from __future__ import annotations

import io
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageCms

from bridge.design import assets
from bridge.errors import InvalidInput
from bridge.scoring.look.originals import thumbnail
from bridge.tasks.generated.gallery import Picture, Wish
from bridge.tasks.generated.page import Page
from bridge.tasks.generated.plane import Area
from bridge.tasks.generated.topics import Topic

PICTURE_SUFFIXES = (".jpg", ".jpeg", ".jfif", ".png", ".webp", ".gif", ".bmp", ".tif", ".tiff")

_LONGEST, _SHORTEST = 1600, 64  # pixels a side
_CUT_OUT = 0.02  # the share of clear pixels from which a picture is shown whole
_ALIKE_MEAN, _ALIKE_WORST = 4, 32  # in levels; a little wider than what the reward takes for one picture


def picture_name(file_name: str) -> str:
    """Letters and digits of any script, joined by hyphens."""
    stem = file_name[: -len(suffix)] if (suffix := Path(file_name).suffix).lower() in PICTURE_SUFFIXES else file_name
    kept = (char if unicodedata.category(char)[0] in "LMN" else " " for char in unicodedata.normalize("NFC", stem))
    return re.sub(" +", "-", "".join(kept).lower()[:40].strip()) or "picture"


@dataclass(frozen=True)
class Photos:
    pictures: dict[str, Picture]
    names: dict[str, str]  # of every file; one that repeats another leads to the other's picture

    def _of(self, topic: Topic) -> list[Picture]:
        named = dict.fromkeys(name for row in topic.rows("picture") for name in row)
        return [self.pictures[name] for name in named or self.pictures]

    def count(self, topic: Topic) -> int:
        return len(self._of(topic))

    def has_cut_out(self, topic: Topic) -> bool:
        return any(picture.cut_out for picture in self._of(topic))

    def take(self, page: Page, area: Area, wish: Wish) -> Picture:
        if wish.name:
            return self.pictures[wish.name]
        left = [picture for picture in self._of(page.topic) if picture.name not in page.pictures]
        suited = [picture for picture in left if picture.cut_out == wish.cut_out] or left
        aspect = area.width / area.height
        # Of two, the one that loses less to the crop.
        pair = page.chance.pick(suited), page.chance.pick(suited)
        return min(pair, key=lambda picture: max(picture.aspect / aspect, aspect / picture.aspect))


def read_photos(files: Iterable[Path], notes: list[str]) -> Photos:
    photos, seen = Photos({}, {}), list[tuple[str, np.ndarray]]()
    for path in files:
        try:
            uri, aspect, cut_out = _prepared(assets.read_file(path))
        except InvalidInput as error:
            notes.append(f"{path} was passed over: {error}")
            continue
        stem = picture_name(path.name)
        name = next(free for n in count(1) if (free := f"{stem}-{n}" if n > 1 else stem) not in photos.names)
        small = thumbnail(uri).pixels
        if twin := next((other for other, pixels in seen if _alike(small, pixels)), None):
            notes.append(f"{path} was passed over: it looks the same as the picture {twin}")
        else:
            seen.append((name, small))
            photos.pictures[name] = Picture(name, aspect, cut_out, partial(str, uri))
        photos.names[name] = twin or name
    return photos


def _alike(first: np.ndarray, second: np.ndarray) -> bool:
    """Also when flipped or turned."""
    if abs(first.mean() - second.mean()) > _ALIKE_MEAN:
        return False
    gaps = (abs(np.rot90(side, turns) - second) for side in (first, first[::-1]) for turns in range(4))
    return any(gap.mean() <= _ALIKE_MEAN and gap.max() <= _ALIKE_WORST for gap in gaps)


def _prepared(data: bytes) -> tuple[str, float, bool]:
    """A data: URI without the camera's metadata, the aspect ratio, and whether it is a cut-out."""
    pixels = assets.decode(data)
    if (trimmed := assets.trim(pixels)) is None or min(trimmed[2].shape[:2]) < _SHORTEST:
        raise InvalidInput(f"it shows less than {_SHORTEST} pixels a side")
    picture = PIL.Image.fromarray(trimmed[2])
    clear = float((trimmed[2][::4, ::4, 3] < 128).mean())
    if trimmed[2][..., 3].min() == 255:
        picture = picture.convert("RGB")
    picture.thumbnail((_LONGEST, _LONGEST), PIL.Image.Resampling.LANCZOS)
    original = PIL.Image.open(io.BytesIO(data))
    if profile := original.info.get("icc_profile"):  # phones save Display P3
        with suppress(PIL.ImageCms.PyCMSError):  # one for grey or CMYK no longer applies
            PIL.ImageCms.profileToProfile(
                picture, io.BytesIO(profile), PIL.ImageCms.createProfile("sRGB"), inPlace=True
            )
    picture.info.clear()
    buffer = io.BytesIO()
    if picture.mode == "RGB" and picture.getcolors(4096) is None:
        picture.save(buffer, "JPEG", quality=90)
    else:
        picture.save(buffer, "PNG")
    return assets.to_uri(buffer.getvalue()), picture.width / picture.height, clear >= _CUT_OUT
