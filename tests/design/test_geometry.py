import numpy as np
import pytest
import skia
from fontTools.misc.transform import Transform
from hypothesis import given
from hypothesis import strategies as st

from bridge.design import Design, Gradient, Image, Shape, Stop, Stroke, geometry, paths, render
from bridge.design.model import Box
from bridge.tasks import artwork

ASSETS = {"a": artwork.hills(30, 20, "#5a4fcf", "#ffc48c", "#2b1b4d")}
STOPS = (Stop(offset=0, color="#ff0000"), Stop(offset=1, color="#0000ff"))


def hundredths(low, high):
    return st.integers(100 * low, 100 * high).map(lambda number: number / 100)


boxes = st.fixed_dictionaries(
    {
        "x": hundredths(0, 100), "y": hundredths(0, 100), "width": hundredths(40, 100), "height": hundredths(40, 100),
        "rotation": st.sampled_from([0, 90, 180]) | hundredths(-360, 360),
        "flip_x": st.booleans(), "flip_y": st.booleans(),
    }
)  # fmt: skip


def drawn(*elements):
    return render.render(Design(width=200, height=200, assets=ASSETS, elements=elements)).astype(int)


def clips_for(width, height):
    """Each touches the box's edges, which is where path operations go wrong."""
    return [
        paths.ellipse(0, 0, width, height),
        paths.rect(0, 0, width / 2, height),
        paths.polygon([(0, 0), (width, 0), (width / 2, height)]),
        paths.parse(f"M0 0H{width}V{height}H0z M10 10V18H18V10z"),
    ]


@given(boxes)
def test_a_box_is_recovered_from_its_transform(fields):
    frame = geometry.placement(Box(**fields))
    back = Box(**geometry.box_under(frame, (0, 0, fields["width"], fields["height"])))
    assert tuple(geometry.placement(back)) == pytest.approx(tuple(frame), abs=1e-3)


@given(boxes, st.integers(0, 3), st.booleans())
def test_clipping_on_the_canvas_looks_like_the_elements_own_clip(fields, which, is_picture):
    whole = Image(asset="a", **fields) if is_picture else Shape(fill="#000000", **fields)
    wanted = whole.but(clip=paths.to_data(clips_for(whole.width, whole.height)[which]))
    made = geometry.clipped(whole, geometry.canvas_clip(wanted))
    assert (np.abs(drawn(made) - drawn(wanted)).max(axis=-1) > 128).sum() < 5


def test_a_rectangular_clip_on_a_picture_is_a_crop():
    image = Image(asset="a", x=0, y=0, width=100, height=50)
    cropped = geometry.clipped(image, paths.rect(50, -10, 200, 35))
    assert (cropped.x, cropped.y, cropped.width, cropped.height, cropped.clip) == (50, 0, 50, 25, None)
    assert cropped.crop.model_dump() == pytest.approx({"x": 0.5, "y": 0, "width": 0.5, "height": 0.5})
    assert geometry.clipped(image, paths.rect(-5, -5, 200, 200)) == image
    assert geometry.clipped(image, paths.rect(300, 0, 9, 9)) is None


def test_a_wrong_answer_from_skia_is_never_passed_on(monkeypatch):
    monkeypatch.setattr(skia, "Op", lambda *_: skia.Path())
    with pytest.raises(paths.TooIntricate):
        paths.combine(paths.rect(0, 0, 9, 9), paths.ellipse(0, 0, 9, 9))


@given(hundredths(-3, 3), hundredths(-1, 1), hundredths(1, 2), st.booleans())
def test_a_gradient_keeps_its_colours_under_any_frame(angle, skew, stretch, radial):
    frame = Transform().translate(0.3, 0.6).rotate(angle).skew(skew, 0).scale(stretch, 0.5)
    back = geometry.gradient_frame(geometry.gradient_under(frame, radial, STOPS))
    offsets = [each.inverse().transformPoint((0.9, 0.2)) for each in (frame, back)]
    first, second = (np.hypot(*offset) if radial else offset[0] for offset in offsets)
    assert first == pytest.approx(second, abs=1e-6)


def test_rotation_is_clockwise_about_the_centre_and_follows_the_flip():
    bar = Shape(x=50, y=90, width=100, height=20, fill=Gradient(stops=STOPS), rotation=90)
    for element, red_row, blue_row in ((bar, 52, 147), (bar.but(flip_x=True), 147, 52)):
        pixels = drawn(element)
        assert pixels[red_row, 100, 0] > 240 and pixels[blue_row, 100, 2] > 240
        assert pixels[100, 60].tolist() == [255] * 4


def test_a_fill_does_not_show_through_its_faded_stroke():
    shape = Shape(
        x=50, y=50, width=99, height=99, fill="#ff0000", stroke=Stroke(color="#0000ff", width=20), opacity=0.5
    )
    pixels = drawn(shape)
    assert pixels[100, 45].tolist() == pixels[100, 55].tolist() == pytest.approx([127, 127, 255, 255], abs=1)
