"""The design document that every app's file becomes, with its fonts and renderer."""

from bridge.design.model import Design, Element, Gradient, Image, Line, Raster, Run, Shape, Stop, Stroke, Text

__all__ = ["Design", "Element", "Gradient", "Image", "Line", "Raster", "Run", "Shape", "Stop", "Stroke", "Text"]
