"""What each caller is told of an episode, a step or a result. Every adapter asks here."""

from __future__ import annotations

from typing import Any

from bridge.design.files import to_document
from bridge.episodes.result import ScoredResult
from bridge.protocol.episodes import AgentResult, AgentStep, Info, OperatorResult, OperatorStep, Step
from bridge.server.access import Caller


def info_for(caller: Caller, info: Info) -> Info:
    """The difficulty is worked out from the goal."""
    return info if caller.is_operator else info.model_copy(update={"difficulty": None})


def step_for(caller: Caller, step: Step, result: ScoredResult | None) -> AgentStep | OperatorStep:
    result = result if step.done else None
    if caller.is_operator:
        return OperatorStep.of(step, grade=result and result.grade)
    # Dense rewards would let an agent feel its way to the target.
    return AgentStep.of(step, grade=result and result.grade, reward=result and result.reward)


def result_for(caller: Caller, result: ScoredResult) -> AgentResult | OperatorResult:
    return (OperatorResult if caller.is_operator else AgentResult).of(result, design=to_document(result.design))


def result_for_model(result: ScoredResult) -> dict[str, Any]:
    """For a tool's reply, which a model reads whoever made the call."""
    return AgentResult.of(result, design=None).model_dump(mode="json", exclude={"design"})
