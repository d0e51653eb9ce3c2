from contextlib import asynccontextmanager

from bridge.actions.types import Screen
from bridge.design.fonts import default_fonts
from bridge.drivers import get_app
from bridge.drivers.desktop import DesktopDriver
from bridge.sandboxes.local import LocalProvider
from bridge.settings import Settings

SCREEN = Screen(1280, 800)


@asynccontextmanager
async def running_gimp():
    provider = LocalProvider(Settings.load().system_root)
    driver = await DesktopDriver.start(get_app("gimp"), provider, default_fonts(), SCREEN)
    try:
        yield driver
    finally:
        await driver.destroy()
