"""Answers framed requests on standard input and output until the host hangs up.

A frame is a 4-byte big-endian length, that many bytes of JSON, then the blobs whose sizes the JSON lists.
"""

from __future__ import annotations

import ctypes
import json
import os
import struct
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from .faults import Fault
from .session import Session

_PR_SET_DUMPABLE = 4


def main() -> None:
    ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0)  # keeps the app's file dialogs out of our /proc entry
    source, sink = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library's stray print must not corrupt the stream
    session, writing = Session(), threading.Lock()

    def answer(request: dict[str, Any], blobs: list[bytes]) -> None:
        reply: dict[str, Any] = {"id": request["id"]}
        try:
            reply["result"], blobs = session.handle(request["op"], request["params"], blobs)
        except Fault as fault:
            reply["error"], blobs = {"kind": fault.kind, "message": str(fault)}, []
        except Exception as error:
            traceback.print_exc()
            reply["error"], blobs = {"kind": "lost", "message": f"{type(error).__name__}: {error}"}, []
        head = json.dumps(reply | {"sizes": [len(blob) for blob in blobs]}).encode()
        with writing:
            sink.write(b"".join([struct.pack(">I", len(head)), head, *blobs]))
            sink.flush()

    # Frames and health checks overtake a long action; everything else keeps its order.
    in_order, at_once = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
    while len(prefix := source.read(4)) == 4:
        request = json.loads(source.read(struct.unpack(">I", prefix)[0]))
        lane = at_once if request["op"] in ("frame", "health") else in_order
        lane.submit(answer, request, [source.read(size) for size in request["sizes"]])
    sys.stderr.flush()
    os._exit(0)  # without waiting for work in progress; the sandbox ends with this process


if __name__ == "__main__":
    main()
