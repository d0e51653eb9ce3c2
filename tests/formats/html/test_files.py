"""HTML files: what is written reads back, and what a page may not do."""

import re
import select
import socket
from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge import conversion, limits
from bridge.design import Design, Image, Run, Shape, Text, assets
from bridge.errors import InvalidDesign, TooLarge
from bridge.formats.html import read_html, write_html
from bridge.scoring import Scorer
from bridge.tasks import Catalog
from bridge.tasks.task import sample_ids
from tests.formats.html.test_pages import photo

BOX = '<body style="width:300px;height:200px">'


def words(design):
    return [one.text for one in design.elements if isinstance(one, Text)]


@pytest.mark.parametrize("name", [*sample_ids()[::3], "product-post", "generated:test-0", "generated:test-1"])
def test_a_design_is_written_and_reads_back_the_same(name, tmp_path):
    task = Catalog(tmp_path).get(name)
    assert Scorer(task.design).grade(read_html(write_html(task.design))).reward >= 0.999


@settings(max_examples=12)
@given(st.integers(0, 150), st.integers(0, 90), st.integers(10, 120), st.sampled_from([0, 17, 90, -135]), st.booleans())
def test_a_box_keeps_its_place_however_it_is_turned(x, y, width, rotation, is_round):
    shape = Shape(
        shape="ellipse" if is_round else "rect", x=x, y=y, width=width, height=40, rotation=rotation, fill="#c03020"
    )
    design = Design(width=300, height=200, elements=(shape,))
    assert Scorer(design).grade(read_html(write_html(design))).reward >= 0.999


@pytest.mark.parametrize("style", ["translate: 1e9px", "scale: 0", "font-size: 0", "display: none", "opacity: 0"])
def test_what_is_out_of_sight_is_left_out(style):
    assert words(read_html(f'{BOX}<p>Seen</p><p style="background: red; {style}">Unseen</p>'.encode())) == ["Seen"]


@pytest.mark.parametrize("style", ["word-spacing: 20px", "text-align-last: justify", "white-space: pre"])
def test_spaces_are_as_wide_as_chromium_made_them(style):
    design = read_html(f'{BOX}<p style="font: 20px Lato; {style}">One\ttwo three</p>'.encode())
    assert (words(design), design.warnings) == (["One two three"], ())


def test_an_element_may_have_the_name_of_any_property_of_the_dom():
    script = files("bridge.formats.html").joinpath("page.js").read_text()
    names = sorted(set(re.findall(r"[A-Za-z]\w+", script)) - {"canvas"})
    named = "".join(f'<img hidden name="{name}"><input type=hidden name="{name}">' for name in names)
    drawing = '<svg width=40 height=40><use href="#dot"/></svg><svg width=0><circle id=dot r=20 /></svg>'
    page = f'<form id=canvas style="width:300px;height:200px"><p>Seen</p>{drawing}NAMED</form>'
    design = read_html(page.replace("NAMED", named).encode())
    assert design == read_html(page.replace("NAMED", "").encode())
    assert (design.width, words(design), len(design.elements)) == (300, ["Seen"], 2)


@pytest.mark.parametrize("name", ["constructor", "__proto__"])
def test_a_font_may_have_the_name_of_a_property_of_every_object(name):
    design = read_html(f'{BOX}<p style="font-family: {name}">Seen</p>'.encode())
    assert (words(design), design.warnings) == (["Seen"], (f"there is no font {name}; Lato is drawn",))


def test_text_stays_text():
    run = Run(text='</div><b> &amp; "it"', font="Lato';color:red", size=20)
    design = Design(width=300, height=200, elements=(Text(x=10, y=10, width=280, height=30, runs=(run,)),))
    (read,) = read_html(write_html(design)).elements
    assert (read.text, read.runs[0].color) == (run.text, run.color)


def test_a_file_loads_what_lies_beside_it_and_nothing_above(tmp_path):
    (folder := tmp_path / "site").mkdir()
    for place in (folder / "mine.png", tmp_path / "other.png"):
        place.write_bytes(assets.from_uri(photo()))
    (folder / "style.css").write_text("p { color: #ff0000 }")
    pictures = "".join(
        f'<img width=60 src="{one}">' for one in ("mine.png", "../other.png", f"file://{tmp_path}/other.png")
    )
    (folder / "page.html").write_text(f"<link rel=stylesheet href=style.css>{BOX}<p>Café</p>{pictures}", "utf-8-sig")
    design = conversion.load(folder / "page.html")
    assert [(one.text, one.runs[0].color) for one in design.elements if isinstance(one, Text)] == [("Café", "#ff0000")]
    assert sum(isinstance(one, Image) for one in design.elements) == 1
    assert any("other.png" in warning for warning in design.warnings)


def test_a_page_runs_no_script_and_reaches_no_server():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a"
        design = read_html(
            f"""<meta http-equiv=refresh content="0;url={url}">
            <link rel=stylesheet href={url}><link rel=preconnect href={url}>
            <style>@import "{url}"; @font-face {{ font-family: F; src: url({url}) }} p {{ font-family: F }}</style>
            {BOX}<p id=p>Before</p><script>p.textContent = "After"</script><iframe hidden src={url}></iframe>
            <img hidden src={url} onerror="p.textContent = 'After'">""".encode()
        )
        assert not select.select([server], [], [], 0)[0]
    assert words(design) == ["Before"] and "scripts are not run" in design.warnings


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        ("x" * (limits.HTML_CHARS + 1), "characters"),
        ("<i></i>" * (limits.HTML_ELEMENTS + 1), "elements"),
        ("<div>" * (limits.HTML_DEPTH + 1), "nested"),
        ('<body style="width:90000px;height:10px">', "90000 x 10"),
    ],
    ids=lambda given: given[:12],
)
def test_a_page_past_a_limit_is_refused(markup, cause):
    with pytest.raises(TooLarge, match=cause):
        read_html(markup.encode())


def test_a_page_that_takes_too_long_is_refused_and_the_next_is_read(monkeypatch):
    slow = '<div style="position:fixed;inset:0;background:#f008;filter:blur(90px)"></div>' * 3000
    with monkeypatch.context() as patched:
        patched.setattr(limits, "HTML_CPU_S", 1)
        with pytest.raises(TooLarge, match="more than"):
            read_html(slow.encode())
    assert words(read_html(f"{BOX}Next".encode())) == ["Next"]


def test_another_encoding_is_named():
    with pytest.raises(InvalidDesign, match="not UTF-8"):
        read_html("<p>Café</p>".encode("cp1252"))
