"""What an agent is given. `prepare` is a job for a scoring process."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from bridge.apps import get_app
from bridge.design import Design, assets
from bridge.surfaces import SURFACES
from bridge.tasks.digest import digest_of
from bridge.tasks.grading import Target, grader_of
from bridge.tasks.kinds import KINDS, Brief, BriefContext
from bridge.tasks.task import summary

_LONGEST_NAME = 60


@dataclass(frozen=True)
class Materials:
    start: Design
    brief: Brief
    assets: dict[str, str]  # as data: URIs, by id
    names: dict[str, str]  # of each asset's file
    files: dict[str, bytes]
    digest: str  # of the task
    difficulty: str


def prepare(target: Target, surface: str, app_name: str | None) -> Materials:
    grader_of(target)  # refuses a target that cannot be scored before a desktop is spent on it
    task, kind, app = target.task, KINDS[target.task.kind], get_app(app_name) if app_name else None
    start = kind.start(task)
    uris = dict(sorted((start.assets | task.design.assets).items()))  # the design's order would hint at the stacking
    names, files, sizes = {}, dict[str, bytes](), {}
    for asset, uri in uris.items():
        content, extension = (app.asset_file if app else assets.portable)(uri)
        name = names[asset] = _file_name(asset, extension, files)
        files[name], sizes[name] = content, (assets.load(uri).width(), assets.load(uri).height())
    context = BriefContext(SURFACES[surface].workplace(app), target.mode, target.reward_version, names, sizes)
    return Materials(start, kind.brief(task, context), uris, names, files, digest_of(task), summary(task)["difficulty"])


def _file_name(asset: str, extension: str, taken: Mapping[str, object]) -> str:
    stem = re.sub(r"[^A-Za-z0-9_-]+", "-", asset)[:_LONGEST_NAME].strip("-") or "picture"
    name, number = f"{stem}.{extension}", 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}.{extension}"
    return name
