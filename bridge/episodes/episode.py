"""One episode: steps, its budget, and the three ways in which it ends."""

from __future__ import annotations

import asyncio
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

from bridge.design import Design
from bridge.drivers.driver import FrameKind
from bridge.episodes.jobs import Materials
from bridge.episodes.judge import Judge, Reading
from bridge.episodes.metrics import Metrics
from bridge.episodes.once import Once
from bridge.episodes.recording import Tape
from bridge.episodes.result import Info, Result
from bridge.episodes.surfaces import Outcome, Surface
from bridge.errors import BridgeError, EpisodeOver, Forbidden, InvalidAction, ReadFailed, SandboxLost
from bridge.replies import Ending, State, Step
from bridge.sandboxes.channel import DocumentClosed

_PICTURES_KEPT = 4  # for retries of the latest steps


@dataclass
class Equipment:
    """What a running episode works with."""

    surface: Surface
    judge: Judge
    materials: Materials
    tape: Tape | None
    check_fidelity: bool
    metrics: Metrics
    on_end: Callable[[Episode], Awaitable[None]]


class Episode:
    """Without equipment, it is an ended episode that was loaded from the store."""

    def __init__(self, info: Info, equipment: Equipment | None, picture: bytes = b"", result: Result | None = None):
        self.info, self.result, self.picture = info, result, picture
        self.last_reading: Reading | None = None
        self.last_used = time.monotonic()
        self._equipment = equipment
        self._turn = asyncio.Lock()
        self._once = Once[Step]()
        self._pictures: OrderedDict[int, bytes] = OrderedDict()
        self._rewarded = 0.0

    @property
    def running(self) -> bool:
        return self.info.state == "running"

    @property
    def busy(self) -> bool:
        return self._turn.locked()

    @property
    def equipment(self) -> Equipment:
        if self._equipment is None:
            raise self._over()
        return self._equipment

    def _over(self) -> BridgeError:
        if error := self.info.error:
            return BridgeError.by_code[error["code"]](error["message"])
        return EpisodeOver("the episode was submitted; `submit` gives its result again")

    @asynccontextmanager
    async def _watched(self) -> AsyncIterator[Surface]:
        if not self.running:
            raise self._over()
        try:
            yield self.equipment.surface
        except SandboxLost as error:
            await self.end_unscored("lost", error)
            raise self._over() from None

    @asynccontextmanager
    async def _alone(self) -> AsyncIterator[Surface]:
        async with self._turn, self._watched() as surface:
            try:
                yield surface
            finally:
                self.last_used = time.monotonic()

    async def act(self, batch: Sequence[object], dialect: str = "anthropic", key: str | None = None) -> Step:
        """One step, however many actions it has. A repeated `key` gives the first reply and sends nothing."""
        step = await self._once.run(key, [batch, dialect], lambda: self._step(batch, dialect))
        return replace(step, screenshot=self._pictures.get(step.step, self.picture))

    async def _step(self, batch: Sequence[object], dialect: str) -> Step:
        async with self._alone() as surface:
            began = time.time()
            if self.info.step >= self.info.max_steps:
                raise EpisodeOver(f"all {self.info.max_steps} steps are used; call `submit`")
            ending: Ending | None = None
            try:
                outcome = await surface.perform(batch, dialect)
            except InvalidAction:
                await self.release()
                raise
            except DocumentClosed:
                outcome, ending = Outcome(await surface.look("png")), "closed"
            self.info.step += 1
            if not ending and (outcome.finished or self.info.step == self.info.max_steps):
                ending = "submit" if outcome.finished else "max_steps"
            step = Step(self.info.step, b"", outcome.settled, cursor=outcome.cursor, text=outcome.text)
            result = None
            try:
                if ending:
                    result = await self._judge_finally(ending, None)
                    reward = result.reward if result.step_reward is None else result.step_reward
                    step = replace(step, done=True, reward=reward, warnings=tuple(result.warnings))
                elif self.info.reward_mode == "dense":
                    reading = await self.equipment.judge.read(grade_only=True)
                    step = replace(step, reward=self._gain(reading.grade.reward))
            except ReadFailed as error:  # the input was sent, so an error would invite a retry that sends it again
                step = replace(step, warnings=(f"no reward yet, as the document could not be read: {error}",))
            self._show(step.step, outcome.picture)
            if tape := self.equipment.tape:
                shown = replace(step, screenshot=outcome.picture)
                tape.add(shown, batch, dialect, began - self.info.started, time.time() - began)
            self.equipment.metrics.seconds.labels(self.info.app, "step").observe(time.time() - began)
            self.equipment.metrics.unsettled.labels(self.info.app).inc(not step.settled)
            if result:
                await self._end("submitted", result)
            return step

    def _show(self, number: int, picture: bytes) -> None:
        self.picture = picture or self.picture
        self._pictures[number] = picture
        if len(self._pictures) > _PICTURES_KEPT:
            self._pictures.popitem(last=False)

    def _gain(self, score: float) -> float:
        gain, self._rewarded = round(score - self._rewarded, 6), score
        return gain

    async def release(self) -> None:
        """Lifts every key and button."""
        async with self._watched() as surface:
            with suppress(DocumentClosed):
                await surface.release()

    async def look(self, kind: FrameKind = "png") -> bytes:
        """The screen now. It does not wait for a step in progress."""
        if self.result and self.picture and kind == "png":
            return self.picture
        async with self._watched() as surface:
            return await surface.look(kind)

    def reference(self) -> bytes:
        if self.info.mode != "reference":
            raise Forbidden(
                "an episode in description mode has no reference picture; its instructions describe the design"
            )
        return self.equipment.materials.reference or b""

    async def read(self) -> Reading:
        """What submit would score."""
        if self.result and self.last_reading:
            return self.last_reading
        if self.result:
            return Reading(self.result.design, self.result.grade, tuple(self.result.warnings))
        async with self._alone():
            reading = await self.equipment.judge.read()
            return await self.equipment.judge.checked(reading) if self.equipment.check_fidelity else reading

    async def native(self) -> bytes:
        if self.result and self.last_reading and self.last_reading.native:
            return self.last_reading.native
        async with self._alone() as surface:
            try:
                return (await surface.native()).data
            except DocumentClosed as error:
                raise EpisodeOver(f"{error}, so there is no file; `submit` scores it 0") from None

    async def write_target(self) -> Outcome:
        async with self._alone() as surface:
            self.info.expert = self.info.target_written = True
            try:
                outcome = await surface.write(self.target)
            except DocumentClosed as error:
                raise EpisodeOver(f"{error}; `submit` scores it 0") from None
            self.picture = outcome.picture
            return outcome

    @property
    def target(self) -> Design:
        return self.equipment.judge.target.design

    async def submit(self, fidelity: bool | None = None) -> Result:
        """A repeat gives the same result."""
        async with self._turn:
            if not self.result:
                async with self._watched():
                    used_up = self.info.step >= self.info.max_steps
                    await self._end(
                        "submitted", await self._judge_finally("max_steps" if used_up else "submit", fidelity)
                    )
            if not self.result:  # it was given up meanwhile
                raise self._over()
            return self.result

    async def _judge_finally(self, ending: Ending, fidelity: bool | None) -> Result:
        equipment, info = self.equipment, self.info
        with equipment.metrics.seconds.labels(info.app, "submit").time():
            await self.release()
            reading = await equipment.judge.read()
            if equipment.check_fidelity if fidelity is None else fidelity:
                reading = await equipment.judge.checked(reading)
        self.last_reading = reading
        return Result(
            reward=reading.grade.reward,
            grade=reading.grade,
            design=reading.design,
            warnings=list(reading.warnings),
            fidelity=reading.fidelity,
            trusted=reading.trusted,
            ended_by="closed" if reading.closed else ending,
            step_reward=self._gain(reading.grade.reward) if info.reward_mode == "dense" else None,
            app=info.app,
            task=info.task,
            steps=info.step,
            expert=info.expert,
            versions=info.versions,
        )

    async def check(self) -> None:
        """Ends the episode if its app has died."""
        with suppress(BridgeError):
            async with self._watched() as surface:
                await surface.check()

    async def end_unscored(self, state: State, reason: BridgeError) -> None:
        if self.running:
            self.info.error = {"code": reason.code, "message": str(reason)}
            await self._end(state, None)

    async def give_up(self, why: str = "the episode was given up") -> None:
        await self.end_unscored("abandoned", EpisodeOver(why))

    async def _end(self, state: State, result: Result | None) -> None:
        if not self.running:
            raise self._over()
        equipment, reading = self.equipment, self.last_reading
        self.info.state, self.result, self.last_used = state, result, time.monotonic()
        equipment.surface.close()
        if equipment.tape:
            equipment.tape.end(
                result, (equipment.surface.extension, reading.native) if reading and reading.native else None
            )
            equipment.tape = None
        await asyncio.shield(equipment.on_end(self))
