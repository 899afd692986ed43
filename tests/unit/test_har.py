"""HARs as browsers and Playwright save them."""

import json

import pytest

from e2eval import InputError, evaluate
from e2eval.inputs.har import read_har
from sandbox.browser.credentials import request_identity
from tests.support import case, write_files, write_project

URL = "https://rates.example/today"


def entry(status=200, content=None, *, headers=None, **request):
    listed = [{"name": name, "value": value} for name, value in (headers or {}).items()]
    response = {"status": status, "headers": listed, "content": content or {}}
    return {"request": {"method": "GET", "url": URL} | request, "response": response}


@pytest.fixture
def read(tmp_path):
    """Gives the exchanges, whose bodies are the text itself in brackets, and the warnings."""

    def run(*entries):
        write_files(tmp_path, {"a.har": json.dumps({"log": {"entries": entries}})})
        recordings, warnings = read_har(tmp_path / "a.har", lambda body: f"[{body.decode()}]")
        return recordings.get("", ()), warnings

    return run


@pytest.mark.parametrize(
    ("given", "status", "body"),
    [
        (entry(content={"_file": "bodies/1.json", "size": 1}), 200, "[7]"),
        (entry(content={"text": "Nw\n==", "encoding": "base64"}), 200, "[7]"),
        (entry(304, {"text": "7"}), 200, "[7]"),
        (entry(content={"text": "", "size": 0}), 200, "[]"),
        (entry(headers={"Content-Length": "0"}), 200, "[]"),
        (entry(204), 204, "[]"),
        (entry(302, {"size": 90}), 302, "[]"),
        (entry(method=" head", headers={"Content-Length": "9"}), 200, "[]"),
    ],
)
def test_a_body_is_found_wherever_it_is_kept(read, tmp_path, given, status, body):
    write_files(tmp_path, {"bodies/1.json": "7"})
    [exchange], warnings = read(given)
    assert (exchange.status, exchange.body, warnings) == (status, body, [])


@pytest.mark.parametrize(
    "given",
    [
        entry(content={"size": 12}),
        entry(content={"size": 0}),
        entry(content={"size": -1, "text": None}),
        entry(content={"size": 12, "text": ""}),
        entry(content={"text": ""}, headers={"content-length": "12"}),
        entry(content={"_file": "gone.json"}),
        entry(304, {"text": "", "size": 0}),
    ],
)
def test_an_entry_without_its_body_is_named_and_not_replayed(read, given):
    exchanges, [warning] = read(given)
    assert (exchanges, f"entry 1 (GET {URL})" in warning) == ((), True)


def test_a_304_gets_the_response_that_the_browser_had_cached(read):
    headers = {"Access-Control-Allow-Origin": "*"}
    entries = [entry(content={"text": "6"}), entry(content={"text": "7"}, headers=headers), entry(304)]
    exchanges, _ = read(*entries, entry(304, {"text": "7"}))
    assert [(found.status, found.body, dict(found.headers)) for found in exchanges[1:]] == [(200, "[7]", headers)] * 3


def test_decoded_text_is_declared_as_utf8_and_pseudo_headers_are_dropped(read):
    [exchange], _ = read(
        entry(content={"text": "é"}, headers={":status": "200", "Content-Type": "a/b; charset=latin1"})
    )
    assert exchange.headers == (("Content-Type", "a/b; charset=utf-8"),)


@pytest.mark.parametrize("posted", [{"_file": "sent.txt", "text": ""}, {"params": [{"name": "q", "value": "a b"}]}])
def test_a_posted_body_without_text_still_matches_its_request(read, tmp_path, posted):
    write_files(tmp_path, {"sent.txt": "q=a+b"})
    [exchange], _ = read(entry(204, method="POST", postData=posted))
    assert exchange.sent == request_identity(URL, "q=a+b")[1]


@pytest.mark.parametrize(
    ("content", "words"),
    [({"_file": "../other.txt"}, "outside the HAR's folder"), ({"text": "{abcd}", "encoding": "base64"}, "not base64")],
)
def test_an_unreadable_body_is_refused(read, content, words):
    with pytest.raises(InputError, match=f"entry 1: .*{words}"):
        read(entry(content=content))


def test_the_report_carries_the_warning(read, tmp_path):
    read(entry())
    project = write_project(tmp_path / "shop", {"1": [case()]})
    report = evaluate(project, output=tmp_path / "out", mode="basic", offline=True, har=tmp_path / "a.har")
    assert any("body is missing: entry 1" in warning for warning in report.runtime_warnings)
