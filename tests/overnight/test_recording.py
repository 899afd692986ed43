"""Another host is asked once. A server on this machine stands for it."""

import base64
import json

from sandbox.browser.credentials import exact_identity, redacted
from tests.support import case

SCRIPT = """
const ask = (path) => fetch(`http://127.0.0.1:%d/${path}?api_key=s3cr3t-key&t=${Date.now()}`, {
  headers: { Authorization: "Bearer s3cr3t-header" },
}).then((answer) => answer.json())
globalThis.both = ask("count").then(async (first) => [first.count, (await ask("count")).count > 1])
"""


def test_reruns_and_mutants_replay_the_baseline_and_its_har_serves_an_offline_run(evaluated, server, tmp_path):
    files = {"index.html": "<script src=app.js></script>", "app.js": SCRIPT % server.server_port}
    check = case(then="assert js('both') == [1, True]")
    settings = {"mutation": True, "mutation_operators": "numeric_literal", "stability_runs": 2, "coverage": True}
    report = evaluated(files, check, allow_ports=server.server_port, **settings)

    assert (server.count, report.tests[0].stability.pass_rate) == (2, 1)
    assert [mutant.status for mutant in report.mutation_results["p"]] == ["killed"]

    har = (tmp_path / "out/recording.har").rename(tmp_path / "kept.har")
    contents = [entry["response"]["content"]["text"] for entry in json.loads(har.read_text())["log"]["entries"]]
    assert "s3cr3t" not in har.read_text() + "".join(base64.b64decode(text).decode() for text in contents)
    assert evaluated(files, check).tests[0].origin != "no_failure"
    assert evaluated(files, check, har=har).tests[0].origin == "no_failure"
    assert server.count == 2


def test_redaction_leaves_the_rest_of_a_json_text_whole():
    text = json.dumps({"site": "https://a.example", "mail": "bo@b.example", "next": "/?pageToken=abc", "n": 1})
    assert json.loads(redacted(text)) == json.loads(text) | {"next": "/?pageToken=REDACTED"}


def test_a_run_tells_requests_apart_by_their_credentials_and_numbers_but_not_the_time():
    queries = (
        "password=a&t=1790000000000",
        "password=a&t=1790000000001",
        "password=b",
        "n=9780140328721",
        "n=9780140328722",
    )
    assert len({exact_identity(f"/?{query}", "") for query in queries}) == 4
