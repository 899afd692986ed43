"""A replayed pair ends as its ordinary run does, on pages that can tell made events from real ones."""

import pytest

from actors.planning import bundles
from actors.work.mutation_runner import MutationRunner
from e2eval import evaluate
from scoring.model.pairs import Verdict
from tests.browser.conftest import ONLY_BASELINES
from tests.support import case, write_project

OUT = "<p id=out></p>"
ACTIONS = "from selenium.webdriver import ActionChains\n"
WAIT = "from selenium.webdriver.support.ui import WebDriverWait\n"


def shows(text):
    return f"assert el('out').text == {text!r}, el('out').text"


# Each has its page, its script, and the test's action and check.
REPLAYED = {
    "trust": (
        "<button id=go>Go</button>",
        "go.onclick = (e) => { if (e.isTrusted && navigator.userActivation.isActive) out.append(e.detail) }",
        "el('go').click()",
        shows("1"),
    ),
    "hover": (
        "<style>#tip { display: none } #go:hover + #tip { display: block }</style><b id=go>Go</b><p id=tip>Tip</p>",
        "go.onmouseenter = () => out.append('in'); go.onmouseleave = () => out.append('out'); tip.append(1 + 1)",
        "el('go').click()\ntime.sleep(1)\nassert el('tip').text == 'Tip2'\n" + ACTIONS
        + "ActionChains(d).move_to_element(el('tip')).perform()",
        shows("inout"),
    ),
    "hover_after_a_shift": (
        "<style>li b { display: none } li:hover b { display: inline }</style><ul id=all><li>a<li>b<b id=x>x</b></ul>",
        "all.onclick = ({ target }) => { target.remove(); out.append('gone') }",
        "d.find_element(By.TAG_NAME, 'li').click()\n" + WAIT + "WebDriverWait(d, 2).until(lambda _: el('out').text)"
        "\ntime.sleep(1)",
        "assert el('x').is_displayed()",
    ),
    "focus": (
        "<input id=one><input id=two><button id=go>Go</button>",
        "one.onchange = () => out.append(one.value + 1); two.onfocus = () => out.append('two');"
        "go.onclick = () => out.append(go.matches(':focus') && !two.value)",
        "el('one').send_keys('a')\nel('two').send_keys('b')\nel('two').clear()\nel('go').click()",
        shows("a1twotrue"),
    ),
    "keys": (
        "<input id=one>",
        "one.onkeydown = (event) => { if (event.key === 'b') event.preventDefault() };"
        "one.oninput = (event) => out.append(event.data)",
        "el('one').send_keys('abC')",
        shows("aC"),
    ),
    "validation": (
        "<form id=form><input id=word required><input id=age type=number><button id=go>Go</button></form>",
        "word.minLength = 3; age.min = 18; word.oninvalid = age.oninvalid = () => out.append('no ');"
        "form.onsubmit = (event) => { event.preventDefault(); out.append('sent') }",
        "el('word').send_keys('ab')\nel('age').send_keys('17')\nel('go').click()\n"
        "el('word').send_keys('c')\nel('age').clear()\nel('age').send_keys('18')\nel('go').click()",
        shows("no no sent"),
    ),
    "dialogs": (
        "<button id=go>Go</button>",
        "go.onclick = () => { if (confirm('Sure?')) setTimeout(() => { alert('Done'); out.append('!') }, 500) }",
        "el('go').click()\nassert d.switch_to.alert.text == 'Sure?'\nd.switch_to.alert.accept()\n"
        "time.sleep(1)\nd.switch_to.alert.accept()",
        shows("!"),
    ),
    "quitting_as_a_form_is_sent": (
        "<h1>Rent</h1><form id=form><button id=go>Go</button></form>",
        "form.onsubmit = (event) => { event.preventDefault(); alert(1 + 1) }",
        "el('go').click()",
        "assert d.switch_to.alert.text == '2'\nd.switch_to.alert.accept()\nd.quit()",
    ),
    "drag": (
        "<p id=item draggable=true>Item</p><p id=bin>Bin</p>",
        "item.ondragstart = (event) => event.dataTransfer.setData('text', 'item');"
        "bin.ondragover = (event) => event.preventDefault();"
        "bin.ondrop = (event) => out.append(event.dataTransfer.getData('text'))",
        ACTIONS + "ActionChains(d).drag_and_drop(el('item'), el('bin')).perform()\ntime.sleep(1)",
        shows("item"),
    ),
    "covered": (
        "<button id=go disabled hidden>Go</button><div id=cover style='position: fixed; inset: 0'></div>",
        "cover.remove(); go.disabled = false; go.hidden = false; go.onclick = () => out.append('hit')",
        "el('go').click()",
        shows("hit"),
    ),
    "waits": (
        "<style>#out { opacity: 0; transition: opacity 2s } #out.on { opacity: 1 }</style><button id=go>Go</button>",
        "go.onclick = () => setTimeout(() => { out.className = 'on'; out.innerHTML = '<b id=late>Late</b>' }, 3000)",
        "el('go').click()\nd.implicitly_wait(5)\nel('late')\n" + WAIT
        + "WebDriverWait(d, 5).until(lambda _: el('late').is_displayed())\ntime.sleep(3)",
        shows("Late"),
    ),
    "what_a_run_leaves": (
        "<input id=one><button id=go>Go</button><p style='height: 3000px'>",
        "out.append(localStorage.length + sessionStorage.length + window.name + one.value, ' ');"
        "out.append(performance.getEntriesByType('navigation')[0].type);"
        "go.onclick = () => { localStorage.a = sessionStorage.a = window.name = 'a' }",
        "el('one').send_keys('a')\nel('go').click()\nassert js('scrollY') == 0\njs('scrollTo(0, 500)')\ntime.sleep(1)",
        shows("0 navigate"),
    ),
    "history": (
        "<button id=go>Go</button>",
        "go.onclick = () => { history.replaceState((history.state ?? 0) + 1, ''); out.append(history.state) }",
        "el('go').click()",
        shows("1"),
    ),
    "routing": (
        "<a id=go href=#cart>Go</a>",
        "addEventListener('hashchange', () => out.append(location.hash))",
        "el('go').click()\n" + shows("#cart"),
        shows("#cart"),
    ),
    "resizing": (
        "",
        "onresize = () => (out.textContent = innerWidth + 1)",
        "d.set_window_size(700, 500)\ntime.sleep(1)",
        shows("701"),
    ),
    "what_outlives_a_page": (
        "<button id=go>Go</button>",
        "out.title = localStorage.note; out.append(localStorage.length);"
        "go.onclick = () => localStorage.setItem('note', 1 + 1)",
        "el('go').click()\ntime.sleep(1)\nd.refresh()",
        shows("1"),
    ),
    "an_unexpected_dialog": (
        "<button id=go>Go</button>",
        "go.onclick = () => { if (out.id === '') alert(); out.append(1) }",
        "button = el('go')\nbutton.click()\nbutton.click()\nassert button == el('go')",
        shows("11"),
    ),
    "reloading": (
        "<a id=go href=index.html?again>Go</a>",
        "localStorage.visits = Number(localStorage.visits ?? 0) + 1;"
        "out.append(localStorage.visits, location.search); out.title = Math.random()",
        "old = el('out')\nd.refresh()\nel('go').click()\ntime.sleep(1)\n"
        "try:\n    old.text\nexcept Exception as error:\n    assert 'Stale' in type(error).__name__",
        shows("3?again"),
    ),
}  # fmt: skip
COUNTER = "<button id=go>Go</button>", "go.onclick = () => out.append(1 + 1)"
# These tests are more than a function of the browser's answers.
NOT_REPLAYED = {
    "reads_the_clock": (*COUNTER, "began = time.time()\nel('go').click()\nassert time.time() >= began", shows("2")),
    "writes_a_file": (*COUNTER, "el('go').click()\nopen('note.txt', 'w').close()", shows("2")),
    "waits_otherwise": (*COUNTER, "el('go').click()\nimport threading\nthreading.Event().wait(0.1)", shows("2")),
    "types_by_chance": (
        "<input id=go>",
        "go.oninput = () => (out.textContent = go.value.length + 1)",
        "import secrets\nel('go').send_keys(secrets.token_hex(4))",
        shows("9"),
    ),
}


def pairs_of(root, output, pages):
    """Each project's pairs, by what their mutants changed."""
    found = {name: {} for name in pages}
    run_mutant = MutationRunner.run_mutant

    async def noting(runner, job):
        pair = await run_mutant(runner, job)
        mutant = job.plan.mutants[job.probe]
        found[job.trial.test.project_id][mutant.original, mutant.replacement, mutant.mutant_id] = pair
        return pair

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(MutationRunner, "run_mutant", noting)
        evaluate(root, output=output, **ONLY_BASELINES | {"mutation": True, "workers": 2, "projects": list(pages)})
    return found


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("replay")
    for name, (page, script, when, then) in (REPLAYED | NOT_REPLAYED).items():
        files = {"index.html": f"<!doctype html>{page}{OUT}<script src=app.js></script>", "app.js": script}
        write_project(root / "projects" / name, {"1": [case(when=when, then=then)]}, files)
    with_replay = pairs_of(root / "projects", root / "replayed", REPLAYED | NOT_REPLAYED)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bundles, "FEWEST_IN_A_BUNDLE", 10**6)
        return with_replay, pairs_of(root / "projects", root / "ordinary", REPLAYED)


def evidence(pair):
    failure = pair.run.failure and pair.run.failure.changed(message=pair.run.failure.message.partition("\n")[0])
    return pair.verdict, pair.mutant_ran, failure, pair.differences


@pytest.mark.parametrize("name", REPLAYED)
def test_a_replayed_pair_has_the_verdict_the_failure_and_the_differences_of_its_ordinary_run(runs, name):
    replayed, ordinary = (run[name] for run in runs)
    assert any(pair.was_replayed and pair.verdict is Verdict.KILLED for pair in replayed.values())
    assert not any(pair.was_replayed for pair in ordinary.values())
    assert {key: evidence(pair) for key, pair in replayed.items()} == {
        key: evidence(pair) for key, pair in ordinary.items()
    }


@pytest.mark.parametrize("name", NOT_REPLAYED)
def test_a_test_that_depends_on_more_than_the_browser_runs_in_the_ordinary_way(runs, name):
    pairs = runs[0][name].values()
    assert sum(pair.verdict is Verdict.KILLED for pair in pairs) >= 2
    assert not any(pair.was_replayed for pair in pairs)
