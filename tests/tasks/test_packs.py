"""The catalog, packs from folders, and the commands."""

import json
import shutil
import sqlite3
from contextlib import closing

import pptx
import pytest
from typer.testing import CliRunner

from bridge.cli.tasks import commands
from bridge.conversion import save
from bridge.design import Design, Shape
from bridge.design.fonts import default_fonts
from bridge.errors import InvalidInput, NotFound, SetupError
from bridge.scoring import score
from bridge.settings import Settings
from bridge.tasks import Task, get_task
from bridge.tasks.importing import import_pack
from bridge.tasks.importing.writer import PackWriter
from tests.tasks.stand_ins import FAMILY, font

MADE = [f"{pack}:{split}" for pack in ("generated", "edits") for split in ("train", "validation", "test")]


def svg(folder, name, text="Hello", family="Lato"):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100">'
        f'<text x="10" y="50" font-size="30" font-family="{family}">{text}</text></svg>'
    )
    return path


def run(*words):
    result = CliRunner().invoke(commands, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def test_an_empty_home_has_the_samples(catalog):
    assert catalog.splits() == ["samples", *MADE]
    task = catalog.at("samples", 6)
    assert catalog.summaries("samples", 6, 7) == [
        {"id": "postcard", "pack": "samples@1", "width": 900, "height": 600, "elements": 3}
        | {
            "kind": "rebuild",
            "difficulty": "easy",
            "tags": ["picture", "shape", "text"],
            "split": "samples",
            "index": 6,
        }
    ]
    assert task is catalog.get("postcard")
    assert task.fonts is default_fonts()
    for name in ("nothing", "a:b", "../x:y", "\ud800", ""):
        for look_up in (catalog.get, catalog.count):
            with pytest.raises(NotFound):
                look_up(name)
    for index in (-1, catalog.count("samples")):
        with pytest.raises(NotFound, match="numbered from 0"):
            catalog.at("samples", index)


def test_a_folder_becomes_a_pack_with_splits_fonts_and_reasons(catalog, tmp_path):
    folder = tmp_path / "My designs"
    svg(folder, "a: b.svg", family=FAMILY)
    svg(folder, "a b.svg", family="Unheard Of")
    svg(folder, "test/été.svg")
    svg(folder, "blank.svg", text="")
    svg(folder, ".hidden/old.svg")
    (folder / "broken.svg").write_text("<svg")
    (folder / "brand.ttf").write_bytes(font())
    result = run("import", folder)
    assert "has 3 tasks (test: 1, train: 2)" in result.stdout
    for line in ("skipped 2 (cannot be scored: 1, unreadable file: 1)", "skipped broken: ", "Unheard Of: 1"):
        assert line in result.stderr

    listing = json.loads(run("--json", "--split", "train").stdout)
    assert [task["id"] for task in listing["tasks"]] == ["My-designs:a-b", "My-designs:a-b-2"]
    assert "Hello" not in json.dumps(listing)
    assert "My-designs:test-été" in run("--limit", 1).stdout
    task = catalog.at("My-designs:train", 1)
    assert task.pack == f"My-designs@{listing['packs'][0]['version']}"
    assert task.fonts.face(task.design.elements[0].runs[0].font).family == FAMILY


@pytest.mark.parametrize("suffix", [".svg", ".pptx", ".odp", ".xcf", ".penpot", ".json"])
def test_each_kind_of_file_makes_a_task(catalog, tmp_path, suffix):
    original = get_task("postcard").design
    save(original, tmp_path / f"in/card{suffix}")
    import_pack(tmp_path / "in")
    assert score(catalog.get("in:card").design, original).reward > 0.98


def test_each_slide_makes_a_task(catalog, tmp_path):
    deck = pptx.Presentation()
    for words in ("One", "", "Three"):
        deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 3_000_000, 900_000).text = words
    deck.save(tmp_path / "deck.pptx")
    assert import_pack(tmp_path / "deck.pptx")["first_skipped"][0]["item"] == "deck-p2"
    assert [task["id"] for task in catalog.summaries("train")] == ["deck:deck-p1", "deck:deck-p3"]
    assert catalog.get("deck-p3").design.elements[0].text == "Three"


def test_a_pack_is_replaced_only_when_asked_and_then_has_a_new_version(catalog, tmp_path):
    first = import_pack(svg(tmp_path, "one.svg"))
    assert import_pack(tmp_path / "one.svg") == first
    changed = svg(tmp_path, "one.svg", "Goodbye")
    with pytest.raises(InvalidInput, match="--replace"):
        import_pack(changed)
    with pytest.raises(InvalidInput, match=r"nothing in .* makes a task.*blank canvas"):
        import_pack(svg(tmp_path, "blank.svg", ""), name="one", replace=True)
    assert catalog.get("one").design.elements[0].text == "Hello"
    assert import_pack(changed, replace=True)["version"] != first["version"]
    assert catalog.get("one").design.elements[0].text == "Goodbye"


def test_a_bare_name_is_refused_where_two_packs_have_it(catalog, tmp_path):
    for name in "ab":
        import_pack(svg(tmp_path, "one.svg"), name=name)
    with pytest.raises(InvalidInput, match="say a:train or b:train"):
        catalog.count("train")
    with pytest.raises(InvalidInput, match="say a:one or b:one"):
        catalog.get("one")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "../up"}, "cannot be named"),
        ({"name": "samples"}, "cannot be named"),
        ({"splits": ["test"]}, "has no split 'test'; it has train"),
    ],
)
def test_bad_options_are_named(catalog, tmp_path, options, message):
    with pytest.raises(InvalidInput, match=message):
        import_pack(svg(tmp_path, "one.svg"), **options)


def test_a_second_import_of_the_same_pack_is_turned_away(catalog, tmp_path):
    def meanwhile(*_):
        with pytest.raises(SetupError, match="another import"):
            import_pack(tmp_path / "one.svg")

    assert import_pack(svg(tmp_path, "one.svg"), progress=meanwhile)["splits"] == {"train": 1}


def test_damaged_and_newer_packs_are_named(catalog, tmp_path):
    import_pack(svg(tmp_path, "one.svg"))
    path = catalog.home / "packs/one.pack"
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 3")
    with pytest.raises(SetupError, match="has format 3"):
        catalog.splits()
    path.write_bytes(b"not a pack" * 100)
    with pytest.raises(SetupError, match=r"one\.pack cannot be read"):
        catalog.get("one:one")
    assert catalog.get("postcard").id == "postcard"


def as_format_1(path):
    with closing(sqlite3.connect(path)) as database:
        dropped = "".join(f"ALTER TABLE tasks DROP COLUMN {column};" for column in ("kind", "difficulty", "tags"))
        without_labels = "UPDATE about SET json = json_remove(json, '$.kinds', '$.tags');"
        database.executescript(f"{dropped} {without_labels} DROP TABLE edits; PRAGMA user_version = 1")


def test_a_pack_of_format_1_gets_labels_and_an_unfinished_one_is_begun_again(catalog, tmp_path):
    save(get_task("travel-collage").design, tmp_path / "one.json")
    import_pack(tmp_path / "one.json")
    listed, task = catalog.summaries("train"), catalog.get("one")
    as_format_1(path := catalog.home / "packs/one.pack")
    assert catalog.summaries("train") == listed and "crop" in listed[0]["tags"]
    assert (catalog.get("one").design, catalog.get("one").pack) == (task.design, task.pack)
    path.rename(path.with_suffix(".partial"))
    import_pack(tmp_path / "one.json")
    assert catalog.summaries("train") == listed


def test_a_released_pack_opens_whole(catalog, test_data):
    shutil.copytree(test_data / "released/abdfd3e/home/packs", catalog.home / "packs")
    with closing(sqlite3.connect(catalog.home / "packs/kept.pack")) as database:
        version = json.loads(database.execute("SELECT json FROM about").fetchone()[0])["version"]
        stored = {name: json.loads(document) for name, document in database.execute("SELECT * FROM designs")}
    listed = catalog.summaries("train")
    assert [(told["id"], told["pack"]) for told in listed] == [(f"kept:{name}", f"kept@{version}") for name in stored]
    for told, document in zip(listed, stored.values(), strict=True):
        design = catalog.get(told["id"]).design
        assert design.model_dump(mode="json", exclude_none=True)["elements"] == document["elements"]
        assert design.assets.keys() == document["assets"].keys() and score(design, design).reward == 1
        assert (told["kind"], told["difficulty"]) == ("rebuild", "medium") and "rotation" in told["tags"]


def test_listing_25000_tasks_reads_no_picture_and_no_design(catalog):
    (path := catalog.home / "packs/big.pack").parent.mkdir(parents=True)
    design = Design(width=10, height=20, elements=(Shape(x=0, y=0, width=5, height=5, fill="red"),))
    with closing(PackWriter(path, "job")) as writer:
        for number in range(25_000):
            writer.add(str(number), "train", Task("", design))
        writer.finish({})
    with closing(sqlite3.connect(path)) as database:
        database.executescript("DROP TABLE pictures; DROP TABLE designs; DROP TABLE fonts")
    assert len(json.loads(run("--json", "--split", "big:train").stdout)["tasks"]) == 25_000
    assert [task["id"] for task in catalog.summaries("train", 24_998, 10**30)] == ["big:24998", "big:24999"]


def test_each_penpot_board_makes_a_task(catalog, test_data):
    pack = import_pack(test_data / "penpot/files/bpmn-kit.penpot", limit=2)
    assert [task["id"] for task in catalog.summaries("train")] == ["bpmn-kit:bpmn-kit-p1-b1", "bpmn-kit:bpmn-kit-p1-b2"]
    assert catalog.at("train", 0).design.width != catalog.at("train", 1).design.width
    assert pack["warnings"] == {}


@pytest.mark.anyio
async def test_a_folder_is_imported_while_a_loop_runs_as_in_a_notebook(tmp_path):
    (folder := tmp_path / "own").mkdir()
    (folder / "box.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100"><rect width="90" height="50"/></svg>'
    )
    told = import_pack(folder, settings=Settings.load(home=tmp_path / "home"))
    assert told["splits"] == {"train": 1}
