"""OpenEnv's task API."""

from __future__ import annotations

import asyncio
from typing import Any

from starlette.requests import Request

from bridge.errors import InvalidInput, NotFound
from bridge.protocol import openenv
from bridge.runtime.listing import TaskLister
from bridge.server.routing import Handlers
from bridge.server.wire import node_of, unless
from bridge.tasks.made import MOST_MADE
from bridge.tasks.selection import Selection

handles = Handlers()


@handles(openenv.ENVIRONMENTS)
async def environments(_: Request) -> list[str]:
    return [openenv.ENVIRONMENT]


@handles(openenv.SPLITS)
async def splits(request: Request) -> list[dict[str, str]]:
    def described(name: str) -> dict[str, str]:
        kind = name.rpartition(":")[2]
        return {"name": name, "type": kind if kind in ("train", "test") else "validation"}

    return list(map(described, await asyncio.to_thread(node_of(request).catalog.splits)))


@handles(openenv.TASKS)
async def task_api(request: Request, query: openenv.TaskQuestion) -> dict[str, Any]:
    node, question = node_of(request), request.path_params["question"]
    lister = TaskLister(node.catalog, node.workers)
    if question not in ("num_tasks", "task", "tasks", "task_range"):
        raise NotFound(f"there is no route {request.url.path!r:.80}")
    count = await lister.count(query.split, Selection())
    if question == "num_tasks":
        return {"num_tasks": count}
    if question == "task":
        if query.index is None or not 0 <= query.index < count:
            raise InvalidInput(f"`index` must be from 0 to {count - 1}, not {query.index}")
        return {"task": (await lister.page(query.split, query.index, None, 1, Selection())).tasks[0]}
    # OpenEnv's clients know of no pages, so a split that fits in one reply is given whole.
    stop = count if query.stop is None and count <= MOST_MADE else query.stop
    page = await unless(lister.page(query.split, query.start or 0, stop, None, Selection()), request.receive())
    tasks = {"tasks": page.tasks, **({} if page.next is None else {"next": page.next})}
    return {**tasks, "env_name": openenv.ENVIRONMENT} if question == "tasks" else tasks
