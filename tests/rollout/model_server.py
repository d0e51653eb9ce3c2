"""A model on loopback that speaks the three APIs. A script says what it replies."""

import json
import threading
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Say:
    """`calls` are names with arguments. To OpenAI's Responses API, the name "computer" goes with a list of actions."""

    text: str = ""
    calls: tuple = ()
    cut_off: bool = False
    status: int = 200
    safety_check: bool = False


def calling(name, **arguments):
    return Say(calls=[(name, arguments)])


def _messages(say, request, turn):
    content = [{"type": "text", "text": say.text}]
    has_toolset = any(tool.get("type", "").startswith("computer_toolset") for tool in request["tools"])
    for number, (name, arguments) in enumerate(say.calls):
        toolset = {"toolset_name": "computer"} if has_toolset and name != "submit" else {}
        content.append({"type": "tool_use", "id": f"c{turn}{number}", "name": name, "input": arguments, **toolset})
    reason = "max_tokens" if say.cut_off else "tool_use" if say.calls else "end_turn"
    usage = {"input_tokens": 10, "output_tokens": 1}
    return {
        "id": "m",
        "type": "message",
        "role": "assistant",
        "content": content,
        "stop_reason": reason,
        "usage": usage,
    }


def _as_text(arguments):
    return arguments if isinstance(arguments, str) else json.dumps(arguments)


def _responses(say, request, turn):
    output = [{"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": say.text}]}]
    for number, (name, arguments) in enumerate(say.calls):
        checks = [{"id": "check"}] * say.safety_check
        call = {"type": "computer_call", "actions": arguments, "pending_safety_checks": checks}
        if name != "computer":
            call = {"type": "function_call", "name": name, "arguments": _as_text(arguments)}
        output.append(call | {"id": "i", "call_id": f"c{turn}{number}", "status": "completed"})
    status = "incomplete" if say.cut_off else "completed"
    return {"id": str(turn + 1), "status": status, "output": output, "usage": {"input_tokens": 10, "output_tokens": 1}}


def _completions(say, request, turn):
    calls = [
        {"id": f"c{turn}{number}", "type": "function", "function": {"name": name, "arguments": _as_text(arguments)}}
        for number, (name, arguments) in enumerate(say.calls)
    ]
    message = {"role": "assistant", "content": say.text or None, "tool_calls": calls or None}
    choice = {"index": 0, "message": message, "finish_reason": "length" if say.cut_off else "stop"}
    return {"id": "c", "choices": [choice], "usage": {"prompt_tokens": 10, "completion_tokens": 1}}


ROUTES = {"/v1/messages": _messages, "/v1/responses": _responses, "/v1/chat/completions": _completions}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"beta": self.headers["anthropic-beta"]})
        self.server.headers_seen.append(str(self.headers))
        replies = [message for message in request.get("messages", ()) if message["role"] == "assistant"]
        turn = int(request.get("previous_response_id", len(replies)))
        script = self.server.script
        say = script(turn, request) if callable(script) else script[turn]
        reply = ROUTES[self.path](say, request, turn) if say.status == 200 else {"error": {"message": say.text}}
        with suppress(ConnectionError):
            self.send_response(say.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@contextmanager
def model_server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.script, server.url = [], [], f"http://127.0.0.1:{server.server_port}"
        server.headers_seen = []
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        try:
            yield server
        finally:
            server.shutdown()
