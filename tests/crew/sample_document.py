"""Two screens that use every kind of layer."""

import io

import numpy as np
from PIL import Image

from bridge.crew.layers import Board, Document, Figure, Ink, Picture, Words
from bridge.crew.layout.flex import place

HOSTILE = 'import("x") --> <!-- eval(1) `${a}` "); throw 1; // \\n </script> */ é'
PALETTE = {"paper": "#fffdf8", "ink": "#1b1b2f", "brand": "#3b4fd8", "line": "#1b1b2f40"}
INKS = {name: Ink(color, name) for name, color in PALETTE.items()}


def noise(width, height):
    data = io.BytesIO()
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (height, width, 3), np.uint8)).save(data, "PNG")
    return data.getvalue()


def words(name, text, size=16, ink=INKS["ink"], across="auto", **more):
    return Words(name=name, text=text, font="Poppins", size=size, ink=ink, across=across, line_height=1.5, **more)


def button(label, link):
    return Board(
        name=f"{label} button", direction="row", across="auto", down="auto", padding=(10, 20, 10, 20), radius=8,
        fill=INKS["brand"], link=link, children=[words(f"{label} label", label, ink=INKS["paper"], weight=600)],
    )  # fmt: skip


def card(name, *children):
    return Board(
        name=name, direction="column", across="fill", down="fill", gap=8, padding=(12, 16, 20, 16), radius=12,
        stroke=INKS["line"], children=list(children),
    )  # fmt: skip


def screen(name, width, *children, **more):
    board = Board(
        name=name, width=width, height=300, direction="column", down="auto", gap=20, padding=(24, 24, 24, 24),
        fill=INKS["paper"], children=list(children), **more,
    )  # fmt: skip
    return place(board)


def sample_document():
    tick = Figure(
        name="Tick", kind="path", path="M0 6L5 12L16 0", x=8, y=10, width=16, height=12,
        stroke=INKS["paper"], stroke_width=2,
    )  # fmt: skip
    disc = Figure(name="Disc", kind="ellipse", width=32, height=32, fill=Ink("#3b4fd8cc", "brand"))
    badge = Board(name="Badge", width=32, height=32, children=[disc, tick])
    copy = words("Copy", "Long copy wraps inside its card and pushes down whatever follows it there.", across="fill")
    photo = Picture(name="Photo", data=noise(240, 160), width=120, height=80, radius=6)  # over 100 KB
    cards = [card("First", badge, copy, button("Next", "Done")), card("Second", photo)]
    rule = Figure(name="Rule", across="fill", height=2, fill=INKS["line"])
    bar = Board(
        name="Bar", direction="row", across="fill", down="auto", justify="space-between", align="center",
        children=[words("Title", "Plans", 28, weight=700), words("Help", "Help", link="Done")],
    )  # fmt: skip
    row = Board(name="Cards", direction="row", across="fill", down="auto", gap=16, children=cards)
    done = [words("Hostile", HOSTILE, 12), words("Lines", "One\nTwo lines", align="center"), button("Back", "Home")]
    screens = [screen("Home", 640, bar, rule, row), screen("Done", 560, *done, align="center", justify="center")]
    return Document("Sample", PALETTE, screens)
