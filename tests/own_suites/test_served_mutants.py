"""Mutants that go in on the way from a server to the browser."""

import base64
import hashlib
import json

import pytest

from sandbox.source.mirroring import mirror
from sandbox.source.scripts import read_source
from sandbox.targets.responses.operators import response_mutants
from scoring.model.recording import Served
from tests.forking import run_forked
from tests.support import feature, write_files

pytestmark = pytest.mark.usefixtures("no_trial_start")

SCRIPT = "add.onclick = () => { count.textContent = 2 + 3; };"
INTEGRITY = "sha256-" + base64.b64encode(hashlib.sha256(SCRIPT.encode()).digest()).decode()
BUG = """
    // BEGIN isConditionMet
    const isConditionMet = () => {condition};
    // END isConditionMet
    // BEGIN onConditionMet
    const onConditionMet = () => {{ {effect} }};
    // END onConditionMet
"""
AFTER_THE_CLICK = "window.__BUG_INJECTOR_API__.transition('five', {active: count.textContent === '5'})"


def test_what_a_handler_puts_off_for_a_moment_is_still_seen(scored):
    script = "add.onclick = () => setTimeout(() => { count.textContent = 2 + 3; }, 100);"
    files = {
        "site/index.html": '<button id="add">Add</button><p id="count">0</p><script src="app.js"></script>',
        "site/app.js": script,
        "features/f.feature": feature('Given the page\nWhen I click "add"\nThen all is well'),
    }
    _, tests = scored(files, mutation=True, mutation_operators=["arithmetic"])

    [survivor] = tests["one"].mutation.survivors
    assert (survivor.overlooked.original, survivor.overlooked.mutated) == ("5", "-1")


def test_a_hash_a_policy_and_a_service_worker_keep_no_mutant_out_and_an_after_hook_kills(scored):
    report, tests = scored(
        {
            "site/index.html": f"""
                <meta http-equiv="Content-Security-Policy" content="script-src 'self'">
                <button id="add">Add</button><p id="count">0</p>
                <script src="app.js" integrity="{INTEGRITY}"></script><script src="changing.js"></script>
            """,
            "site/app.js": SCRIPT,
            "site/worker.js": f"""
                onfetch = (e) => {{ if (/app/.test(e.request.url)) e.respondWith(new Response({SCRIPT!r})); }};
            """,
            "features/f.feature": feature('Given a worker\nAnd the page\nWhen I click "add"'),
            "features/steps/more.py": """
                import time

                @given("a worker")
                def worker(context):
                    open("site/changing.js", "w").write(f"window.built = {time.time_ns() % 10**9} - 1;")
                    context.execute_steps("Given the page")
                    start = "navigator.serviceWorker.register('worker.js'); await navigator.serviceWorker.ready"
                    context.driver.execute_script(start)
            """,
            "features/environment.py": """
                from selenium import webdriver

                def before_all(context):
                    context.driver = webdriver.Chrome()

                def after_scenario(context, scenario):
                    assert context.driver.find_element("id", "count").text == "5"
            """,
        },
        mutation=True,
        coverage=True,
        mutation_operators=["arithmetic"],
    )
    mutants = {mutant.file: mutant for mutant in report.mutation_results["shop"]}

    assert mutants["site/app.js"].kills["shop::f::one"].hook == "after_scenario"
    assert tests["one"].mutation.killed == 1
    assert mutants["served/changing.js"].status == "invalid"
    assert "received" in mutants["served/changing.js"].error_summary
    assert {file.file_path: all(file.counts_by_line.values()) for file in report.projects[0].coverage.files}[
        "site/app.js"
    ]


def test_bundles_map_back_and_seeded_faults_score_like_mutants(scored, tmp_path):
    library, own = "/*é😀*/var n=7-1;", "add.onclick=()=>{count.textContent=2+3};"
    # The second segment starts at column 17, in the second source, at its line 4.
    source_map = {"sources": ["../node_modules/lib/index.js", "webpack://shop/./src/cart.ts"], "mappings": "AAAA,iBCGA"}
    bugs = {
        "caught.js": BUG.format(condition=AFTER_THE_CLICK, effect="count.textContent = 6"),
        "missed.js": BUG.format(condition=AFTER_THE_CLICK, effect="add.textContent = 'Oops'"),
        "no_target.js": BUG.format(condition="true", effect="document.querySelector('table').remove()"),
        "elsewhere.js": BUG.format(condition="location.pathname === '/admin'", effect="count.remove()"),
    }
    report, tests = scored(
        {
            "site/index.html": "<button id=add>Add</button><p id=count><script src=main.min.js></script>",
            "site/main.min.js": f"{library}{own}\n//# sourceMappingURL=main.min.js.map",
            "site/main.min.js.map": json.dumps(source_map),
            "web/src/cart.ts": "",
            "features/f.feature": feature('Given the page\nWhen I click "add"\nThen "count" shows "5"'),
        },
        mutation=True,
        mutation_operators=["arithmetic"],
        faults=write_files(tmp_path / "bugs", bugs),
    )
    in_bundle, *faults = report.mutation_results["shop"]

    assert (str(in_bundle.place), in_bundle.original, in_bundle.status) == ("web/src/cart.ts:4", "+", "killed")
    assert {fault.file: tuple(dict(fault.fault_outcome).values()) for fault in faults} == {
        "bugs/caught.js": (True, True, True),
        "bugs/missed.js": (True, True, False),
        "bugs/no_target.js": (True, False, False),
        "bugs/elsewhere.js": (False, False, False),
    }
    assert (tests["one"].mutation.killed, tests["one"].mutation.survived) == (2, 1)
    assert "| bugs/missed.js | yes | yes | no |" in (tmp_path / "out/summary.md").read_text()

    assert "killed" in run_forked("e2eval", "replay", tmp_path / "out", "one", "--mutant", in_bundle.mutant_id).stdout
    (tmp_path / "shop/features/steps/usual.py").write_text("")
    assert "has changed" in run_forked("e2eval", "replay", tmp_path / "out", "one").stderr


def test_response_operators(tmp_path):
    bodies = {
        (
            "page",
            "GET /../cart",
        ): b'<title>Cart</title><h1>Basket</h1><p id="sum">12 euros</p><input type=hidden name=t>',
        ("page", "GET /help"): b"<h1>Basket</h1>",
        ("data", "POST /api/N"): b'{"sum": 3, "ok": true, "token": "x"}',
    }
    served = [Served(kind=kind, request=request, body="") for kind, request in bodies]
    project = write_files(tmp_path / "project", {"base.html": "<h1>Basket</h1>{{ sum }}"})
    found = mirror(served, project, lambda response: bodies[response.kind, response.request], tmp_path / "mirrors")
    mutants = response_mutants(found, read_source(found))

    assert {(m.file, m.operator, m.response.after, m.response.is_fixed_text) for m in mutants} == {
        ("served/cart.html", "response_text", "<title>Lorem ipsum<", False),
        ("served/cart.html", "response_text", "<h1>Lorem ipsum<", True),
        ("served/cart.html", "response_text", '<p id="sum">Lorem ipsum<', False),
        ("served/cart.html", "response_number", '<p id="sum">13 euros<', False),
        ("served/cart.html", "response_element", "", False),
        ("served/api/N.POST.json", "response_json", '"sum": 4,', False),
        ("served/api/N.POST.json", "response_json", '"ok": false,', False),
        ("served/api/N.POST.json", "response_failure", "", False),
    }
