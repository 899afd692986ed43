"""The Source Model, and selectors set against it."""

import re

import pytest

from sandbox.applications.files import read_application
from sandbox.browser.pages import page_script
from sandbox.source.model import model_source
from sandbox.source.scripts import read_source
from scoring.causes.grounding.locators import Locator
from scoring.causes.grounding.selectors import ground_selectors
from scoring.model.source import ANCHOR_KINDS
from scoring.model.static_facts import StaticFacts
from scoring.model.trace import Lookup, Trace, TracedRun
from tests.support import write_files

PAGE = """<link rel=stylesheet href="https://cdn.invalid/a.css">
<form id=order class="wide box" onsubmit="save()"><input name=tea data-testid='tea-name'></form>
<!-- <p id=in-a-comment> --><script src=app.js></script>"""
SCRIPT = """let rows = [], limit = 3
function save() {
  rows.push(1)
  localStorage.setItem("rows", rows)
  const row = document.createElement("li")
  row.dataset.testid = `row-${rows.length}`
  row.classList.add("fresh")
  row.setAttribute("id", "newest")
  row.innerHTML = '<b data-testid="price-' + limit + '">'
  fetch("/orders")
}
order.addEventListener("reset", () => { rows = [] })
"""


@pytest.fixture
def model(tmp_path):
    folder = write_files(tmp_path, {"index.html": PAGE, "app.js": SCRIPT})
    return model_source(folder, read_source(read_application(folder)))


def test_what_the_parsers_find(model):
    assert {(found.anchor, found.line) for found in model.anchors if found.made_by_script} == {
        ("test_id=row-…", 6),
        ("class=fresh", 7),
        ("id=newest", 8),
        ("test_id=price-…", 9),
    }
    assert [(found.event, found.target) for found in model.handlers] == [("submit", "form#order"), ("reset", "order")]
    assert [(found.name, found.changed_at) for found in model.state] == [("rows", (3, 12))]
    assert [found.detail for found in model.storage] == ['localStorage.setItem("rows", rows)']
    assert [found.api for found in model.outside_apis] == ["network", "style"]


@pytest.mark.parametrize(
    ("using", "value", "ground"),
    [
        ("css selector", "form.box > [name='tea']", "in_source"),
        ("css selector", "[data-testid=row-12]:not(.nowhere)", "in_source"),
        ("css selector", "#nowhere, #order", "in_source"),
        ("css selector", "#only-at-run-time", "in_dom"),
        ("css selector", "#rows", "unresolved"),
        ("css selector", "#order .nowhere", "invented"),
        ("css selector", "#in-a-comment", "invented"),
        ("css selector", "#receipt-total", "required_but_absent"),
        ("css selector", "#[", "uncheckable"),
        ("xpath", "//*[@data-testid='tea-nam']", "invented"),
        ("xpath", "//*[@id='nowhere' or @id='order']", "uncheckable"),
    ],
)
def test_grounding(model, using, value, ground):
    trace = Trace(lookups=[Lookup(step=0, using=using, value=value, found=False)], anchors=["id=only-at-run-time"])
    run = TracedRun(engine="fast", outcome="pass", seconds=1, trace=trace)
    facts = StaticFacts(python_parseable=True, scenario_present=True, gherkin_steps=['When data-testid "tea-name"'])
    found = ground_selectors(facts, "It shows receipt-total, and goes nowhere.", model, run, is_served=False)
    assert [(selector.kind, selector.ground) for selector in found] == [
        ("locator", ground),
        ("gherkin_test_id", "in_source"),
    ]


@pytest.mark.parametrize(
    ("selector", "stability"),
    [
        ("id=total", "high"),
        ("css_selector=[data-testid='a[1]']", "high"),
        ("class_name=total", "medium"),
        ("link_text=Next", "medium"),
        ("css_selector=#rows li:nth-child(2)", "low"),
        ("xpath=/html/body/div[2]", "low"),
        ("css_selector=.css-1a2b3c", "low"),
        ("tag_name=p", "low"),
    ],
)
def test_stability(selector, stability):
    assert Locator.from_static(selector).stability[0] == stability


def test_the_tracer_names_anchors_as_the_source_model_does():
    """The runner may not import `scoring`, so its script has a copy of the table."""
    table = re.search(r"const KINDS = {(.*?)}", page_script("trace"), re.S)[1]
    assert dict(re.findall(r'([\w-]+)"?: "(\w+)"', table)) == ANCHOR_KINDS
