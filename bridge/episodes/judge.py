"""Reads what a surface holds and grades it. What the agent did always has a grade; a fault from outside raises."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass, replace

from bridge.design import Design, Raster, assets
from bridge.design.fidelity import TRUSTED
from bridge.errors import InvalidInput, ReadFailed, SandboxLost, TooLarge
from bridge.protocol.episodes import Ending
from bridge.protocol.grade import Grade
from bridge.sandboxes.channel import AppFailed, DocumentClosed, DocumentUnreadable
from bridge.surfaces import Surface
from bridge.surfaces.jobs import JobCrashed, JobFailed, JobRunner
from bridge.tasks import grading


@dataclass(frozen=True)
class Reading:
    design: Design
    grade: Grade
    warnings: tuple[str, ...]
    native: bytes = b""
    ending: Ending | None = None  # why there is nothing to score
    app_failed: bool = False  # unlike a document that is too large, this cannot be undone
    export: bytes | None = None  # the app's own picture
    fidelity: float | None = None
    trusted: bool | None = None


def ending_of(error: DocumentClosed) -> Ending:
    return error.ending if isinstance(error, AppFailed) else "closed"


class Judge:
    def __init__(self, target: grading.Target, surface: Surface, jobs: JobRunner) -> None:
        self.target, self._surface, self._jobs = target, surface, jobs
        self._last: Reading | None = None
        self._last_native = b""
        self._graded_against, self._start_native = target, b""
        self._fetching_start: asyncio.Task[None] | None = None

    async def note_start(self, read_now: bool) -> None:
        """Unless `read_now`, the start is fetched while the agent thinks, and read at the first grade."""
        if self.target.needs_held_start and read_now:
            await self._fetch_start()
            await self._read_start()
        elif self.target.needs_held_start:
            self._fetching_start = asyncio.create_task(self._fetch_start())
            self._fetching_start.add_done_callback(lambda done: done.cancelled() or done.exception())

    async def has_start(self) -> None:
        """Nothing may touch the surface before this returns."""
        if self._fetching_start:
            try:
                await asyncio.shield(self._fetching_start)
            except (ReadFailed, DocumentClosed) as error:  # not the agent's doing, so it must not become a score
                raise SandboxLost(f"the start could not be fetched from the app: {error}") from None

    async def _fetch_start(self) -> None:
        self._start_native = (await self._surface.native()).data

    async def _read_start(self) -> None:
        if self._start_native:
            try:
                held = await self._surface.read(self._start_native)
            except (InvalidInput, JobFailed) as error:  # not the agent's doing, so it must not become a score
                raise ReadFailed(f"the start could not be read back from the app: {error}") from None
            self._graded_against = await asyncio.to_thread(self.target.with_held_start, held)
            self._start_native = b""

    async def read(self, grade_only: bool = False) -> Reading:
        self._last_native = b""
        try:
            await self._read_start()
            native = await self._surface.native()
            self._last_native = native.data
            if grade_only:
                return await self._graded(native.data)
            reading, pending = await asyncio.gather(self._graded(native.data), self._pending())
        except DocumentClosed as error:
            return await self._closed(error)
        warnings = tuple(dict.fromkeys((*native.warnings, *pending, *reading.warnings)))
        return replace(reading, design=reading.design.but(warnings=warnings), warnings=warnings)

    async def _pending(self) -> tuple[str, ...]:
        try:
            return await self._surface.pending()
        except DocumentUnreadable as error:
            return (f"the app could not tell whether any work on the screen is unconfirmed: {error}",)

    async def read_finally(self, check_fidelity: bool) -> Reading:
        """It may have the app export its picture, which disturbs the app."""
        try:
            reading = await self.read()
        except (JobFailed, DocumentUnreadable) as error:
            return await self._from_export(error)
        return await self._checked(reading) if check_fidelity else reading

    async def _graded(self, native: bytes) -> Reading:
        if (last := self._last) and last.native == native:
            return last
        try:
            design, against = await self._surface.read(native), self._graded_against
            same = last and last.design == design  # a file also changes with the selection or the zoom
            grade = last.grade if last and same else await self._jobs.run(grading.grade, against, design)
        except (TooLarge, JobCrashed) as error:
            return await self._unscorable(error)
        except InvalidInput as error:
            raise JobFailed(f"the app's document could not be read: {error}") from None
        self._last = Reading(design, grade, design.warnings, native)
        return self._last

    async def _from_export(self, failure: ReadFailed) -> Reading:
        """A document that defeats the reader or the app would do so again, so without this it would dodge its score."""
        blank = self.target.task.design.blank()
        try:
            export = await self._surface.export(blank)
        except DocumentClosed as error:
            return replace(await self._closed(error), native=self._last_native, trusted=True)
        except DocumentUnreadable as error:
            nothing = await self._nothing(
                f"the document can be neither read ({failure}) nor drawn ({error})", "crashed"
            )
            return replace(nothing, native=self._last_native, trusted=True)
        if export is None:
            raise failure
        warnings = (f"{failure}; the app's picture was graded as pixels, so the grade is untrusted",)
        whole = Raster(x=0, y=0, width=blank.width, height=blank.height, asset="page", reason="an unreadable document")
        design = blank.but(assets={"page": assets.to_uri(export)}, elements=(whole,), warnings=warnings)
        try:
            grade = await self._jobs.run(grading.grade, self._graded_against, design)
        except (TooLarge, JobFailed) as error:
            return replace(await self._unscorable(error), native=self._last_native, trusted=True)
        return Reading(design, grade, warnings, self._last_native, export=export, trusted=False)

    async def _nothing(self, why: str, ending: Ending) -> Reading:
        blank = self.target.task.design.blank().but(warnings=(f"{why}, which scores 0",))
        grade = await self._jobs.run(grading.grade, self.target, blank)
        return Reading(blank, grade.model_copy(update={"reward": 0.0}), blank.warnings, ending=ending)

    async def _closed(self, error: DocumentClosed) -> Reading:
        return replace(await self._nothing(str(error), ending_of(error)), app_failed=isinstance(error, AppFailed))

    async def _unscorable(self, error: TooLarge | JobFailed) -> Reading:
        if isinstance(error, TooLarge):
            return await self._nothing(f"the document is over a limit ({error})", "limit")
        return await self._nothing(f"the document could not be scored ({error})", "crashed")

    async def _checked(self, reading: Reading) -> Reading:
        """With the likeness of the read-back to the app's own export, and graded as that shows it."""
        if reading.ending:  # there is no reading that could be wrong
            return replace(reading, trusted=True)
        try:
            if (export := await self._surface.export(reading.design)) is None:
                return reading
            fidelity, grade = await self._jobs.run(
                grading.check, self._graded_against, reading.design, reading.grade, export
            )
        except AppFailed as error:  # were this merely untrusted, a document that cannot be drawn would dodge its score
            return replace(await self._closed(error), native=reading.native, trusted=True)
        except (TooLarge, JobCrashed) as error:
            return replace(await self._unscorable(error), native=reading.native, trusted=True)
        except (ReadFailed, SandboxLost, DocumentClosed, InvalidInput) as error:  # the grade itself stands
            return replace(reading, trusted=False, warnings=(*reading.warnings, f"fidelity was not measured: {error}"))
        doubt = f"the read-back differs from what the app draws (fidelity {fidelity:.2f}), so the grade is untrusted"
        warnings = reading.warnings if fidelity >= TRUSTED else (*reading.warnings, doubt)
        trusted = fidelity >= TRUSTED
        return replace(reading, grade=grade, export=export, fidelity=fidelity, trusted=trusted, warnings=warnings)
