"""OpenEnv's requests, replies and HTTP routes, in the shapes that its clients and its validator expect."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import ConfigDict, Field

from bridge import limits
from bridge.errors import InvalidInput
from bridge.protocol.base import ReplyModel, RequestModel
from bridge.protocol.routes import Route

ENVIRONMENT = "design_canvas"
COOKIE = "bridge_episode"
QUEUE_TIMEOUT_S, RESET_TIMEOUT_S = 45, 56  # the client gives up after 60


def refuse_if_ambiguous(episodes: int) -> None:
    """For a call that names none of them."""
    if episodes > 1:
        raise InvalidInput(
            f"any of {episodes} episodes may be meant; pass `episode_id`, or keep the cookie from /reset"
        )


class ResetRequest(RequestModel):
    """Other fields are an episode's options, with `task_id` for `task`. `skin` may also name an app."""

    model_config = ConfigDict(extra="allow")

    episode_id: str | None = Field(None, max_length=255)
    """A name of your own for the episode. Over HTTP, an earlier episode of that name is given up."""


class ToolAction(RequestModel):
    type: Literal["call_tool", "list_tools"] = "call_tool"
    tool_name: str | None = None
    """Needed with `call_tool`."""
    arguments: dict[str, Any] = {}
    metadata: dict[str, Any] = {}
    """Not read."""


class StateQuery(RequestModel):
    episode_id: str | None = None
    """By default, the episode in the cookie from `/reset`, or else the only one that the call can be for."""


class StepRequest(StateQuery):
    action: dict[str, Any]
    """`GET /schema` describes it."""
    timeout_s: float | None = Field(None, gt=0)
    """Not read: a step has the service's own deadlines."""
    request_id: str | None = Field(None, max_length=255)
    """Not read."""


class ToolFailure(ReplyModel):
    error_type: Literal["invalid_args", "tool_not_found", "execution_error"]
    message: str


class ToolObservation(ReplyModel):
    """OpenEnv's clients tell kinds of observation apart by which keys are there, so unset fields are left out."""

    model_config = ConfigDict(json_schema_serialization_defaults_required=False)

    app: str | None = None
    """After a reset."""
    editor_url: str | None = None
    """After a reset: where a person can play the episode."""
    tools: list[dict[str, Any]] | None = None
    """After `list_tools`."""
    tool_name: str | None = None
    """After `call_tool`."""
    result: dict[str, Any] | None = None
    """Its `content` is MCP's text and image blocks, for the model."""
    error: ToolFailure | None = None
    """The model's mistake."""
    metadata: dict[str, Any] = {}
    """For the trainer. At the end it has `grade`, `warnings`, `trusted` and `ended_by`."""


class Transition(ReplyModel):
    observation: dict[str, Any]
    """`GET /schema` describes it."""
    reward: float | None = None
    done: bool = False
    metadata: dict[str, Any] = {}

    @classmethod
    def showing(cls, observation: ToolObservation, reward: float | None = None, done: bool = False) -> Transition:
        fields = observation.model_dump(exclude_unset=True)
        return cls(observation=fields, reward=reward, done=done, metadata=observation.metadata)


class EnvironmentState(ReplyModel):
    episode_id: str | None = None
    """The name given at the reset, or else the episode's id."""
    step_count: int = 0


class EnvironmentHealth(ReplyModel):
    status: Literal["healthy", "unhealthy"]


class EnvironmentMetadata(ReplyModel):
    name: str
    description: str
    version: str


class EnvironmentSchemas(ReplyModel):
    action: dict[str, Any]
    observation: dict[str, Any]
    state: dict[str, Any]


class TaskQuestion(RequestModel):
    split: str
    index: int | None = None
    start: int | None = None
    stop: int | None = None


_JSON = "application/json"

HEALTH = Route("GET", "/health", "anyone", "OpenEnv: answers 200, or 503 while draining.", EnvironmentHealth)
METADATA = Route("GET", "/metadata", "anyone", "OpenEnv: names the environment.", EnvironmentMetadata)
SCHEMA = Route("GET", "/schema", "anyone", "OpenEnv: describes actions, observations and state.", EnvironmentSchemas)
RESET = Route(
    "POST", "/reset", "operator", "OpenEnv: starts an episode, and sets a cookie that names it.",
    Transition, ResetRequest, body_bytes=limits.FILE_BYTES,
)  # fmt: skip
STEP = Route("POST", "/step", "operator", "OpenEnv: calls a tool, or lists the tools.", Transition, StepRequest)
STATE = Route("GET", "/state", "operator", "OpenEnv: counts an episode's steps.", EnvironmentState, query=StateQuery)

ENVIRONMENTS = Route("GET", "/list_environments", "any token", "OpenEnv: lists the environments.", _JSON)
SPLITS = Route("GET", f"/{ENVIRONMENT}/splits", "operator", "OpenEnv: lists the splits.", _JSON)
TASKS = Route(
    "POST", f"/{ENVIRONMENT}/{{question}}", "operator",
    "OpenEnv: answers `num_tasks`, `tasks`, `task_range` or `task`.", _JSON, TaskQuestion,
)  # fmt: skip
