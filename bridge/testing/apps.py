"""What every app must do, as tests that a pytest class inherits. docs/guides/add-an-app.md shows how.

They play four episodes through a real service, and each check looks at one thing that was seen in them.
"""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar

import PIL.Image
import PIL.ImageChops
import psutil
import pytest

from bridge.apps import get_app
from bridge.client import Client, Result
from bridge.design import Design, Text
from bridge.errors import BridgeError, EpisodeOver, SandboxLost
from bridge.protocol.episodes import Step, Versions
from bridge.tasks import get_task
from bridge.testing.service import service_process

TYPED = '>><< ÀÉÜ Čecha 测试中文 😀 "it\'s" (c) -- teh'
"""Text that shifted keys, a keyboard map or autocorrection would spoil."""

_TASK = "postcard"
_LARGEST_INDICATOR_PX = 64


def differs(one: bytes, other: bytes, indicator_px: int = 0) -> bool:
    """Whether two screenshots differ, other than within one square with sides of `indicator_px`."""
    if indicator_px > _LARGEST_INDICATOR_PX:
        raise ValueError(f"an indicator is at most {_LARGEST_INDICATOR_PX} px a side, not {indicator_px}")
    first, second = (PIL.Image.open(io.BytesIO(png)).convert("RGB") for png in (one, other))
    left, top, right, bottom = PIL.ImageChops.difference(first, second).getbbox() or (0, 0, 0, 0)
    return first.size != second.size or max(right - left, bottom - top) > indicator_px


def _error_of(call: Callable[[], object]) -> BridgeError | None:
    try:
        call()
    except BridgeError as error:
        return error
    return None


def _texts(design: Design) -> list[str | None]:
    return [element.text if isinstance(element, Text) else None for element in design.elements]


@dataclass(frozen=True)
class ServiceUnderTest:
    client: Client
    process: psutil.Process

    def kill(self, prefix: str) -> None:
        """Only programs that this service started."""
        killed = False
        for process in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if process.name().startswith(prefix):
                    process.kill()
                    killed = True
        assert killed, f"no process of the service has a name that starts with {prefix!r}"


@dataclass(frozen=True)
class EmptyPlay:
    """An episode whose one step does nothing."""

    first_screenshot: bytes
    versions: Versions
    step: Step
    result: Result
    late_step: BridgeError | None


@dataclass(frozen=True)
class ExpertPlay:
    """An episode into which the target is written."""

    first_screenshot: bytes
    blank: Design
    screen_before_reading: bytes
    native: bytes
    document: Design
    screen_after_reading: bytes
    result: Result


@dataclass(frozen=True)
class TypingPlay:
    """An episode that types, opens a dialog, and is killed."""

    typing: Step
    with_caret: Design
    dialog: Step
    with_dialog: Design
    submits: list[BridgeError | None]


@dataclass(frozen=True)
class ForkPlay:
    """An episode that is forked in both ways in the middle of a word, which it and a child then end differently."""

    child_step: Step
    child: Design
    reopened: Design
    parent_after_forks: Design
    parent: Design


class AppSuite:
    """Subclass it with a name that starts with `Test`. Actions are in Anthropic's dialect, on a screen of 1280x800."""

    app: ClassVar[str]
    process: ClassVar[str]
    """How the name of the app's process starts."""
    start_typing: ClassVar[Sequence[Mapping[str, Any]]]
    """Actions that put a caret on the blank canvas."""
    open_dialog: ClassVar[Sequence[Mapping[str, Any]]]
    """Actions that open any dialog, once text has been typed."""
    indicator_px: ClassVar[int] = 0
    """For an app that shows when it has saved: the side of that sign, up to 64. Nothing else may change in a read."""

    @pytest.fixture(scope="class")
    @classmethod
    def service_variables(cls) -> Mapping[str, str]:
        """Override it to give the service more `BRIDGE_` variables. Those of the user's shell are left out."""
        return {}

    @pytest.fixture(scope="class")
    @classmethod
    def app_service(
        cls, service_variables: Mapping[str, str], tmp_path_factory: pytest.TempPathFactory
    ) -> Iterator[ServiceUnderTest]:
        home, token = tmp_path_factory.mktemp("home"), os.urandom(16).hex()
        env = {name: value for name, value in os.environ.items() if not name.startswith("BRIDGE_")}
        env |= {"BRIDGE_HOME": str(home), "BRIDGE_TOKEN": token, "BRIDGE_PORT": "0", "BRIDGE_APPS": ","}
        env |= {"BRIDGE_PROVIDER": "local", **service_variables}
        with service_process(env, home / "service.log") as (url, process), Client(url, token) as client:
            yield ServiceUnderTest(client, psutil.Process(process.pid))

    @pytest.fixture(scope="class")
    @classmethod
    def empty_play(cls, app_service: ServiceUnderTest) -> EmptyPlay:
        with app_service.client.episode(cls.app, _TASK, max_steps=1) as episode:
            step, result = episode.act({"action": "screenshot"}), episode.submit()
            late_step = _error_of(lambda: episode.act({"action": "screenshot"}))
            return EmptyPlay(episode.first_screenshot, episode.versions, step, result, late_step)

    @pytest.fixture(scope="class")
    @classmethod
    def expert_play(cls, app_service: ServiceUnderTest) -> ExpertPlay:
        with app_service.client.episode(cls.app, _TASK) as episode:
            blank = episode.document()
            episode.expert()
            before = episode.act().screenshot
            native, document = episode.native(), episode.document()
            after = episode.act().screenshot
            return ExpertPlay(episode.first_screenshot, blank, before, native, document, after, episode.submit())

    @pytest.fixture(scope="class")
    @classmethod
    def typing_play(cls, app_service: ServiceUnderTest) -> TypingPlay:
        with app_service.client.episode(cls.app, _TASK) as episode:
            typing, with_caret = episode.act(*cls.start_typing, {"action": "type", "text": TYPED}), episode.document()
            dialog, with_dialog = episode.act(*cls.open_dialog), episode.document()
            app_service.kill(cls.process)
            return TypingPlay(typing, with_caret, dialog, with_dialog, [_error_of(episode.submit) for _ in range(2)])

    @pytest.fixture(scope="class")
    @classmethod
    def fork_play(cls, app_service: ServiceUnderTest) -> ForkPlay:
        with app_service.client.episode(cls.app, _TASK) as parent:
            parent.act(*cls.start_typing, {"action": "type", "text": "Sword"})
            with parent.fork()[0] as child:
                step, typed = child.act({"action": "type", "text": "fish"}), child.document()
            with parent.fork(keep="document")[0] as child:
                reopened = child.document()
            after_forks = parent.document()
            parent.act({"action": "type", "text": "play"})
            return ForkPlay(step, typed, reopened, after_forks, parent.document())

    def test_episodes_begin_with_the_same_screen(self, empty_play: EmptyPlay, expert_play: ExpertPlay) -> None:
        assert not differs(empty_play.first_screenshot, expert_play.first_screenshot)

    def test_an_episode_names_its_versions(self, empty_play: EmptyPlay) -> None:
        versions = empty_play.versions
        assert versions["app"][0].isdigit() and versions["pack"] and versions["reward"]

    def test_the_canvas_begins_blank_at_the_size_of_the_task(self, expert_play: ExpertPlay) -> None:
        blank, target = expert_play.blank, get_task(_TASK).design
        assert (blank.width, blank.height) == pytest.approx((target.width, target.height), abs=0.1)
        assert blank.elements == ()

    def test_an_empty_episode_scores_0_when_its_steps_run_out(self, empty_play: EmptyPlay) -> None:
        step, result = empty_play.step, empty_play.result
        assert (step.done, step.reward) == (True, 0)
        assert (result.reward, result.ended_by, result.trusted) == (0, "max_steps", True)
        assert isinstance(empty_play.late_step, EpisodeOver)

    def test_a_written_target_reads_back_and_scores_in_full(self, expert_play: ExpertPlay) -> None:
        assert expert_play.native and len(expert_play.document.elements) == len(get_task(_TASK).design.elements)
        result = expert_play.result
        assert result.reward >= get_app(self.app).round_trip
        assert result.trusted and not result.warnings

    def test_reading_does_not_change_the_screen(self, expert_play: ExpertPlay) -> None:
        assert not differs(expert_play.screen_before_reading, expert_play.screen_after_reading, self.indicator_px)

    def test_typed_text_reads_back_with_the_caret_in_it(self, typing_play: TypingPlay) -> None:
        assert typing_play.typing.settled
        assert _texts(typing_play.with_caret) == [TYPED]

    def test_the_document_reads_back_behind_a_dialog(self, typing_play: TypingPlay) -> None:
        shown = differs(typing_play.typing.screenshot, typing_play.dialog.screenshot, _LARGEST_INDICATOR_PX)
        assert shown, "`open_dialog` opened nothing"
        assert _texts(typing_play.with_dialog) == [TYPED]

    def test_a_fork_goes_on_with_the_word(self, fork_play: ForkPlay) -> None:
        assert (_texts(fork_play.child), fork_play.child_step.step) == (["Swordfish"], 2)

    def test_a_fork_of_the_document_has_the_word_so_far(self, fork_play: ForkPlay) -> None:
        assert _texts(fork_play.reopened) == ["Sword"]

    def test_forks_leave_their_parent_and_its_caret_unchanged(self, fork_play: ForkPlay) -> None:
        assert (_texts(fork_play.parent_after_forks), _texts(fork_play.parent)) == (["Sword"], ["Swordplay"])

    def test_a_killed_app_has_no_reward(self, typing_play: TypingPlay) -> None:
        assert [type(error) for error in typing_play.submits] == [SandboxLost, SandboxLost]
