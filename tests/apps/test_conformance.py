"""The shipped suite, on our own apps. Penpot is a fake here, unless BRIDGE_TEST_REAL_PENPOT is set."""

import io
import os

import PIL.Image
import pytest

from bridge.apps import APPS, get_app
from bridge.testing.apps import AppSuite, differs
from tests.penpot.fake import penpot_environment
from tests.support.needs import require_app


def key(text):
    return {"action": "key", "text": text}


def click(x, y):
    return {"action": "left_click", "coordinate": [x, y]}


class DesktopSuite(AppSuite):
    @pytest.fixture(scope="class")
    @classmethod
    def service_variables(cls):
        require_app(cls.app)
        return {"BRIDGE_SYSTEM_ROOT": os.environ.get("BRIDGE_SYSTEM_ROOT", "/")}


class TestInkscape(DesktopSuite):
    app, process = "inkscape", "inkscape"
    start_typing = (key("t"), click(300, 300))
    open_dialog = (key("ctrl+shift+s"),)


class TestImpress(DesktopSuite):
    app, process = "impress", "soffice.bin"
    start_typing = (key("F2"), {"action": "left_click_drag", "start_coordinate": [100, 300], "coordinate": [800, 400]})
    open_dialog = (key("F4"),)


class TestGimp(DesktopSuite):
    app, process = "gimp", "gimp"
    start_typing = (key("t"), click(300, 400))
    open_dialog = (click(17, 14), key("a"))


class TestPenpot(AppSuite):
    app, process = "penpot", "chrom"
    start_typing = (key("t"), click(400, 400))
    open_dialog = (key("Escape"), key("shift+k"))
    indicator_px = 40  # a read saves the file, which the header shows with an icon

    @pytest.fixture(scope="class")
    @classmethod
    def service_variables(cls):
        with penpot_environment() as variables:
            yield variables


class TestEditor(AppSuite):
    app, process = "editor", "chrom"
    # The suite's task gets the layout Present, where Alt+Q searches the commands.
    start_typing = (key("alt+q"), {"action": "type", "text": "Text Box\n"}, click(500, 400))
    open_dialog = (key("ctrl+t"),)


def test_every_app_of_ours_runs_the_suite():
    ours = {name for name in APPS.names() if get_app(name).guest is None}
    assert {suite.app for name, suite in globals().items() if name.startswith("Test")} == ours


def screen(*marks):
    picture = PIL.Image.new("RGB", (200, 100))
    for mark in marks:
        picture.putpixel(mark, (0, 0, 1))
    picture.save(png := io.BytesIO(), "PNG")
    return png.getvalue()


def test_only_one_small_indicator_may_change():
    assert not differs(screen(), screen())
    assert differs(screen(), screen((5, 5)))
    assert not differs(screen(), screen((5, 5), (44, 44)), indicator_px=40)
    assert differs(screen(), screen((5, 5), (45, 5)), indicator_px=40)
    with pytest.raises(ValueError, match="at most 64 px"):
        differs(screen(), screen(), indicator_px=1280)
