"""Model APIs, each through its official SDK. A model keeps nothing between requests."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Protocol, cast

from bridge.rollout.conversation import Conversation, ModelFailed, Reply
from bridge.rollout.setup import Setup

RETRIES = 4  # by the SDKs, of rate limits and server errors
TIMEOUT_S = 900

_CLASSES = {"anthropic": "anthropic:Messages", "openai": "openai:Responses", "chat": "openai:Chat"}


class Model(Protocol):
    async def ask(self, system: str, conversation: Conversation, max_tokens: int) -> Reply:
        """Raises `ModelFailed`."""

    async def close(self) -> None: ...


def connect(setup: Setup, base_url: str | None) -> Model:
    return cast(Model, resolve_name(f"{__name__}.{_CLASSES[setup.api]}")(setup, base_url))


@contextmanager
def asking(sdk_error: type[Exception], url: object) -> Iterator[None]:
    try:
        yield
    except sdk_error as error:
        raise ModelFailed(f"the model's server at {url} failed: {error!s:.500}") from None
    except (AttributeError, LookupError, TypeError, ValueError) as error:  # the SDKs do not check replies
        raise ModelFailed(f"no usable reply came from {url}: {error!s:.500}") from None
