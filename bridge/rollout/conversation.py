"""An episode as a model meets it, in no vendor's words."""

from __future__ import annotations

import base64
import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, TypeVar, cast

from bridge.actions.fields import decoded
from bridge.errors import BridgeError, InvalidAction
from bridge.surfaces.tool_specs import tools_of

SUBMIT = "submit"
_IN_THE_OPENING = ("get_task", "view_reference")
_LEFT_OUT = "(An earlier screenshot was here.)"
_SURROGATE = re.compile("[\ud800-\udfff]")

T = TypeVar("T")
Part = str | bytes  # text, or a PNG
Tool = dict[str, Any]  # its `name`, `description` and `parameters`
Stop = Literal["refusal", "context_full", "safety_check"]  # in the last, the vendor asks a person to confirm


class ModelFailed(BridgeError):
    """The model's server refused a request, or could not be reached."""

    code = "model_failed"
    status = 502
    retryable = True


@dataclass(frozen=True)
class ToolCall:
    """`name` is None where the action is the reply's text."""

    id: str
    name: str | None
    arguments: Any  # an object, or JSON text that may be broken
    dialect: str = "anthropic"
    item: Any = None  # what the service is sent, where that is not the name and arguments
    native: dict[str, Any] = field(default_factory=dict)  # more fields that the vendor wants back with the call

    def action(self) -> Any:
        """What the service is sent."""
        if self.item:
            return self.item
        if not isinstance(arguments := decoded(self.arguments), dict):
            raise InvalidAction(f"the arguments must be an object, not {self.arguments!r:.60}")
        return {**arguments, "action": self.name}

    @cached_property
    def function(self) -> dict[str, str | None]:
        """As chat messages hold it."""
        return encodable({"name": self.name, "arguments": self._arguments_text()})

    def _arguments_text(self) -> str:
        """Always an object, since servers parse the history's calls again."""
        with suppress(InvalidAction):
            if isinstance(arguments := decoded(self.arguments), dict):
                return json.dumps(arguments, ensure_ascii=False)
        return "{}"


@dataclass
class ModelReply:
    text: str
    calls: Sequence[ToolCall]
    truncated: bool = False
    paused: bool = False  # the vendor broke off a long turn, and goes on if it is sent back
    stop: Stop | None = None
    native: Any = None  # what the vendor wants back in the next request
    input_tokens: int = 0
    cached_tokens: int = 0  # those of the input that were read from a cache
    output_tokens: int = 0

    def __post_init__(self) -> None:
        self.text, self.native = encodable(self.text), encodable(self.native)


@dataclass(frozen=True)
class Answer:
    """To one call, or to a reply that held none."""

    call: ToolCall | None
    text: str = ""
    picture: bytes = b""
    failed: bool = False


@dataclass(frozen=True)
class Turn:
    reply: ModelReply
    answers: Sequence[Answer]


@dataclass(frozen=True)
class ScreenshotWindow:
    """A model sees at most `size` screenshots. Hiding one spoils the cache from there on, so several go at once."""

    size: int
    batch: int = 1

    def hidden(self, count: int) -> int:
        """How many of the oldest, out of `count`."""
        return max(0, math.ceil((count - self.size) / self.batch)) * self.batch


@dataclass
class Conversation:
    instructions: str
    screen: tuple[int, int]
    reference: bytes | None
    first_screenshot: bytes
    turns: list[Turn] = field(default_factory=list)
    id: str = ""

    def screenshots(self) -> list[bytes]:
        later = (answer.picture for turn in self.turns for answer in turn.answers)
        return [self.first_screenshot, *filter(None, later)]

    def shown(self, hidden: int) -> tuple[list[Part], list[list[list[Part]]]]:
        """The opening, and the parts of each turn's answers. The oldest `hidden` screenshots are left out."""
        kept: Iterator[Part] = iter([*[_LEFT_OUT] * hidden, *self.screenshots()[hidden:]])
        reference: list[Part] = ["The reference design:", self.reference] if self.reference else []
        opening = [self.instructions, *reference, "The screen:", next(kept)]

        def parts(answer: Answer) -> list[Part]:
            return [*([answer.text] if answer.text else []), *([next(kept)] if answer.picture else [])]

        return opening, [[parts(answer) for answer in turn.answers] for turn in self.turns]


def tool_specs(surface: str) -> list[Tool]:
    """The tools of the MCP server."""
    return [
        {"name": spec["name"], "description": spec["description"], "parameters": spec["inputSchema"]}
        for spec in tools_of(surface)
        if spec["name"] not in _IN_THE_OPENING
    ]


def encodable(value: T) -> T:
    """A model's JSON can hold half of a surrogate pair, which neither the SDKs nor Parquet can write."""
    return cast(T, json.loads(_SURROGATE.sub("\ufffd", json.dumps(value, ensure_ascii=False))))


def encoded(png: bytes) -> str:
    return base64.b64encode(png).decode()


def data_uri(png: bytes) -> str:
    return f"data:image/png;base64,{encoded(png)}"
