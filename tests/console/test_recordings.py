"""Recordings in the console."""

import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from bridge.protocol.requests import RecordingsQuery
from bridge.storage.index import RecordingIndex
from tests.rollout.model_server import Say
from tests.rollout.test_comparable import copied
from tests.support.console import console_page, open_address, part, press
from tests.support.designs import ADD_RECT, CARD, LIST
from tests.support.service import running_service

PIXEL = """(image, [x, y]) => {
  const paper = new OffscreenCanvas(x + 1, y + 1).getContext("2d");
  paper.drawImage(image, 0, 0);
  return [...paper.getImageData(x, y, 1, 1).data.slice(0, 3)];
}"""
SQUARE = {"action": "add_shape", "shape": "rect", "x": 300, "y": 0, "width": 90, "height": 90, "fill": "#00ff00"}


@pytest.fixture(scope="module")
def played(client):
    with client.episode(design=CARD, surface="tools") as episode:
        for action in (ADD_RECT, LIST, SQUARE):
            episode.act(action)
        episode.submit()
    return episode.id


def rollout_of(service, played, folder, count):
    """Copies of one recording. The one numbered 5 is the worst, and the one numbered 6 is lost."""
    head = json.loads((service.home / "recordings" / played / "episode.json").read_text())
    for number in range(count):
        (own := folder / "recordings" / f"{number:05}").mkdir(parents=True)
        told = {"task": f"task-{number}", "started": 1.8e9 + number, "state": "lost" if number == 6 else "submitted"}
        result = None if number == 6 else head["result"] | {"reward": 0.01 if number == 5 else 0.5 + number / 1e5}
        (own / "episode.json").write_text(json.dumps(head | {"episode": head["episode"] | told, "result": result}))
    (folder / "rollout.json").write_text("{}")
    return folder


def test_the_tools_surface_shows_the_canvas_and_the_reply_of_each_call(page, played):
    open_address(page, f"recordings/{played}")
    screen = part(page, "screen")
    expect(screen).to_have_attribute("data-step", "3")
    assert screen.evaluate(PIXEL, [340, 40]) == [0, 255, 0]
    expect(part(page, "difference")).to_be_visible()
    assert part(page, "difference").locator("canvas").evaluate(PIXEL, [340, 40]) == [220, 0, 30]
    loss = part(page, "losses").get_by_text("there is paint")
    loss.hover()
    expect(page.locator(".marked .picked")).to_have_text([""] * 3)
    press(page, "Previous step")
    expect(screen).to_have_attribute("data-step", "2")
    assert screen.evaluate(PIXEL, [340, 40]) != [0, 255, 0]
    expect(part(page, "details")).to_contain_text("list_elements")
    expect(part(page, "details")).to_contain_text("rect")


def test_the_address_holds_the_recording_and_its_step(page, played):
    page.get_by_role("link", name="Recordings").click()
    page.get_by_label("Sort").select_option("longest")
    page.get_by_label("App").select_option("tools")
    page.get_by_title(played).click()
    page.locator(".timeline button").nth(1).click()
    page.reload()
    expect(part(page, "steps")).to_have_text("step 1 of 3")
    shared = page.context.new_page()
    shared.goto(page.url)
    expect(part(shared, "steps")).to_have_text("step 1 of 3")
    page.go_back()
    expect(page.get_by_label("Sort")).to_have_value("longest")
    page.go_forward()
    expect(part(page, "steps")).to_have_text("step 1 of 3")


def test_the_worst_of_43_is_found_by_sorting_filtering_and_paging(page, service, played, tmp_path):
    page.get_by_role("link", name="Recordings").click()
    folder, tasks = page.get_by_label("Rollout's folder"), page.locator("tbody a")
    folder.fill(str(tmp_path))
    press(page, "Open")
    expect(page.get_by_role("alert")).to_contain_text("no rollout.json")
    folder.fill(f' "{rollout_of(service, played, tmp_path / "a run", 43)}/" ')
    press(page, "Open")
    expect(part(page, "count")).to_have_text("1 to 25 of 43")
    expect(page.locator("tbody tr").first).to_contain_text("2027")
    page.get_by_label("Sort").select_option("worst")
    expect(tasks.first).to_have_text("task-5")
    press(page, "Next page")
    expect(part(page, "count")).to_have_text("26 to 43 of 43")
    expect(tasks.last).to_have_text("task-6")
    page.get_by_label("Task", exact=True).fill("TASK-4")
    page.keyboard.press("Enter")
    expect(tasks).to_have_text(["task-4", "task-40", "task-41", "task-42"])


def test_a_list_reads_only_its_page_and_what_is_new(service, played, tmp_path, monkeypatch):
    root = rollout_of(service, played, tmp_path, 300) / "recordings"
    (root / "00007/episode.json").write_text("{")
    index, read = RecordingIndex(root), []
    assert index.page(RecordingsQuery()).count == 299
    shutil.copytree(root / "00005", root / "copy")
    shutil.rmtree(root / "00005")
    read_bytes = type(root).read_bytes
    monkeypatch.setattr(type(root), "read_bytes", lambda path: read.append(path.parent.name) or read_bytes(path))
    assert [one.id for one in index.page(RecordingsQuery(sort="worst", limit=2)).recordings] == ["copy", "00000"]
    assert sorted(read) == ["00000", "00007", "copy", "copy"]


def test_a_rollout_shows_the_models_words_beside_each_step(page, roll_out, model, tmp_path):
    model.script = [
        Say("A <b>green</b> square.", calls=[("add_shape", SQUARE)]),
        Say("That is all.", calls=[("submit", {})]),
    ]
    with ThreadPoolExecutor(1) as thread:  # Playwright has this thread's event loop
        thread.submit(roll_out, "--model scripted --api chat --surface tools --task edits:train-1").result()
    open_address(page, f"recordings?rollout={tmp_path / 'run'}")
    page.get_by_role("link", name="edits:train-1").click()
    expect(page.locator(".timeline q")).to_have_text(["A <b>green</b> square.", "That is all."])
    expect(part(page, "difference")).to_be_visible()
    expect(part(page, "screen")).to_have_attribute("data-step", "1.1")
    assert part(page, "screen").evaluate(PIXEL, [340, 40]) == [0, 255, 0]


def test_released_recordings_open(browser, test_data, tmp_path):
    home = copied(test_data / "released/abdfd3e/home", tmp_path / "home")
    with running_service(home) as service, console_page(browser, service) as page:
        for folder in sorted((home / "recordings").iterdir()):
            open_address(page, f"recordings/{folder.name}")
            head = json.loads((folder / "episode.json").read_text())
            expect(part(page, "title")).to_contain_text(head["episode"]["task"])
            expect(part(page, "screen")).to_be_visible()
            expect(part(page, "target").locator("img")).to_be_visible()
            assert not page.get_by_role("alert").count()
