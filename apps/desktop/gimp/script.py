"""The control channel: a Script-Fu loop inside GIMP, on two named pipes."""

from __future__ import annotations

import os
import select
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from .. import processes
from ..faults import Fault, Lost

Argument = int | Path | Sequence[int]

_TIMEOUT_S = 120


def _literal(argument: Argument) -> str:
    """Only numbers and paths of our own making cross, so nothing needs escaping."""
    if isinstance(argument, Path):
        return f'"{argument}"'
    return f"{argument:d}" if isinstance(argument, int) else f"({' '.join(map(_literal, argument))})"


class Script:
    def __init__(self, check: Callable[[], None]) -> None:
        self._check = check
        self._pipes = {name: processes.RUN / f".{name}" for name in ("requests", "replies")}
        for pipe in self._pipes.values():
            os.mkfifo(pipe)
        # Holding both ends means that neither side blocks on opening, or sees an end of file.
        self._requests, self._replies = (os.open(pipe, os.O_RDWR) for pipe in self._pipes.values())

    def options(self, major: int) -> list[str]:
        """For GIMP's command line."""
        names = " ".join(f"(define {name} {_literal(pipe)})" for name, pipe in self._pipes.items())
        loop = _literal(Path(__file__).with_name("serve.scm"))
        program = f"(define gimp-3? {'#t' if major >= 3 else '#f'}) {names} (load {loop})"
        return ["--batch-interpreter=plug-in-script-fu-eval", "--batch", program]

    def call(self, procedure: str, *arguments: Argument) -> str:
        os.write(self._requests, f"({procedure} {' '.join(map(_literal, arguments))})\n".encode())
        reply, deadline = b"", time.monotonic() + _TIMEOUT_S
        while not reply.endswith(b"\n"):
            if select.select([self._replies], [], [], 0.05)[0]:
                reply += os.read(self._replies, 4096)
                continue
            self._check()
            if time.monotonic() > deadline:
                raise Lost(f"GIMP did not answer in {_TIMEOUT_S} s; last output: {processes.last_output()}")
        if reply.startswith(b"(error"):
            raise Fault(f"GIMP could not {procedure}: {reply.decode(errors='replace').strip()}")
        return reply.decode().strip().strip('"')
