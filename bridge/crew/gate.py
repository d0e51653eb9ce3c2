"""`bridge audit` on a round, held against the picture that the canvas really exported."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from bridge.crew.canvases.contract import DrawnScreen
from bridge.crew.history import Finding
from bridge.crew.layout.free import region
from bridge.design import fidelity, render
from bridge.design.assets import Pixels
from bridge.design.fonts import default_fonts
from bridge.scoring import audit

_LEAST_SHOWN = 0.5  # of the contrast that the file promises; a canvas's own fonts and smoothing may cost some


def audited(screen: DrawnScreen) -> audit.Report:
    report = audit.audit(screen.design)
    report.findings += _not_in_the_picture(screen, report)
    return report


def _greatest_contrast(pixels: Pixels) -> float:
    lightness = audit.luminance(pixels.reshape(-1, pixels.shape[-1])) + 0.05
    return float(np.max(lightness) / np.min(lightness))


def _not_in_the_picture(screen: DrawnScreen, report: audit.Report) -> Iterator[audit.Finding]:
    """Text that the file holds as legible, and that the canvas drew too faintly or not at all."""
    design, real = screen.design, fidelity.on_white(screen.png)
    ours, scale = render.render(design, (real.shape[1], real.shape[0])), real.shape[1] / design.width
    faulted = {finding.element for finding in report.blockers}
    for run in {run.element: run for run in report.runs if run.element not in faulted}.values():
        text = design.elements[run.element]
        x, y, width, height = (side * scale for side in render.canvas_ink(text, default_fonts()))
        if not real[place := region(real, (x, y, width, height))].size:
            continue
        seen, promised = _greatest_contrast(real[place]), _greatest_contrast(ours[place])
        if seen < run.threshold and seen - 1 < _LEAST_SHOWN * (promised - 1):
            yield audit.Finding(
                kind="contrast", severity="blocker", element=run.element, text=run.text, ratio=seen,
                threshold=run.threshold, message=f"in the exported picture it has a contrast of only {seen:.2f}:1",
            )  # fmt: skip


def findings_of(screen: str, report: audit.Report) -> list[Finding]:
    """None is less than major."""
    return [
        Finding(
            severity="blocker" if one.severity == "blocker" else "major",
            source="audit",
            screen=screen,
            where=f"the text {one.text!r}",
            problem=one.message,
        )
        for one in report.findings
    ]
