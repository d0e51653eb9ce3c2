import json
from pathlib import Path

import jsonschema
import pytest

from bridge.design import Design, assets, files
from bridge.errors import InvalidDesign
from bridge.tasks import artwork
from bridge.tasks.random_designs import random_design

DOCS = Path(__file__).parents[2] / "docs"
BOX = {"x": 0, "y": 0, "width": 10, "height": 10}
PNG = assets.from_uri(artwork.planet(16, 16, "#ff0000", "#0000ff"))


def design_with(element=None, **fields):
    return {"width": 100, "height": 100, "elements": [BOX | element] if element else [], **fields}


def test_the_published_schema_is_current():
    """docs/design-format.md has the command that rewrites it."""
    assert json.loads((DOCS / "design.schema.json").read_text()) == files.json_schema()


def test_the_manuals_example_is_a_design_that_the_schema_accepts(tmp_path):
    example = json.loads((DOCS / "design-format.md").read_text().split("```json")[1].split("```")[0])
    (tmp_path / "assets").mkdir()
    (tmp_path / "assets" / "a1.png").write_bytes(PNG)
    assert [element.type for element in files.parse_design(example, tmp_path).elements] == ["image", "shape", "text"]
    jsonschema.validate(example, files.json_schema())


@pytest.mark.parametrize("seed", range(5))
def test_json_keeps_everything(seed):
    design = random_design(seed)
    assert files.read_json(files.write_json(design)) == design
    jsonschema.validate(files.to_document(design), files.json_schema())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_other_encodings_and_line_ends_read_the_same(encoding):
    document = design_with({"type": "text", "runs": [{"text": "Čecha 测试\r\n😀"}]})
    saved = json.dumps(document, indent=1, ensure_ascii=False).replace("\n", "\r\n").encode(encoding)
    assert files.read_json(saved).elements[0].text == "Čecha 测试\n😀"


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (design_with(version=2), "upgrade"),
        (design_with(width=0), "width"),
        (design_with(height=1e9), "height"),
        (design_with(background="reddish"), "reddish"),
        (design_with({"type": "blob"}), "blob"),
        (design_with({"type": "shape", "colour": "red"}), "colour"),
        (design_with({"type": "shape", "x": float("nan")}), "finite"),
        (design_with({"type": "shape", "shape": "path"}), "path"),
        (design_with({"type": "shape", "shape": "path", "path": "M0,0 oops"}), "path data"),
        (design_with({"type": "text", "runs": []}), "at least one run"),
        (design_with({"type": "image", "asset": "gone"}), "gone"),
        (design_with({"type": "text", "runs": [{"text": "a\0"}]}), "U\\+0000"),
        (design_with({"type": "text", "runs": [{"text": "ab"}], "lines": [{"start": 5}]}), "lines"),
        (design_with(assets={"a": "data:image/png;base64,AAAA"}), "assets.a: not a picture"),
        (design_with(assets={"a": "a.png"}), "not a data: URI"),
    ],
)
def test_a_mistake_is_named(document, cause):
    with pytest.raises(InvalidDesign, match=cause):
        files.parse_design(document)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (files.write_json(Design(width=9, height=9))[:-9], "not valid JSON"),
        (b"[" * 100_000, "not valid JSON"),
        ('{"background": "é"}'.encode("latin-1"), "UTF-8"),
    ],
    ids=["cut short", "endless", "latin-1"],
)
def test_a_broken_file_is_refused(data, cause):
    with pytest.raises(InvalidDesign, match=cause):
        files.read_json(data)


def test_no_link_leads_out_of_the_folder(tmp_path):
    (folder := tmp_path / "design").mkdir()
    (outside := tmp_path / "outside.png").write_bytes(PNG)
    (folder / "link.png").symlink_to(outside)
    for link in ("../outside.png", "..\\outside.png", str(outside), outside.as_uri(), "link.png"):
        with pytest.raises(InvalidDesign, match="not followed"):
            files.parse_design(design_with(assets={"a": link}), folder)
