"""Builds a pack from any source of tasks."""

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
from bridge.design.fonts import FontSet
from bridge.errors import InvalidInput, SetupError
from bridge.tasks import made
from bridge.tasks.importing.admission import admit
from bridge.tasks.importing.folder import Folder
from bridge.tasks.importing.fonts import Typefaces
from bridge.tasks.importing.source import Part, Skip, Source, slug, stamps
from bridge.tasks.importing.writer import PackWriter
from bridge.tasks.packs import SUFFIX, Pack, packs_folder
from bridge.tasks.task import SAMPLES_SPLIT

Progress = Callable[[int, int], None]  # done, and total

_PACK_NAME = re.compile(r"\w[\w.-]{0,59}")


def build_pack(
    place: Source,
    home: Path,
    *,
    name: str | None = None,
    splits: Sequence[str] = (),
    limit: int | None = None,
    fonts: Sequence[Path] = (),
    replace: bool = False,
    progress: Progress = lambda done, total: None,
) -> dict[str, Any]:
    """Returns what the pack says of itself. After an interruption, the same call goes on where it stopped."""
    name = slug(place.name)[:60] if name is None else name
    if not _PACK_NAME.fullmatch(name):
        raise InvalidInput(f"a pack cannot be named {name!r:.80}; give --name a word of letters, digits and hyphens")
    path = packs_folder(home) / f"{name}{SUFFIX}"
    if name == SAMPLES_SPLIT or (name in made.NAMES and not path.exists()):
        raise InvalidInput(f"a pack cannot be named {name}, as bridge's own tasks are; give it another with --name")
    recipe = [__version__, place.origin, place.fingerprint, sorted(splits), limit, stamps(fonts)]
    job = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()
    if path.exists() and not replace:
        with Pack.open(home, name) as pack:
            if pack.about["job"] != job:
                raise InvalidInput(f"the pack {name} exists, with other content; give --replace or another --name")
            return {"name": name, **pack.about}

    unfinished = path.with_suffix(".partial")
    try:
        typefaces = Typefaces(home)
        for file in fonts:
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


def _chosen(parts: list[Part], splits: Sequence[str], origin: str) -> list[Part]:
    present = dict.fromkeys(part.split for part in parts)
    if absent := [split for split in splits if split not in present]:
        raise InvalidInput(f"{origin} has no split {absent[0]!r:.40}; it has {', '.join(present) or 'none'}")
    return [part for part in parts if not splits or part.split in splits]


def _fill(
    writer: PackWriter, parts: list[Part], fonts: FontSet, limit: int | None, progress: Callable[[int, int], None]
) -> None:
    def is_full(split: str) -> bool:
        return limit is not None and writer.count(split) >= limit

    total, done = sum(part.size for part in parts), 0
    for part in parts:
        if part.key not in writer.done and not is_full(part.split):
            for number, (name, task) in enumerate(part.read(), 1):
                if skip := task if isinstance(task, Skip) else admit(writer, name, part.split, task, fonts):
                    writer.note("skip", [skip.reason], name, skip.detail)
                progress(done + min(number, part.size), total)
                if is_full(part.split):
                    break
            writer.commit(part.key)
        progress(done := done + part.size, total)
