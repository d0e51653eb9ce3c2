"""How a model is run. A folder of results holds one setup, so that its scores can be compared."""

from __future__ import annotations

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from bridge.errors import InvalidInput, describe_problems
from bridge.protocol.options import Coordinates
from bridge.rollout.claude import Claude
from bridge.rollout.conversation import ScreenshotWindow

COMPUTER_TOOLS = {
    "anthropic": ("computer_toolset_20260801", "computer_20251124", "computer_20250124"),
    "openai": ("computer", "computer_use_preview"),
    "chat": (),
}


class Setup(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    model: str = Field(min_length=1)
    api: Literal["anthropic", "openai", "chat"]
    tool: str | None = None
    dialect: Literal["ui-tars", "qwen", "pyautogui"] | None = None  # of a chat model that writes its actions as text
    system_prompt: str | None = None
    request: dict[str, Any] = {}  # more fields for each request, such as a temperature
    max_tokens: int = Field(4096, ge=1)
    screenshots: int = Field(5, ge=1)  # the most that the model is shown
    screenshot_batch: int | None = Field(None, ge=1)  # how many of them go at once; by default half, rounded up
    # Options of each episode, which the service checks
    mode: str = "reference"
    surface: str = "gui"
    coordinates: Coordinates = "pixels"
    screenshot_size: tuple[int, int] | None = None
    max_steps: int | None = None  # by default, each task's own
    reward_version: int | None = None
    evalset: str | None = None  # its label. It fixes each episode's task and budget

    @classmethod
    def parse(cls, model: str, *, own_server: bool = False, **given: Any) -> Setup:
        """Values of None take the default. The default API follows from the model's name and server."""
        given = {name: value for name, value in given.items() if value is not None}
        chat = own_server or "dialect" in given
        given.setdefault("api", "anthropic" if model.startswith("claude") else "chat" if chat else "openai")
        if given.get("surface", "gui") == "gui" and given["api"] == "anthropic":
            given.setdefault("tool", Claude.named(model).tool)
        elif given.get("surface", "gui") == "gui" and given["api"] == "openai":
            given.setdefault("tool", "computer_use_preview" if model.startswith("computer-use-preview") else "computer")
        try:
            return cls(model=model, **given)
        except ValidationError as error:
            raise InvalidInput(describe_problems(error.errors())) from None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        tools = COMPUTER_TOOLS[self.api] if self.surface == "gui" else ()
        if self.tool and self.tool not in tools:
            raise ValueError(f"the tool {self.tool!r:.40} does not go with this API and surface ({', '.join(tools)})")
        if self.dialect and (self.api, self.surface) != ("chat", "gui"):
            raise ValueError("a dialect goes with the chat API and the gui surface")
        if self.tool and self.coordinates != "pixels":
            raise ValueError(f"the tool {self.tool} gives its coordinates as pixels")
        if self.window.batch > self.screenshots:
            raise ValueError(f"the screenshot batch cannot be more than the {self.screenshots} screenshots")
        if not isinstance(self.request.get("thinking", {}), dict) and self.api == "anthropic":
            raise ValueError("the request's `thinking` must be an object")
        return self

    @property
    def window(self) -> ScreenshotWindow:
        return ScreenshotWindow(self.screenshots, self.screenshot_batch or (self.screenshots + 1) // 2)

    def episode_options(self) -> dict[str, Any]:
        names = {"mode", "surface", "coordinates", "screenshot_size", "max_steps", "reward_version"}
        return self.model_dump(include=names, exclude_none=True)
