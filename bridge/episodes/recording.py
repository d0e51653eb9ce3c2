"""Each episode as a folder under `BRIDGE_HOME/recordings`. docs/recordings.md describes the format."""

from __future__ import annotations

import asyncio
import json
import logging
import shutil
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError

from bridge.episodes.result import Info, Result
from bridge.errors import InvalidInput, NotFound, describe_problems
from bridge.replies import Step

log = logging.getLogger(__name__)

VERSION = 1
_HEAD, _STEPS = "episode.json", "steps.jsonl"


class Head(BaseModel):
    """File names are relative to the recording's folder."""

    version: Literal[1] = 1
    episode: Info
    first_frame: str
    reference: str | None = None
    native: str | None = None
    result: dict[str, Any] | None = None  # as `submit` gave it, less the design


class RecordedStep(BaseModel):
    step: int
    at_s: float  # since the episode began
    took_s: float
    dialect: str
    actions: list[Any]  # as they were sent
    frame: str | None  # the picture in the reply
    settled: bool
    reward: float | None
    text: str | None = None


@dataclass(frozen=True)
class Recording:
    folder: Path
    head: Head

    @classmethod
    def open(cls, folder: Path) -> Recording:
        try:
            document = json.loads((folder / _HEAD).read_bytes())
            if isinstance(document, dict) and document.get("version") != VERSION:
                raise InvalidInput(f"{folder} has version {document.get('version')}; this release reads {VERSION}")
            return cls(folder, Head.model_validate(document))
        except OSError:
            raise NotFound(f"{folder.name!r:.80} is not a recording") from None
        except ValidationError as error:
            raise InvalidInput(f"{folder / _HEAD}: {describe_problems(error.errors())}") from None
        except (json.JSONDecodeError, UnicodeDecodeError) as error:
            raise InvalidInput(f"{folder / _HEAD} is not valid JSON: {error}") from None

    def steps(self) -> list[RecordedStep]:
        whole_lines = self.file(_STEPS).split(b"\n")[:-1]  # a killed service may have left part of one
        try:
            return [RecordedStep.model_validate_json(line) for line in whole_lines]
        except ValidationError as error:
            raise InvalidInput(f"{self.folder / _STEPS}: {describe_problems(error.errors())}") from None

    def file(self, name: str) -> bytes:
        path = (self.folder / name.replace("\0", "")).resolve()
        if not (path.is_relative_to(self.folder.resolve()) and path.is_file()):
            raise NotFound(f"the recording {self.folder.name} has no file {name!r:.80}")
        return path.read_bytes()


def folders(root: Path) -> Iterator[Path]:
    """The recordings under a folder, oldest first: an episode's id begins with its time."""
    return (head.parent for head in sorted(root.glob(f"*/{_HEAD}")))


class Recorder:
    """Writes on its own thread, so that no step waits for the disk. Over budget, the oldest recordings go."""

    def __init__(self, root: Path, budget_bytes: int) -> None:
        self.root, self._budget = root, budget_bytes
        self._thread = ThreadPoolExecutor(1, "recorder")
        self._sizes: dict[Path, int] = {}
        self._total = 0
        self._open: set[Path] = set()
        self.later(self._measure)

    def later(self, work: Callable[[], object]) -> None:
        def guarded() -> None:
            try:
                work()
            except OSError as error:
                log.warning("a recording is incomplete: %s", error)

        self._thread.submit(guarded)

    def _measure(self) -> None:
        for folder in folders(self.root):
            self._sizes[folder] = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
        self._total = sum(self._sizes.values())

    def begin(self, info: Info, first_frame: bytes, reference: bytes | None) -> Tape:
        self._open.add(self.root / info.id)
        return Tape(self, info, first_frame, reference)

    def put(self, folder: Path, name: str, content: bytes, append: bool = False) -> None:
        def work() -> None:
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            written = path if append else path.with_name(f".{path.name}")
            with written.open("ab" if append else "wb") as file:
                file.write(content)
            written.replace(path)
            self._sizes[folder] = self._sizes.get(folder, 0) + len(content)
            self._total += len(content)
            self._keep_to_budget()

        self.later(work)

    def end(self, folder: Path) -> None:
        self.later(lambda: self._open.discard(folder))

    def _keep_to_budget(self) -> None:
        with suppress(StopIteration):
            while self._total > self._budget:
                oldest = next(folder for folder in self._sizes if folder not in self._open)
                self._total -= self._sizes.pop(oldest)
                shutil.rmtree(oldest, ignore_errors=True)

    async def flush(self) -> None:
        await asyncio.wrap_future(self._thread.submit(lambda: None))

    async def close(self) -> None:
        await asyncio.to_thread(self._thread.shutdown)


class Tape:
    """One recording in progress."""

    def __init__(self, recorder: Recorder, info: Info, first_frame: bytes, reference: bytes | None) -> None:
        self._recorder, self._folder = recorder, recorder.root / info.id
        self._last_frame = b"", ""
        self._head = Head(episode=info, first_frame=self._frame(0, first_frame))
        if reference:
            self._head.reference = self._put("reference.png", reference)
        self._put(_STEPS, b"")
        self._put(_HEAD, self._head.model_dump_json(indent=1).encode())

    def _put(self, name: str, content: bytes) -> str:
        self._recorder.put(self._folder, name, content)
        return name

    def _frame(self, number: int, png: bytes) -> str:
        if png != self._last_frame[0]:
            self._last_frame = png, self._put(f"frames/{number:05}.png", png)
        return self._last_frame[1]

    def add(self, step: Step, actions: Sequence[object], dialect: str, at_s: float, took_s: float) -> None:
        line = RecordedStep(
            step=step.step,
            at_s=round(at_s, 3),
            took_s=round(took_s, 3),
            dialect=dialect,
            actions=list(actions),
            frame=self._frame(step.step, step.screenshot) if step.screenshot else None,
            settled=step.settled,
            reward=step.reward,
            text=step.text,
        )
        self._recorder.put(self._folder, _STEPS, json.dumps(line.model_dump()).encode() + b"\n", append=True)

    def end(self, result: Result | None, native: tuple[str, bytes] | None) -> None:
        if native:
            self._head.native = self._put(f"native.{native[0]}", native[1])
        self._head.result = result.model_dump(mode="json", exclude={"design"}) if result else None
        self._put(_HEAD, self._head.model_dump_json(indent=1).encode())
        self._recorder.end(self._folder)
