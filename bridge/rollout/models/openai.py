"""OpenAI's Responses API with its own computer tool, and any server that has Chat Completions."""

from __future__ import annotations

import json
import os
import re
from typing import Any

from bridge import extras
from bridge.errors import SetupError
from bridge.rollout.conversation import (
    SUBMIT,
    Conversation,
    ModelReply,
    Part,
    Stop,
    Tool,
    ToolCall,
    data_uri,
    encodable,
    tool_specs,
)
from bridge.rollout.messages import Message, chat_messages, function_tools, user_message
from bridge.rollout.models import TIMEOUT_S, HistoryLimits, asking
from bridge.rollout.models.failures import failure_of
from bridge.rollout.setup import Setup

with extras.needed("openai", "OpenAI's API"):
    import openai

_OPENAIS_MODEL = re.compile(r"gpt-\d|o\d")
# Reasoning that a server wants back with the calls that it led to: Gemini's, OpenRouter's, and DeepSeek's or Kimi's
_REASONING = ("extra_content", "reasoning_details", "reasoning_content")
_PREVIEW = "computer_use_preview"


class _Connection:
    key: str | None

    def __init__(self, setup: Setup, base_url: str | None, key: str | None, limits: HistoryLimits) -> None:
        self._setup, self._limits = setup, limits
        self._is_openai = not key or bool(_OPENAIS_MODEL.match(setup.model))  # also on Azure, or behind a proxy
        self.key = key or os.environ.get("OPENAI_API_KEY")
        if not self.key:
            raise SetupError("set OPENAI_API_KEY, or name another server with --base-url")
        self._client = openai.AsyncOpenAI(api_key=self.key, base_url=base_url, max_retries=0, timeout=TIMEOUT_S)

    def _extra_body(self, conversation: Conversation) -> dict[str, Any]:
        """The key sends an episode's requests to the machine that holds its cache. Other servers may refuse it."""
        routing = {"prompt_cache_key": conversation.id} if self._is_openai and conversation.id else {}
        return routing | self._setup.request

    async def close(self) -> None:
        await self._client.close()


class Chat(_Connection):
    async def ask(self, system: str, conversation: Conversation, max_tokens: int) -> ModelReply:
        setup = self._setup
        messages = chat_messages(system, conversation, setup.window, _chat_picture)
        tools = [] if setup.dialect else function_tools(setup.surface)
        return await self._complete(
            messages, tools, max_tokens, self._extra_body(conversation), len(conversation.turns)
        )

    async def ask_once(self, system: str, parts: list[Part], tools: list[Tool], max_tokens: int) -> ModelReply:
        messages = [{"role": "system", "content": system}, user_message(parts, _chat_picture)]
        functions = [{"type": "function", "function": tool} for tool in tools]
        return await self._complete(messages, functions, max_tokens, self._setup.request, turn=0)

    async def _complete(
        self, messages: list[Message], tools: list[dict[str, Any]], max_tokens: int, extra: dict[str, Any], turn: int
    ) -> ModelReply:
        setup = self._setup
        # OpenAI's newer models refuse the older name, which is the only one that some other servers know.
        more: dict[str, Any] = {"max_completion_tokens" if self._is_openai else "max_tokens": max_tokens}
        if tools:
            more["tools"] = tools
        body = {"messages": messages, **extra}  # where the SDK does not walk through them
        with asking(openai.OpenAIError, self._client.base_url, self.key):
            completion = await self._client.chat.completions.create(
                model=setup.model, messages=[], extra_body=body, **more
            )
            told = completion.to_dict(warnings=False)
            return _chat_reply(told, setup.dialect, turn)


def _chat_picture(png: bytes) -> dict[str, Any]:
    return {"type": "image_url", "image_url": {"url": data_uri(png)}}


def _chat_reply(completion: Any, dialect: str | None, turn: int) -> ModelReply:
    if error := completion.get("error"):  # some gateways send it with the status 200
        raise failure_of(f"the model failed: {error!s:.500}", str(error), _status_in(error), {})
    choice, usage = completion["choices"][0], completion.get("usage") or {}
    message, reason = choice.get("message") or {}, choice.get("finish_reason") or ""
    text = message.get("content") or message.get("refusal") or ""
    calls = [
        ToolCall(
            call.get("id") or f"call_{turn}_{number}",
            call["function"]["name"],
            call["function"].get("arguments") or "{}",
            native=_reasoning_in(call),
        )
        for number, call in enumerate(message.get("tool_calls") or ())
    ]
    return ModelReply(
        text,
        [ToolCall("", None, None, dialect, text)] if dialect and text.strip() else calls,
        truncated=reason == "length",
        stop="refusal" if message.get("refusal") or reason.startswith("content_filter") else None,
        native=_reasoning_in(message) if calls else None,
        input_tokens=usage.get("prompt_tokens") or 0,
        cached_tokens=(usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0,
        output_tokens=usage.get("completion_tokens") or 0,
    )


def _status_in(error: dict[str, Any]) -> int:
    return code if isinstance(code := error.get("code"), int) else 200


def _reasoning_in(told: dict[str, Any]) -> dict[str, Any]:
    return {name: told[name] for name in _REASONING if told.get(name)}


class Responses(_Connection):
    """The API keeps the history, as a chain of responses.

    It would shorten a long one from the beginning, where the task and the reference are. So a long chain is ended,
    and a new one begins with those and a list of what the model has done.
    """

    def _tools(self, screen: tuple[int, int]) -> list[Any]:
        kind = self._setup.tool
        own = [
            {"type": "function", "strict": False, **spec}
            for spec in tool_specs(self._setup.surface)
            if not kind or spec["name"] == SUBMIT
        ]
        if kind == _PREVIEW:
            return [
                {"type": kind, "display_width": screen[0], "display_height": screen[1], "environment": "linux"},
                *own,
            ]
        return [{"type": kind}, *own] if kind else own

    async def ask(self, system: str, conversation: Conversation, max_tokens: int) -> ModelReply:
        last = conversation.turns[-1].reply if conversation.turns else None
        goes_on = last and last.native["length"] < self._limits.screenshots and last.input_tokens < self._limits.tokens
        chain: Any = last.native if last and goes_on else {"id": openai.omit, "length": 0}
        with asking(openai.OpenAIError, self._client.base_url, self.key):
            response = await self._client.responses.create(
                model=self._setup.model,
                instructions=system,
                input=self._news(conversation) if goes_on else [_message(self._opening(conversation))],
                previous_response_id=chain["id"],
                tools=self._tools(conversation.screen),
                truncation="auto" if self._setup.tool == _PREVIEW else openai.omit,  # that model demands it
                max_output_tokens=max_tokens,
                extra_body=self._extra_body(conversation),
            )
            return _responses_reply(response.to_dict(warnings=False), chain["length"] + 1)

    async def ask_once(self, system: str, parts: list[Part], tools: list[Tool], max_tokens: int) -> ModelReply:
        functions: Any = [{"type": "function", "strict": False, **tool} for tool in tools]
        with asking(openai.OpenAIError, self._client.base_url, self.key):
            response = await self._client.responses.create(
                model=self._setup.model,
                instructions=system,
                input=[_message(parts)],
                tools=functions or openai.omit,
                max_output_tokens=max_tokens,
                extra_body=self._setup.request,
            )
            return _responses_reply(response.to_dict(warnings=False), 1)

    def _opening(self, conversation: Conversation) -> list[Part]:
        parts: list[Part] = [conversation.instructions]
        if conversation.reference:
            parts += ["The reference design:", conversation.reference]
        if conversation.turns:
            parts.append(_work_so_far(conversation))
        if self._setup.tool and conversation.reference:  # with the computer tool, messages may hold only one picture
            return [*parts, "That picture is not the screen. Take a screenshot to see the screen."]
        return [*parts, "The screen:", conversation.screenshots()[-1]]

    def _news(self, conversation: Conversation) -> list[Any]:
        """What happened since the last response."""
        items: list[Any] = []
        parts: list[Part] = []
        for answer in conversation.turns[-1].answers:
            assert answer.call, "a reply without a call ends the episode"
            output: Any = answer.text or "Done."
            if answer.call.dialect == "openai":  # a picture is the only answer that it takes
                picture = data_uri(answer.picture or conversation.screenshots()[-1])
                unscaled = {} if self._setup.tool == _PREVIEW else {"detail": "original"}
                output = {"type": "computer_screenshot", "image_url": picture, **unscaled}
                parts += [answer.text] if answer.text else []
            elif answer.picture and not self._setup.tool:
                parts.append(answer.picture)
            kind = "computer_call_output" if answer.call.dialect == "openai" else "function_call_output"
            items.append({"type": kind, "call_id": answer.call.id, "output": output})
        return [*items, _message(parts)] if parts else items


def _work_so_far(conversation: Conversation) -> str:
    lines = ["You have already begun. This is what you said and did, with the answers:"]
    for turn in conversation.turns:
        lines.append(turn.reply.text)
        for call, answer in zip(turn.reply.calls, turn.answers, strict=True):
            arguments = call.arguments if isinstance(call.arguments, str) else json.dumps(call.arguments)
            lines.append(f"{call.name} {arguments} -> {answer.text or 'Done.'}")
    return encodable("\n".join(filter(None, lines)))


def _message(parts: list[Part]) -> Any:
    content = [
        {"type": "input_text", "text": part}
        if isinstance(part, str)
        else {"type": "input_image", "image_url": data_uri(part), "detail": "auto"}
        for part in parts
    ]
    return {"role": "user", "content": content}


def _responses_reply(response: Any, length: int) -> ModelReply:
    if error := response.get("error"):
        told = f"{error.get('code')}: {error.get('message')}"
        raise failure_of(f"the model failed: {told:.500}", told, 200, {})
    items, usage = response["output"], response.get("usage") or {}
    parts = [part for item in items if item["type"] == "message" for part in item["content"]]
    filtered = (response.get("incomplete_details") or {}).get("reason") == "content_filter"
    stop: Stop | None = "safety_check" if any(item.get("pending_safety_checks") for item in items) else None
    return ModelReply(
        "".join(part.get("text") or part.get("refusal") or "" for part in parts),
        [_call(item) for item in items if item["type"] in ("computer_call", "function_call")],
        truncated=response.get("status") == "incomplete",
        stop="refusal" if filtered or any(part["type"] == "refusal" for part in parts) else stop,
        native={"id": response["id"], "length": length},
        input_tokens=usage.get("input_tokens") or 0,
        cached_tokens=(usage.get("input_tokens_details") or {}).get("cached_tokens") or 0,
        output_tokens=usage.get("output_tokens") or 0,
    )


def _call(item: dict[str, Any]) -> ToolCall:
    if item["type"] == "function_call":
        return ToolCall(item["call_id"], item["name"], item["arguments"] or "{}")
    return ToolCall(item["call_id"], "computer", item.get("actions") or item.get("action"), "openai", item)
