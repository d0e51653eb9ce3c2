"""The `.penpot` file that bridge writes by itself, and the built-in canvas."""

import pytest

from bridge.crew.canvases.archive import write_archive
from bridge.crew.canvases.builtin import BuiltinCanvas
from bridge.design import Text
from bridge.errors import InvalidInput
from tests.crew.penpot_files import assert_holds, share_unlike
from tests.crew.sample_document import HOSTILE, sample_document

pytestmark = pytest.mark.anyio


def test_the_archive_passes_penpots_schema_and_holds_every_layer():
    document = sample_document()
    assert_holds(write_archive(document), document, within=0.01)


async def test_the_built_in_canvas_draws_what_the_layers_say():
    document = sample_document()
    drawing = await BuiltinCanvas().draw(document)
    assert drawing.warnings == []
    assert [screen.name for screen in drawing.screens] == ["Home", "Done"]
    for drawn, screen in zip(drawing.screens, document.screens, strict=True):
        assert share_unlike(drawn.png, screen) < 0.0005
    assert HOSTILE in [element.text for element in drawing.screens[1].design.elements if isinstance(element, Text)]


async def test_the_built_in_canvas_runs_no_code():
    with pytest.raises(InvalidInput, match="only inside Penpot"):
        await BuiltinCanvas().draw(sample_document(), "penpot.createBoard()")
