"""Crello's shape, as the `datasets` library writes it, with made-up pixels, labels and fonts."""

import io
import pickle

import datasets
import PIL.Image
import PIL.ImageDraw
import pyarrow.parquet
from datasets import ClassLabel, List
from fontTools.ttLib import TTFont

from bridge.design.fonts import default_fonts

FAMILY, LABEL = "StandIn Serif", "Standin Serif Pro"  # Crello's labels need not be the fonts' own names
LABELS = {
    "type": ["TextElement", "SvgElement", "ImageElement", "SvgMaskElement", "ColoredBackground", *"abcd"],
    "font": ["", LABEL, "Unheard Of"],
    "text_align": ["", "center", "right"],
}
BLANK_LAYER = {
    "type": 0, "left": 20.0, "top": 10.0, "width": 160.0, "height": 40.0, "angle": 0.0, "opacity": 1.0, "color": [],
    "image": {"width": 8, "height": 8}, "text": "", "font": 1, "font_size": 0.0, "font_bold": [], "font_italic": [],
    "text_line": [], "text_color": [], "text_align": 0, "capitalize": False, "line_height": 1.0, "letter_spacing": 0.0,
}  # fmt: skip


def font(weight=400, italic=False, family=FAMILY):
    """PT Serif under another name."""
    renamed, data = TTFont(default_fonts().face("PT Serif", weight, italic).path, recalcTimestamp=False), io.BytesIO()
    for entry in renamed["name"].names:
        entry.string = str(entry).replace("PT Serif", family).replace("PTSerif", family.replace(" ", ""))
    renamed.save(data)
    return data.getvalue()


def fonts_pickle():
    faces = [{"bytes": font(weight, italic)} for weight, italic in ((400, False), (700, False), (400, True))]
    return pickle.dumps({LABEL: faces, "Unused": [{"bytes": font(family="Unused")}], "Broken": [{"bytes": b"no"}]})


def picture(size, colors, kind):
    ink = tuple(map(int, colors[0][5:].split(",")[:3])) if colors else (200, 120, 40)
    image = PIL.Image.new("RGBA", (size["width"], size["height"]), ink if kind in (3, 4) else (0, 0, 0, 0))
    PIL.ImageDraw.Draw(image).ellipse((0, 0, *image.size), ink)
    data = io.BytesIO()
    image.save(data, "PNG")
    return {"bytes": data.getvalue(), "path": None}


def record(name, *layers):
    columns = {column: [(BLANK_LAYER | layer)[column] for layer in layers] for column in BLANK_LAYER}
    return {"id": name, "canvas_width": 200, "canvas_height": 100, **columns}


def words(text, **more):
    return {"text": text, "font_size": 20.0, "text_line": [0] * len(text), **more}


def write_shard(path, records, labels=LABELS, rows_in_group=2):
    rows = [
        one | {"image": list(map(picture, one["image"], one["color"], one["type"])), "preview": None} for one in records
    ]
    table = pyarrow.Table.from_pylist(rows)
    features = datasets.Features.from_arrow_schema(table.schema)
    features.update({name: List(ClassLabel(names=names)) for name, names in labels.items()})
    features.update(image=List(datasets.Image()), preview=datasets.Image())
    path.parent.mkdir(parents=True, exist_ok=True)
    pyarrow.parquet.write_table(table.cast(features.arrow_schema), path, row_group_size=rows_in_group)
    return path


def write_data_set(folder, **splits):
    for split, records in splits.items():
        write_shard(folder / f"data/{split}-00000-of-00001.parquet", records)
    (folder / "resources").mkdir()
    (folder / "resources/fonts.pickle").write_bytes(fonts_pickle())
    return folder
