"""Rebuilds or edits a design in a desktop app by mouse and keyboard alone. docs/gui-expert.md describes it."""

from __future__ import annotations

from collections.abc import Mapping
from pkgutil import resolve_name

from bridge.apps import APPS, GuiExpert, get_app
from bridge.apps.gui_expert import sight
from bridge.apps.gui_expert.builder import Expert, ExpertJob
from bridge.apps.gui_expert.hands import Act, ExpertStuck, Hands
from bridge.apps.gui_expert.variation import Variation
from bridge.design import Design
from bridge.design.fonts import FontSet
from bridge.errors import InvalidInput

__all__ = ["Expert", "ExpertStuck", "edit", "expert_of", "rebuild"]


def expert_of(app: str) -> GuiExpert:
    if expert := get_app(app).gui_expert:
        return expert
    choices = ", ".join(name for name in APPS.names() if APPS[name].gui_expert)
    raise InvalidInput(f"there is no GUI expert for {app}; choose from {choices}")


async def rebuild(
    app: str, target: Design, files: Mapping[str, str], fonts: FontSet, first_frame: bytes, act: Act,
    *, seed: int | None = None, act_wrongly: Act | None = None,
) -> list[str]:  # fmt: skip
    """Builds `target` on the blank canvas that `first_frame` shows, and returns what it had to leave out.

    `files` gives each asset's name in the assets folder. `act` sends one step of Anthropic's actions and returns the
    settled screen as a PNG. Raises `ExpertStuck` if the screen does not show what should come next.

    With a `seed` it varies its work, and makes mistakes that it repairs. Those go to `act_wrongly`, where it is given.
    """
    hands = Hands(first_frame, act, Variation(seed, target), act_wrongly)
    return await _expert(app, ExpertJob(target, files, fonts, hands), first_frame).build()


async def edit(
    app: str, start: Design, goal: Design, files: Mapping[str, str], fonts: FontSet, first_frame: bytes, act: Act,
    *, seed: int | None = None, act_wrongly: Act | None = None,
) -> list[str]:  # fmt: skip
    """Changes `start`, which `first_frame` shows, into `goal`. All else is as for `rebuild`."""
    hands = Hands(first_frame, act, Variation(seed, goal), act_wrongly)
    return await _expert(app, ExpertJob(goal, files, fonts, hands), first_frame).editor(start).edit()


def _expert(app: str, job: ExpertJob, first_frame: bytes) -> Expert:
    expert: type[Expert] = resolve_name(expert_of(app).where)
    height, width, _ = sight.decode(first_frame).shape
    if (width, height) != (sight.SCREEN.right, sight.SCREEN.bottom):
        raise InvalidInput(f"the GUI expert needs the default 1280x800 screen, not {width}x{height}")
    return expert(job)
