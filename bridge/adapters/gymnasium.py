"""A Gymnasium environment. A reward there must be a number, so a fault of the service is raised."""

from __future__ import annotations

import io
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
import PIL.Image
import PIL.ImageOps
from gymnasium import spaces
from numpy.typing import NDArray

from bridge.adapters.lockstep import GroupMember, in_background
from bridge.adapters.session import details_of

Observation = dict[str, Any]

_NAMING_A_TASK = {"task", "design", "split", "index", "digest", "start", "instruction"}


class _AnyText(spaces.Space[str]):
    """Gymnasium's own `Text` needs a list of the characters."""

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> str:
        return "".join(self.np_random.choice(list("abcdefgh "), 8))

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _AnyText)


class _Actions(spaces.Space[Any]):
    """An action in the environment's dialect, or a list of them. A sample is a click in Anthropic's."""

    def __init__(self, size: tuple[int, int]) -> None:
        super().__init__()
        self._size = size

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def sample(self, mask: Any = None, probability: Any = None) -> dict[str, Any]:
        return {"action": "left_click", "coordinate": self.np_random.integers(self._size).tolist()}

    def contains(self, x: Any) -> bool:
        return isinstance(x, str | Mapping | list)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Actions) and other._size == self._size


class DesignEnv(gymnasium.Env[Observation, Any]):
    """`options` are those of an episode. The action `"submit"` ends one."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 2}  # noqa: RUF012 (as the base class declares it)

    def __init__(
        self,
        *,
        dialect: str = "anthropic",
        screenshot_size: tuple[int, int] = (1280, 800),
        render_mode: str | None = None,
        url: str | None = None,
        token: str | None = None,
        desktops: int | None = None,
        **options: Any,
    ) -> None:
        width, height = self._size = screenshot_size[0], screenshot_size[1]
        self._options, self._dialect, self._connection = options, dialect, (url, token, desktops)
        self._member: GroupMember | None = None
        self.render_mode = render_mode
        pictures = {name: spaces.Box(0, 255, (height, width, 3), np.uint8) for name in ("screen", "reference")}
        self.observation_space = spaces.Dict({**pictures, "instructions": _AnyText()})
        self.action_space = _Actions((1000, 1000) if options.get("coordinates") == "normalized" else self._size)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """`options` outrank the environment's own. From a split, the seed decides the tasks."""
        super().reset(seed=seed)
        self.close()
        names_a_task = (options or {}).keys() & {"task", "design", "split"}
        own = {name: value for name, value in self._options.items() if not (names_a_task and name in _NAMING_A_TASK)}
        given = own | (options or {})
        if "split" in given and "index" not in given:
            given.setdefault("seed", int(self.np_random.integers(2**31)))
        if given.get("surface", "gui") == "gui":
            given["screenshot_size"] = self._size
        self._member = GroupMember(*self._connection)
        in_background(self._member.start(given)).result()
        session = self._member.session
        self._screen, self._reference = self._pixels(session.episode.first_screenshot), self._pixels(session.reference)
        self._instructions, self._rewarded = session.episode.instructions, 0.0
        return self._observation(), session.episode.info.model_dump(
            include={"app", "task", "max_steps", "has_reference"}
        )

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """The last step brings the final score, so an episode is terminated and never truncated."""
        if not (member := self._member) or member.session.over:
            raise gymnasium.error.ResetNeeded("call `reset` to start an episode")
        answer = in_background(member.act(action if isinstance(action, list) else [action], self._dialect)).result()
        if answer.picture:
            self._screen = self._pixels(answer.picture)
        reward, info = answer.reward or 0.0, {"text": answer.text, "refused": answer.refused}
        if member.session.over:
            result = in_background(member.result()).result()
            reward, info = round(result.reward - self._rewarded, 6), info | details_of(member.session, result)
        self._rewarded += reward
        return self._observation(), reward, member.session.over, False, info

    def render(self) -> Any:
        return self._screen.copy() if self.render_mode == "rgb_array" and self._member else None

    def close(self) -> None:
        if self._member:
            in_background(self._member.close()).result()
        self._member = None

    def _observation(self) -> Observation:
        return {"screen": self._screen.copy(), "reference": self._reference.copy(), "instructions": self._instructions}

    def _pixels(self, png: bytes) -> NDArray[np.uint8]:
        """Scaled to fit the space, at its top left. Where there is no picture it is black."""
        picture = PIL.Image.open(io.BytesIO(png)).convert("RGB") if png else PIL.Image.new("RGB", self._size)
        return np.asarray(PIL.ImageOps.pad(picture, self._size, centering=(0, 0)))


gymnasium.register("bridge/Design-v0", entry_point="bridge.adapters.gymnasium:DesignEnv", nondeterministic=True)
