import json
from contextlib import suppress

import pytest

from bridge.conversion import load, save
from bridge.design import Design, Shape, Text, layout
from bridge.errors import InvalidInput
from bridge.scoring.audit import audit
from bridge.tasks.edits import MOST_ELEMENTS, derive
from bridge.tasks.importing import import_pack
from bridge.tasks.random_designs import random_design
from bridge.tasks.task import Task, get_task, sample_ids
from tests.tasks.edits.examples import difference, own_task, reward, words
from tests.tasks.stand_ins import write_data_set


def assert_sound(source, task):
    for design in (task.edit.start, task.design):
        Design.model_validate(design.model_dump())
    before, after = ({(one.text, one.kind) for one in audit(it.design, it.fonts).blockers} for it in (source, task))
    assert after <= before
    assert all(-1 <= one.element < len(task.design.elements) for one in task.edit.leeway)
    assert task.edit.start.elements != task.design.elements or task.edit.start.background != task.design.background


@pytest.mark.parametrize("name", sample_ids()[::2])
def test_a_sample_gives_an_edit(name):
    assert_sound(get_task(name), derive(get_task(name), 0))


def test_any_design_gives_a_sound_edit_or_a_refusal():
    made = 0
    for seed in range(20):
        with suppress(InvalidInput):
            source = Task(f"random-{seed}", random_design(seed))
            assert_sound(source, derive(source, seed))
            made += 1
    assert made > 10


def test_a_crello_design_gives_edits_in_its_own_fonts(catalog, tmp_path, test_data):
    record = json.loads((test_data / "crello/furniture-sale.v5.json").read_text())
    import_pack(write_data_set(tmp_path / "in", test=[record]))
    source = catalog.get("crello:xxx")
    for seed in range(3):
        task = derive(source, seed)
        assert task.fonts is source.fonts
        assert_sound(source, task)
        assert reward(task, task.design) == 1


def test_recorded_lines_keep_their_breaks_and_their_anchor(tmp_path):
    text = words("Open on Monday\nand on every holiday", 150, 400, 50).but(align="center")
    save(own_task(text).design, tmp_path / "page.svg")
    source = Task("read", load(tmp_path / "page.svg"))
    assert source.design.elements[0].lines
    for kind in ("words", "typo", "size", "font"):
        [old], [new] = difference(derive(source, 0, [kind]))
        assert old.x + old.width / 2 == pytest.approx(new.x + new.width / 2, abs=0.01)
        for one in (old, new):
            assert [line.text for line in layout.lay_out(one, source.fonts)] == one.text.split("\n")


def test_a_designs_words_are_never_read_as_a_template():
    task = derive(own_task(words("{0} and {name}", 100, 400)), 0, ["size"])
    assert "“{0} and {name}”" in task.edit.instruction


def test_a_seed_decides_the_edit():
    source = get_task("postcard")
    assert derive(source, 3).edit == derive(source, 3).edit
    assert len({derive(source, seed).edit.instruction for seed in range(8)}) > 5


def test_edits_of_other_kinds_have_other_ids():
    assert len({derive(get_task("postcard"), 1, kinds).id for kinds in ([], ["typo"], ["font"])}) == 3


def test_up_to_four_changes_are_made_to_different_elements():
    source = own_task(
        *(
            words(f"{word} tickets", 100, 60 + 150 * row)
            for row, word in enumerate(("Day", "Week", "Group", "Child", "Year"))
        )
    )
    counts = set()
    for seed in range(25):
        task = derive(source, seed, ["color", "size", "style", "font"])
        counts.add(len(task.edit.kinds))
        assert sum(isinstance(one, Text) for one in difference(task)[1]) == len(task.edit.kinds)
    assert counts == {1, 2, 3, 4}


@pytest.mark.parametrize(
    ("elements", "kinds", "cause"),
    [
        ((), ["recolour"], "'recolour' is not a kind of edit"),
        ((words("Hello", 10, 10),), ["crop-picture"], "own allows no edit of the kind crop-picture"),
        ((Shape(x=0, y=0, width=5, height=5),) * (MOST_ELEMENTS + 1), [], "at most 2000"),
    ],
)
def test_what_cannot_be_derived_is_refused_with_its_cause(elements, kinds, cause):
    with pytest.raises(InvalidInput, match=cause):
        derive(own_task(*elements), 0, kinds)
