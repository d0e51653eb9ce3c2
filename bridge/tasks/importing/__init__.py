"""Builds task packs from Crello and from users' own files."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from bridge.errors import InvalidInput
from bridge.settings import Settings
from bridge.tasks.importing.building import Progress, build_pack
from bridge.tasks.importing.folder import Folder
from bridge.tasks.importing.source import Source, files_below, font_files

__all__ = ["import_pack"]

CRELLO = "hf:cyberagent/crello@5.0.0"


def import_pack(
    source: str | Path,
    *,
    name: str | None = None,
    splits: Sequence[str] = (),
    limit: int | None = None,
    fonts: Sequence[Path] = (),
    replace: bool = False,
    settings: Settings | None = None,
    progress: Progress = lambda done, total: None,
) -> dict[str, Any]:
    """Returns what the pack says of itself. After an interruption, the same call goes on where it stopped.

    `source` is a folder, a file, `hf:OWNER/NAME[@REVISION]` or `crello`. `limit` is the most tasks in each split.
    """
    settings = settings or Settings.load()
    home, place = settings.make_home(), _source(str(source), settings)
    return build_pack(
        place, home, name=name, splits=splits, limit=limit, fonts=font_files(fonts), replace=replace, progress=progress
    )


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
