"""The console, in real Chromium."""

import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.designs import ADD_RECT, CARD
from tests.support.edits import GOAL, INSTRUCTION, START
from tests.support.needs import missing, require_app
from tests.support.service import eventually

HTML = '<img src=x onerror="document.title=1"><b>bold</b>'
expect.set_options(timeout=90_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or playwright.chromium.executable_path
        if not os.path.exists(path):
            missing("Chromium is not installed")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser, service):
    page = browser.new_page(viewport={"width": 1500, "height": 1000})
    page.set_default_timeout(90_000)
    problems = []
    page.on("pageerror", lambda error: problems.append(error))
    page.on(
        "request",
        lambda request: request.url.startswith((service.url, "blob:", "data:")) or problems.append(request.url),
    )
    yield page
    page.close()
    assert not problems


def test_a_person_starts_types_reads_submits_and_replays(page, client, service):
    require_app("inkscape")
    page.goto(client.post("/api/console-link")["url"])
    page.get_by_role("combobox", name="App").select_option("inkscape")
    page.get_by_label("Task").select_option("postcard")
    page.get_by_role("button", name="Start episode").click()
    expect(page.locator("#hint")).to_be_visible()
    expect(page.locator("#target")).to_be_visible()
    expect(page.locator("#pools")).to_contain_text("1 leased")
    assert "ticket" not in page.url

    screen = page.locator("#screen")
    expect(screen).to_have_js_property("naturalWidth", 1280)
    scale = screen.bounding_box()["width"] / 1280
    for x, y in ((16, 447), (400, 400)):
        screen.click(position={"x": x * scale, "y": y * scale})
    page.keyboard.type("Hi, A+b")
    with service.http() as http:
        (running,) = http.get("/api/episodes").json()["episodes"]
    episode = client.attach(running["id"])
    eventually(lambda: [element.text for element in episode.document().elements] == ["Hi, A+b"])

    page.get_by_role("button", name="Write the expert").click()
    expect(page.locator("#state")).to_contain_text("expert")
    page.get_by_role("button", name="Read the document").click()
    expect(page.locator("#reward")).to_have_text("1.000")
    expect(page.locator("#submitted-boxes span.good")).to_have_count(3)
    page.get_by_role("button", name="Submit").click()
    expect(page.locator("#state")).to_contain_text("submitted")

    recording = page.locator("#recordings").get_by_title(episode.id)
    expect(recording).to_have_text(re.compile("postcard.*inkscape.*1.000"))
    recording.click()
    expect(page.locator("#action")).to_have_text("The first screen")
    page.get_by_label("Next step").click()
    expect(page.locator("#action")).to_contain_text("left_click")


def test_a_made_split_is_offered_by_pages_and_an_edit_shows_no_goal(page, client):
    page.goto(client.post("/api/console-link")["url"])
    page.get_by_label("Split").select_option("generated:train")
    page.get_by_label("From").fill("99998")
    page.get_by_label("From").blur()
    expect(page.get_by_label("Task").locator("option")).to_have_text(["generated:train-99998", "generated:train-99999"])
    with client.episode(start=START, design=GOAL, instruction=INSTRUCTION, surface="tools") as episode:
        page.locator("#running").get_by_title(episode.id).click()
        expect(page.locator("#instructions")).to_contain_text(INSTRUCTION)
        expect(page.locator("#task-title")).to_have_text("Edit")
        expect(page.locator("#screen")).to_be_visible()
        expect(page.locator("#target")).to_be_hidden()


def test_a_tasks_html_stays_text(page, client):
    text = CARD["elements"][1] | {"runs": [{"text": HTML, "size": 12}]}
    design = CARD | {"elements": [CARD["elements"][0], text]}
    with client.episode(design=design, surface="tools", mode="description") as episode:
        episode.act(ADD_RECT)
        page.goto(client.post("/api/console-link")["url"])
        page.locator("#running").get_by_title(episode.id).click()
        page.get_by_role("button", name="Read the document").click()
        expect(page.locator("#instructions")).to_contain_text("<b>bold</b>")
        expect(page.locator("#matches")).to_contain_text("<img src=x")
        assert page.locator("main img[src=x], #instructions b").count() == 0 and page.title() == "bridge console"


def test_a_watcher_gets_no_controls_and_a_stranger_is_told_what_to_do(page, client, service):
    page.goto(service.url)
    expect(page.get_by_role("alert")).to_contain_text("bridge up")
    with client.episode(design=CARD, surface="tools") as episode:
        page.goto(episode.watch_url)
        expect(page.locator("#screen")).to_have_js_property("naturalWidth", 400)
        expect(page.get_by_role("button")).to_have_count(0)


def test_the_api_page_shows_every_route_without_a_token_or_another_host(page, service):
    paths = service.http().get("/openapi.json").json()["paths"]
    page.goto(f"{service.url}/docs")
    expect(page.locator("#routes section")).to_have_count(sum(map(len, paths.values())))
    expect(page.locator("#post-api-episodes")).to_contain_text("The last step submits.")
    page.locator("#post-api-episodes").get_by_role("link", name="Created").click()
    expect(page.locator("#Created")).to_be_in_viewport()
