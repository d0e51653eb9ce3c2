"""What a seed changes, on apps that are a list and a field. test_in_apps.py has the real ones."""

import random

import pytest

from bridge.apps.gui_expert import ExpertStuck, variation
from bridge.apps.gui_expert.builder import ExpertJob
from bridge.apps.gui_expert.hands import Hands
from bridge.apps.gui_expert.sight import Area
from bridge.apps.gui_expert.variation import Variation
from bridge.design import render
from bridge.design.fonts import default_fonts
from tests.apps.gui_expert.test_edit_planning import ListEditor, ListMaker, box, page

pytestmark = pytest.mark.anyio


@pytest.fixture
def always_wrong(monkeypatch):
    monkeypatch.setattr(variation, "MISTAKE_RATES", dict.fromkeys(variation.MISTAKE_RATES, 1))


def logging_hands(seed):
    log = []

    def act(wrong):
        async def send(actions):
            log.append((wrong, *actions))
            return b""

        return send

    return Hands(b"", act(False), Variation(seed), act(True)), log


def field_after(log):
    text = ""
    for _, action in log:
        text = (
            {"BackSpace": text[:-1], "ctrl+a": ""}[action["text"]]
            if action["action"] == "key"
            else text + action["text"]
        )
    return text


def boxes(dice, count):
    return [box(dice.uniform(0, 150), dice.uniform(0, 100), fill=f"#{dice.getrandbits(24):06x}") for _ in range(count)]


async def test_without_a_seed_nothing_varies(always_wrong):
    hands, log = logging_hands(None)
    hands.click(Area(0, 0, 100, 40))
    hands.write("Harbour")
    hands.enter(12)
    await hands.send()
    assert [(wrong, action.get("text") or action["coordinate"]) for wrong, action in log] == [
        (False, [50, 20]), (False, "Harbour"), (False, "12\n"),
    ]  # fmt: skip
    assert Variation().building_order(boxes(random.Random(0), 9), default_fonts()) == list(range(9))


def test_clicks_spread_within_their_area_and_a_seed_repeats_them():
    points, again = ([Variation(seed).point_in(Area(100, 10, 160, 22)) for seed in range(50)] for _ in range(2))
    assert points == again and len(set(points)) > 30
    assert all(100 < x < 160 and 10 < y < 22 for x, y in points)


def test_the_order_varies_only_where_it_does_not_show():
    elements, fonts = boxes(random.Random(1), 10), default_fonts()
    orders = {tuple(Variation(seed).building_order(elements, fonts)) for seed in range(12)}
    pictures = {render.render_png(page(*(elements[at] for at in order))) for order in orders}
    assert len(orders) > 6 and pictures == {render.render_png(page(*elements))}


@pytest.mark.parametrize(
    ("method", "given", "meant"),
    [
        ("write", "Café No 10\n東京 Z9", None),
        ("write", "ok", None),
        ("enter", -10.5, "-10.5\n"),
        ("enter", "ff00aa", "ff00aa\n"),
    ],
)
async def test_a_slip_is_marked_and_its_repair_is_not(always_wrong, method, given, meant):
    for seed in range(20):
        hands, log = logging_hands(seed)
        getattr(hands, method)(given)
        await hands.send()
        assert [wrong for wrong, _ in log] == [True, False, False]
        assert field_after(log) == (meant or given) and not field_after(log).startswith(field_after(log[:1]))


async def test_names_and_other_scripts_are_typed_without_a_slip(always_wrong):
    hands, log = logging_hands(0)
    hands.enter("photo-1.png")  # a file dialog completes what is typed
    hands.write("नमस्ते")
    await hands.send()
    assert [wrong for wrong, _ in log] == [False, False]


def test_a_mistake_that_cannot_be_marked_stops_the_expert():
    hands, _ = logging_hands(0)
    with pytest.raises(ExpertStuck, match="ff0000"), hands.mistake(typing="ff0000"):
        hands.type("255\t0\t0")


class TypingEditor(ListEditor):
    async def select(self, index):
        self.selected = index
        self.hands.click((index, 0))

    async def change(self, index, change):
        assert index == self.selected
        await super().change(index, change)
        self.hands.type(change.new.fill)


@pytest.mark.parametrize("seed", range(25))
async def test_an_edit_with_mistakes_ends_at_its_goal(always_wrong, seed):
    dice = random.Random(seed)
    start = boxes(dice, 8)
    goal = [each.but(**dice.choice([{}, {"fill": "#0000ff"}, {"opacity": 0.5}])) for each in start[2:]]
    goal[0] = start[2].but(fill="#0000ff")
    for extra in (goal.pop(dice.randrange(1, 6)), goal.pop(dice.randrange(1, 5)), *boxes(dice, 1)):
        goal.insert(dice.randint(0, len(goal)), extra)
    hands, log = logging_hands(seed)
    job = ExpertJob(page(*goal), {}, default_fonts(), hands)
    editor = TypingEditor(job, page(*start), ListMaker(job))
    await editor.edit()
    assert sorted(map(goal.index, editor.shapes)) == list(range(len(goal)))
    assert render.render_png(page(*editor.shapes)) == render.render_png(page(*goal))
    fills = {shape.fill for shape in goal}
    assert all(wrong == (action["text"] not in fills) for wrong, action in log if action["action"] == "type")
    assert {action["action"] for wrong, action in log if wrong} == {"left_click", "type"}
