"""The font files that the renderer and every app share, and the one rule for choosing among them."""

from __future__ import annotations

import importlib.util
import re
import struct
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from pathlib import Path
from xml.sax.saxutils import escape

import skia
import uharfbuzz as hb

from bridge.design.paths import Pen
from bridge.errors import InvalidInput, SetupError

DEFAULT_FAMILY = "Lato"
EMOJI_FAMILY = "Noto Emoji"

_DEFAULT_FILES = {
    "fontpkg_lato": ("files/*.ttf",),
    "fontpkg_poppins": ("files/*.ttf",),
    "fontpkg_arimo": ("files/*.ttf",),
    "fontpkg_pt_serif": ("files/*.ttf",),
    "fontpkg_abril_fatface": ("files/*.ttf",),
    "fontpkg_bebas_neue": ("files/*.ttf",),
    "fontpkg_pacifico": ("files/*.ttf",),
    "fontpkg_space_mono": ("files/*.ttf",),
    "manimgx_fonts": tuple(
        f"Noto{name}[[]*"
        for name in ("Sans", "SansArabic", "SansHebrew", "SansDevanagari", "SansThai", "SansSymbols", "Emoji")
    ),
    "manimgx_fonts_cjk": ("*.ttc",),
}
# These files claim weights 250 and 275, which each app rounds its own way.
_LEFT_OUT = ("Thin", "ExtraLight")

FALLBACKS = (
    DEFAULT_FAMILY, "Noto Sans", "Noto Sans Arabic", "Noto Sans Hebrew", "Noto Sans Devanagari", "Noto Sans Thai",
    "Noto Sans CJK SC", "Noto Sans Symbols", EMOJI_FAMILY,
)  # fmt: skip
_STAND_INS = {
    DEFAULT_FAMILY: ("sans-serif", "sans", "system-ui", "Calibri", "Carlito"),
    "Arimo": ("Arial", "ArialMT", "Helvetica", "Helvetica Neue", "Liberation Sans"),
    "PT Serif": ("serif", "Times", "Times New Roman", "Liberation Serif", "Georgia", "Cambria", "DejaVu Serif"),
    "Space Mono": ("monospace", "Courier", "Courier New", "Liberation Mono", "Consolas", "DejaVu Sans Mono"),
    "Pacifico": ("cursive",),
    EMOJI_FAMILY: ("emoji",),
}
_WEIGHT_NAMES = {
    "thin": 100, "hairline": 100, "extralight": 200, "ultralight": 200, "light": 300, "regular": 400, "roman": 400,
    "book": 400, "medium": 500, "semibold": 600, "demibold": 600, "bold": 700, "extrabold": 800, "ultrabold": 800,
    "heavy": 800, "black": 900,
}  # fmt: skip
_POSTSCRIPT_NAME = re.compile(  # a PDF puts six letters and a plus before the name of a subset
    rf"(?:[a-z]{{6}}\+)?(.+?)(?:ps)?(?:mt)?[-,_]?({'|'.join(_WEIGHT_NAMES)})?-?(italic|oblique|it)?(?:mt)?"
)


def _key(family: str) -> str:
    return family.casefold().replace(" ", "")


@dataclass(frozen=True, eq=False)
class Face:
    """One weight and slant of a family. Metrics are in ems; descents and offsets below the baseline are positive."""

    path: Path
    index: int
    family: str
    menu_family: str  # the name under which office programs list it, such as "Lato Black"
    weight: int
    italic: bool
    variable: bool
    _outlines: dict[int, skia.Path] = field(default_factory=dict, repr=False)

    @cached_property
    def font(self) -> hb.Font:
        font = hb.Font(_open_face(self.path, self.index))
        if self.variable:
            font.set_variations({"wght": self.weight})
        return font

    @cached_property
    def units(self) -> int:
        return int(self.font.face.upem)

    def _metric(self, table: str, offset: int) -> float:
        data = self.font.face.reference_table(table).data
        return float(struct.unpack_from(">h", data, offset)[0] / self.units) if len(data) >= offset + 2 else 0.0

    @cached_property
    def extents(self) -> tuple[float, float, float]:
        """Ascent, descent and line gap."""
        extents = self.font.get_font_extents("ltr")
        return extents.ascender / self.units, -extents.descender / self.units, extents.line_gap / self.units

    @cached_property
    def typo_extents(self) -> tuple[float, float]:
        ascent, descent = abs(self._metric("OS/2", 68)), abs(self._metric("OS/2", 70))
        return (ascent, descent) if ascent else self.extents[:2]

    @cached_property
    def x_height(self) -> float:
        return self._metric("OS/2", 86) or 0.5

    @cached_property
    def underline(self) -> tuple[float, float]:
        """Top and thickness."""
        return -self._metric("post", 8) or 0.1, self._metric("post", 10) or 0.05

    @cached_property
    def strike(self) -> tuple[float, float]:
        return -self._metric("OS/2", 28) or -0.3, self._metric("OS/2", 26) or 0.05

    def covers(self, char: str) -> bool:
        return bool(self.font.get_nominal_glyph(ord(char)))

    def outline(self, glyph: int) -> skia.Path:
        """In font units, with y upwards."""
        if glyph not in self._outlines:
            pen = Pen()
            self.font.draw_glyph_with_pen(glyph, pen)
            self._outlines[glyph] = pen.path
        return self._outlines[glyph]


@cache
def _open_face(path: Path, index: int) -> hb.Face:
    return hb.Face(hb.Blob.from_file_path(str(path)), index)


def _faces_in(path: Path) -> Iterable[Face]:
    if not path.is_file() or not _open_face(path, 0).glyph_count:
        raise InvalidInput(f"{path} is not a TrueType or OpenType font")
    for index in range(_open_face(path, 0).count):
        face = _open_face(path, index)
        font = hb.Font(face)
        menu_family = face.get_name(hb.OTNameIdPredefined.FONT_FAMILY)
        family = face.get_name(hb.OTNameIdPredefined.TYPOGRAPHIC_FAMILY) or menu_family
        italic = bool(font.get_style_value(hb.StyleTag.ITALIC))
        axis = next((axis for axis in face.axis_infos if axis.tag == "wght"), None)
        if axis is None:
            yield Face(path, index, family, menu_family, round(font.get_style_value(hb.StyleTag.WEIGHT)), italic, False)
            continue
        # Apps list a variable font's named instances only.
        named = {round(instance.design_coords[axis.axis_index]) for instance in face.named_instances}
        for weight in sorted(named or {round(axis.default_value)}):
            yield Face(path, index, family, family, weight, italic, True)


def _weight_distance(wanted: int, offered: int) -> tuple[int, int]:
    """CSS's order of preference."""
    if 400 <= wanted <= offered <= 500:
        return 0, offered - wanted
    right_side = offered >= wanted if wanted > 500 else offered <= wanted
    return (1 if right_side else 2), abs(offered - wanted)


class FontSet:
    """Fonts by family. Names match without regard to case or spaces; bold and italic are never faked."""

    def __init__(self, files: Iterable[Path]) -> None:
        self.files = tuple(files)
        self._families: dict[str, list[Face]] = {}
        self._menu_families: dict[str, list[Face]] = {}
        for path in self.files:
            for face in _faces_in(path):
                self._families.setdefault(_key(face.family), []).append(face)
                self._menu_families.setdefault(_key(face.menu_family), []).append(face)
        self._stand_ins = {
            _key(name): _key(family)
            for family, names in _STAND_INS.items()
            for name in names
            if _key(name) not in self._families and _key(family) in self._families
        }
        self._knows_postscript_names = False
        self.chain = lru_cache(maxsize=1024)(self._chain)

    @cached_property
    def with_postscript_names(self) -> FontSet:
        """The same fonts, for reading files. The apps know no such names, so their documents are not read with it."""
        fonts = object.__new__(FontSet)  # `copy` follows the rule for pickling, which gives the very same set
        vars(fonts).update(vars(self))
        fonts._knows_postscript_names, fonts.chain = True, lru_cache(maxsize=1024)(fonts._chain)
        return fonts

    @cached_property
    def _postscript_faces(self) -> dict[str, Face]:
        return {
            _key(_open_face(face.path, face.index).get_name(hb.OTNameIdPredefined.POSTSCRIPT_NAME) or ""): face
            for faces in self._families.values()
            for face in faces
            if not face.variable
        }

    def by_postscript_name(self, name: str, weight: int = 400, italic: bool = False) -> tuple[str, int, bool]:
        """The family, weight and slant that a name such as "Poppins-BoldItalic" means. Other names stay as they are."""
        if self._has_family(name):
            return name, weight, italic
        if name and (face := self._postscript_faces.get(_key(name))):
            own_weight, slanted = face.weight, face.italic
        elif (parts := _POSTSCRIPT_NAME.fullmatch(_key(name[:200]))) and self._has_family(parts[1]):
            face, own_weight, slanted = self.face(parts[1]), _WEIGHT_NAMES.get(parts[2], 400), bool(parts[3])
        else:
            return name, weight, italic
        return face.family, weight if own_weight == 400 else own_weight, italic or slanted

    @property
    def families(self) -> list[str]:
        return sorted(faces[0].family for faces in self._families.values())

    def has(self, family: str) -> bool:
        """Whether the name leads to a font of its own or to a chosen stand-in, and not just to the default."""
        return self._has_family(self.by_postscript_name(family)[0] if self._knows_postscript_names else family)

    def _has_family(self, family: str) -> bool:
        return any(_key(family) in names for names in (self._families, self._menu_families, self._stand_ins))

    def face(self, family: str, weight: int = 400, italic: bool = False) -> Face:
        return self.chain(family, weight, italic)[0]

    def _chain(self, family: str, weight: int, italic: bool) -> tuple[Face, ...]:
        """The face for a style, then the faces to try for characters that it lacks."""
        if self._knows_postscript_names:
            family, weight, italic = self.by_postscript_name(family, weight, italic)
        keys = [self._stand_ins.get(_key(family), _key(family)), *map(_key, FALLBACKS)]
        found = (self._families.get(key) or self._menu_families.get(key) for key in dict.fromkeys(keys))
        return tuple(
            min(faces, key=lambda face: (face.italic != italic, _weight_distance(weight, face.weight)))
            for faces in found
            if faces
        )

    def fontconfig_rules(self) -> str:
        """The same stand-ins and fallback order, for the apps."""

        def names(*families: str) -> str:
            return "".join(f"<string>{escape(family)}</string>" for family in families)

        rules = [
            f'<match><test name="family" ignore-blanks="true">{names(name)}</test>'
            f'<edit name="family" mode="assign" binding="strong">{names(family)}</edit></match>'
            for family, others in _STAND_INS.items()
            for name in others
            if _key(name) in self._stand_ins
        ]
        rules.append(
            f'<match><edit name="family" mode="append_last" binding="strong">{names(*FALLBACKS)}</edit></match>'
        )
        return "\n".join(rules)


@cache
def default_fonts() -> FontSet:
    files: list[Path] = []
    for package, patterns in _DEFAULT_FILES.items():
        spec = importlib.util.find_spec(package)  # located, never imported: only their data is trusted
        if spec is None or not spec.submodule_search_locations:
            raise SetupError(f"the font package {package} is missing; reinstall design-bridge")
        folder = Path(next(iter(spec.submodule_search_locations)))
        files += sorted(path for pattern in patterns for path in folder.glob(pattern))
    return FontSet(path for path in files if not any(word in path.name for word in _LEFT_OUT))
