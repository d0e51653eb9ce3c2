"""The shared storage, as a folder and through another of fsspec's file systems."""

import asyncio
import shutil
import time

import pytest

from bridge.cluster import storage
from bridge.errors import InvalidInput, NotFound
from bridge.protocol.options import EpisodeOptions
from bridge.protocol.requests import RecordingsQuery
from bridge.runtime.membership import Membership
from bridge.runtime.node import Node
from bridge.settings import Settings
from bridge.storage.results import ResultStore
from bridge.storage.shared.claims import Claims
from bridge.storage.shared.results import SharedResults
from bridge.storage.shared.store import SharedStore

pytestmark = pytest.mark.anyio

POSTCARD = EpisodeOptions(task="postcard", surface="tools")


def node_on(store, home, name, budget=None):
    settings = Settings.load(home=home / name, apps=(), provider="local", workers=1)
    return Node(settings, member=Membership(name * 8, settings.make_home(), store, budget, lambda: None))


@pytest.mark.parametrize("kind", ["file", "memory"])
async def test_another_node_has_an_ended_episodes_result_and_recording(tmp_path, kind):
    store = SharedStore(f"{kind}://{tmp_path}/shared")
    async with node_on(store, tmp_path, "a") as first:
        ended, running = await first.create(POSTCARD), await first.create(POSTCARD)
        await ended.write_target()
        await ended.act([{"action": "list_elements"}])
        result = await ended.submit()
        assert result.reward == 1 and result.recorded and result.design.assets
        async with node_on(store, tmp_path, "b", budget=1) as second:
            assert await (await second.get(ended.info.id)).submit() == result
            assert [one.id for one in second.recorder.index.page(RecordingsQuery()).recordings] == [ended.info.id]
            (child,) = await second.fork_recording(ended.info.id, None, 1)
            assert (await child.submit()).reward == 1
            with pytest.raises(InvalidInput, match="another node"):
                await second.get(running.info.id)
            for name in ("..", "", "no-such"):
                with pytest.raises(NotFound):
                    await second.recorder.open(name)
            await second.recorder.tidy()
            assert second.recorder.index.page(RecordingsQuery()).count == 0
    results = SharedResults(store)
    await results.forget_before(time.time() - 86_400)
    assert await results.load(ended.info.id)
    await results.forget_before(time.time() + 2 * 86_400)
    assert not await results.load(ended.info.id)


async def test_storage_that_fails_costs_no_reward(tmp_path):
    async with node_on(SharedStore(str(tmp_path / "shared")), tmp_path, "a") as node:
        await (episode := await node.create(POSTCARD)).write_target()
        shutil.rmtree(tmp_path / "shared")
        (tmp_path / "shared").touch()
        result = await episode.submit()
    assert (result.reward, result.stored, result.recorded) == (1, False, False)


async def test_one_of_many_takes_a_claim(tmp_path):
    claims = Claims(SharedStore(str(tmp_path)))
    (holder,) = set(await asyncio.gather(*(claims.take("key \ud800/..", str(node)) for node in range(40))))
    await claims.release("key \ud800/..", "another")
    await claims.remove_old()
    assert await claims.holder("key \ud800/..") == holder


async def test_a_released_homes_results_open_behind_a_gateway(test_data, tmp_path):
    shutil.copy(next((test_data / "released").glob("*/home/results.sqlite")), tmp_path)
    (tmp_path / "cluster").mkdir()
    await storage.share_earlier_results(Settings.load(home=tmp_path))
    earlier, shared = ResultStore(tmp_path / "results.sqlite"), SharedResults(SharedStore(str(tmp_path)))
    found = await earlier.saved_since(0)
    assert found
    for name, _ in found:
        assert await shared.load(name) == await earlier.load(name)
    await earlier.close()


async def test_a_single_service_opens_what_its_homes_nodes_stored(tmp_path):
    async with node_on(SharedStore(str(tmp_path)), tmp_path / "nodes", "a") as node:
        result = await (episode := await node.create(POSTCARD)).submit()
    async with Node(Settings.load(home=tmp_path, apps=(), provider="local")) as single:
        assert (await single.get(episode.info.id)).result == result
        assert (await single.recorder.open(episode.info.id)).head.result["reward"] == 0
