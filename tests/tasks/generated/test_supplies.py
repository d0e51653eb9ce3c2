import io
import re
import shutil
from pathlib import Path

import numpy as np
import PIL.Image
import PIL.ImageCms
import pytest
from fontTools.ttLib import TTFont

from bridge.design import Shape, Text, assets
from bridge.design.fonts import default_fonts
from bridge.errors import InvalidInput
from bridge.scoring.audit import audit
from bridge.tasks.generated.copy_file import read_copy
from bridge.tasks.generated.photos import read_photos
from bridge.tasks.generated.pictures import TEST_KINDS
from bridge.tasks.generated.supplies import design_from, read_supplies

COPY = "headline: Café at 9:30\nbody: Tea, cake; more\nitem: Bun | Warm | €2\n\nheadline: Second\n"
FIELDS = [
    {"headline": [("Café at 9:30",)], "body": [("Tea, cake; more",)], "item": [("Bun", "Warm", "€2", "")]},
    {"headline": [("Second",)]},
]


def written(folder, text, name="copy.txt"):
    (path := folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def photo(seed, size=(300, 200)):
    coarse = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)
    return PIL.Image.fromarray(coarse).resize(size, PIL.Image.Resampling.BICUBIC)


def designs(supplies, count):
    return [design_from(supplies, index)[0] for index in range(count)]


def runs(made):
    return [run for design in made for text in design.elements if isinstance(text, Text) for run in text.runs]


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("copy.txt", COPY.encode()),
        ("copy.txt", COPY.replace("\n", "\r\n").encode("utf-8-sig")),
        ("copy.txt", COPY.replace("\n", "\r").encode("utf-16")),
        ("copy.txt", COPY.encode("cp1252")),
        ("copy.txt", COPY.replace("é", "e\u0301")),
        ("copy.txt", "Title :  Café at 9:30 \nText：Tea, cake;\n  more\n\nItems:\n- Bun|Warm|€2\n\n\nTITLE: Second"),
        ("copy.md", "# A\n\n**Headline:** Café at 9:30\n\n- body: Tea, cake; more\n\n"
                    "item 1: Bun | Warm | €2\n---\nheadline: Second"),
        ("copy.csv", 'Headline,Body,Item\r\nCafé at 9:30,"Tea, cake; more",Bun | Warm | €2\r\nSecond,,\r\n,,\r\n'),
        ("COPY.CSV", 'headline;body;item 1;\nCafé at 9:30;"Tea, cake; more";Bun | Warm | €2;\nSecond'.encode("cp1252")),
        ("copy.txt", "headline\tbody\titem\r\n"
                     "Café at 9:30\tTea, cake; more\tBun | Warm | €2\r\nSecond".encode("utf-16")),
    ],
)  # fmt: skip
def test_copy_is_read_as_people_type_and_save_it(tmp_path, name, data):
    assert [topic.fields for topic in read_copy(written(tmp_path, data, name))] == FIELDS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("", "holds no copy"),
        ("Summer sale", "line 1: 'Summer sale' names no field"),
        ("headline: A\nheadlin: B", "line 2: .*did you mean `headline`"),
        ("# Shop\nbody: No title", r"\(Shop\): this topic has no `headline:`"),
        ("headline: A\nchart: Loss | May: -3 | June: 4 | July: 5", "line 2: a chart has"),
        ("headline: A\nstep: a | b | c", r"`step: title \| note`"),
        ("headline: A\x07", "U\\+0007"),
        ("headline: Привет".encode("cp1251"), "save it as UTF-8"),
        (b"PK\x03\x04word", "not plain text"),
        ("headline: " + "word " * 60, "the headline .* is too long"),
        ("headline: A\nbutton: " + "press " * 15, "the button .* is too long"),
        ("headline: வணக்கம்", "no font has"),
        ("headline: A\npicture: piza", "no picture 'piza'.* pizza"),
    ],
)
def test_bad_copy_is_refused_with_its_place_and_cause(tmp_path, data, message):
    with pytest.raises(InvalidInput, match=message):
        read_supplies(tmp_path, copy=[written(tmp_path, data)])


def test_the_documented_example_says_only_its_own_words(tmp_path):
    page = (Path(__file__).parents[3] / "docs/generated-tasks.md").read_text()
    example = re.search(r"```text\n(.*?)```", page, re.S)[1]
    made = designs(read_supplies(tmp_path, copy=[written(tmp_path, example)]), 20)
    said = {word for run in runs(made) for word in re.findall(r"[^\W\d]+", run.text.lower())}
    assert len(said) > 20
    assert said <= set(re.findall(r"[^\W\d]+", example.lower()))
    assert not {name for design in made for name in design.assets} & set(TEST_KINDS)


@pytest.mark.parametrize(
    "headline", ["<b>R&D</b> {1-9} ~ 100% | ok", "東京の夜を歩こう、どこまでも続く光の中で", "سلام دنیا", "Party 🎉"]
)
def test_a_headline_alone_is_enough_and_stays_as_typed(tmp_path, headline):
    supplies = read_supplies(tmp_path, copy=[written(tmp_path, f"headline: {headline}")])
    for index in range(len(supplies.composer.subjects)):
        design = design_from(supplies, index)[0]
        texts = ["".join(one.text.lower().split()) for one in design.elements if isinstance(one, Text)]
        assert "".join(headline.lower().split()) in texts


def test_bars_are_true_to_numbers_as_people_write_them(tmp_path):
    copy = written(tmp_path, "headline: Sales\nchart: Sold | Q1: 1 000 | Q2 = $2,000 | Week 3 500,0 | Q4: 4k")
    supplies = read_supplies(tmp_path, copy=[copy])
    index = next(n for n in range(99) if supplies.composer.plan(n, "own/0").family.name == "bar-chart")
    bars = [one.width for one in design_from(supplies, index)[0].elements if isinstance(one, Shape)][-4:]
    assert [width / bars[-1] for width in bars] == pytest.approx([0.25, 0.5, 0.125, 1], abs=0.005)


def test_pictures_are_taken_as_cameras_and_phones_save_them(tmp_path):
    (folder := tmp_path / "DCIM/100 Trip").mkdir(parents=True)
    exif = PIL.Image.Exif()
    exif[0x0112], exif[0x010F] = 6, "Secret Camera"
    photo(1, (2400, 1200)).save(folder / "IMG_0001.JPG", exif=exif)
    photo(2).save(folder.parent / "IMG_0001.jpeg", "MPO", save_all=True, append_images=[photo(9)])
    photo(3).convert("CMYK").save(folder / "Été à Paris.tif")
    photo(3).save(folder / "Été à Paris copy.png")
    logo = PIL.Image.new("RGBA", (400, 400))
    logo.paste(
        photo(4, (200, 100)),
        (50, 50),
        PIL.Image.radial_gradient("L").resize((200, 100)).point(lambda v: 255 * (v < 180)),
    )
    logo.save(folder / "logo.png")
    (folder / "cut.jpg").write_bytes((folder / "IMG_0001.JPG").read_bytes()[:900])
    for name in ("._IMG_0001.JPG", "Thumbs.db", "IMG_0002.HEIC", "IMG_0003.MOV"):
        (folder / name).write_bytes(b"other")
    supplies = read_supplies(tmp_path, pictures=[folder.parent])
    notes = "\n".join(supplies.notes)
    assert len(supplies.notes) == 4
    assert all(part in notes for part in ("save it as JPEG", "MOV", "cut.jpg", "looks the same"))
    made = designs(supplies, 30)
    used = {name: assets.from_uri(uri) for design in made for name, uri in design.assets.items()}
    sizes = {name: PIL.Image.open(io.BytesIO(data)).size for name, data in used.items()}
    assert sizes.pop("logo")[0] <= 200
    assert sizes == {"img-0001": (300, 200), "img-0001-2": (800, 1600), "été-à-paris-copy": (300, 200)}
    assert not any(b"Secret" in data for data in used.values())
    assert not any(one.crop for design in made for one in design.elements if getattr(one, "asset", "") == "logo")
    assert not any(audit(design).blockers for design in made[:8])


def test_a_picture_is_converted_from_its_colour_profile(tmp_path):
    profile = PIL.ImageCms.ImageCmsProfile(PIL.ImageCms.createProfile("sRGB")).tobytes()
    swapped = re.sub(b"[rb]XYZ", lambda tag: b"bXYZ" if tag[0] == b"rXYZ" else b"rXYZ", profile)
    PIL.Image.new("RGB", (80, 80), "#ff0000").save(tmp_path / "wall.png", icc_profile=swapped)
    uri = read_photos([tmp_path / "wall.png"], []).pictures["wall"].uri()
    assert assets.decode(assets.from_uri(uri))[0, 0].tolist() == pytest.approx([0, 0, 255, 255], abs=3)


def test_an_item_is_shown_with_its_own_picture(tmp_path):
    for seed, name in enumerate(("Red Shoe.png", "hat.png")):
        photo(seed).save(tmp_path / name)
    copy = written(tmp_path, "headline: New\nitem: Shoe | | $9 | red shoe.PNG\nitem: Hat | Wool | $5 | hat")
    supplies = read_supplies(tmp_path, pictures=[tmp_path / "hat.png", tmp_path / "Red Shoe.png"], copy=[copy])
    index = next(n for n in range(99) if supplies.composer.plan(n, "own/0").family.name == "two-offers")
    elements = design_from(supplies, index)[0].elements
    left = [getattr(one, "asset", None) or getattr(one, "text", None) for one in elements if one.x + one.width < 540]
    assert {"red-shoe", "Shoe"} <= set(left)
    assert "hat" not in left


def test_own_fonts_set_the_copy_that_they_have_letters_for(tmp_path):
    (folder := tmp_path / "fonts").mkdir()
    font = TTFont(default_fonts().face("Abril Fatface").path)
    for record in font["name"].names:
        record.string = record.toUnicode().replace("Abril", "House")
    font.flavor = "woff"
    font.save(folder / "House.WOFF")
    shutil.copy(default_fonts().face("Space Mono").path, folder)
    (folder / "broken.ttf").write_bytes(b"no font")
    supplies = read_supplies(tmp_path, fonts=[folder])
    assert len(supplies.notes) == 1
    assert {run.font for run in runs(designs(supplies, 12))} == {"House Fatface", "Space Mono"}
    assert {topic.script for _, topic, _ in supplies.composer.subjects} == {"latin"}
    russian = read_supplies(tmp_path, fonts=[folder / "House.WOFF"], copy=[written(tmp_path, "headline: Привет")])
    assert "default fonts, since yours lack" in russian.notes[0]


@pytest.mark.parametrize("kind", ["pictures", "fonts", "copy"])
def test_a_missing_or_empty_folder_is_refused(tmp_path, kind):
    for path, message in ((tmp_path / "none", "no such file"), (tmp_path, "has no")):
        with pytest.raises(InvalidInput, match=message):
            read_supplies(tmp_path, **{kind: [path]})
