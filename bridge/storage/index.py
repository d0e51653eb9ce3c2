"""Sorts, filters and pages a folder of recordings without reading each of them every time."""

from __future__ import annotations

import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from bridge.protocol.recordings import Head, RecordingList, RecordingSummary
from bridge.protocol.requests import RecordingsQuery
from bridge.storage.recording import HEAD_FILE, VERSION

T = TypeVar("T")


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
        on_page = sorted(taken, key=_ORDERS[query.sort])[query.start : query.start + query.limit]
        listed = list(filter(None, self._each(self._summary, [one.folder for one in on_page])))
        return RecordingList(recordings=listed, count=len(taken), apps=sorted({one.app for one in entries}))

    def _names(self) -> list[str]:
        return os.listdir(self._root) if self._root.is_dir() else []

    def _head(self, name: str) -> bytes:
        return (self._root / name / HEAD_FILE).read_bytes()

    def _each(self, work: Callable[[str], T], names: list[str]) -> list[T]:
        return list(map(work, names))

    def _summary(self, name: str) -> RecordingSummary | None:
        with suppress(OSError, ValueError):  # it was removed meanwhile
            head = Head.model_validate(json.loads(self._head(name)))
            told = {field: (head.result or {}).get(field) for field in ("reward", "ended_by", "trusted")}
            return RecordingSummary.of(head.episode, id=name, **told)
        return None

    def _current(self) -> list[_Entry]:
        with self._lock:
            names, known = self._names(), self._entries
            ended = {name: one for name in names if (one := known.get(name)) and one.state != "running"}
            read = self._each(self._read, [name for name in names if name not in ended])
            self._entries = ended | {one.folder: one for one in read if one}
            return list(self._entries.values())

    def _read(self, name: str) -> _Entry | None:
        """None for what is no recording, or one that another release wrote."""
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            head = json.loads(self._head(name))
            if head["version"] == VERSION:
                info, result = head["episode"], head.get("result")
                words = map(sys.intern, (info["app"], info["task"], info.get("kind", "rebuild"), info["state"]))
                app, task, kind, state = words
                reward = float(result["reward"]) if result else None
                return _Entry(name, float(info["started"]), app, task, kind, state, int(info["step"]), reward)
        return None
