"""The routes under /api/recordings."""

from __future__ import annotations

import asyncio
import mimetypes
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import Response

from bridge.errors import BridgeError
from bridge.protocol import routes
from bridge.protocol.recordings import RecordingList, RecordingSummary, WholeRecording
from bridge.protocol.requests import RecordingsQuery
from bridge.server.routing import Handlers
from bridge.server.wire import json_reply, node_of
from bridge.storage.recording import Recording, folders

handles = Handlers()


@handles(routes.RECORDINGS)
async def recordings(request: Request, query: RecordingsQuery) -> RecordingList:
    recorder = node_of(request).recorder

    def newest_first() -> RecordingList:
        found = []
        for folder in list(folders(recorder.root))[: -query.limit - 1 : -1]:
            with suppress(BridgeError):  # it was removed meanwhile, or another release wrote it
                head = Recording.open(folder).head
                found.append(RecordingSummary.of(head.episode, reward=(head.result or {}).get("reward")))
        return RecordingList(recordings=found)

    await recorder.flush()
    return await asyncio.to_thread(newest_first)


async def _recording(request: Request) -> Recording:
    return await node_of(request).recorder.open(request.path_params["id"])


@handles(routes.RECORDING)
async def recording(request: Request) -> Response:
    found = await _recording(request)
    return json_reply(WholeRecording.of(found.head, steps=await asyncio.to_thread(found.steps)).model_dump())


@handles(routes.RECORDED_FILE)
async def recorded_file(request: Request) -> Response:
    name = request.path_params["file"]
    content = await asyncio.to_thread((await _recording(request)).file, name)
    return Response(content, media_type=mimetypes.guess_type(name)[0], headers={"Content-Disposition": "attachment"})
