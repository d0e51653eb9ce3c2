"""Brings a fresh surface to a fork point, and checks that it got there."""

from __future__ import annotations

import asyncio
import time

from bridge.episodes.episode import EpisodeParts
from bridge.episodes.fork_point import ForkPoint
from bridge.episodes.history import Event, PastStep
from bridge.episodes.judge import Reading
from bridge.episodes.likeness import design_difference, screen_difference
from bridge.episodes.listener import Interlude
from bridge.errors import ForkFailed, InvalidAction
from bridge.sandboxes.channel import DocumentClosed
from bridge.surfaces import Surface

_WATCH_S, _LOOK_EVERY_S = 6, 0.1  # a caret blinks, a tooltip comes and a status message goes within this
_LONGEST_WATCH_S = 90  # GIMP's selection comes round in 80 s, and in a resized frame its dashes cannot be told apart
_REOPENED_WITHIN_PX = 0.05  # Impress keeps lengths in steps of 0.03 px
_REOPENED_WITHIN_REWARD = 0.001


class Diverged(ForkFailed):
    """Another attempt may succeed."""


async def reach(point: ForkPoint, parts: EpisodeParts, patient: bool) -> bytes:
    """Returns the screen."""
    await parts.judge.has_start()
    try:
        shown = await _go_through(point.events, parts, patient)
        picture = await _same_screen(point, parts.surface, shown, patient)
        if point.reading:
            await _check_document(point.reading, parts, point.reopened)
    except DocumentClosed as error:
        raise Diverged(str(error)) from None
    return picture


async def _go_through(events: tuple[Event, ...], parts: EpisodeParts, patient: bool) -> bytes:
    """Returns the last step's picture."""
    surface, shown, ended_s = parts.surface, b"", 0.0
    reopenings = [at for at, event in enumerate(events) if isinstance(event, Interlude) and event.kind == "reopen"]
    for event in events[max(reopenings, default=0) :]:
        if isinstance(event, PastStep):
            shown = await _step(event, surface, max(0, event.at_s - ended_s), patient)
            ended_s = event.at_s + event.took_s
        elif event.kind == "read":
            await surface.native()
        elif event.kind == "release":
            await surface.release()
        elif event.kind == "write":
            await surface.write(await parts.reachable_goal())
        elif event.document:
            await surface.reopen(event.document.content)
    return shown


async def _step(past: PastStep, surface: Surface, idle_s: float, patient: bool) -> bytes:
    try:
        reply = await surface.repeat(past.actions, past.dialect, idle_s, patient)
    except InvalidAction as error:
        raise ForkFailed(f"one of the parent's steps is now refused: {error}") from None
    if reply.text != past.text:
        raise ForkFailed(f"a tool answers {reply.text!r:.200}, where the parent was told {past.text!r:.200}")
    return reply.picture


async def _same_screen(point: ForkPoint, surface: Surface, shown: bytes, patient: bool) -> bytes:
    """No pixel is excused for a caret or a tooltip: the child is watched until it shows what the parent did."""
    if not point.screens:
        return await surface.look("png")
    recorded = point.screen_now is None  # a recorded frame may be resized, a zoom, or a tool's own picture
    look = surface.look_again if recorded else surface.screen
    wanted, compared, difference = list(point.screens), set[tuple[int, int]](), None
    picture = shown if recorded and shown else await look()
    began = news_at = time.monotonic()
    while True:
        for screen in wanted:
            if (pair := (hash(screen), hash(picture))) not in compared:
                compared.add(pair)
                news_at = time.monotonic()
                if not (difference := await asyncio.to_thread(screen_difference, screen, picture)):
                    return screen if recorded or not surface.resized else await surface.look("png")
        most_s = _LONGEST_WATCH_S if patient and recorded else 0
        if time.monotonic() > max(began + _WATCH_S, min(news_at + 2 * _WATCH_S, began + most_s)):
            raise Diverged(difference)
        await asyncio.sleep(_LOOK_EVERY_S)
        if point.screen_now and (now := await point.screen_now()) and now not in wanted:
            wanted.append(now)
        picture = await look()


async def _check_document(parent: Reading, parts: EpisodeParts, reopened: bool) -> None:
    """The grade too, since an edit is judged against its start as each app held it."""
    child = await parts.judge.read(grade_only=True)
    if child.ending:
        raise Diverged(child.warnings[0])
    within_px, within_reward = (_REOPENED_WITHIN_PX, _REOPENED_WITHIN_REWARD) if reopened else (0, 0)
    if difference := await asyncio.to_thread(design_difference, parent.design, child.design, within_px):
        raise Diverged(difference)
    if abs(child.grade.reward - parent.grade.reward) > within_reward:
        raise Diverged(f"its document scores {child.grade.reward}, not {parent.grade.reward}")
