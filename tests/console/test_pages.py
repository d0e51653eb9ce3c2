"""The console's tasks, its links, and the page of the API."""

from playwright.sync_api import expect

from tests.support.console import console_page, open_address, part, press
from tests.support.designs import ADD_RECT, CARD

HTML = '<img src=x onerror="document.title=1"><b>bold</b>'


def test_tasks_are_browsed_as_thumbnails_to_the_end_of_a_split(page):
    page.get_by_label("Split").select_option("generated:train")
    expect(page.locator(".cards b").first).to_have_text("generated:train-0")
    page.get_by_label("From index").fill("99980")
    page.keyboard.press("Enter")
    expect(page.locator(".cards b").first).to_have_text("generated:train-99980")
    press(page, "Next page")
    expect(page.locator(".cards b")).to_have_text(["generated:train-99998", "generated:train-99999"])
    expect(page.locator(".cards img:visible")).to_have_count(2)
    expect(page.get_by_role("button", name="Next page")).to_be_disabled()
    page.get_by_label("Mode").select_option("description")
    expect(page.locator(".thumbnail")).to_contain_text(["in words"] * 2)
    assert "ticket" not in page.url


def test_a_description_stays_text_and_its_target_is_shown_only_when_asked_for(page, client):
    text = CARD["elements"][1] | {"runs": [{"text": HTML, "size": 12}]}
    design = CARD | {"elements": [CARD["elements"][0], text]}
    with client.episode(design=design, surface="tools", mode="description") as episode:
        episode.act(ADD_RECT)
        page.get_by_role("link", name="Running").click()
        page.get_by_title(episode.id).click()
        press(page, "Check the score")
        expect(part(page, "result")).to_be_visible()
        expect(part(page, "brief")).to_contain_text("<b>bold</b>")
        assert not any(part(page, name).is_visible() for name in ("reference", "target", "difference", "losses"))
        press(page, "Show the target and the losses")
        expect(part(page, "target")).to_be_visible()
        expect(part(page, "losses")).to_contain_text("<img src=x")
        assert page.locator("main img[src=x], .brief b").count() == 0 and page.title() == "bridge console"
        episode.submit()
    open_address(page, f"recordings/{episode.id}")
    expect(part(page, "result")).to_be_visible()
    assert not part(page, "target").is_visible()
    press(page, "Show the target and the losses")
    expect(part(page, "target").locator("img")).to_have_js_property("naturalWidth", 400)


def test_a_shared_address_waits_for_the_link_and_a_watcher_gets_no_controls(browser, client, service):
    with client.episode(design=CARD, surface="tools") as episode, console_page(browser, service, False) as page:
        page.goto(f"{service.url}/console/#/episodes/{episode.id}")
        expect(page.get_by_role("alert")).to_contain_text("bridge up")
        page.goto(client.post("/api/console-link")["url"])
        expect(page.get_by_role("button", name="Give up")).to_be_visible()
        page.goto(episode.watch_url)
        expect(page.get_by_role("button")).to_have_count(0)
        expect(part(page, "screen")).to_have_js_property("naturalWidth", 400)
        assert not page.get_by_role("button").count() and not page.get_by_role("link").count()


def test_the_api_page_shows_every_route_without_a_token_or_another_host(browser, service):
    paths = service.http().get("/openapi.json").json()["paths"]
    with console_page(browser, service, False) as page:
        page.goto(f"{service.url}/docs")
        expect(page.locator("#routes section")).to_have_count(sum(map(len, paths.values())))
        expect(page.locator("#post-api-episodes")).to_contain_text("The last step submits.")
        page.locator("#post-api-episodes").get_by_role("link", name="Created").click()
        expect(page.locator("#Created")).to_be_in_viewport()
