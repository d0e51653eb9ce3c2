"""One role's model. A reply that is empty or cut off is asked for again with a larger budget."""

from __future__ import annotations

import asyncio
import json
import logging
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from bridge.rollout import models
from bridge.rollout.conversation import ModelFailed, ModelReply, Part, Tool
from bridge.rollout.models.failures import Backoff, ModelUnavailable
from bridge.rollout.setup import Setup

log = logging.getLogger(__name__)

_BUDGETS = (1, 2, 4)
_THINKING = re.compile(r"\A(?:.*</think(?:ing)?>|\s*<think(?:ing)?>.*)", re.DOTALL)
_MOST_STARTS = 50  # of an object, in one reply


class NoAnswer(ModelFailed):
    """The model was reached, and gave nothing whole."""


@dataclass(frozen=True)
class ModelChoice:
    model: str
    base_url: str | None = field(default=None, repr=False)
    api: str | None = None
    key_variable: str | None = None
    request: str = "{}"  # JSON, to add to each request
    max_tokens: int = 8192


class Exchange(BaseModel):
    role: str
    model: str
    max_tokens: int
    text: str
    problem: str | None
    input_tokens: int
    output_tokens: int


class RoleModel:
    def __init__(self, role: str, choice: ModelChoice, exchanges: list[Exchange]) -> None:
        """Each reply is added to `exchanges`."""
        self.role, self.choice, self._exchanges, self._was_reached = role, choice, exchanges, False
        setup = Setup.parse(
            choice.model, own_server=bool(choice.base_url), api=choice.api, request=json.loads(choice.request),
            surface="tools",
        )  # fmt: skip
        self._client = models.connect(setup, choice.base_url, choice.key_variable)

    async def ask(self, system: str, parts: Sequence[Part], tools: Sequence[Tool] = ()) -> ModelReply:
        for factor in _BUDGETS:
            budget = self.choice.max_tokens * factor
            reply = await self._request(system, list(parts), list(tools), budget)
            reply.text = _THINKING.sub("", reply.text).strip()  # some servers leave it in the content
            problem = reply.stop or ("cut off" if reply.truncated else None if reply.text or reply.calls else "empty")
            spent = {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens}
            named = {"role": self.role, "model": self.choice.model}
            self._exchanges.append(Exchange(**named, max_tokens=budget, text=reply.text, problem=problem, **spent))
            if reply.stop:
                raise NoAnswer(f"the {self.role}'s model stopped ({reply.stop}): {reply.text:.200}")
            if not problem:
                return reply
            log.warning("the %s's reply was %s with a budget of %d tokens", self.role, problem, budget)
        raise NoAnswer(f"the {self.role}'s reply was still {problem} with {budget} tokens; raise --max-tokens")

    async def _request(self, system: str, parts: list[Part], tools: list[Tool], budget: int) -> ModelReply:
        backoff = Backoff(self._was_reached)
        while True:
            try:
                reply = await self._client.ask_once(system, parts, tools, budget)
            except ModelUnavailable as failure:
                await asyncio.sleep(backoff.pause_s(failure))
            else:
                self._was_reached = True
                return reply

    async def close(self) -> None:
        await self._client.close()


def object_in(text: str, having: str) -> dict[str, Any]:
    """The last JSON object in a reply that has this field. Models put fences and sentences around it."""
    found, problem, at = None, "it holds no JSON object", 0
    for _ in range(_MOST_STARTS):
        if (start := text.find("{", at)) < 0:
            break
        at = start + 1
        with suppress(RecursionError):
            try:
                candidate, at = json.JSONDecoder(strict=False).raw_decode(text, start)
            except ValueError as error:
                problem = problem if "valid" in problem else f"it is not valid JSON ({error})"
                continue
            found = candidate if having in candidate else found
            problem = problem if "valid" in problem else f"its JSON object has no `{having}`"
    if found is None:
        raise ValueError(problem)
    return dict(found)
