"""What an agent is given. Its functions are jobs for a scoring process."""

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
from bridge.tasks.task import Task, summary

_LONGEST_NAME = 60


@dataclass(frozen=True)
class Supplies:
    """What a canvas needs to open. They take little time to make."""

    start: Design
    assets: dict[str, str]  # as data: URIs, by id
    names: dict[str, str]  # of each asset's file
    files: dict[str, bytes]


@dataclass(frozen=True)
class Materials(Supplies):
    brief: Brief
    digest: str  # of the task
    difficulty: str


def supplies_for(task: Task, app_name: str | None) -> Supplies:
    start, app = KINDS[task.kind].start(task), get_app(app_name) if app_name else None
    uris = dict(sorted((start.assets | task.design.assets).items()))  # the design's order would hint at the stacking
    names, files = {}, dict[str, bytes]()
    for asset, uri in uris.items():
        content, extension = (app.asset_file if app else assets.portable)(uri)
        name = names[asset] = _file_name(asset, extension, files)
        files[name] = content
    return Supplies(start, uris, names, files)


def prepare(target: Target, surface: str, app_name: str | None) -> Materials:
    grader_of(target)  # refuses a target that cannot be scored
    task, app = target.task, get_app(app_name) if app_name else None
    given = supplies_for(task, app_name)
    pictures = {given.names[asset]: assets.load(uri) for asset, uri in given.assets.items()}
    sizes = {name: (picture.width(), picture.height()) for name, picture in pictures.items()}
    context = BriefContext(SURFACES[surface].workplace(app), target.mode, target.reward_version, given.names, sizes)
    brief = KINDS[task.kind].brief(task, context)
    return Materials(**vars(given), brief=brief, digest=digest_of(task), difficulty=summary(task)["difficulty"])


def _file_name(asset: str, extension: str, taken: Mapping[str, object]) -> str:
    stem = re.sub(r"[^A-Za-z0-9_-]+", "-", asset)[:_LONGEST_NAME].strip("-") or "picture"
    name, number = f"{stem}.{extension}", 1
    while name in taken:
        number += 1
        name = f"{stem}-{number}.{extension}"
    return name
