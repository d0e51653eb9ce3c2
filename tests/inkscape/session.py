"""The real Inkscape in a sandbox, behind blocking calls."""

import asyncio
from functools import partial

from bridge.actions import parse_batch
from bridge.actions.types import Screen
from bridge.conversion.lender import read_with_apps
from bridge.design import assets
from bridge.design.fonts import default_fonts
from bridge.drivers import get_app
from bridge.drivers.desktop import DesktopDriver
from bridge.formats.context import ReadContext
from bridge.formats.svg import read_svg
from bridge.sandboxes.local import LocalProvider
from bridge.scoring import fidelity
from bridge.settings import Settings

SCREEN = Screen(1280, 800)


class Session:
    def __init__(self, screen=SCREEN):
        self._runner, self._provider = asyncio.Runner(), LocalProvider(Settings.load().system_root)
        self.run = self._runner.run
        self.driver = self.run(DesktopDriver.start(get_app("inkscape"), self._provider, default_fonts(), screen))
        self._touched = False

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.run(self.driver.destroy())
        self._runner.close()

    def show(self, design, files=None):
        self.run(self.driver.write(design) if self._touched else self.driver.open(design, files or {}))

    def act(self, *actions):
        self._touched = True
        self.run(self.driver.act(parse_batch(actions, "anthropic", SCREEN)))

    def screen(self):
        return assets.decode(self.run(self.driver.screenshot("png")))

    def native(self):
        return self.run(self.driver.read()).data

    def read(self, svg=None, **context):
        work = partial(read_svg, svg or self.native())
        return self.run(read_with_apps(work, ReadContext(**context), self._provider, self.driver))

    def export(self, design):
        return self.run(self.driver.export(*fidelity.export_size(design)))

    def draw(self, svg, design, size=None):
        """Inkscape's own PNG of a file whose page is the size of `design`."""
        width, height = size or fidelity.export_size(design)
        job = {"ids": [], "width": width, "height": height, "page": [design.width, design.height]}
        return self.run(self.driver.convert(svg, job))[-1]
