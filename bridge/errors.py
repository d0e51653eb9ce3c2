"""Every error that bridge raises on purpose. The client raises the same type that the service did."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar


class BridgeError(Exception):
    """The root. `retryable` marks a fault of ours: try again, and record no reward."""

    code: ClassVar[str] = "internal"
    status: ClassVar[int] = 500
    retryable: ClassVar[bool] = False
    by_code: ClassVar[dict[str, type[BridgeError]]] = {}

    def __init_subclass__(cls) -> None:
        BridgeError.by_code.setdefault(cls.code, cls)


class InvalidInput(BridgeError, ValueError):
    """The caller's request, file or setting is wrong. Nothing was done."""

    code = "invalid_input"
    status = 422


class InvalidDesign(InvalidInput):
    """A design or a native file cannot be read."""

    code = "invalid_design"


class InvalidAction(InvalidInput):
    """An action is malformed. No input of its batch was sent, and the episode goes on."""

    code = "invalid_action"


class TooLarge(InvalidInput):
    """The input is over a limit of `bridge.limits`."""

    code = "too_large"
    status = 413


class TaskChanged(InvalidInput):
    """The task is not the one that its `digest` names."""

    code = "task_changed"


class Unauthorized(BridgeError):
    code = "unauthorized"
    status = 401


class Forbidden(BridgeError):
    code = "forbidden"
    status = 403


class NotFound(BridgeError):
    code = "not_found"
    status = 404


class EpisodeOver(BridgeError):
    """The episode was submitted or given up, and its desktop is gone."""

    code = "episode_over"
    status = 409


class ForkFailed(BridgeError):
    """A child could not be made the same as its parent. There are no children, and the parent goes on."""

    code = "fork_failed"
    status = 409


class SetupError(BridgeError):
    """This machine lacks something. The message says how to get it."""

    code = "setup"
    status = 503


class ServiceUnavailable(BridgeError):
    """The service is not running, or is shutting down."""

    code = "unavailable"
    status = 503
    retryable = True


class AtCapacity(BridgeError):
    """No desktop came free before the deadline."""

    code = "at_capacity"
    status = 503
    retryable = True
    retry_after_s = 1


class SandboxLost(BridgeError):
    """The app, its display or its sandbox died, hung or never started. The episode has no reward."""

    code = "sandbox_lost"
    status = 502
    retryable = True


class ReadFailed(BridgeError):
    """The app lives but did not hand over its document. The episode goes on."""

    code = "read_failed"
    status = 502
    retryable = True


def describe_problems(problems: Iterable[Mapping[str, Any]], most: int = 5) -> str:
    """Pydantic's list of errors as one line that names each field and its value."""
    lines = []
    for problem in problems:
        place = ".".join(str(part) for part in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        value = problem.get("input")
        if isinstance(value, str | int | float) and problem["type"] not in ("value_error", "extra_forbidden"):
            message += f" (got {value!r:.60})"
        lines.append(f"{place}: {message}" if place else message)
    more = f"; and {len(lines) - most} more" if len(lines) > most else ""
    return "; ".join(lines[:most]) + more
