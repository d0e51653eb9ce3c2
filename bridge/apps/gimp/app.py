"""GIMP, as the host sees it."""

from bridge.apps.driver import App, GuiExpert
from bridge.formats.xcf import read_xcf, write_xcf

APP = App(
    name="gimp",
    title="GIMP",
    programs=("gimp",),
    extension="xcf",
    media_type="image/x-xcf",
    hint="File > Open as Layers (Ctrl+Alt+O) opens that folder.",
    advice="Keep each text on a text layer of its own: merging or flattening layers may cost you the text.",
    write=write_xcf,
    read=read_xcf,
    round_trip=0.995,
    undo_merges_s=3,
    gui_expert=GuiExpert("bridge.apps.gimp.expert:GimpExpert", least_mean=0.90),
)
