"""What the service says of an episode. The type decides who sees what: `Agent…` holds nothing of the target."""

from __future__ import annotations

from typing import Any, Literal

from pydantic import ConfigDict, model_validator
from typing_extensions import NotRequired, TypedDict

from bridge.protocol.base import DesignJson, Png, ReplyModel
from bridge.protocol.grade import Grade, GradeTerms
from bridge.protocol.options import FileDialog, Skin, Theme

Ending = Literal["submit", "max_steps", "closed", "crashed", "hung", "limit", "idle"]
State = Literal["running", "submitted", "abandoned", "lost"]

LEAST_CEILING = 0.95
"""Drawing from a split passes over a task whose ceiling in the app is lower."""

STEP_HEADER = "Bridge-Step"
"""Holds a step's JSON when the reply's body is its PNG."""


class Versions(TypedDict):
    """All that decides a reward. `task` is a digest of its content. A stored result may lack the last three."""

    bridge: str
    app: str
    pack: str
    reward: int
    task: NotRequired[str]
    skia: NotRequired[str]
    harfbuzz: NotRequired[str]


class Appearance(ReplyModel):
    """How the built-in editor looks in an episode."""

    model_config = ConfigDict(frozen=True)

    skin: Skin
    theme: Theme
    file_dialog: FileDialog
    arrangement: int = 0
    """Decides the panels' sides and order. With 0 they are in the layout's usual places."""


class Info(ReplyModel):
    """An episode. An agent may read all of it but the difficulty."""

    id: str
    app: str
    """On a surface that needs no app, the surface's name."""
    task: str
    kind: str = "rebuild"
    difficulty: str | None = None
    split: str | None = None
    """The split that holds the task, if one does."""
    mode: str
    surface: str
    coordinates: str
    reward_mode: str
    max_steps: int
    instructions: str
    has_reference: bool = True
    """Whether the agent is given a picture of the goal."""
    screen: dict[str, int]
    """The `width` and `height` of its screenshots."""
    canvas: tuple[float, float] | None = None
    """The design's width and height."""
    appearance: Appearance | None = None
    """Of the built-in editor."""
    versions: Versions
    started: float
    """Seconds since 1970."""
    ceiling: float | None = None
    """The best reward that the app's limits allow."""
    ceiling_cause: str | None = None
    state: State = "running"
    step: int = 0
    expert: bool = False
    """The target was written into the app, or the GUI expert played."""
    target_written: bool = False
    person_steps: int = 0
    """How many of its steps a person took, in the console."""
    parent: str | None = None
    """The id of the episode that it is a fork of."""
    forked_at: int | None = None
    """How many of its steps are that episode's."""
    error: dict[str, str] | None = None
    """The `code` and `message` that say why a lost or abandoned episode has no reward."""

    @model_validator(mode="before")
    @classmethod
    def _reference_by_mode(cls, given: Any) -> Any:
        """For an episode that was stored without `has_reference`."""
        return {"has_reference": given.get("mode") == "reference"} | given if isinstance(given, dict) else given


class Created(Info):
    token: str
    """For the agent: it can only see, act in and submit this episode."""
    watch_url: str
    editor_url: str | None = None
    """Where a person can play it. Like `token`, it is for this episode alone."""
    screenshot: Png


class RunningEpisodes(ReplyModel):
    episodes: list[Info]


class Accepted(ReplyModel):
    accepted: list[bool]
    """For each announced episode, whether there was room."""


class GivenUp(ReplyModel):
    id: str
    state: State


class Step(ReplyModel):
    model_config = ConfigDict(frozen=True)

    step: int
    """How many steps have been used."""
    screenshot: Png = b""
    """Taken once the app was at rest. There is none after a tool that shows nothing."""
    settled: bool = True
    """False if the app was still busy at the deadline."""
    done: bool = False
    reward: float | None = None
    """Null until `done`, then the score. With dense rewards, an operator gets each step's change in score."""
    cursor: tuple[int, int] | None = None
    text: str | None = None
    """What a tool answered."""
    warnings: tuple[str, ...] = ()
    trusted: bool | None = None
    """Once it is done, as in the result."""
    ended_by: Ending | None = None


class AgentStep(Step):
    grade: GradeTerms | None = None


class OperatorStep(Step):
    grade: Grade | None = None


class ResultFields(ReplyModel):
    """What every reader of a result gets."""

    reward: float
    warnings: list[str]
    fidelity: float | None = None
    """How like the app's own export our picture of the read-back is, from 0 to 1."""
    trusted: bool | None = None
    """False if the read-back may be wrong. Null if fidelity was not asked for."""
    ended_by: Ending = "submit"
    app: str
    task: str
    steps: int
    expert: bool
    versions: Versions
    ceiling: float | None = None
    ceiling_cause: str | None = None
    recorded: bool | None = None
    """False if the disk had no room. Null if no recording was asked for."""
    stored: bool = True


class AgentResult(ResultFields):
    grade: GradeTerms
    design: DesignJson | None = None
    """What was read from the app."""


class OperatorResult(ResultFields):
    grade: Grade
    step_reward: float | None = None
    """With dense rewards, the change in score since the last reward given."""
    design: DesignJson | None = None
    """What was read from the app."""


class LiveDocument(ReplyModel):
    """What submit would score."""

    design: DesignJson
    warnings: tuple[str, ...]
    grade: Grade


class ReviewSide(ReplyModel):
    picture: Png
    size: tuple[float, float]
    boxes: list[tuple[float, float, float, float]]
    """Each element's x, y, width and height."""


class Review(ReplyModel):
    submitted: ReviewSide
    target: ReviewSide
    grade: Grade
    warnings: tuple[str, ...]


class TargetWritten(ReplyModel):
    expert: bool = True
    settled: bool
    screenshot: Png
