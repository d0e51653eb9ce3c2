"""Edits from users' own files, packs that hold edits, and `bridge score` on them."""

import codecs
import json
import sqlite3
from contextlib import closing

import pytest
from typer.testing import CliRunner

from bridge.cli import app
from bridge.conversion import save
from bridge.design import assets
from bridge.errors import InvalidInput, NotFound
from bridge.tasks import Task, edits, generated
from bridge.tasks.grading import Target, grade
from bridge.tasks.importing import import_pack
from bridge.tasks.importing.building import build_pack
from bridge.tasks.importing.derived import DerivedEdits
from bridge.tasks.importing.pairs import read_instruction
from bridge.tasks.kinds.edit.pairs import as_edit
from bridge.tasks.pictures import pictures_of, renamed
from tests.support.edits import BLUE, GOAL, INSTRUCTION, RED, START, picture
from tests.tasks.stand_ins import FAMILY, font
from tests.tasks.test_packs import run, svg


def pair(folder, name, start=START, goal=GOAL, formats=("json", "json")):
    for side, design, extension in zip(("start", "goal"), (start, goal), formats, strict=True):
        if design:
            save(design, folder / f"{name}.{side}.{extension}")


def rewards(task):
    return [grade(Target.of(task, "reference", 4), design).reward for design in (task.edit.start, task.design)]


def test_pairs_become_edits_and_bad_ones_are_named(catalog, tmp_path):
    folder = tmp_path / "in"
    pair(folder, "test/v1.2")
    (folder / "test/V1.2.TXT").write_text(INSTRUCTION)
    pair(folder, "silent")
    pair(folder, "same", goal=START)
    pair(folder, "half", goal=None)
    pair(folder, "twice")
    pair(folder, "twice", start=None, formats=("svg", "svg"))
    pair(folder, "resized", goal=GOAL.but(width=500))
    pair(folder, "broken", goal=None)
    (folder / "broken.goal.svg").write_text("<svg")
    pair(folder, "wordy")
    (folder / "wordy.txt").write_text("word " * 3000)
    (folder / "notes.txt").write_text("Not an instruction")
    svg(folder, "plain.svg")

    pack = import_pack(folder)
    assert (pack["kinds"], pack["passed_over"]) == ({"edit": 2, "rebuild": 1}, ["notes.txt"])
    details = {skip["item"]: skip["detail"] for skip in pack["first_skipped"]}
    expected = {
        "same": "nothing to edit",
        "half": "half.start.json has no half.goal file",
        "twice": "twice.goal.json and twice.goal.svg",
        "resized": "same canvas",
        "broken": "broken.goal.svg",
        "wordy": "the limit is 10000",
    }
    assert details.keys() == expected.keys() and all(words in details[name] for name, words in expected.items())
    told, silent = catalog.at("in:test", 0), catalog.get("silent")
    assert (told.id, told.kind, told.edit.instruction) == ("in:test-v1.2", "edit", INSTRUCTION)
    assert (told.edit.shows_goal, silent.edit.shows_goal) == (False, True)
    assert rewards(told) == [0, 1]
    assert [(task["kind"], task["difficulty"]) for task in catalog.summaries("test")] == [("edit", "easy")]


@pytest.mark.parametrize("formats", [("svg", "penpot"), ("xcf", "svg"), ("fodp", "xcf"), ("xcf", "xcf")])
def test_the_sides_may_be_in_any_formats(catalog, tmp_path, formats):
    pair(tmp_path / "in", "fair", formats=formats)
    import_pack(tmp_path / "in")
    task = catalog.get("fair")
    assert len(pictures_of(task)) == 1
    only_words = task.edit.start.but(elements=(*task.edit.start.elements[:-1], task.design.elements[-1]))
    assert grade(Target.of(task, "reference", 4), only_words).reward > 0.99


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (b"", "cp1252"),
        (codecs.BOM_UTF16_LE, "utf-16-le"), (codecs.BOM_UTF16_BE, "utf-16-be"),
    ],
)  # fmt: skip
def test_an_instruction_is_read_as_notepad_saves_it(tmp_path, mark, encoding):
    (file := tmp_path / "a.txt").write_bytes(mark + "Write “Café”.\r\nIt costs €5.\r\n".encode(encoding))
    assert read_instruction(file) == "Write “Café”.\nIt costs €5."


def test_an_instruction_that_is_not_text_is_refused(tmp_path):
    (file := tmp_path / "a.txt").write_bytes("Write".encode("utf-16-le"))
    with pytest.raises(InvalidInput, match=r"a\.txt is not text"):
        read_instruction(file)
    with pytest.raises(InvalidInput, match=r"instruction.*U\+001B"):
        as_edit(Task("a", GOAL), START, "Be \x1b bold")


def test_pictures_are_known_by_their_content():
    swapped = as_edit(Task("swapped", START.but(assets={"photo": RED})), START, "Use the red picture.")
    assert pictures_of(swapped) == {"photo": BLUE, "photo-2": RED}
    assert [design.elements[0].asset for design in (swapped.edit.start, swapped.design)] == ["photo", "photo-2"]
    assert rewards(swapped) == [0, 1]

    saved_again = assets.to_uri(assets.from_uri(BLUE) + b"\0")
    alias = as_edit(Task("alias", renamed(GOAL.but(assets={"photo": saved_again}), {"photo": "sea"})), START, "Go.")
    assert (alias.edit.start, alias.design) == (START, GOAL)


def test_edits_of_a_pack_keep_their_splits_fonts_and_leeway(catalog, tmp_path):
    folder = tmp_path / "in"
    save(START, folder / "a.json")
    svg(folder, "test/b.svg", family=FAMILY)
    (folder / "brand.ttf").write_bytes(font())
    import_pack(folder)
    pack = json.loads(run("generate", "--edits", "--from", "in", "--kind", "color", "--json").stdout)
    assert (pack["name"], pack["splits"], pack["fonts"]) == ("in-edits", {"test": 1, "train": 1}, [FAMILY])
    for split in ("train", "test"):
        stored, fresh = catalog.at(f"in-edits:{split}", 0), edits.derive(catalog.at(f"in:{split}", 0), 0, ["color"])
        assert (stored.design, stored.edit, stored.fonts) == (fresh.design, fresh.edit, fresh.fonts)
        assert "color" in catalog.summaries(f"in-edits:{split}")[0]["tags"]
    leeways = [edits.derive(catalog.get("in:a"), seed, ["resize"]).edit.leeway for seed in range(6)]
    run("generate", "--edits", "--from", "in:train", "--kind", "resize", "--per-task", 6, "--name", "loose")
    assert {catalog.get(one).edit.leeway for one in catalog.ids("loose:train")} == set(leeways) != {()}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--edits"], "both --edits and --from"),
        (["--edits", "--from", "nothing"], "no pack 'nothing'; choose from samples, generated, edits"),
        (["--edits", "--from", "generated"], "give --count"),
        (["--edits", "--from", "samples", "--kind", "paint"], "no kind of edit 'paint'"),
        (["--edits", "--from", "samples", "--copy", "a.txt"], "do not go with --edits"),
    ],
)
def test_generate_names_a_mistake(catalog, words, message):
    with pytest.raises((InvalidInput, NotFound), match=message):
        run("generate", *words)


def test_an_interrupted_pack_of_edits_goes_on_and_is_the_same(catalog):
    def build(name, progress=lambda done, total: None):
        source = DerivedEdits(catalog, "generated:test", seed=1, kinds=(), per_task=1, most=3)
        return build_pack(source, catalog.home, name=name, progress=progress)

    def interrupt(done, _):
        if done == 2:
            raise KeyboardInterrupt

    catalog.home.mkdir()
    with pytest.raises(KeyboardInterrupt):
        build("one", interrupt)
    with closing(sqlite3.connect(catalog.home / "packs/one.partial")) as database:
        assert database.execute("SELECT count(*) FROM edits").fetchone() == (1,)
    assert build("one") | {"name": "two"} == build("two")


def test_generate_makes_a_pack_of_the_users_own_pictures(catalog, tmp_path):
    (tmp_path / "pictures").mkdir()
    for name, uri in (
        ("Sea view.png", picture((30, 80, 200), 900, 600)),
        ("poppy.png", picture((200, 30, 30), 600, 600)),
    ):
        (tmp_path / "pictures" / name).write_bytes(assets.from_uri(uri))
    words = "generate", "--pictures", tmp_path / "pictures", "--count", 3, "--json"
    pack = json.loads(run(*words).stdout)
    assert (pack["name"], pack["splits"]) == ("own", {"train": 3})
    used = {name for task_id in catalog.ids("own:train") for name in catalog.get(task_id).design.assets}
    assert used and all(name.startswith(("sea-view", "poppy")) for name in used)
    assert all(set(told["tags"]) & set(generated.TAGS) for told in catalog.summaries("own:train"))
    assert json.loads(run(*words).stdout) == pack
    with pytest.raises(InvalidInput, match="--replace"):
        run(*words, "--seed", 1)


def test_score_grades_an_edit(catalog, tmp_path):
    def score(*words):
        result = CliRunner().invoke(app, ["score", *map(str, words), "--json"], catch_exceptions=False)
        return json.loads(result.stdout)["reward"]

    pair(tmp_path, "a", formats=("svg", "json"))
    start, goal = tmp_path / "a.start.svg", tmp_path / "a.goal.json"
    assert [score(work, goal, "--start", start) for work in (start, goal)] == [0, 1]
    assert score(start, goal) > 0.3
    with pytest.raises(InvalidInput, match="nothing to edit"):
        score(start, goal, "--start", goal)

    run("show", "edits:test-3", "--out", tmp_path)
    assert [score(tmp_path / name, "edits:test-3") for name in ("start.json", "target.json")] == [0, 1]
    assert score(tmp_path / "start.json", "edits:test-3", "--start", tmp_path / "start.json") == 0
    assert score(tmp_path / "target.json", "edits:test-3", "--report", tmp_path / "report") == 1
