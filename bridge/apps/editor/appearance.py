"""Picks an episode's appearance, and gives the layout that the page builds from it."""

from __future__ import annotations

import json
from importlib.resources import files
from random import Random
from typing import Any, get_args

from bridge.protocol.episodes import Appearance
from bridge.protocol.options import APPEARANCE_OPTIONS, EpisodeOptions, FileDialog, Skin, Theme

Layout = dict[str, Any]
"""page/types.js describes its fields."""

SKINS: tuple[Skin, ...] = get_args(Skin)
_OTHER_SIDE = {"left": "right", "right": "left"}
_MIRRORED_SHARE = 1 / 3


def _data(name: str) -> Layout:
    return dict(json.loads(files(__package__).joinpath("layouts", f"{name}.json").read_text("utf-8")))


def layout_of(skin: Skin) -> Layout:
    """With its panels in their usual places. A layout's labels and keys lie over the common ones."""
    common, own = _data("common"), _data(skin)
    return common | own | {name: common[name] | own[name] for name in ("labels", "keys")}


def choose(options: EpisodeOptions, task: str) -> Appearance:
    """Without a seed, a layout that is asked for has its usual appearance, and otherwise the task's id is the seed."""
    if options.skin and options.seed is None:
        usual = layout_of(options.skin)
        drawn = Appearance(skin=options.skin, theme=usual["theme"], file_dialog=usual["file_dialog"])
    else:
        chance = Random(f"appearance {task if options.seed is None else options.seed}")

        def one_of(choices: object) -> Any:
            return (listed := get_args(choices))[int(chance.random() * len(listed))]

        drawn = Appearance(
            skin=one_of(Skin),
            theme=one_of(Theme),
            file_dialog=one_of(FileDialog),
            arrangement=1 + int(chance.random() * 1_000_000),
        )
    return drawn.model_copy(update=options.model_dump(include={*APPEARANCE_OPTIONS}, exclude_none=True))


def arranged(appearance: Appearance) -> Layout:
    layout = layout_of(appearance.skin) | appearance.model_dump()
    if not appearance.arrangement:
        return layout
    chance = Random(appearance.arrangement)

    def shuffled(items: list[Any]) -> list[Any]:
        return sorted(items, key=lambda _: chance.random())  # unlike `shuffle`, the same in every Python

    mirrored = chance.random() < _MIRRORED_SHARE
    for dock in layout["docks"]:
        dock["side"] = _OTHER_SIDE[dock["side"]] if mirrored else dock["side"]
        dock["tabs"] = shuffled([tab | {"sections": shuffled(tab["sections"])} for tab in dock["tabs"]])
    layout["docks"] = shuffled(layout["docks"])
    layout["strip_side"] = "right" if chance.random() < _MIRRORED_SHARE else "left"
    return layout
