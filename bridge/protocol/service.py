"""What the service says of itself, its apps and its tasks."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import ConfigDict

from bridge.protocol.base import ReplyModel
from bridge.protocol.options import Difficulty


class Health(ReplyModel):
    status: Literal["ok", "draining", "no nodes"]


class AppStatus(ReplyModel):
    """An app may add fields of its own. A check adds `up`: whether it can run and its latest start succeeded."""

    model_config = ConfigDict(extra="allow")

    app: str
    provider: str
    ready: int
    leased: int
    starting: int
    waiting: int
    warm: int
    max: int
    error: str | None


class AppList(ReplyModel):
    apps: list[AppStatus]


class NodeStatus(AppList):
    id: str
    pid: int | None
    """Null for a node that Ray placed."""
    state: Literal["starting", "up", "draining", "silent"]
    episodes: int


class GatewayStatus(ReplyModel):
    pid: int


class Status(AppList):
    pid: int
    version: str
    episodes: int
    announced: dict[str, int]
    """How many announced episodes are `ready` and `starting`."""
    draining: bool
    nodes: list[NodeStatus] = []
    """Behind a gateway. The other fields are then sums over these."""
    gateways: list[GatewayStatus] = []
    """Those of the home that answered."""


class Drained(ReplyModel):
    episodes: int
    """How many still run."""


class ConsoleLink(ReplyModel):
    url: str


class Tool(ReplyModel):
    name: str
    description: str
    parameters: dict[str, Any]
    """The JSON Schema of its arguments."""


class ToolList(ReplyModel):
    tools: list[Tool]


class TaskSummary(ReplyModel):
    """Without the answer."""

    model_config = ConfigDict(extra="allow")

    id: str
    pack: str
    width: float
    height: float
    elements: int
    kind: str
    difficulty: Difficulty
    tags: list[str]
    split: str
    index: int


class TaskList(ReplyModel):
    splits: list[str]
    split: str
    count: int
    """Of the whole split, whatever the filters."""
    tasks: list[TaskSummary]
    next: int | None
    """The `start` of the next page, or null if every index before `stop` has been looked at."""


class TaskCeiling(ReplyModel):
    app: str
    task: str
    ceiling: float
    ceiling_cause: str | None


class CeilingList(ReplyModel):
    ceilings: list[TaskCeiling]
