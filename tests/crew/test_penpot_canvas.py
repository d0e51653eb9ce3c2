"""The Penpot canvas, through the pin, Penpot's real MCP server and its plugin runtime."""

import asyncio
import json
import os
import signal
from dataclasses import replace
from unittest import mock

import pytest

from bridge.crew.canvases.contract import CanvasFailed, CodeFailed
from bridge.crew.canvases.penpot import penpot_canvas, why_no_penpot
from bridge.crew.canvases.script import compile_calls, compile_script
from bridge.crew.layers import Document
from bridge.design import Text
from bridge.formats.penpot.file import from_archive
from bridge.penpot.editor.fonts import styles_in
from bridge.settings import Settings
from tests.crew.penpot_files import assert_holds, library_of, share_unlike
from tests.crew.sample_document import HOSTILE, PALETTE, sample_document, screen, words
from tests.penpot.fake import fake_penpot

pytestmark = pytest.mark.anyio

USERS_FILE = "0b9a3c1e-1111-4222-8333-444455556666"  # the fake has no such file, so opening it would fail
LOGIN = {"email": "designer@example.com", "password": "a long password"}


@pytest.fixture(scope="module")
def penpot():
    with fake_penpot(mcp=True) as fake:
        yield fake


@pytest.fixture(scope="module")
async def canvas(penpot, tmp_path_factory):
    """In a user's own account, which must be left as it was."""

    def call(method, **parameters):
        return penpot.http.post(f"/api/main/methods/{method}", json=parameters, headers={"Accept": "application/json"})

    call("register-profile", **call("prepare-register-profile", fullname="Designer", **LOGIN).json())
    given = {"url": penpot.url, "file": USERS_FILE, **LOGIN}
    settings = Settings.load(home=tmp_path_factory.mktemp("home"), provider="local")
    with mock.patch.dict(os.environ, {f"BRIDGE_PENPOT_{name.upper()}": value for name, value in given.items()}):
        assert await why_no_penpot(settings) is None
        async with penpot_canvas(settings) as opened:
            yield opened
    assert not any(penpot.state()[table] for table in ("files", "fonts", "tokens"))


def small_document(text="Hello"):
    return Document("Small", PALETTE, [screen("Only", 320, words("Greeting", text))])


def texts_of(drawn):
    return [element.text for element in drawn.design.elements if isinstance(element, Text)]


def test_a_large_document_goes_in_calls_that_penpot_takes():
    document = sample_document()
    document.screens.append(screen("Long", 400, *(words(f"Line {number}", "語 é " * 300) for number in range(40))))
    assert len(compile_script(document)) > 300_000
    assert max(len(json.dumps(call)) for call in compile_calls(document)) < 95_000


async def test_a_document_is_drawn_as_it_was_placed_and_the_next_leaves_nothing_of_it(canvas, penpot):
    document = sample_document()
    drawing = await canvas.draw(document)
    assert drawing.warnings == []
    assert_holds(drawing.file, document, within=1.01)
    for drawn, placed in zip(drawing.screens, document.screens, strict=True):
        assert drawn.name == placed.name
        assert share_unlike(drawn.png, placed) < 0.001
    assert HOSTILE in texts_of(drawing.screens[1])
    shapes = list(from_archive(drawing.file).pages[0].objects.values())
    assert {style["fontId"] for style in styles_in(shapes)} == {"gfont-poppins"}

    second = replace(small_document("a\u2028b import /* eval ("), palette={"paper": PALETTE["paper"]})
    second.screens[0].children[0].font = "Pacifico"
    with penpot.failing("create-font-variant"):
        drawing = await canvas.draw(second)
    assert_holds(drawing.file, second, within=None)
    assert "Penpot lacks the font Pacifico 400, and drew sourcesanspro 400 in its place" in drawing.warnings


async def test_the_plugin_dies_between_build_and_export(canvas, monkeypatch):
    pin, document = canvas.session.pin, small_document("Drawn twice")
    save = pin.save

    async def die_unsaved():
        monkeypatch.undo()
        before = pin.repair_count
        os.kill(pin.chromium.pid, signal.SIGKILL)
        while pin.repair_count == before:
            await asyncio.sleep(0.02)
        await save()

    monkeypatch.setattr(pin, "save", die_unsaved)
    drawing = await canvas.draw(document)
    (warning,) = drawing.warnings
    assert "drawn afresh" in warning
    assert_holds(drawing.file, document, within=1.01)
    assert share_unlike(drawing.screens[0].png, document.screens[0]) < 0.001


async def test_a_canvas_that_keeps_failing_gives_no_picture(canvas, penpot):
    with (
        penpot.failing("upload-file-media-object"),
        mock.patch.object(canvas.session.pin, "reload"),  # each takes seconds
        pytest.raises(CanvasFailed, match=r"3 attempts.*upload-file-media-object"),
    ):
        await canvas.draw(sample_document())


async def test_a_models_code(canvas):
    document = small_document()
    with mock.patch.object(canvas.session.pin, "reload"):
        with pytest.raises(CodeFailed, match=r"Value not valid.*red"):
            await canvas.draw(document, 'penpot.createBoard().fills = [{ fillColor: "red" }]; // no hex')
        with pytest.raises(CodeFailed, match="0 top-level boards"):
            await canvas.draw(document, "penpot.createRectangle();")
    code = """
        const board = penpot.createBoard();
        board.name = "Mine";
        board.addFlexLayout();
        board.appendChild(penpot.createText("By a model"));
        return board;
    """
    drawing = await canvas.draw(document, code)
    assert [(drawn.name, texts_of(drawn)) for drawn in drawing.screens] == [("Mine", ["By a model"])]
    assert len(from_archive(drawing.file).pages[0].objects) == 3
    assert library_of(drawing.file) == {}


async def test_the_cause_is_given_when_there_is_no_penpot(penpot, tmp_path, monkeypatch):
    monkeypatch.setenv("BRIDGE_PENPOT_URL", penpot.url)
    monkeypatch.setenv("BRIDGE_PENPOT_CHROMIUM", str(tmp_path / "none"))
    assert "is no program" in await why_no_penpot(Settings.load(home=tmp_path, provider="local"))
