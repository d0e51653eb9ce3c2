"""A conversation as OpenAI-style chat messages. Rollouts and exports share it, so training matches evaluation."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from bridge.rollout.conversation import Conversation, Part, ScreenshotWindow, tool_specs

Message = dict[str, Any]


def function_tools(surface: str) -> list[dict[str, Any]]:
    return [{"type": "function", "function": spec} for spec in tool_specs(surface)]


def user_message(parts: Iterable[Part], picture: Callable[[bytes], dict[str, Any]]) -> Message:
    content = [{"type": "text", "text": part} if isinstance(part, str) else picture(part) for part in parts]
    return {"role": "user", "content": content}


def chat_messages(
    system: str, conversation: Conversation, window: ScreenshotWindow | None, picture: Callable[[bytes], dict[str, Any]]
) -> list[Message]:
    """`picture` makes the content part for a PNG. It is called in the messages' order."""
    opening, answers = conversation.shown(window.hidden(len(conversation.screenshots())) if window else 0)
    messages = [{"role": "system", "content": system}, user_message(opening, picture)]
    for turn, shown in zip(conversation.turns, answers, strict=True):
        messages.append({"role": "assistant", "content": turn.reply.text, **(turn.reply.native or {})})
        for call in turn.reply.calls:
            if call.name is not None:
                messages[-1].setdefault("tool_calls", []).append(
                    {"id": call.id, "type": "function", "function": call.function, **call.native}
                )
        following: list[Part] = []  # a tool's message can hold no picture
        for answer, parts in zip(turn.answers, shown, strict=True):
            if answer.call and answer.call.name is not None:
                messages.append({"role": "tool", "tool_call_id": answer.call.id, "content": answer.text or "Done."})
                parts = parts[bool(answer.text) :]
            following += parts
        if following:
            messages.append(user_message(following, picture))
    return messages
