"""Prometheus metrics."""

from __future__ import annotations

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from bridge.episodes.listener import Listener, NativeFile, StepTaken
from bridge.episodes.result import ScoredResult
from bridge.protocol.episodes import Info
from bridge.runtime.pools import Pools

_SECONDS = (0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 1, 2, 5, 10, 30, 120)


class _PoolCollector(Collector):
    def __init__(self, pools: Pools) -> None:
        self._pools = pools

    def collect(self) -> Iterator[Metric]:
        desktops = GaugeMetricFamily("bridge_desktops", "Desktops by state.", labels=["app", "state"])
        waiting = GaugeMetricFamily("bridge_waiting", "Callers queued for a desktop.", labels=["app"])
        events = CounterMetricFamily("bridge_pool_events", "What the pools did.", labels=["app", "event"])
        for one in self._pools.in_use():
            status = one.status()
            for state in ("ready", "leased", "starting"):
                desktops.add_metric([one.app.name, state], getattr(status, state))
            waiting.add_metric([one.app.name], status.waiting)
            for event, count in one.totals.items():
                events.add_metric([one.app.name, event], count)
        yield from (desktops, waiting, events)


class Metrics:
    def __init__(self, pools: Pools) -> None:
        self._registry = registry = CollectorRegistry()
        registry.register(_PoolCollector(pools))
        ProcessCollector(registry=registry)
        self.ended = Counter("bridge_episodes", "Episodes that have ended.", ["app", "state"], registry=registry)
        self.seconds = Histogram(
            "bridge_seconds",
            "Time of a reset, fork, step or submit.",
            ["app", "call"],
            buckets=_SECONDS,
            registry=registry,
        )
        self.unsettled = Counter(
            "bridge_unsettled_steps", "Steps whose app was not at rest by the deadline.", ["app"], registry=registry
        )

    def text(self) -> bytes:
        return generate_latest(self._registry)


class EpisodeCounter(Listener):
    def __init__(self, metrics: Metrics, info: Info) -> None:
        self._metrics, self._info = metrics, info

    def stepped(self, taken: StepTaken) -> None:
        self._metrics.seconds.labels(self._info.app, "step").observe(taken.took_s)
        self._metrics.unsettled.labels(self._info.app).inc(not taken.step.settled)

    def judged(self, took_s: float) -> None:
        self._metrics.seconds.labels(self._info.app, "submit").observe(took_s)

    async def ended(self, result: ScoredResult | None, native: NativeFile | None) -> None:
        self._metrics.ended.labels(self._info.app, self._info.state).inc()
