"""A reward with its reasons."""

from __future__ import annotations

from typing import Any

from pydantic import BaseModel


class Match(BaseModel):
    """`target` and `submitted` index each design's elements. Every term is from 0 to 1."""

    target: int
    submitted: int
    type: str
    label: str
    score: float
    terms: dict[str, float]


class Unmatched(BaseModel):
    index: int
    type: str
    label: str


class Grade(BaseModel):
    """`visual`, `order`, `background` and `coverage` are given before `gate` scales them."""

    version: int = 1
    mode: str = "reference"
    reward: float
    structure: float
    visual: float
    order: float
    background: float
    coverage: float | None = None  # in description mode
    gate: float = 1
    matches: list[Match] = []
    missing: list[Unmatched] = []
    extra: list[Unmatched] = []

    def without_answers(self) -> dict[str, Any]:
        """What a model may read: the matches would give the target away."""
        return self.model_dump(exclude={"matches", "missing", "extra"})
