"""python -m bridge.cluster.node HOST [--end-with-parent]"""

from __future__ import annotations

import asyncio
import sys
from functools import partial

from bridge.cluster import children, storage
from bridge.cluster.messages import settings_digest
from bridge.cluster.node.gate import Gate
from bridge.cluster.node.wakefulness import Wakefulness
from bridge.protocol.ids import new_node_id
from bridge.runtime.membership import Membership
from bridge.server import run
from bridge.settings import Settings


async def _serve(node_id: str, host: str) -> None:
    given = Settings.load()
    # The gateway sees to origins.
    settings = given.model_copy(update={"host": host, "port": 0, "allowed_origins": ()})
    store, awake, warm = storage.open_on_node(settings), Wakefulness(), asyncio.Event()
    member = Membership(node_id, settings.make_home(), store, settings.recordings_bytes, awake.check)
    gate = partial(Gate.around, member=member, awake=awake, warm=warm, digest=settings_digest(given))
    await run.serve(settings, lambda *_: warm.set(), member=member, wrap=gate)


if __name__ == "__main__":
    if "--end-with-parent" in sys.argv:
        children.end_with_parent()
    own_id = new_node_id()
    children.run(lambda: asyncio.run(_serve(own_id, sys.argv[1])), node=own_id)
