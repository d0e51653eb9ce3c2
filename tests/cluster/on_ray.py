"""What test_ray.py runs in its namespaces: a head, two workers, and this program in the autoscaler's place."""

import fcntl
import json
import os
import signal
import socket
import struct
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from bridge.client import Client
from bridge.errors import SandboxLost
from bridge.protocol.ids import node_named_in
from tests.cluster.support import nodes_up
from tests.support.service import Service, eventually, run_bridge

SET_FLAGS, UP = 0x8914, 1


def raise_loopback_alone():
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Ray is started only where it can reach nothing"
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SET_FLAGS, struct.pack("16sh14x", b"lo", UP))


def processes_of(worker):
    raylet = psutil.Process(worker.all_processes["raylet"][0].process.pid)
    return [raylet, *raylet.children(recursive=True)]


def signal_all(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def running(word):
    """In this namespace, every process is ours."""
    return [one for one in psutil.process_iter(["cmdline"]) if word in (one.info["cmdline"] or ())]


def worker_of(cluster, episode_id):
    def holds_it(worker):
        return any(Path(os.environ["BRIDGE_HOME"]).glob(f"nodes/*-{worker.node_id[:12]}/recordings/{episode_id}"))

    return eventually(lambda: next(filter(holds_it, cluster.worker_nodes), None))


def expect_lost(episode, since):
    with pytest.raises(SandboxLost):
        episode.submit()
    print(f"lost after {time.monotonic() - since:.1f} s")


def main(scratch):
    raise_loopback_alone()
    import ray
    from ray.cluster_utils import Cluster

    cluster = Cluster(initialize_head=True, head_node_args={"num_cpus": 0, "include_dashboard": False}, connect=True)

    def add_worker():
        cluster.add_node(num_cpus=1, resources={"bridge_node": 1})

    def wanted_machines():
        return sum(
            actor["State"] in ("PENDING_CREATION", "RESTARTING") for actor in ray._private.state.actors().values()
        )

    for _ in range(2):
        add_worker()
    home, words = (
        scratch / "home",
        ["--ray", cluster.address, "--nodes", 2, "--max", 2, "--provider", "local", "--json"],
    )
    up = run_bridge("up", *words, home=home, storage=f"file://{scratch}/shared", node_idle_s=3)
    assert up.returncode == 0, up.stderr
    service = Service(json.loads(up.stdout)["url"], home, None)
    client = Client(service.url, service.token)
    assert [node["pid"] for node in nodes_up(client).values()] == [None, None]
    holders = [*running("bridge.cluster.node"), *running("bridge.cluster.gateway"), *running("Xvfb")]
    assert len(holders) == 5 and not any(os.environ["RAY_AUTH_TOKEN"] in str(one.environ()) for one in holders)

    def start():
        episode = client.episode("inkscape", "postcard")
        episode.expert()
        return episode

    with ThreadPoolExecutor() as threads:
        episodes = sorted(threads.map(lambda _: start(), range(4)), key=lambda one: node_named_in(one.id))
        (ended, killed), (also_ended, frozen) = episodes[:2], episodes[2:]
        assert node_named_in(killed.id) != node_named_in(frozen.id)

        # A queue asks for a machine, whose node takes the episode and leaves when it is idle.
        queued = threads.submit(start)
        eventually(wanted_machines)
        add_worker()
        assert node_named_in(queued.result(120).id) not in map(node_named_in, (killed.id, frozen.id))
    rewards = [one.submit().reward for one in (queued.result(), ended, also_ended)]
    assert min(rewards) > 0.999
    nodes_up(client, without=[node_named_in(queued.result().id)])

    # Ray restarts the killed worker's actor on the machine that has just come free.
    to_freeze = processes_of(worker_of(cluster, frozen.id))
    doomed = worker_of(cluster, killed.id)
    signal_all(processes_of(doomed), signal.SIGKILL)
    since = time.monotonic()
    cluster.remove_node(doomed, allow_graceful=False)
    expect_lost(killed, since)
    nodes_up(client, without=[node_named_in(killed.id)])

    signal_all(to_freeze, signal.SIGSTOP)
    expect_lost(frozen, time.monotonic())
    add_worker()
    nodes_up(client, without=[node_named_in(one.id) for one in (killed, frozen)])
    signal_all(to_freeze, signal.SIGCONT)
    eventually(lambda: len(running("bridge.cluster.node")) == 2)
    for episode in (killed, frozen):
        with pytest.raises(SandboxLost):
            client.attach(episode.id).submit()
    with service.http() as http:
        for episode, reward in zip((ended, also_ended), rewards[1:], strict=True):
            assert client.attach(episode.id).submit().reward == reward
            assert http.get(f"/api/recordings/{episode.id}/native.svg").content.startswith(b"<?xml")
        scored = {one["id"] for one in http.get("/api/recordings").json()["recordings"] if one["reward"] is not None}
    assert scored == {ended.id, also_ended.id, queued.result().id}

    assert run_bridge("down", home=home).returncode == 0
    eventually(lambda: not any(map(running, ("bridge.cluster.node", "Xvfb", "inkscape"))), 30)
    assert os.environ["RAY_AUTH_TOKEN"] not in (home / "service.log").read_text()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    sys.stdout.flush()
    os._exit(0)  # the namespace ends, and Ray with it
