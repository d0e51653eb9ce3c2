"""The measure of agreement: its pairs, sheets, labels and report."""

import base64
import io
import json
import threading
from collections import Counter
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import PIL.Image
import pytest

from benchmarks.agreement import labelling, pairs, report, sheets, vision
from benchmarks.agreement.__main__ import main
from benchmarks.agreement.builds import BUILDS
from benchmarks.agreement.labels import Label, Labels, from_answers
from benchmarks.agreement.pairs import glance, pair
from bridge.design import Design, Image, Raster, assets
from bridge.errors import InvalidInput, SetupError
from bridge.scoring import DEFAULT_VERSION, VERSIONS

DEFAULT = report.name_of(DEFAULT_VERSION)
DIGESTS = {0: "e79404f4b62ce5fd", 17: "a04c8f4b5027c89c", 479: "d97b71945c54efd4"}  # as labelled


def picture(png):
    return np.asarray(PIL.Image.open(io.BytesIO(png)))


def test_the_halves_split_the_pairs_and_each_has_every_target():
    tune, held_back = pairs.half("tune"), pairs.half("report")
    assert len(tune) == len(held_back) == 480
    assert sorted(tune + held_back) == list(range(960))
    assert {number % 26 for number in tune} == {number % 26 for number in held_back} == set(range(26))


def test_rebuilds_are_valid_editable_and_visibly_wrong():
    builds = Counter()
    for one in map(pair, range(26)):
        for rebuild in (one.a, one.b):
            Design.model_validate(rebuild.design.model_dump())
            assert 1 <= len(rebuild.mistakes) <= 4
            assert pairs.look_different(glance(rebuild.design), glance(one.target))
            assert rebuild.design.assets == one.target.assets
            assert not any(isinstance(element, Raster) for element in rebuild.design.elements)
            builds.update(rebuild.builds)
    assert set(builds) == set(BUILDS)


def test_a_pair_follows_from_its_seed():
    assert pair.__wrapped__(17) == pair(17)
    assert {number: pair(number).digest for number in (0, 17, 479)} == DIGESTS


def test_the_digest_follows_the_designs_and_not_the_png_encoder():
    def packed_anew(uri):
        buffer = io.BytesIO()
        PIL.Image.fromarray(assets.decode(assets.from_uri(uri))).save(buffer, "PNG", compress_level=0)
        return assets.to_uri(buffer.getvalue())

    one = pair(0)
    repacked = one.target.but(assets={name: packed_anew(uri) for name, uri in one.target.assets.items()})
    assert repacked != one.target
    assert replace(one, target=repacked).digest == one.digest
    moved = [element.but(x=element.x + 0.5) if isinstance(element, Image) else element for element in repacked.elements]
    assert replace(one, target=repacked.but(elements=tuple(moved))).digest != one.digest
    assert replace(one, a=one.b, b=one.a).digest != one.digest


@pytest.mark.parametrize("number", [0, 1, 6, 19, 22])
def test_the_two_orders_of_a_sheet_swap_the_rebuilds_and_nothing_else(number):
    one = pair(number)
    ab, ba = sheets.sheet(one, "ab"), sheets.sheet(one, "ba")
    assert ab != ba
    assert ba == sheets.sheet(replace(one, a=replace(one.b, mistakes=()), b=one.a), "ab")
    height, width, _ = picture(ab).shape
    assert max(width, height) <= 1560
    assert 500_000 < width * height <= 1_200_000


def test_in_order_ab_the_first_rebuild_is_a():
    one = pair(22)
    red, blue = (replace(one.a, design=one.target.blank().but(background=color)) for color in ("#ff0000", "#0000ff"))
    pixels = picture(sheets.sheet(replace(one, a=red, b=blue), "ab"))
    assert [pixels[200, pixels.shape[1] * sixths // 6].tolist() for sixths in (3, 5)] == [[255, 0, 0], [0, 0, 255]]


def test_only_orders_that_name_the_same_rebuild_give_a_winner():
    answers = ("1", "2", "tie")
    verdicts = {(ab, ba): Label(seed=0, digest="", ab=ab, ba=ba).verdict for ab in answers for ba in answers}
    assert verdicts == dict.fromkeys(verdicts, "tie") | {("1", "2"): "a", ("2", "1"): "b"}
    assert Label(seed=0, digest="", ab="1").verdict is None


def test_labels_come_back_from_their_file(tmp_path):
    labels = from_answers({0: "1", 2: "tie"}, {0: "2", 2: "1"}, 'a "model"\né')
    labels.save(tmp_path / "labels.json")
    assert Labels.load(tmp_path / "labels.json") == labels


@pytest.mark.parametrize(
    ("ab", "ba", "cause"),
    [({0: "1"}, {}, "one order only"), ({0: "A"}, {0: "1"}, "pair 0: ab"), ({960: "1"}, {960: "1"}, "no pair 960")],
)
def test_bad_answers_are_refused(ab, ba, cause):
    with pytest.raises(InvalidInput, match=cause):
        from_answers(ab, ba, "a model")


def test_a_report_refuses_changed_missing_and_all_tied_pairs():
    labels = from_answers({0: "1", 1: "1", 2: "1"}, {0: "2", 1: "1", 2: "2"}, "a model")
    labels.pairs[2] = labels.pairs[2].model_copy(update={"digest": "0" * 16})
    for numbers, cause in (([0, 2], r"2 \(mobile-banner\)"), ([0, 3], "1 of 2 pairs lack"), ([1], "every pair is")):
        with pytest.raises(InvalidInput, match=cause):
            report.measure(labels, numbers)


def test_a_report_counts_agreement_and_fails_under_the_goal(tmp_path, monkeypatch, capsys):
    def gross_b(number):
        one = pair(number)
        return replace(one, a=replace(one.a, design=one.target), b=replace(one.b, design=one.target.blank()))

    def run(ab, ba):
        from_answers(dict(enumerate(ab)), dict(enumerate(ba)), "a model").save(tmp_path / "labels.json")
        return main(["report", "--labels", str(tmp_path / "labels.json"), "--misses"]), capsys.readouterr().out

    monkeypatch.setattr(report, "pair", gross_b)
    monkeypatch.setattr(pairs, "half", lambda _: [0, 1, 2])
    status, text = run("111", "221")
    assert status == 0
    assert text.count("| 2 of 2 | 100.0% | 34.2% to 100.0% | 1 |") == len(VERSIONS) + 1
    assert "banner" not in text
    status, text = run("121", "212")
    assert status == 1
    assert f"| {DEFAULT} | 2 of 3 | 66.7% |" in text
    assert f"| 1 | skyscraper-banner | B: {pair(1).b.mistakes[0]}" in text


def test_equal_rewards_are_a_miss():
    assert not report.Comparison(pair(0), pair(0).a, pair(0).b, {DEFAULT: (0.5, 0.5)}).agrees(DEFAULT)


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("2", "2"),
        ("1 lacks the title.\n\n**Answer:** 2\n", "2"),
        ('Final answer: "Tie".', "tie"),
        ("", None),
        ("Answer: 1 or 2", None),
        ("Answer: 12", None),
        ("The title is missing in 1", None),
    ],
)
def test_only_a_clear_last_line_is_an_answer(reply, answer):
    assert labelling.parsed(reply) == answer


class Model(BaseHTTPRequestHandler):
    """Gives the server's `replies` in turn, in the API that was asked."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append((str(self.headers), request))
        text = self.server.replies.pop(0)
        reply = {
            "/v1/messages": {"content": [{"type": "text", "text": text}]},
            "/chat/completions": {"choices": [{"message": {"content": text}}]},
        }[self.path]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    for name in ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY", "OPENAI_ADMIN_KEY"):
        monkeypatch.setenv(name, "vendors-secret")
    with HTTPServer(("127.0.0.1", 0), Model) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("model", ["claude-test", "other"])
def test_labelling_asks_again_stops_without_an_answer_and_resumes(model, server, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(pairs, "COUNT", 3)
    out = tmp_path / "labels.json"
    command = ["label", "--base-url", server.url, "--out", str(out), "--model"]
    server.replies = ["Hard to say.", "Answer: 1", "Answer: 2", "tie", "No.", "", "Both."]
    assert main([*command, model]) == 2
    assert "no answer to pair 1 (ba)" in capsys.readouterr().err
    assert [(label.ab, label.ba) for label in Labels.load(out).pairs.values()] == [("1", "2"), ("tie", None)]

    server.replies, server.requests = ["1", "2", "1"], []
    assert main([*command, model]) == 0
    assert [label.verdict for label in Labels.load(out).pairs.values()] == ["a", "tie", "b"]
    for (_, request), (number, order) in zip(server.requests, [(1, "ba"), (2, "ab"), (2, "ba")], strict=True):
        assert base64.b64encode(sheets.sheet(pair(number), order)).decode() in json.dumps(request)
        assert request["messages"][0]["content"][1]["text"] == Labels.load(out).question

    before = out.read_bytes()
    assert main([*command, f"{model}-2"]) == 2
    assert "another labeller" in capsys.readouterr().err
    assert out.read_bytes() == before


@pytest.mark.parametrize(("model", "variable"), [("claude-test", "ANTHROPIC_BASE_URL"), ("other", "OPENAI_BASE_URL")])
def test_another_server_gets_its_own_key_and_never_the_vendors(model, variable, server, monkeypatch):
    server.replies = ["1", "1"]
    vision.connect(model, server.url)("?", b"")
    monkeypatch.setenv(variable, server.url)
    monkeypatch.setenv(vision.SERVER_KEY, "servers-own")
    vision.connect(model)("?", b"")
    first, second = (headers for headers, _ in server.requests)
    assert "vendors-secret" not in first + second
    assert "servers-own" in second


def test_a_missing_key_is_named(monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(SetupError, match="OPENAI_API_KEY"):
        vision.connect("other")
