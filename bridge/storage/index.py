"""Sorts, filters and pages a folder of recordings without reading each of them every time."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from bridge.errors import BridgeError
from bridge.protocol.recordings import RecordingList, RecordingSummary
from bridge.protocol.requests import RecordingsQuery
from bridge.storage.recording import HEAD_FILE, VERSION, Recording


class _Entry(NamedTuple):
    folder: str
    started: float
    app: str
    task: str
    kind: str
    state: str
    steps: int
    reward: float | None


# An episode without a reward is neither the worst nor the best, so it comes last in both.
_ORDERS: dict[str, Callable[[_Entry], tuple[float, ...]]] = {
    "newest": lambda one: (-one.started,),
    "oldest": lambda one: (one.started,),
    "worst": lambda one: (one.reward is None, one.reward or 0, -one.started),
    "best": lambda one: (one.reward is None, -(one.reward or 0), -one.started),
    "longest": lambda one: (-one.steps, -one.started),
}


class RecordingIndex:
    """A recording that has ended never changes, so it is read once. Its methods block."""

    def __init__(self, root: Path) -> None:
        self._root, self._lock = root, threading.Lock()
        self._entries: dict[str, _Entry] = {}

    def page(self, query: RecordingsQuery) -> RecordingList:
        entries, task = self._current(), query.task.strip().casefold()
        taken = [
            one
            for one in entries
            if query.app in (None, one.app) and query.kind in (None, one.kind) and query.state in (None, one.state)
            if task in one.task.casefold()
        ]
        listed = []
        for entry in sorted(taken, key=_ORDERS[query.sort])[query.start : query.start + query.limit]:
            with suppress(BridgeError):  # it was removed meanwhile
                head = Recording.open(self._root / entry.folder).head
                told = {name: (head.result or {}).get(name) for name in ("reward", "ended_by", "trusted")}
                listed.append(RecordingSummary.of(head.episode, id=entry.folder, **told))
        return RecordingList(recordings=listed, count=len(taken), apps=sorted({one.app for one in entries}))

    def _current(self) -> list[_Entry]:
        with self._lock:
            names = os.listdir(self._root) if self._root.is_dir() else []
            known = self._entries
            found = (one if (one := known.get(name)) and one.state != "running" else self._read(name) for name in names)
            self._entries = {one.folder: one for one in found if one}
            return list(self._entries.values())

    def _read(self, name: str) -> _Entry | None:
        """None for what is no recording, or one that another release wrote."""
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            head = json.loads((self._root / name / HEAD_FILE).read_bytes())
            if head["version"] == VERSION:
                info, result = head["episode"], head.get("result")
                words = map(sys.intern, (info["app"], info["task"], info.get("kind", "rebuild"), info["state"]))
                app, task, kind, state = words
                reward = float(result["reward"]) if result else None
                return _Entry(name, float(info["started"]), app, task, kind, state, int(info["step"]), reward)
        return None
