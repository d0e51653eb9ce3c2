"""The manual's code runs and prints what its pages show, its references are whole, and its links resolve."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import unquote

import pytest
import typer
from markdown_it import MarkdownIt
from PIL import Image

from bridge import cli, client
from bridge.errors import BridgeError
from bridge.protocol import episodes
from bridge.protocol.options import EpisodeOptions
from bridge.server.app import ROUTES
from bridge.settings import Settings
from bridge.surfaces.tools import TOOLS
from tests.rollout.model_server import Say, model_server
from tests.support.needs import require_app
from tests.support.service import environment, run_bridge

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]
INSTALL = "scripts/setup\n. .venv/bin/activate\n"
INTERPRETERS = {"sh": ["bash", "-euc"], "python": [sys.executable, "-c"]}


def tokens_of(page):
    return MarkdownIt().enable("table").parse(page.read_text())


def programs_of(page):
    """Each block of code as its language, its text, and the `text` block after it, which is its output."""
    programs = []
    for block in (token for token in tokens_of(page) if token.type == "fence"):
        if block.info == "text":
            programs[-1][2] = block.content
        elif block.content != INSTALL:
            programs.append([block.info, block.content, None])
    return programs


def is_shown_by(printed, shown):
    """Spacing and ports may differ, and `...` stands for anything."""
    printed, shown = (re.sub(r"127\.0\.0\.1:\d+", "ADDRESS", " ".join(text.split())) for text in (printed, shown))
    return re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed) is not None


@pytest.fixture
def follow(tmp_path):
    """Runs programs in order, in an empty folder and with a home of its own."""
    home, folder = tmp_path / "home", tmp_path / "work"
    folder.mkdir()
    env = environment(home) | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}

    def run(programs, model_url=""):
        for language, code, shown in programs:
            command = [*INTERPRETERS[language], code.replace("http://127.0.0.1:8000", model_url)]
            done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=600)
            assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"
            assert shown is None or is_shown_by(done.stdout, shown), f"the page shows\n{shown}\nnot\n{done.stdout}"
        return folder

    require_app("inkscape")
    yield run
    run_bridge("down", home=home)


def qwen_says(**arguments):
    return Say(f"<tool_call>\n{json.dumps({'name': 'computer_use', 'arguments': arguments})}\n</tool_call>")


def test_the_tutorial_runs_as_it_is_written(follow):
    with model_server() as model:
        model.script = [
            qwen_says(action="key", keys=["r"]),
            qwen_says(action="mouse_move", coordinate=[184, 668]),
            qwen_says(action="left_click_drag", coordinate=[839, 879]),
            qwen_says(action="left_click", coordinate=[316, 945]),
            qwen_says(action="terminate", status="success"),
        ]
        folder = follow(programs_of(DOCS / "tutorial.md"), model.url)
    sizes = [Image.open(folder / f"{name}.png").size for name in ("target", "start", "end")]
    assert sizes == [(900, 600), (1280, 800), (1280, 800)]
    (result,) = json.loads((folder / "first-run/summary.json").read_text())["results"]
    assert result["task"] == "designs:notice" and 0 < result["reward"] < 1
    assert list((folder / "first-run/recordings").rglob("*.png"))
    follow(programs_of(DOCS / "reward.md")[:1])  # it scores the tutorial's file


def test_the_guide_to_rl_runs_as_it_is_written(follow):
    follow(programs_of(DOCS / "guides/train-with-rl.md"))


@pytest.mark.parametrize("page", ["README.md", "docs/client.md", "docs/editor.md", "docs/tools-surface.md"])
def test_a_pages_python_runs(page, service, tmp_path):
    require_app("inkscape")
    programs = [(code, shown) for language, code, shown in programs_of(ROOT / page) if language == "python"]
    assert programs
    for code, shown in programs:
        command, env = [sys.executable, "-c", code], environment(service.home)
        printed = subprocess.check_output(command, cwd=tmp_path, env=env, text=True)
        assert shown is None or is_shown_by(printed, shown), printed


def test_an_output_that_differs_is_noticed():
    assert is_shown_by("at  127.0.0.1:41 reward 0.63\n", "at 127.0.0.1:8007\nreward ...")
    assert not is_shown_by("reward 0.63", "reward 0.64")
    assert not is_shown_by("reward 0.63 and more", "reward 0.63")


def section(page, heading):
    """The text under a heading of the second level."""
    return (DOCS / page).read_text().split(f"\n## {heading}\n")[1].split("\n## ")[0]


def undescribed(names, text):
    """Those that begin no span of code in a table's row."""
    rows = "\n".join(line for line in text.splitlines() if line.startswith("|"))
    assert names
    return [name for name in names if not re.search(rf"[ |]`{re.escape(name)}[`(?\[ ]", rows)]


def test_every_route_is_in_a_reference():
    def named(routes):
        return [f"{route.method} {route.path.replace(':path', '')}" for route in routes]

    assert not undescribed(named(ROUTES), section("api.md", "Routes"))


PUBLIC_ERRORS = [kind for kind in BridgeError.by_code.values() if kind.__module__ == BridgeError.__module__]


@pytest.mark.parametrize(
    ("heading", "names"),
    [
        ("Options", EpisodeOptions.model_fields),
        ("Episodes", episodes.Created.model_fields),
        ("Steps", episodes.OperatorStep.model_fields),
        ("Results", episodes.OperatorResult.model_fields),
        ("Results", episodes.Versions.__annotations__),
        ("Endings", episodes.Ending.__args__),
        ("Errors", [BridgeError.code, *(kind.code for kind in PUBLIC_ERRORS if kind.status != 500)]),
    ],
)
def test_the_http_reference_is_whole(heading, names):
    assert not undescribed(list(names), section("api.md", heading))


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def test_the_clients_reference_is_whole(service):
    with service.client() as connected, connected.episode(task="postcard", surface="tools") as episode:
        assert not undescribed(public(connected), section("client.md", "Client"))
        assert not undescribed(public(episode), section("client.md", "Episode"))
    replies = section("client.md", "Step, Result and Readback")
    for model, heading in ((client.Step, "Steps"), (client.Result, "Results"), (client.Readback, "Results")):
        names = set(model.model_fields) | public(model) - public(episodes.ReplyModel)
        assert not undescribed(names, replies + section("api.md", heading))
    errors = [kind.__name__ for kind in BridgeError.by_code.values() if kind.__module__ == "bridge.errors"]
    assert not undescribed(errors, section("api.md", "Errors"))
    assert set(client.__all__) <= set(re.findall(r"\w+", (DOCS / "client.md").read_text()))


def test_the_async_client_has_the_same_methods():
    assert public(client.AsyncClient) == public(client.Client)
    assert public(client.AsyncEpisode) == public(client.Episode)


def commands_of(group, prefix):
    for name, command in group.commands.items():
        if not command.hidden:
            yield f"{prefix} {name}"
            if hasattr(command, "commands"):
                yield from commands_of(command, f"{prefix} {name}")


def test_every_command_is_in_the_reference():
    names = list(commands_of(typer.main.get_command(cli.app), "bridge"))
    assert not undescribed(names, section("service.md", "Commands"))


def test_every_setting_is_in_the_reference():
    assert not undescribed(
        [f"BRIDGE_{name.upper()}" for name in Settings.model_fields], section("service.md", "Settings")
    )


def test_every_tool_is_in_the_reference():
    assert not undescribed([tool.name for tool in TOOLS], section("tools-surface.md", "Tools"))


def anchors_of(page):
    """As GitHub makes them from the headings."""
    tokens = tokens_of(page)
    headings = [tokens[index + 1] for index, token in enumerate(tokens) if token.type == "heading_open"]
    texts = ["".join(part.content for part in heading.children) for heading in headings]
    return {re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-") for text in texts}


def links_of(page):
    parts = [part for token in tokens_of(page) for part in token.children or ()]
    links = [part.attrs.get("href") or part.attrs.get("src") for part in parts]
    return [unquote(link) for link in links if link and not re.match(r"\w+:", link)]


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_resolves(page):
    assert not [link for link in links_of(page) if not resolves(page, link)]


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# The `--max` flag\n\n[a](#the---max-flag) [b](page.md#flag)\n\n| c |\n|---|\n| ![d](gone.png) |\n"
    )
    assert [link for link in links_of(page) if not resolves(page, link)] == ["page.md#flag", "gone.png"]


def test_the_readmes_tables_list_every_page():
    rows = [line for line in (ROOT / "README.md").read_text().splitlines() if line.startswith("|")]
    listed = {ROOT / link for link in re.findall(r"\]\((.+?)\)", "".join(rows))}
    assert listed == set(DOCS.rglob("*.md"))
