from tests.support.console import chromium, console_page, draw_a_band, play_and_replay
from tests.support.service import running_service


def test_a_person_plays_in_the_console(penpot, tmp_path):
    with (
        running_service(tmp_path / "home", apps="penpot", warm=0, penpot_url=penpot.url) as service,
        chromium() as browser,
        console_page(browser, service) as page,
    ):
        play_and_replay(page, "penpot", draw_a_band)
