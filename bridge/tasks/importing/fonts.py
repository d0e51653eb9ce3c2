"""Gathers the fonts that an import may use."""

from __future__ import annotations

import io
import pickle
from pathlib import Path
from typing import NoReturn

from fontTools.ttLib import TTFont

from bridge.design import assets
from bridge.design.fonts import Face, FontSet, default_fonts
from bridge.errors import InvalidInput
from bridge.tasks.packs import font_file_name, font_set, unpack_font

FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".woff")
CRELLO_FONTS = "fonts.pickle"


class _PlainData(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> NoReturn:
        raise pickle.UnpicklingError(f"it asks for {module}.{name}, and only plain data is read")


def _style(face: Face) -> tuple[str, int, bool]:
    return face.family.casefold(), face.weight, face.italic


class Typefaces:
    """Fonts beyond the default ones. A face that is there already is not replaced."""

    def __init__(self, home: Path) -> None:
        self._home = home
        self.files: dict[Path, list[str]] = {}  # with the families in each
        self.unreadable: list[str] = []
        self._styles: set[tuple[str, int, bool]] = set()
        self._by_label: dict[str, list[FontSet]] = {}

    @property
    def fonts(self) -> FontSet:
        return font_set(list(self.files))

    def add_file(self, path: Path) -> None:
        if path.suffix == ".pickle":
            self.add_crello(assets.read_file(path), str(path))
        else:
            self._add(assets.read_file(path), path.name)

    def add_crello(self, data: bytes, name: str) -> None:
        try:
            families = _PlainData(io.BytesIO(data)).load()
            faces = [(str(label), face["bytes"]) for label, listed in families.items() for face in listed]
        except Exception as error:  # a damaged pickle raises nearly anything
            raise InvalidInput(f"{name} is not Crello's file of fonts: {error}") from None
        for label, font in faces:
            if own := self._add(font, label):
                self._by_label.setdefault(label.casefold(), []).append(own)

    def labelled(self, label: str, weight: int, italic: bool) -> Face | None:
        """The nearest face that Crello files under this label, whatever the font calls itself."""
        faces = [own.face(own.families[0], weight, italic) for own in self._by_label.get(label.casefold(), ())]
        return min(faces, key=lambda face: (face.italic != italic, abs(face.weight - weight)), default=None)

    def _add(self, data: bytes, name: str) -> FontSet | None:
        try:
            if data.startswith(b"wOF"):
                data = _unwrapped(data)
            file_name = font_file_name(data)
            own = FontSet([unpack_font(self._home, file_name, lambda: data)])
            first = own.face(own.families[0])
        except OSError:
            raise
        except Exception:  # as does a damaged font
            self.unreadable.append(name)
            return None
        if _style(first) not in {_style(default_fonts().face(first.family, first.weight, first.italic)), *self._styles}:
            self._styles.add(_style(first))
            self.files[first.path] = own.families
        return own


def _unwrapped(web_font: bytes) -> bytes:
    font, plain = TTFont(io.BytesIO(web_font), recalcTimestamp=False), io.BytesIO()
    font.flavor = None
    font.save(plain)
    return plain.getvalue()
