"""A comparison in words and rows, for the terminal and the report alike."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from bridge.compare.differences import Comparison, Difference
from bridge.rollout.intervals import FEWEST_TASKS

RUN_HEADINGS = ["run", "model", "scored", "lost", "untrusted", "mean reward", "95% interval"]


def span(interval: Sequence[float] | None, sign: str = "") -> str:
    return f"{interval[0]:{sign}.3f} to {interval[1]:{sign}.3f}" if interval else "-"


def run_row(told: dict[str, Any]) -> list[str]:
    counts = told["scored"], len(told["lost"]), told["untrusted"]
    return [told["name"], str(told["model"]), *map(str, counts), f"{told['mean_reward']:.3f}", span(told["interval"])]


def conclusion(found: Comparison) -> str:
    whole = found.overall
    if not whole.interval:
        return (
            f"{found.run} differs from {found.baseline} by {whole.difference:+.3f}, "
            f"but an interval needs {FEWEST_TASKS} tasks, and they share {whole.tasks}."
        )
    how = f"scores {whole.verdict} than" if whole.verdict in ("higher", "lower") else "does not clearly differ from"
    figures = f"{whole.difference:+.3f} (95% interval {span(whole.interval, '+')}) over {whole.tasks} tasks"
    close = whole.verdict == "no clear difference" and whole.interval[0] * whole.interval[1] > 0
    return f"{found.run} {how} {found.baseline}: {figures}." + " A 99% interval holds 0; play more tasks." * close


def remarks(found: Comparison) -> list[str]:
    unpaired = (found.only_in_baseline, found.baseline), (found.only_in_run, found.run)
    said = [f"Left out: {count} with a score only in {name}." for count, name in unpaired if count]
    return [*said, *([f"Their options differ in: {', '.join(found.differs_in)}."] if found.differs_in else [])]


def groups(found: Comparison) -> list[tuple[str, Difference]]:
    """Without a grouping that has one group, which would repeat the whole."""
    return [("all", found.overall), *(one for named in found.by.values() if len(named) > 1 for one in named.items())]


def difference_table(found: Comparison) -> tuple[list[str], list[list[str]]]:
    rows = [
        [name, str(one.tasks), f"{one.baseline:.3f}", f"{one.run:.3f}", f"{one.difference:+.3f}",
         span(one.interval, "+"), one.verdict]
        for name, one in groups(found)
    ]  # fmt: skip
    return ["", "tasks", found.baseline, found.run, "difference", "95% interval", ""], rows


def loss_table(found: Comparison, most: int) -> tuple[list[str], list[list[str]]]:
    rows = [
        [one.kind, f"{one.baseline:.3f} in {one.baseline_share:.0%}", f"{one.run:.3f} in {one.run_share:.0%}"]
        for one in found.losses[:most]
    ]
    return ["reward lost, and in how many episodes", found.baseline, found.run], rows
