"""What is known of a round once it has been judged."""

from __future__ import annotations

from typing import Literal

from pydantic import BaseModel, Field

Severity = Literal["blocker", "major", "minor"]
Rule = Literal["unparsed", "passed", "rounds_spent", "no_gain", "sharp_fall", "not_yet"]


class Finding(BaseModel):
    severity: Severity
    source: Literal["critic", "audit", "image"] = "critic"
    screen: str | None = None
    where: str | None = None
    problem: str
    fix: str | None = None


class Critique(BaseModel):
    """The critic's findings, with those of the audit and of the comparison with a screenshot."""

    version: Literal[1] = 1
    score: float | None = Field(ge=1, le=10)
    """Null if the critic's answer could not be parsed."""
    summary: str = ""
    findings: list[Finding] = []
    unparsed: str | None = None
    """Why not."""

    @property
    def blockers(self) -> int:
        return sum(finding.severity == "blocker" for finding in self.findings)


class Verdict(BaseModel):
    action: Literal["accept", "revise", "halt"]
    rule: Rule
    reason: str
    best: int
    """The number of the best round so far, from 1."""
