"""Where a design's pictures come from: the stock, or a user's folder."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from bridge.tasks.generated.plane import Area
from bridge.tasks.generated.topics import Topic

if TYPE_CHECKING:
    from bridge.tasks.generated.page import Page


@dataclass(frozen=True)
class Wish:
    name: str = ""  # this very picture
    cut_out: bool = False  # only where the gallery has one
    scene: bool = False  # words will hide a part of it


@dataclass(frozen=True)
class Picture:
    name: str
    aspect: float
    cut_out: bool  # it has no background, so it is shown whole
    uri: Callable[[], str]  # called only once the layout has fitted


class Gallery(Protocol):
    def count(self, topic: Topic) -> int: ...

    def has_cut_out(self, topic: Topic) -> bool: ...

    def take(self, page: Page, area: Area, wish: Wish) -> Picture:
        """One that the page does not have yet."""
