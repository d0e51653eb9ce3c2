"""Asks Ray for nodes, and copies Ray's list of them to the file that the gateways read.

Each node is a detached actor with a numbered name. Ray's list of names is the membership, so launchers on several
machines agree without knowing of each other.
"""

from __future__ import annotations

import itertools
import logging
import math
import os
import signal
import time
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import ray
from ray.exceptions import ActorDiedError, RayError

from bridge.cluster import children, members
from bridge.cluster.members import Members
from bridge.cluster.messages import secret_for
from bridge.cluster.ray.actor import NodeActor, Report
from bridge.errors import SetupError
from bridge.settings import Settings

log = logging.getLogger(__name__)

RESOURCE = "bridge_node"
_ROUND_S = 0.5
_QUEUE_STANDS_S = 2  # a shorter queue is gone before a machine could come
_SILENT_S = 20
_FIRST_MACHINE_S = 600


@dataclass
class _Slot:
    actor: Any
    avoids: frozenset[str] | None = None  # machines; None if another launcher asked for it
    asking: Any = None
    report: Report | None = None
    heard: float = field(default_factory=time.monotonic)

    @property
    def silent_s(self) -> float:
        return time.monotonic() - self.heard


class Launcher:
    def __init__(self, settings: Settings, service: str) -> None:
        self._settings, self._service = settings, service
        self._slots: dict[int, _Slot] = {}
        self._seen = self._machines()
        self._least = settings.nodes or max(1, len(self._seen))
        self._shunned: dict[str, float] = {}  # machines whose actor fell silent, each with until when
        self._began = self._no_queue_at = self._queue_at = time.monotonic()
        known = members.read(members.members_file(settings.home), Members)
        self._rounds = itertools.count(known.round or 0 if known else 0)

    def run(self) -> None:
        self._find()
        self._hear(10 * _ROUND_S)  # a node that runs must not be missing from the first list
        while True:
            began = time.monotonic()
            self._find()
            self._drop_useless()
            self._ask_for_more()
            self._hear(_ROUND_S)
            self._write()
            time.sleep(max(0, began + _ROUND_S - time.monotonic()))

    @staticmethod
    def _declared() -> bool:
        return RESOURCE in ray.cluster_resources()

    def _machines(self) -> set[str]:
        wanted = RESOURCE if self._declared() else "CPU"
        return {one["NodeID"] for one in ray.nodes() if one["Alive"] and one["Resources"].get(wanted, 0) >= 1}  # type: ignore[no-untyped-call]

    def _find(self) -> None:
        listed = {int(name) for name in ray.util.list_named_actors()}
        self._slots = {number: slot for number, slot in self._slots.items() if number in listed}
        for number in listed - self._slots.keys():
            with suppress(ValueError):  # it has just left
                self._slots[number] = _Slot(ray.get_actor(str(number)))

    def _hear(self, wait_s: float) -> None:
        for slot in self._slots.values():
            slot.asking = slot.asking or slot.actor.report.remote()
        asked = [slot.asking for slot in self._slots.values()]
        answered = set(ray.wait(asked, num_returns=len(asked), timeout=wait_s)[0]) if asked else set()
        for number, slot in list(self._slots.items()):
            if slot.asking in answered:
                try:
                    slot.report, slot.heard = ray.get(slot.asking), time.monotonic()
                except ActorDiedError as error:
                    if error.actor_init_failed:
                        cause = str(error).strip().splitlines()[-1]
                        raise SetupError(f"Ray could not start a node, which needs bridge there too: {cause}") from None
                    del self._slots[number]
                except RayError:  # Ray is restarting it; the gateways find out for themselves whether its node lives
                    pass
                slot.asking = None

    def _to_avoid(self) -> frozenset[str]:
        """Where the resource does not keep a second node off a machine."""
        reports, declared = [slot.report for slot in self._slots.values() if slot.report], self._declared()
        self._shunned = {name: until for name, until in self._shunned.items() if until > time.monotonic()}
        return frozenset({one.machine for one in reports if not (declared and one.holds_resource)} | set(self._shunned))

    def _drop_useless(self) -> None:
        no_queue = time.monotonic() - self._queue_at > _SILENT_S
        for number, slot in list(self._slots.items()):
            waits = not slot.report and slot.avoids is not None and slot.silent_s > _SILENT_S
            outdated = waits and (slot.avoids != self._to_avoid() or (number >= self._least and no_queue))
            if silent := slot.report and slot.silent_s > _SILENT_S:
                self._shunned[slot.report.machine] = time.monotonic() + 3 * _SILENT_S
            if outdated or silent or (slot.report and slot.report.is_second):
                ray.kill(slot.actor, no_restart=True)
                del self._slots[number]

    def _ask_for_more(self) -> None:
        """An actor that no machine has room for is what makes Ray's autoscaler add one."""
        for number in set(range(self._least)) - self._slots.keys():
            self._ask_for(number)
        reports, now = [slot.report for slot in self._slots.values() if slot.report], time.monotonic()
        queued = sum(sum(note.waiting.values()) for note in members.gateway_notes(self._settings.home))
        queued += sum(report.waiting for report in reports)
        self._no_queue_at, self._queue_at = (self._no_queue_at, now) if queued else (now, self._queue_at)
        wanted = math.ceil(queued / self._settings.max) if now - self._no_queue_at > _QUEUE_STANDS_S else 0
        if not self._settings.nodes:
            joined = self._machines() - self._seen - {report.machine for report in reports}
            self._seen, wanted = self._machines(), max(wanted, len(joined))
        coming = len(self._slots) - sum(report.warm for report in reports)
        free = (number for number in itertools.count(self._least) if number not in self._slots)
        for number in itertools.islice(free, max(0, wanted - coming)):
            log.info("asking Ray for another node", extra={"queued": queued})
            self._ask_for(number)

    def _ask_for(self, number: int) -> None:
        declared, avoids = self._declared(), self._to_avoid()
        variables = {name: value for name, value in os.environ.items() if name.startswith("BRIDGE_")}
        variables.pop("BRIDGE_HOME", None)
        actor = ray.remote(NodeActor).options(
            name=str(number), get_if_exists=True, lifetime="detached", max_restarts=-1, max_task_retries=0,
            num_cpus=0 if declared else 1, resources={RESOURCE: 1} if declared else None, scheduling_strategy="SPREAD",
            label_selector={"ray.io/node-id": f"!in({','.join(sorted(avoids))})"} if avoids else None,
        )  # fmt: skip
        spare = max(0, number + 1 - self._least)
        self._slots[number] = _Slot(actor.remote(variables, self._service, spare, declared), avoids)

    def _write(self) -> None:
        reports = [slot.report for slot in self._slots.values() if slot.report and not slot.report.is_second]
        warm, waited_s = sum(report.warm for report in reports), time.monotonic() - self._began
        error = next(filter(None, (report.error for report in reports)), None)
        if not reports and waited_s > _FIRST_MACHINE_S:
            error = f"Ray has no machine with a free {RESOURCE if self._declared() else 'CPU'} for a node"
        now = Members(
            nodes=[report.member for report in reports if report.member],
            ready=warm >= self._least or (0 < warm == len(reports) and waited_s > _SILENT_S),
            warm=warm,
            error=error,
            round=next(self._rounds),
        )
        members.write(members.members_file(self._settings.home), now)

    def stop_nodes(self) -> None:
        self._find()
        if stopping := [slot.actor.stop.remote() for slot in self._slots.values() if slot.report]:
            ray.wait(stopping, num_returns=len(stopping), timeout=_SILENT_S)
        for slot in self._slots.values():
            ray.kill(slot.actor, no_restart=True)


def _main() -> None:
    settings = Settings.load()
    service = secret_for("ray", settings)[:12]
    try:
        ray.init(settings.ray, namespace=f"bridge-{service}", log_to_driver=False, logging_level=logging.ERROR)
    except Exception as error:
        cause = f"{type(error).__name__}; if the cluster has a token, set RAY_AUTH_TOKEN or RAY_AUTH_TOKEN_PATH"
        raise SetupError(f"cannot connect to Ray at {settings.ray} ({cause})") from None
    launcher = Launcher(settings, service)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        launcher.run()
    except KeyboardInterrupt:
        launcher.stop_nodes()


if __name__ == "__main__":
    children.end_with_parent()
    children.run(_main)
