"""For a live stack (BRIDGE_TEST_REAL_PENPOT=1). BRIDGE_TEST_PENPOT_SOAK=1 rehearses it on the fake."""

import io
import json
import os

import PIL.Image
import pytest

from bridge.design import Design
from bridge.formats.penpot import write_archive
from bridge.scoring import score
from bridge.tasks import get_task, sample_ids
from tests.penpot.fake import is_live, penpot_environment
from tests.penpot.test_commands import AGENT
from tests.support.needs import require_program
from tests.support.service import run_bridge

pytestmark = pytest.mark.skipif(
    not (is_live() or os.environ.get("BRIDGE_TEST_PENPOT_SOAK")), reason="other tests cover this on the fake"
)


@pytest.fixture
def bridge(tmp_path, monkeypatch):
    with penpot_environment(mcp=True) as variables:
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        yield lambda *words: run_bridge(*words, home=tmp_path / "home", cwd=tmp_path)
        assert run_bridge("down", home=tmp_path / "home").returncode == 0


@pytest.mark.timeout(3000)
def test_the_expert_round_trip(bridge):
    tasks = sample_ids() if is_live() else ["business-card"]
    done = bridge("verify", "--app", "penpot", "--json", *(f"--task={task}" for task in tasks))
    assert done.returncode == 0, done.stdout + done.stderr
    results = json.loads(done.stdout)["results"]
    assert len(results) == len(tasks) and min(result["reward"] for result in results) >= 0.999


@pytest.mark.timeout(1500)
def test_an_archive_is_imported_and_export_shape_gives_a_picture(bridge, tmp_path):
    design = get_task("postcard").design
    (tmp_path / "in.penpot").write_bytes(write_archive(design))
    done = bridge("penpot", "run", "--file", "in.penpot", "--json", "--", require_program("node"), AGENT)
    assert done.returncode == 0, done.stdout + done.stderr
    picture = PIL.Image.open(io.BytesIO((tmp_path / "card.png").read_bytes())).convert("RGB")
    assert picture.size == (400, 240) and picture.getpixel((200, 40)) == (0x4F, 0x46, 0xE5)
    report = json.loads(done.stdout)
    assert not report["warnings"] and [board["drawn_by"] for board in report["boards"]] == ["penpot", "penpot"]
    (canvas,) = (board for board in report["boards"] if board["name"] == "Canvas")
    back = Design.model_validate_json((tmp_path / "penpot-out" / canvas["design"]).read_bytes())
    assert (
        score(back.but(elements=back.elements[: len(design.elements)]), design).reward >= 0.999
    )  # the card lies on it
