"""OpenEnv's reset, step and state over plain HTTP."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from http.cookies import SimpleCookie

from starlette.requests import Request
from starlette.responses import Response

from bridge.cluster.gateway.gateway import Gateway, fields_of, gateway_of, options_in
from bridge.cluster.gateway.passing import Call
from bridge.cluster.link import ConnectionBroke, NodeLost
from bridge.cluster.messages import EpisodeName, UnnamedEpisodes
from bridge.errors import SandboxLost, ServiceUnavailable
from bridge.protocol import openenv
from bridge.protocol.errors import NODE_LOST
from bridge.protocol.ids import node_named_in
from bridge.server import wire


async def _episode_id(request: Request, name: object) -> str | None:
    if name and isinstance(name, str):
        return await gateway_of(request).meaning_of(name)
    return request.cookies.get(openenv.COOKIE)


async def reset(request: Request) -> Response:
    wire.caller_of(request).must_operate()
    gateway, call = gateway_of(request), await Call.read(request)
    fields = await wire.decoded_aside(call.body)
    name = openenv.ResetRequest.parse(fields).episode_id
    if not (options := options_in(fields)):
        return await gateway.to_any(call)
    earlier = await _episode_id(request, name)
    if earlier and (link := await gateway.nodes.find(node_named_in(earlier))):
        with suppress(NodeLost, ConnectionBroke):
            await link.ask("replaced", EpisodeName(name=earlier))
    reply = await wire.unless(gateway.start(call, options, openenv.QUEUE_TIMEOUT_S), request.receive())
    if name and (cookie := SimpleCookie(reply.headers.get("set-cookie", "")).get(openenv.COOKIE)):
        await gateway.meaning_of(name, new=cookie.value)
    return reply


async def step_or_state(request: Request) -> Response:
    wire.caller_of(request).must_operate()
    gateway, call = gateway_of(request), await Call.read(request)
    given = await fields_of(call.body) if request.method == "POST" else request.query_params
    episode_id = await _episode_id(request, given.get("episode_id"))
    if not (node_id := node_named_in(episode_id) if episode_id else await _node_of_only_episode(gateway)):
        return await gateway.to_any(call)
    if reply := await gateway.to_node(call, node_id):
        return reply
    if episode_id:
        await gateway.mark_lost(episode_id)
    raise SandboxLost(NODE_LOST)


async def _node_of_only_episode(gateway: Gateway) -> str | None:
    links = [link for link in gateway.nodes.links.values() if not link.lost]
    with suppress(ConnectionBroke):
        try:
            answers = await asyncio.gather(*(link.ask("unnamed") for link in links))
        except NodeLost:
            raise SandboxLost("a node died or stopped answering, and the call may have been for its episode") from None
        told = dict(zip(links, map(UnnamedEpisodes.model_validate_json, answers), strict=True))
        openenv.refuse_if_ambiguous(sum(one.awaited for one in told.values()))
        likeliest = max(links, key=lambda link: (told[link].awaited, told[link].latest or 0), default=None)
        return likeliest.member.id if likeliest else None
    raise ServiceUnavailable("not every node could be asked for the episode; pass `episode_id`")
