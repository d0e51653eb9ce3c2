"""Reads the timers of a GLib main loop from its process's memory. The kernel shows only the nearest one."""

from __future__ import annotations

import os
import re
import struct
import time
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

# The library's variables, and the mapping after them, which has those that start as zero.
_VARIABLES = re.compile(rb"^(\w+)-(\w+) rw-p .*/libglib-2\.0\.so.*\n(?:\2-(\w+) rw-p \S+ \S+ 0 *\n)?", re.M)
_MOST_VARIABLE_BYTES = 1 << 14
_MOST_SOURCES = 200
# As in GLib 2.74 on 64 bits. With another layout no source names its context, and the reading is refused.
_CONTEXT = struct.Struct("24Q")
_SOURCE_LISTS = struct.Struct("80xQ")
_LINK = struct.Struct("QQ")  # its data, and the next
_POINTER = struct.Struct("Q")
_SOURCE = struct.Struct("32xQ32xQ8xQI")  # its context, the next, its private part, and a timer's interval in ms
_READY_TIME = struct.Struct("16xq")  # in microseconds, or -1


def _read(memory: int, layout: struct.Struct, address: int) -> tuple[int, ...]:
    return layout.unpack(os.pread(memory, layout.size, address))


@lru_cache(maxsize=16)
def _context(pid: int, polled: int) -> int | None:
    """The main context is the variable of the library that holds the array which is being polled."""
    if not (found := _VARIABLES.search(Path(f"/proc/{pid}/maps").read_bytes())):
        return None
    start, end = int(found[1], 16), int(found[3] or found[2], 16)
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as file:
        variables = os.pread(file.fileno(), min(end - start, _MOST_VARIABLE_BYTES), start)
        for address in set(memoryview(variables).cast("Q")):
            with suppress(OSError, OverflowError, struct.error):  # most are not pointers
                if polled in _read(file.fileno(), _CONTEXT, address):
                    return address
    return None


def _timers(memory: int, context: int) -> list[tuple[int, float]]:
    """The interval of each in ms, and when it is due. Empty if the memory is not as expected."""
    timers: list[tuple[int, float]] = []
    source, (link,) = 0, _read(memory, _SOURCE_LISTS, context)
    for _ in range(_MOST_SOURCES):
        if not source:
            if not link:
                return timers
            of_one_priority, link = _read(memory, _LINK, link)
            (source,) = _read(memory, _POINTER, of_one_priority)
        owner, source, private, interval_ms = _read(memory, _SOURCE, source)
        if owner != context:
            break
        if (ready_us := _read(memory, _READY_TIME, private)[0]) >= 0:
            timers.append((interval_ms, ready_us / 1e6))
    return []


def timer_behind_tick_s(pid: int, polled: int, tick_s: float) -> float | None:
    """The time to the nearest timer but the one that repeats every `tick_s`. None if that cannot be told.

    `polled` is the first argument of the `poll` that the process sleeps in.
    """
    with suppress(OSError, OverflowError, struct.error), open(f"/proc/{pid}/mem", "rb", buffering=0) as file:
        timers = _timers(file.fileno(), context) if (context := _context(pid, polled)) else []
        others = [due for interval_ms, due in timers if interval_ms != round(tick_s * 1000)]
        if len(others) == len(timers) - 1:
            return max(0, min(others, default=float("inf")) - time.monotonic())
    return None
