"""GIMP, as the host sees it."""

from bridge.design import Element, Raster, Shape
from bridge.drivers.driver import App
from bridge.formats.xcf import read_xcf, write_xcf


def _is_recovered(element: Element) -> bool:
    """GIMP has no shapes, and of those in its pixels only flat rectangles and ellipses come back."""
    if isinstance(element, Shape):
        plain = isinstance(element.fill, str) and not element.stroke and not element.clip
        return plain and element.shape in ("rect", "ellipse")
    return not isinstance(element, Raster)


APP = App(
    name="gimp",
    title="GIMP",
    programs=("gimp",),
    extension="xcf",
    media_type="image/x-xcf",
    hint="File > Open as Layers (Ctrl+Alt+O) opens that folder.",
    write=write_xcf,
    read=read_xcf,
    round_trip=0.995,
    keeps=_is_recovered,
)
