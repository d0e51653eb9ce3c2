"""The pictures that a specification can name: the user's files, stock illustrations, and parts of a screenshot."""

from __future__ import annotations

import io
from dataclasses import dataclass, field
from pathlib import Path

import PIL.Image
import PIL.ImageOps

from bridge.crew.layers import Picture
from bridge.crew.spec import Artwork, BadSpec
from bridge.design import assets, color
from bridge.design.assets import Pixels
from bridge.errors import InvalidInput
from bridge.tasks.generated import pictures as stock
from bridge.tasks.generated.chance import Chance
from bridge.tasks.generated.palettes import Palette, luminance, mix

_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".gif")
_MOST_FILES = 100


@dataclass(frozen=True)
class Supply:
    files: dict[str, Path] = field(default_factory=dict)
    screenshot: Pixels | None = None

    @staticmethod
    def files_in(folder: Path) -> dict[str, Path]:
        if not folder.is_dir():
            raise InvalidInput(f"--assets: {folder} is not a folder")
        found = {path.name: path for path in sorted(folder.glob("[!.]*")) if path.suffix.lower() in _SUFFIXES}
        if not 0 < len(found) <= _MOST_FILES:
            raise InvalidInput(f"--assets: {folder} has {len(found)} pictures; give from 1 to {_MOST_FILES}")
        for path in found.values():
            try:
                assets.to_uri(assets.read_file(path))
            except InvalidInput as error:
                raise InvalidInput(f"--assets: {path.name}: {error}") from None
        return found

    def picture(self, art: Artwork, palette: dict[str, str], width: float, height: float, radius: float) -> Picture:
        width, height = max(1, int(width)), max(1, int(height))
        if art.art:
            painted = stock.paint(art.art, (1.5 * width, 1.5 * height), _for_art(palette), Chance("crew", art.art))
            data = assets.from_uri(painted)
        elif path := self.files.get(art.file or ""):
            whole = PIL.Image.fromarray(assets.decode(assets.read_file(path)))
            scale = min(2, whole.width / width, whole.height / height)
            data = encoded(PIL.ImageOps.fit(whole, (max(1, round(width * scale)), max(1, round(height * scale)))))
        else:
            raise BadSpec(f"there is no file {art.file!r:.60}; the files are: {', '.join(self.files) or 'none'}")
        return Picture(name=art.art or art.file or "", data=data, width=width, height=height, radius=radius)


def encoded(picture: PIL.Image.Image) -> bytes:
    buffer = io.BytesIO()
    if picture.getcolors(4096) or (picture.mode == "RGBA" and picture.getchannel("A").getextrema() != (255, 255)):
        picture.save(buffer, "PNG")
    else:
        picture.convert("RGB").save(buffer, "JPEG", quality=90)
    return buffer.getvalue()


def _for_art(palette: dict[str, str]) -> Palette:
    dark, light = sorted((color.over(palette[name]) for name in ("text", "background")), key=luminance)
    primary, accent = (color.over(palette[name]) for name in ("primary", "accent"))
    return Palette(dark, light, primary, mix(accent, light, 0.55 if accent == primary else 0.2))
