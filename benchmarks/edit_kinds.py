"""Derives the edits of a split, and reports their kinds, their faults and what they cost.

python -m benchmarks.edit_kinds [--split test] [--first 0] [--count 1000]
"""

from __future__ import annotations

import argparse
import json
import sys
import time
from collections import Counter

from bridge.errors import InvalidInput
from bridge.scoring import Scorer
from bridge.scoring.audit import audit
from bridge.tasks.edits import KINDS, edit_task
from bridge.tasks.generated import generated_task

GRADE_EVERY = 10


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", default="test")
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=1000)
    options = parser.parse_args()
    kinds, changes, faults = Counter(dict.fromkeys(KINDS, 0)), Counter[int](), {}
    loose, deriving, grading = 0, [], []
    for index in range(options.first, options.first + options.count):
        source = generated_task(options.split, index).design
        began = time.process_time()
        try:
            task = edit_task(options.split, index)
        except InvalidInput as error:
            faults[index] = str(error)
            continue
        deriving.append(time.process_time() - began)
        assert task.edit
        kinds.update(task.edit.kinds)
        changes[len(task.edit.kinds)] += 1
        loose += bool(task.edit.leeway)
        if blockers := audit(task.design).blockers:
            faults[index] = blockers[0].message
        if index % GRADE_EVERY == 0:
            began = time.process_time()
            Scorer(source).grade(task.design)
            grading.append(time.process_time() - began)
    cost = sum(deriving) / len(deriving) / (sum(grading) / len(grading)) if grading else None
    report = {"kinds": kinds, "kinds_per_task": changes, "with_leeway": loose, "cost_in_grades": cost, "faults": faults}
    print(json.dumps(report))
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
