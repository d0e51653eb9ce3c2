"""One model plays one episode, to its score."""

from __future__ import annotations

import asyncio
import json
import logging
import time
from contextlib import suppress

from bridge.client import AsyncEpisode, Result
from bridge.episodes.listener import StepTaken
from bridge.episodes.result import ScoredResult
from bridge.errors import BridgeError, EpisodeOver, InvalidInput, ReadFailed
from bridge.protocol.episodes import Info
from bridge.rollout.conversation import SUBMIT, Answer, Conversation, ModelFailed, ModelReply, ToolCall, Turn
from bridge.rollout.models import ModelClient
from bridge.rollout.models.failures import Backoff, ModelStopped, ModelUnavailable
from bridge.rollout.pictures import fitted
from bridge.rollout.prompts import system_prompt
from bridge.rollout.results import OUTCOME, Outcome, Problem, Said
from bridge.rollout.setup import Setup
from bridge.storage.recorder import Recorder, RecordingWriter

log = logging.getLogger(__name__)

KEEP_ALIVE_S = 5  # the service does not say how soon it takes an episode for idle
_BUDGETS = (1, 2, 4)  # times `max_tokens`, for a reply that is empty or cut off
_UNPARSABLE_IN_A_ROW = 3
_PAUSES_IN_A_ROW = 5
_SUBMITS = 3
_PAUSE_WORTH_A_WORD_S = 10
_NOT_RUN = "Not run, because an earlier call failed."
_NOT_RUN_ON_SCREEN = "Not executed: an earlier computer action in this turn failed."  # the words that Claude expects


class Player:
    """It fills in `outcome` as it goes, so that a lost episode keeps its replies."""

    _recording: RecordingWriter
    _conversation: Conversation

    def __init__(self, setup: Setup, model: ModelClient, episode: AsyncEpisode, outcome: Outcome) -> None:
        self._setup, self._model, self._episode, self._outcome = setup, model, episode, outcome
        self._started = time.time()
        self._delayed = False  # the server held up the last reply

    async def play(self, recorder: Recorder) -> None:
        setup, episode, outcome = self._setup, self._episode, self._outcome
        reference = await episode.reference() if episode.info.has_reference else None
        shown = await asyncio.to_thread(fitted, reference) if reference else None
        first = await self._as_shown(episode.first_screenshot)
        self._conversation = Conversation(episode.instructions, episode.screen, shown, first, id=episode.id)
        outcome.system_prompt = setup.system_prompt or system_prompt(
            setup.surface, setup.coordinates, episode.screen, setup.dialect
        )
        info = Info.of(episode.info, started=self._started)
        self._recording = recorder.begin(info, episode.first_screenshot, reference)
        ending = None
        try:
            stopped = None
            with suppress(EpisodeOver):  # it ended between two steps, and `submit` tells how
                stopped = await self._converse()
            result = await self._submit()
            if result.ended_by == "idle" and self._delayed:
                raise ModelFailed("the episode went idle while the model's server kept it waiting")
            ending = ScoredResult.of(result, design=result.document)
            outcome.state, outcome.reward, outcome.trusted = "scored", result.reward, result.trusted
            outcome.ended_by = stopped if stopped and result.ended_by == "submit" else result.ended_by
            outcome.warnings = list(dict.fromkeys([*outcome.warnings, *result.warnings]))
            with suppress(BridgeError):  # the score stands without them
                review = await episode.review()
                self._recording.add_pictures(review.submitted.picture, review.target.picture)
        finally:
            info.state, info.step = "submitted" if ending else "lost", outcome.steps
            recorder.put(recorder.root / episode.id, OUTCOME, json.dumps(outcome.model_dump()).encode())
            self._recording.end(ending, None)

    async def _converse(self) -> str | None:
        """Returns why the model was stopped, unless it or the episode ended by itself."""
        unparsable = pauses = 0
        while not self._episode.done and self._outcome.steps < self._episode.max_steps:
            reply, said = await self._ask()
            if reply.stop or said.problem:
                return reply.stop or said.problem
            if pauses := pauses + 1 if reply.paused and not reply.calls else 0:
                if pauses == _PAUSES_IN_A_ROW:
                    return "truncated"
                self._conversation.turns.append(Turn(reply, ()))
                continue
            if not reply.calls and self._setup.api != "chat":  # how the vendors' own models say that they are done
                return None
            answers = [] if reply.calls else [Answer(None, "The reply holds no tool call.", failed=True)]
            for call in reply.calls:
                if any(answer.failed for answer in answers):
                    answers.append(Answer(call, _NOT_RUN_ON_SCREEN if self._setup.tool else _NOT_RUN, failed=True))
                elif call.name == SUBMIT or self._episode.done:
                    return None
                else:
                    answers.append(await self._perform(call))
            if failure := next((answer for answer in answers if answer.failed), None):
                said.problem, said.detail = "unparsable", failure.text
            if (unparsable := unparsable + 1 if answers[0].failed else 0) == _UNPARSABLE_IN_A_ROW:
                return "unparsable"
            self._conversation.turns.append(Turn(reply, answers))
        return None

    async def _ask(self) -> tuple[ModelReply, Said]:
        outcome, self._delayed = self._outcome, False
        for factor in _BUDGETS:
            budget = self._setup.max_tokens * factor
            reply = await self._request(budget)
            calls = [{"name": call.name, "arguments": call.arguments} for call in reply.calls if call.name is not None]
            said = Said(step=outcome.steps, text=reply.text, calls=calls, max_tokens=budget, problem=_problem(reply))
            outcome.replies.append(said)
            outcome.input_tokens += reply.input_tokens
            outcome.cached_tokens += reply.cached_tokens
            outcome.output_tokens += reply.output_tokens
            if not said.problem:
                break
        return reply, said

    async def _request(self, budget: int) -> ModelReply:
        begun = bool(self._outcome.replies)
        backoff = Backoff(was_reached=begun)
        while True:
            try:
                return await self._model.ask(self._outcome.system_prompt, self._conversation, budget)
            except ModelStopped as error:
                if error.stop == "context_full" and not begun:  # the model has put nothing in it
                    raise
                return ModelReply(str(error), (), stop=error.stop)
            except ModelUnavailable as failure:
                if (pause_s := backoff.pause_s(failure)) >= _PAUSE_WORTH_A_WORD_S:
                    log.warning("waiting %.0f s: %.200s", pause_s, failure)
                await self._wait(pause_s)

    async def _wait(self, seconds: float) -> None:
        """Reading the document uses no step, and keeps the episode from going idle."""
        self._delayed = True
        self._outcome.waited_s = round(self._outcome.waited_s + seconds, 3)
        while seconds > 0:
            await asyncio.sleep(min(seconds, KEEP_ALIVE_S))
            seconds -= KEEP_ALIVE_S
            with suppress(ReadFailed):
                await self._episode.read()

    async def _as_shown(self, picture: bytes) -> bytes:
        """A screen's picture keeps its size, since points are given on it."""
        return await asyncio.to_thread(fitted, picture) if picture and self._setup.surface != "gui" else picture

    async def _perform(self, call: ToolCall) -> Answer:
        began = time.time()
        try:
            item = call.action()
            step = await self._episode.act(item, dialect=call.dialect)
        except InvalidInput as error:  # also a call that is too large, which is as much the model's doing
            return Answer(call, str(error), failed=True)
        self._outcome.steps = step.step
        self._outcome.warnings += step.warnings
        self._recording.stepped(StepTaken(step, [item], call.dialect, began - self._started, time.time() - began))
        asks_where = "cursor_position" in (call.name, isinstance(call.arguments, dict) and call.arguments.get("action"))
        where = "X={}, Y={}".format(*step.cursor) if asks_where and step.cursor else ""
        return Answer(call, step.text or where, await self._as_shown(step.screenshot))

    async def _submit(self) -> Result:
        for _ in range(_SUBMITS - 1):
            try:
                return await self._episode.submit()
            except ReadFailed:
                continue
        return await self._episode.submit()


def _problem(reply: ModelReply) -> Problem | None:
    """What asking again may mend."""
    if reply.stop or reply.paused:
        return None
    return "truncated" if reply.truncated else None if reply.calls or reply.text.strip() else "empty"
