"""The one entry to every version of the reward."""

from __future__ import annotations

from bridge.design import Design, fidelity
from bridge.design.fonts import FontSet, default_fonts
from bridge.errors import InvalidInput, TooLarge
from bridge.protocol.grade import Grade
from bridge.scoring.elementwise.reward import ElementScorer
from bridge.scoring.look.reward import LookScorer
from bridge.scoring.modes import DEFAULT_VERSION, MODES, VERSIONS, Mode

TARGET_ELEMENTS = 5_000


def check_version(version: int) -> None:
    if version not in VERSIONS:
        raise InvalidInput(f"there is no reward version {version!r:.40}; choose from {', '.join(map(str, VERSIONS))}")


def score(
    submission: Design,
    target: Design,
    fonts: FontSet | None = None,
    version: int = DEFAULT_VERSION,
    mode: Mode = "reference",
) -> Grade:
    return Scorer(target, fonts, version, mode).grade(submission)


class Scorer:
    """Grades any number of submissions against one target, which it studies once. Threads may share it."""

    def __init__(
        self, target: Design, fonts: FontSet | None = None, version: int = DEFAULT_VERSION, mode: Mode = "reference"
    ) -> None:
        check_version(version)
        if mode not in MODES:
            raise InvalidInput(f"there is no mode {mode!r:.40}; choose from {', '.join(MODES)}")
        if version == 1 and mode == "description":
            raise InvalidInput("description mode needs reward version 3 or 4")
        if len(target.elements) > TARGET_ELEMENTS:
            raise TooLarge(f"the target has {len(target.elements)} elements; the limit is {TARGET_ELEMENTS}")
        self.target, self.version, self.mode = target, version, mode
        fonts = fonts or default_fonts()
        self._scorer = LookScorer(target, fonts, mode) if version == 4 else ElementScorer(target, fonts, version, mode)

    def grade(self, submission: Design, export: bytes | None = None) -> Grade:
        """`export` is the app's own PNG of the submission. From version 4 it has the last word where the two differ."""
        if isinstance(self._scorer, ElementScorer):
            return self._scorer.grade(submission)
        return self._scorer.grade(submission, None if export is None else fidelity.on_white(export))
