"""The built-in editor as a service's app: its options, its isolation, and what happens when a part of it dies."""

import asyncio
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from bridge import chromium as programs
from bridge.actions import parse_batch
from bridge.actions.types import Screen
from bridge.apps import get_app
from bridge.apps.editor.appearance import SKINS, arranged, choose, layout_of
from bridge.apps.editor.launcher import EditorLauncher
from bridge.apps.editor.tab import Tab
from bridge.design import Text, fidelity
from bridge.design.files import read_json
from bridge.design.fonts import default_fonts
from bridge.errors import InvalidInput, SandboxLost
from bridge.protocol.options import EpisodeOptions
from bridge.runtime.node import Node
from bridge.settings import Settings
from bridge.storage.recording import Recording
from bridge.tasks import get_task
from bridge.tasks.random_designs import random_design
from bridge.testing.apps import differs
from tests.support.console import chromium, console_page, drag, part, press
from tests.support.needs import require_program
from tests.support.service import eventually, running_service

pytestmark = pytest.mark.usefixtures("editors")  # which needs Chromium

SCREEN = Screen(1280, 800)
DRAW = [
    {"action": "key", "text": "r"},
    {"action": "left_click_drag", "start_coordinate": [400, 300], "coordinate": [600, 450]},
]
# While the next frame loads, the picture has no size of its own.
LOSES_ITS_SIZE = """(screen) => addEventListener("mousedown", () => {
  Object.defineProperty(screen, "naturalWidth", { value: 0, configurable: true });
  setTimeout(() => delete screen.naturalWidth);
}, true)"""


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    """Its own, so that no browser stays behind in the one that other tests share."""
    with running_service(tmp_path_factory.mktemp("home")) as started:
        yield started


@pytest.fixture(scope="module")
def client(service):
    with service.client() as connected:
        yield connected


def appearance(task="postcard", **options):
    return choose(EpisodeOptions(task=task, **options), task)


def test_seeds_spread_over_every_appearance_and_vary_the_panels():
    drawn = [appearance(seed=seed) for seed in range(720)]
    counts = Counter((one.skin, one.theme, one.file_dialog) for one in drawn)
    assert len(counts) == 36 and min(counts.values()) >= 8
    for skin in SKINS:
        docks = [arranged(one)["docks"] for one in drawn if one.skin == skin]
        assert len({json.dumps(one) for one in docks}) >= 20
        sections = {tuple(sorted(s for dock in one for tab in dock["tabs"] for s in tab["sections"])) for one in docks}
        assert len(sections) == 1


def test_what_is_named_outranks_the_seed():
    picked = appearance(seed=3)
    named = appearance(seed=3, skin="vector", theme="dark")
    assert named == picked.model_copy(update={"skin": "vector", "theme": "dark"})
    assert arranged(appearance(skin="canva"))["docks"] == layout_of("canva")["docks"]
    assert {appearance(f"task-{number}").skin for number in range(60)} == set(SKINS)


def test_a_real_app_refuses_an_appearance_and_names_the_cause(client):
    with pytest.raises(InvalidInput, match=r"`theme` is an option of the app `editor`; Inkscape"):
        client.episode("inkscape", "postcard", theme="dark")
    with pytest.raises(InvalidInput, match=r"skin.*'figma'"):
        client.episode("editor", "postcard", skin="crayon")


def test_a_skin_chooses_the_editor_in_openenv(service):
    screens = set()
    with service.http() as http:
        for skin in SKINS:
            options = {"task_id": "postcard", "skin": skin, "theme": "dark", "file_dialog": "mac", "episode_id": "x"}
            seen = http.post("/reset", json=options).json()["observation"]
            wanted = {"skin": skin, "theme": "dark", "file_dialog": "mac", "arrangement": 0}
            assert (seen["app"], seen["metadata"]["appearance"]) == ("editor", wanted)
            screens.add(seen["result"]["content"][-1]["data"])
        http.delete(f"/api/episodes/{seen['metadata']['episode_id']}")
    assert len(screens) == 6


@pytest.mark.parametrize(
    ("dialect", "actions"),
    [
        ("anthropic", DRAW),
        (
            "openai",
            [
                {"type": "keypress", "keys": ["r"]},
                {"type": "drag", "path": [{"x": 400, "y": 300}, {"x": 600, "y": 450}]},
            ],
        ),
        ("pyautogui", ["pyautogui.press('r'); pyautogui.moveTo(400, 300); pyautogui.dragTo(600, 450)"]),
        ("ui-tars", ["hotkey(key='r')", "drag(start_box='(400,300)', end_box='(600,450)')"]),
    ],
)
def test_dialects_draw_the_same(client, dialect, actions):
    with client.episode(task="postcard", skin="figma") as episode:
        episode.act(*actions, dialect=dialect)
        (shape,) = episode.document().elements
    assert (shape.width, shape.height) == pytest.approx((200 / 0.75, 150 / 0.75), abs=1)  # the page is shown at 75%


@pytest.mark.parametrize("options", [{"split": "samples"}, {"split": "samples", "seed": 5}, {"task": "edits:test-0"}])
def test_forks_have_their_parents_appearance_and_screen(client, options):
    with client.episode("editor", **options) as parent:
        screen = parent.act({"action": "key", "text": "ctrl+a"}, *DRAW).screenshot
        with parent.fork()[0] as child:
            assert child.info.appearance == parent.info.appearance
            assert not differs(child.first_screenshot, screen)
        reward = parent.submit().reward
    with client.fork_recording(parent.id)[0] as child:
        assert not differs(child.first_screenshot, screen)
        assert child.submit().reward == reward


def test_an_untouched_edit_scores_0_and_its_goal_1(client):
    for task in ("edits:test-1", "edits:test-2"):
        with client.episode("editor", task) as episode:
            assert episode.submit().reward == 0
        with client.episode("editor", task) as episode:
            episode.expert()
            result = episode.submit()
        assert (result.reward, result.trusted) == (1, True)


def test_a_person_plays_from_the_editor_url(service, client):
    with (
        client.episode(task="postcard", skin="figma") as episode,
        chromium() as browser,
        console_page(browser, service, signed_in=False) as page,
    ):
        page.goto(episode.editor_url)
        press(page, "Take control")
        page.get_by_role("dialog").get_by_role("button", name="Take control").click()
        expect(part(page, "hint")).to_contain_text("go to the app")
        expect(part(page, "screen")).to_have_js_property("naturalWidth", 1280)
        page.keyboard.press("r")
        expect(part(page, "steps")).to_contain_text("step 1 of")
        part(page, "screen").evaluate(LOSES_ITS_SIZE)
        drag(page, (296, 512), (978, 648))
        press(page, "Submit")
        expect(part(page, "warnings")).to_contain_text("a person took 2 of its 2 steps")
        assert [element.shape for element in episode.submit().design.elements] == ["rect"]
    assert [step.person for step in Recording.open(service.home / "recordings" / episode.id).steps()] == [True, True]


@pytest.mark.anyio
async def test_the_page_is_never_given_the_target_or_a_token(tmp_path, monkeypatch):
    told, send, fulfil = [], Tab.send, Tab._fulfil
    monkeypatch.setattr(Tab, "send", lambda tab, *call: told.append(json.dumps(call)) or send(tab, *call))
    monkeypatch.setattr(Tab, "_fulfil", lambda tab, *reply: told.append(repr(reply)) or fulfil(tab, *reply))
    settings = Settings.load(home=tmp_path, warm=0)
    words = next(one.text for one in get_task("postcard").design.elements if isinstance(one, Text))
    async with Node(settings) as node:
        episode = await node.create(EpisodeOptions(task="postcard", skin="figma", reward_mode="dense"))
        await episode.act(DRAW)
        assert not any(secret in "".join(told) for secret in (words, "2b1b4d", settings.operator_token()))
        await episode.write_target()
        assert words in "".join(told) and "2b1b4d" in "".join(told)  # so the search above could have found them


def test_many_step_at_once_and_a_killed_page_loses_only_its_own_episode(tmp_path):
    with running_service(tmp_path / "home", warm=0, max=8) as service, service.client() as client, ExitStack() as stack:

        def pages():
            return {one for one in service.descendants() if "--type=renderer" in " ".join(one.cmdline())}

        episodes = [stack.enter_context(client.episode(task="postcard", skin="figma")) for _ in range(6)]
        with ThreadPoolExecutor(6) as threads:
            screens = threads.map(lambda one: [one.act(action).screenshot for action in DRAW * 3], episodes)
            assert len({tuple(frames) for frames in screens}) == 1

        def reward(episode):
            try:
                return episode.submit().reward
            except SandboxLost:
                return None

        min(pages(), key=lambda one: one.create_time()).kill()
        rewards = Counter(map(reward, episodes))
        assert rewards.pop(None) == 1 and list(rewards.values()) == [5]

        browsers = [one for one in service.descendants() if one.name().startswith("chrom")]
        for process in browsers:
            process.kill()
        with client.episode("editor", "postcard") as episode:
            assert episode.submit().reward == 0
        browsers = [one for one in service.descendants() if one.name().startswith("chrom")]
    assert browsers and eventually(lambda: not any(one.is_running() and one.status() != "zombie" for one in browsers))


async def with_driver(home, work):
    launcher = EditorLauncher(get_app("editor"), Settings.load(home=home))
    await launcher.open()
    try:
        return await work(await launcher.start(default_fonts(), SCREEN))
    finally:
        await launcher.close()


def test_the_page_draws_random_designs_as_the_renderer_does(tmp_path):
    async def work(driver):
        designs = [random_design(seed) for seed in range(12)]
        await driver.open(designs[0].blank(), {})
        for design in designs:
            await driver.write(design)
            export = await driver.export(*fidelity.export_size(design))
            assert fidelity.measure(design, export)[0] >= fidelity.TRUSTED
            assert fidelity.measure(design.blank(), export)[0] < fidelity.TRUSTED

    asyncio.run(with_driver(tmp_path, work))


def test_it_runs_in_the_whole_browser_where_there_is_no_headless_shell(tmp_path, monkeypatch):
    require_program("chromium")
    monkeypatch.setattr(programs, "headless_shell", lambda: None)

    async def work(driver):
        first = await driver.open(get_task("postcard").design.blank(), {})
        typing = [{"action": "key", "text": "t"}, {"action": "left_click", "coordinate": [500, 550]}]
        actions = [*DRAW, *typing, {"action": "type", "text": "Größe"}, {"action": "key", "text": "BackSpace"}]
        last = await driver.act(parse_batch(actions, "anthropic", SCREEN, "pixels"))
        shape, text = read_json((await driver.read()).data).elements
        assert (shape.shape, text.text) == ("rect", "Größ") and differs(first.png, last.png)

    asyncio.run(with_driver(tmp_path, work))


def test_without_chromium_the_fix_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "headless_shell", lambda: None)
    monkeypatch.setattr(programs, "on_path", lambda: None)
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    (check,) = asyncio.run(EditorLauncher(get_app("editor"), Settings.load(home=tmp_path)).check())
    assert not check.ok and "install Chromium" in check.fix
