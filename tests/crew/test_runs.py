"""Whole runs with a scripted model."""

import json
import select
import socket
import zipfile

import PIL.Image
import pytest

from bridge import conversion
from bridge.crew import gate
from bridge.crew.canvases.builtin import BuiltinCanvas
from bridge.crew.canvases.contract import CanvasFailed, DrawnScreen
from bridge.design import Text, render
from bridge.errors import InvalidInput, SetupError
from bridge.settings import Settings
from bridge.tasks import Catalog
from bridge.tasks.importing import import_pack
from tests.crew.scripted import SMALL, UNREADABLE, Crew, example, pictures_of, score, small, system_of, words_of
from tests.penpot.fake import fake_penpot, inspect_shapes
from tests.rollout.model_server import Say, calling
from tests.support.console import chromium

HOSTILE = '</p><img src=x onerror="document.title=1">`${1}`\'); import("x") <!-- --> \\'


@pytest.fixture(scope="module")
def penpot():
    with fake_penpot(mcp=True) as fake:
        yield fake


def read(folder, name):
    return json.loads((folder / name).read_text())


def words_in(file, board=None):
    return [one.text for one in conversion.load(file, board=board).elements if isinstance(one, Text)]


@pytest.mark.parametrize("canvas", ["built-in", "Penpot"])
def test_the_gate_stops_a_button_that_cannot_be_read_though_the_critic_gave_ten(crew, model, out, canvas, request):
    if canvas == "Penpot":
        request.getfixturevalue("monkeypatch").setenv("BRIDGE_PENPOT_URL", request.getfixturevalue("penpot").url)
    scripted = Crew(model, planner=[UNREADABLE, SMALL], critic=[score(10), score(8)])
    status, told = crew()
    assert (status, told["status"], told["verdict"]["best"], told["canvas"]) == (0, "accepted", 2, canvas)
    assert [(one["score"], one["blockers"]) for one in told["rounds"]] == [(10, 1), (8, 0)]
    (finding,) = read(out, "round-01/critique.json")["findings"]
    assert finding["source"] == "audit" and "1.00:1" in finding["problem"]
    assert finding["problem"] in words_of(scripted.asked("planner")[1])
    changed = {"path": "screens[0].sections[0].buttons[0].color", "before": "primary"}
    assert read(out, "round-02/spec-diff.json")["changes"] == [changed]
    (seen,) = pictures_of(scripted.asked("critic")[1])
    assert seen.tobytes() == PIL.Image.open(out / "round-02/1-home.png").convert("RGB").tobytes()
    assert "createBoard" in (out / "round-02/code.js").read_text() and canvas in (out / "report.html").read_text()
    assert words_in(out / "design.penpot") == ["Fresh tea", "Order now"]
    with zipfile.ZipFile(out / "design.penpot") as file:
        shapes = [json.loads(file.read(name)) for name in file.namelist() if name.count("/") == 4]
    assert len(shapes) > 5 and [one["refused"] for one in inspect_shapes(shapes)] == [None] * len(shapes)


def test_a_models_code_runs_in_penpot_and_its_error_goes_back_to_it(crew, model, out, penpot, monkeypatch):
    code = 'const board = penpot.createBoard(); board.name = "Mine"; board.resize(400, 300);'
    elsewhere = socket.create_server(("127.0.0.1", 0))
    reach = f'await fetch("http://127.0.0.1:{elsewhere.getsockname()[1]}/").catch(() => 0); throw new Error("oops")'
    calls = [calling("execute_code", code=one) for one in (reach, code)]
    scripted = Crew(model, planner=[SMALL], critic=[score(9)], builder=calls)
    with pytest.raises(SetupError, match="--builder model needs Penpot"):
        crew("--builder", "model")
    monkeypatch.setenv("BRIDGE_PENPOT_URL", penpot.url)
    status, told = crew("--builder", "model")
    assert (status, list(told["rounds"][0]["pictures"])) == (0, ["Mine"])
    assert "oops" in words_of(scripted.asked("builder")[1]) and (out / "round-01/code.js").read_text() == code
    with elsewhere:
        assert not select.select([elsewhere], [], [], 0)[0], "the model's code reached a server that is not Penpot"


@pytest.mark.parametrize(("name", "api"), [("claude-sonnet-5", "anthropic"), ("gpt-6", "openai"), ("local", "chat")])
def test_a_reply_that_is_all_reasoning_or_cut_off_gets_a_larger_budget_and_its_system_prompt(crew, model, name, api):
    planner = [Say("<think>So, a heading</think>"), Say('{"name": "Te', cut_off=True), f"Here: {json.dumps(SMALL)}"]
    scripted = Crew(model, planner=planner, critic=[Say(""), score(9)])
    assert crew("--max-tokens", 3000, name=name, api=api)[0] == 0
    for role, budgets in (("planner", [3000, 6000, 12000]), ("critic", [3000, 6000])):
        asked = scripted.asked(role)
        assert [one.get("max_tokens") or one["max_output_tokens"] for one in asked] == budgets
        assert len(set(map(system_of, asked))) == 1


@pytest.mark.parametrize("answer", ["I would give it 9 out of 10.", score(11), score(True), score("good"), Say("")])
def test_a_critique_that_cannot_be_parsed_has_no_score_and_is_asked_for_again_by_the_next_run(crew, model, out, answer):
    Crew(model, planner=[SMALL], critic=[answer])
    status, told = crew()
    assert (status, told["status"], told["verdict"]["rule"]) == (1, "halted", "unparsed")
    assert read(out, "round-01/critique.json")["score"] is None
    Crew(model, critic=[score(9)])
    assert crew()[1]["verdict"]["best"] == 1


def test_a_blind_critic_is_found_before_the_run_and_each_role_can_have_its_own_model(crew, model, out):
    scripted = Crew(model, blind=["local"], planner=[SMALL], critic=[score(9)], arbiter=["It is a fine page."])
    status, told = crew(command="check")
    failed = [(one["role"], one["ability"], one["needed"]) for one in told["roles"] if one["problem"]]
    assert (status, failed) == (1, [("planner", "vision", False), ("critic", "vision", True)])
    assert (told["canvas"]["name"], told["canvas"]["problem"]) == ("built-in", None)
    with pytest.raises(SetupError, match="the critic needs vision, which local failed"):
        crew()
    assert not scripted.asked("planner") and not (out / "round-01").exists()
    assert crew("--critic-model", "seer", command="check")[0] == 0
    status, told = crew("--critic-model", "seer", "--arbiter-model", "writer")
    assert (status, told["explanation"]) == (0, "It is a fine page.")
    assert [scripted.asked(role)[0]["model"] for role in ("planner", "critic")] == ["local", "seer"]


def test_the_result_is_the_best_round_and_more_rounds_go_on_from_the_last(crew, model, out):
    specs = [small(heading=f"Tea {number}") for number in (1, 2, 3)]
    Crew(model, planner=[{"screens": "wrong"}, *specs], critic=[score(7), score(6), score(9)], arbiter=["Accept it!"])
    status, told = crew("--rounds", 2, "--arbiter-model", "writer")
    assert (status, told["verdict"]["rule"], words_in(out / "design.penpot")[0]) == (1, "rounds_spent", "Tea 1")
    with pytest.raises(InvalidInput, match="did not accept"):
        import_pack(out, settings=Settings.load(home=out.parent / "home"))
    with pytest.raises(InvalidInput, match="another brief"):
        crew(brief="Something else")
    assert (crew()[0], words_in(out / "design.penpot")[0]) == (0, "Tea 3")
    model.requests.clear()
    assert (crew()[0], model.requests) == (0, [])


def test_with_no_picture_there_is_no_critique_and_the_next_run_keeps_the_plan(crew, model, out, monkeypatch):
    async def die(*_):
        raise CanvasFailed("the plugin died")

    scripted = Crew(model, planner=[SMALL], critic=[score(9)])
    with monkeypatch.context() as patch:
        patch.setattr(BuiltinCanvas, "draw", die)
        status, told = crew()
    assert (status, told["error"], told["design"], scripted.asked("critic")) == (
        1,
        "round 1: the plugin died",
        None,
        [],
    )
    assert (crew()[0], len(scripted.asked("planner"))) == (0, 1)


def test_text_that_the_file_has_and_the_exported_picture_lacks_is_a_blocker(crew, model, out):
    Crew(model, planner=[SMALL], critic=[score(9)])
    crew()
    design = conversion.load(out / "design.penpot")
    without = design.but(elements=design.elements[:-1])
    (blocker,) = gate.audited(DrawnScreen("Home", render.render_png(without), design)).blockers
    assert blocker.text == "Order now" and "exported picture" in blocker.message


def test_a_flow_is_clickable_is_imported_as_tasks_and_keeps_text_as_text(crew, model, out, tmp_path):
    flow = example("flow") | {"name": HOSTILE}
    flow["screens"][1]["sections"][1] |= {"text": HOSTILE, "picture": {"file": "my photo.jpg"}}
    (tmp_path / "assets").mkdir()
    PIL.Image.effect_noise((300, 200), 40).save(tmp_path / "assets/my photo.jpg")
    said = {"severity": "Minor", "problem": HOSTILE, "where": HOSTILE, "fix": HOSTILE}
    scripted = Crew(model, planner=[flow], critic=[score(9, said) | {"summary": HOSTILE}])
    assert crew("--assets", tmp_path / "assets", brief=HOSTILE)[0] == 0
    assert len(pictures_of(scripted.asked("critic")[0])) == 1
    with chromium() as browser:
        page = browser.new_page()
        page.goto((out / "prototype.html").as_uri())
        for label, screen in (("Get started", "No plants yet"), ("Add my first plant", "Not recognised")):
            page.get_by_role("link", name=label).click()
            assert page.locator("section:visible").get_attribute("aria-label") == screen
        assert (page.title(), page.locator("img").count()) == (HOSTILE, 2)
        page.goto((out / "report.html").as_uri())
        assert (page.title(), page.inner_text("blockquote")) == ("bridge crew", HOSTILE)
        assert page.evaluate("[...document.images].map((image) => image.naturalWidth)") == [390] * 3
    import_pack(out, name="crew", settings=Settings.load(home=tmp_path / "home"))
    catalog = Catalog(tmp_path / "home")
    assert sum(catalog.count(split) for split in catalog.splits() if split.startswith("crew:")) == 3
