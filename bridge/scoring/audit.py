"""Checks that a design's text can be read. docs/audit.md gives the rules."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import skia
from fontTools.misc.transform import Transform
from numpy.typing import NDArray
from pydantic import BaseModel, computed_field

from bridge.design import Design, Element, Raster, Run, Text, color, geometry, layout, paths, render
from bridge.design.assets import Pixels
from bridge.design.fonts import FontSet, default_fonts
from bridge.design.itemize import runs_of, styles_of

_NORMAL, _LARGE = 4.5, 3.0  # WCAG 2, level AA
_LARGE_PX, _LARGE_BOLD_PX = 24, 18.66  # 18 pt and 14 pt
_WORST_SHARE = 0.05  # of a run's ink: a stray pixel behind it decides nothing
_BLOCKING_LOSS, _NOTABLE_LOSS = 0.05, 0.005  # of an element's ink
_COVERED = 0.1  # the most that a cover lets through
_PIXELS_PER_EM, _MOST_PIXELS = 32, 2_000_000
_LOSSES = {"off_canvas": "off the canvas", "clipped": "cut off by its clip", "covered": "covered by other elements"}

_CHANNEL = np.arange(256) / 255
_LINEAR = np.where(_CHANNEL <= 0.04045, _CHANNEL / 12.92, ((_CHANNEL + 0.055) / 1.055) ** 2.4)


class Contrast(BaseModel):
    """One run of text, measured where it stands out least. `element` indexes the design's elements."""

    element: int
    text: str
    ratio: float
    threshold: float
    color: str
    behind: str


class Finding(BaseModel):
    kind: Literal["contrast", "off_canvas", "clipped", "covered", "unchecked"]
    severity: Literal["blocker", "warning"]
    element: int
    text: str
    message: str
    ratio: float | None = None  # with `threshold`, for contrast
    threshold: float | None = None
    share: float | None = None  # of the ink that is lost


class Report(BaseModel):
    version: Literal[1] = 1
    findings: list[Finding] = []
    runs: list[Contrast] = []  # those that pass, too
    warnings: list[str] = []  # from reading the file

    @computed_field  # type: ignore[prop-decorator]
    @property
    def blockers(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.severity == "blocker"]


def audit(design: Design, fonts: FontSet | None = None) -> Report:
    fonts = fonts or default_fonts()
    report = Report(warnings=list(design.warnings))
    boxes = np.array([render.canvas_ink(element, fonts) for element in design.elements]).reshape(-1, 4)
    low, high = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
    for index, element in enumerate(design.elements):
        if isinstance(element, Raster) and element.text.strip():
            message = "it is part of a picture, so its contrast was not measured"
            report.findings.append(
                Finding(kind="unchecked", severity="warning", element=index, text=_label(element.text), message=message)
            )
        elif isinstance(element, Text) and element.text.strip() and boxes[index, 2:].min() > 0:
            near = np.flatnonzero(((low <= high[index]) & (high >= low[index])).all(axis=1)).tolist()
            below, above = ([design.elements[i] for i in near if side * (i - index) > 0] for side in (-1, 1))
            _Closeup.of(design, element, below, above, fonts).inspect(index, report)
    return report


@dataclass(frozen=True)
class _Closeup:
    """The part of a design around one text element."""

    design: Design
    text: Text
    below: Sequence[Element]
    above: Sequence[Element]
    fonts: FontSet
    view: Transform
    size: tuple[int, int]

    @classmethod
    def of(
        cls, design: Design, text: Text, below: Sequence[Element], above: Sequence[Element], fonts: FontSet
    ) -> _Closeup:
        x, y, width, height = render.canvas_ink(text, fonts)
        smallest = min(run.size for run in text.runs if run.text.strip())
        scale = min(_PIXELS_PER_EM / smallest, math.sqrt(_MOST_PIXELS / (width * height)), 8000 / max(width, height))
        size = math.ceil(width * scale), math.ceil(height * scale)
        return cls(design, text, below, above, fonts, Transform().scale(scale).translate(-x, -y), size)

    def inspect(self, index: int, report: Report) -> None:
        own = geometry.placement(self.text)
        runs = list(self._runs())
        ink = self._mask([path for _, outline in runs for path in outline], own)
        masks = {
            "off_canvas": self._mask([paths.rect(0, 0, self.design.width, self.design.height)], Transform()),
            "clipped": self._mask([paths.parse(self.text.clip)], own) if self.text.clip else 255,
            "covered": self._uncovered(),
        }
        left = ink > 0
        for kind, mask in masks.items():
            share = float(ink[left & (mask < 128)].sum() / max(1, ink.sum()))
            left &= mask >= 128
            if share >= _NOTABLE_LOSS:
                loss = {"kind": kind, "severity": "blocker" if share >= _BLOCKING_LOSS else "warning"}
                where = {"element": index, "text": _label(self.text.text), "share": round(share, 4)}
                message = f"{share:.0%} of it is {_LOSSES[kind]}"
                report.findings.append(Finding.model_validate(loss | where | {"message": message}))
        behind = self._picture(None)
        for run, outline in runs:
            weights = self._mask(outline, own)
            where_seen = left & (weights > weights.max() // 2)
            if where_seen.any():
                front = self._picture(skia.Color4f(*color.to_rgba(run.color)[:3], self._alpha(run)))
                report.runs.append(measured := self._contrast(index, run, front[where_seen], behind[where_seen]))
                if measured.ratio < measured.threshold:
                    report.findings.append(_too_faint(measured))

    def _alpha(self, run: Run) -> float:
        return color.alpha_of(run.color) * self.text.opacity

    def _runs(self) -> Iterator[tuple[Run, list[skia.Path]]]:
        """Each stretch of one style with its outlines, found by giving it its number as a colour."""
        runs = runs_of(self.text.text, styles_of(self.text.runs))
        numbered = self.text.but(runs=tuple(run.but(color=f"#{number:06x}") for number, run in enumerate(runs)))
        outlines: dict[int, list[skia.Path]] = {}
        for code, path in layout.outlines(numbered, self.fonts):
            outlines.setdefault(int(code[1:], 16), []).append(path)
        return ((runs[number], outlines[number]) for number in sorted(outlines) if runs[number].text.strip())

    def _contrast(self, index: int, run: Run, front: Pixels, behind: Pixels) -> Contrast:
        a, b = (luminance(pixels) + 0.05 for pixels in (front, behind))
        ratios = np.maximum(a, b) / np.minimum(a, b)
        worst = np.argsort(ratios, kind="stable")[int(_WORST_SHARE * ratios.size)]
        bold = self.fonts.face(run.font, run.weight, run.italic).weight >= 700
        return Contrast(
            element=index,
            text=_label(run.text),
            ratio=math.floor(ratios[worst] * 1000 + 1e-6) / 1000,  # WCAG does not round up
            threshold=_LARGE if round(run.size, 2) >= (_LARGE_BOLD_PX if bold else _LARGE_PX) else _NORMAL,
            color=color.to_hex(*front[worst] / 255),
            behind=color.to_hex(*behind[worst] / 255),
        )

    def _mask(self, outlines: Sequence[skia.Path], frame: Transform) -> Pixels:
        def paint(canvas: skia.Canvas) -> None:
            canvas.concat(paths.to_matrix(self.view.transform(frame)))
            for path in outlines:
                canvas.drawPath(path, skia.Paint(AntiAlias=True))

        return render.painted(*self.size, paint)[..., 3]

    def _uncovered(self) -> Pixels:
        dark, light = (self._picture(skia.Color4f(level, level, level, 1)).astype(np.int16) for level in (0, 1))
        return np.where(np.abs(light - dark)[..., :3].max(axis=-1) > 255 * _COVERED, 255, 0).astype(np.uint8)

    def _picture(self, wash: skia.Color4f | None) -> Pixels:
        """With a wash in the text's place, so that no pixel is the soft edge of a letter."""

        def paint(canvas: skia.Canvas) -> None:
            canvas.clear(skia.Color4f(*color.to_rgba(color.over(self.design.background))))
            canvas.concat(paths.to_matrix(self.view))
            for element in self.below:
                render.draw(canvas, element, self.design.assets, self.fonts)
            if wash is not None:
                canvas.drawPaint(skia.Paint(Color4f=wash))
            for element in self.above:
                render.draw(canvas, element, self.design.assets, self.fonts)

        return render.painted(*self.size, paint)


def _too_faint(run: Contrast) -> Finding:
    shown = math.floor(run.ratio * 100 + 1e-6) / 100
    return Finding(
        kind="contrast",
        severity="blocker",
        element=run.element,
        text=run.text,
        message=f"{run.color} on {run.behind} has a contrast of {shown:.2f}:1 and needs {run.threshold:g}:1",
        ratio=run.ratio,
        threshold=run.threshold,
    )


def luminance(pixels: Pixels) -> NDArray[np.float64]:
    return np.asarray(_LINEAR[pixels[:, :3]] @ (0.2126, 0.7152, 0.0722))


def _label(text: str) -> str:
    return " ".join(text.split())[:60]
