"""What one desktop's start makes for later ones."""

import io
import json
from dataclasses import replace

import PIL.Image
import pytest

from bridge.actions.types import Screen
from bridge.apps import get_app
from bridge.apps.desktop import DesktopDriver, DesktopLauncher
from bridge.design import Design
from bridge.design.fonts import FontSet, default_fonts
from bridge.sandboxes.local import LocalProvider
from bridge.settings import Settings
from bridge.tasks import get_task
from tests.apps.desktop.scripted import GUEST
from tests.support.needs import require_app

pytestmark = pytest.mark.anyio

SCREEN = Screen(1280, 800)
SLOW_TO_MAKE = {"inkscape": b"/menus.ui", "impress": b"/extensions/buildid", "gimp": b"/babl-fishes"}


def provider():
    return LocalProvider(Settings.load().system_root)


def above_status_bar(frame):
    """Impress's gives the pointer's place on the slide at some moment of the load, which differs between starts."""
    return hash(PIL.Image.open(io.BytesIO(frame.png)).crop((0, 0, 1280, 780)).tobytes())


@pytest.mark.parametrize("name", SLOW_TO_MAKE)
async def test_a_desktop_that_is_given_caches_shows_what_the_one_that_made_them_does(name):
    require_app(name)
    launcher, seen = DesktopLauncher(get_app(name), provider()), []
    for _ in range(2):
        driver = await launcher.start(default_fonts(), SCREEN)
        try:
            first = await driver.open(get_task("postcard").design, {})
        finally:
            await driver.destroy()
        seen.append((driver.version, above_status_bar(first)))
        assert SLOW_TO_MAKE[name] in driver.caches and b"/font-cache/" in driver.caches
    assert seen[0] == seen[1]


def scripted_app(**changes):
    require_app("inkscape")  # for the desktop's own programs
    script = json.dumps(["show cache", "spoil cache"]).encode()
    return replace(get_app("inkscape"), name="scripted", guest=GUEST, write=lambda *_: script, **changes)


async def cache_of(starting):
    """As its episode finds it. The episode then overwrites it."""
    driver = await starting
    try:
        await driver.open(Design(width=8, height=8), {})
        found = (await driver.read()).data
        await driver.read()
    finally:
        await driver.destroy()
    return found


async def test_later_desktops_get_the_caches_as_they_were_before_any_episode():
    launcher = DesktopLauncher(scripted_app(), provider())
    found = {await cache_of(launcher.start(default_fonts(), SCREEN)) for _ in range(3)}
    assert len(found) == 1 and b"spoilt" not in found


async def test_caches_are_made_again_for_other_fonts_or_programs():
    app, fonts = scripted_app(), default_fonts()
    maker = await DesktopDriver.start(app, provider(), fonts, SCREEN, b"")
    await maker.destroy()
    others = (app, fonts), (app, FontSet(fonts.files[:-1])), (scripted_app(programs=("sleep",)), fonts)
    found = [await cache_of(DesktopDriver.start(one, provider(), given, SCREEN, maker.caches)) for one, given in others]
    assert [cache in maker.caches for cache in found] == [True, False, False]
