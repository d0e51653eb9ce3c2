"""Starts the desktop's programs and tells whether any of them is at work."""

from __future__ import annotations

import os
import signal
import subprocess
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from .faults import Lost, NotSetUp, for_message
from .housekeeping import all_processes, own_pids

T = TypeVar("T")

HOME = Path(os.environ.get("HOME", "/home/user"))
ASSETS = HOME / "assets"
RUN = Path("/tmp/.run")
_LOG = RUN / "output.log"
_CPUCLOCK_SCHED = 2


def spawn(
    command: Sequence[str], env: Mapping[str, str] | None = None, keep_fd: int | None = None, stdout: int | None = None
) -> subprocess.Popen[bytes]:
    """Its output goes to the desktop's log, which errors quote."""
    with _LOG.open("ab") as log:
        try:
            return subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=stdout or log,
                stderr=log,
                cwd=ASSETS,
                env={**os.environ, **(env or {})},
                pass_fds=() if keep_fd is None else (keep_fd,),
            )
        except FileNotFoundError:
            raise NotSetUp(f"{command[0]} is not installed") from None


def end_all_but(kept: Collection[int]) -> None:
    """Kills the programs that this process started, and theirs."""
    everyone, parents = all_processes(), {os.getpid()}
    while parents := {one.pid for one in everyone if one.parent in parents and one.pid not in kept}:
        for pid in parents:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)


def end_of_log(most_bytes: int = 2000) -> str:
    with _LOG.open("rb") as log:
        log.seek(max(0, _LOG.stat().st_size - most_bytes))
        return for_message(log.read())


def last_output() -> str:
    lines = [line for line in end_of_log().splitlines() if line.strip()]
    return " | ".join(lines[-5:]) or "(no output)"


def wait_for(condition: Callable[[], T | None], what: str, check: Callable[[], None], timeout_s: float = 90) -> T:
    """Polls until `condition` gives something. `check` raises if waiting has become pointless."""
    deadline = time.monotonic() + timeout_s
    while not (found := condition()):
        check()
        if time.monotonic() > deadline:
            raise Lost(f"waited {timeout_s:g} s for {what}; last output: {last_output()}")
        time.sleep(0.01)
    return found


def cpu_seconds() -> float:
    """CPU time used so far by every thread of the desktop's programs."""
    total = 0.0
    for pid in own_pids():
        with suppress(OSError):
            total += time.clock_gettime(~pid << 3 | _CPUCLOCK_SCHED)
    return total


def threads(pid: int) -> Iterator[list[bytes]]:
    """The fields of each one's `stat`, from its state on."""
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/stat", "rb", buffering=0) as stat:
                if fields := stat.read(1024).rpartition(b") ")[2].split():
                    yield fields


def any_thread_wants_cpu() -> bool:
    """True also for a thread that a busy host keeps waiting, which uses no CPU time."""
    return any(fields[0] in (b"R", b"D") for pid in own_pids() for fields in threads(pid))
