"""What counts as the same document and the same screen."""

import io

import PIL.Image
import pytest

from bridge.design import Design, assets
from bridge.episodes.likeness import design_difference, screen_difference

SHAPE = {"type": "shape", "shape": "path", "path": "M0 0L10 5Z", "x": 1, "y": 2, "width": 30, "height": 40}
PICTURE = {"type": "image", "asset": "a", "x": 0, "y": 0, "width": 8, "height": 8}


def png(*marks, level=1, size=(60, 40)):
    picture = PIL.Image.new("RGB", size, "gray")
    for mark, color in marks:
        picture.putpixel(mark, color)
    picture.save(buffer := io.BytesIO(), "PNG", compress_level=level)
    return buffer.getvalue()


def design(*elements, **pictures):
    uris = {name: assets.to_uri(content) for name, content in pictures.items()}
    return Design(width=100, height=100, elements=elements, assets=uris)


@pytest.mark.parametrize(
    ("change", "rounding"),
    [
        ({"x": 1.03}, True),
        ({"path": "M0,0 L10.03,5 Z"}, True),
        ({"x": 1.1}, False),
        ({"opacity": 0.99}, False),
        ({"path": "M0 0L10 6Z"}, False),
        ({"path": "M0 0L10 5"}, False),
        ({"fill": "#000001"}, False),
    ],
)
def test_only_a_reopened_file_may_be_rounded(change, rounding):
    one, other = design(SHAPE), design(SHAPE | change)
    assert next(iter(change)) in design_difference(one, other)
    assert (design_difference(one, other, within_px=0.05) is None) == rounding


def test_every_element_counts_in_its_order():
    one = design(SHAPE, PICTURE, a=png())
    assert "1 items, not 2" in design_difference(one, design(SHAPE))
    assert design_difference(one, design(PICTURE, SHAPE, a=png()))


def test_pictures_are_the_same_by_their_pixels():
    one = design(PICTURE, a=png())
    assert design_difference(one, design(PICTURE | {"asset": "b"}, b=png(level=9))) is None
    assert "another picture" in design_difference(one, design(PICTURE, a=png(((3, 4), (128, 128, 129)))))


def test_one_pixel_of_a_screen_counts():
    assert screen_difference(png(), png(level=9)) is None
    assert "from (3, 4) to (3, 4)" in screen_difference(png(), png(((3, 4), (128, 128, 129))))
    assert "61 x 40" in screen_difference(png(), png(size=(61, 40)))


def ants(phase, left=10):
    outline = [(x, y) for x in range(left, 50) for y in range(5, 30) if x in (left, 49) or y in (5, 29)]
    return png(*(((x, y), (255 * ((x + y + phase) % 8 < 4),) * 3) for x, y in outline))


@pytest.mark.parametrize("phase", range(8))
def test_the_dashes_of_a_selection_may_move_but_its_outline_may_not(phase):
    assert screen_difference(ants(0), ants(phase)) is None
    assert screen_difference(ants(0), ants(phase, left=11))


def test_a_caret_elsewhere_counts():
    def caret(at):
        return png(*(((x, y), (255 * (x != at),) * 3) for x in range(20) for y in range(12)))

    assert all(screen_difference(caret(0), caret(at)) for at in range(1, 20))
