import pytest

from bridge.actions import parse_batch
from bridge.actions.keys import chords
from bridge.actions.types import Screen
from bridge.apps.gui_expert import ExpertStuck, rebuild
from bridge.apps.gui_expert.hands import Hands
from bridge.design import Design, Run, Text, render
from bridge.design.fonts import default_fonts
from bridge.errors import InvalidInput

pytestmark = pytest.mark.anyio


def screen(labels=(), ink="#222222", background="#f6f5f4"):
    texts = [Text(x=x, y=y, width=300, height=16, runs=(Run(text=t, size=40 / 3, color=ink),)) for t, x, y in labels]
    return render.render_png(Design(width=1280, height=800, background=background, elements=tuple(texts)))


def showing(*frames):
    """Hands on a screen that shows the next frame after each step, and the steps that they sent."""
    steps = []

    async def act(actions):
        parse_batch(actions, "anthropic", Screen(1280, 800))
        steps.append(actions)
        return frames[min(len(steps), len(frames) - 1)]

    return Hands(frames[0], act), steps


@pytest.mark.parametrize("colors", [("#222222", "#f6f5f4"), ("#eeeeee", "#353535")])
async def test_finds_a_label_in_light_and_dark_themes(colors):
    hands, _ = showing(screen([("Position X:", 300, 200), ("Position Y:", 300, 240)], *colors))
    found = await hands.find("Position Y:")
    assert (found.left, found.centre[1]) == pytest.approx((300, 248), abs=2)
    assert await hands.sees("Transparency:") is None


async def test_waits_for_a_late_label():
    hands, steps = showing(screen(), screen(), screen([("Cancel", 900, 700)]))
    await hands.find("Cancel")
    assert [action["action"] for step in steps for action in step] == ["wait", "wait"]


async def test_names_the_label_that_never_came():
    hands, _ = showing(screen())
    with pytest.raises(ExpertStuck, match="'Cancel'"):
        await hands.find("Cancel")


async def test_long_input_is_split_into_valid_steps():
    hands, steps = showing(screen())
    hands.type("x" * 12_000)
    hands.repeat("Right", 250)
    await hands.send()
    actions = [action for step in steps for action in step]
    assert sum(len(action["text"]) for action in actions if action["action"] == "type") == 12_000
    assert sum(action.get("repeat", 0) for action in actions) == 250


async def test_each_action_is_a_step_as_in_a_rollout():
    hands, steps = showing(screen())
    hands.fill((50, 50), 1, 2)
    hands.press("Left", "ctrl+a", "Escape")
    await hands.send()
    assert [[action["action"] for action in step] for step in steps] == [["triple_click"], ["type"], ["key"]]
    (keys,) = parse_batch(steps[-1], "anthropic", Screen(1280, 800))
    assert keys.chords == (*chords("Left"), *chords("ctrl+a"), *chords("Escape"))


@pytest.mark.parametrize(("app", "width", "cause"), [("penpot", 1280, "no GUI expert"), ("gimp", 1024, "1024x800")])
async def test_refuses_before_any_action(app, width, cause):
    blank = Design(width=width, height=800)
    with pytest.raises(InvalidInput, match=cause):
        await rebuild(app, blank, {}, default_fonts(), render.render_png(blank), act=None)
