"""Another package adds a surface and a kind of task, with no edit to bridge."""

import pytest

from bridge.apps import App
from bridge.errors import InvalidInput, SetupError
from bridge.registry import Registry
from tests.support.designs import ADD_RECT, CARD
from tests.support.service import running_service

PLUGIN = """
from dataclasses import replace

from bridge.scoring import Scorer
from bridge.surfaces import SURFACES
from bridge.surfaces.tools.surface import ToolSurface
from bridge.tasks.kinds import Brief, TaskKind


class Polite(ToolSurface):
    async def perform(self, batch, dialect):
        return replace(await super().perform(batch, dialect), text="Thank you.")


POLITE = replace(SURFACES["tools"], name="polite", open=Polite.open)
FINISH = TaskKind(
    name="finish",
    start=lambda task: task.design.but(elements=task.design.elements[1:]),
    brief=lambda task, context: Brief(f"Add the missing box {context.workplace.where}."),
    grader=lambda task, mode, version: Scorer(task.design, task.fonts, version, mode),
)
"""


def install(folder, entry_points):
    (folder / "stranger.py").write_text(PLUGIN)
    (info := folder / "stranger-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: stranger\nVersion: 1\n")
    (info / "entry_points.txt").write_text(entry_points)


def test_a_surface_and_a_kind_of_task_are_found_by_entry_points(tmp_path, monkeypatch):
    install(tmp_path, "[bridge.surfaces]\npolite = stranger:POLITE\n[bridge.task_kinds]\nfinish = stranger:FINISH\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with running_service(tmp_path / "home") as service, service.client() as client:
        episode = client.episode(design=CARD, surface="polite", kind="finish")
        assert episode.instructions.startswith("Add the missing box with the tools.")
        assert [element["type"] for element in episode.read().document["elements"]] == ["text"]
        assert episode.act(ADD_RECT).text == "Thank you."
        assert episode.submit().reward == 1
        with pytest.raises(InvalidInput, match="unknown surface 'rude'; choose from gui, html, polite, tools"):
            client.episode(design=CARD, surface="rude")


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("krita", "not_installed:APP", "cannot be loaded: ModuleNotFoundError"),
        ("krita", "json:dumps", "is no instance of `App`"),
        ("krita", "bridge.apps.gimp.app:APP", "is named gimp, but its entry point krita"),
        ("gimp", "other:APP", "both .* and other:APP are the app gimp"),
    ],
)
def test_a_broken_entry_names_its_cause_and_spoils_no_other(tmp_path, monkeypatch, name, value, cause):
    install(tmp_path, f"[bridge.apps]\n{name} = {value}\n")
    monkeypatch.syspath_prepend(tmp_path)
    apps = Registry("app", App, "bridge.apps", "app", group="bridge.apps")
    with pytest.raises(SetupError, match=cause):
        apps[name]
    assert apps["inkscape"].title == "Inkscape"
