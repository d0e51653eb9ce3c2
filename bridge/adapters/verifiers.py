"""A taskset for verifiers, with the harness that plays it. A module of yours exports them, under the taskset's id."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any

import openai
import verifiers.v1 as vf
from pydantic import Field
from verifiers.v1.harnesses.utils.compaction import is_context_overflow

from bridge.adapters.episodes import episodes_of, name_of
from bridge.adapters.session import LEFT_OUT, SYSTEM_PROMPT, Session, data_uri, details_of, hidden
from bridge.errors import InvalidInput

__all__ = ["DesignEnv", "DesignHarness", "DesignTaskset"]

Message = dict[str, Any]

_RESULT = "bridge"
_sessions: dict[str, Session] = {}  # by trace


class DesignData(vf.TaskData):
    options: dict[str, Any]


class DesignTask(vf.Task[DesignData]):
    """The wait for a desktop is part of the set-up, so that it takes nothing from the agent's time."""

    async def setup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        if not isinstance(trace.agent.config.harness, DesignHarnessConfig):
            raise InvalidInput("only bridge's own harness can play its tasks; leave the harness's id unset")
        _sessions[trace.id] = Session()
        await _sessions[trace.id].start(self.data.options)

    async def finalize(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        result = await _sessions[trace.id].result()
        trace.info[_RESULT] = {"reward": result.reward, **details_of(_sessions[trace.id], result)}

    @vf.reward
    async def design(self, trace: vf.Trace) -> float:
        """Without a result it raises, which marks the rollout as failed."""
        return float(trace.info[_RESULT]["reward"])


class DesignTasksetConfig(vf.TasksetConfig):
    evalset: str | None = None
    quick: bool = False
    split: str | None = None
    count: int | None = None
    tasks: list[str] = Field(default_factory=list)
    app: str | None = None
    options: dict[str, Any] = Field(default_factory=dict)
    """More options for every episode."""


class DesignTaskset(vf.Taskset[DesignTask, DesignTasksetConfig]):
    def load(self) -> Iterator[DesignTask]:
        chosen = self.config.model_dump(include={"evalset", "quick", "split", "count", "tasks", "app"})
        for options in episodes_of(**chosen | self.config.options):
            name = name_of(options)  # the instructions come with the episode
            data = DesignData(id=name, name=name, prompt=name, system_prompt=SYSTEM_PROMPT, options=options)
            yield DesignTask(data, self.config.task)


class DesignHarnessConfig(vf.HarnessConfig):
    screenshots: int = Field(5, ge=1)
    """The most that the model sees. Each time that old ones are left out, the trace branches."""


class DesignHarness(vf.Harness[DesignHarnessConfig]):
    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: vf.TaskData,
    ) -> vf.ProgramResult:
        async with openai.AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None) as model:
            try:
                await self._converse(_sessions[trace.id], model, ctx.model, data.system_prompt or SYSTEM_PROMPT)
            except openai.APIStatusError as error:
                # A limit or a full context is the model's doing, and is scored, unless the task alone filled it.
                if not (trace.stop_condition or (trace.num_turns and is_context_overflow(error))):
                    raise
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")

    async def cleanup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        if session := _sessions.pop(trace.id, None):
            await session.close()

    async def _converse(self, session: Session, model: openai.AsyncOpenAI, name: str, system_prompt: str) -> None:
        messages: list[Any] = [{"role": "system", "content": system_prompt}, _from_user(*session.opening())]
        tools: list[Any] = [{"type": "function", "function": spec} for spec in session.tools]
        with_screens = [messages[-1]]
        while not session.over:
            for message in with_screens[: hidden(len(with_screens), self.config.screenshots)]:
                message["content"][-1] = {"type": "text", "text": LEFT_OUT}
            reply = (await model.chat.completions.create(model=name, messages=messages, tools=tools)).choices[0].message
            messages.append(said := {"content": "", **reply.model_dump(exclude_none=True)})
            if not said.get("tool_calls"):
                return
            screens = []  # a tool's message can hold no picture
            for call in said["tool_calls"]:
                answer = await session.call(call["function"]["name"], _arguments(call["function"]))
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": answer.text})
                screens += [_from_user(answer.picture)] if answer.picture else []
            messages += screens
            with_screens += screens


class DesignEnvConfig(vf.SingleAgentEnvConfig):
    # The harness runs no program, so it must not rent the sandbox that is verifiers' default.
    agent: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())


class DesignEnv(vf.Env[DesignEnvConfig]):
    async def run(self, task: vf.Task, agents: vf.Agents) -> None:
        await agents.agent.run(task)


def _from_user(*parts: str | bytes) -> Message:
    content = [
        {"type": "text", "text": one}
        if isinstance(one, str)
        else {"type": "image_url", "image_url": {"url": data_uri(one)}}
        for one in parts
    ]
    return {"role": "user", "content": content}


def _arguments(function: Message) -> object:
    """Broken ones are taken out of the history, since servers parse its calls again."""
    text = function.get("arguments") or "{}"
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        function["arguments"] = "{}"
        return text
