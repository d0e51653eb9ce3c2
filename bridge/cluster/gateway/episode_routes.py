"""The routes under /api/episodes and /api/recordings."""

from __future__ import annotations

import json

from starlette.requests import Request
from starlette.responses import Response

from bridge.cluster.gateway.gateway import gateway_of
from bridge.cluster.gateway.passing import Call
from bridge.cluster.messages import Start
from bridge.errors import ServiceUnavailable
from bridge.protocol.episodes import Accepted
from bridge.protocol.forks import RecordingFork
from bridge.protocol.ids import node_named_in
from bridge.protocol.requests import Announcement, NewEpisode
from bridge.server import wire


async def create(request: Request) -> Response:
    wire.caller_of(request).must_operate()
    gateway, call = gateway_of(request), await Call.read(request)
    body = NewEpisode.parse(await wire.decoded_aside(call.body))
    starting = gateway.start(call, body, gateway.settings.lease_timeout_s, wire.key_of(request, body))
    return await wire.unless(starting, request.receive())


async def announce(request: Request) -> Response:
    wire.caller_of(request).must_operate()
    gateway = gateway_of(request)
    call, accepted = await gateway.with_tasks(await Call.read(request)), list[bool]()
    fields = await wire.decoded_aside(call.body)
    announced = Announcement.parse(fields).episodes
    await gateway.nodes.any()
    await gateway.nodes.hear_all()
    if all(load.draining for _, load in gateway.nodes.loads()):
        raise ServiceUnavailable("the service is shutting down")
    for options, as_given in zip(announced, fields["episodes"], strict=True):
        reply, app = None, gateway.start_for(options).app
        if link := gateway.placer.best(app):
            link.sent[app] += 1
            one = Call(call.method, call.target, call.headers, json.dumps({"episodes": [as_given]}).encode())
            reply = await gateway.to_node(one, link.member.id)
        if reply and reply.status_code != 200:
            return reply
        accepted += Accepted.model_validate_json(bytes(reply.body)).accepted if reply else [False]
    await gateway.nodes.hear_all()  # so that the episodes themselves go to the same nodes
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
    start = Start(key=wire.key_of(request, RecordingFork.parse(wire.decoded(call.body))))
    forking = gateway.place(call, start, gateway.settings.lease_timeout_s, lambda load: load.id == owner)
    return await wire.unless(forking, request.receive())
