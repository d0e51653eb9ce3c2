"""A small edit, and tool calls that make any edit by changing only what differs."""

from difflib import SequenceMatcher

import numpy as np

from bridge.canvas import recipe, tools
from bridge.design import Design, Image, Run, Shape, Text, assets


def picture(color, width=60, height=40, seed=0):
    """Noisy, so that it is neither taken for a shape nor compressed much."""
    noise = np.random.default_rng(seed).integers(-25, 25, (height, width, 3))
    pixels = np.dstack([np.clip(noise + color, 0, 255), np.full((height, width), 255)]).astype(np.uint8)
    return assets.to_uri(assets.encode_png(pixels))


BLUE, RED = picture((30, 80, 200)), picture((200, 30, 30), seed=1)
START = Design(
    width=400,
    height=300,
    assets={"photo": BLUE},
    elements=(
        Image(x=220, y=120, width=150, height=100, asset="photo"),
        Shape(x=30, y=120, width=120, height=100, fill="#208040"),
        Text(x=30, y=30, width=340, height=48, runs=(Run(text="Spring fair", size=40),)),
    ),
)
GOAL = START.but(elements=(*START.elements[:2], START.elements[2].but(runs=(Run(text="Autumn fair", size=40),))))
INSTRUCTION = "Change the season in the headline to the one after summer."
SOLUTION = {"action": "update_element", "id": "e3", "text": "Autumn fair"}


def _update(old, new, names):
    before, after = (one.model_dump(mode="json") for one in (old, new))
    fields = {name: value for name, value in after.items() if value != before[name] and name != "lines"}
    if isinstance(new, Text):  # as a person would, who leaves the box to the app
        for name in ("height", "width", *("xy" if new.width != old.width else "")):
            fields.pop(name, None)
    if "asset" in fields:
        fields["file"] = names[fields.pop("asset")]
    return {name: value for name, value in fields.items() if name in tools.UpdateElement.model_fields}


def _may_become(old, new):
    if old.type != new.type or not isinstance(old, Text) or old.runs == new.runs:
        return old.type == new.type
    return old.y == new.y and old.x < new.x + new.width and new.x < old.x + old.width


def calls_for(start, goal, names):
    """`names` has each asset's file name."""
    ids, calls = {}, [("set_background", {"color": goal.background})]
    left = dict(enumerate(start.elements, 1))
    for block in SequenceMatcher(None, start.elements, goal.elements, autojunk=False).get_matching_blocks():
        for step in range(block.size):
            ids[block.b + step] = f"e{block.a + step + 1}"
            del left[block.a + step + 1]
    made, unsettled = len(start.elements), [place for place in range(len(goal.elements)) if place not in ids]
    for place in sorted(unsettled, key=lambda place: goal.elements[place] not in left.values()):
        new = goal.elements[place]
        changes = {number: _update(old, new, names) for number, old in left.items() if _may_become(old, new)}
        if changes and len(changes[number := min(changes, key=lambda one: len(changes[one]))]) <= 4:
            ids[place] = f"e{number}"
            calls += [("update_element", {"id": ids[place], **changes[number]})] * bool(changes[number])
            del left[number]
        else:
            calls += recipe(goal.but(elements=(new,)), names)[1:]
            ids[place] = f"e{(made := made + 1)}"
    calls += [("delete_element", {"id": f"e{number}"}) for number in left]
    return calls + [("reorder_element", {"id": ids[place], "to": place}) for place in sorted(ids)]
