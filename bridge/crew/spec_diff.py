"""What changed from one round's specification to the next."""

from __future__ import annotations

import json
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import Any

Change = dict[str, Any]


def changes(before: Any, after: Any, path: str = "") -> Iterator[Change]:
    """Each has a `path`, and a `before` or an `after` or both. Lists are aligned, so one new section is one change."""
    if isinstance(before, dict) and isinstance(after, dict):
        for name in {**before, **after}:
            yield from changes(before.get(name), after.get(name), f"{path}.{name}".lstrip("."))
    elif isinstance(before, list) and isinstance(after, list):
        old, new = ([json.dumps(one, sort_keys=True) for one in side] for side in (before, after))
        for verb, old_start, old_end, start, end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
            pairs = zip_longest(before[old_start:old_end], after[start:end]) if verb != "equal" else ()
            for number, pair in enumerate(pairs, start):
                yield from changes(*pair, f"{path}[{number}]")
    elif before != after:
        yield {"path": path} | {name: one for name, one in (("before", before), ("after", after)) if one is not None}
