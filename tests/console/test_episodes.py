"""Live episodes in the console."""

import re
import socket

from playwright.sync_api import expect

from bridge.storage.recording import Recording
from tests.support.console import console_page, draw_a_band, on_screen, open_address, part, press, start
from tests.support.designs import CARD
from tests.support.needs import require_app
from tests.support.service import running_service

WORDS = "Hi, A+b and some more"


def test_submit_waits_for_all_that_was_typed(page, client):
    require_app("inkscape")
    episode = client.attach(start(page, "inkscape"))
    expect(part(page, "reference")).to_be_visible()
    expect(page.locator("#pools")).to_contain_text("1 leased")
    for place in ((16, 447), (400, 400)):
        page.mouse.click(*on_screen(page, *place))
    page.keyboard.type(WORDS)
    page.keyboard.press("Shift+Escape")
    expect(page.get_by_role("button", name="Submit")).to_be_focused()
    page.keyboard.press("Enter")
    expect(part(page, "reward")).to_be_in_viewport()
    assert [element.text for element in episode.submit().design.elements] == [WORDS]


def test_the_recording_of_a_written_target_ends_on_the_design(page, client, service):
    require_app("inkscape")
    episode = client.attach(start(page, "inkscape"))
    press(page, "Write the target into the app")
    press(page, "Cancel")
    assert not client.attach(episode.id).info.target_written
    press(page, "Write the target into the app")
    press(page, "Replace the work")
    expect(part(page, "state")).to_contain_text("expert")
    press(page, "Submit")
    expect(part(page, "reward")).to_have_text("1.000")
    with page.expect_response(re.compile("written")) as fetched:
        page.get_by_role("link", name="Open the recording").click()
    expect(page.locator(".timeline [aria-current]")).to_contain_text("The target was written")
    expect(part(page, "result").locator("img")).to_have_js_property("naturalWidth", 900)
    first = Recording.open(service.home / "recordings" / episode.id).file("frames/00000.png")
    assert fetched.value.ok and first != episode.screenshot() == service.http().get(fetched.value.url).content


def test_a_grade_that_comes_late_is_not_shown_on_another_episode(page, client):
    with (
        client.episode(design=CARD, surface="tools") as first,
        client.episode(task="postcard", surface="tools") as other,
    ):
        held = []
        page.route("**/submit", lambda route: held.append(route))
        open_address(page, f"episodes/{first.id}")
        press(page, "Submit")
        with page.expect_request("**/submit"):
            press(page, "End and score it")
        open_address(page, f"episodes/{other.id}")
        expect(part(page, "title")).to_contain_text("postcard")
        with page.expect_response("**/submit"):
            held[0].continue_()
        expect(page.locator("#running-count")).to_have_text("1")
        assert not part(page, "reward").count() and part(page, "state").text_content() == "running"
        page.reload()
        expect(part(page, "title")).to_contain_text("postcard")
        page.go_back()
        expect(part(page, "reward")).to_have_text("0.000")


def test_watching_is_safe_and_taking_control_is_recorded(page, client, service):
    require_app("inkscape")
    with client.episode("inkscape", "postcard") as episode:
        episode.act({"action": "key", "text": "s"})
        open_address(page, f"episodes/{episode.id}")
        expect(part(page, "screen")).to_have_js_property("naturalWidth", 1280)
        page.mouse.click(*on_screen(page, 16, 447))
        draw_a_band(page)
        press(page, "Take control")
        page.get_by_role("dialog").get_by_role("button", name="Take control").click()
        expect(part(page, "hint")).to_contain_text("go to the app")
        draw_a_band(page)
        expect(part(page, "steps")).to_contain_text("step 3 of")
        result = episode.submit()
    assert (result.steps, result.warnings) == (3, ["a person took 2 of its 3 steps"])
    recording = Recording.open(service.home / "recordings" / episode.id)
    assert [step.person for step in recording.steps()] == [False, True, True]
    assert [line.step for line in recording.interludes() if line.kind == "control"] == [1]
    expect(part(page, "difference")).to_be_visible()  # the review, which replaces the bare result
    expect(part(page, "warnings")).to_contain_text("a person took")


def test_a_lost_connection_is_told_and_comes_back(page, client):
    require_app("inkscape")
    sockets, cut = [], False

    def connect(route):
        if not cut:
            sockets.append((route, route.connect_to_server()))

    page.route_web_socket(re.compile("live"), connect)
    page.reload()
    with client.attach(start(page, "inkscape")) as episode:
        cut = True
        page.context.set_offline(True)
        sockets[0][0].close()
        expect(part(page, "disconnected")).to_be_visible()
        expect(page.locator("#offline")).to_be_visible()
        draw_a_band(page)
        expect(page.get_by_role("alert")).to_contain_text("not sent")
        cut = False
        page.context.set_offline(False)
        expect(part(page, "disconnected")).to_be_hidden()
        expect(page.get_by_role("alert")).to_be_hidden()
        draw_a_band(page)
        expect(part(page, "steps")).to_contain_text("step 2 of")
        assert len(episode.document().elements) == 1


def test_the_banner_goes_after_a_restart_and_the_episode_is_told_to_be_lost(browser, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with running_service(tmp_path, port=port) as service, console_page(browser, service) as page:
        open_address(page, f"episodes/{service.client().episode(design=CARD, surface='tools').id}")
        expect(part(page, "screen")).to_be_visible()
        service.process.kill()
        expect(page.locator("#offline")).to_be_visible()
        with running_service(tmp_path, port=port):
            expect(page.locator("#offline")).to_be_hidden()
            expect(part(page, "state")).to_have_text("lost")
            expect(part(page, "error")).to_contain_text("the service died")
            expect(part(page, "disconnected")).to_be_hidden()
