"""The contract between an episode and a running app."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from bridge.actions.types import Input, Point, Screen
from bridge.design import Design, assets
from bridge.design.fonts import FontSet
from bridge.formats.context import ReadContext
from bridge.protocol.episodes import Appearance
from bridge.protocol.options import EpisodeOptions
from bridge.sandboxes.provider import Check, Provider
from bridge.settings import Settings

FrameKind = Literal["png", "jpg"]
Nearest = Callable[[Design, FontSet, bool], tuple[list[Design], tuple[str, ...]]]
"""The closest designs that a person can make in an app, and each limit of the app that shaped them, in plain words.

The flag says whether an element may be built from several objects. Agents read the words, so they quote no content.
"""


@dataclass(frozen=True)
class GuiExpert:
    where: str  # "module:Class" of a subclass of `bridge.apps.gui_expert.Expert`
    least_mean: float = 0.95  # the share of the mean ceiling that `bridge verify --gui` holds it to


@dataclass(frozen=True)
class App:
    """What the host knows of an app: what to call it, and how its document maps to a design."""

    name: str
    title: str
    programs: tuple[str, ...]  # what must be installed where it runs
    extension: str  # of its native file
    media_type: str
    hint: str  # how to place a picture, for the agent's brief
    write: Callable[[Design, FontSet], bytes]
    read: Callable[[bytes, ReadContext], Design]
    asset_file: Callable[[str], tuple[bytes, str]] = assets.portable  # from a data: URI to bytes and an extension
    round_trip: float = 0.999  # the least share of a task's ceiling that `bridge verify` accepts
    nearest: Nearest | None = None  # for an app that cannot draw every design
    launcher: Callable[[Settings, Provider], Launcher] | None = None  # for an app that does not run on a desktop
    advice: str = ""  # what an agent should know of how this app is scored, for the brief
    gui_expert: GuiExpert | None = None
    guest: Path | None = None  # the package that controls it in a sandbox; bridge's own are in `apps/desktop`
    undo_merges_s: float = 0  # if typing joins the last undo step unless this long has passed; forks keep such pauses
    appearance: Callable[[EpisodeOptions, str], Appearance] | None = None  # by options and task id; see `Restylable`


@dataclass(frozen=True)
class Frame:
    """The screen after a change. `settled` is False if the deadline came before the app was at rest."""

    png: bytes
    settled: bool
    cursor: Point | None = None


@dataclass(frozen=True)
class Native:
    """The app's own document, and what was noticed while fetching it."""

    data: bytes
    warnings: tuple[str, ...] = ()


class Driver(Protocol):
    """One running app, for one episode.

    Any method may raise `SandboxLost`, `ReadFailed` when only that request failed, or `DocumentClosed`.
    """

    app: App
    screen: Screen
    version: str

    async def open(self, start: Design, files: Mapping[str, bytes]) -> Frame:
        """Shows the canvas that the episode begins with, and puts the picture files at hand."""

    async def act(self, actions: Sequence[Input]) -> Frame: ...

    async def release(self) -> None:
        """Lifts every key and button."""

    async def screenshot(self, kind: FrameKind) -> bytes: ...

    async def write(self, design: Design) -> Frame:
        """Replaces the document."""

    async def read(self) -> Native:
        """The live document, unsaved changes included. The UI is not touched."""

    async def pending(self) -> tuple[str, ...]:
        """Warnings about work that is on the screen, but not in what `read` gave."""

    async def export(self, width: int, height: int) -> bytes:
        """The app's own PNG of the live document."""

    async def convert(self, document: bytes, job: dict[str, Any]) -> list[bytes]:
        """Works on a file out of the agent's sight, for a reader that needs this app."""

    async def check(self) -> None:
        """Returns if the app is alive."""

    async def destroy(self) -> None: ...


@runtime_checkable
class Reopening(Protocol):
    """A driver that can open its app's own file, which makes forks with `keep="document"` quick."""

    async def reopen(self, native: bytes) -> None:
        """Shows what `read` gave in another episode, in place of the canvas that `open` has just shown."""


@runtime_checkable
class Restylable(Protocol):
    """The driver of an app that has more than one appearance."""

    def restyle(self, appearance: Appearance) -> None:
        """Comes before `open`."""


class Launcher(Protocol):
    """Starts drivers of one app, and keeps whatever they share."""

    @property
    def place(self) -> str:
        """Where the app runs, as `status` names it."""

    async def check(self) -> list[Check]:
        """The prerequisites. Nothing is started."""

    async def open(self) -> None:
        """Brings up what all drivers share. Raises `SetupError` at once if something is missing."""

    async def start(self, fonts: FontSet, screen: Screen) -> Driver: ...

    def status(self) -> dict[str, Any]:
        """More for the app's entry in `status`."""

    async def close(self) -> None: ...
