"""A task for Inspect AI."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import anyio
from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessage,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    Content,
    ContentImage,
    ContentText,
    get_model,
)
from inspect_ai.scorer import Score, Scorer, Target, mean, scorer, stderr
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolCallError, ToolInfo
from inspect_ai.util import LimitExceededError

from bridge.adapters.episodes import episodes_of, name_of
from bridge.adapters.session import LEFT_OUT, SYSTEM_PROMPT, Session, data_uri, details_of, hidden
from bridge.errors import InvalidInput

_RESULT = "bridge"


@task
def design_task(screenshots: int = 5, system_prompt: str = SYSTEM_PROMPT, **episodes: Any) -> Task:
    """`episodes` are the arguments of `episodes_of`. A sample that a fault ends has an error, and is in no mean."""
    samples = [Sample(input=name_of(one), id=name_of(one), metadata=one) for one in episodes_of(**episodes)]
    return Task(dataset=samples, solver=play(screenshots, system_prompt), scorer=reward(), fail_on_error=False)


@solver
def play(screenshots: int = 5, system_prompt: str = SYSTEM_PROMPT) -> Solver:
    """Plays the episode whose options are the sample's metadata."""
    if screenshots < 1:
        raise InvalidInput("`screenshots` must be at least 1")

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        session = Session()
        try:
            await session.start(state.metadata)
            try:
                await _converse(session, state, system_prompt, screenshots)
            except (LimitExceededError, anyio.get_cancelled_exc_class()):  # a model must not escape its score so
                await _submit(session, state)
                raise
            await _submit(session, state)
        finally:
            with anyio.CancelScope(shield=True):
                await session.close()
        return state

    return solve


@scorer(metrics=[mean(), stderr()])
def reward() -> Scorer:
    async def score(state: TaskState, target: Target) -> Score:
        if not (told := state.store.get(_RESULT)):
            return Score.unscored(explanation="The episode has no score.")
        return Score(value=told["reward"], explanation="\n".join(told["losses"]), metadata=told)

    return score


async def _submit(session: Session, state: TaskState) -> None:
    with anyio.CancelScope(shield=True):
        result = await session.result()
        state.store.set(_RESULT, {"reward": result.reward, **details_of(session, result)})


def _content(*parts: str | bytes) -> list[Content]:
    return [
        ContentText(text=one) if isinstance(one, str) else ContentImage(image=data_uri(one)) for one in parts if one
    ]


async def _converse(session: Session, state: TaskState, system_prompt: str, screenshots: int) -> None:
    tools = [ToolInfo.model_validate(spec) for spec in session.tools]
    state.messages = [ChatMessageSystem(content=system_prompt), ChatMessageUser(content=_content(*session.opening()))]
    while not session.over:
        state.output = await get_model().generate(_shown(state.messages, screenshots), tools)
        state.messages.append(state.output.message)
        if not state.output.message.tool_calls:  # it is done, refuses, or has filled its context
            return
        for call in state.output.message.tool_calls:
            if call.parse_error:
                answer = session.refuse(call.parse_error)
            else:
                answer = await session.call(call.function, call.arguments)
            error = ToolCallError("parsing", answer.text) if answer.refused else None
            content = _content(answer.text, answer.picture)
            state.messages.append(
                ChatMessageTool(content=content, tool_call_id=call.id, function=call.function, error=error)
            )


def _shown(messages: Sequence[ChatMessage], most: int) -> list[ChatMessage]:
    """A screenshot is the last part of its message. The log keeps them all."""
    shown = list(messages)
    places = [at for at, one in enumerate(shown) if one.content and isinstance(one.content[-1], ContentImage)]
    for at in places[: hidden(len(places), most)]:
        shown[at] = shown[at].model_copy(update={"content": [*shown[at].content[:-1], ContentText(text=LEFT_OUT)]})
    return shown
