"""Pages with flex and grid, written by a model with no thought for the reader, against Chromium's own screenshot."""

import io
from pathlib import Path

import numpy as np
import pytest
from lxml import html
from PIL import Image as Pillow

from bridge.design import Raster, Text, assets, fidelity
from bridge.formats.context import ReadContext
from bridge.formats.html.reader import read_page
from bridge.formats.html.resources import Resources

PAGES = sorted(Path(__file__).with_name("pages").glob("*.html"))
SIZES = {"business-card": (1050, 600), "certificate": (1100, 780), "menu": (700, 900), "banner": (728, 90)}


def photo():
    down, across = np.mgrid[:400, :600]
    pixels = np.dstack([across * 0.4, down * 0.6, (across // 75 + down // 50) % 2 * 120 + 60]).astype(np.uint8)
    Pillow.fromarray(pixels).save(content := io.BytesIO(), "PNG")
    return assets.to_uri(content.getvalue())


def read(markup):
    pictures = {"photo.png": photo()}
    return read_page(markup, ReadContext(), Resources(pictures, None, embedded_pictures=False), fixed=False)


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_a_page_reads_back_as_chromium_shows_it_with_its_words_live(path):
    page = read(path.read_text())
    design = page.design
    assert not [one for one in design.warnings if "draws differently" in one]  # that would make the next line hold
    assert fidelity.measure(design, page.screenshot)[0] >= fidelity.TRUSTED
    assert (design.width, design.height) == SIZES.get(path.stem, (design.width, design.height))
    live = "".join("".join(one.text.lower().split()) for one in design.elements if isinstance(one, Text))
    written = {
        word
        for part in html.fromstring(path.read_text()).xpath("//text()[not(parent::style)]")
        for word in part.split()
    }
    assert not {word for word in written if word.lower() not in live}
    assert bool(design.warnings) or not any(isinstance(one, Raster) for one in design.elements)
