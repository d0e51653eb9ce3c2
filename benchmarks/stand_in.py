"""The service over stand-in desktops that replay real frames at once, to measure what the service itself adds.

python -m benchmarks.stand_in FOLDER_OF_PNGS
"""

from __future__ import annotations

import asyncio
import itertools
import json
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from apps.desktop import frames
from bridge.sandboxes import Provider
from bridge.sandboxes.channel import Channel
from bridge.sandboxes.provider import Check
from bridge.server import run
from bridge.settings import Settings


class _Replaying:
    def __init__(self, pictures: Iterator[tuple[int, bytes]]) -> None:
        self._pictures, self._replies = pictures, asyncio.StreamReader()
        self.channel = Channel(self._replies, self, lambda: asyncio.sleep(0, "a stand-in"))

    def write(self, data: bytes) -> None:
        request = json.loads(data[4 : 4 + int.from_bytes(data[:4])])
        serial, picture = next(self._pictures) if "frame" in request["params"] else (0, b"")
        result = {"version": "0", "settled": True, "cursor": [0, 0], "serial": serial}
        self._replies.feed_data(frames.pack({"id": request["id"], "result": result}, [picture] if picture else []))

    async def destroy(self) -> None:
        self.channel.close()


class _StandIns(Provider):
    name = "stand-in"

    def __init__(self, folder: Path) -> None:
        self._pictures = [path.read_bytes() for path in sorted(folder.glob("*.png"))]

    async def check(self, programs: Sequence[str]) -> list[Check]:
        return []

    async def start(self, fonts: Sequence[Path]) -> _Replaying:
        return _Replaying(enumerate(itertools.cycle(self._pictures)))


if __name__ == "__main__":
    provider = _StandIns(Path(sys.argv[1]))
    asyncio.run(run.serve(Settings.load(), lambda url, _: print(json.dumps({"url": url}), flush=True), provider))
