"""Pairs of a start and a goal, which between them have each change that the expert makes in Inkscape."""

from bridge.design import Design, Gradient, Image, Run, Shape, Stop, Stroke, Text
from bridge.design.model import Crop
from bridge.tasks import artwork


def page(*elements, **fields):
    return Design(width=800, height=600, elements=elements, **fields)


def text(words, y, height=50, align="left", **style):
    return Text(x=40, y=y, width=420, height=height, align=align, runs=(Run(text=words, **style),))


def ramp(first, last):
    return Gradient(stops=(Stop(offset=0, color=first), Stop(offset=1, color=last)))


_BODY = "Fresh bread comes out of the oven at seven every morning, and again at noon"
_DETAILS = text("", 300, 80).but(runs=(Run(text="Saturday 4 May\n", weight=700), Run(text="Mill Lane 12")))
_SPACED = text("OPEN\nALL DAY", 480, 80, "center", letter_spacing=4)
WORDS = (
    page(
        text("Sumer market", 30, 60, size=48),
        text(_BODY, 120, 110, font="Poppins", size=26),
        _DETAILS,
        text("שוק האיכרים", 410, align="right", font="Noto Sans Hebrew"),
        _SPACED,
    ),
    page(
        text("", 30, 60).but(runs=(Run(text="Summer ", size=48), Run(text="market", size=48, color="#bc4b2a"))),
        text(_BODY.replace("Fresh", "Warm sourdough"), 120, 140, font="PT Serif", size=30, italic=True),
        _DETAILS.but(x=90, runs=tuple(run.but(font="Arimo") for run in _DETAILS.runs)),
        text("שוק הפרחים", 410, align="right", font="Noto Sans Hebrew"),
        _SPACED.but(runs=(Run(text="OPEN\nUNTIL SIX", letter_spacing=4, size=40),), height=100),
        background="#fdf0d5",
    ),
)

PICTURE = artwork.sea(240, 160, "#8ecae6", "#126782")
_ASSETS = {"bay": PICTURE}
_PHOTO = Image(asset="bay", x=30, y=30, width=240, height=160, crop=Crop(x=0.25, y=0.25, width=0.5, height=0.5))
_BAND = Shape(x=420, y=30, width=340, height=110, fill=ramp("#264653", "#2a9d8f"))
_BUTTON = Shape(x=420, y=200, width=180, height=70, radius=20, fill="#e63946", stroke=Stroke(width=6))
_TILTED = Shape(x=60, y=420, width=200, height=80, fill="#6a4c93", rotation=20)
_HIDDEN = Shape(shape="ellipse", x=470, y=400, width=90, height=90, fill="#ffb703")
_COVER = Shape(x=440, y=370, width=170, height=150, fill="#023047")
_LID = Shape(x=520, y=440, width=160, height=120, fill="#8ecae6")
_DOT = Shape(shape="ellipse", x=700, y=220, width=60, height=60, fill="#111111")
THINGS = (
    page(_PHOTO, _BAND, _BUTTON, _TILTED, _HIDDEN, _COVER, _LID, _DOT, assets=_ASSETS),
    page(
        _PHOTO.but(width=300, height=300, crop=Crop(x=0.1, y=0, width=0.6, height=0.9), flip_x=True),
        _BAND.but(fill=ramp("#264653", "#e9c46a")),
        _BUTTON.but(width=250, height=100, stroke=Stroke(width=6, color="#1d3557")),
        _TILTED.but(rotation=-30, opacity=0.5),
        _COVER,
        _HIDDEN,
        _LID,
        _LID.but(x=290, y=500, width=100, height=70),
        assets=_ASSETS,
    ),
)
