"""Finds in a recording what a fork of it needs."""

from __future__ import annotations

import json
from typing import Any

from bridge.episodes.fork_point import ForkPoint
from bridge.episodes.history import Event, PastStep
from bridge.episodes.listener import Interlude, NativeFile
from bridge.errors import ForkFailed, InvalidInput
from bridge.protocol.options import EpisodeOptions
from bridge.protocol.recordings import RecordedInterlude, RecordedStep
from bridge.storage.recording import Recording
from bridge.tasks import Task


def fork_point_in(recording: Recording, step: int | None, task: Task | None) -> ForkPoint:
    """The moment at which the agent got the picture of that step; by default, of the last."""
    head, steps = recording.head, recording.steps()
    if (step := len(steps) if step is None else step) > len(steps):
        raise InvalidInput(f"step: the recording has {len(steps)} steps, so it cannot be forked at {step}")
    steps = steps[:step]
    if [taken.step for taken in steps] != list(range(1, step + 1)):
        raise InvalidInput(f"the recording {recording.folder.name} lacks some of its first {step} steps")
    if head.episode.target_written and head.options is None and step:
        raise ForkFailed("the target was written into the app, and this recording does not say at which step")
    events = _events(recording, steps)
    written = any(isinstance(event, Interlude) and event.kind == "write" for event in events)
    expert = written or (head.episode.expert and not head.episode.target_written)
    then = {"step": step, "expert": expert, "target_written": written, "person_steps": sum(one.person for one in steps)}
    parent = head.episode.model_copy(update=then)
    frame = steps[-1].frame if steps else head.first_frame
    rewarded = round(sum(taken.reward or 0 for taken in steps), 6) if parent.reward_mode == "dense" else 0
    return ForkPoint(parent, options_of(recording), task, events, rewarded, (recording.file(frame),) if frame else ())


def _events(recording: Recording, steps: list[RecordedStep]) -> tuple[Event, ...]:
    """What came after the last step is left out, unless its frame shows a reopened file."""
    lines = [line for line in recording.interludes() if line.step <= len(steps)]
    while lines and lines[-1].step == len(steps) and lines[-1].kind != "reopen":
        lines.pop()
    placed: list[tuple[float, Event]] = [(line.step + 0.5, _interlude(recording, line)) for line in lines]
    placed += [(one.step, PastStep(one.actions, one.dialect, one.at_s, one.took_s, one.text)) for one in steps]
    return tuple(event for _, event in sorted(placed, key=lambda pair: pair[0]))


def _interlude(recording: Recording, line: RecordedInterlude) -> Interlude:
    document = NativeFile(name.rpartition(".")[2], recording.file(name)) if (name := line.document) else None
    return Interlude(line.step, line.kind, document, recording.file(line.frame) if line.frame else b"")


def options_of(recording: Recording) -> EpisodeOptions:
    """Whatever was left to a default or a draw is as it turned out then."""
    head, info = recording.head, recording.head.episode
    options: dict[str, Any] = head.options or {"task": info.task}
    if head.inline:
        try:
            options = options | json.loads(recording.file(head.inline))
        except (ValueError, TypeError) as error:
            raise InvalidInput(f"{recording.folder / head.inline} is damaged: {error}") from None
    settled = info.model_dump(include={"kind", "mode", "surface", "coordinates", "reward_mode", "max_steps"})
    if info.app != info.surface:
        settled |= {"app": info.app, "screenshot_size": (info.screen["width"], info.screen["height"])}
    return EpisodeOptions.parse(options | settled | {"reward_version": info.versions["reward"]})
