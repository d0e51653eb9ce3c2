"""A model that plays every role of the crew from lists of replies, and passes its checks by really looking."""

import base64
import copy
import io
import json
import re
from pathlib import Path

import PIL.Image

from tests.rollout.model_server import Say, calling

SPECS = Path(__file__).parents[2] / "examples/crew/specs"
SMALL = {
    "name": "Tea",
    "board": {"width": 400, "height": 300},
    "palette": {"background": "#ffffff", "text": "#1c2030", "primary": "#2347c5"},
    "screens": [{"name": "Home", "sections": [{"heading": "Fresh tea", "buttons": [{"label": "Order now"}]}]}],
}
NAMES = {"red": (255, 0, 0), "green": (0, 160, 0), "blue": (0, 0, 255), "yellow": (255, 255, 0), "black": (0, 0, 0)}


def example(name):
    return json.loads((SPECS / f"{name}.json").read_text())


def small(**section):
    spec = copy.deepcopy(SMALL)
    spec["screens"][0]["sections"][0] |= section
    return spec


UNREADABLE = small(buttons=[{"label": "Order now", "color": "primary"}])


def score(points, *findings):
    return {"score": points, "summary": "Seen.", "findings": list(findings)}


def system_of(request):
    return request.get("system") or request.get("instructions") or request["messages"][0]["content"]


def parts_of(request):
    return (request.get("input") or request["messages"])[-1]["content"]


def words_of(request):
    return "\n".join(part.get("text", "") for part in parts_of(request))


def pictures_of(request):
    found = re.findall(r'(?:base64,|"data": ")([A-Za-z0-9+/=]{50,})', json.dumps(request))
    return [PIL.Image.open(io.BytesIO(base64.b64decode(one))).convert("RGB") for one in found]


def role_of(request):
    found = re.match(r"You are the (\w+)", system_of(request))
    return found[1] if found else "check" if "checked" in system_of(request) else "arbiter"


def _colours(picture):
    names = NAMES | {"white": (255, 255, 255)}
    pixels = [picture.getpixel((picture.width * (2 * band + 1) // 8, 9)) for band in range(4)]
    return ", ".join(
        min(names, key=lambda name: sum(abs(a - b) for a, b in zip(names[name], one, strict=True))) for one in pixels
    )


class Crew:
    """A reply is a `Say`, text, or what is to be sent as JSON. A role's last reply is repeated."""

    def __init__(self, server, blind=(), **replies):
        self.server, self._blind, self._replies = server, blind, {role: list(own) for role, own in replies.items()}
        server.script = self._reply

    def asked(self, role):
        return [request for request in self.server.requests if role_of(request) == role]

    def _reply(self, _, request):
        if (role := role_of(request)) == "check":
            return self._checked(request)
        own = self._replies[role]
        reply = own.pop(0) if len(own) > 1 else own[0]
        return reply if isinstance(reply, Say) else Say(reply if isinstance(reply, str) else json.dumps(reply))

    def _checked(self, request):
        if pictures := pictures_of(request):
            return Say("They are probably red and blue." if request["model"] in self._blind else _colours(pictures[0]))
        number = int(re.search(r"\d{4}", words_of(request))[0])
        return (
            calling("report", number=number) if request.get("tools") else Say(f'```json\n{{"number": {number}}}\n```')
        )
