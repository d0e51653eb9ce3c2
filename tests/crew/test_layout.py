"""Specifications, and the layers that they become."""

import itertools
import random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from bridge.crew import spec_diff
from bridge.crew.flattening import flattened
from bridge.crew.layers import Board, Words, walk
from bridge.crew.layout.icons import ICONS
from bridge.crew.layout.pictures import Supply
from bridge.crew.layout.screens import lay_out
from bridge.crew.layout.text import as_text
from bridge.crew.spec import BadSpec, as_json, parse_spec
from bridge.design import layout
from bridge.design.fonts import default_fonts
from bridge.scoring.audit import audit
from tests.crew.scripted import SMALL, SPECS, example, small

EXAMPLES = sorted(path.stem for path in SPECS.glob("*.json"))
COPY = ("heading", "text", "title", "label", "note", "badge", "figure", "eyebrow", "placeholder", "error", "points")


def screens_of(given):
    return lay_out(parse_spec(given), Supply()).screens


def assert_nothing_overlaps(screen):
    for board in (one for one in walk(screen) if isinstance(one, Board) and one.direction):
        for child in board.children:
            assert board.x - 0.01 <= child.x and child.x + child.width <= board.x + board.width + 0.01, child.name
            assert board.y - 0.01 <= child.y and child.y + child.height <= board.y + board.height + 0.01, child.name
    texts = [one for one in walk(screen) if isinstance(one, Words)]
    for words in texts:
        assert max(line.shaped.width for line in layout.lay_out(as_text(words), default_fonts())) <= words.width + 0.1
    for a, b in itertools.combinations(texts, 2):
        across = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
        assert across <= 0.01 or min(a.y + a.height, b.y + b.height) - max(a.y, b.y) <= 0.01, (a.name, b.name)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_passes_the_audit_and_is_stored_as_it_was_written(name):
    for screen in screens_of(example(name)):
        assert_nothing_overlaps(screen)
        assert audit(flattened(screen)).findings == []
    assert as_json(parse_spec(example(name))).keys() == {"version", *example(name)}
    assert parse_spec(as_json(parse_spec(example(name)))) == parse_spec(example(name))


def with_copy(node, draw, is_copy=False):
    if isinstance(node, dict):
        return {
            name: with_copy(one, draw, name in (*COPY, "rows") and not isinstance(one, int))
            for name, one in node.items()
            if name != "picture"
        }
    if isinstance(node, list):
        return [with_copy(one, draw, is_copy) for one in node]
    return draw() if is_copy else node


@settings(max_examples=12, phases=[Phase.generate])
@given(st.sampled_from(EXAMPLES), st.sampled_from([320, 390, 768, 1024, 1440]), st.integers())
def test_long_copy_wraps_and_never_overlaps(name, width, seed):
    stock = ["a", "wide", "Donaudampfschifffahrtsgesellschaftskapitän", "料金プランを比較する", "مرحبا", "$1,299.00"]
    given = example(name)
    pick = random.Random(seed)
    given["screens"] = with_copy(given["screens"], lambda: " ".join(pick.choices(stock, k=pick.choice([1, 3, 6]))))
    given["board"]["width"] = max(width, 1024) if name == "dashboard" else width
    for screen in screens_of(given):
        assert_nothing_overlaps(screen)


def test_all_copy_is_drawn_whatever_the_kind_of_section():
    whole = {
        "eyebrow": "a", "heading": "b", "text": "c", "note": "d", "links": [{"label": "e"}], "icon": "star",
        "buttons": [{"label": "f"}], "fields": [{"label": "g", "value": "h", "hint": "i", "error": "j"}],
        "cards": [{"title": "k", "badge": "l", "figure": "m", "note": "n", "text": "o", "points": ["p"]},
                  {"note": "q"}],
        "table": {"title": "r", "columns": ["s"], "rows": [["t"]]},
        "chart": {"title": "u", "labels": ["v", "w"], "values": [0, 0], "kind": "line"},
    }  # fmt: skip
    for kind, width in itertools.product(("hero", "content", "banner", "message"), (390, 1440)):
        (screen,) = screens_of(small(kind=kind, **whole) | {"board": {"width": width}})
        assert_nothing_overlaps(screen)
        assert {one.text for one in walk(screen) if isinstance(one, Words)} >= set("abcdefghijklmnopqrstuvw")


def test_every_icon_lies_in_its_box():
    for name in ICONS:
        (screen,) = screens_of(small(icon=name))
        (box,) = [one for one in walk(screen) if one.name == f"Icon: {name}"]
        (path,) = box.children
        assert box.x < path.x < path.x + path.width < box.x + box.width and set(path.path) & set("AQ") == set()


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (small(background="brand"), "'brand' is not a colour"),
        (small(buttons=[{"label": "Go", "to": "Nowhere"}]), "names the screen 'Nowhere'"),
        (small(icon="unicorn"), "there is no icon 'unicorn'; choose from alert"),
        (small(kind="nav", cards=[{"title": "a"}]), "a nav section does not draw cards"),
        (small(picture={"file": "../../secret.png"}), "there is no file"),
        (small(subtitle="a"), "screens.0.sections.0.subtitle"),
        (small(heading="a\x00"), "control character"),
        (small(table={"columns": list("abcdefgh"), "rows": []}), "does not fit"),
        (SMALL | {"palette": {"text": "#000"}}, "lacks background, primary"),
        (SMALL | {"type": {"body_font": "Comic Sans"}}, "there is no font"),
        (SMALL | {"screens": SMALL["screens"] * 2}, "one name"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_its_cause(given, cause):
    with pytest.raises(BadSpec, match=cause):
        screens_of(given)


def test_a_difference_names_only_what_changed():
    before, after = small(), small(heading="Green tea")
    after["screens"][0]["sections"].append({"kind": "footer"})
    assert list(spec_diff.changes(before, after)) == [
        {"path": "screens[0].sections[0].heading", "before": "Fresh tea", "after": "Green tea"},
        {"path": "screens[0].sections[1]", "after": {"kind": "footer"}},
    ]
