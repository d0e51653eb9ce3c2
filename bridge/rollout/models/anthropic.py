"""Anthropic's Messages API, with its own computer tool.

The newer models tie their thinking to all that came before it. For them the history is only added to, and the server
is asked to hide old screenshots, until a request would be too large.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import accumulate
from typing import Any

from bridge import extras
from bridge.errors import InvalidInput, SetupError
from bridge.rollout.claude import Claude
from bridge.rollout.conversation import (
    SUBMIT,
    Answer,
    Conversation,
    ModelReply,
    Part,
    Stop,
    Tool,
    ToolCall,
    encoded,
    tool_specs,
)
from bridge.rollout.models import TIMEOUT_S, HistoryLimits, asking
from bridge.rollout.models.failures import ModelUnavailable
from bridge.rollout.setup import Setup

with extras.needed("anthropic", "Anthropic's API"):
    import anthropic

_TOOL_BETAS = {"computer_20251124": "computer-use-2025-11-24", "computer_20250124": "computer-use-2025-01-24"}
_CLEARING_BETA, _BINDING_BETA = "context-management-2025-06-27", "thinking-binding-controls-2026-08-01"
_STOPS: dict[str | None, Stop] = {"refusal": "refusal", "model_context_window_exceeded": "context_full"}
_MOST_TOKENS_UNSTREAMED = 21_333  # by the SDK's reckoning, ten minutes, which a silent connection may not outlast


class Messages:
    def __init__(self, setup: Setup, base_url: str | None, key: str | None, limits: HistoryLimits) -> None:
        self._setup, self._claude, self._limits = setup, Claude.named(setup.model), limits
        # Given a key, the SDK looks for no other credential.
        self._client = anthropic.AsyncAnthropic(api_key=key, base_url=base_url, max_retries=0, timeout=TIMEOUT_S)
        self.key = self._client.api_key or self._client.auth_token
        if not (self.key or self._client.credentials):
            raise SetupError("set ANTHROPIC_API_KEY, or name another server with --base-url")

    def _tools(self, screen: tuple[int, int]) -> list[Any]:
        kind = self._setup.tool
        own = [_tool(spec) for spec in tool_specs(self._setup.surface) if not kind or spec["name"] == SUBMIT]
        if kind and (largest := self._claude.largest_screenshot(screen)) != screen:
            raise InvalidInput(
                "{} cannot see screenshots of {} x {} at their size, so its clicks would miss; "
                "add --screenshot-size {}x{}".format(self._setup.model, *screen, *largest)
            )
        if kind not in _TOOL_BETAS:
            return [{"type": kind}, *own] if kind else own
        sizes = {"display_width_px": screen[0], "display_height_px": screen[1]}
        zoom = {"enable_zoom": True} if kind == "computer_20251124" else {}
        return [{"type": kind, "name": "computer", **sizes, **zoom}, *own]

    def _unsent(self, conversation: Conversation) -> int:
        """How many of the oldest screenshots are left out of the request."""
        window, pictures = self._setup.window, conversation.screenshots()
        if not self._claude.binds_thinking:
            return window.hidden(len(pictures))
        unsent, ends = 0, [0, *accumulate(map(len, pictures))]
        for count, end in enumerate(ends):
            if count - unsent > self._limits.screenshots or end - ends[unsent] > self._limits.png_bytes:
                unsent = window.hidden(count)
        return unsent

    def _hidden(self, conversation: Conversation) -> int:
        """How many the model does not see. Without a screen, results hold text that must not be cleared with them."""
        if self._setup.tool:
            return self._setup.window.hidden(len(conversation.screenshots()))
        return self._unsent(conversation)

    def _messages(self, conversation: Conversation, unsent: int) -> list[dict[str, Any]]:
        opening, answers = conversation.shown(unsent)
        messages = [{"role": "user", "content": _blocks(opening)}]
        # For the opening and each turn: the last block before its screenshots, and its last block
        heads, tails = [(messages[0]["content"], -2)], [(messages[0]["content"], -1)]
        for turn, shown in zip(conversation.turns, answers, strict=True):
            said, results = list(turn.reply.native), list(map(_result, turn.answers, shown))
            messages += [{"role": "assistant", "content": said}] if said else []
            messages += [{"role": "user", "content": results}] if results else []
            heads.append((said, -1) if results else heads[-1])
            tails.append((results, -1) if results else tails[-1])
        # The cache is written only at marks. One goes at the end, and one where hiding more will change nothing
        # before it. The previous request's two are marked again, so that they are found.
        for one in (replace(conversation, turns=conversation.turns[:-1]), conversation):
            blocks: Any
            for blocks, place in (heads[_turn_of(one, self._hidden(one))], tails[len(one.turns)]):
                if "thinking" not in blocks[place]["type"]:
                    blocks[place] = blocks[place] | {"cache_control": {"type": "ephemeral"}}
        return messages

    def _request(self, conversation: Conversation) -> tuple[dict[str, Any], list[str]]:
        """The fields that depend on the history, and the betas that they need."""
        unsent = self._unsent(conversation)
        body = {"messages": self._messages(conversation, unsent), **self._setup.request}
        betas = [_TOOL_BETAS[tool]] if (tool := self._setup.tool) in _TOOL_BETAS else []
        if not self._claude.binds_thinking:
            return body, betas
        betas += [_CLEARING_BETA, _BINDING_BETA]
        if self._setup.tool and (kept := _results_kept(conversation, self._hidden(conversation))):
            # Counted here, so that the same results stay cleared from one request to the next, and the cache holds.
            uses = {"type": "tool_uses", "value": kept}
            edit = {"type": "clear_tool_uses_20250919", "trigger": uses, "keep": uses}
            body.setdefault("context_management", {"edits": [edit]})
        thinking = self._setup.request.get("thinking", {"type": "adaptive"})
        if unsent and thinking.get("type") in ("adaptive", "enabled"):
            body["thinking"] = {"block_binding": {"prefix_mismatch_behavior": "drop_block"}, **thinking}
        return body, betas

    async def ask(self, system: str, conversation: Conversation, max_tokens: int) -> ModelReply:
        body, betas = self._request(conversation)
        return await self._send(system, body, self._tools(conversation.screen), betas, max_tokens)

    async def ask_once(self, system: str, parts: list[Part], tools: list[Tool], max_tokens: int) -> ModelReply:
        body = {"messages": [{"role": "user", "content": _blocks(parts)}], **self._setup.request}
        return await self._send(system, body, list(map(_tool, tools)), [], max_tokens)

    async def _send(
        self, system: str, body: dict[str, Any], tools: list[Any], betas: list[str], max_tokens: int
    ) -> ModelReply:
        request: dict[str, Any] = {
            "model": self._setup.model,
            "system": system,
            "messages": [],  # in the extra body, which the SDK does not walk through
            "tools": tools or anthropic.omit,
            "max_tokens": max_tokens,
            "extra_headers": {"anthropic-beta": ",".join(betas)} if betas else None,
            "extra_body": body,
        }
        send = self._streamed if max_tokens > _MOST_TOKENS_UNSTREAMED else self._client.messages.create
        with asking(anthropic.AnthropicError, self._client.base_url, self.key):
            message = await send(**request)
            blocks: list[Any] = [block.to_dict(warnings=False) for block in message.content]
            usage, cached = message.usage, message.usage.cache_read_input_tokens or 0
            return ModelReply(
                text="\n".join(block["text"] for block in blocks if block["type"] == "text"),
                calls=[_call(block) for block in blocks if block["type"] == "tool_use"],
                truncated=message.stop_reason in ("max_tokens", "schema_enforcement_failed"),
                paused=message.stop_reason == "pause_turn",
                stop=_STOPS.get(message.stop_reason),
                # The API refuses blank text.
                native=[block for block in blocks if block["type"] != "text" or block["text"].strip()],
                input_tokens=usage.input_tokens + cached + (usage.cache_creation_input_tokens or 0),
                cached_tokens=cached,
                output_tokens=usage.output_tokens,
            )

    async def _streamed(self, **request: Any) -> Any:
        async with self._client.messages.stream(**request) as stream:
            try:
                message = await stream.get_final_message()
            except anthropic.AnthropicError:
                raise
            except Exception as error:  # the SDK passes on its HTTP library's own
                raise ModelUnavailable(f"the model's reply broke off: {error!r:.200}") from None
        if not message.stop_reason:
            raise ModelUnavailable("the model's reply broke off")
        return message

    async def close(self) -> None:
        await self._client.close()


def _tool(spec: Tool) -> dict[str, Any]:
    return {"name": spec["name"], "description": spec["description"], "input_schema": spec["parameters"]}


def _turn_of(conversation: Conversation, screenshot: int) -> int:
    """The turn that a screenshot answered. Both count from 1, and the first screenshot came before any turn."""
    later = (number for number, turn in enumerate(conversation.turns, 1) for one in turn.answers if one.picture)
    return [0, 0, *later][screenshot]


def _results_kept(conversation: Conversation, hidden: int) -> int | None:
    """How many results follow the last hidden screenshot, if that is in a result."""
    answers = [answer for turn in conversation.turns for answer in turn.answers]
    pictured = [number for number, answer in enumerate(answers, 1) if answer.picture]
    return len(answers) - pictured[hidden - 2] if hidden > 1 else None


def _call(block: dict[str, Any]) -> ToolCall:
    of_computer = "computer" in (block["name"], block.get("toolset_name"))
    return ToolCall(block["id"], block["name"], block["input"], item=block if of_computer else None)


def _blocks(parts: list[Part]) -> list[dict[str, Any]]:
    return [
        {"type": "text", "text": part}
        if isinstance(part, str)
        else {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": encoded(part)}}
        for part in parts
    ]


def _result(answer: Answer, parts: list[Part]) -> dict[str, Any]:
    assert answer.call, "a reply without a call ends the episode"
    toolset = {name: value for name, value in (answer.call.item or {}).items() if name == "toolset_name" and value}
    content = _blocks(parts or ["Done."])
    return {
        "type": "tool_result",
        "tool_use_id": answer.call.id,
        "content": content,
        "is_error": answer.failed,
        **toolset,
    }
