"""Builds task packs from Crello and from users' own files."""

from __future__ import annotations

import hashlib
import json
import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from bridge import __version__
from bridge.design import Design, Text
from bridge.design.fonts import FontSet
from bridge.errors import InvalidInput, SetupError
from bridge.scoring import score
from bridge.settings import Settings
from bridge.tasks.importing.folder import Folder
from bridge.tasks.importing.fonts import CRELLO_FONTS, FONT_SUFFIXES, Typefaces
from bridge.tasks.importing.source import Part, Skip, Source, files_below, stamps
from bridge.tasks.importing.writer import PackWriter
from bridge.tasks.packs import SUFFIX, Pack, packs_folder
from bridge.tasks.task import SAMPLES_SPLIT

__all__ = ["import_pack"]

CRELLO = "hf:cyberagent/crello@5.0.0"
_DEALT_WITH = re.compile(r"the font .* is not available|only (page|slide|board) \d+ of")  # readers' warnings
_PACK_NAME = re.compile(r"\w[\w.-]{0,59}")


def import_pack(
    source: str | Path,
    *,
    name: str | None = None,
    splits: Sequence[str] = (),
    limit: int | None = None,
    fonts: Sequence[Path] = (),
    replace: bool = False,
    settings: Settings | None = None,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[str, Any]:
    """Returns what the pack says of itself. After an interruption, the same call goes on where it stopped.

    `source` is a folder, a file, `hf:OWNER/NAME[@REVISION]` or `crello`. `limit` is the most tasks in each split.
    """
    settings = settings or Settings.load()
    home, place = settings.make_home(), _source(str(source), settings)
    name = _slug(place.name)[:60] if name is None else name
    if not _PACK_NAME.fullmatch(name) or name == SAMPLES_SPLIT:
        raise InvalidInput(f"a pack cannot be named {name!r:.80}; give --name a word of letters, digits and hyphens")
    font_files = [file for path in fonts for file in _font_files(path)]
    recipe = [__version__, place.origin, place.fingerprint, sorted(splits), limit, stamps(font_files)]
    job = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()
    path = packs_folder(home) / f"{name}{SUFFIX}"
    if path.exists() and not replace:
        with Pack.open(home, name) as pack:
            if pack.about["job"] != job:
                raise InvalidInput(f"the pack {name} exists, with other content; give --replace or another --name")
            return {"name": name, **pack.about}

    unfinished = path.with_suffix(".partial")
    try:
        typefaces = Typefaces(home)
        for file in font_files:
            typefaces.add_file(file)
        place.add_fonts(typefaces)
        parts = _chosen(place.parts(typefaces), splits, place.origin)
        path.parent.mkdir(exist_ok=True)
        with closing(PackWriter(unfinished, job)) as writer:
            _fill(writer, parts, typefaces.fonts, limit, progress)
            about = writer.finish(
                typefaces.files,
                every_skip=isinstance(place, Folder),
                source=place.label,
                unreadable_fonts=typefaces.unreadable,
                passed_over=place.passed_over,
            )
            if not about["splits"]:
                unfinished.unlink()
                causes = "; ".join("{item}: {reason} ({detail})".format(**skip) for skip in about["first_skipped"][:5])
                raise InvalidInput(f"nothing in {place.origin} makes a task. {causes}")
            unfinished.replace(path)
    except (sqlite3.Error, OSError) as error:
        cause = "another import is writing it" if "locked" in str(error) else error
        raise SetupError(f"cannot write {unfinished}: {cause}") from None
    return {"name": name, **about}


def _source(text: str, settings: Settings) -> Source:
    path = Path(text).expanduser().resolve()
    if text.startswith("hf:") or (text == "crello" and not path.exists()):
        from bridge.tasks.importing.parquet import HubShards

        repository, _, revision = (CRELLO if text == "crello" else text).removeprefix("hf:").partition("@")
        return HubShards(repository, revision or None)
    if not text or not path.exists():
        raise InvalidInput(f"{text}: no such file or folder. For the hub, write hf:OWNER/NAME or crello")
    if any(file.suffix == ".parquet" for file in (files_below(path) if path.is_dir() else [path])):
        from bridge.tasks.importing.parquet import LocalShards

        return LocalShards(path)
    return Folder(path, settings)


def _font_files(path: Path) -> list[Path]:
    if path.is_file():
        return [path.resolve()]
    files = files_below(path.resolve())
    if found := [file for file in files if file.suffix.lower() in FONT_SUFFIXES or file.name == CRELLO_FONTS]:
        return found
    raise InvalidInput(f"{path} is neither a font nor a folder of fonts")


def _chosen(parts: list[Part], splits: Sequence[str], origin: str) -> list[Part]:
    present = dict.fromkeys(part.split for part in parts)
    if absent := [split for split in splits if split not in present]:
        raise InvalidInput(f"{origin} has no split {absent[0]!r:.40}; it has {', '.join(present) or 'none'}")
    return [part for part in parts if not splits or part.split in splits]


def _slug(text: str) -> str:
    return re.sub(r"[^\w.-]+", "-", text).strip("-.")[-120:] or "design"


def _fill(
    writer: PackWriter, parts: list[Part], fonts: FontSet, limit: int | None, progress: Callable[[int, int], None]
) -> None:
    def is_full(split: str) -> bool:
        return limit is not None and writer.count(split) >= limit

    total, done = sum(part.size for part in parts), 0
    for part in parts:
        if part.key not in writer.done and not is_full(part.split):
            for number, (name, design) in enumerate(part.read(), 1):
                if skip := design if isinstance(design, Skip) else _admit(writer, name, part.split, design, fonts):
                    writer.note("skip", [skip.reason], name, skip.detail)
                progress(done + min(number, part.size), total)
                if is_full(part.split):
                    break
            writer.commit(part.key)
        progress(done := done + part.size, total)


def _admit(writer: PackWriter, name: str, split: str, design: Design, fonts: FontSet) -> Skip | None:
    named = {run.font for element in design.elements if isinstance(element, Text) for run in element.runs}
    missing = {family for family in named if not fonts.has(family)}
    warnings = tuple(text for text in design.warnings if not _DEALT_WITH.match(text))
    design = _with_fonts_at_hand(design, fonts).but(warnings=warnings)
    try:
        if (reward := score(design, design, fonts).reward) != 1:
            return Skip("not scored 1 against itself", f"it got {reward}")
    except InvalidInput as error:
        return Skip("cannot be scored", str(error))
    writer.add(_slug(name), split, design)
    writer.note("font", (fonts.face(family).family for family in named), name)
    writer.note("missing font", missing, name)
    writer.note("warning", (text.partition(" (")[0] for text in design.warnings), name)
    return None


def _with_fonts_at_hand(design: Design, fonts: FontSet) -> Design:
    """A target must not ask for a font that the agent cannot choose."""

    def settled(text: Text) -> Text:
        runs = (run if fonts.has(run.font) else run.but(font=fonts.face(run.font).family) for run in text.runs)
        return text.but(runs=tuple(runs))

    return design.but(elements=tuple(settled(one) if isinstance(one, Text) else one for one in design.elements))
