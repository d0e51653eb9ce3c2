from bridge.design import Gradient, Shape, Text, layout, render
from bridge.design.fonts import default_fonts
from bridge.design.model import Model
from bridge.tasks import get_task, sample_ids
from bridge.tasks.random_designs import random_design

FONTS = default_fonts()
ONLY_READERS_MAKE = {"Raster.text", "Raster.blend", "Raster.clip", "Text.clip", "Line.x", "Line.baseline"}


def test_samples_are_varied():
    designs = [get_task(name).design for name in sample_ids()]
    elements = [element for design in designs for element in design.elements]
    texts = [element for element in elements if isinstance(element, Text)]
    assert len(designs) >= 24 and all(3 <= len(design.elements) <= 30 for design in designs)
    assert min(design.height / design.width for design in designs) < 0.15
    assert any(element.rotation for element in elements) and any(element.opacity < 1 for element in elements)
    assert any(element.x < 0 for element in elements) and any(len(text.runs) > 1 for text in texts)
    assert (
        len({item.script for text in texts for line in layout.lay_out(text, FONTS) for item in line.paragraph.items})
        > 5
    )


def test_every_samples_words_are_on_the_canvas_in_fonts_that_have_them():
    for name in sample_ids():
        design = get_task(name).design
        for text in (element for element in design.elements if isinstance(element, Text)):
            x, y, width, height = render.canvas_ink(text, FONTS)
            assert 0 <= x < x + width <= design.width and 0 <= y < y + height <= design.height, (name, text.text)
            pieces = [piece for line in layout.lay_out(text, FONTS) for piece in line.shaped.pieces]
            assert all(FONTS.has(piece.style.font) and all(glyph for glyph, _, _ in piece.glyphs) for piece in pieces)


def parts(model):
    yield model
    for _, value in model:
        for inner in value if isinstance(value, tuple) else [value]:
            if isinstance(inner, Model):
                yield from parts(inner)


def test_fifty_random_designs_use_every_field():
    models = [part for seed in range(50) for element in random_design(seed).elements for part in parts(element)]
    used = {}
    for model in models:
        for name, field in type(model).model_fields.items():
            key = f"{type(model).__name__}.{name}"
            used[key] = used.get(key) or name == "type" or getattr(model, name) != field.default
    assert {key for key, is_used in used.items() if not is_used} <= ONLY_READERS_MAKE
    assert {model.shape for model in models if isinstance(model, Shape)} == {"rect", "ellipse", "line", "path"}
    assert {model.align for model in models if isinstance(model, Text)} == {"left", "center", "right", "justify"}
    assert {model.type for model in models if isinstance(model, Gradient)} == {"linear", "radial"}


def test_a_seed_always_gives_the_same_design():
    assert random_design(7) == random_design(7) != random_design(8)
