"""The console in real Chromium, used as a person uses it."""

import os
import re
import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support.needs import missing

expect.set_options(timeout=90_000)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or playwright.chromium.executable_path
        if not os.path.exists(path):
            missing("Chromium is not installed")
        yield playwright.chromium.launch(executable_path=path)


@contextmanager
def console_page(browser, service, signed_in=True):
    """It fails on an error in a script, and on a request to another host."""
    problems = []
    with browser.new_context(viewport={"width": 1500, "height": 1000}) as context, service.client() as client:
        context.set_default_timeout(90_000)
        context.on("weberror", lambda error: problems.append(error.error))
        own = (service.url, "blob:", "data:")
        context.on("request", lambda request: request.url.startswith(own) or problems.append(request.url))
        page = context.new_page()
        if signed_in:
            page.goto(client.post("/api/console-link")["url"])
        yield page
    assert not problems


def part(page, name):
    return page.locator(f'[data-part="{name}"]')


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def open_address(page, address):
    page.goto(f"{page.url.partition('#')[0]}#/{address}")


def start(page, app, task="postcard"):
    """Returns the episode's id."""
    page.get_by_role("link", name="Tasks").click()
    page.get_by_label("Play in").select_option(app)
    press(page, f"Start {task}")
    expect(part(page, "screen")).to_have_js_property("naturalWidth", 1280)
    return page.url.rpartition("/")[2]


def on_screen(page, x, y):
    box = part(page, "screen").bounding_box()
    return box["x"] + (x + 0.5) * box["width"] / 1280, box["y"] + (y + 0.5) * box["width"] / 1280


def drag(page, start, end):
    page.mouse.move(*on_screen(page, *start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *end))
    page.mouse.up()


def draw_a_band(page):
    part(page, "screen").focus()
    page.keyboard.press("r")
    drag(page, (400, 530), (900, 640))


def play_and_replay(page, app, draw):
    start(page, app)
    draw(page)
    press(page, "Submit")
    expect(part(page, "losses")).to_contain_text("is missing")
    expect(part(page, "losses")).to_contain_text(re.compile("there is paint|rectangle"))
    page.get_by_role("link", name="Open the recording").click()
    expect(part(page, "steps")).to_have_text("step 2 of 2")
    expect(part(page, "marks").locator("polyline")).to_have_attribute(
        "points", re.compile("(399|400),5(29|30) (899|900),6(39|40)")
    )
    expect(part(page, "difference")).to_be_visible()
