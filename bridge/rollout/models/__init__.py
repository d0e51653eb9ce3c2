"""Model APIs, each through its official SDK. A model keeps nothing between requests, and tries each once."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Protocol, cast
from urllib.parse import urlsplit

from bridge.errors import InvalidInput, SetupError
from bridge.rollout.conversation import Conversation, ModelFailed, ModelReply, Part, Tool
from bridge.rollout.models.failures import RETRIES as RETRIES
from bridge.rollout.models.failures import ModelUnreachable, failure_of
from bridge.rollout.setup import Setup

TIMEOUT_S = 900
SERVER_KEY = "BRIDGE_MODEL_API_KEY"
NO_KEY = "none"  # the SDKs insist on one

_CLASSES = {"anthropic": "anthropic:Messages", "openai": "openai:Responses", "chat": "openai:Chat"}


@dataclass(frozen=True)
class HistoryLimits:
    """Where a history that is only ever added to must be cut."""

    screenshots: int = 95  # Anthropic takes 100 pictures
    png_bytes: int = 16_000_000  # and 32 MB, with base64, the reference and all text
    tokens: int = 150_000  # well inside the context of each of OpenAI's models


class ModelClient(Protocol):
    key: str | None

    async def ask(self, system: str, conversation: Conversation, max_tokens: int) -> ModelReply:
        """Raises `ModelFailed`, or one of its kinds in `failures`."""

    async def ask_once(self, system: str, parts: list[Part], tools: list[Tool], max_tokens: int) -> ModelReply:
        """One message, outside any episode. It raises as `ask` does."""

    async def close(self) -> None: ...


def connect(
    setup: Setup, base_url: str | None, key_variable: str | None = None, limits: HistoryLimits | None = None
) -> ModelClient:
    address = server("anthropic" if setup.api == "anthropic" else "openai", base_url, key_variable)
    make = resolve_name(f"{__name__}.{_CLASSES[setup.api]}")
    return cast(ModelClient, make(setup, *address, limits or HistoryLimits()))


def server(vendor: str, base_url: str | None, key_variable: str | None = None) -> tuple[str | None, str | None]:
    """The address, and the key for it unless that is the vendor's. A vendor's key goes to that vendor alone."""
    # The SDKs would follow this variable by themselves, and take the vendor's key along.
    url = base_url or os.environ.get(f"{vendor.upper()}_BASE_URL") or None
    try:
        parts = urlsplit(url or f"https://api.{vendor}.com")
    except ValueError as error:
        raise InvalidInput(f"--base-url: {error}") from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise InvalidInput("--base-url must be like http://127.0.0.1:8000/v1")
    if key_variable:
        if not (key := os.environ.get(key_variable)):
            name = key_variable if re.fullmatch(r"[A-Z0-9_]+", key_variable) else "that"  # it may be the key itself
            raise SetupError(f"--api-key-env takes the name of a variable that holds the key, and {name} is not set")
        return url, key
    return url, None if _vendor_of(parts.geturl()) == vendor else os.environ.get(SERVER_KEY) or NO_KEY


def _vendor_of(url: str) -> str | None:
    parts = urlsplit(url)
    own = (vendor for vendor in ("anthropic", "openai") if f".{parts.hostname}".endswith(f".api.{vendor}.com"))
    return next(own, None) if parts.scheme == "https" else None


@contextmanager
def asking(sdk_error: type[Exception], url: object, key: str | None = None) -> Iterator[None]:
    host = urlsplit(str(url)).netloc.rpartition("@")[2]
    try:
        yield
    except sdk_error as error:
        response = getattr(error, "response", None)
        # The SDKs' own words leave out a body of another shape than their vendor's, such as Gemini's.
        told = str(error) if response is None else f"{response.status_code} {getattr(error, 'body', None) or error}"
        told = told.replace(key, "[key]") if key and key != NO_KEY else told
        message = f"the model's server at {host} failed: {told:.500}"
        if response is None:
            raise ModelUnreachable(message) from None
        if response.status_code in (401, 403) and not _vendor_of(str(url)):
            message += f" (a server other than the vendor's own gets the key in {SERVER_KEY}, or in --api-key-env)"
        raise failure_of(message, told, response.status_code, response.headers) from None
    except (AttributeError, LookupError, TypeError, ValueError) as error:  # the SDKs do not check replies
        raise ModelFailed(f"no usable reply came from {host}: {error!s:.500}") from None
