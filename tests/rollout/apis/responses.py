"""OpenAI's Responses API, by its SDK's types and the errors that its users have reported."""

from dataclasses import dataclass, field
from uuid import uuid4

from tests.rollout.apis.common import Prompt, as_text, patches, require


def error_body(request, status, message, code):
    return {"error": {"message": message, "type": code or "invalid_request_error", "param": None, "code": code}}


@dataclass
class Stored:
    prompt: Prompt = field(default_factory=Prompt)
    turn: int = 0
    pictures: int = 0
    in_messages: int = 0
    calls: tuple = ()


class Exchange:
    """Making one checks the request."""

    def __init__(self, server, request, headers):
        self.server, self.request = server, request
        previous = request.get("previous_response_id")
        require(not previous or previous in server.stored, "Not found.", code="previous_response_not_found")
        before = server.stored.get(previous) or Stored()
        self.prompt, self.turn = Prompt(before.prompt), before.turn
        self.pictures, self.in_messages = before.pictures, before.in_messages
        if not previous:
            self.prompt.add([request.get("tools", []), request["instructions"]])
        for item in request["input"]:
            self._read(item)
        answered = tuple(item["call_id"] for item in request["input"] if "call_id" in item)
        require(answered == before.calls, "No tool output found for a call.")
        kinds, truncates = {tool["type"] for tool in request.get("tools", [])}, request.get("truncation") == "auto"
        require(kinds == {"function"} or self.in_messages <= 1, "Computer tool cannot use multiple image inputs.")
        require(truncates or "computer_use_preview" not in kinds, "This model requires truncation 'auto'.")
        require(self.pictures <= 500, "Exceeded maximum number of images (500) allowed in the request.")
        if self.prompt.tokens[-1] > (server.context or 272_000):
            require(truncates, "Your input exceeds the context window of this model.", code="context_length_exceeded")
            server.truncated += 1  # from the beginning, where the task is

    def _read(self, item):
        for part in item.get("content") or [item["output"]]:
            picture = isinstance(part, dict) and part.get("image_url")
            self.pictures += bool(picture)
            self.in_messages += bool(picture) and "content" in item
            self.prompt.add(part, round(1.2 * patches(picture, 32)) if picture else None)

    def reply(self, say):
        text = {"type": "refusal", "refusal": say.text} if say.refuses else {"type": "output_text", "text": say.text}
        output = [{"type": "reasoning", "id": "r", "summary": []}, {"type": "message", "content": [text]}]
        for number, (name, arguments) in enumerate(say.calls):
            checks = [{"id": "check"}] * say.safety_check
            call = {"type": "computer_call", "actions": arguments, "pending_safety_checks": checks}
            if name != "computer":
                call = {"type": "function_call", "name": name, "arguments": as_text(arguments)}
            output.append(call | {"id": "i", "call_id": f"c{self.turn}{number}", "status": "completed"})
        tokens, cached = self.prompt.tokens[-1], self.prompt.cached_by_prefix(self.server.cache)
        self.server.count(tokens, cached, self.pictures)
        usage = {"input_tokens": tokens, "input_tokens_details": {"cached_tokens": cached}, "output_tokens": 1}
        response = {"id": f"resp_{uuid4().hex}", "status": "completed", "output": output, "usage": usage}
        if say.code:
            return response | {"status": "failed", "output": [], "error": {"code": say.code, "message": say.text}}
        if say.cut_off or say.stop:
            response |= {"status": "incomplete", "incomplete_details": {"reason": say.stop or "max_output_tokens"}}
        self.prompt.add(output)
        self.prompt.add("its reasoning", 200)
        calls = tuple(item["call_id"] for item in output if "call_id" in item)
        self.server.stored[response["id"]] = Stored(self.prompt, self.turn + 1, self.pictures, self.in_messages, calls)
        return response
