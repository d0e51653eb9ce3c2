"""The families that only the test split shows."""

from __future__ import annotations

from bridge.tasks.generated.layouts.family import POSTER, family
from bridge.tasks.generated.page import Page


@family("poster", POSTER, pictures=3)
def triptych(p: Page) -> None:
    head, rest = p.safe.cut_y(p.safe.height * 0.27, 3 * p.unit)
    wall, foot = rest.cut_y(rest.height * 0.68, 4 * p.unit)
    p.stack(head, [p.label(), p.headline(10, 2)], "center")
    for n, column in enumerate(wall.columns(3, 1.6 * p.unit)):
        p.picture(column.part(0, 0.12 * (n % 2), 1, 0.88 + 0.12 * (n % 2)))
    p.stack(foot, [p.maybe(p.body(2.9, 2)), p.details()], "center")
