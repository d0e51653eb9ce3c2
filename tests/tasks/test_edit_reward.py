"""The reward of an edit, on one design and on ways of changing it that were written by hand."""

import random

import numpy as np
import pytest
from fontTools.misc.transform import Transform

from bridge.design import Design, Gradient, Image, Raster, Run, Shape, Text, assets, layout, render
from bridge.design.fonts import default_fonts
from bridge.design.model import PAINT, Crop, Stop
from bridge.errors import InvalidInput, TooLarge
from bridge.tasks import Task, grading
from bridge.tasks.edit import BACKGROUND, READABLE, Edit, Leeway
from bridge.tasks.kinds.edit.grader import EditGrader

PHOTO, BADGE, PRICE, HEADLINE, BODY, BUTTON, LABEL, DOT = range(8)
STORY = "Fresh bread, local cheese and flowers from forty growers, every Saturday from {} in the morning until noon."


def picture(seed):
    patches = np.random.default_rng(seed).integers(30, 200, (6, 8, 3), dtype=np.uint8)
    return assets.to_uri(assets.encode_png(patches.repeat(40, 0).repeat(40, 1)))


def text(words, x, y, width, align="left", **style):
    return Text(x=x, y=y, width=width, height=100, align=align, runs=(Run(text=words, **style),))


START = Design(
    width=1000,
    height=800,
    background="#f6f1e7",
    assets={"market": picture(1), "harbour": picture(2)},
    elements=(
        Image(asset="market", x=560, y=60, width=380, height=285),
        Shape(shape="ellipse", x=500, y=260, width=140, height=140, fill="#0f766e"),
        text("£5", 500, 300, 140, "center", size=48, color="#ffffff", weight=700),
        text("Summer market", 60, 80, 490, size=56, color="#1f2937"),
        text(STORY.format("eight"), 60, 460, 520, size=24, color="#374151"),
        Shape(x=60, y=660, width=240, height=64, radius=12, fill="#1d4ed8"),
        text("Book a stall", 60, 676, 240, "center", size=26, color="#ffffff"),
        Shape(shape="ellipse", x=880, y=700, width=30, height=30, fill="#b45309"),
    ),
)


def changed(design, index, **fields):
    element = design.elements[index]
    if style := {name: fields.pop(name) for name in list(fields) if name in Run.model_fields}:
        fields["runs"] = tuple(run.but(**style) for run in element.runs)
    return design.but(elements=(*design.elements[:index], element.but(**fields), *design.elements[index + 1 :]))


def moved(design, indices, across, down):
    for index in indices:
        design = changed(design, index, x=design.elements[index].x + across, y=design.elements[index].y + down)
    return design


def without(design, *indices):
    return design.but(elements=tuple(one for index, one in enumerate(design.elements) if index not in indices))


def added(design, *elements):
    return design.but(elements=(*design.elements, *elements))


def rewarding(goal, *leeway, start=START, held=None):
    grader = EditGrader(Edit(start=start, instruction="Do it.", leeway=leeway, held=held), goal, default_fonts())

    def reward(submission, export=None):
        grade = grader.grade(submission, export)
        assert sum(loss.amount for loss in grade.losses) == pytest.approx(1 - grade.reward, abs=1e-5)
        return grade.reward

    return reward


EDITS = {
    "words": lambda design: changed(design, HEADLINE, text="Winter fair"),
    "one letter": lambda design: changed(design, BODY, text=STORY.format("eigth")),
    "a comma": lambda design: changed(design, BODY, text=STORY.format("eight,")),
    "font": lambda design: changed(design, HEADLINE, font="PT Serif"),
    "bold": lambda design: changed(design, BODY, weight=700),
    "italic": lambda design: changed(design, BODY, italic=True),
    "underline": lambda design: changed(design, HEADLINE, underline=True),
    "size": lambda design: changed(design, HEADLINE, size=44),
    "text colour": lambda design: changed(design, BODY, color="#9f1239"),
    "alignment": lambda design: changed(design, BODY, align="right"),
    "fill": lambda design: changed(design, BUTTON, fill="#be123c"),
    "corners": lambda design: changed(design, BUTTON, radius=32),
    "background": lambda design: design.but(background="#dbeafe"),
    "other picture": lambda design: changed(design, PHOTO, asset="harbour"),
    "crop": lambda design: changed(design, PHOTO, crop=Crop(width=0.7), width=266),
    "mirror": lambda design: changed(design, PHOTO, flip_x=True),
    "opacity": lambda design: changed(design, PHOTO, opacity=0.5),
    "rotation": lambda design: changed(design, HEADLINE, rotation=-8),
    "nudge": lambda design: moved(design, [BODY], 10, 0),
    "move": lambda design: moved(design, [BUTTON, LABEL], 400, 0),
    "order": lambda design: design.but(elements=(*design.elements[1:3], design.elements[0], *design.elements[3:])),
    "delete text": lambda design: without(design, BODY),
    "delete shape": lambda design: without(design, BADGE, PRICE),
    "duplicate": lambda design: added(design, design.elements[DOT].but(x=820)),
    "add": lambda design: added(design, text("Free entry", 640, 560, 300, size=36)),
}


@pytest.mark.parametrize("name", EDITS)
def test_the_start_earns_nothing_the_goal_all_and_damage_costs(name):
    goal = EDITS[name](START)
    reward = rewarding(goal)
    assert (reward(START), reward(goal)) == (0, 1)
    dot = next(index for index, one in enumerate(goal.elements) if one == START.elements[DOT])
    assert 0.3 < reward(without(goal, dot)) < 0.6
    assert reward(changed(goal, dot, fill="#000000")) < 0.8
    assert reward(added(goal, Shape(x=700, y=620, width=60, height=60, fill="#000000"))) < 0.9
    assert reward(START.blank()) < 0.02
    assert reward(without(START, DOT)) == 0


def test_each_part_earns_its_share_however_small_it_looks():
    steps = [EDITS[name] for name in ("one letter", "other picture", "fill", "duplicate")]
    designs = [START]
    for step in steps:
        designs.append(step(designs[-1]))
    reward = rewarding(designs[-1])
    assert [reward(design) for design in designs] == pytest.approx([0, 0.25, 0.5, 0.75, 1], abs=0.02)


@pytest.mark.parametrize(("indices", "distance"), [([BODY], 60), ([BUTTON, LABEL], 120), ([PHOTO], -40), ([DOT], -50)])
def test_a_move_earns_more_the_nearer_it_comes(indices, distance):
    reward = rewarding(moved(START, indices, 0, -distance))
    rewards = [reward(moved(START, indices, 0, -distance * share)) for share in (-0.3, 0.4, 0.7, 0.99)]
    assert rewards[0] == 0 < rewards[1] < rewards[2] < 0.9
    assert rewards[3] > 0.99


def test_the_right_edit_on_the_wrong_element_earns_next_to_nothing():
    assert rewarding(changed(START, HEADLINE, color="#be123c"))(changed(START, BODY, color="#be123c")) == 0
    assert rewarding(changed(START, HEADLINE, text="Winter fair"))(changed(START, BODY, text="Winter fair")) < 0.1
    assert rewarding(without(START, HEADLINE))(without(START, BODY)) == 0


def test_what_should_have_gone_costs_wherever_it_is_left():
    goal = EDITS["words"](START)
    assert rewarding(goal)(added(START, goal.elements[HEADLINE])) < 0.5
    assert rewarding(without(START, HEADLINE))(moved(START, [HEADLINE], 0, 100)) < 0.05
    assert rewarding(without(START, PHOTO))(moved(START, [PHOTO], 0, 340)) < 0.05


def test_a_mended_text_must_be_right_in_its_other_aspects():
    goal = EDITS["one letter"](START)
    reward = rewarding(goal)
    assert reward(moved(goal, [BODY], 1, 1)) > 0.999
    assert reward(moved(goal, [BODY], 80, 0)) < 0.7
    assert reward(changed(goal, BODY, color="#dc2626")) < 0.7


def test_a_result_that_is_built_in_another_way_earns_in_full():
    goal = EDITS["words"](EDITS["fill"](START))
    assert rewarding(goal)(as_pixels(goal, BUTTON, BADGE, DOT)) > 0.995
    pieces = [text(words, 60, y, 400, size=40) for words, y in (("Free entry", 170), ("for children", 218))]
    both = added(START, text("Free entry\nfor children", 60, 170, 400, size=40))
    assert rewarding(both)(added(START, *pieces)) == 1


def test_text_in_a_new_size_may_keep_its_top_its_middle_or_its_baseline():
    goal = changed(START, HEADLINE, size=36)
    reward = rewarding(goal)
    assert [reward(moved(goal, [HEADLINE], 0, down)) for down in (0, 12, 19)] == [1, 1, 1]
    assert reward(moved(goal, [HEADLINE], 0, 100)) < 0.75


def test_text_in_a_new_font_may_keep_its_baseline():
    goal = changed(START, HEADLINE, font="Poppins")
    old, new = (layout.lay_out(design.elements[HEADLINE], default_fonts())[0].baseline for design in (START, goal))
    assert abs(old - new) > 0.5
    assert [rewarding(goal)(moved(goal, [HEADLINE], 0, down)) for down in (old - new, -8, 8)] == [1, 1, 1]


def as_pixels(design, *indices):
    """As GIMP holds shapes."""
    for index in indices:
        size, name = render.pixel_size(design), f"paint-{index}"
        pixels = render.sprite(design.elements[index], {}, default_fonts(), Transform(), size)
        paint = Raster(asset=name, x=0, y=0, width=design.width, height=design.height, reason=PAINT)
        design = design.but(
            assets=design.assets | {name: assets.to_uri(assets.encode_png(render.unpremultiplied(pixels)))},
            elements=(*design.elements[:index], paint, *design.elements[index + 1 :]),
        )
    return design


def test_what_the_app_cannot_hold_is_not_the_agents_fault():
    stops = Stop(offset=0, color="#1d4ed8"), Stop(offset=1, color="#9333ea")
    start = changed(START, BUTTON, fill=Gradient(stops=stops))
    held = without(changed(changed(start, BUTTON, fill="#5840e1"), BODY, font="Arimo"), DOT)
    for name in ("words", "move", "one letter", "text colour"):
        reward = rewarding(EDITS[name](start), start=start, held=held)
        assert reward(held) == 0
        assert reward(EDITS[name](held)) > 0.98, name


def test_words_that_are_no_longer_live_are_damage_though_no_pixel_changed():
    goal = EDITS["fill"](START)
    assert rewarding(goal)(as_pixels(goal, HEADLINE)) < 0.6


def test_the_apps_picture_decides_what_was_done():
    goal = EDITS["fill"](START)
    reward = rewarding(goal)
    assert reward(goal, render.render_png(START)) < 0.05
    assert reward(goal, render.render_png(changed(goal, DOT, fill="#22c55e"))) == 1


@pytest.mark.parametrize(
    ("index", "field"), [(HEADLINE, "color"), (BUTTON, "fill"), (DOT, "fill"), (BACKGROUND, "background")]
)
def test_every_red_is_red(index, field):
    def painted(shade):
        return START.but(background=shade) if index == BACKGROUND else changed(START, index, **{field: shade})

    reward = rewarding(painted("#dc2626"), Leeway(element=index, color="red"))
    assert [reward(painted(shade)) for shade in ("#ff0000", "#c9211e", "#990000")] == [1, 1, 1]
    assert reward(painted("#16a34a")) < 0.3
    assert reward(START) == 0
    if field == "fill":
        assert reward(as_pixels(painted("#ff0000"), index)) > 0.99


def test_larger_text_may_be_of_any_fair_size():
    reward = rewarding(changed(START, BODY, size=30), Leeway(element=BODY, scale=(0.9, 1.3)))
    assert [reward(changed(START, BODY, size=size)) for size in (27, 32, 36)] == [1, 1, 1]
    assert reward(changed(START, BODY, size=20)) == 0 < reward(changed(START, BODY, size=25.5)) < 0.8


@pytest.mark.parametrize("build", [lambda design: design, lambda design: as_pixels(design, DOT)])
def test_a_larger_shape_may_grow_from_any_side(build):
    def grown(side, anchor):
        back = anchor * (side - 30)
        return changed(START, DOT, x=880 - back, y=700 - back, width=side, height=side)

    reward = rewarding(grown(50, 0.5), Leeway(element=DOT, scale=(0.8, 1.8)))
    assert min(reward(build(grown(side, anchor))) for side in (42, 85) for anchor in (0, 0.5, 1)) > 0.99
    assert reward(build(moved(grown(60, 0), [DOT], -150, 0))) < 0.3


def test_a_button_may_go_anywhere_in_its_corner_but_takes_its_label():
    corner = 650, 520, 880, 660
    goal = moved(START, [BUTTON, LABEL], 600, -100)
    reward = rewarding(goal, Leeway(element=BUTTON, centre=corner), Leeway(element=LABEL, centre=corner))
    assert reward(moved(START, [BUTTON, LABEL], 680, -50)) > 0.995
    assert reward(moved(moved(START, [BUTTON], 680, -50), [LABEL], 500, -150)) < 0.6
    assert reward(moved(START, [BUTTON, LABEL], 200, -50)) < 0.3


@pytest.mark.parametrize("faint", ["#e7e0d0", "#f6f1e7", "#8a8a8a"])
def test_any_readable_colour_mends_faint_text(faint):
    start = changed(START, LABEL, color="#2b59da", size=20) if faint == "#8a8a8a" else changed(START, BODY, color=faint)
    index = LABEL if faint == "#8a8a8a" else BODY
    goal = changed(start, index, color=START.elements[index].runs[0].color)
    reward = rewarding(goal, Leeway(element=index, color=READABLE), start=start)
    fair = ("#fde68a", "#ffffff") if index == LABEL else ("#000000", "#9f1239")
    assert [reward(changed(start, index, color=shade)) for shade in fair] == [1, 1]
    assert reward(start) == 0
    assert reward(changed(start, index, color="#a3a3a3")) < 0.75


def test_any_serif_and_any_bold_will_do():
    reward = rewarding(changed(START, HEADLINE, font="PT Serif"), Leeway(element=HEADLINE, fonts=("Abril Fatface",)))
    assert reward(changed(START, HEADLINE, font="Abril Fatface")) == 1
    assert reward(changed(START, HEADLINE, font="Arimo")) < 0.4
    reward = rewarding(changed(START, HEADLINE, font="Arimo"), Leeway(element=HEADLINE, fonts=("Bebas Neue",)))
    assert reward(changed(START, HEADLINE, font="Bebas Neue")) == 1
    reward = rewarding(changed(START, HEADLINE, weight=700), Leeway(element=HEADLINE, weights=(600, 900)))
    assert reward(changed(START, HEADLINE, weight=900)) == 1


def test_no_random_change_to_something_else_raises_the_reward():
    dice, goal = random.Random(0), EDITS["words"](EDITS["fill"](START))
    reward, half = rewarding(goal), EDITS["fill"](START)
    for _ in range(12):
        index = dice.choice([PHOTO, BADGE, PRICE, BODY, DOT])
        for design in (half, goal):
            shifted = moved(design, [index], dice.choice([-1, 1]) * dice.uniform(15, 80), dice.uniform(-40, 40))
            assert reward(shifted) < 0.98 * reward(design)


def test_a_pair_that_looks_the_same_is_refused():
    hidden = START.but(elements=(Shape(x=600, y=100, width=50, height=50, fill="red"), *START.elements))
    for goal in (START, hidden, moved(START, [BODY], 0.3, 0)):
        with pytest.raises(InvalidInput, match="look the same"):
            rewarding(goal)


def test_too_many_changes_are_refused():
    dots = [Shape(x=index, y=5, width=3, height=3, fill="red") for index in range(501)]
    with pytest.raises(TooLarge, match="501 elements differ"):
        rewarding(added(START, *dots))


def test_an_edit_needs_the_reward_that_judges_the_look():
    task = Task("mine", EDITS["fill"](START), kind="edit", edit=Edit(start=START, instruction="Make it red."))
    with pytest.raises(InvalidInput, match="needs reward version 4, not 3"):
        grading.grader_of(grading.Target.of(task, "reference", 3))


@pytest.mark.parametrize("hidden", [BODY, DOT])
@pytest.mark.parametrize("way", ["move", "delete"])
def test_what_the_start_hides_must_be_there_once_it_is_uncovered(hidden, way):
    box = START.elements[hidden]
    cover = Shape(x=box.x - 5, y=box.y - 5, width=box.width + 10, height=box.height + 10, fill="#7c3aed")
    start, last = added(START, cover), len(START.elements)
    uncovered = without(start, last) if way == "delete" else moved(start, [last], 0, -box.height - 12)
    goal = changed(uncovered, HEADLINE, color="#be123c")
    reward = rewarding(goal, start=start)
    assert (reward(start), reward(goal)) == (0, 1)
    assert reward(without(goal, hidden)) < 0.6
    assert reward(changed(start, HEADLINE, color="#be123c")) == pytest.approx(0.5, abs=0.01)
