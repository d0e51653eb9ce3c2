"""The routes under /api/episodes."""

from __future__ import annotations

import hashlib
import json

from starlette.requests import Request
from starlette.responses import Response

from bridge.design import Design, render
from bridge.design.files import to_document
from bridge.design.fonts import FontSet
from bridge.episodes.episode import ServedEpisode
from bridge.errors import Forbidden, InvalidAction, InvalidInput
from bridge.protocol import episodes as replies
from bridge.protocol import routes
from bridge.protocol.requests import Actions, Announcement, NewEpisode, Submission
from bridge.server import views, wire
from bridge.server.access import Caller
from bridge.server.routing import Handlers
from bridge.server.wire import caller_of, key_of, node_of
from bridge.surfaces.pictures import picture_of

handles = Handlers()


async def _episode(request: Request) -> ServedEpisode:
    return await node_of(request).get(request.path_params["id"])


def _picture_reply(
    request: Request, picture: bytes, media_type: str = "image/png", headers: dict[str, str] | None = None
) -> Response:
    """The body is left out if the caller has it already."""
    tag = f'"{hashlib.sha1(picture, usedforsecurity=False).hexdigest()}"'
    headers = {"ETag": tag, "Cache-Control": "no-store", **(headers or {})}
    if request.headers.get("if-none-match") == tag:
        return Response(status_code=304 if request.method == "GET" else 204, headers=headers)
    return Response(picture, headers=headers, media_type=media_type)


def created(request: Request, episode: ServedEpisode) -> replies.Created:
    return replies.Created.of(
        episode.info,
        token=wire.access_of(request).token(Caller("agent", episode.info.id)),
        watch_url=wire.link_for(request, Caller("watcher", episode.info.id)),
        editor_url=wire.link_for(request, Caller("agent", episode.info.id)),
        screenshot=episode.picture,
    )


@handles(routes.CREATE)
async def create(request: Request, body: NewEpisode) -> replies.Created:
    creating = node_of(request).create(body.options, key=key_of(request, body))
    return created(request, await wire.unless(creating, request.receive()))


@handles(routes.RUNNING)
async def list_running(request: Request) -> replies.RunningEpisodes:
    return replies.RunningEpisodes(episodes=[episode.info for episode in node_of(request).running.values()])


@handles(routes.ANNOUNCE)
async def announce(request: Request, body: Announcement) -> replies.Accepted:
    return replies.Accepted(accepted=[await node_of(request).announce(options) for options in body.episodes])


@handles(routes.DESCRIBE)
async def describe(request: Request) -> replies.Info:
    return views.info_for(caller_of(request), (await _episode(request)).info)


@handles(routes.GIVE_UP)
async def give_up(request: Request) -> replies.GivenUp:
    episode = await _episode(request)
    await episode.give_up()
    return replies.GivenUp.of(episode.info)


@handles(routes.ACT, reads_body=True)
async def act(request: Request) -> replies.Step | Response:
    episode = await _episode(request)
    try:
        body = await wire.body_as(Actions, request)
    except InvalidInput as error:
        if episode.running and not episode.busy:
            await episode.release()
        raise (InvalidAction if type(error) is InvalidInput else type(error))(str(error)) from None
    step = await episode.act(body.actions, body.dialect, key_of(request, body), person=body.person)
    reply = views.step_for(caller_of(request), step, episode.result)
    if request.headers.get("accept") == "image/png" and not (step.done or step.text or step.warnings):
        fields = json.dumps(reply.model_dump(exclude={"screenshot"}))
        return _picture_reply(request, step.screenshot, headers={replies.STEP_HEADER: fields})
    return reply


@handles(routes.SUBMIT)
async def submit(request: Request, body: Submission) -> replies.ResultFields:
    episode, caller = await _episode(request), caller_of(request)
    if body.fidelity is False and not caller.is_operator and episode.running and episode.check_fidelity:
        raise Forbidden("only the operator can turn the fidelity check off")
    return views.result_for(caller, await episode.submit(body.fidelity))


@handles(routes.TAKE_CONTROL)
async def take_control(request: Request) -> replies.Info:
    await (episode := await _episode(request)).take_control()
    return views.info_for(caller_of(request), episode.info)


@handles(routes.SCREEN_PNG)
async def screen_png(request: Request) -> Response:
    return _picture_reply(request, await (await _episode(request)).look("png"))


@handles(routes.SCREEN_JPG)
async def screen_jpg(request: Request) -> Response:
    return _picture_reply(request, await (await _episode(request)).look("jpg"), "image/jpeg")


@handles(routes.REFERENCE)
async def reference(request: Request) -> Response:
    return _picture_reply(request, (await _episode(request)).reference())


@handles(routes.DOCUMENT)
async def document(request: Request) -> replies.LiveDocument:
    reading = await (await _episode(request)).read()
    return replies.LiveDocument(design=to_document(reading.design), warnings=reading.warnings, grade=reading.grade)


def _review_side(design: Design, fonts: FontSet) -> replies.ReviewSide:
    boxes = [render.canvas_ink(element, fonts) for element in design.elements]
    return replies.ReviewSide(picture=picture_of(design, fonts), size=(design.width, design.height), boxes=boxes)


@handles(routes.REVIEW)
async def review(request: Request) -> replies.Review:
    episode, workers = await _episode(request), node_of(request).workers
    reading, task = await episode.read(), episode.parts.judge.target.task
    return replies.Review(
        submitted=await workers.run(_review_side, reading.design, task.fonts),
        target=await workers.run(_review_side, task.design, task.fonts),
        grade=reading.grade,
        warnings=reading.warnings,
    )


@handles(routes.NATIVE)
async def native(request: Request) -> Response:
    episode = await _episode(request)
    content, surface = await episode.native(), episode.parts.surface
    saved_as = f'attachment; filename="{episode.info.id}.{surface.extension}"'
    return Response(content, media_type=surface.media_type, headers={"Content-Disposition": saved_as})


@handles(routes.EXPERT)
async def expert(request: Request) -> replies.TargetWritten:
    written = await (await _episode(request)).write_target()
    return replies.TargetWritten(settled=written.settled, screenshot=written.picture)
