import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.design import Line, Run, Text, geometry, layout, render, shaping
from bridge.design.fonts import default_fonts

FONTS = default_fonts()
WORDS = ["office", "AVATAR", "well-known", "a", "测试中文", "שלום", "مرحبا", "(free)", "😀", "2027", "\n", "  "]
runs = st.builds(
    Run,
    text=st.lists(st.sampled_from(WORDS), min_size=1, max_size=6).map(lambda words: "x " + " ".join(words)),
    font=st.sampled_from(["Lato", "Pacifico", "PT Serif"]),
    size=st.integers(10, 60),
    letter_spacing=st.sampled_from([0, 3]),
)
texts = st.builds(
    Text,
    x=st.just(10), y=st.just(20), width=st.integers(50, 600), height=st.just(100),
    runs=st.lists(runs, min_size=1, max_size=3),
    align=st.sampled_from(["left", "center", "right"]),
    line_height=st.sampled_from([1, 1.2, 1.7]),
    rotation=st.sampled_from([0, 30]),
)  # fmt: skip


def lines_of(words, width=1000, style=None, **fields):
    text = Text(x=0, y=0, width=width, height=0, runs=(Run(text=words, **style or {}),), **fields)
    return layout.lay_out(text, FONTS)


def width_of(words, **style):
    return lines_of(words, style=style)[0].shaped.width


def left_to_right(words, **fields):
    chars = lines_of(words, **fields)[0].shaped.chars
    return "".join(words[offset] for offset in sorted(chars, key=lambda offset: chars[offset][0]))


@given(texts)
def test_wrapping_loses_nothing_and_overflows_only_with_one_word(text):
    lines = layout.lay_out(text, FONTS)
    assert "".join("".join(line.text for line in lines).split()) == "".join(text.text.split())
    for line in lines:
        start, end = line.start - line.paragraph_start, line.end - line.paragraph_start
        assert line.shaped.width <= text.width + 1 or line.paragraph.next_break(start) >= end


@given(texts)
def test_text_rebuilt_from_its_lines_lies_in_the_same_place(text):
    lines = [Line(start=line.start, x=line.x, baseline=line.baseline) for line in layout.lay_out(text, FONTS)]
    rebuilt = layout.from_lines(text.runs, lines, geometry.placement(text), FONTS, align=text.align, direction="auto")
    assert render.canvas_ink(rebuilt, FONTS) == pytest.approx(render.canvas_ink(text, FONTS), abs=0.1)


def test_pairs_are_kerned():
    assert width_of("AV") < width_of("A") + width_of("V") - 1


def test_spacing_lies_between_letters_and_turns_ligatures_off():
    assert width_of("mmm", letter_spacing=5) == pytest.approx(width_of("mmm") + 10)
    counts = [len(lines_of("fi", style={"letter_spacing": gap})[0].shaped.pieces[0].glyphs) for gap in (0, 1)]
    assert counts == [1, 2]


def test_line_height_is_a_multiple_of_the_size():
    first, second = lines_of("a\nb", style={"size": 40}, line_height=1.5)
    assert second.baseline - first.baseline == pytest.approx(60)


def test_recorded_lines_override_wrapping():
    assert [line.text for line in lines_of("a b c", width=1, lines=[Line(start=0), Line(start=4)])] == ["a b", "c"]


def test_justified_lines_fill_the_box_except_the_last():
    *full, last = lines_of("one two three four five six seven", width=200, align="justify")
    assert [line.shaped.width for line in full] == pytest.approx([200] * len(full)) and last.shaped.width < 190


@pytest.mark.parametrize(
    ("words", "direction", "shown"),
    [
        ("ab אבג cd", "auto", "ab גבא cd"),
        ("אבג 12 ד!", "auto", "!ד 12 גבא"),
        ("ab!", "rtl", "!ab"),
        ("א (a) (b) c", "auto", "c )b( )a( א"),  # each bracket is drawn mirrored
    ],
)
def test_two_way_text_is_ordered_by_unicodes_rules(words, direction, shown):
    assert left_to_right(words, direction=direction) == shown


@pytest.mark.parametrize(
    ("char", "family"),
    [("Ж", "Lato"), ("测", "Noto Sans CJK SC"), ("ש", "Noto Sans Hebrew"), ("न", "Noto Sans"), ("😀", "Noto Emoji")],
)
def test_a_missing_letter_comes_from_a_fallback_font(char, family):
    (piece,) = lines_of(char, style={"font": "Bebas Neue"})[0].shaped.pieces
    assert piece.face.family.startswith(family) and piece.glyphs[0][0] != 0


@pytest.mark.parametrize(
    ("asked", "weight", "found"),
    [
        ("lato", 650, ("Lato", 700)),
        ("Arial", 700, ("Arimo", 700)),
        ("Nope", 400, ("Lato", 400)),
        ("Pacifico", 900, ("Pacifico", 400)),
    ],
)
def test_the_nearest_face_is_chosen(asked, weight, found):
    face = FONTS.face(asked, weight)
    assert (face.family, face.weight) == found


@pytest.mark.parametrize("width", [-30, 0])
def test_with_no_room_each_letter_and_each_empty_paragraph_takes_a_line(width):
    found = shaping.paragraphs([Run(text="ab\n\nc", size=20)], "ltr", FONTS)
    assert [paragraph.wrap(width, split_words=True) for _, paragraph in found] == [[0, 1], [0], [0]]


def test_a_space_between_hangul_syllables_is_as_wide_as_the_apps_draw_it():
    style = {"font": "Noto Sans CJK KR", "size": 100}
    assert width_of("가 가", **style) - width_of("가가", **style) == pytest.approx(22.7, abs=0.4)
