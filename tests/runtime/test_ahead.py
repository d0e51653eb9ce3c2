"""What is remembered, made ahead of time, or left until after the first reply."""

import asyncio

import pytest

from bridge.episodes.judge import Judge
from bridge.episodes.materials import prepare
from bridge.errors import InvalidInput, ReadFailed, SandboxLost
from bridge.protocol.options import EpisodeOptions
from bridge.runtime.forecast import Forecast
from bridge.runtime.memo import Memo
from bridge.runtime.node import Node
from bridge.settings import Settings
from bridge.tasks.edit import Edit
from bridge.tasks.grading import Target
from bridge.tasks.task import Task
from tests.support.edits import GOAL, INSTRUCTION, START

pytestmark = pytest.mark.anyio


@pytest.mark.parametrize("field", ["index", "seed"])
@pytest.mark.parametrize(
    ("asked", "guessed"),
    [
        ([5, 6, 7], [None, 7, 8]),
        ([0, 0, 1, 1, 2], [None, None, 2, None, 3]),
        ([3, 11, 19, 27], [None, None, 27, 35]),
        ([40, 7, 93, 12], [None] * 4),
    ],
)
def test_only_a_pattern_gets_a_guess(field, asked, guessed):
    forecast, series = Forecast(), [EpisodeOptions(split="s", **{field: number}) for number in asked]
    served, following = zip(*map(forecast.note, series), strict=True)
    assert list(served) == series
    assert [one and getattr(one, field) for one in following] == guessed


def test_a_draw_without_a_seed_is_the_one_that_was_guessed_and_never_the_same():
    forecast = Forecast()
    served, following = zip(*(forecast.note(EpisodeOptions(split="s")) for _ in range(5)), strict=True)
    assert following[0] is None and following[1:-1] == served[2:]
    assert len({one.seed for one in served} | {Forecast().note(EpisodeOptions(split="s"))[0].seed}) == 6


async def test_callers_share_one_run_which_outlives_them_and_a_failure_is_forgotten():
    memo, runs, go = Memo(1), [], asyncio.Event()

    async def work():
        runs.append(len(runs))
        await go.wait()
        if len(runs) == 1:
            raise ReadFailed("once")
        return len(runs)

    leaving, staying = (asyncio.create_task(memo.get("a", work)) for _ in range(2))
    await asyncio.sleep(0)
    leaving.cancel()
    go.set()
    with pytest.raises(ReadFailed):
        await staying
    assert [await memo.get(key, work) for key in "aaba"] == [2, 2, 3, 4]


async def test_the_next_task_of_a_series_needs_no_preparing(tmp_path):
    async with Node(Settings.load(home=tmp_path, provider="local")) as node:
        await node.workers_ready
        run, prepared = node.workers.run, []

        async def noting(job, *arguments):
            result = await run(job, *arguments)
            if job is prepare:
                prepared.append(arguments[0].task.id)
            return result

        node.workers.run, tasks = noting, []
        for index in range(3):
            tasks.append((await node.create(EpisodeOptions(split="samples", index=index, surface="tools"))).info.task)
            async with asyncio.timeout(60):
                while index == 1 and len(prepared) < 3:
                    await asyncio.sleep(0.01)
        assert prepared[:3] == tasks and tasks[2] not in prepared[3:]
        with pytest.raises(InvalidInput, match="reward version"):
            await node.create(EpisodeOptions(split="samples", index=3, surface="tools", reward_version=9))


async def test_a_start_that_cannot_be_fetched_is_a_fault():
    class Broken:
        async def native(self):
            raise ReadFailed("no file")

    task = Task("edit", GOAL, kind="edit", edit=Edit(start=START, instruction=INSTRUCTION))
    judge = Judge(Target.of(task, "reference", 4), Broken(), None)
    await judge.note_start(read_now=False)
    with pytest.raises(SandboxLost, match="no file"):
        await judge.has_start()
