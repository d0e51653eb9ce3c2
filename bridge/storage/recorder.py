"""Begins recordings, and opens those of a home."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from bridge.episodes.fork_point import ForkPoint
from bridge.protocol.episodes import Info
from bridge.protocol.options import EpisodeOptions
from bridge.storage.disk import RecordingsDisk
from bridge.storage.index import RecordingIndex
from bridge.storage.recording import Recording
from bridge.storage.writer import RecordingWriter

__all__ = ["Recorder", "RecordingWriter"]


class Recorder(RecordingsDisk):
    def __init__(self, root: Path, budget_bytes: int | None = None) -> None:
        super().__init__(root, budget_bytes)
        self.index = RecordingIndex(root)

    def begin(
        self, info: Info, first_frame: bytes, reference: bytes | None, options: EpisodeOptions | None = None
    ) -> RecordingWriter:
        self.hold(self.root / info.id)
        writer = RecordingWriter(self, info, reference, options)
        writer.start(first_frame)
        return writer

    def begin_fork(
        self, info: Info, first_frame: bytes, reference: bytes | None, point: ForkPoint, source: str
    ) -> RecordingWriter:
        """`source` names the parent's recording."""
        self.hold(self.root / info.id)
        writer = RecordingWriter(self, info, reference, point.options)
        writer.start_as_fork(self.root / source, point, first_frame)
        return writer

    @contextmanager
    def keeping(self, name: str) -> Iterator[None]:
        """Meanwhile the budget does not remove this recording."""
        self.hold(self.root / name)
        try:
            yield
        finally:
            self.let_go(self.root / name)

    async def open(self, name: str) -> Recording:
        """With all that has been recorded so far."""
        await self.flush()
        return await asyncio.to_thread(Recording.named, self.root, name)
