import re

import pytest

from bridge.design import Design, Image, Run, Shape, Text
from bridge.design.fonts import default_fonts
from bridge.scoring import score
from bridge.scoring.elementwise.words import words_of
from bridge.tasks import artwork, get_task, sample_ids
from bridge.tasks.description import describe
from bridge.tasks.random_designs import random_design
from bridge.tasks.showing import shown_elements
from tests.scoring import designs
from tests.scoring.designs import scorer


def brief(design):
    return describe(design, {asset: f"file-{asset}.png" for asset in design.assets})


@pytest.mark.parametrize("source", [*sample_ids(), *range(6)])
def test_the_brief_names_every_asset_and_line_of_copy(source):
    design = random_design(source) if isinstance(source, int) else get_task(source).design
    text = brief(design)
    shown = shown_elements(design, default_fonts())
    assert score(design.but(elements=tuple(shown)), design, mode="description").reward > 0.999
    for element in shown:
        if isinstance(element, Text):
            assert all(f"“{line.strip()}”" in text for line in element.text.split("\n"))
        elif not isinstance(element, Shape):
            assert f"file-{element.asset}.png" in text


@pytest.mark.parametrize("task", sample_ids())
def test_the_briefs_places_and_sizes_are_enough(task):
    target = get_task(task).design
    entries = re.findall(r"^\d+\. .*", brief(target), re.MULTILINE)
    elements = []
    for element, entry in zip(target.elements, entries, strict=True):
        across, down = map(int, re.search(r"at (-?\d+)% across and (-?\d+)% down", entry).groups())
        x, y = across * target.width / 100, down * target.height / 100
        if isinstance(element, Text):
            pose = words_of(element, default_fonts(), 1).pose
            elements.append(element.but(x=element.x + x - pose.x, y=element.y + y - pose.y))
        else:
            width, height = map(float, re.search(r"about ([\d.]+) x ([\d.]+) px", entry).groups())
            elements.append(element.but(x=x - width / 2, y=y - height / 2, width=width, height=height))
    built = target.but(elements=tuple(elements))
    assert all(scorer(task, version, "description").grade(built).reward >= 0.9 for version in (3, 4))


RED = Shape(x=50, y=50, width=200, height=150, fill="#ff0000")
WHITE, BLUE = RED.but(fill="#ffffff"), RED.but(y=220, height=40, fill="#0000ff")
WORDS = Text(x=70, y=80, width=160, height=40, runs=(Run(text="Secret", size=30),))
PHOTO = Image(x=70, y=70, width=100, height=50, asset="hills")
HALF = WHITE.but(x=110)


@pytest.mark.parametrize(
    ("elements", "asked"),
    [
        ((PHOTO, WORDS, RED.but(x=80, width=20, fill="#00ff00"), RED), (RED,)),
        ((RED.but(x=900), WORDS.but(y=-300), PHOTO.but(x=-500)), ()),
        ((RED.but(opacity=0), WORDS.but(opacity=0), RED.but(fill=None), RED.but(fill="#ff000000")), ()),
        ((WHITE, designs.restyled(WORDS, color="#ffffff")), ()),
        ((RED, designs.restyled(WORDS, color="#ff0000")), (RED,)),
        ((PHOTO.but(clip="M500 500h9v9z"),), ()),
        ((RED, RED), (RED,)),
        ((WORDS, WORDS), (WORDS,)),
        ((PHOTO, WHITE), ()),
        ((PHOTO, HALF), (PHOTO, HALF)),
        ((WORDS, HALF), (WORDS, HALF)),
        ((PHOTO, RED.but(opacity=0.5)), (PHOTO, RED.but(opacity=0.5))),
        ((RED.but(height=1), RED.but(y=9, fill="#f8f8f8", height=30)),) * 2,
    ],
)
def test_the_brief_asks_only_for_what_shows(elements, asked):
    page = Design(width=400, height=300, assets={"hills": artwork.hills(200, 100, "#5a4fcf", "#ffc48c", "#2b1b4d")})
    target, built = (page.but(elements=(BLUE, *some)) for some in (elements, asked))
    assert brief(target) == brief(built)
    assert len(re.findall(r"^\d+\. ", brief(target), re.MULTILINE)) == 1 + len(asked)
    assert score(built, target, mode="description").reward > 0.999
    assert f"\n{1 + len(elements)}. " in describe(target, {}, reward_version=3)


def test_geometry_is_looser_than_with_a_reference():
    sloppy = designs.jittered(get_task("hiking-poster").design, 0.06)
    tight, loose = (scorer("hiking-poster", 3, mode).grade(sloppy) for mode in ("reference", "description"))
    assert loose.structure > tight.structure + 0.15 and tight.coverage is None


def test_coverage_counts_pictures_and_copy_that_can_be_seen():
    target, grade = get_task("postcard").design, scorer("postcard", 3, "description").grade
    photo, band, title = target.elements
    assert isinstance(photo, Image)
    for elements, coverage in (
        ((photo, band, title.but(y=20)), 1),
        ((band, title), 0.75),
        ((photo, title, band), 0.25),
        ((photo, band, designs.restyled(title, size=4)), 0.25),
    ):
        assert grade(target.but(elements=elements)).coverage == pytest.approx(coverage, abs=0.01)
