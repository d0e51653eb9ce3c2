"""Asks a vision model one question about one picture, through its vendor's SDK."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from bridge import extras
from bridge.errors import SetupError
from bridge.rollout.conversation import data_uri, encoded
from bridge.rollout.models import RETRIES, TIMEOUT_S, asking

Ask = Callable[[str, bytes], str]  # a question and a PNG, to the reply's text

SERVER_KEY = "BRIDGE_MODEL_API_KEY"
_MAX_TOKENS = 4096


def connect(model: str, base_url: str | None = None, api: str | None = None) -> Ask:
    """As in a rollout, names that begin with `claude` go to Anthropic's API. Others go to Chat Completions."""
    api = api or ("anthropic" if model.startswith("claude") else "chat")
    vendor = "ANTHROPIC" if api == "anthropic" else "OPENAI"
    # The SDKs would follow this variable by themselves, and take the vendor's key along.
    base_url = base_url or os.environ.get(f"{vendor}_BASE_URL")
    if base_url:
        key = os.environ.get(SERVER_KEY) or "none"
    elif not (key := os.environ.get(f"{vendor}_API_KEY", "")):
        raise SetupError(f"set {vendor}_API_KEY, or name another server with --base-url")
    return (_messages if api == "anthropic" else _chat)(model, base_url or None, key)


def _messages(model: str, base_url: str | None, key: str) -> Ask:
    with extras.needed("anthropic", "Anthropic's API"):
        import anthropic
    client = anthropic.Anthropic(api_key=key, base_url=base_url, max_retries=RETRIES, timeout=TIMEOUT_S)

    def ask(question: str, png: bytes) -> str:
        picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": encoded(png)}}
        messages: list[Any] = [{"role": "user", "content": [picture, {"type": "text", "text": question}]}]
        with asking(anthropic.AnthropicError, client.base_url):
            message = client.messages.create(model=model, messages=messages, max_tokens=_MAX_TOKENS)
            return "\n".join(block.text for block in message.content if block.type == "text")

    return ask


def _chat(model: str, base_url: str | None, key: str) -> Ask:
    with extras.needed("openai", "OpenAI's API"):
        import openai
    client = openai.OpenAI(api_key=key, base_url=base_url, max_retries=RETRIES, timeout=TIMEOUT_S)
    # OpenAI's newer models refuse the older name, which is the only one that some other servers know.
    limit: dict[str, Any] = {"max_tokens" if base_url else "max_completion_tokens": _MAX_TOKENS}

    def ask(question: str, png: bytes) -> str:
        picture = {"type": "image_url", "image_url": {"url": data_uri(png), "detail": "high"}}
        messages: list[Any] = [{"role": "user", "content": [picture, {"type": "text", "text": question}]}]
        with asking(openai.OpenAIError, client.base_url):
            completion = client.chat.completions.create(model=model, messages=messages, **limit)
            return str(completion.choices[0].message.content or "")

    return ask
