"""How a crew is run."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from bridge.crew.roles.model import ModelChoice


@dataclass(frozen=True)
class Options:
    models: dict[str, ModelChoice] = field(repr=False)
    """By role: `planner` and `critic`; `builder` if a model writes the code; `arbiter` if one words the reason."""
    canvas: Literal["auto", "penpot", "builtin"] = "auto"
    image: Path | None = None
    assets: Path | None = None
    rounds: int = 5
    pass_score: float = 8
