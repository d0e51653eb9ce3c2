"""Stand-in desktops, to measure and soak the service without the apps' own cost.

One speaks for Inkscape. It replays real frames at once, and a click draws a box in its document, so a reward can be
checked and a click that came twice shows. F9 kills it, F10 crashes its app, and a wait takes its time.
"""

from __future__ import annotations

import asyncio
import itertools
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from Xlib import XK

from apps.desktop import frames
from bridge.design import Design, Shape, render
from bridge.sandboxes import Provider
from bridge.sandboxes.channel import Channel
from bridge.sandboxes.provider import Check, ProviderFactory

_FRAMES = "STAND_IN_FRAMES"
_BOX = b'<rect x="%d" y="%d" width="40" height="40" fill="#204080"/></svg>'


def box_at(x: int, y: int) -> Shape:
    """What a click there draws."""
    return Shape(x=x, y=y, width=40, height=40, fill="#204080")


def variables(folder: Path) -> dict[str, str]:
    """For a service that is to use stand-ins. They replay the PNGs in `folder`, or else a blank one."""
    (package := folder / "stand_in-1.dist-info").mkdir(parents=True, exist_ok=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: stand-in\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[bridge.providers]\nstand-in = benchmarks.stand_in:PROVIDER\n")
    if not any(folder.glob("*.png")):
        (folder / "0.png").write_bytes(render.render_png(Design(width=1280, height=800), (1280, 800)))
    paths = os.pathsep.join([str(folder), str(Path(__file__).parents[1])])
    return {"BRIDGE_PROVIDER": "stand-in", "PYTHONPATH": paths, _FRAMES: str(folder)}


class _Desktop:
    def __init__(self, pictures: Iterator[tuple[int, bytes]]) -> None:
        self._pictures, self._replies = pictures, asyncio.StreamReader()
        self._document, self._crashed = b"", False
        self.channel = Channel(self._replies, self, lambda: asyncio.sleep(0, "a stand-in"))

    def write(self, data: bytes) -> None:
        end = 4 + int.from_bytes(data[:4])
        request = json.loads(data[4:end])
        self._document = data[end:] if request["op"] == "load" else self._document
        actions = request["params"].get("actions", ())
        keys = {key for action in actions for chord in action.get("chords", ()) for key in chord}
        self._crashed |= XK.XK_F10 in keys
        for action in actions:
            if action["kind"] == "click":
                self._document = self._document.rpartition(b"</svg>")[0] + _BOX % tuple(action["at"])
        if XK.XK_F9 in keys:
            self.channel.fail("the stand-in was killed")
        elif wait_s := sum(action.get("duration_s", 0) for action in actions):
            asyncio.get_running_loop().call_later(wait_s, self._answer, request)
        else:
            self._answer(request)

    def _answer(self, request: dict[str, Any]) -> None:
        serial, picture = next(self._pictures) if "frame" in request["params"] else (0, b"")
        result = {"version": "0", "settled": True, "cursor": [0, 0], "serial": serial, "warnings": []}
        reply, blob = {"result": result}, self._document if request["op"] == "read" else picture
        if request["op"] == "export" or (self._crashed and request["op"] != "frame"):
            error = {"kind": "crashed" if self._crashed else "failed", "message": "the stand-in cannot do that"}
            self._replies.feed_data(frames.pack({"id": request["id"], "error": error}, []))
        else:
            self._replies.feed_data(frames.pack({"id": request["id"], **reply}, [blob] if blob else []))

    async def destroy(self) -> None:
        self.channel.close()


class _StandIns(Provider):
    name = "stand-in"

    def __init__(self, folder: Path) -> None:
        self._pictures = [path.read_bytes() for path in sorted(folder.glob("*.png"))]

    async def check(self, programs: Sequence[str]) -> list[Check]:
        return []

    async def start(self, fonts: Sequence[Path]) -> _Desktop:
        return _Desktop(enumerate(itertools.cycle(self._pictures)))


PROVIDER = ProviderFactory("stand-in", lambda _: _StandIns(Path(os.environ[_FRAMES])))
