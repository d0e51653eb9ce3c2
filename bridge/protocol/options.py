"""What a caller can ask of a new episode."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import Field, model_validator
from typing_extensions import Self

from bridge import limits
from bridge.protocol.base import DesignJson, RequestModel

Mode = Literal["reference", "description"]
Difficulty = Literal["easy", "medium", "hard"]
Coordinates = Literal["pixels", "normalized"]
Skin = Literal["figma", "canva", "photoshop", "slides", "powerpoint", "vector"]
Theme = Literal["light", "dark"]
FileDialog = Literal["mac", "windows", "linux"]
APPEARANCE_OPTIONS = ("skin", "theme", "file_dialog")
Digest = Annotated[str, Field(pattern="^[0-9a-f]{32}$")]
_Side = Annotated[int, Field(ge=64, le=3840)]
_OF_A_SPLIT = ("split", "index", "difficulty", "tags")


class EpisodeOptions(RequestModel):
    """Give one of `task`, `design` and `split`."""

    app: str | None = None
    """By default, the service's first app."""
    task: str | None = None
    """A task's id."""
    digest: Digest | None = None
    """With `task`: refuses it unless it has this digest, which an evaluation set or an episode's `versions` gives."""
    design: DesignJson | None = None
    """A target of your own, with its assets as data: URIs."""
    start: DesignJson | None = None
    """Makes it an edit: the episode opens on this design, and `design` is the goal."""
    instruction: str | None = Field(None, max_length=limits.INSTRUCTION_CHARS)
    """What to change in `start`. Without one, the agent gets the goal's picture."""
    split: str | None = None
    """Takes the task at `index`, or else one drawn with `seed`."""
    index: int | None = Field(None, ge=0)
    seed: int | None = None
    """Draws the task from `split`, and the built-in editor's appearance."""
    difficulty: Difficulty | None = None
    """Draws only tasks of this difficulty."""
    tags: tuple[str, ...] = Field((), max_length=100)
    """Draws only tasks that have all these tags."""
    kind: str | None = None
    """The kind of task. By default, the task's own: `rebuild` or `edit`. A draw keeps to it if the split has any."""
    mode: Mode = "reference"
    """Whether the target is given as a picture or in words."""
    surface: str = "gui"
    """What the agent works on: `gui` is an app's screen, and `tools` a canvas with tools and no app."""
    skin: Skin | None = None
    """The built-in editor's layout. With this or one of the next two, the app is `editor` by default."""
    theme: Theme | None = None
    file_dialog: FileDialog | None = None
    """Which system's file dialog the built-in editor imitates."""
    coordinates: Coordinates = "pixels"
    """Normalized points run from 0 to 1000."""
    screenshot_size: tuple[_Side, _Side] | None = None
    """The width and height of every picture of the screen. Points are then given on this size."""
    max_steps: int | None = Field(None, ge=1, le=limits.STEPS)
    """The last step submits. By default it follows from the task's size, and is at least 200 for a rebuild."""
    reward_mode: Literal["sparse", "dense"] = "sparse"
    """`dense` grades the live document after every step."""
    reward_version: int | None = None
    """By default, the latest."""
    fidelity: bool = True
    """Whether to compare the read-back with the app's own export at submit."""
    record: bool = True
    """Whether to keep a recording."""

    def task_key(self, default_app: str) -> str:
        """Equal for an announcement and for the request that it announces."""
        inline = self.design and (self.design.get("width"), self.design.get("height"), self.instruction)
        named = self.app or default_app, self.task, self.split, self.index, self.seed, inline
        return hashlib.sha256(ascii(named).encode()).hexdigest()[:12]

    @model_validator(mode="before")
    @classmethod
    def _appearance_means_editor(cls, given: Any) -> Any:
        if isinstance(given, dict) and not given.get("app") and any(map(given.get, APPEARANCE_OPTIONS)):
            return given | {"app": "editor"}
        return given

    @model_validator(mode="after")
    def _names_one_task(self) -> Self:
        given = [name for name in ("task", "design", "split") if getattr(self, name) is not None]
        if len(given) != 1:
            raise ValueError(f"give one of `task`, `design` and `split`, not {' and '.join(given) or 'none'}")
        if self.digest and self.task is None:
            raise ValueError("`digest` goes with `task`")
        if self.index is not None and self.split is None:
            raise ValueError("`index` goes with `split`")
        if (self.difficulty or self.tags) and (self.split is None or self.index is not None):
            raise ValueError("`difficulty` and `tags` narrow a draw, so they go with `split` and without `index`")
        if self.start is not None and self.design is None:
            raise ValueError("`start` goes with `design`, which is the goal of the edit")
        if self.instruction is not None and self.start is None:
            raise ValueError("`instruction` goes with `start` and `design`")
        return self


def options_from(arguments: Mapping[str, Any]) -> EpisodeOptions:
    """As MCP and OpenEnv give them. `task_id` names the task and outranks `split`. With neither, a sample is drawn.

    A `skin` that is no layout of the editor names an app.
    """
    given = {name: value for name, value in arguments.items() if value is not None}
    if "skin" in given and given["skin"] not in get_args(Skin):
        given["app"] = given.pop("skin")
    if "task_id" in given:
        given = {name: value for name, value in given.items() if name not in _OF_A_SPLIT}
        given["task"] = given.pop("task_id")
    elif not given.keys() & {"task", "design"}:
        given.setdefault("split", "samples")
    return EpisodeOptions.parse(given)
