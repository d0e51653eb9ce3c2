"""A whole run: rounds until the arbiter ends them, and then the best one's files."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Callable
from pathlib import Path

from bridge import limits
from bridge.crew import readiness
from bridge.crew.folder import DESIGN, PROTOTYPE, REPORT, SCREENSHOT, SUMMARY, Round, RunFolder, Summary
from bridge.crew.history import Verdict
from bridge.crew.layout.pictures import Supply
from bridge.crew.layout.screens import lay_out
from bridge.crew.options import Options
from bridge.crew.prototype import prototype_page
from bridge.crew.report import report_page
from bridge.crew.roles import arbiter
from bridge.crew.roles.model import Exchange
from bridge.crew.rounds import RoundPlayer
from bridge.crew.screenshot.loading import load_screenshot
from bridge.design import assets
from bridge.errors import BridgeError, InvalidInput, TooLarge
from bridge.rollout.conversation import encodable
from bridge.settings import Settings

log = logging.getLogger(__name__)


async def run_crew(
    brief: str, options: Options, out: Path, settings: Settings, progress: Callable[[Round, Verdict], None]
) -> Summary:
    """It goes on from what `out` holds. A model or a canvas that fails in a round gives the status `failed`."""
    brief = encodable(brief).strip()
    if not (brief or options.image):
        raise InvalidInput("give --brief, or --from-image")
    if len(brief) > limits.BRIEF_CHARS:
        raise TooLarge(f"the brief has {len(brief)} characters; the limit is {limits.BRIEF_CHARS}")
    files = Supply.files_in(options.assets) if options.assets else {}
    supply = Supply(files, load_screenshot(options.image) if options.image else None)
    with RunFolder.claimed(out) as folder:
        run = _Run(folder, brief, supply, options)
        if not run.summary.verdict or run.summary.verdict.action == "revise":
            await run.play(settings, progress)
        run.write_results()
        return run.summary


class _Run:
    def __init__(self, folder: RunFolder, brief: str, supply: Supply, options: Options) -> None:
        self._folder, self._supply, self._options = folder, supply, options
        image = None if supply.screenshot is None else hashlib.sha256(supply.screenshot.tobytes()).hexdigest()
        self.summary = summary = folder.summary() or Summary(brief=brief, image=image)
        if (summary.brief, summary.image) != (brief, image):
            raise InvalidInput(f"{folder.path} holds a run of another brief or image; choose another --out")
        summary.pass_score, summary.rounds = options.pass_score, folder.rounds()
        if summary.rounds and summary.rounds[-1].score is None:  # its critic is asked again
            summary.rounds.pop()
        self._decide()

    def _decide(self) -> None:
        summary, options = self.summary, self._options
        history = [self._folder.critique(one.number) for one in summary.rounds]
        verdict = arbiter.decide(history, options.pass_score, options.rounds) if history else None
        summary.explanation = summary.explanation if verdict == summary.verdict else None
        summary.verdict, summary.error, summary.status = verdict, None, "running"
        summary.canvas = summary.rounds[verdict.best - 1].canvas if verdict else None
        if verdict and verdict.action != "revise":
            summary.status = "accepted" if verdict.action == "accept" else "halted"

    async def play(self, settings: Settings, progress: Callable[[Round, Verdict], None]) -> None:
        summary, folder, replies = self.summary, self._folder, list[Exchange]()
        async with readiness.connected(self._options, replies) as models:
            readiness.refuse_unserved(await readiness.measure(models, bool(self._options.image), everything=False))
            replies.clear()
            async with readiness.opened_canvas(self._options, settings) as (canvas, summary.no_penpot):
                if summary.no_penpot:
                    log.warning("drawing with bridge's own renderer, as there is no Penpot: %s", summary.no_penpot)
                summary.models = {role: model.choice.model for role, model in models.items()}
                player = RoundPlayer(folder, summary.brief, self._supply, models, canvas)
                while summary.status == "running":
                    self.write_results()
                    number = len(summary.rounds) + 1
                    try:
                        summary.rounds.append(await player.play(number))
                    except BridgeError as error:
                        summary.status, summary.error = "failed", f"round {number}: {error}"
                        return
                    finally:
                        folder.keep_replies(number, replies)
                    self._decide()
                    assert summary.verdict
                    progress(summary.rounds[-1], summary.verdict)
                self.write_results()
            if (model := models.get("arbiter")) and summary.verdict:
                summary.explanation = await arbiter.worded(
                    model, summary.verdict, folder.critique(summary.verdict.best)
                )

    def write_results(self) -> None:
        """After each round, so that a run that is killed has left its best so far."""
        folder, summary = self._folder, self.summary
        if not (folder.path / SUMMARY).exists():
            folder.write(folder.path / SUMMARY, summary)
            if self._supply.screenshot is not None:
                folder.write(folder.path / SCREENSHOT, assets.encode_png(self._supply.screenshot))
        if summary.verdict and (spec := folder.spec(best := summary.verdict.best)):
            folder.write(folder.path / DESIGN, assets.read_file(folder.of_round(best) / DESIGN))
            folder.write(folder.path / PROTOTYPE, prototype_page(lay_out(spec, self._supply)))
        folder.write(folder.path / REPORT, report_page(folder, summary))
        folder.write(folder.path / SUMMARY, summary)
