"""Mutants in real pages, through the Python API."""

import pytest

from tests.browser.test_isolation import SERVE
from tests.support import case

BUTTON = '<button id=go onclick="go()">Go</button><p id=out></p><script src="app.js"></script>'
CLICK = "el('go').click()"
TITLE = "document.title = 1 <= 1"
SETTINGS = {"mutation": True, "mutation_operators": "comparison"}


def project(script, *cases):
    return pytest.mark.project({"index.html": BUTTON, "app.js": script}, *cases)


@pytest.fixture
def mutate(evaluated):
    """A run of its own, for a test that needs other settings or the whole report."""

    def run(script, *cases, page=BUTTON, operators="comparison", **settings):
        files = {"index.html": page, "app.js": script}
        return evaluated(files, *cases, mutation=True, mutation_operators=operators, **settings)

    return run


def statuses(report):
    return [mutant.status for mutant in report.mutation_results["p"]]


@project(
    "function adult(age) { return age >= 18 }\nfunction never(a) { return a < 1 }",
    *(case(then=f"assert js('adult({age})') is {age >= 18}") for age in (17, 18, 19)),
)
def test_boundary_mutants_die_only_at_the_boundary_and_unreached_ones_are_not_run(report):
    below, at, above = (test.record_key for test in report.tests)
    boundary, unreached = report.mutation_results["p"]

    assert boundary.killed_by_record_keys == boundary.assertion_killed_by_record_keys == (at,)
    assert boundary.survived_record_keys == (below, above)
    assert (unreached.status, unreached.survived_record_keys) == ("survived", ())
    assert report.projects[0].mutation_score == 50


DECLARED_FUNCTIONS = """Object.entries(Object.getOwnPropertyDescriptors(window))
    .filter(([, global]) => !global.configurable && typeof global.value == "function").map(([name]) => name)"""


@project(
    "function adult(age) { return age >= 18 }",
    case(then=f"assert js({DECLARED_FUNCTIONS!r}) == ['adult']\nassert js('adult(18)')"),
)
def test_our_scripts_declare_no_global_that_could_hide_one_of_the_pages(report):
    (mutant,) = report.mutation_results["p"]
    assert mutant.killed_by_record_keys == (report.tests[0].record_key,)


def test_the_instrument_keeps_awkward_code_as_it_is(mutate):
    script = """
        "use strict"
        let seen = [], n = 2
        n > 1 && seen.push("no semicolons")
        outer: for (const a of [1, 2]) for (;;) { if (a == 1) continue outer; break outer }
        do n--; while (n > 0)
        function strict() { return"é"===""?0:this===undefined }
        function* count() { out.textContent = yield n < 1 }
        seen.push(strict(), count().next().value)
    """
    page = "<meta charset=utf-8><body onload='seen.push(n &lt;= 0)'>" + BUTTON
    then = "assert js('seen') == ['no semicolons', True, True, True]"
    report = mutate(script, case(then=then), page=page, operators="comparison,dom_update")
    assert report.runtime_warnings == []
    assert statuses(report) == ["survived"] * 3 + ["killed"] * 3 + ["survived", "killed"]


NEW_PAGES = (
    "d.refresh()",
    SERVE + "d.refresh()",
    "js('void open(location.href)'); WebDriverWait(d, 60).until(lambda _: len(d.window_handles) > 1)\n"
    "d.switch_to.window((set(d.window_handles) - {d.current_window_handle}).pop())",
)
HAS_THE_TITLE = "WebDriverWait(d, 60).until(lambda _: d.title); assert d.title == 'true'"


@project(TITLE, *(case(when=when, then=HAS_THE_TITLE) for when in NEW_PAGES))
def test_a_mutant_is_there_from_the_start_of_every_page(report):
    [mutant] = report.mutation_results["p"]
    assert mutant.killed_by_record_keys == tuple(test.record_key for test in report.tests)


def test_mutants_run_on_the_plain_engine_too(mutate):
    report = mutate(TITLE, case(then="assert d.title == 'true'"), engine="plain")
    assert statuses(report) == ["killed"]


def test_an_endless_mutant_is_a_timeout_by_the_loop_guard(mutate):
    report = mutate("function go() { for (let i = 0; i < 3; i++) {} }", case(when=CLICK), operators="arithmetic")
    [mutant] = report.mutation_results["p"]
    assert (mutant.status, mutant.error_summary) == ("timeout", "A loop in the page would never end.")


def test_a_mutant_that_would_fill_the_memory_is_a_timeout_too(mutate):
    script = 'function go() { setInterval(() => (out.textContent = [...out.textContent, 1].join("")), 50) }'
    report = mutate(script, case(when=f"{CLICK}; time.sleep(5)"), operators="string_literal")
    assert statuses(report) == ["timeout"]


def test_each_kind_of_effect_is_seen_and_time_and_chance_are_not(mutate):
    script = """
        function go() {
          clock.textContent = new Date() + Math.random() + crypto.randomUUID();
          out.textContent = true;
          field.value = true;
          localStorage.flag = true;
          dispatchEvent(new CustomEvent("went", { detail: true }));
          new DataTransfer().setData("flag", true);
          const unseen = true;
          setTimeout(alert, 60000, true);
        }
    """
    test = case(when=f"{CLICK}; time.sleep(61); d.switch_to.alert.accept()")
    report = mutate(script, test, page=BUTTON + "<p id=clock></p><input id=field>", operators="boolean_literal")
    mutation = report.tests[0].mutation

    assert [survivor.overlooked.fact.removeprefix("page > ") for survivor in mutation.survivors] == [
        "html > body > p#out > @text",
        "html > body > input#field > @value",
        "localStorage > flag > @value",
        "calls > dispatchEvent > 1 > @value",
        "calls > setData > 1 > @value",
        "dialogs > 1 > @value",
    ]
    assert mutation.excluded == {"suspected_equivalent": 1}
    assert report.tests[0].hard_gates == ("mutation_score_zero",)


def test_a_request_is_an_effect_whatever_port_the_tests_server_has(mutate):
    script = "function go() { fetch('save', { method: 'POST', body: true }).finally(() => (out.hidden = 1)) }"
    test = case(when=SERVE + CLICK + "\nWebDriverWait(d, 60).until(lambda _: el('out').get_property('hidden'))")
    [survivor] = mutate(script, test, operators="boolean_literal").tests[0].mutation.survivors
    seen = survivor.overlooked
    assert (seen.fact, seen.original, seen.mutated) == ("requests > POST /save > 1 > @value", "true", "false")


@project(TITLE, case(then="assert js('1e7 > Date.now() - ' + str(time.time() * 1000)) and d.title == 'true'"))
def test_a_test_that_depends_on_the_date_keeps_its_mutants(report):
    assert statuses(report) == ["killed"]


@project("", case(then="assert js('Notification.permission') == 'denied'"))
def test_a_pass_that_only_the_headless_shell_would_give_is_overruled(report):
    assert (report.tests[0].runtime.status, report.tests[0].runtime.engine) == ("fail", "plain")


@project("function go() { return 1 < 2 }", case(then="assert 'e2eval' not in js('go.toString()')"))
def test_a_test_that_notices_the_instrument_gets_no_mutation_score(report):
    assert (report.tests[0].mutation, statuses(report)) == (None, ["skipped"])
    assert any("instrumented source" in text and report.tests[0].record_key in text for text in report.runtime_warnings)


def test_survivors_are_explained_and_tripping_is_no_oracle(mutate, tmp_path):
    script = "function go() {\n  out.textContent = 43 >= 43 ? 43 : 48\n  if (1 < 1) out.previousSibling.remove()\n}"
    blind = case(when=f"{CLICK}\n{CLICK}", then="assert d.title == ''")
    sharp = case(when=CLICK, then="assert el('out').text == '43'")
    report = mutate(script, blind, sharp)
    oracles = [next(r for r in test.reviews if r.agent == "dynamic_oracle").findings[0] for test in report.tests]

    assert [survivor.explanation for survivor in report.tests[0].mutation.survivors] == [
        'app.js line 2 `>=` became `>`; after "I act" `#out` showed `48`, not `43`; no assertion looked'
    ]
    assert (oracles[0].status, oracles[0].criterion, oracles[1].status) == ("FAIL", "only_incidental_kills", "WARNING")
    assert "only_incidental_kills" not in [fix.rule for fix in report.fixes]
    assert [result.observed for result in report.mutation_calibration.results] == ["survives", "detected"]
    written = {file.stem for file in (tmp_path / "out").rglob("*.json")}
    assert written >= {"mutation_calibration", "source_model", "selector_grounding", "dynamic_evidence"}


def test_a_race_that_is_lost_once_is_no_kill(mutate, tmp_path):
    """The third instrumented run, which is the mutant's first, fails as it might on a busy machine."""
    script = "globalThis.due = new Promise((done) => setTimeout(done, 5)); function go() { return 1 < 1 }"
    count = tmp_path / "runs"
    then = f"js('due.then(go)')\nopen({str(count)!r}, 'a').write('x')\nassert open({str(count)!r}).read() != 'xxxx'"
    assert statuses(mutate(script, case(then=then), confine="off")) == ["survived"]
    assert count.read_text() == "xxxxx"
