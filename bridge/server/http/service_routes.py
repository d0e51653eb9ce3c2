"""The routes about the service as a whole: its health, apps and tasks."""

from __future__ import annotations

import asyncio
import os
from typing import Any

from prometheus_client import CONTENT_TYPE_LATEST
from starlette.requests import Request
from starlette.responses import Response

from bridge import __version__
from bridge.design.files import json_schema
from bridge.errors import Forbidden
from bridge.protocol import routes
from bridge.protocol import service as replies
from bridge.protocol.options import EpisodeOptions
from bridge.protocol.requests import AppsQuery, CeilingQuery, Drain, TasksQuery, ThumbnailQuery, WarmUp
from bridge.runtime.listing import TaskLister
from bridge.server.access import Caller
from bridge.server.routing import Handlers
from bridge.server.wire import caller_of, json_reply, link_for, node_of, unless
from bridge.surfaces import SURFACES
from bridge.surfaces.pictures import thumbnail_of
from bridge.tasks.selection import Selection

handles = Handlers()


@handles(routes.APPS)
async def apps(request: Request, query: AppsQuery) -> replies.AppList:
    node = node_of(request)
    listed = sorted(await node.pools.all(), key=lambda one: (not one.opened, one.app.name != node.settings.default_app))
    return replies.AppList(apps=[await app.checked_status() if query.check else app.status() for app in listed])


@handles(routes.WARM_UP)
async def warm_up(request: Request, body: WarmUp) -> replies.AppStatus:
    node, app = node_of(request), request.path_params["app"]
    await node.pools.warm_up(app, body.warm)
    await asyncio.shield(node.workers_ready)
    return node.pools[app].status()


@handles(routes.TASKS)
async def tasks(request: Request, query: TasksQuery) -> replies.TaskList:
    node, selection = node_of(request), Selection.of(query.kind, query.difficulty, [query.tags])
    await request.body()  # after which only a hang-up can be received
    listing = TaskLister(node.catalog, node.workers).page(query.split, query.start, query.stop, query.limit, selection)
    page = await unless(listing, request.receive())
    splits = await asyncio.to_thread(node.catalog.splits)
    return replies.TaskList(splits=splits, split=query.split, count=page.count, tasks=page.tasks, next=page.next)


@handles(routes.THUMBNAIL)
async def thumbnail(request: Request, query: ThumbnailQuery) -> Response:
    node = node_of(request)
    task = await TaskLister(node.catalog, node.workers).get(query.task)
    png = await node.workers.run(thumbnail_of, task.edit.start if task.edit else task.design, task.fonts)
    return Response(png, media_type="image/png")


@handles(routes.TOOLS)
async def tools(request: Request) -> replies.ToolList:
    specs = SURFACES[request.path_params["id"]].tools
    return replies.ToolList(tools=[replies.Tool(parameters=spec["inputSchema"], **spec) for spec in specs])


@handles(routes.CEILINGS)
async def ceilings(request: Request, body: CeilingQuery) -> replies.CeilingList:
    shared, found = body.model_dump(exclude={"tasks", "digests"}), []
    for task in body.tasks:
        options = EpisodeOptions(task=task, digest=body.digests.get(task), **shared)
        ceiling = await node_of(request).preparer.ceiling(options)
        found.append(replies.TaskCeiling(app=body.app, task=task, ceiling=ceiling.reward, ceiling_cause=ceiling.cause))
    return replies.CeilingList(ceilings=found)


@handles(routes.STATUS)
async def status(request: Request) -> replies.Status:
    node = node_of(request)
    return replies.Status(
        pid=os.getpid(),
        version=__version__,
        apps=[app.status() for app in node.pools.in_use()],
        episodes=len(node.running),
        announced=node.preparer.announced,
        draining=node.draining,
    )


@handles(routes.DRAIN)
async def drain(request: Request, body: Drain) -> replies.Drained:
    return replies.Drained(episodes=await node_of(request).drain(body.timeout_s))


@handles(routes.CONSOLE_LINK)
async def console_link(request: Request) -> replies.ConsoleLink:
    if caller_of(request).role != "operator":
        raise Forbidden("only the operator's token makes links")
    return replies.ConsoleLink(url=link_for(request, Caller("console")))


@handles(routes.METRICS)
async def metrics(request: Request) -> Response:
    return Response(node_of(request).metrics.text(), media_type=CONTENT_TYPE_LATEST)


@handles(routes.DESIGN_SCHEMA)
async def schema(_: Request) -> dict[str, Any]:
    return json_schema()


@handles(routes.HEALTH)
async def health(request: Request) -> Response:
    draining = node_of(request).draining
    return json_reply(replies.Health(status="draining" if draining else "ok"), 503 if draining else 200)
