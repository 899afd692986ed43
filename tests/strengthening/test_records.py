"""One small project in E2EDev's layout, strengthened once by rules and once with a scripted model."""

import json
import re
import shutil

import pytest

from e2eval import evaluate
from tests.forking import run_forked
from tests.judges.conftest import completion, model  # noqa: F401
from tests.support import feature, write_project

PAGE = """
    <button id="add" onclick="add()">Add</button> <button id="ask" onclick="ask()">Ask</button>
    <button id="greet" onclick="greet()">Greet</button> <button id="ship" onclick="ship()">Ship</button>
    <p id="total">0</p> <p id="luck"></p> <p id="clock"></p> <p id="answer"></p> <p id="greeting"></p>
    <script>
      const show = (id, text) => { document.getElementById(id).textContent = text; };
      function add() {
        show("total", 10 + 2);
        show("luck", (Math.random() < 0.001 ? 9 : 4) + 5);
        show("clock", new Date().getFullYear() + 0);
      }
      function ask() { setTimeout(() => show("answer", 40 + 2), 1200); }
      function greet() { show("greeting", ["Hi", "Hello", "Helo"][1 + 1]); }
      function ship() { show("answer", 3 + 4); }
    </script>
"""
REQUIREMENT = (
    'Adding makes the total show "12". Asking gives an answer. '
    'When the user clicks greet, the greeting should display "Hello". Parcels abroad must cost "7".'
)
CODE = """\
import time

from behave import given, then, when
from selenium import webdriver
from selenium.webdriver.common.by import By


@given('the page')
def page(context):
    context.browser = webdriver.Chrome()
    context.browser.get('file://index.html')


@when('I click {{name}}')
def click(context, name):
    context.browser.find_element(By.ID, name).click()
    time.sleep(2)


@then({step!r})
def check(context):
    {check}
    context.browser.quit()
"""


def record(button, step, check, *, sleeps=False):
    code = CODE.format(step=step, check=check)
    gherkin = feature(f"Given the page\nWhen I click {button}\nThen {step}")
    return gherkin, code if sleeps else code.replace("    time.sleep(2)\n", "").replace("import time\n\n", "")


def text_of(name):
    return f"context.browser.find_element(By.ID, '{name}').text"


CASES = [
    record("add", "the total is filled in", f"assert {text_of('total')}", sleeps=True),
    record("ask", "the answer is 42", f"assert ({text_of('answer')} == '42', 'wrong')", sleeps=True),
    record("greet", "the greeting is there", f"{text_of('greeting')} == 'Hello'"),
    record("add", 'the total is "12"', f"assert {text_of('total').replace('.text', '.txt')} == '12'"),
]


@pytest.fixture(scope="module")
def scored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    project = write_project(folder / "shop", {"1": CASES}, {"index.html": PAGE}, REQUIREMENT)
    settings = {"mutation_operators": "arithmetic", "coverage": False, "experiments": False, "runner_timeout": 200}
    evaluate(project, output=folder / "run", offline=True, workers=2, **settings)
    return folder


def strengthened(folder, output, *flags):
    done = run_forked("e2eval", "strengthen", folder / "run", "--output", output, *flags)
    assert done.returncode == 0, done.stderr
    result = json.loads((output / "strengthen.json").read_text())
    content = json.loads((output / "shop/requirment_with_tests.json").read_text())
    return result, content["finegrained_rewith_test"]["1"]["test_cases"]


def test_rules_and_a_model_give_proved_patches_and_nothing_else(scored, tmp_path, model):  # noqa: F811
    def reply(request):
        if "Repair" in request["messages"][1]["content"]:
            edits = [{"file": "features/steps/steps.py", "before": ".txt", "after": ".text"}]
        else:
            scenario = "  Scenario: Abroad\n    Given the page\n    When I click ship\n    Then parcels cost 7"
            code = f"@then('parcels cost 7')\ndef cost(context):\n    assert {text_of('answer')} == '7'"
            edits = [
                {"file": "features/test.feature", "before": "", "after": scenario},
                {"file": "features/steps/steps.py", "before": "", "after": code},
            ]
        return completion({"reason": "SCRIPTED", "replacements": edits})

    model.reply, own = reply, (scored / "shop/requirment_with_tests.json").read_bytes()
    result, cases = strengthened(scored, out := tmp_path / "out", "--live", "--base-url", model.url)
    weak, blind, at_odds, broken, new = (case["step_code"] for case in cases)

    assert f"(context):\n    assert {text_of('total')} == '12'\n    context.browser.quit()" in weak
    assert not re.search(r"luck|clock|time", weak + cases[0]["test_case"][0])
    assert f"assert {text_of('answer')} == '42', 'wrong'\n" in blind
    assert "WebDriverWait(context.browser, 10).until(" in blind
    assert "sleep" not in blind
    assert at_odds == CASES[2][1]
    assert broken == CASES[3][1].replace(".txt", ".text")
    assert "def cost(" in new
    assert cases[4]["test_case"][0].count("Scenario") == 1

    patches = {patch["record_key"]: patch for patch in result["patches"]}
    assert list(patches) == ["shop::1::1", "shop::1::2", "shop::1::4", "shop::1::5"]
    assert all(any(change["kills"] for change in patch["changes"]) for patch in patches.values())
    assert [pin for change in patches["shop::1::1"]["changes"] for pin in change["pins"]] == [
        {"subject": "text of #total", "value": "'12'", "named_by": "requirement"}
    ]
    refusals = {refusal["kind"]: refusal["reason"] for refusal in result["refusals"]}
    assert "'Helo', which may contradict this: When the user clicks greet" in refusals["assertion"]
    assert "fails: Then the greeting is there" in refusals["mended_check"]
    assert {request["response_format"]["json_schema"]["name"] for request in model.requests} == {"test_writer"}

    assert (scored / "shop/requirment_with_tests.json").read_bytes() == own
    assert (out / "shop/source_projcet/index.html").is_file()
    assert len(evaluate(out, output=tmp_path / "again", mode="basic").tests) == 5
    assert "survivors 1 -> 0, sleeps 1 -> 0" in (out / "strengthen.diff").read_text().partition("shop::1::2")[2]
    assert "proved fix" in (scored / "run/report.html").read_text()

    (tmp_path / "taken").mkdir()
    (tmp_path / "taken/notes.txt").write_text("mine")
    refused = run_forked("e2eval", "strengthen", scored / "run", "--output", tmp_path / "taken")
    assert (refused.returncode, (tmp_path / "taken/notes.txt").read_text()) == (2, "mine")

    asked = len(model.requests)
    capped = ["--live", "--base-url", model.url, "--no-llm-cache", "--max-model-tokens", 0, "--tests", 4]
    result, _ = strengthened(scored, tmp_path / "capped", *capped)
    assert (result["patches"], result["complete"]) == ([], False)
    assert len(model.requests) == asked

    shutil.rmtree(scored / "shop/source_projcet")
    assert "has changed or gone" in run_forked("e2eval", "strengthen", scored / "run", "--output", out).stderr
