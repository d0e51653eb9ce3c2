import math
import zlib

import numpy as np
import pytest
import skia

from bridge.design import assets, paths, render
from bridge.design.fonts import default_fonts
from bridge.tasks.generated.palettes import contrast
from bridge.tasks.generated.pictures import png
from bridge.tasks.generated.pictures.raster import Raster
from bridge.tasks.generated.plane import Area, sine
from bridge.tasks.generated.sheet import DoesNotFit, Sheet
from bridge.tasks.generated.typography import Style
from bridge.tasks.generated.wrapping import wrap


def test_a_png_holds_its_pixels_whatever_the_lengths_of_its_runs():
    dice = np.random.default_rng(0)
    for width in (1, 2, 63, 64, 65, 66, 129, 700):
        noise = dice.integers(0, 256, (9, width, 4), np.uint8)
        runs = np.repeat(noise.reshape(-1, 4), dice.integers(1, 90, 9 * width), axis=0)[: 9 * width]
        for pixels in (noise, runs.reshape(9, width, 4), np.ones_like(noise)):
            assert np.array_equal(assets.decode(png.encode(pixels)), pixels)
    for length in range(1, 530):
        data = np.array([7] * length + [200], np.uint8)
        assert zlib.decompress(png._deflated(data), -15) == data.tobytes()


def test_polygons_are_filled_as_skia_fills_them():
    dice = np.random.default_rng(1)
    for _ in range(30):
        points, raster = dice.uniform(-30, 90, (3, 2)), Raster(60, 50)
        raster.fill([points], ["#ff8000"])
        path = paths.polygon(points.tolist())
        theirs = render.painted(60, 50, lambda canvas, path=path: canvas.drawPath(path, skia.Paint(AntiAlias=True)))
        pixels = raster.pixels()
        assert np.abs(pixels[..., 3].astype(int) - theirs[..., 3]).mean() < 2
        assert (pixels[pixels[..., 3] == 255] == (255, 128, 0, 255)).all()


def test_the_sine_is_right_to_five_decimals():
    assert max(abs(sine(at) - math.sin(math.radians(at))) for at in range(-800, 800, 7)) < 1e-5


def test_a_sheet_knows_the_extremes_behind_a_text():
    sheet, words = Sheet(100, 100, "#ff0000", mirrored=False), Area(40, 40, 20, 20).corners()
    sheet.frame(Area(10, 10, 80, 80), "#00ff00", 4, oval=True)
    assert sheet.behind(words) == ["#ff0000"]
    sheet.rect(Area(0, 0, 50, 100), "#0000ff")
    assert sheet.behind(words) == ["#ff0000", "#0000ff"]
    sheet.image(sheet.page, "any", None, (0, 0), 0)
    sheet.rect(sheet.page, "#000000", opacity=0.8)
    assert sheet.behind(words) == ["#000000", "#333333"]
    assert contrast("#777777", ["#000000", "#ffffff"]) == 1


def test_a_sheet_refuses_to_crowd_cover_or_lose_a_text():
    sheet = Sheet(100, 100, "#ffffff", mirrored=False)

    def write(area):
        sheet.text(area, area.corners(), 0, "left", runs=[{"text": "a"}])

    write(Area(10, 10, 40, 20))
    with pytest.raises(DoesNotFit, match="overlap"):
        write(Area(40, 20, 40, 20))
    with pytest.raises(DoesNotFit, match="off the canvas"):
        write(Area(70, 60, 40, 20))
    with pytest.raises(DoesNotFit, match="covers"):
        sheet.disc(Area(40, 10, 20, 20), "#000000")


@pytest.mark.parametrize(
    ("text", "room", "lines"),
    [
        ("one two three four five six", 11, ["one two three", "four five six"]),
        ("Tu viens ? Oui !", 4.6, ["Tu viens ?", "Oui !"]),
        ("春の\u200bパンまつり", 6, ["春の", "パンまつり"]),
        ("欢迎回家，朋友们", 5.5, ["欢迎回家，", "朋友们"]),
        ("Incomprehensibilities", 5, None),
    ],
)
def test_lines_are_even_and_break_where_a_reader_expects(text, room, lines):
    wrapped = wrap(text, Style("Lato"), room, 2, default_fonts())
    assert (wrapped and wrapped.lines) == lines
