"""Checks a sample of generated tasks: `python -m benchmarks.generated [--count N] [--layouts] [--sheet FILE]`."""

from __future__ import annotations

import argparse
import json
import statistics
import sys
import time
from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from pathlib import Path

import numpy as np
import PIL.Image
from numpy.typing import NDArray

from bridge.design import Design, color, render
from bridge.scoring import score
from bridge.scoring.audit import audit
from bridge.tasks.generated import SPLITS, VERSION, generated_task, laid_out, planned
from bridge.tasks.generated.chance import permuted
from bridge.tasks.generated.sheet import DoesNotFit

Look = NDArray[np.float32]  # cells, then CIELAB

NEAR = 0.2  # two designs with a difference below this are near-duplicates
_CELLS, _NOTICED = 48, 10  # cells a side; CIELAB's distance
_SIBLINGS = 100
_COLUMNS, _SHEET_TASKS, _CELL = 8, 48, 250


def look(design: Design) -> Look:
    pixels = PIL.Image.fromarray(render.render(design, (4 * _CELLS, 4 * _CELLS))[..., :3]).reduce(4)
    return color.to_lab(np.asarray(pixels) / 255).reshape(-1, 3).astype(np.float32)


def _apart(first: Look, second: Look) -> NDArray[np.bool_]:
    gap = first - second
    return np.asarray(np.einsum("...c,...c->...", gap, gap) > _NOTICED**2)


def content(one: Look) -> NDArray[np.bool_]:
    """The cells that differ from the median colour."""
    return _apart(one, np.median(one, axis=0))


def difference(one: Look, other: Look) -> float:
    """The cells that differ noticeably, for each cell of content in either design."""
    return float(_apart(one, other).sum() / max(1, (content(one) | content(other)).sum()))


def nearest(looks: Sequence[Look]) -> list[tuple[float, int, int]]:
    """For each design, the least difference from an earlier one."""
    stack, contents, found = np.array(looks), np.array([content(one) for one in looks]), []
    for index in range(1, len(looks)):
        shares = _apart(stack[:index], stack[index]).sum(axis=1) / (contents[:index] | contents[index]).sum(axis=1)
        found.append((round(float(shares.min()), 3), int(shares.argmin()), index))
    return sorted(found)


def sample(count: int) -> list[tuple[str, int]]:
    """Eight in ten from training, and one from each other split."""
    counts = {"train": count - 2 * (count // 10), "validation": count // 10, "test": count // 10}
    return [(split, permuted(n, SPLITS[split], "sample")) for split in SPLITS for n in range(counts[split])]


def siblings(count: int) -> dict[str, float]:
    """The least differences among the pairs that share the most: a family, and a topic or a background colour."""
    least = {}
    for shared, of in (("topic", attrgetter("topic")), ("background", attrgetter("scheme.ground"))):
        first: dict[object, int] = {}
        differences = list[float]()
        for index in range(SPLITS["train"]):
            plan = planned("train", index)
            if (other := first.setdefault((plan.family, of(plan)), index)) != index:
                differences.append(difference(*(look(generated_task("train", n).design) for n in (other, index))))
            if len(differences) == count:
                break
        least[f"same family and {shared}"] = round(min(differences), 3)
    return least


def measure(count: int) -> tuple[dict[str, object], bool]:
    tasks, looks, elements, making, grading = sample(count), [], [], [], []
    blocked, warned, imperfect, tags = [], [], [], Counter[str]()
    for split, index in tasks:
        start = time.process_time()
        task = generated_task(split, index)
        made = time.process_time()
        reward = score(task.design, task.design).reward
        making.append(made - start)
        grading.append(time.process_time() - made)
        report = audit(task.design)
        blocked += [task.id] * bool(report.blockers)
        warned += [task.id] * (len(report.findings) > len(report.blockers))
        imperfect += [task.id] * (reward != 1)
        looks.append(look(task.design))
        elements.append(len(task.design.elements))
        tags.update(task.tags)
    pairs, closest_siblings = nearest(looks), siblings(min(_SIBLINGS, count))
    duplicates = [(share, tasks[a], tasks[b]) for share, a, b in pairs if share < NEAR]
    figures = {
        "version": VERSION,
        "tasks": count,
        "with a blocker": blocked,
        "with a warning": warned,
        "not 1 against itself": imperfect,
        "near-duplicates": duplicates,
        "closest pair": (pairs[0][0], tasks[pairs[0][1]], tasks[pairs[0][2]]),
        "closest siblings": closest_siblings,
        "median CPU ms to make": round(1000 * statistics.median(making), 1),
        "median CPU ms to grade": round(1000 * statistics.median(grading), 1),
        "elements (least, median, most)": (min(elements), statistics.median(elements), max(elements)),
        "tags": dict(tags.most_common()),
    }
    return figures, not (blocked or imperfect or duplicates) and min(closest_siblings.values()) >= NEAR


def every_layout() -> tuple[dict[str, object], bool]:
    """Lays out every task of every split, without painting its pictures."""
    failed = []
    for split, count in SPLITS.items():
        for index in range(count):
            try:
                laid_out(split, index)
            except DoesNotFit as error:
                failed.append(f"{split}-{index}: {error}")
    return {"tasks": sum(SPLITS.values()), "do not fit": failed}, not failed


def contact_sheet(path: Path) -> None:
    """The first tasks of training, in their order."""
    sheet = PIL.Image.new("RGB", (_COLUMNS * _CELL, _SHEET_TASKS // _COLUMNS * _CELL), "#d4d4d8")
    for index in range(_SHEET_TASKS):
        design, (row, column) = generated_task("train", index).design, divmod(index, _COLUMNS)
        size = render.pixel_size(design, 2 * (_CELL - 12) / max(design.width, design.height))
        small = PIL.Image.fromarray(render.render(design, size)[..., :3]).reduce(2)
        sheet.paste(small, (column * _CELL + (_CELL - small.width) // 2, row * _CELL + (_CELL - small.height) // 2))
    sheet.save(path, quality=82)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=1000, choices=range(2, 10_001), metavar="N")
    parser.add_argument("--layouts", action="store_true", help="check instead that every task can be laid out")
    parser.add_argument("--sheet", type=Path, help="write a contact sheet instead")
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    if options.sheet:
        contact_sheet(options.sheet)
        return 0
    figures, passed = every_layout() if options.layouts else measure(options.count)
    print(json.dumps(figures) if options.json else "\n".join(f"{name}: {value}" for name, value in figures.items()))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
