"""Small designs, rebuilt by mouse and keyboard in each real app."""

import json

import pytest

from bridge.design import Design, Image, Run, Shape, Text
from bridge.design.model import Crop
from bridge.tasks import artwork
from tests.support.needs import require_app
from tests.support.service import run_bridge

CARD = Design(
    width=600,
    height=400,
    background="#fdf0d5",
    assets={"bay": artwork.sea(240, 160, "#8ecae6", "#126782")},
    elements=(
        Image(asset="bay", x=30, y=30, width=300, height=180, flip_x=True),
        Shape(x=380, y=70, width=180, height=80, radius=24, fill="#e63946", rotation=-10, opacity=0.8),
        Text(
            x=40,
            y=240,
            width=520,
            height=120,
            align="center",
            line_height=1.4,
            runs=(
                Run(text="Café by\nthe ", font="Poppins", size=44, color="#264653"),
                Run(text="sea", font="Poppins", size=44, weight=700, color="#bc4b2a"),
            ),
        ),
    ),
)


STRIP = Design(
    width=320,
    height=50,
    elements=(Text(x=68, y=14, width=190, height=21, runs=(Run(text="3 months of music free", size=17),)),),
)


TWO_CROPS = Design(
    width=400,
    height=200,
    assets=CARD.assets,
    elements=tuple(
        Image(asset="bay", x=20 + 400 * left, y=20, width=120, height=160, crop=Crop(x=left, width=0.5))
        for left in (0, 0.5)
    ),
)


IN_THE_CORNER = Design(
    width=640,
    height=360,
    elements=(
        Shape(shape="path", path="M0,100 L100,100 L100,0 Z", x=140, y=60, width=500, height=300, fill="#2a9d8f"),
    ),
)


@pytest.mark.parametrize(
    ("app", "design"),
    [
        *((app, CARD) for app in ("inkscape", "impress", "gimp")),
        ("impress", STRIP),
        ("gimp", TWO_CROPS),
        ("gimp", IN_THE_CORNER),
    ],
)
def test_rebuilds_a_design(app, design, tmp_path):
    require_app(app)
    (task := tmp_path / "card.json").write_text(design.model_dump_json())
    done = run_bridge("verify", "--gui", "--app", app, "--task", task, "--json", home=tmp_path / "home")
    assert done.returncode == 0, done.stdout + done.stderr
    (result,) = json.loads(done.stdout)["results"]
    assert result["reward"] >= 0.97, result["drift"]
    assert result["warnings"] == []
