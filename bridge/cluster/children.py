"""Starts the cluster's processes, and is each one's `main`."""

from __future__ import annotations

import asyncio
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from bridge.errors import BridgeError
from bridge.server import logs


def environment(settings: Mapping[str, str], with_ray: bool = False) -> dict[str, str]:
    """Ray's variables may hold its token, which lets anyone run code on the cluster."""
    inherited = {name: value for name, value in os.environ.items() if with_ray or not name.startswith("RAY_")}
    return inherited | dict(settings)


async def spawn(
    module: str, arguments: Sequence[object], env: Mapping[str, str], keep: Sequence[int] = ()
) -> asyncio.subprocess.Process:
    return await asyncio.create_subprocess_exec(
        sys.executable, "-P", "-m", module, *map(str, arguments),
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env, pass_fds=keep, start_new_session=True,
    )  # fmt: skip


async def failure_of(process: asyncio.subprocess.Process, what: str) -> str:
    """Waits for its end."""
    assert process.stdout and process.stdin
    said = await process.stdout.read()
    status = await process.wait()
    process.stdin.close()
    with suppress(ValueError, IndexError):
        return str(json.loads(said.splitlines()[-1]))
    return f"{what} ended with status {status}"


def send(process: asyncio.subprocess.Process, *signals: int) -> None:
    for number in signals:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                os.kill(process.pid, number)


def end_with_parent() -> None:
    def wait() -> None:
        os.read(0, 1)
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()


def run(main: Callable[[], None], **log_fields: object) -> None:
    """An error goes to the parent, as one line of JSON."""
    to_parent = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    logs.configure(**log_fields)
    try:
        main()
    except BridgeError as error:
        print(json.dumps(str(error)), file=to_parent, flush=True)
        sys.exit(2)
