import json
import os
import pickle
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import numpy as np
import pyarrow.parquet
import pytest

from bridge.design import Image, Shape, Text, assets, layout
from bridge.errors import InvalidInput, ServiceUnavailable, SetupError
from bridge.scoring import score
from bridge.tasks.importing import import_pack
from tests.tasks import stand_ins
from tests.tasks.stand_ins import FAMILY, LABELS, record, words, write_data_set, write_shard

NUMBERED = [record(f"n{number}", words(f"Number {number}")) for number in range(6)]


def lines_of(text, fonts):
    return [line.text for line in layout.lay_out(text, fonts)]


@pytest.fixture
def furniture_sale(test_data):
    return json.loads((test_data / "crello/furniture-sale.v5.json").read_text())


def test_the_authors_record_keeps_its_line_breaks_and_colours(catalog, tmp_path, furniture_sale):
    pack = import_pack(write_data_set(tmp_path / "in", test=[furniture_sale]))
    assert (pack["splits"], pack["fonts"], pack["unreadable_fonts"]) == ({"test": 1}, [FAMILY], ["Broken"])
    assert not (pack["skipped"] or pack["missing_fonts"] or pack["warnings"])
    task = catalog.get("crello:xxx")
    design = task.design
    title, shop, waiting, offer = (element for element in design.elements if isinstance(element, Text))
    assert lines_of(title, task.fonts) == ["ANTIQUE", "FURNITURE", "SALE"]
    assert [(run.font, run.size, run.weight, run.color) for run in title.runs] == [(FAMILY, 114, 700, "#ffffff")]
    assert (title.x, title.y, title.width, title.align) == (150.5, 145.371, 699, "center")
    assert (shop.runs[0].letter_spacing, waiting.runs[0].italic, offer.text) == (4.215, True, "ONLY THIS WEEK")
    assert design.background == "#346797"
    assert [element.fill for element in design.elements if isinstance(element, Shape)] == ["#346797"]
    assert [element.rotation for element in design.elements if isinstance(element, Image)] == [90, 90, 0, 0, 0, 0, 0]
    assert score(design, design, task.fonts).reward == 1


RED, BLUE = "rgba(255, 0, 0, 1)", "rgba(0, 0, 255, 0.5)"


@pytest.mark.parametrize(
    ("layer", "runs", "lines"),
    [
        (
            words("ß&amp;x y", capitalize=True, text_color=[RED] * 6 + [BLUE], text_line=[0] * 8 + [1]),
            [("SS&", "#ff0000"), ("X Y", "#0000ff80")],
            ["SS&X", "Y"],
        ),
        (
            words("a&amp;b", text_color=[RED, RED, BLUE], text_line=[0, 0, 1]),
            [("a&", "#ff0000"), ("b", "#0000ff80")],
            ["a&", "b"],
        ),
        (words("a\r\n\nb\0", text_color=["cmyk(0, 100, 100, 0)"]), [("a\n\nb", "#ff0000")], ["a", "", "b"]),
    ],
)
def test_text_is_split_into_runs_before_its_length_changes(catalog, tmp_path, layer, runs, lines):
    import_pack(write_shard(tmp_path / "one.parquet", [record("one", layer)]))
    task = catalog.get("one")
    (text,) = task.design.elements
    assert [(run.text, run.color) for run in text.runs] == runs
    assert lines_of(text, task.fonts) == lines


@pytest.mark.parametrize(
    ("stored", "read"), [("346797", "#346797"), ("F80", "#ff8800"), ("red", "#ff0000"), ("#undefined", "#000000")]
)
def test_colours_are_read_as_the_authors_read_them(catalog, tmp_path, furniture_sale, stored, read):
    furniture_sale["text_color"][1] = [stored]
    assert not import_pack(write_data_set(tmp_path / "in", test=[furniture_sale]))["skipped"]
    assert {run.color for run in catalog.get("xxx").design.elements[0].runs} == {read}


@pytest.mark.parametrize(("stored_alpha", "shown_alpha"), [(1, 0.4), (0.4, 0.4), (0.7, 0.28)])
def test_opacity_is_applied_once(catalog, tmp_path, monkeypatch, furniture_sale, stored_alpha, shown_alpha):
    block, photo, solid = 4, 8, stand_ins.picture

    def picture(size, colors, kind):
        pixels = assets.decode(solid(size, colors, kind)["bytes"]) * (1, 1, 1, stored_alpha if kind in (2, 3) else 1)
        return {"bytes": assets.encode_png(pixels.round().astype(np.uint8)), "path": None}

    monkeypatch.setattr(stand_ins, "picture", picture)
    furniture_sale["opacity"][block] = furniture_sale["opacity"][photo] = 0.4
    import_pack(write_data_set(tmp_path / "in", test=[furniture_sale]))
    design = catalog.get("xxx").design
    faded = design.elements[block - 1], design.elements[photo - 1]  # the first became the background
    assert [type(element) for element in faded] == [Image if stored_alpha == 0.7 else Shape, Image]
    for element in faded:
        if isinstance(element, Shape):
            assert (element.fill, element.opacity) == ("#346797", shown_alpha)
        else:
            alpha = assets.decode(assets.from_uri(design.assets[element.asset]))[..., 3].max() / 255
            assert alpha * element.opacity == pytest.approx(shown_alpha, abs=0.005)


def test_labels_come_from_the_file(catalog, tmp_path):
    labels = LABELS | {"text_align": ["right", ""], "font": ["", "pt serif"]}
    import_pack(write_shard(tmp_path / "one.parquet", [record("one", words("Hi", angle=89.9))], labels))
    (text,) = catalog.get("one").design.elements
    assert (text.align, text.runs[0].font, text.rotation) == ("right", "PT Serif", 90)


def test_what_is_skipped_or_missing_is_counted_with_its_reason(catalog, tmp_path):
    records = [
        record("other-font", words("Hi", font=2), {"type": 1, "width": 0.0}),
        record("blank", words(" ")),
        record("bad-colour", words("Hi", text_color=["tartan"])),
        record("nan", words("Hi", left=float("nan"))),
    ]
    pack = import_pack(write_data_set(tmp_path / "in", train=records))
    assert pack["skipped"] == {"invalid record": 2, "cannot be scored": 1}
    assert "'tartan' is not a colour" in pack["first_skipped"][1]["detail"]
    assert (pack["missing_fonts"], pack["warnings"]) == ({"Unheard Of": 1}, {"an empty element was left out": 1})
    assert catalog.get("other-font").design.elements[0].runs[0].font == "Lato"


def test_other_files_are_refused_by_name(catalog, tmp_path):
    old = write_shard(tmp_path / "old.parquet", NUMBERED, LABELS | {"type": ["textElement"]})
    pyarrow.parquet.write_table(pyarrow.table({"id": ["a"]}), other := tmp_path / "other.parquet")
    (cut := tmp_path / "cut.parquet").write_bytes(old.read_bytes()[:500])
    for path, message in ((old, "v4 or older"), (other, "lacks the columns canvas_width"), (cut, "cannot be read")):
        with pytest.raises(InvalidInput, match=message):
            import_pack(path)
    assert catalog.packs() == []


def test_a_pickle_that_holds_more_than_data_is_refused(catalog, tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    (fonts := tmp_path / "fonts.pickle").write_bytes(pickle.dumps(MakesFolder()))
    with pytest.raises(InvalidInput, match="only plain data"):
        import_pack(write_shard(tmp_path / "one.parquet", NUMBERED), fonts=[fonts])
    assert not (tmp_path / "ran").exists()


def test_a_killed_import_goes_on_and_gives_the_same_pack(catalog, tmp_path):
    source = write_data_set(tmp_path / "in", train=NUMBERED)
    script = (
        "import os, sys; from bridge.tasks.importing import import_pack; "
        "import_pack(sys.argv[1], progress=lambda done, _: done == 3 and os.kill(os.getpid(), 9))"
    )
    assert subprocess.run([sys.executable, "-c", script, source]).returncode == -9
    assert catalog.packs() == []
    reports = []
    resumed = import_pack(source, progress=lambda done, total: reports.append((done, total)))
    assert (reports[0], reports[-1]) == ((2, 6), (6, 6))
    assert [task["id"] for task in catalog.summaries("train")] == [f"crello:n{number}" for number in range(6)]
    assert import_pack(source, name="at-once")["version"] == resumed["version"]
    assert catalog.get("crello:n0").fonts is catalog.get("at-once:n5").fonts


def test_without_the_extra_the_error_says_how_to_get_it(catalog, tmp_path, monkeypatch):
    shard = write_shard(tmp_path / "one.parquet", NUMBERED)
    monkeypatch.delitem(sys.modules, "bridge.tasks.importing.parquet", raising=False)
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(
        SetupError, match=re.escape("needs pyarrow; install it with: pip install 'design-bridge[data]'")
    ):
        import_pack(shard)


class Hub(BaseHTTPRequestHandler):
    """The routes of the hub that its client uses, for the one data set `server.folder`."""

    def do_GET(self):
        folder, path = self.server.folder, self.path.partition("?")[0]
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        files = {str(file.relative_to(folder)): file for file in folder.rglob("*.*")}
        if "/cyberagent/crello/" not in path:
            return self.reply(404, b"{}", {"X-Error-Code": "RepoNotFound"})
        if "/revision/" in path:
            siblings = [{"rfilename": name} for name in files]
            return self.reply(200, json.dumps({"id": "cyberagent/crello", "sha": "c" * 40, "siblings": siblings}))
        if "/resolve/" not in path:
            sizes = [{"type": "file", "path": n, "size": f.stat().st_size, "oid": "0"} for n, f in files.items()]
            asked = path.partition("c" * 40)[2].strip("/")
            return self.reply(200, json.dumps([entry for entry in sizes if entry["path"].startswith(asked)]))
        name = path.partition(f"/resolve/{'c' * 40}/")[2]
        data = files[name].read_bytes()
        if span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            data = data[int(span[1]) : int(span[2]) + 1]
        self.server.sent[name] = self.server.sent.get(name, 0) + len(data)
        return self.reply(403, b"") if self.server.down else self.reply(206 if span else 200, data)

    do_POST = do_GET

    def reply(self, status, body, headers=()):
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch, loopback_only):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.sent, server.down = tmp_path / "hub", {}, False
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def test_the_hub_sends_only_the_row_groups_that_are_needed(catalog, hub):
    heavy = [one | {"id": one["id"] + os.urandom(100_000).hex()} for one in NUMBERED]
    write_data_set(hub.folder, train=[*NUMBERED[:2], *heavy], test=NUMBERED)
    pack = import_pack("crello", splits=["train"], limit=2)
    assert (pack["source"], pack["splits"], pack["fonts"]) == ("hf:cyberagent/crello@5.0.0", {"train": 2}, [FAMILY])
    shard = "data/train-00000-of-00001.parquet"
    assert hub.sent[shard] < (hub.folder / shard).stat().st_size / 3


def test_a_hub_that_fails_midway_loses_nothing(catalog, hub):
    write_data_set(hub.folder, train=NUMBERED)
    with pytest.raises(ServiceUnavailable, match="run this again"):
        import_pack("hf:cyberagent/crello@5.1.0", progress=lambda done, _: setattr(hub, "down", done >= 4))
    hub.down, reports = False, []
    assert import_pack("hf:cyberagent/crello@5.1.0", progress=lambda done, _: reports.append(done))["splits"] == {
        "train": 6
    }
    assert reports[:3] == [2, 4, 5]
    with pytest.raises(InvalidInput, match="no data set hf:nobody/nothing@main"):
        import_pack("hf:nobody/nothing")
