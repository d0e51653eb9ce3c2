"""LibreOffice's settings: no dialogs at start, no autocorrection or snapping, and no way out of the document."""

from __future__ import annotations

import os
from functools import cache
from html import escape
from pathlib import Path

from .. import caches
from ..processes import ASSETS, HOME

PROFILE = HOME / ".config/libreoffice/4"

_FAR_FUTURE = 4_000_000_000
_NAMESPACES = 'xmlns:oor="http://openoffice.org/2001/registry" xmlns:xs="http://www.w3.org/2001/XMLSchema"'
_POINTS = 6
_SIDEBAR, _SIDEBAR_WIDTH = 10336, 430
_ASSETS_FOLDER = ASSETS.as_uri()
_AUTOCORRECTIONS = (
    "UseReplacementTable", "TwoCapitalsAtStart", "CapitalAtStartSentence", "ChangeUnderlineWeight", "SetInetAttribute",
    "SetDOIAttribute", "ChangeOrdinalNumber", "AddNonBreakingSpace", "ChangeDash", "RemoveDoubleSpaces",
    "ReplaceSingleQuote", "ReplaceDoubleQuote", "ReplaceDoubleAngleQuote", "CorrectAccidentalCapsLock",
)  # fmt: skip
_DISABLED_COMMANDS = (
    "Quit", "CloseDoc", "CloseWin", "Open", "OpenRemote", "AddDirect", "NewDoc", "NewWindow", "Reload", "AutoPilotMenu",
    "MacroDialog", "ScriptOrganizer", "RunMacro", "BasicIDEAppear", "MacroOrganizer", "DevelopmentToolsDockingWindow",
    "OptionsTreeDialog", "ConfigureDialog", "Presentation", "PresentationCurrentSlide", "RehearseTimings", "HelpIndex",
    "SafeMode", "EditDoc", "RedactDoc", "AutoRedactDoc",
)  # fmt: skip
_PATH = "Office.Paths/Paths/org.openoffice.Office.Paths:NamedPath['{}']"
_SETTINGS: dict[str, dict[str, object]] = {
    "Setup/Office": {"ooSetupInstCompleted": True},
    "Setup/Product": {
        "ooSetupLastVersion": "99.9",
        "LastTimeDonateShown": _FAR_FUTURE,
        "LastTimeGetInvolvedShown": _FAR_FUTURE,
    },
    "Office.Common/Misc": {
        "ShowTipOfTheDay": False,
        "FirstRun": False,
        "UseLocking": False,
        "UseSystemFileDialog": True,
        "UseOpenCL": False,
    },
    "Office.Common/I18N/CTL": {"CTLFont": True},  # or no paragraph could be set right to left
    "Office.UI.Infobar/Enabled": {"MacrosDisabled": False},
    "Office.Common/Help": {"Tip": False},
    "Office.Common/History": {"PickListSize": 0, "RecentDocsThumbnail": False},  # one takes 0.3 s to draw
    "Office.Common/Save/Document": {"WarnAlienFormat": False, "CreateBackup": False, "GenerateThumbnail": False},
    "Office.Common/Save/URL": {"FileSystem": False},  # so that a link names its file in full
    "Office.Common/Security/Scripting": {"DisableMacrosExecution": True, "MacroSecurityLevel": 3},
    "Office.Common/AutoCorrect": dict.fromkeys(_AUTOCORRECTIONS, False),
    "Office.Recovery/RecoveryInfo": {"Enabled": False},
    "Office.Recovery/AutoSave": {"Enabled": False},
    "Office.Impress/Misc/NewDoc": {"AutoPilot": False},
    "Office.Impress/MultiPaneGUI/SlideSorterBar/Visible": {"ImpressView": False},  # or it is built, only to be hidden
    "Office.Impress/Layout/Other/MeasureUnit": {"Metric": _POINTS, "NonMetric": _POINTS},
    "Office.Impress/Snap/Object": {"Grid": False, "PageMargin": False},
    "Office.Impress/Grid/Option": {"SnapToGrid": False},
    "Office.Linguistic/SpellChecking": {"IsSpellAuto": False},
    _PATH.format("Work"): {"WritePath": _ASSETS_FOLDER},
    _PATH.format("Graphic"): {"WritePath": _ASSETS_FOLDER},
}


def _property(name: str, value: object) -> str:
    text = str(value).lower() if isinstance(value, bool) else escape(str(value))
    return f'<prop oor:name="{name}" oor:op="fuse"><value>{text}</value></prop>'


def _node(name: str, content: str) -> str:
    return f'<node oor:name="{name}" oor:op="replace">{content}</node>'


def _remembered(kind: str, name: str, key: str, state: str) -> tuple[str, str]:
    data = f'<prop oor:name="{key}" oor:op="fuse" oor:type="xs:string"><value>{state}</value></prop>'
    return f"Office.Views/{kind}", _node(name, f'<node oor:name="UserData">{data}</node>')


_NODES = (
    *(("Office.Commands/Execute/Disabled", _node(name, _property("Command", name))) for name in _DISABLED_COMMANDS),
    ("Office.Common/Misc/FilePickerLastDirectory", _node("InsertImage", _property("LastPath", _ASSETS_FOLDER))),
    # At its usual width, the sidebar cuts off the right end of its fields.
    _remembered(
        "Windows", f"simpress/{_SIDEBAR}", "Data", f"V2,V,0,AL:(5,16,0/0/{_SIDEBAR_WIDTH}/450,{_SIDEBAR_WIDTH};670)"
    ),
    _remembered("Dialogs", "FilePicker_Graph", "UserItem", f" 0 {_ASSETS_FOLDER} "),
)


@cache
def name_medium_faces() -> None:
    """LibreOffice cannot save a medium weight, so that face of each variable font gets a family name of its own."""
    listed = caches.output_of("fc-list", "--format=%{family[0]}\n", ":variable=true")
    rules = "".join(
        f'<match><test name="family"><string>{family} Medium</string></test>'
        f'<edit name="family" binding="strong"><string>{family}</string></edit>'
        '<edit name="weight" mode="assign_replace"><const>medium</const></edit></match>'
        for family in sorted(set(escape(listed).splitlines()))
    )
    path = Path(os.environ["FONTCONFIG_FILE"])
    path.write_text(path.read_text().replace("<fontconfig>", f"<fontconfig>{rules}", 1))


def write_settings(profile: Path) -> None:
    items = [(path, _property(name, value)) for path, values in _SETTINGS.items() for name, value in values.items()]
    items += _NODES
    body = "\n".join(f'<item oor:path="/org.openoffice.{path}">{content}</item>' for path, content in items)
    (profile / "user").mkdir(parents=True, exist_ok=True)
    (profile / "user/registrymodifications.xcu").write_text(
        f'<?xml version="1.0"?>\n<oor:items {_NAMESPACES}>\n{body}\n</oor:items>\n'
    )
