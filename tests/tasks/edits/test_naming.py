import pytest

from bridge.design import Image, Raster, Shape
from bridge.design.color_names import name_of
from bridge.design.fonts import default_fonts
from bridge.tasks import artwork
from bridge.tasks.edits import derive
from bridge.tasks.edits.naming import group_names, names
from bridge.tasks.edits.scene import Scene
from tests.tasks.edits.examples import own_task, page, words

SEA = {"sea": artwork.sea(200, 200, "#8ecae6", "#126782")}  # with a yellow sun at its top left


def scene(*elements):
    return Scene.of(page(*elements, assets=SEA), default_fonts())


def disc(x, y, fill, side=120):
    return Shape(shape="ellipse", x=x, y=y, width=side, height=side, fill=fill)


def test_a_text_is_quoted_unless_another_holds_its_words():
    shown = scene(words("Sale", 50, 50), words("Summer SALE!", 50, 200), words("Open", 50, 400), words("open", 50, 600))
    assert "the text “Summer SALE!”" in names(shown, 1)
    assert [names(shown, depth) for depth in (0, 2, 3)] == [[], [], []]


def test_words_in_a_raster_count_too():
    pixels = Raster(asset="sea", x=0, y=500, width=300, height=300, text="Sale")
    assert not names(scene(words("Sale", 50, 50), pixels), 0)


@pytest.mark.parametrize(("size", "y", "is_headline"), [(40, 500, True), (80, 500, False), (55, 20, False)])
def test_a_headline_is_much_the_largest(size, y, is_headline):
    assert (
        "the headline" in names(scene(words("Welcome", 50, 200, 100), words("Come in", 50, y, size)), 0)
    ) == is_headline


def test_a_colour_names_a_shape_only_if_no_other_could_be_called_so():
    assert "the red circle" in names(scene(disc(50, 440, "#e00000"), disc(800, 440, "#0000e0")), 0)
    beside_tomato = names(scene(disc(50, 440, "#e00000"), disc(800, 440, "#ff5a2b")), 0)
    assert beside_tomato == ["the red circle on the left", "the leftmost red circle"]


def test_like_shapes_in_a_cluster_have_no_name():
    assert not names(scene(disc(50, 50, "red", 60), disc(115, 60, "red", 60), disc(180, 55, "red", 60)), 1)


def test_a_sun_in_a_picture_is_a_rival_to_a_circle():
    picture = Image(asset="sea", x=0, y=0, width=500, height=500)
    assert names(scene(picture, disc(800, 800, "#ffc060")), 1) == ["the orange circle at the bottom right"]


def test_a_button_is_named_by_its_label_and_a_row_by_its_count():
    button = Shape(x=100, y=100, width=260, height=80, fill="#ffd60a")
    shown = scene(button, words("Book now", 140, 115), *(disc(x, 600, "navy") for x in (100, 300, 500)))
    assert "the “Book now” button" in names(shown, 0)
    assert group_names(shown, (2, 3, 4)) == ["the three blue circles"]
    assert not group_names(scene(*(disc(x, 600, "navy") for x in (100, 300, 500, 700))), (0, 1, 2))


def test_no_change_spoils_the_name_that_another_uses():
    task = own_task(disc(100, 100, "#e00000"), disc(700, 700, "#0000e0"), disc(700, 100, "#00a000"))
    combined = [one for seed in range(60) if len((one := derive(task, seed, ["color", "move"])).edit.kinds) == 2]
    assert len(combined) > 10
    for edit in combined:
        for name, own in (("red", 0), ("blue", 1), ("green", 2)):
            if any(
                f"the {name} circle{end}" in edit.edit.instruction.lower() for end in (" should", " belongs", " so ")
            ):
                others = [one for at, one in enumerate(edit.design.elements) if at != own]
                assert name not in {name_of(one.fill) for one in others}
