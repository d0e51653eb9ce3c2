"""The host's side of the editor, with no browser."""

import numpy as np
import pytest

from bridge.apps.editor.document import Document, Edit
from bridge.design import assets
from bridge.design.fonts import default_fonts
from tests.apps.editor.driving import design, shape, text

ZIGZAG = "M0,0" + " L1000.125,2000.125 L0,0" * 4000


@pytest.mark.parametrize(
    ("element", "room", "reason"),
    [
        (text("word " * 1000), 4, "20,000 letters"),
        (shape(0, 0, 9, 9, shape="path", path=ZIGZAG), 10, "paths"),
        (shape(0, 0, 9, 9, clip=ZIGZAG), 10, "paths"),
    ],
    ids=["letters", "path", "clip"],
)
def test_copies_cannot_pile_up_without_end(element, room, reason):
    document, copy = Document(design(element), {}, default_fonts()), ("duplicate_element", {"id": "e1"})
    assert reason in document.apply(Edit(calls=[copy] * (room + 1), step="1"))["refusal"]
    assert len(document.design.elements) == 1
    assert "refusal" not in document.apply(Edit(calls=[copy] * room, step="2"))
    assert len(document.design.elements) == 1 + room


def test_a_blank_text_of_the_start_is_kept():
    start = design(text("\u200b"))
    assert Document(start, {}, default_fonts()).design == start


@pytest.mark.parametrize(("width", "height", "noisy"), [(6000, 3000, False), (3600, 1800, True)])
def test_a_huge_picture_reaches_the_page_scaled_down_under_its_true_size(width, height, noisy):
    pixels = np.full((height, width, 4), 255, np.uint8)
    if noisy:
        pixels = np.random.default_rng(0).integers(0, 256, pixels.shape, np.uint8)
    document = Document(design(), {"huge.png": (data := assets.encode_png(pixels))}, default_fonts())
    served = document.picture("huge.png")
    down, across, _ = assets.decode(served).shape
    assert len(served) <= 20_000_000
    assert 4_000_000 < across * down <= min(16_000_000, width * height - 1)
    assert across / down == pytest.approx(2, abs=0.01)
    assert document.opening()["pictures"]["huge.png"] == {"width": width, "height": height, "bytes": len(data)}
