"""One recording as rows of chat messages."""

from __future__ import annotations

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, get_args

from bridge.actions.fields import decoded
from bridge.actions.writing import WRITERS
from bridge.errors import InvalidInput
from bridge.export.rewriting import IN_TEXT, rewritten_steps
from bridge.protocol.options import Coordinates
from bridge.protocol.recordings import RecordedStep
from bridge.rollout.conversation import SUBMIT, Answer, Conversation, ModelReply, ScreenshotWindow, ToolCall, Turn
from bridge.rollout.messages import Message, chat_messages, function_tools
from bridge.rollout.pictures import fitted
from bridge.rollout.prompts import system_prompt
from bridge.rollout.results import OUTCOME, Outcome
from bridge.storage.recording import Recording

Row = dict[str, Any]

_WRAPPERS = {"qwen": ("function",), "gemini": ("function_call", "functionCall")}


@dataclass(frozen=True)
class Form:
    """What is not given stays as it was recorded."""

    window: int | None = None
    dialect: str | None = None
    coordinates: str | None = None

    def __post_init__(self) -> None:
        for name, choices in (("dialect", tuple(WRITERS)), ("coordinates", get_args(Coordinates))):
            if (given := getattr(self, name)) not in (None, *choices):
                raise InvalidInput(f"--{name} must be one of {', '.join(choices)}, not {given!r:.40}")


def rows_of(recording: Recording, split: str | None, form: Form) -> Iterator[Row]:
    """One row; or, with a window, one for each reply of the model, which alone is trainable there.

    Nothing is trainable in an episode that scored 0, and nor is a deliberate mistake, which with a window gets no
    row. A damaged recording raises before the first row.
    """
    info, result, steps = recording.head.episode, recording.head.result or {}, recording.steps()
    if [step.step for step in steps] != list(range(1, info.step + 1)):
        raise InvalidInput(f"{recording.folder} lacks some of its {info.step} steps")
    outcome, window = outcome_of(recording), form.window
    submitted = (outcome.ended_by if outcome else result["ended_by"]) == "submit"
    words = {said.step: said.text for said in (outcome.replies if outcome else ())}  # the last at a step was acted on
    system = outcome.system_prompt if outcome else None
    if rewritten := rewritten_steps(steps, info, form.dialect, form.coordinates, submitted):
        # The words of a model that acts in text hold its actions, and any model's may name its points.
        steps, info = rewritten, info.model_copy(update={"coordinates": form.coordinates or info.coordinates})
        words, system = {}, None
    whole = _conversation(recording, steps, words, submitted)
    dialects = sorted({step.dialect for step in steps})
    in_text = steps[0].dialect if isinstance(next(iter(steps[0].actions), None), str) else None
    system = system or system_prompt(info.surface, info.coordinates, whole.screen, in_text)
    shared = {
        "episode": info.id,
        "app": info.app,
        "task": info.task,
        "pack": info.versions["pack"],
        "split": split,
        "kind": info.kind,
        "difficulty": info.difficulty,
        "mode": info.mode,
        "dialect": ",".join(dialects),
        "coordinates": info.coordinates,
        "reward": result["reward"],
        "reward_version": info.versions["reward"],
        "expert": info.expert,
        "tools": json.dumps(function_tools(info.surface) if dialects == ["anthropic"] else _tools_used(whole)),
    }
    turns, mistakes = range(1, len(whole.turns) + 1), {step.step for step in steps if step.mistake}
    sound = [turn for turn in turns if turn not in mistakes]
    for end in sound if window else turns[-1:]:
        *earlier, last = whole.turns[:end]
        trainable = set([end] if window else sound) if result["reward"] > 0 else set()
        so_far = replace(whole, turns=[*earlier, Turn(last.reply, ())])
        yield {**shared, "turn": end, **_messages(system, so_far, window, trainable)}


def outcome_of(recording: Recording) -> Outcome | None:
    """What a rollout knows beyond the actions: the model's prompt and words."""
    if not (recording.folder / OUTCOME).is_file():
        return None
    try:
        return Outcome.model_validate(json.loads(recording.file(OUTCOME)))
    except ValueError as error:
        raise InvalidInput(f"{recording.folder / OUTCOME}: {error!s:.200}") from None


def _conversation(
    recording: Recording, steps: list[RecordedStep], words: dict[int, str], submitted: bool
) -> Conversation:
    head, info = recording.head, recording.head.episode
    frames = {name: recording.file(name) for name in {head.first_frame, *(step.frame for step in steps)} if name}
    if info.surface != "gui":  # as a rollout shows them
        frames = {name: fitted(png) for name, png in frames.items()}
    turns = [_turn(step, words.get(step.step - 1, ""), frames.get(step.frame or "", b"")) for step in steps]
    if submitted and steps[-1].dialect not in IN_TEXT:
        turns.append(Turn(ModelReply(words.get(info.step, ""), [ToolCall("call_end", SUBMIT, {})]), ()))
    reference = fitted(recording.file(head.reference)) if head.reference else None
    screen = info.screen["width"], info.screen["height"]
    return Conversation(info.instructions, screen, reference, frames[head.first_frame], turns)


def _turn(step: RecordedStep, words: str, picture: bytes) -> Turn:
    if texts := [item for item in step.actions if isinstance(item, str)]:
        words = "\n".join(texts)
    named = [pair for item in step.actions if not isinstance(item, str) for pair in named_actions(item, step.dialect)]
    named = named or ([] if texts else [("screenshot", {})])
    calls = [ToolCall(f"call_{step.step}_{number}", *pair) for number, pair in enumerate(named)]
    answers = [*map(Answer, calls[:-1]), Answer(calls[-1] if calls else None, step.text or "", picture)]
    return Turn(ModelReply(words, calls), answers)


def named_actions(item: dict[str, Any], dialect: str) -> list[tuple[str, Any]]:
    """The name and arguments of each action, out of its vendor's envelope."""
    if dialect == "anthropic" and item.get("input") is None:  # to the tools surface, a null means something
        return [(item["action"], {name: value for name, value in item.items() if name != "action"})]
    item = {name: value for name, value in item.items() if value is not None}
    if dialect == "openai" and item["type"] == "computer_call":
        batch = decoded(item.get("actions")) or [item["action"]]
        return [pair for inner in batch for pair in named_actions(decoded(inner), dialect)]
    if inner := next((item[name] for name in _WRAPPERS.get(dialect, ()) if name in item), None):
        return named_actions(decoded(inner), dialect)
    if dialect == "anthropic":
        return named_actions({"action": item.get("name"), **decoded(item["input"])}, dialect)
    if dialect == "gemini" or (dialect == "qwen" and item.keys() & {"arguments", "parameters"}):
        arguments = item.get("args") or item.get("arguments") or item.get("parameters") or {}
        return [(item.get("name", "computer_use"), decoded(arguments))]
    if dialect == "qwen":
        return [("computer_use", item)]
    name = item.pop("type" if dialect == "openai" else "action_type")
    return [(name, item)]


def _tools_used(conversation: Conversation) -> list[dict[str, Any]]:
    """Another vendor's actions are known by their names alone."""
    names = sorted({call.name for turn in conversation.turns for call in turn.reply.calls if call.name})
    return [{"type": "function", "function": {"name": name, "parameters": {"type": "object"}}} for name in names]


def _messages(system: str, conversation: Conversation, window: int | None, trainable_turns: set[int]) -> Row:
    images = []

    def picture(png: bytes) -> dict[str, Any]:
        images.append({"bytes": png, "path": None})
        return {"type": "image"}

    messages = chat_messages(system, conversation, ScreenshotWindow(window) if window else None, picture)
    turn = count(1)
    trainable = [one["role"] == "assistant" and next(turn) in trainable_turns for one in messages]
    return {"messages": list(map(_uniform, messages, trainable)), "images": images}


def _uniform(message: Message, trainable: bool) -> Message:
    """A Parquet column has one type, so all content is a list of parts."""
    if isinstance(content := message["content"], str):
        content = [{"type": "text", "text": content}] if content else []
    return message | {"content": content, "trainable": trainable}
