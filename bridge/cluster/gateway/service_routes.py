"""The routes about the service as a whole, which ask every node and add up the answers."""

from __future__ import annotations

import asyncio
import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any, Literal

from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.parser import text_string_to_metric_families
from starlette.requests import Request
from starlette.responses import Response

from bridge import __version__
from bridge.cluster import members
from bridge.cluster.gateway.gateway import gateway_of
from bridge.cluster.gateway.passing import Call
from bridge.cluster.link import ConnectionBroke, NodeLink, NodeLost
from bridge.errors import ServiceUnavailable
from bridge.protocol import openenv
from bridge.protocol import service as replies
from bridge.protocol.errors import ErrorReply
from bridge.protocol.service import AppStatus, NodeStatus, Status
from bridge.server import wire

_SUMMED = ("ready", "leased", "starting", "waiting", "warm", "max")


async def _ask_all(request: Request, needs_one: bool = True) -> dict[str, bytes]:
    """By node. One that falls silent is left out, and one that refuses the call refuses it for all."""
    wire.caller_of(request).must_operate()
    gateway, call, answers = gateway_of(request), await Call.read(request), dict[str, Response]()

    async def ask(link: NodeLink) -> None:
        with suppress(NodeLost, ConnectionBroke):
            asking = asyncio.ensure_future(call.send_to(link))
            try:
                while not (await asyncio.wait([asking], timeout=0.5))[0]:
                    if link.silent and request.method == "GET":
                        return
                answers[link.member.id] = asking.result()
            finally:
                asking.cancel()

    if needs_one:
        await gateway.nodes.any()
    await asyncio.gather(*map(ask, await gateway.nodes.answering()))
    if refusal := next((reply for reply in answers.values() if reply.status_code != 200), None):
        raise ErrorReply.model_validate_json(bytes(refusal.body)).error.as_exception()
    if needs_one and not answers:
        raise ServiceUnavailable("no node answered")
    return {name: bytes(answers[name].body) for name in sorted(answers)}


def _queued(request: Request) -> Counter[str]:
    """At this home's gateways."""
    gateway = gateway_of(request)
    others = (note.waiting for note in members.gateway_notes(gateway.settings.home) if note.pid != os.getpid())
    return sum(map(Counter, others), Counter(gateway.placer.waiting))


def _added_up(request: Request, statuses: Iterable[AppStatus]) -> list[AppStatus]:
    by_app, queued = defaultdict[str, list[AppStatus]](list), _queued(request)
    for one in statuses:
        by_app[one.app].append(one)

    def added(own: list[AppStatus]) -> AppStatus:
        sums: dict[str, Any] = {name: sum(getattr(one, name) for one in own) for name in _SUMMED}
        sums["waiting"] += queued[own[0].app]
        worst = next((one for one in own if one.error), own[0])
        return worst.model_copy(update=sums)

    return list(map(added, by_app.values()))


def _state_of(link: NodeLink) -> Literal["starting", "up", "draining", "silent"]:
    if link.lost or link.silent:
        return "silent"
    return "draining" if link.load and link.load.draining else "up" if link.load and link.load.warm else "starting"


async def status(request: Request) -> Response:
    gateway = gateway_of(request)
    told = {name: Status.model_validate_json(body) for name, body in (await _ask_all(request, False)).items()}
    nodes = [
        NodeStatus(
            id=name,
            pid=link.member.pid,
            state=_state_of(link),
            episodes=told[name].episodes if name in told else 0,
            apps=told[name].apps if name in told else [],
        )
        for name, link in gateway.nodes.links.items()
        if not link.lost
    ]
    whole = Status(
        pid=os.getppid(),
        version=__version__,
        apps=_added_up(request, (app for one in told.values() for app in one.apps)),
        episodes=sum(one.episodes for one in told.values()),
        announced={state: sum(one.announced[state] for one in told.values()) for state in ("ready", "starting")},
        draining=bool(told) and all(one.draining for one in told.values()),
        nodes=nodes,
        gateways=[replies.GatewayStatus(pid=note.pid) for note in members.gateway_notes(gateway.settings.home)],
    )
    return wire.json_reply(whole)


async def apps(request: Request) -> Response:
    lists = map(replies.AppList.model_validate_json, (await _ask_all(request)).values())
    return wire.json_reply(replies.AppList(apps=_added_up(request, (app for one in lists for app in one.apps))))


async def warm_up(request: Request) -> Response:
    return wire.json_reply(
        _added_up(request, map(AppStatus.model_validate_json, (await _ask_all(request)).values()))[0]
    )


async def running(request: Request) -> Response:
    episodes = [one for body in (await _ask_all(request, False)).values() for one in json.loads(body)["episodes"]]
    return wire.json_reply({"episodes": sorted(episodes, key=lambda one: one["started"])})


async def drain(request: Request) -> Response:
    left = sum(replies.Drained.model_validate_json(body).episodes for body in (await _ask_all(request, False)).values())
    await gateway_of(request).nodes.hear_all()
    return wire.json_reply(replies.Drained(episodes=left))


class _Families:
    def __init__(self, families: Iterable[Metric]) -> None:
        self._families = families

    def collect(self) -> Iterable[Metric]:
        return self._families


def _merged(texts: dict[str, bytes], own: list[Metric]) -> bytes:
    families: dict[str, Metric] = {}
    for node, text in texts.items():
        for family in text_string_to_metric_families(text.decode()):
            samples, family.samples = family.samples, []
            labelled = (one._replace(labels={**one.labels, "node": node}) for one in samples)
            families.setdefault(family.name, family).samples.extend(labelled)
    for family in own:
        if families.setdefault(family.name, family) is not family:
            families[family.name].samples += family.samples
    return generate_latest(_Families(families.values()))


async def metrics(request: Request) -> Response:
    texts = await _ask_all(request, False)
    nodes = GaugeMetricFamily("bridge_nodes", "Nodes by state.", labels=["state"])
    states = Counter[str](map(_state_of, gateway_of(request).nodes.links.values()))
    for state in ("starting", "up", "draining", "silent"):
        nodes.add_metric([state], states[state])
    waiting = GaugeMetricFamily("bridge_waiting", "Callers queued for a desktop.", labels=["app", "node"])
    for app, count in _queued(request).items():
        waiting.add_metric([app, "gateway"], count)
    return Response(await asyncio.to_thread(_merged, texts, [nodes, waiting]), media_type=CONTENT_TYPE_LATEST)


async def _health(request: Request) -> Literal["ok", "draining", "no nodes"]:
    states = set(map(_state_of, await gateway_of(request).nodes.answering()))
    return "ok" if states - {"draining"} else "draining" if states else "no nodes"


async def health(request: Request) -> Response:
    found = await _health(request)
    return wire.json_reply(replies.Health(status=found), 200 if found == "ok" else 503)


async def openenv_health(request: Request) -> Response:
    well = await _health(request) == "ok"
    return wire.json_reply(openenv.EnvironmentHealth(status="healthy" if well else "unhealthy"), 200 if well else 503)
