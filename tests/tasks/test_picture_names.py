"""What imported pictures are called."""

import io
import re

import pptx
import pytest

from bridge.conversion import save
from bridge.design import assets
from bridge.formats import archive
from bridge.tasks.importing import import_pack
from bridge.tasks.importing.picture_names import readable_names
from tests.support.edits import BLUE, RED, START, picture


@pytest.mark.parametrize(
    ("captions", "name"),
    [
        (["C:\\Users\\Ann Lee\\Pictures\\Beach day (2).JPG"], "beach-day"),
        (["Picture 3", "A picture containing outdoor, sky\n\nDescription automatically generated"], "outdoor-sky"),
        (["image12", "art/CaféLogo_v2.png"], "cafe-logo"),
        (["01_background-hills"], "hills"),
        (["photo", "Team"], "team"),
        (["photo2"], "wide-blue-photo"),
        (["Layer 2 copy #1", "Ebene 3", "IMG_2041.jpeg", "top", "a"], "wide-blue-picture"),
        (["3f9a0c1be2d4", "0a1b2c3d-face-4abc-9def-001122334455.png", "海辺"], "wide-blue-picture"),
        ([], "wide-blue-picture"),
    ],
)
def test_a_name_comes_from_the_first_caption_that_says_something(captions, name):
    assert readable_names({"x": BLUE}, {"x": captions}) == {"x": name}


def test_names_do_not_follow_the_order_of_the_pictures():
    uris = [picture((30, 80, 200), seed=seed) for seed in range(4)] + [picture((200, 30, 30), 20, 60)]

    def names_of(ordered):
        by_id = {f"sea{number}": uri for number, uri in enumerate(ordered)}
        return {by_id[key]: name for key, name in readable_names(by_id, {key: [key] for key in by_id}).items()}

    assert names_of(uris) == names_of(uris[::-1])
    assert sorted(names_of(uris).values()) == ["tall-red-sea", "wide-blue-sea", *(f"wide-blue-sea-{n}" for n in "234")]


def test_a_file_that_the_instruction_names_keeps_its_name():
    assert readable_names({"x": RED}, {"x": ["art/photo2.png"]}, "Put photo2.png in its place.") == {"x": "photo2"}


def names_after_import(catalog, file):
    import_pack(file, name="one")
    return sorted(catalog.at("one:train", 0).design.assets)


def test_an_svg_names_them_by_link_and_by_title(catalog, tmp_path):
    (tmp_path / "old harbour.png").write_bytes(assets.from_uri(BLUE))
    (file := tmp_path / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100"><image href="old%20harbour.png"/>'
        f'<image id="image7" x="70" href="{RED}"><title>Poppies</title></image>'
        f'<image id="image8" x="140" href="{picture((20, 160, 40), 40, 40)}"/></svg>'
    )
    assert names_after_import(catalog, file) == ["old-harbour", "poppies", "square-green-picture"]


def test_powerpoint_names_them_by_alt_text(catalog, tmp_path):
    deck = pptx.Presentation()
    shape = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_picture(io.BytesIO(assets.from_uri(BLUE)), 0, 0)
    shape._element.nvPicPr.cNvPr.set("descr", "Calm sea")
    deck.save(tmp_path / "a.pptx")
    assert names_after_import(catalog, tmp_path / "a.pptx") == ["calm-sea"]


@pytest.mark.parametrize("suffix", [".fodp", ".odp", ".xcf", ".penpot"])
def test_other_formats_name_them_by_layer(catalog, tmp_path, suffix):
    def with_a_name(data):
        if suffix == ".xcf":
            return data.replace(b"photo\0", b"coast\0")
        if suffix == ".penpot":
            return re.sub(rb'"name": ?"Picture"', b'"name": "Coast"', data)
        return re.sub(rb"<draw:frame (?:draw:name=\S+ )?", b'<draw:frame draw:name="Coast" ', data)

    save(START, file := tmp_path / f"a{suffix}")
    if archive.is_zip(data := file.read_bytes()):
        file.write_bytes(archive.pack({name: with_a_name(part) for name, part in archive.Archive(data, "").items()}))
    else:
        file.write_bytes(with_a_name(data))
    assert names_after_import(catalog, file) == ["coast"]
