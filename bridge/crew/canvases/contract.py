"""What the crew needs from a canvas."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from bridge.crew.layers import Document
from bridge.design import Design
from bridge.errors import BridgeError


class CanvasFailed(BridgeError):
    """The canvas died or gave no picture. Nothing is known of the design, so nothing is judged."""

    code = "canvas_failed"
    status = 502
    retryable = True


class CodeFailed(BridgeError):
    """Code that a model wrote threw an error, or made no board. The message is for that model."""

    code = "code_failed"


@dataclass(frozen=True)
class DrawnScreen:
    name: str
    png: bytes = field(repr=False)  # as the canvas itself exported it
    design: Design = field(repr=False)  # as the canvas's file holds it


@dataclass(frozen=True)
class Drawing:
    screens: list[DrawnScreen]
    file: bytes = field(repr=False)  # a .penpot archive of this round alone
    warnings: list[str]


class Canvas(Protocol):
    name: str  # for the report

    async def draw(self, document: Document, code: str | None = None) -> Drawing:
        """Afresh: nothing of an earlier round is left. `code` is a model's, in place of the compiled document."""
