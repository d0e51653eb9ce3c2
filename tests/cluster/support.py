"""Nodes behind gateways, on stand-in desktops."""

import json
from contextlib import contextmanager

import psutil
from websockets.sync.client import connect

from benchmarks import stand_in
from bridge.protocol.ids import node_named_in
from tests.support.service import eventually, running_service

BOXES = {"width": 400, "height": 300, "elements": [stand_in.box_at(x, 50).model_dump() for x in (50, 150)]}
ON_BOXES = {"design": BOXES, "fidelity": False}


def click(x):
    return {"action": "left_click", "coordinate": [x, 50]}


@contextmanager
def running_cluster(folder, **settings):
    variables = stand_in.variables(folder / "stand-in")
    with running_service(folder / "home", variables, **{"nodes": 2, "apps": "inkscape", **settings}) as service:
        yield service


def nodes_up(client, count=2, without=()):
    def listed():
        nodes = {node["id"]: node for node in client.status()["nodes"] if node["state"] == "up"}
        return len(nodes) == count and not nodes.keys() & set(without) and nodes

    return eventually(listed)


def process_of(client, episode_id):
    (pid,) = [node["pid"] for node in client.status()["nodes"] if node["id"] == node_named_in(episode_id)]
    return psutil.Process(pid)


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@contextmanager
def openenv_socket(service, query=""):
    headers = {"Authorization": f"Bearer {service.token}"}
    with connect(f"ws{service.url[4:]}/ws{query}", additional_headers=headers, proxy=None, max_size=None) as socket:

        def exchange(kind, **data):
            socket.send(json.dumps({"type": kind, "data": data}))
            return json.loads(socket.recv(60))["data"]

        yield exchange
