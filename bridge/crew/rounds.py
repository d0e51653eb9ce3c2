"""One round: plan, build, audit, criticise."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from functools import partial

from bridge.crew import gate, spec_diff
from bridge.crew.canvases.contract import Canvas, CanvasFailed, Drawing
from bridge.crew.folder import DESIGN, Round, RunFolder, picture_name
from bridge.crew.history import Finding
from bridge.crew.layout.pictures import Supply
from bridge.crew.layout.screens import lay_out
from bridge.crew.roles import builder, critic, planner
from bridge.crew.roles.model import RoleModel
from bridge.crew.screenshot import comparison, fitting
from bridge.crew.spec import Spec, as_json

_ORDER = ("blocker", "major", "minor")


@dataclass(frozen=True)
class RoundPlayer:
    folder: RunFolder
    brief: str
    supply: Supply
    models: dict[str, RoleModel]
    canvas: Canvas

    async def play(self, number: int) -> Round:
        """One that was interrupted keeps its specification."""
        folder, here = self.folder, self.folder.of_round(number)
        folder.reopen(number)
        before = folder.spec(number - 1)
        spec = folder.spec(number) or await self._plan(number, before)
        folder.write(here / "spec.json", as_json(spec))
        changes = list(spec_diff.changes(as_json(before) if before else {}, as_json(spec)))
        folder.write(here / "spec-diff.json", {"version": 1, "changes": changes})

        drawing = await self._build(number, spec)
        if not (drawing.screens and all(screen.png for screen in drawing.screens)):
            raise CanvasFailed(f"{self.canvas.name} gave no picture, so there is no critique")
        pictures = {screen.name: picture_name(at, screen.name) for at, screen in enumerate(drawing.screens, 1)}
        for screen in drawing.screens:
            folder.write(here / pictures[screen.name], screen.png)
        folder.write(here / DESIGN, drawing.file)

        measured, likeness = await asyncio.to_thread(self._measure, number, drawing)
        critique = await critic.criticise(self.models["critic"], self.brief, drawing.screens, self.supply.screenshot)
        critique.findings = sorted([*measured, *critique.findings], key=lambda one: _ORDER.index(one.severity))
        folder.write(here / "critique.json", critique)
        played = Round(
            number=number, canvas=self.canvas.name, pictures=pictures, score=critique.score,
            blockers=critique.blockers, likeness=likeness, warnings=drawing.warnings,
        )  # fmt: skip
        folder.write(here / "round.json", played)
        return played

    async def _plan(self, number: int, before: Spec | None) -> Spec:
        earlier = [(spec, self.folder.critique(at)) for at in range(1, number) if (spec := self.folder.spec(at))]
        spec = await planner.plan(self.models["planner"], self.brief, self.supply, earlier)
        if self.supply.screenshot is None:
            return spec
        return await asyncio.to_thread(fitting.fitted, spec, self.supply.screenshot, before)

    async def _build(self, number: int, spec: Spec) -> Drawing:
        document = await asyncio.to_thread(lay_out, spec, self.supply)
        keep_code = partial(self.folder.write, self.folder.of_round(number) / "code.js")
        if not (model := self.models.get("builder")):
            return await builder.build(self.canvas, document, keep_code)
        last = self.folder.critique(number - 1) if number > 1 else None
        return await builder.build_by_model(model, self.canvas, spec, document, last, keep_code)

    def _measure(self, number: int, drawing: Drawing) -> tuple[list[Finding], float | None]:
        here, reports = self.folder.of_round(number), [(one.name, gate.audited(one)) for one in drawing.screens]
        screens = [{"screen": name, **report.model_dump(mode="json")} for name, report in reports]
        self.folder.write(here / "audit.json", {"version": 1, "screens": screens})
        findings = [finding for name, report in reports for finding in gate.findings_of(name, report)]
        if self.supply.screenshot is None:
            return findings, None
        compared = comparison.compare(drawing.screens[0], self.supply.screenshot)
        self.folder.write(here / "difference.png", compared.picture)
        return [*findings, *compared.findings], compared.likeness
