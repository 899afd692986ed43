"""Why a test failed, on real pages. Offline, no host under `.invalid` can be reached."""

from pathlib import Path

import pytest

from tests.support import case

LIBRARY = '<script src="https://cdn.invalid/charts.js"></script>'
SHOP = """<button id=add>Add</button><p id=total>0</p><p id=weather></p><script src=app.js></script>"""
ADD = "document.getElementById('add').onclick = () => { document.getElementById('total').textContent = %s }\n"
CLICK = "el('add').click()"
SETTINGS = {}


def expects(text, element="total", when=CLICK):
    return case(when=when, then=f"assert el({element!r}).text == {text!r}")


def causes(report):
    return [(test.origin, test.runtime_trace.failure_attribution.signals[0]) for test in report.tests]


def reason(test):
    return test.runtime_trace.failure_attribution.reasoning


@pytest.mark.project({"index.html": LIBRARY + SHOP, "app.js": ADD % "Charts.sum(1)"}, expects("1"))
def test_a_library_that_did_not_load_is_named_and_needs_no_confirmation(report):
    [test] = report.tests
    trace, output = test.runtime_trace, Path(report.config["output"])

    assert causes(report) == [("environment_issue", "script_not_reached")]
    assert "https://cdn.invalid/charts.js" in reason(test)
    assert (test.runtime.engine, test.hard_gates, test.dimension_scores["runtime_result"]) == ("fast", (), None)
    assert [(entry.level, entry.step, str(entry.stack[0])) for entry in trace.console] == [("uncaught", 1, "app.js:1")]
    assert (output / trace.scene.screenshot.path).read_bytes().startswith(b"\xff\xd8")
    assert '<p id="total">0</p>' in (output / trace.scene.dom.path).read_text()
    assert any(evidence.quote == "assert el('total').text == '1'" for evidence in trace.failure_attribution.evidence)


@pytest.mark.project(
    {
        "index.html": f'<link rel=stylesheet href="https://fonts.invalid/css?family=A">{LIBRARY}'
        f"<script>track()</script>{SHOP}",
        "app.js": "async function load() { weather.textContent = await (await fetch('https://api.invalid/')).text() }\n"
        f"load()\n{ADD % 1}",
    },
    expects("2"),
    expects("Sunny", "weather"),
)
def test_what_did_not_load_explains_only_the_steps_that_it_touches(report):
    assert causes(report) == [
        ("indeterminate", "something_did_not_load"),
        ("environment_issue", "data_not_reached"),
    ]


@pytest.mark.project(
    {"index.html": "<audio id=song src=song.mp3></audio>"},
    case(when="js('song.play().catch(() => {})')", then="assert js('song.duration') > 0"),
    case(when="d.get('file:///no/such/index.html')", then="el('song')"),
)
def test_a_missing_file_of_the_application_and_a_wrong_path_of_the_tests(report):
    assert causes(report)[1] == ("test_defect", "wrong_path")
    assert report.tests[0].origin == "contract_or_dataset_mismatch"
    assert "song.mp3" in reason(report.tests[0])


@pytest.mark.project(
    {"index.html": SHOP, "app.js": "if (localStorage.never) document.body.innerHTML += `<b id='row-${1}'></b>`"},
    *(case(then=f"el({name!r})") for name in ("made-up", "grand-total", "row-1")),
    description="It shows #grand-total.",
)
def test_a_missing_element_is_the_tests_fault_only_if_the_test_made_it_up(report):
    assert causes(report) == [
        ("test_defect", "invented_locator"),
        ("contract_or_dataset_mismatch", "required_element_absent"),
        ("indeterminate", "no_decisive_evidence"),
    ]
    assert [test.dimension_scores["source_grounding"] for test in report.tests] == [0, None, 1]
    assert [test.hard_gates for test in report.tests] == [("baseline_test_failed",), (), ()]
    assert report.requirements[0].component_scores["source_grounding"] == 0.5


@pytest.mark.project({"index.html": SHOP, "app.js": "let basket\n" + ADD % "basket.length"}, expects("1"))
def test_an_application_that_throws(report):
    assert causes(report) == [("application_defect", "application_threw")]


@pytest.mark.project({"index.html": SHOP, "app.js": ADD % "0 / 0"}, expects("1"))
def test_an_application_that_shows_nonsense(report):
    assert causes(report) == [("application_defect", "application_shows_nonsense")]


@pytest.mark.project(
    {"index.html": "<input id=day type=date>"},
    case(when="el('day').send_keys('25122024')", then="assert js('day.value') == '2024-12-25'"),
)
def test_the_locale_under_which_it_passes_is_named(report):
    [test] = report.tests
    assert test.origin == "environment_issue"
    assert test.runtime_trace.failure_attribution.advice == "Run it with --locale en-GB."


@pytest.mark.project(
    {
        "index.html": "<style>@media (max-width: 1500px) { #wide { display: none } }</style><p id=wide>Wide</p>" + SHOP,
        "app.js": "",
    },
    case(then="assert js('speechSynthesis.getVoices()[0]?.name') == 'Stub voice 1'"),
    case(then="assert el('wide').is_displayed()"),
)
def test_experiments_find_a_stub_and_a_window(report):
    assert causes(report) == [
        ("environment_issue", "needs_a_browser_feature"),
        ("environment_issue", "needs_another_window"),
    ]
    assert "speech" in reason(report.tests[0])


def after_twenty_steps(gherkin, code):
    return gherkin.replace("When I act", "When I act\n" * 20), code


@pytest.mark.project(
    {"index.html": SHOP, "app.js": "setTimeout(() => (total.textContent = 1), 20000)"},
    after_twenty_steps(*expects("1", when="pass")),
)
def test_a_test_that_does_not_wait(report):
    """Twenty steps make the experiment's pauses outlast a timer that no slow machine would."""
    assert causes(report) == [("test_defect", "does_not_wait")]


def test_the_stubs_let_one_test_pass_and_are_to_blame_for_another(evaluated):
    script = """
        localStorage.setItem('k', 'v'); console.warn('hello', 1)
        globalThis.all = (async () => {
            await navigator.clipboard.writeText('copied')
            const answer = await fetch('https://api.invalid/a', {method: 'PUT', headers: {'X-Key': '1'}})
            const said = new SpeechSynthesisUtterance('Hi')
            said.voice = speechSynthesis.getVoices()[0]
            await new Promise((done) => { said.onend = done; speechSynthesis.speak(said) })
            return [await navigator.clipboard.readText(), await answer.json(), new Notification('Hi').title]
        })()
    """
    works = case(then="assert js('all') == ['copied', {}, 'Hi']")
    wants_no_stub = case(then="assert js('Notification.permission') != 'granted'")
    stubs = "network,speech,clipboard,notification"
    report = evaluated({"index.html": SHOP, "app.js": script}, works, wants_no_stub, browser_stubs=stubs)
    test, trace = report.tests[0], report.tests[0].runtime_trace

    assert causes(report)[1] == ("evaluator_issue", "broken_by_a_stub")
    assert (test.origin, trace.scene) == ("no_failure", None)
    assert {(call.api, call.detail) for call in trace.calls} >= {("storage", "k, v"), ("speech", "Hi")}
    assert [(entry.level, entry.text) for entry in trace.console] == [("warning", "hello 1")]
    assert [request.status for request in trace.requests if request.method == "PUT"] == [200]


@pytest.mark.project(
    {"index.html": LIBRARY + SHOP, "app.js": "let count = 0; " + ADD % "cuont + 1"},
    expects("1"),
    case(then="el('total').text()"),
    case(then="d.find_element('//p')"),
)
def test_slips_of_the_step_code_and_of_the_application_are_not_the_networks(report):
    assert [test.origin for test in report.tests] == ["indeterminate", "test_defect", "indeterminate"]


@pytest.mark.project(
    {"index.html": SHOP.replace("<script", "<script type=module"), "app.js": ADD % 1},
    expects("1"),
    case(when="d.get('http://localhost:45999/index.html')"),
)
def test_a_module_and_a_server_that_is_down_are_nobodys_fault(report):
    assert causes(report) == [("environment_issue", "script_not_reached"), ("environment_issue", "page_not_reached")]
    assert "over HTTP" in report.tests[0].runtime_trace.failure_attribution.advice
