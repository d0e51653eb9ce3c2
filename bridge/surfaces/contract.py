"""The contract between an episode and what its agent works on."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from bridge.actions.types import Point, Screen
from bridge.apps import App, Driver, Native
from bridge.apps.driver import FrameKind
from bridge.design import Design
from bridge.design.fonts import FontSet
from bridge.protocol.episodes import Appearance
from bridge.protocol.options import EpisodeOptions
from bridge.sandboxes import Provider
from bridge.surfaces.jobs import JobRunner
from bridge.tasks.kinds import Workplace

ToolSpec = dict[str, Any]
"""As MCP lists a tool: `name`, `description` and `inputSchema`."""


@dataclass(frozen=True)
class SurfaceReply:
    picture: bytes  # PNG, or empty if the step shows nothing
    settled: bool = True
    cursor: Point | None = None
    text: str | None = None
    finished: bool = False  # the agent says that it is done


class Surface(ABC):
    """One episode's canvas. Methods raise as a `Driver`'s do, and `perform` raises `InvalidAction`."""

    size: Screen  # of the pictures that the agent sees
    extension, media_type = "json", "application/json"  # of the native file
    resized = False  # whether `look` differs from `screen`
    reopens = False  # whether it has `reopen`; if not, every fork of it replays the steps

    @property
    def version(self) -> str:
        """Of the app, if there is one."""
        return ""

    @abstractmethod
    async def perform(self, batch: Sequence[object], dialect: str) -> SurfaceReply:
        """One step. A tool call comes as one action, with the tool's name as its `action`."""

    @abstractmethod
    async def look(self, kind: FrameKind) -> bytes: ...

    @abstractmethod
    async def write(self, design: Design) -> SurfaceReply:
        """Replaces the document."""

    @abstractmethod
    async def native(self) -> Native: ...

    @abstractmethod
    async def read(self, native: bytes) -> Design: ...

    async def repeat(self, batch: Sequence[object], dialect: str, idle_s: float, patient: bool) -> SurfaceReply:
        """A parent's step, which came after a pause of `idle_s`. Waits may be cut short, and less so if `patient`."""
        return await self.perform(batch, dialect)

    async def screen(self) -> bytes:
        """As `look`, before any resizing."""
        return await self.look("png")

    async def look_again(self) -> bytes:
        """The picture that the last step would give now."""
        return await self.look("png")

    async def reopen(self, native: bytes) -> None:
        """Opens what `native` gave in another episode of the task. No step has been taken in this one."""
        raise NotImplementedError

    async def pending(self) -> tuple[str, ...]:
        """Warnings about work that is on the screen, but not in the native file."""
        return ()

    async def export(self, design: Design) -> bytes | None:
        """The app's own picture of what was read as `design`, if there is an app."""
        return None

    async def release(self) -> None:
        """Lifts every key and button."""
        return

    async def check(self) -> None:
        """Returns if it is alive."""
        return

    def close(self) -> None:
        return


@dataclass(frozen=True)
class Opening:
    """All that a surface is given. The goal is not part of it."""

    start: Design
    assets: dict[str, str]  # the task's pictures, as data: URIs by id
    names: dict[str, str]  # each one's file name, by id
    files: dict[str, bytes]  # by file name, as the app takes them
    fonts: FontSet
    options: EpisodeOptions
    jobs: JobRunner
    provider: Provider
    driver: Driver | None = None  # a running app, for a surface that needs one
    appearance: Appearance | None = None  # for an app that has several


@dataclass(frozen=True)
class SurfaceKind:
    name: str
    open: Callable[[Opening], Awaitable[tuple[Surface, bytes]]]  # also gives the first picture
    tools: Sequence[ToolSpec]  # for MCP, OpenEnv and rollouts
    workplace: Callable[[App | None], Workplace]
    needs_app: bool = False
    live_interval_s: float = 0.5  # between the frames that a watcher gets
