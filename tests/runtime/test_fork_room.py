"""Forks that compete for desktops. The desktops are stand-ins that show one picture."""

import asyncio

import pytest

from bridge.apps.driver import Frame, Native
from bridge.errors import AtCapacity
from bridge.protocol.options import EpisodeOptions
from bridge.runtime.node import Node
from bridge.settings import Settings
from tests.support.designs import CARD

pytestmark = pytest.mark.anyio


async def nothing(*_):
    await asyncio.sleep(0)


class StillDriver:
    version = "1"
    release = check = destroy = nothing

    def __init__(self, app, fonts, screen):
        self.app, self.fonts, self.screen = app, fonts, screen

    async def open(self, start, files):
        self.document = self.app.write(start, self.fonts)
        return Frame(b"still", True)

    async def screenshot(self, kind):
        return b"still"

    async def read(self):
        return Native(self.document)


class StillLauncher:
    place = "here"
    open = close = nothing

    def __init__(self, app, *_):
        self.app = app

    async def start(self, fonts, screen):
        return StillDriver(self.app, fonts, screen)

    def status(self):
        return {}


async def two_parents(node):
    return [await node.create(EpisodeOptions(app="inkscape", design=CARD, record=False)) for _ in range(2)]


def five_desktops(home, monkeypatch, **settings):
    monkeypatch.setattr("bridge.runtime.pools.make_launcher", StillLauncher)
    return Node(Settings.load(home=home, apps=(), provider="local", max=5, **settings))


async def test_two_forks_never_each_hold_a_part_of_the_room(tmp_path, monkeypatch):
    async with five_desktops(tmp_path, monkeypatch) as node:
        parents, take, delays = await two_parents(node), node.preparer.take, iter([0, 0.3, 0.3, 0, 0, 0])

        async def take_out_of_order(*given):
            await asyncio.sleep(next(delays))
            return await take(*given)

        async def fork_and_end(parent):
            children = await node.fork(parent.info.id, 3)
            await asyncio.gather(*(child.give_up() for child in children))
            return len(children)

        for parent in parents:  # so that both forks then reach the pool together
            await parent.parts.judge.read(grade_only=True)
        monkeypatch.setattr(node.preparer, "take", take_out_of_order)
        assert await asyncio.gather(*map(fork_and_end, parents)) == [3, 3]


async def test_a_fork_that_runs_out_of_time_or_is_cancelled_gives_its_desktops_back(tmp_path, monkeypatch):
    async with five_desktops(tmp_path, monkeypatch, lease_timeout_s=1) as node:
        parent, _ = await two_parents(node)
        with pytest.raises(AtCapacity):
            await node.fork(parent.info.id, 4)
        assert node.pools["inkscape"].status().leased == 2

        forking = asyncio.create_task(node.fork(parent.info.id, 4))
        while not node.pools["inkscape"].status().waiting:
            await asyncio.sleep(0.001)
        forking.cancel()
        await asyncio.wait([forking])
        assert (node.pools["inkscape"].status().leased, len(node.running)) == (2, 2)
