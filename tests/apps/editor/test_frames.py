"""Frames that are read from Chromium's memory, against its own screenshots."""

import base64
import io
from contextlib import closing
from itertools import islice

import numpy as np
import PIL.Image
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge import chromium
from bridge.actions.types import Screen
from bridge.apps.editor.appearance import SKINS
from bridge.apps.editor.png import ScreenEncoder
from tests.apps.editor.clumsy import clumsy_steps
from tests.support.needs import missing

STEPS = 25


def pixels(png):
    with PIL.Image.open(io.BytesIO(png)) as picture:
        return np.array(picture.convert("RGB"))


@given(st.integers(1, 70), st.integers(1, 70), st.integers(0, 2**32 - 1))
def test_each_of_a_series_of_screens_decodes_to_itself(width, height, seed):
    chance, encoder = np.random.default_rng(seed), ScreenEncoder()
    screen = chance.integers(0, 256, (height, width, 4), np.uint8)
    for _ in range(3):
        assert np.array_equal(pixels(encoder.encode(screen)), screen[..., 2::-1])
        screen[chance.integers(height), chance.integers(width), chance.integers(3)] ^= 1


@pytest.fixture
def opened(editors):
    if not chromium.headless_shell():
        missing("Chromium's headless shell is not installed")
    return lambda skin, **more: closing(editors.new(skin, **more))


def later_screenshot(editor):
    async def take():
        return await editor.driver.tab.send(
            "HeadlessExperimental.beginFrame", {"screenshot": {"optimizeForSpeed": True}}
        )

    return pixels(base64.b64decode(editor._run(take())["screenshotData"]))


@pytest.mark.parametrize("skin", SKINS)
def test_a_steps_frame_is_what_a_later_screenshot_shows(opened, skin):
    seed = 100 + SKINS.index(skin)
    with opened(skin, arrangement=seed, screen=Screen(1283, 811) if seed % 2 else Screen(1280, 800)) as editor:
        for actions in islice(clumsy_steps(editor, seed), STEPS):
            ours, theirs = pixels(editor.act(*actions)), later_screenshot(editor)
            theirs[0, 0] = theirs[1, 0]
            assert np.array_equal(ours, theirs), actions
        assert editor.driver.tab._framebuffer, "these frames were screenshots too"


def test_another_tabs_frame_is_never_taken_for_its_own(opened):
    with opened("figma") as editor, opened("figma") as twin, opened("canva") as other:
        editor.driver.tab._framebuffer = other.driver.tab._framebuffer
        for keys in ("Tab", "Delete"):
            assert np.array_equal(pixels(editor.act(keys)), pixels(twin.act(keys)))
