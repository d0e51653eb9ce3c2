"""Chat Completions: as Google serves it for `gemini-…`, as OpenAI does for `gpt-…`, and otherwise as vLLM does."""

import json

from tests.rollout.apis import responses
from tests.rollout.apis.common import Prompt, as_text, patches, require


def error_body(request, status, message, code):
    if request["model"].startswith("gemini-"):
        return [{"error": {"code": status, "message": message, "status": "INVALID_ARGUMENT"}}]
    if request["model"].startswith("gpt-") or code:
        return responses.error_body(request, status, message, code)
    return {"error": {"message": message, "type": "BadRequestError", "param": None, "code": status}}


def _signature(call_id):
    return {"google": {"thought_signature": f"signature of {call_id}"}}


class Exchange:
    """Making one checks the request."""

    def __init__(self, server, request, headers):
        self.server, self.request = server, request
        self.is_gemini, self.is_openai = (request["model"].startswith(name) for name in ("gemini-", "gpt-"))
        self.turn = sum(message["role"] == "assistant" for message in request["messages"])
        self.prompt, self.pictures = Prompt(), 0
        self.prompt.add(request.get("tools"))
        for message in request["messages"]:
            self._read(message)
        self._check_calls()
        require(server.parses_calls or "tools" not in request, '"auto" tool choice requires --enable-auto-tool-choice')
        require(not (self.is_openai and "max_tokens" in request), "Unsupported parameter: 'max_tokens'.")
        require(not (self.is_gemini and "prompt_cache_key" in request), 'Unknown name "prompt_cache_key"')
        self._check_length()

    def _read(self, message):
        for part in message["content"] if isinstance(message["content"], list) else [message]:
            picture = part.get("image_url", {}).get("url")
            require(not picture or message["role"] == "user", "Image URLs are only allowed for role 'user'.")
            self.pictures += bool(picture)
            self.prompt.add(part, patches(picture, 28) if picture else None)

    def _check_calls(self):
        waiting = []
        for message in self.request["messages"]:
            if message["role"] == "tool":
                require(waiting and waiting.pop(0) == message["tool_call_id"], "'tool' must follow 'tool_calls'")
                continue
            require(not waiting, "'tool_calls' must be followed by tool messages")
            calls = message.get("tool_calls", [])
            waiting = [call["id"] for call in calls]
            require(all(isinstance(json.loads(call["function"]["arguments"]), dict) for call in calls), "not a mapping")
            if self.is_gemini and calls:
                signed = calls[0].get("extra_content") == _signature(calls[0]["id"])
                require(signed, "Function call is missing a thought_signature in functionCall parts.")

    def _check_length(self):
        tokens, most, pictures = self.prompt.tokens[-1], self.server.context, self.server.most_pictures
        if self.is_gemini:
            most = most or 1_048_576
            require(tokens <= most, f"The input token count exceeds the maximum number of tokens allowed {most}.")
        elif self.is_openai:
            most = most or 272_000
            require(tokens <= most, f"Input tokens exceed the limit of {most} tokens.", code="context_length_exceeded")
        else:
            require(self.pictures <= pictures, f"At most {pictures} image(s) may be provided in one prompt.")
            most = most or 65_536
            fits = tokens + self.request.get("max_tokens", 1) <= most
            require(fits, f"This model's maximum context length is {most} tokens. However, you requested more.")

    def reply(self, say):
        calls = [
            {"id": f"c{self.turn}{n}", "type": "function", "function": {"name": name, "arguments": as_text(arguments)}}
            for n, (name, arguments) in enumerate(say.calls)
        ]
        if self.is_gemini and calls:
            calls[0]["extra_content"] = _signature(calls[0]["id"])
        message = {"role": "assistant", "content": None, "tool_calls": calls or None}
        message["refusal" if say.refuses else "content"] = say.text or None
        choice = {"index": 0, "message": message, "finish_reason": say.stop or ("length" if say.cut_off else "stop")}
        if self.is_gemini and say.stop:
            del choice["message"]
        tokens, cached = self.prompt.tokens[-1], self.prompt.cached_by_prefix(self.server.cache)
        self.server.count(tokens, cached, self.pictures)
        usage = {"prompt_tokens": tokens, "prompt_tokens_details": {"cached_tokens": cached}, "completion_tokens": 1}
        head = {"id": "c", "object": "chat.completion", "created": 0, "model": self.request["model"]}
        return head | {"choices": [choice], "usage": usage | {"total_tokens": tokens + 1}}
