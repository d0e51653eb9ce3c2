"""The built-in editor, as the host sees it."""

from __future__ import annotations

from bridge.apps.driver import App, GuiExpert, Launcher
from bridge.apps.editor.appearance import choose
from bridge.design.files import read_json, write_json
from bridge.sandboxes import Provider
from bridge.settings import Settings


def _launcher(settings: Settings, provider: Provider) -> Launcher:
    from bridge.apps.editor.launcher import EditorLauncher

    return EditorLauncher(APP, settings)


APP = App(
    name="editor",
    title="the design editor",
    programs=(),
    extension="json",
    media_type="application/json",
    hint="The command that inserts an image opens that folder.",
    write=lambda design, fonts: write_json(design),
    read=lambda data, context: read_json(data),
    launcher=_launcher,
    gui_expert=GuiExpert("bridge.apps.editor.expert:EditorExpert", least_mean=0.97),
    appearance=choose,
)
