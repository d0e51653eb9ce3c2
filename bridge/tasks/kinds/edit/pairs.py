"""Makes an edit task of a user's own start and goal."""

from __future__ import annotations

import hashlib
from dataclasses import replace

from pydantic import ValidationError

from bridge import limits
from bridge.design import Design, assets
from bridge.errors import InvalidInput, TooLarge, describe_problems
from bridge.tasks.edit import Edit
from bridge.tasks.pictures import renamed
from bridge.tasks.task import Task

MATCH_THE_PICTURE = "Change it so that it matches the reference picture."

_SAME_SIDE = 0.5  # pixels; formats round a page's size in their own units


def as_edit(goal: Task, start: Design, instruction: str | None) -> Task:
    """With no instruction, the agent gets the goal's picture. A pair that does not differ is refused by its grader."""
    design, words = goal.design, (instruction or "").strip()
    if max(abs(start.width - design.width), abs(start.height - design.height)) > _SAME_SIDE:
        sizes = f"{start.width:g} x {start.height:g} px, and the goal {design.width:g} x {design.height:g}"
        raise InvalidInput(f"the start and the goal need the same canvas; the start is {sizes}")
    if len(words) > limits.INSTRUCTION_CHARS:
        raise TooLarge(f"the instruction has {len(words)} characters; the limit is {limits.INSTRUCTION_CHARS}")
    start, design = _sharing_pictures(start.but(width=design.width, height=design.height), design)
    try:
        edit = Edit(start=start, instruction=words or MATCH_THE_PICTURE, shows_goal=not words)
    except ValidationError as error:
        raise InvalidInput(describe_problems(error.errors())) from None
    return replace(goal, design=design, kind="edit", edit=edit)


def _sharing_pictures(start: Design, goal: Design) -> tuple[Design, Design]:
    """With one id and one file for each picture, known by its pixels. The start's ids come first."""
    ids, uris = dict[bytes, str](), dict[str, str]()

    def shared(design: Design) -> Design:
        names = {}
        for asset, uri in sorted(design.assets.items()):
            pixels = assets.decode(assets.from_uri(uri))
            content = hashlib.sha256(repr(pixels.shape).encode() + pixels.tobytes()).digest()
            if content not in ids:
                name, twins = asset, 1
                while name in uris or (name != asset and name in design.assets):
                    name = f"{asset}-{(twins := twins + 1)}"
                ids[content], uris[name] = name, uri
            names[asset] = ids[content]
        return renamed(design.but(assets={asset: uris[name] for asset, name in names.items()}), names)

    return shared(start), shared(goal)
