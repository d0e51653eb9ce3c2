"""The routes under /api/recordings. Each serves the home's recordings, or those of a rollout's folder."""

from __future__ import annotations

import asyncio
import mimetypes
import re
from functools import lru_cache

from starlette.requests import Request
from starlette.responses import Response

from bridge.actions.marks import marks_of
from bridge.errors import NotFound
from bridge.protocol import routes
from bridge.protocol.recordings import MarkedStep, RecordingList, WholeRecording
from bridge.protocol.requests import RecordingsQuery, RecordingsSource
from bridge.server.routing import Handlers
from bridge.server.wire import json_reply, node_of
from bridge.storage.index import RecordingIndex
from bridge.storage.recording import Recording, recordings_of_rollout
from bridge.surfaces import SURFACES

handles = Handlers()

_index_of = lru_cache(maxsize=16)(RecordingIndex)


async def _recording(request: Request, source: RecordingsSource) -> Recording:
    name = request.path_params["id"]
    if rollout := source.rollout:
        return await asyncio.to_thread(lambda: Recording.named(recordings_of_rollout(rollout), name))
    return await node_of(request).recorder.open(name)


@handles(routes.RECORDINGS)
async def recordings(request: Request, query: RecordingsQuery) -> RecordingList:
    if rollout := query.rollout:
        return await asyncio.to_thread(lambda: _index_of(recordings_of_rollout(rollout)).page(query))
    await (recorder := node_of(request).recorder).flush()
    return await asyncio.to_thread(recorder.index.page, query)


def _whole(found: Recording) -> WholeRecording:
    steps, info = found.steps(), found.head.episode
    on_screen = info.surface in SURFACES.names() and SURFACES[info.surface].needs_app
    marks = marks_of(steps, info) if on_screen else [[]] * len(steps)
    marked = [MarkedStep.of(step, marks=own) for step, own in zip(steps, marks, strict=True)]
    return WholeRecording.of(found.head, steps=marked, interludes=found.interludes(), files=found.names())


@handles(routes.RECORDING)
async def recording(request: Request, source: RecordingsSource) -> Response:
    return json_reply((await asyncio.to_thread(_whole, await _recording(request, source))).model_dump())


@handles(routes.RECORDED_PICTURE)
async def recorded_picture(request: Request, source: RecordingsSource) -> Response:
    found, name, pictures = await _recording(request, source), request.path_params["name"], node_of(request).pictures
    if re.fullmatch("[0-9]{1,6}", name):
        png = await pictures.after_step(found, int(name))
    elif name in ("target", "result"):
        png = await (pictures.target if name == "target" else pictures.result)(found)
    else:
        raise NotFound(f"there is no picture {name!r:.40}; ask for `target`, `result` or a step's number")
    return Response(png, media_type="image/png")


@handles(routes.RECORDED_FILE)
async def recorded_file(request: Request, source: RecordingsSource) -> Response:
    name = request.path_params["file"]
    content = await asyncio.to_thread((await _recording(request, source)).file, name)
    return Response(content, media_type=mimetypes.guess_type(name)[0], headers={"Content-Disposition": "attachment"})
