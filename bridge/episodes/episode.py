"""One episode: its steps, its budget, and the ways in which it ends."""

from __future__ import annotations

import asyncio
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

from bridge.apps.driver import FrameKind
from bridge.design import Design
from bridge.episodes.history import History
from bridge.episodes.idempotency import IdempotentCalls
from bridge.episodes.judge import Judge, Reading, ending_of
from bridge.episodes.listener import Interlude, Listener, NativeFile, StepTaken
from bridge.episodes.materials import Materials
from bridge.episodes.result import ScoredResult
from bridge.errors import BridgeError, EpisodeOver, Forbidden, InvalidAction, ReadFailed, SandboxLost
from bridge.protocol.episodes import Ending, Info, State, Step
from bridge.protocol.options import EpisodeOptions
from bridge.protocol.recordings import InterludeKind
from bridge.sandboxes.channel import DocumentClosed
from bridge.surfaces import Surface, SurfaceReply
from bridge.surfaces.pictures import redrawn

_LAST_READ_S = 10  # for the document of an episode that ends without a score
_PICTURES_KEPT = 4  # for retries of the latest steps


@dataclass(frozen=True)
class EpisodeParts:
    """What a running episode works with."""

    surface: Surface
    judge: Judge
    materials: Materials
    reachable_goal: Callable[[], Awaitable[Design]]  # the nearest to the goal that a person could make here
    close: Callable[[], None]  # ends the surface and its app


class ServedEpisode:
    """Without parts, it is an ended episode that was loaded from the store."""

    def __init__(
        self,
        info: Info,
        parts: EpisodeParts | None = None,
        *,
        picture: bytes = b"",
        listeners: Sequence[Listener] = (),
        options: EpisodeOptions | None = None,
        history: History | None = None,
        result: ScoredResult | None = None,
        confirm: Callable[[str], Awaitable[None]] | None = None,
    ) -> None:
        """`confirm` gets its id before a score is given, and may raise `SandboxLost`."""
        self.info, self.result, self.picture, self.options = info, result, picture, options
        self.check_fidelity, self.history = not options or options.fidelity, history or History()
        self.last_reading: Reading | None = None
        self.last_used = time.monotonic()
        self._parts, self._listeners, self._confirm = parts, list(listeners), confirm
        self._turn = asyncio.Lock()
        self._steps = IdempotentCalls[Step]()
        self._pictures: OrderedDict[int, bytes] = OrderedDict()

    @property
    def running(self) -> bool:
        return self.info.state == "running"

    @property
    def busy(self) -> bool:
        return self._turn.locked()

    @property
    def parts(self) -> EpisodeParts:
        if self._parts is None:
            raise self._over()
        return self._parts

    def _over(self) -> BridgeError:
        if error := self.info.error:
            return BridgeError.by_code[error["code"]](error["message"])
        idle = " after it went idle" if self.result and self.result.ended_by == "idle" else ""
        return EpisodeOver(f"the episode was submitted{idle}; `submit` gives its result again")

    @asynccontextmanager
    async def _watched(self) -> AsyncIterator[Surface]:
        """Ends the episode if its sandbox is lost."""
        if not self.running:
            raise self._over()
        try:
            await self.parts.judge.has_start()
            if not self.running:
                raise self._over()
            yield self.parts.surface
        except SandboxLost as error:
            await self.end_unscored("lost", error)
            raise self._over() from None

    @asynccontextmanager
    async def alone(self) -> AsyncIterator[Surface]:
        async with self._turn, self._watched() as surface:
            try:
                yield surface
            finally:
                self.last_used = time.monotonic()

    def note(self, kind: InterludeKind, screen: bytes = b"") -> None:
        for listener in (self.history, *self._listeners):
            listener.interposed(Interlude(self.info.step, kind, screen=screen))

    async def act(
        self,
        batch: Sequence[object],
        dialect: str = "anthropic",
        key: str | None = None,
        *,
        mistake: bool = False,
        person: bool = False,
    ) -> Step:
        """One step, however many actions it has. A repeated `key` gives the first reply and sends nothing."""
        step = await self._steps.run(key, [batch, dialect], lambda: self._step(batch, dialect, mistake, person))
        return step.model_copy(update={"screenshot": self._pictures.get(step.step, self.picture)})

    async def _step(self, batch: Sequence[object], dialect: str, mistake: bool, person: bool) -> Step:
        """Without its picture, since the reply is kept for retries."""
        async with self.alone():
            began = time.time()
            step, ending = await self._perform(batch, dialect)
            self.info.person_steps += person
            step, result = await self._reward(step, ending)
            at_s = self.history.inherited_s + began - self.info.started
            for listener in (self.history, *self._listeners):
                listener.stepped(StepTaken(step, batch, dialect, at_s, time.time() - began, mistake, person))
            if self.info.reward_mode == "dense":
                self.note("read")
            told: dict[str, object] = {"screenshot": b""}
            if result:
                await self._end("submitted", result)
                told |= {"warnings": tuple(result.warnings), "trusted": result.trusted, "ended_by": result.ended_by}
            return step.model_copy(update=told)

    async def _perform(self, batch: Sequence[object], dialect: str) -> tuple[Step, Ending | None]:
        info, ending = self.info, None
        if info.step >= info.max_steps:
            raise EpisodeOver(f"all {info.max_steps} steps are used; call `submit`")
        try:
            reply = await self.parts.surface.perform(batch, dialect)
        except InvalidAction:
            await self.release()
            raise
        except DocumentClosed as error:
            reply, ending = SurfaceReply(await self.look()), ending_of(error)
        info.step += 1
        self._show(reply.picture)
        step = Step(
            step=info.step, screenshot=reply.picture, settled=reply.settled, cursor=reply.cursor, text=reply.text
        )
        return step, ending or ("submit" if reply.finished else "max_steps" if info.step == info.max_steps else None)

    def _show(self, picture: bytes) -> None:
        self.picture = picture or self.picture
        self._pictures[self.info.step] = picture
        if len(self._pictures) > _PICTURES_KEPT:
            self._pictures.popitem(last=False)

    async def _reward(self, step: Step, ending: Ending | None) -> tuple[Step, ScoredResult | None]:
        try:
            if not ending and self.info.reward_mode == "dense":
                reading = await self.parts.judge.read(grade_only=True)
                if not reading.app_failed:
                    return step.model_copy(update={"reward": self.history.gain(reading.grade.reward)}), None
                ending = reading.ending
            if not ending:
                return step, None
            result = await self._judge_finally(ending, None)
        except ReadFailed as error:  # the input was sent, so an error would invite a retry that sends it again
            warning = f"no reward yet, as the document could not be read: {error}"
            return step.model_copy(update={"warnings": (warning,)}), None
        reward = result.reward if result.step_reward is None else result.step_reward
        return step.model_copy(update={"done": True, "reward": reward}), result

    async def release(self) -> None:
        """Lifts every key and button."""
        async with self._watched() as surface:
            self.note("release")
            with suppress(DocumentClosed):
                await surface.release()

    async def look(self, kind: FrameKind = "png") -> bytes:
        """The screen now. It does not wait for a step in progress."""
        if self.result and self.picture and kind == "png":
            return self.picture
        async with self._watched() as surface:
            try:
                return await surface.look(kind)
            except DocumentClosed:
                return self.picture if kind == "png" else redrawn(self.picture, kind, surface.size)

    def reference(self) -> bytes:
        if self.info.has_reference and (reference := self.parts.materials.brief.reference):
            return reference
        if self.info.kind == "edit":
            raise Forbidden("this edit has no reference picture; its instructions say what to change")
        raise Forbidden(
            f"this episode ({self.info.mode} mode) has no reference picture; its instructions describe the design"
        )

    async def read(self) -> Reading:
        """What submit would score, but for the app's export, which would disturb the app."""
        if self.result:
            reading = self.last_reading or Reading(self.result.design, self.result.grade, ())
            return replace(reading, warnings=tuple(self.result.warnings))
        async with self.alone():
            self.note("read")
            return await self.parts.judge.read()

    async def native(self) -> bytes:
        if self.result and self.last_reading and self.last_reading.native:
            return self.last_reading.native
        async with self.alone() as surface:
            self.note("read")
            try:
                return (await surface.native()).data
            except DocumentClosed as error:
                raise EpisodeOver(f"{error}, so there is no file; `submit` scores it 0") from None

    async def write_target(self) -> SurfaceReply:
        async with self.alone() as surface:
            self.info.expert = self.info.target_written = True
            screen = b""
            try:
                reply = await surface.write(await self.parts.reachable_goal())
                screen = self.picture = reply.picture
            except DocumentClosed as error:
                raise EpisodeOver(f"{error}; `submit` scores it 0") from None
            finally:
                self.note("write", screen)
            return reply

    async def take_control(self) -> None:
        async with self.alone():
            self.note("control")

    async def submit(self, fidelity: bool | None = None, ending: Ending = "submit") -> ScoredResult:
        """A repeat gives the same result."""
        async with self._turn:
            if not self.result:
                async with self._watched():
                    ending = "max_steps" if self.info.step >= self.info.max_steps else ending
                    await self._end("submitted", await self._judge_finally(ending, fidelity))
            if not self.result:  # it was given up meanwhile
                raise self._over()
            return self.result

    async def _judge_finally(self, ending: Ending, fidelity: bool | None) -> ScoredResult:
        began = time.monotonic()
        await self.release()
        reading = await self.parts.judge.read_finally(self.check_fidelity if fidelity is None else fidelity)
        if self._confirm:
            await self._confirm(self.info.id)
        self.last_reading = reading
        for listener in self._listeners:
            listener.judged(time.monotonic() - began)
        by_person = self.info.person_steps and f"a person took {self.info.person_steps} of its {self.info.step} steps"
        return ScoredResult.of(
            self.info,
            steps=self.info.step,
            reward=reading.grade.reward,
            grade=reading.grade,
            design=reading.design,
            warnings=[*reading.warnings, *([by_person] if by_person else [])],
            fidelity=reading.fidelity,
            trusted=reading.trusted,
            ended_by=reading.ending or ending,
            step_reward=self.history.gain(reading.grade.reward) if self.info.reward_mode == "dense" else None,
        )

    async def check(self) -> None:
        """Ends the episode if its sandbox is lost. What the agent did to the app is for its next call to hear."""
        with suppress(BridgeError, DocumentClosed):
            async with self._watched() as surface:
                await surface.check()

    async def end_unscored(self, state: State, reason: BridgeError, native: bytes = b"") -> None:
        if self.running:
            self.info.error = {"code": reason.code, "message": str(reason)}
            await self._end(state, None, native)

    async def interrupt(self, state: State, reason: BridgeError) -> None:
        """Ends it without a score while its app still lives. The recording keeps the document."""
        native, begun = b"", self.info.step or self.busy or self.info.target_written
        try:
            if self.running and begun and any(listener.keeps_native for listener in self._listeners):
                with suppress(BridgeError, DocumentClosed, TimeoutError):
                    native = (await asyncio.wait_for(self.parts.surface.native(), _LAST_READ_S)).data
        finally:
            await self.end_unscored(state, reason, native)

    async def give_up(self, why: str = "the episode was given up") -> None:
        await self.interrupt("abandoned", EpisodeOver(why))

    async def _end(self, state: State, result: ScoredResult | None, native: bytes = b"") -> None:
        if not self.running:
            raise self._over()
        self.info.state, self.result, self.last_used = state, result, time.monotonic()
        self.parts.close()
        last = self.last_reading
        native, export = (native, None) if native or not last else (last.native, last.export)
        file = NativeFile(self.parts.surface.extension, native, export or b"") if native else None
        await asyncio.shield(self._tell_ended(file))

    async def _tell_ended(self, native: NativeFile | None) -> None:
        listeners, self._listeners = self._listeners, []
        self.history.events.clear()
        for listener in listeners:
            await listener.ended(self.result, native)
