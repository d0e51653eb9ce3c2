import hashlib
import json
import os
import subprocess
import sys
from functools import cache
from itertools import combinations
from pathlib import Path

import pytest

from benchmarks.generated import NEAR, difference, look, nearest
from bridge.design import Image, Text, assets, layout, render
from bridge.design.fonts import default_fonts
from bridge.errors import InvalidInput, NotFound
from bridge.scoring import score
from bridge.scoring.audit import audit
from bridge.scoring.look.originals import Originals
from bridge.tasks.generated import SPLITS, TAGS, VERSION, _composer, generated_task, laid_out, planned, stock_picture
from bridge.tasks.generated.chance import permuted
from bridge.tasks.generated.layouts import TEST_FAMILIES, TRAINING_FAMILIES
from bridge.tasks.generated.palettes import SCHEMES
from bridge.tasks.generated.pictures import TEST_KINDS, TRAINING_KINDS
from bridge.tasks.generated.stock import stock_topics

PINNED = json.loads((Path(__file__).parent / "digests.json").read_text())


def digest(name):
    split, index = name.split("-")
    # By Python's own JSON, whose numbers are the same in every release.
    text = json.dumps(generated_task(split, int(index)).design.model_dump(exclude_defaults=True), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@cache
def one_of_each(attribute):
    found = {}
    for split in ("validation", "test"):
        for index in range(SPLITS[split]):
            found.setdefault(getattr(planned(split, index), attribute), (split, index))
    return list(found.values())


def test_no_task_changes_within_a_version():
    """If this fails after a deliberate change, raise VERSION and pin the new digests."""
    assert {name: digest(name) for name in PINNED[str(VERSION)]} == PINNED[str(VERSION)]


def test_a_task_depends_on_neither_hash_order_nor_the_processor_nor_earlier_tasks():
    from numpy._core._multiarray_umath import __cpu_dispatch__

    names = list(PINNED[str(VERSION)])[::-6]
    program = f"from {__name__} import digest; print(*map(digest, {names}))"
    plain = {"PYTHONHASHSEED": "77", "NPY_DISABLE_CPU_FEATURES": " ".join(__cpu_dispatch__), "LC_ALL": "C"}
    root = Path(__file__).parents[3]
    output = subprocess.check_output([sys.executable, "-c", program], env=os.environ | plain, cwd=root, text=True)
    assert output.split() == [PINNED[str(VERSION)][name] for name in names]


def test_a_task_is_named_for_its_split_index_and_version():
    task = generated_task("validation", 999)
    assert (task.id, task.pack, task.split) == (
        "generated:validation-999",
        f"generated@{VERSION}",
        "generated:validation",
    )
    assert len(task.tags) == 2
    assert set(task.tags) <= set(TAGS)


@pytest.mark.parametrize(("split", "index"), [("train", -1), ("train", 100_000), ("test", 1000), ("dev", 0)])
def test_there_is_no_task_outside_the_splits(split, index):
    with pytest.raises(NotFound, match=split):
        generated_task(split, index)


def test_each_family_is_readable_scores_1_and_has_pictures_that_the_reward_tells_apart():
    assert len(one_of_each("family")) == len(TRAINING_FAMILIES) + len(TEST_FAMILIES)
    for split, index in one_of_each("family"):
        design = generated_task(split, index).design
        assert audit(design).findings == [], (split, index)
        assert score(design, design).reward == 1, (split, index)
        originals = Originals(design)
        assert [originals.find(uri).asset for uri in design.assets.values()] == list(design.assets)
        for image in (one for one in design.elements if isinstance(one, Image)):
            picture, crop = assets.load(design.assets[image.asset]), image.crop
            shown = picture.width() / picture.height() * (crop.width / crop.height if crop else 1)
            assert shown == pytest.approx(image.width / image.height, rel=0.015)


def test_text_fills_its_box_with_room_to_spare_in_every_family_and_topic():
    fonts = default_fonts()
    for split, index in one_of_each("family") + one_of_each("topic"):
        _, page = laid_out(split, index)
        for text in (one for one in page.elements if isinstance(one, Text)):
            lines = layout.lay_out(text, fonts)
            assert text.height == pytest.approx(len(lines) * text.runs[0].size * text.line_height, abs=1.01)
            assert max(line.shaped.width for line in lines) <= 0.985 * text.width
            for factor in (0.985, 1.015):
                other = layout.lay_out(text.but(width=text.width * factor), fonts)
                assert [line.start for line in other] == [line.start for line in lines], (split, index, text.text)
            glyphs = [glyph for line in lines for piece in line.shaped.pieces for glyph, _, _ in piece.glyphs]
            assert 0 not in glyphs, text.text
            assert not set("{}~|\u200b") & set(text.text)


def test_right_to_left_copy_mirrors_the_layout():
    plans = ((index, planned("train", index)) for index in range(20_000))
    sides = {}
    for index, plan in plans:
        if plan.family.name == "side-strip" and plan.topic.script not in sides:
            page = laid_out("train", index)[1]
            sides[plan.topic.script] = page.elements[0].x > page.page.width / 2, page.elements[-1].align
        if {"latin", "arabic", "hebrew"} <= set(sides):
            break
    assert (sides["latin"], sides["arabic"], sides["hebrew"]) == ((False, "left"), (True, "right"), (True, "right"))


def test_the_test_split_has_its_own_families_copy_and_pictures():
    def material(held_out):
        subjects = _composer(held_out).subjects
        topics = {topic for _, topic, _ in subjects}
        lines = {
            row[:2] for topic in topics for field, rows in topic.fields.items() for row in rows if field != "picture"
        }
        kinds = {kind for topic in topics for row in topic.rows("picture") for kind in row}
        kinds |= {row[3] for topic in topics for row in topic.rows("pictured")}
        return {family.draw for family, _, _ in subjects}, lines, kinds

    training, test = material(False), material(True)
    assert [ours & theirs for ours, theirs in zip(training, test, strict=True)] == [set(), set(), set()]
    assert (training[2], test[2]) == (set(TRAINING_KINDS), set(TEST_KINDS))
    for split in SPLITS:
        for plan in (planned(split, index) for index in range(0, SPLITS[split], SPLITS[split] // 200)):
            assert (plan.family in TEST_FAMILIES, plan.topic in stock_topics(True)) == (split == "test",) * 2


def test_no_two_tasks_of_a_family_share_a_colour_scheme():
    plans = [planned("test", index) for index in range(SPLITS["test"])]
    assert len({(plan.family, plan.scheme) for plan in plans}) == len(plans)
    # For training it follows from there being more schemes than a family has tasks.
    subjects = _composer(False).subjects
    turns = -(-(SPLITS["train"] + SPLITS["validation"]) // len(subjects))
    most = max(sum(one is family for one, _, _ in subjects) for family in TRAINING_FAMILIES)
    assert turns * most <= len(set(SCHEMES)) == len(SCHEMES)


@pytest.mark.parametrize("count", [1, 2, 7, 64, 385])
def test_a_shuffle_holds_each_number_once(count):
    assert sorted(permuted(index, count, "seed") for index in range(count)) == list(range(count))


def test_the_measure_of_near_duplicates_finds_copies_and_passes_other_designs():
    designs = [generated_task(split, index).design for split, index in one_of_each("family")[:12]]
    looks = [look(design) for design in designs]
    assert min(difference(*pair) for pair in combinations(looks, 2)) == pytest.approx(nearest(looks)[0][0], abs=1e-3)
    assert nearest(looks)[0][0] > NEAR
    for design, own in zip(designs, looks, strict=True):
        last = [one for one in design.elements if isinstance(one, Text)][-1]
        reworded = last.but(runs=(last.runs[0].but(text="Other words"),))
        whole = assets.to_uri(render.render_png(design, render.pixel_size(design, 0.4)))
        flat = Image(asset="all", x=0, y=0, width=design.width, height=design.height)
        copies = (
            design.but(elements=tuple(reworded if one is last else one for one in design.elements)),
            design.but(elements=tuple(one.but(x=one.x + 1) for one in design.elements)),
            design.but(assets={"all": whole}, elements=(flat,)),
        )
        assert max(difference(own, look(copy)) for copy in copies) < NEAR


@pytest.mark.parametrize("aspect", [0.02, 0.5, 1, 3, 50])
def test_a_stock_picture_has_the_shape_and_split_asked_for(aspect):
    name, uri = stock_picture("test", 5, aspect, unlike=TEST_KINDS[1:])
    height, width, _ = assets.decode(assets.from_uri(uri)).shape
    assert (name, width / height) == (TEST_KINDS[0], pytest.approx(aspect, rel=0.01))
    assert stock_picture("validation", aspect, aspect)[0] in TRAINING_KINDS


def test_a_stock_picture_that_cannot_be_is_refused():
    with pytest.raises(InvalidInput, match="aspect"):
        stock_picture("train", 0, float("nan"))
    with pytest.raises(InvalidInput, match="every kind"):
        stock_picture("test", 0, 1, unlike=TEST_KINDS)
