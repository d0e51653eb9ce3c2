"""The routes under /api/episodes and /api/recordings."""

from __future__ import annotations

import asyncio
import json
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from bridge.cluster.gateway.gateway import fields_of, gateway_of
from bridge.cluster.gateway.passing import Call
from bridge.cluster.link import NodeLink
from bridge.cluster.messages import Start
from bridge.errors import ServiceUnavailable
from bridge.protocol.episodes import Accepted
from bridge.protocol.ids import node_named_in
from bridge.protocol.requests import Announcement, Repeatable
from bridge.server import wire


def _key(request: Request, fields: dict[str, Any]) -> str | None:
    given = request.headers.get("idempotency-key") or fields.get("idempotency_key")
    return Repeatable.parse({"idempotency_key": given}).idempotency_key


async def create(request: Request) -> Response:
    wire.caller_of(request).must_operate()
    gateway, call = gateway_of(request), await Call.read(request)
    fields = await fields_of(call.body)
    start, prefers = gateway.start_for(fields, _key(request, fields)), gateway.having_announced(fields)
    return await wire.unless(gateway.start(call, start, gateway.settings.lease_timeout_s, prefers), request.receive())


async def announce(request: Request) -> Response:
    wire.caller_of(request).must_operate()
    gateway = gateway_of(request)
    call, accepted = await gateway.with_tasks(await Call.read(request)), list[bool]()
    fields = await wire.decoded_aside(call.body)
    Announcement.parse(fields)
    await gateway.nodes.any()
    if all(load.draining for _, load in gateway.nodes.loads()):
        raise ServiceUnavailable("the service is shutting down")
    used = set[NodeLink]()
    for options in fields["episodes"]:
        reply, app = None, gateway.start_for(options).app
        if link := gateway.placer.best(app):
            link.sent[app] += 1
            used.add(link)
            one = Call(call.method, call.target, call.headers, json.dumps({"episodes": [options]}).encode())
            reply = await gateway.to_node(one, link.member.id)
        if reply and reply.status_code != 200:
            return reply
        accepted += Accepted.model_validate_json(bytes(reply.body)).accepted if reply else [False]
    await asyncio.gather(*(link.settled() for link in used))  # so that the episodes themselves go to the same nodes
    return wire.json_reply(Accepted(accepted=accepted))


async def of_episode(request: Request) -> Response:
    wire.caller_of(request).must_see(episode_id := request.path_params["id"])
    passing = gateway_of(request).to_episode(await Call.read(request), episode_id)
    return await (wire.unless(passing, request.receive()) if request.path_params.get("rest") == "fork" else passing)


async def of_recording(request: Request) -> Response:
    """Only its own node has that of a running episode."""
    return await gateway_of(request).to_any(await Call.read(request), node_named_in(request.path_params["id"]))


async def fork_recording(request: Request) -> Response:
    wire.caller_of(request).must_operate()
    gateway, call, owner = gateway_of(request), await Call.read(request), node_named_in(request.path_params["id"])
    start = Start(key=_key(request, await fields_of(call.body)))
    forking = gateway.start(call, start, gateway.settings.lease_timeout_s, lambda load: load.id == owner)
    return await wire.unless(forking, request.receive())
