import re

import pytest

from bridge.design import Image, Shape, Text
from bridge.design.fonts import default_fonts
from bridge.scoring.elementwise.words import words_of
from bridge.tasks import get_task, sample_ids
from bridge.tasks.description import describe
from bridge.tasks.random_designs import random_design
from tests.scoring import designs
from tests.scoring.designs import scorer


def brief(design):
    return describe(design, {asset: f"file-{asset}.png" for asset in design.assets})


@pytest.mark.parametrize("source", [*sample_ids(), *range(6)])
def test_the_brief_names_every_asset_and_line_of_copy(source):
    design = random_design(source) if isinstance(source, int) else get_task(source).design
    text = brief(design)
    for element in design.elements:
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
