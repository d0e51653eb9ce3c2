"""Anthropic's Messages API, by its pages on computer use, vision, preserved thinking, context editing and caching.

Where they leave it open, the harder case is taken: pictures count towards the limits even if the server clears them.
"""

import json
from dataclasses import dataclass

from tests.rollout.apis.common import MB, Prompt, patches, require, size_of

TOOLSET, NOVEMBER, JANUARY = "computer_toolset_20260801", "computer_20251124", "computer_20250124"
BETAS = {NOVEMBER: "computer-use-2025-11-24", JANUARY: "computer-use-2025-01-24"}
ERROR_TYPES = {
    401: "authentication_error",
    404: "not_found_error",
    413: "request_too_large",
    429: "rate_limit_error",
    529: "overloaded_error",
}
LOOKBACK = 20


@dataclass(frozen=True)
class Model:
    tools: tuple
    binds_thinking: bool = False
    edge: int = 2576
    patches: int = 4784


NEWEST = Model((TOOLSET,), binds_thinking=True)
MODELS = {
    "claude-sonnet-5": Model((TOOLSET, NOVEMBER)),
    "claude-opus-4-8": Model((TOOLSET, NOVEMBER)),
    "claude-opus-4-7": Model((NOVEMBER,)),
    "claude-sonnet-4-6": Model((NOVEMBER,), edge=1568, patches=1568),
    "claude-opus-4-5-20251101": Model((NOVEMBER,), edge=1568, patches=1568),
    "claude-haiku-4-5": Model((JANUARY,), edge=1568, patches=1568),
    "claude-sonnet-4-20250514": Model((JANUARY,), edge=1568, patches=1568),
}


def error_body(request, status, message, code):
    details = {"details": {"error_code": code}} if code else {}
    kind = ERROR_TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
    return {"type": "error", "error": {"type": kind, "message": message, **details}}


def _pictures(block):
    inner = block["content"] if block["type"] == "tool_result" else [block]
    return [part["source"]["data"] for part in inner if part["type"] == "image"]


def _unmarked(block):
    return {name: value for name, value in block.items() if name != "cache_control"}


class Exchange:
    """Making one checks the request."""

    def __init__(self, server, request, headers):
        self.server, self.request, self.model = server, request, MODELS.get(request["model"], NEWEST)
        self.betas = (headers["anthropic-beta"] or "").split(",")
        self.blocks = [block for message in request["messages"] for block in message["content"]]
        self.turn = sum(message["role"] == "assistant" for message in request["messages"])
        require(int(headers["Content-Length"]) <= 32 * MB, "Request exceeds the maximum size", 413)
        self._check_tools()
        self._check_pictures()
        self._check_results()
        self._read(self._check_thinking())

    def _check_tools(self):
        for kind in filter(None, (tool.get("type") for tool in self.request.get("tools", []))):
            require(kind in self.model.tools, f"'{self.request['model']}' does not support tool types: {kind}")
            require(kind not in BETAS or BETAS[kind] in self.betas, f"tools.0: Input tag '{kind}' is not expected")

    def _check_pictures(self):
        pictures = [(block, data) for block in self.blocks for data in _pictures(block)]
        require(len(pictures) <= 100, f"too much media: {len(pictures)} images > 100")
        for block, data in pictures:
            side, most = max(size_of(data)), 2000 if len(pictures) > 20 else 8000
            require(side <= most, f"image dimensions exceed max allowed size for many-image requests: {most} pixels")
            require(len(data) <= 5 * 2**20, "image exceeds 5 MB maximum")
            if side > self.model.edge or patches(data, 28) > self.model.patches:
                require("toolset_name" not in block, "the image exceeds the model's image size limits")
                self.server.downscaled += block["type"] == "tool_result"  # silently, so the model's points are off

    def _check_results(self):
        require(all(block["text"].strip() for block in self.blocks if block["type"] == "text"), "text is empty")
        calls = []
        for message in self.request["messages"]:
            results = [block for block in message["content"] if block["type"] == "tool_result"]
            asked = [(call["id"], call.get("toolset_name")) for call in calls]
            require(asked == [(one["tool_use_id"], one.get("toolset_name")) for one in results], "unanswered tool_use")
            require(message["content"], "all messages must have non-empty content")
            calls = [block for block in message["content"] if block["type"] == "tool_use"]
        require(not any("parsed_output" in block for block in self.blocks), "Extra inputs are not permitted")

    def _check_thinking(self):
        """Gives the blocks that the model reads."""
        thinking = self.request.get("thinking", {})
        binding = thinking.get("block_binding", {})
        require(not binding or "thinking-binding-controls-2026-08-01" in self.betas, "Extra inputs are not permitted")
        history, kept = Prompt(), []
        history.add([self.request["system"], self.request.get("tools", [])])
        for block in self.blocks:
            if block["type"] != "thinking":
                history.add(_unmarked(block))
            elif block["signature"] != history.keys[-1]:
                require(
                    binding.get("prefix_mismatch_behavior") == "drop_block",
                    "Invalid `signature` in `thinking` block. The block is bound to a different conversation.",
                )
                self.server.thinking_dropped.add(block["signature"])
                continue
            kept.append(block)
        self.signature = history.keys[-1]
        return kept

    def _cleared(self):
        results = [block["tool_use_id"] for block in self.blocks if block["type"] == "tool_result"]
        for edit in self.request.get("context_management", {}).get("edits", ()):
            require("context-management-2025-06-27" in self.betas, "context_management: Extra inputs are not permitted")
            require(edit["type"] == "clear_tool_uses_20250919" and edit["trigger"]["value"] >= 1, "invalid edit")
            if len(results) > edit["trigger"]["value"]:
                return set(results[: len(results) - edit["keep"]["value"]])
        return set()

    def _read(self, blocks):
        cleared, self.prompt, self.marks, self.pictures = self._cleared(), Prompt(), [], 0
        has_toolset = any(tool.get("type") == TOOLSET for tool in self.request.get("tools", []))
        self.prompt.add([self.request.get("tools", []), self.request["system"]])
        self.prompt.add("what the API tells the model of its tools", 4500 if has_toolset else 1200)
        for block in blocks:
            if block.get("tool_use_id") in cleared:
                self.prompt.add(f"The result of {block['tool_use_id']} was cleared to save context.")
                continue
            sizes = [min(patches(data, 28), self.model.patches) for data in _pictures(block)]
            self.pictures += len(sizes)
            self.prompt.add(_unmarked(block), sum(sizes) or None)
            if "cache_control" in block:
                require(block["type"] != "thinking", "cache_control cannot be set for thinking blocks")
                self.marks.append(len(self.prompt.keys) - 1)
        require(len(self.marks) <= 4, "A maximum of 4 blocks with cache_control may be provided.")
        tokens, most = self.prompt.tokens[-1], self.server.context or 200_000
        require(tokens <= most, f"prompt is too long: {tokens} tokens > {most} maximum")

    def _usage(self):
        """The cache is written only at marks, and searched only a little way back from each."""
        keys, tokens, cache = self.prompt.keys, self.prompt.tokens, self.server.cache
        near = [place for mark in self.marks for place in range(max(0, mark - LOOKBACK + 1), mark + 1)]
        read = max((tokens[place] for place in near if keys[place] in cache), default=0)
        cache.update(keys[mark] for mark in self.marks)
        written = tokens[self.marks[-1]] - read if self.marks else 0
        self.server.count(tokens[-1], read, self.pictures)
        return {
            "input_tokens": tokens[-1] - read - written,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
            "output_tokens": 1,
        }

    def reply(self, say):
        require(self.request.get("stream") or not say.slow, "Request timed out; use streaming", 504)
        content = [{"type": "thinking", "thinking": "", "signature": self.signature}] * self.model.binds_thinking
        content.append({"type": "text", "text": say.text})
        has_toolset = any(tool.get("type") == TOOLSET for tool in self.request.get("tools", []))
        for number, (name, arguments) in enumerate(say.calls):
            call = {"type": "tool_use", "id": f"c{self.turn}{number}", "name": name, "input": arguments}
            content.append(call | ({"toolset_name": "computer"} if has_toolset and name != "submit" else {}))
        reason = "refusal" if say.refuses else "max_tokens" if say.cut_off else "tool_use" if say.calls else "end_turn"
        message = {"id": "m", "type": "message", "role": "assistant", "model": self.request["model"]}
        message |= {"content": content, "stop_reason": say.stop or reason, "usage": self._usage()}
        return _events(message, say.code) if self.request.get("stream") else message


def _events(message, failure):
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        name, empty, delta = {
            "text": ("text", "", {"type": "text_delta", "text": block.get("text")}),
            "thinking": ("signature", "", {"type": "signature_delta", "signature": block.get("signature")}),
            "tool_use": ("input", {}, {"type": "input_json_delta", "partial_json": json.dumps(block.get("input"))}),
        }[block["type"]]
        yield {"type": "content_block_start", "index": index, "content_block": block | {name: empty}}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    if failure == "overloaded_error":
        yield error_body(None, 529, "Overloaded", None)
    if not failure:  # any other is a connection that just ends
        yield {"type": "message_delta", "delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
        yield {"type": "message_stop"}
