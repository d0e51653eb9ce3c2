import json

import numpy as np
import pytest
import typer

from bridge.cli.audit import audit as command
from bridge.design import Design, Image, Raster, Run, Shape, Text, assets
from bridge.design.files import write_json
from bridge.scoring.audit import audit

BLACK = assets.to_uri(assets.encode_png(np.zeros((4, 4, 3), np.uint8)))
ALL = {"x": 0, "y": 0, "width": 400, "height": 200}


def words(text="Read all of this", size=16, color="#000000", weight=400, **fields):
    run = Run(text=text, size=size, color=color, weight=weight)
    return Text(**{"x": 20, "y": 80, "width": 360, "height": 30, "runs": (run,)} | fields)


def page(*elements):
    return Design(width=400, height=200, assets={"black": BLACK}, elements=elements)


@pytest.mark.parametrize(
    ("text", "ratio", "threshold"),
    [
        (words(), 21, 4.5),
        (words(color="#767676"), 4.542, 4.5),
        (words(color="#777777"), 4.478, 4.5),
        (words(color="#777777", size=24), 4.478, 3),
        (words(color="#777777", size=19, weight=700), 4.478, 3),
        (words(color="#777777", size=18, weight=700), 4.478, 4.5),
        (words(color="#ff0000", size=5, weight=300, rotation=10), 3.998, 4.5),
        (words(opacity=0.4), 2.849, 4.5),
        (words(color="#00000000"), 1, 4.5),
    ],
)
def test_ratios_and_thresholds_are_wcags(text, ratio, threshold):
    report = audit(page(text))
    assert [(run.ratio, run.threshold) for run in report.runs] == [(ratio, threshold)]
    assert [(found.kind, found.ratio) for found in report.blockers] == [("contrast", ratio)] * (ratio < threshold)


def test_contrast_is_against_what_is_really_there():
    photo = Image(asset="black", **ALL)
    assert audit(page(photo, words(color="#ffffff"))).runs[0].ratio == 21
    assert audit(page(photo.but(width=45), words())).runs[0].ratio == 1
    assert audit(page(photo.but(y=88, x=60, width=1, height=3), words())).runs[0].ratio == 21
    assert audit(page(words(), Shape(**ALL, fill="#ffffff", opacity=0.6))).runs[0].ratio == 2.849


def test_each_run_is_measured_by_itself():
    runs = (Run(text="A long stretch of dark text with "), Run(text="i", color="#ffff00"), Run(text=" in it"))
    report = audit(page(words(runs=tuple(run.but(size=16) for run in runs))))
    assert len(report.runs) == 3 and [(found.text, found.element) for found in report.findings] == [("i", 0)]


@pytest.mark.parametrize(
    ("elements", "kind", "share"),
    [
        ((words(x=900),), "off_canvas", 1),
        ((words("HHHH", x=-24),), "off_canvas", 0.5),
        ((words("HHHH", clip="M0,0 h24 v30 h-24 Z"),), "clipped", 0.5),
        ((words(), Image(asset="black", **ALL)), "covered", 1),
        ((words("HHHH"), Shape(**ALL | {"x": 44}, fill="#ff0000")), "covered", 0.5),
    ],
)
def test_lost_text_is_one_blocker(elements, kind, share):
    (finding,) = audit(page(*elements)).blockers
    assert finding.kind == kind and finding.share == pytest.approx(share, abs=0.03)


def test_what_is_no_fault():
    frame_overhangs = words(width=2000)
    assert not audit(page(frame_overhangs, words(" "), Shape(**ALL | {"y": 120}, fill="#000000"))).findings
    report = audit(page(Raster(asset="black", **ALL, text="Baked in")))
    assert [found.kind for found in report.findings] == ["unchecked"] and not report.blockers


def test_the_command_exits_1_on_a_blocker(tmp_path, capsys):
    path = tmp_path / "design.json"
    path.write_bytes(write_json(page(words())))
    command(path)
    assert "Blockers: 0" in capsys.readouterr().out
    path.write_bytes(write_json(page(words("[red]pale", color="#777777"))))
    for as_json in (False, True):
        with pytest.raises(typer.Exit) as stop:
            command(path, as_json=as_json)
        assert stop.value.exit_code == 1
    text, _, report = capsys.readouterr().out.partition("{")
    assert "'[red]pale'" in text and "4.47:1 and needs 4.5:1" in text
    assert json.loads("{" + report)["blockers"][0]["threshold"] == 4.5
