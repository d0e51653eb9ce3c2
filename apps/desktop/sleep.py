"""Tells from `/proc` how long the desktop's programs will sleep if nothing wakes them."""

from __future__ import annotations

import math
import os
import struct
import time
from pathlib import Path
from typing import NamedTuple

from . import glib, processes
from .housekeeping import own_pids

# The calls that threads wait in, by their numbers on x86_64 and on aarch64.
_NUMBERS = {
    "poll": (7, None), "ppoll": (271, 73), "pselect6": (270, 72), "epoll_wait": (232, None), "epoll_pwait": (281, 22),
    "futex": (202, 98), "read": (0, 63), "recvfrom": (45, 207), "recvmsg": (47, 212), "accept": (43, 202),
    "accept4": (288, 242), "wait4": (61, 260),
}  # fmt: skip
_COLUMN = {"x86_64": 0, "aarch64": 1}.get(os.uname().machine)
_NAMES = {} if _COLUMN is None else {str(numbers[_COLUMN]): name for name, numbers in _NUMBERS.items()}
# Which argument is the timeout. The other calls have none.
_MILLISECONDS = {"poll": 2, "epoll_wait": 3, "epoll_pwait": 3}
_TIMESPEC = {"ppoll": 2, "pselect6": 4, "futex": 3}
_POLLS = ("poll", "ppoll")
_FUTEX_COMMAND, _FUTEX_WAIT, _FUTEX_CLOCK_REALTIME = 0x7F, 0, 0x100


class _Call(NamedTuple):
    name: str  # or "running", or "" for a call that is not known here
    arguments: list[int]


def _call(pid: int, thread: int) -> _Call:
    descriptor = os.open(f"/proc/{pid}/task/{thread}/syscall", os.O_RDONLY)
    try:
        number, *arguments = os.read(descriptor, 256).decode().split()
    finally:
        os.close(descriptor)
    return _Call(number if number == "running" else _NAMES.get(number, ""), [int(word, 16) for word in arguments])


def _timeout_s(pid: int, call: _Call) -> float:
    name, arguments = call
    if name in _MILLISECONDS:
        return arguments[_MILLISECONDS[name]] % 2**32 / 1000  # "never" is -1, and so very long
    if name not in _TIMESPEC or not (address := arguments[_TIMESPEC[name]]):
        return math.inf
    with open(f"/proc/{pid}/mem", "rb", buffering=0) as memory:
        seconds, nanoseconds = struct.unpack("qq", os.pread(memory.fileno(), 16, address).ljust(16, b"\0"))
    timeout_s = float(seconds + nanoseconds / 1e9)
    if name == "futex" and arguments[1] & _FUTEX_COMMAND != _FUTEX_WAIT:  # its other waits have a deadline
        return max(0, timeout_s - (time.time() if arguments[1] & _FUTEX_CLOCK_REALTIME else time.monotonic()))
    return timeout_s


def nearest_timer_s() -> float | None:
    """The shortest timeout that a main loop is sleeping with. None where the kernel does not show it."""
    timeouts_s = []
    for pid in own_pids():
        try:
            call = _call(pid, pid)
            if call.name == "running":
                return 0
            if call.name in _POLLS:
                timeouts_s.append(_timeout_s(pid, call))
        except OSError:  # it has just ended, or it is hidden from us
            return None
    return min(timeouts_s, default=None)


def _is_interruptible(pid: int, thread: int) -> bool:
    return Path(f"/proc/{pid}/task/{thread}/stat").read_bytes().rpartition(b") ")[2].startswith(b"S")


def _thread_sleeps_s(pid: int, thread: int, tick_s: float) -> float:
    call = _call(pid, thread)
    if call.name == "running":
        return 0
    if not call.name or (call.name == "read" and not _is_interruptible(pid, thread)):  # it may wait for the disk
        return 0
    timeout_s = _timeout_s(pid, call)
    if thread == pid and call.name in _POLLS and 0 < timeout_s <= tick_s:
        behind_s = glib.timer_behind_tick_s(pid, call.arguments[0], tick_s)
        return timeout_s if behind_s is None else behind_s
    return timeout_s


def all_sleep_s(tick_s: float = 0) -> float | None:
    """The shortest timeout of any thread, or 0 unless all plainly sleep. None where the kernel does not show it.

    A main loop's timer that repeats every `tick_s` does not count.
    """
    pids = own_pids()[::-1]  # the app is the newest, and the likeliest to be awake
    try:
        if any(_call(pid, pid).name == "running" for pid in pids):
            return 0
        cpu, shortest_s = processes.cpu_seconds(), math.inf
        for pid in own_pids():
            for thread in map(int, os.listdir(f"/proc/{pid}/task")):
                shortest_s = min(shortest_s, _thread_sleeps_s(pid, thread, tick_s))
    except OSError:  # one has just ended, or they are hidden from us
        return None
    # A thread that ran while we looked may have woken one that we had passed.
    return shortest_s if processes.cpu_seconds() == cpu else 0
