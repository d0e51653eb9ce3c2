"""What is written in a dialect is read back as the same input."""

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from bridge.actions import keys, parse_batch
from bridge.actions.types import Button, Click, Drag, Finish, Keys, KeyState, Move, Screen, Scroll, Type, Wait, Zoom
from bridge.actions.writing import WRITERS, NoSuchAction, written

SCREEN = Screen(1280, 800)
CTRL, SHIFT = keys.keysym("ctrl"), keys.keysym("shift")
NAMED = [
    *"Return Escape Tab BackSpace Delete space Up Left Home End Page_Up Page_Down F4 F11 KP_Add KP_1 Menu".split(),  # noqa: SIM905
    *"az09é+-,.*/\\'\"<>[] #=",
]

points = st.tuples(st.integers(0, 1279), st.integers(0, 799))
held = st.sampled_from([(), (), (SHIFT,), (CTRL, SHIFT)])
chords = st.builds(lambda modifiers, name: (*modifiers, keys.keysym(name)), held, st.sampled_from(NAMED))
PIECES = ["a", "É", " ", "\n", "\t", "'", '"', "\\", "\\n", "```", "</tool_call>", "</think>", "Action: ", "')", "語"]
actions = st.one_of(
    st.builds(Click, points, st.just(1), st.integers(1, 3), held),
    st.builds(Click, points, st.sampled_from([2, 3]), st.just(1), held),
    st.builds(Move, points),
    st.builds(Button, st.none() | points, st.booleans()),
    st.builds(Drag, st.none() | points, st.lists(points, min_size=1, max_size=3).map(tuple), st.just(1), held),
    st.builds(Scroll, st.none() | points, st.integers(4, 7), st.sampled_from([1, 5, 10]), held),
    st.builds(Keys, st.lists(chords, min_size=1, max_size=3).map(tuple), st.sampled_from([0, 0, 1.5])),
    st.builds(Type, st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join)),
    st.builds(Wait, st.sampled_from([0.25, 1, 5])),
)


def events(batch):
    """What the desktop is sent, however the actions were cut."""
    for action in batch:
        modifiers = getattr(action, "held", ())
        at = [("move", *action.at)] if getattr(action, "at", None) else []
        match action:
            case Click():
                own = [("button", action.button, action.count)]
            case Button():
                own = [("button", action.button, "down" if action.down else "up")]
            case Drag():
                own = [("button", 1, "down"), *(("move", *point) for point in action.path), ("button", 1, "up")]
            case Scroll():
                own = [("wheel", action.button)] * action.wheel_clicks
            case Keys():
                waits = [("wait", action.hold_s)] * bool(action.hold_s)
                own = [one for chord in action.chords for one in (*down(chord), *waits, *up(chord))]
            case KeyState():
                own = down(action.keys) if action.down else up(action.keys)
            case Wait():
                own = [("wait", action.duration_s)]
            case _:
                own = [] if isinstance(action, Move) else [action]
        yield from (*down(modifiers), *at, *own, *up(modifiers))


def down(chord):
    return [("down", key) for key in chord]


def up(chord):
    return [("up", key) for key in chord]


def in_effect(batch):
    """Each event with the pointer's place and the keys that are down."""
    pointer, keys_down, found = None, frozenset(), []
    for event in events(batch):
        match event:
            case ("move", *place):
                pointer = place
            case ("up", key):
                keys_down -= {key}
            case ("down", key) if key in (CTRL, SHIFT):
                keys_down |= {key}
            case _:
                found.append((event, pointer, keys_down))
    return [*found, (None, pointer, keys_down)]


@pytest.mark.parametrize("dialect", WRITERS)
@settings(max_examples=300)
@given(st.lists(actions, min_size=1, max_size=3))
def test_the_input_is_the_same(dialect, batch):
    try:
        said = written(batch, dialect, SCREEN, "pixels")
    except NoSuchAction:
        assume(False)
    assert in_effect(parse_batch(said, dialect, SCREEN)) == in_effect(batch)


@pytest.mark.parametrize("screen", [Screen(1280, 800), Screen(1000, 640), Screen(1920, 1080)])
def test_a_point_on_the_grid_is_its_pixel_or_the_next(screen):
    for x in range(screen.width):
        said = written([Move((x, x % screen.height))], "qwen", screen, "normalized")
        ((left, top),) = [one.at for one in parse_batch(said, "qwen", screen, "normalized")]
        assert abs(left - x) <= (screen.width > 1000) and abs(top - x % screen.height) <= (screen.height > 1000)


def test_each_dialect_has_its_own_words():
    batch = [Keys(keys.chords("ctrl+Return")), Drag((640, 400), ((1279, 0),))]
    assert written(batch, "qwen", SCREEN, "normalized")[0].split("\n")[1::3] == [
        '{"name": "computer_use", "arguments": {"action": "key", "keys": ["ctrl", "enter"]}}',
        '{"name": "computer_use", "arguments": {"action": "mouse_move", "coordinate": [500, 500]}}',
        '{"name": "computer_use", "arguments": {"action": "left_click_drag", "coordinate": [999, 0]}}',
    ]
    assert written(batch[:1], "ui-tars", SCREEN, "pixels") == ["Action: hotkey(key='ctrl enter')"]
    assert written([Finish()], "pyautogui", SCREEN, "pixels") == ["```python\nDONE\n```"]


@pytest.mark.parametrize(
    ("dialect", "action"),
    [("qwen", Zoom((0, 0, 9, 9))), ("ui-tars", Scroll(None, 4, 3)), ("anthropic", KeyState((SHIFT,), True))],
)
def test_what_a_dialect_cannot_say_is_refused(dialect, action):
    with pytest.raises(NoSuchAction, match=dialect):
        written([action], dialect, SCREEN, "pixels")
