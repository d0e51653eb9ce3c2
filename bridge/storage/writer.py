"""Writes one episode's recording, as it goes on."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from bridge.episodes.fork_point import ForkPoint
from bridge.episodes.listener import Interlude, Listener, NativeFile, StepTaken
from bridge.episodes.result import ScoredResult
from bridge.errors import InvalidInput
from bridge.protocol.base import ReplyModel
from bridge.protocol.episodes import Info
from bridge.protocol.options import EpisodeOptions
from bridge.protocol.recordings import Head, RecordedInterlude, RecordedStep
from bridge.storage.disk import RecordingsDisk
from bridge.storage.recording import HEAD_FILE, INLINE_FILE, INTERLUDES_FILE, STEPS_FILE, Recording

_DESIGNS = {"design", "start"}


def _line(model: ReplyModel) -> bytes:
    return json.dumps(model.model_dump()).encode() + b"\n"


class RecordingWriter(Listener):
    keeps_native = True

    def __init__(self, disk: RecordingsDisk, info: Info, reference: bytes | None, options: EpisodeOptions | None):
        self._disk, self._folder = disk, disk.root / info.id
        self._last_frame, self._interludes = (b"", ""), 0
        self._designs: dict[str, Any] = {name: getattr(options, name, None) for name in sorted(_DESIGNS)}
        self._head = Head(
            episode=info,
            first_frame=_frame_name(0),
            reference=self._put("reference.png", reference) if reference else None,
            options=options.model_dump(mode="json", exclude=_DESIGNS, exclude_none=True) if options else None,
            inline=INLINE_FILE if options and options.design is not None else None,
        )

    def start(self, first_frame: bytes) -> None:
        self._frame(0, first_frame)
        if self._head.inline:
            self._disk.work(self._folder, lambda: self._write(INLINE_FILE, json.dumps(self._designs).encode()))
        self._put(STEPS_FILE, b"")
        self._put_head()

    def start_as_fork(self, source: Path, point: ForkPoint, first_frame: bytes) -> None:
        """With the parent's steps so far. After a reopening, the last frame is what this episode's agent sees."""
        count = point.parent.step

        def inherit() -> None:
            parent = Recording.open(source)
            if len(steps := parent.steps()[:count]) < count:
                raise InvalidInput(f"its parent's recording lacks some of its {count} steps")
            if point.reopened and steps:
                steps[-1].frame = _frame_name(count)
            shared = {step.frame: step.frame for step in steps if step.frame}
            shared |= {self._head.first_frame: parent.head.first_frame}
            shared |= {INLINE_FILE: parent.head.inline} if parent.head.inline else {}
            if point.reopened:
                del shared[_frame_name(count)]
                self._write(_frame_name(count), first_frame)
            for name, parents_name in shared.items():
                self._disk.share(self._folder, name, parent.path(parents_name))
            self._write(STEPS_FILE, b"".join(map(_line, steps)))

        self._disk.work(self._folder, inherit)
        for event in point.inherited:
            if isinstance(event, Interlude):
                self.interposed(event)
        self._put_head()

    def _write(self, name: str, content: bytes) -> None:
        self._disk.write(self._folder, name, content)

    def _put(self, name: str, content: bytes, append: bool = False) -> str:
        self._disk.put(self._folder, name, content, append)
        return name

    def _put_head(self) -> None:
        self._put(HEAD_FILE, self._head.model_dump_json(indent=1).encode())

    def _frame(self, number: int, png: bytes) -> str:
        if png != self._last_frame[0]:
            self._last_frame = png, self._put(_frame_name(number), png)
        return self._last_frame[1]

    def stepped(self, taken: StepTaken) -> None:
        step = taken.step
        line = RecordedStep.of(
            step,
            at_s=round(taken.at_s, 3),
            took_s=round(taken.took_s, 3),
            dialect=taken.dialect,
            actions=list(taken.actions),
            frame=self._frame(step.step, step.screenshot) if step.screenshot else None,
            mistake=taken.mistake,
            person=taken.person,
        )
        self._put(STEPS_FILE, _line(line), append=True)

    def interposed(self, interlude: Interlude) -> None:
        line = RecordedInterlude(step=interlude.step, kind=interlude.kind)
        self._interludes += 1
        if document := interlude.document:
            line.document = self._put(f"documents/{self._interludes:05}.{document.extension}", document.content)
        if interlude.screen:
            line.frame = self._put(f"frames/written-{self._interludes:05}.png", interlude.screen)
        self._put(INTERLUDES_FILE, _line(line), append=True)

    async def ended(self, result: ScoredResult | None, native: NativeFile | None) -> None:
        if result:
            result.recorded = True
        self._put_end(result, native)
        if (failure := await self._disk.finish(self._folder)) and result:
            result.recorded = False
            result.warnings.append(f"the episode was not recorded: {failure}")

    def add_pictures(self, result: bytes, target: bytes) -> None:
        """For a recording that is kept away from its task and its document."""
        self._head.picture = self._put("result.png", result)
        self._head.target = None if self._head.reference else self._put("target.png", target)

    def end(self, result: ScoredResult | None, native: NativeFile | None) -> None:
        """Without waiting for the disk."""
        self._put_end(result, native)
        self._disk.let_go(self._folder)

    def _put_end(self, result: ScoredResult | None, native: NativeFile | None) -> None:
        if native:
            self._head.native = self._put(f"native.{native.extension}", native.content)
            if native.picture:
                self._head.picture = self._put("result.png", native.picture)
        self._head.result = result.model_dump(mode="json", exclude={"design"}) if result else None
        self._put_head()


def _frame_name(number: int) -> str:
    return f"frames/{number:05}.png"
