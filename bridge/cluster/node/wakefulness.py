"""Ends a node that the others may have given up, or that they have left behind."""

from __future__ import annotations

import asyncio
import logging
import os
import signal
import time

from bridge.cluster.messages import LOST_AFTER_S

log = logging.getLogger(__name__)

_TICK_S = 0.25
_UNHEARD_S = 30  # long enough for `bridge up` to take it over after a crash


class Wakefulness:
    def __init__(self) -> None:
        self._ticked: float | None = None
        self._unheard_s = 0.0

    def check(self) -> None:
        """Its episodes have been called lost, so it must not go on to score them."""
        if self._ticked and (still_s := time.monotonic() - self._ticked) > LOST_AFTER_S - 1:
            log.error("the node stood still for %.0f s, so it ends", still_s)
            os._exit(1)

    def note_heard(self) -> None:
        self._unheard_s = 0

    async def watch(self) -> None:
        while self._unheard_s < _UNHEARD_S:
            self._tick()
            self._unheard_s += _TICK_S
            await asyncio.sleep(_TICK_S)
        log.warning("no gateway has called for %d s, so the node stops", _UNHEARD_S)
        self._ticked = None
        signal.raise_signal(signal.SIGINT)

    def _tick(self) -> None:
        self.check()
        self._ticked = time.monotonic()
