"""Plays a seeded random policy in the apps. Whatever it does, each episode must end with a trusted score.

    python -m benchmarks.random_policy [--app A] [--episodes 100] [--steps 60] [--first-seed N] [--jobs N]
    python -m benchmarks.random_policy --evalset SET [--steps 60]

The policy does not look at the screen, so an app and a seed give the same steps each time.
"""

from __future__ import annotations

import argparse
import asyncio
import json
import random
import sys
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.common import TASK, service
from bridge.client import AsyncClient
from bridge.errors import BridgeError
from bridge.protocol.evalsets import Evalset

Action = dict[str, Any]
Box = tuple[int, int, int, int]  # left, top, right and bottom, on the default screen

_SCREEN, _DIALOG = (0, 0, 1279, 799), (380, 200, 900, 620)
_TEXTS = ("Summer sale", "Hello", "Größe 42", "two\nlines", "12", "45\t", "150\n", "300\t200\n", "0", "-5", "ff8800\n")
_KEYS = (
    "Return", "Escape", "Tab", "Delete", "BackSpace", "space", "Up", "Down", "Left", "Right", "Home", "End", "Page_Up",
    "Page_Down", "ctrl+a", "ctrl+c", "ctrl+x", "ctrl+v", "ctrl+z", "ctrl+y", *(f"F{number}" for number in range(1, 13)),
)  # fmt: skip
_MODIFIERS = ("", "shift+", "ctrl+", "ctrl+", "ctrl+shift+", "alt+", "ctrl+alt+")


def _key(chord: str, times: int = 1) -> Action:
    return {"action": "key", "text": " ".join([chord] * times)}


def _click(x: int, y: int, kind: str = "left_click") -> Action:
    return {"action": kind, "coordinate": [x, y]}


@dataclass(frozen=True)
class Layout:
    menus_end: int
    canvas: Box
    panels: Sequence[Box]
    drawing_tools: Sequence[Action]
    text_tool: Action
    open_pictures: Sequence[Action]


LAYOUTS = {
    "editor": Layout(  # for all six of its layouts, one of which the episode's seed picks
        menus_end=520,
        canvas=(360, 190, 920, 700),
        panels=((0, 32, 1279, 170), (0, 70, 340, 500), (940, 70, 1279, 700), (400, 745, 880, 790)),
        drawing_tools=[*map(_key, ("r", "u", "e", "o", "l", "p", "b", "c")), _click(364, 72), _click(428, 72)],
        text_tool=_key("t"),
        open_pictures=[_key("ctrl+/"), {"action": "type", "text": "picture\n"}],
    ),
    "gimp": Layout(
        menus_end=560,
        canvas=(270, 130, 1030, 680),
        panels=((0, 28, 230, 200), (0, 200, 230, 790), (1070, 28, 1279, 799)),
        drawing_tools=[_key(key) for key in ("r", "e", "p", "n", "g", "shift+b", "shift+r", "shift+s", "m")],
        text_tool=_key("t"),
        open_pictures=[_key("ctrl+alt+o")],
    ),
    "impress": Layout(
        menus_end=560,
        canvas=(80, 180, 780, 680),
        panels=((0, 28, 1279, 62), (0, 68, 900, 98), (850, 105, 1279, 760)),
        drawing_tools=[_click(x, 83) for x in (180, 215, 250)],
        text_tool=_key("F2"),
        open_pictures=[_key("alt+i"), _key("i")],
    ),
    "inkscape": Layout(
        menus_end=480,
        canvas=(260, 170, 1000, 660),
        panels=((0, 28, 1279, 100), (0, 105, 40, 720), (0, 725, 1279, 799), (950, 105, 1279, 720)),
        drawing_tools=[_key(key) for key in ("r", "e", "asterisk", "i", "p", "c", "g", "s", "s")],
        text_tool=_key("t"),
        open_pictures=[_key("ctrl+i")],
    ),
}


class Policy:
    """Each gesture is a few actions that belong together."""

    def __init__(self, app: str, seed: int) -> None:
        self._layout, self._random = LAYOUTS[app], random.Random(f"{app} {seed}")

    def __iter__(self) -> Iterator[Action]:
        weights = {
            self._menu: 5, self._shortcut: 5, self._panel: 3, self._draw: 3, self._drag: 2, self._dialog: 2,
            self._point: 2, self._write: 1.5, self._type: 1, self._picture: 1,
        }  # fmt: skip
        while True:
            yield from self._random.choices(list(weights), list(weights.values()))[0]()

    def _in(self, box: Box) -> tuple[int, int]:
        return self._random.randint(box[0], box[2]), self._random.randint(box[1], box[3])

    def _menu(self) -> Iterator[Action]:
        yield _click(self._random.randint(8, self._layout.menus_end), 12)
        yield _key("Down", self._random.randint(1, 20))
        yield _key("Return")
        if self._random.random() < 0.6:  # for a submenu
            yield _key("Down", self._random.randint(1, 8))
            yield _key("Return")
        if self._random.random() < 0.7:
            yield from self._dialog()

    def _dialog(self) -> Iterator[Action]:
        if self._random.random() < 0.5:
            yield _click(*self._in(_DIALOG))
        if self._random.random() < 0.3:
            yield from self._type()
        yield _key(self._random.choice(("Return", "Return", "alt+o", "Escape")))

    def _shortcut(self) -> Iterator[Action]:
        chord = self._random.choice(_MODIFIERS) + self._random.choice("abcdefghijklmnopqrstuvwxyz0123456789")
        yield _key(self._random.choice((chord, self._random.choice(_KEYS))))

    def _panel(self) -> Iterator[Action]:
        yield _click(*self._in(self._random.choice(self._layout.panels)))

    def _drag(self) -> Iterator[Action]:
        box = self._layout.canvas if self._random.random() < 0.85 else _SCREEN
        yield {"action": "left_click_drag", "start_coordinate": self._in(box), "coordinate": self._in(box)}

    def _draw(self) -> Iterator[Action]:
        yield self._random.choice(self._layout.drawing_tools)
        yield from self._drag()

    def _point(self) -> Iterator[Action]:
        kind = self._random.choice(("left_click", "double_click", "right_click", "scroll"))
        wheel = {"scroll_direction": self._random.choice(("up", "down")), "scroll_amount": 3}
        yield _click(*self._in(self._layout.canvas), kind) | (wheel if kind == "scroll" else {})
        if kind == "right_click":
            yield _key("Down", self._random.randint(1, 12))
            yield _key("Return")

    def _type(self) -> Iterator[Action]:
        yield {"action": "type", "text": self._random.choice(_TEXTS)}

    def _write(self) -> Iterator[Action]:
        yield self._layout.text_tool
        yield from self._drag()
        yield from self._type()

    def _picture(self) -> Iterator[Action]:
        yield from self._layout.open_pictures
        yield _key("Down")
        yield _key("Return")


@dataclass
class Outcome:
    app: str
    task: str
    ended_by: str = "lost"
    reward: float | None = None
    sound: bool = False  # it has a score, and that is not untrusted
    notes: list[str] = field(default_factory=list)
    steps: list[list[Action]] = field(default_factory=list)
    screen: bytes = b""
    native: bytes = b""

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        played = {"app": self.app, "task": self.task, "steps": self.steps, "got": self.notes}
        (folder / "steps.json").write_text(json.dumps(played))
        for name, content in (("screen.png", self.screen), ("native", self.native)):
            if content:
                (folder / name).write_bytes(content)


async def play(client: AsyncClient, options: dict[str, Any], seed: int, steps: int) -> Outcome:
    outcome = Outcome(options["app"], options["task"])
    try:
        async with client.episode(**options) as episode:
            for action in islice(Policy(outcome.app, seed), steps):
                outcome.steps.append([action])
                step = await episode.act(action)
                outcome.screen = step.screenshot or outcome.screen
                if step.done:
                    break
            result = await episode.submit()
            outcome.ended_by, outcome.reward, outcome.notes = result.ended_by, result.reward, result.warnings
            outcome.sound = result.trusted is not False
            if not outcome.sound:
                with suppress(BridgeError):
                    outcome.native = await episode.native()
    except BridgeError as error:
        outcome.notes = [f"{type(error).__name__}: {error}"]
    return outcome


async def run(episodes: Sequence[tuple[int, dict[str, Any]]], steps: int, jobs: int, out: Path) -> bool:
    """Each episode is a seed and its options. Returns whether every one was sound."""
    waiting = iter(episodes)
    counts, rewards = defaultdict[str, Counter[str]](Counter), defaultdict[str, list[float]](list)

    async def work(client: AsyncClient) -> None:
        for seed, options in waiting:
            app, began = options["app"], time.monotonic()
            outcome = await play(client, options, seed, steps)
            if outcome.reward is not None:
                rewards[app].append(outcome.reward)
            counts[app][outcome.ended_by] += 1
            line = (
                f"{app} {seed}: {outcome.ended_by} after {len(outcome.steps)} steps, {time.monotonic() - began:.0f} s"
            )
            if outcome.reward:
                line += f"; {outcome.reward:.4f} on {outcome.task}"
            if not outcome.sound:
                counts[app]["untrusted"] += outcome.ended_by != "lost"
                outcome.save(folder := out / f"{app}-{seed}")
                line += f"; FAILED, see {folder}: {'; '.join(outcome.notes)}"
            elif outcome.ended_by != "submit":
                line += f"; {'; '.join(outcome.notes):.200}"
            print(line, flush=True)

    async with service() as running:
        await asyncio.gather(*(work(running.client) for _ in range(jobs)))
    for app, count in counts.items():
        endings = ", ".join(f"{n} {name}" for name, n in count.most_common() if name not in ("lost", "untrusted"))
        print(f"{app}: {count['lost']} lost, {count['untrusted']} untrusted; ended by: {endings}")
        if rewards[app]:
            print(f"{app}: mean reward {fmean(rewards[app]):.4f}, greatest {max(rewards[app]):.4f}")
    return not any(count["lost"] or count["untrusted"] for count in counts.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--app", choices=list(LAYOUTS), action="append", help="by default, each of them")
    parser.add_argument("--episodes", type=int, default=100, help="in each app")
    parser.add_argument("--evalset", help="play this set's episodes in their own apps, each seeded by its place")
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1, help="episodes at once")
    parser.add_argument("--out", type=Path, default=Path("random-policy"), help="where failed episodes are saved")
    given = parser.parse_args()
    if min(given.episodes, given.steps, given.jobs) < 1:
        parser.error("--episodes, --steps and --jobs must be at least 1")
    apps = given.app or list(LAYOUTS)
    if given.evalset:
        frozen = enumerate(Evalset.load(given.evalset).episodes, given.first_seed)
        episodes = [(seed, one.options()) for seed, one in frozen if one.app in apps]
    else:
        common: dict[str, Any] = {"task": TASK, "max_steps": given.steps + 1}
        seeds = range(given.first_seed, given.first_seed + given.episodes)
        episodes = [(seed, common | {"app": app, "seed": seed}) for seed in seeds for app in apps]
    return int(not asyncio.run(run(episodes, given.steps, given.jobs, given.out)))


if __name__ == "__main__":
    sys.exit(main())
