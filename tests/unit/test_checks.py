"""Assertions, sleeps and locators, from the syntax tree."""

from textwrap import indent

import pytest

from scoring.model.reviews import status_of
from scoring.runners.behave import ANALYSER
from tests.support import IMPORTS, case, feature, make_test

SEEN = "el('total').text"


def check(then, *, when="pass", extra="", files=None):
    gherkin, code = case(when=when, then=then)
    return ANALYSER.verify(make_test(gherkin, code + extra, files=files))


def criteria(result):
    return {finding.criterion for finding in result.findings}


def guarded(body, caught, handler="pass"):
    return f"try:\n{indent(body, '    ')}\nexcept{caught}:\n    {handler}"


@pytest.mark.parametrize(
    "then",
    [
        f"assert {SEEN} == '3'",
        "rows = d.find_elements(By.TAG_NAME, 'li')\nassert len(rows) > 0",
        "assert js('localStorage.total') == '3'",
        f"WebDriverWait(d, 5).until(lambda _: {SEEN})",
        f"if {SEEN} != '3':\n    raise ValueError('wrong')",
        f"found = False\nfor _ in range(3):\n    if {SEEN}:\n        found = True\nassert found",
        f"seen = []\nseen.append({SEEN})\nassert seen == ['3']",
        f"seen = ['0']\nseen.append({SEEN})\nassert seen == ['0', '3']",
        f"result = {{'ok': False}}\nresult['ok'] = {SEEN}\nassert result['ok']",
        f"if not {SEEN}:\n    raise AssertionError",
        f"context.case.assertEqual({SEEN}, '3')",
        guarded(f"assert {SEEN}", " KeyError"),
        guarded(f"assert {SEEN}", " Exception", "raise"),
        guarded("el('gone')\nassert False", " LookupError"),
    ],
)
def test_a_real_check_is_an_oracle(then):
    result = check(then)
    assert criteria(result) == {"sound_structure"}
    assert status_of(result.findings).score == 1


def test_a_check_elsewhere_is_an_oracle_if_the_scenario_comes_to_it():
    helper = f"def verify_total(context): assert {SEEN}\n"
    nested = f"@then('the total is {{n:d}}')\n{helper.replace('context', 'context, n')}"
    hook = {"features/environment.py": "def after_scenario(context, scenario): assert context.d.title"}

    assert criteria(check("verify_total(context)", extra=helper)) == {"sound_structure"}
    assert criteria(check("context.execute_steps(f'Then the total is {3}')", extra=nested)) == {"sound_structure"}
    assert criteria(check("pass", files=hook)) == {"sound_structure"}
    assert criteria(check("pass", extra=nested)) == {"no_oracle"}


@pytest.mark.parametrize(
    ("then", "criterion"),
    [
        ("assert True", "constant_assertion"),
        ("assert 0 != 1", "constant_assertion"),
        ("context.case.assertEqual(1, 1, 'wrong')", "constant_assertion"),
        ("context.case.assertFalse(0)", "constant_assertion"),
        (f"assert ({SEEN} == '3', 'wrong total')", "constant_assertion"),
        (f"assert {SEEN} == '3' or '4'", "constant_assertion"),
        ("assert len(d.find_elements(By.ID, 'a')) >= 0", "constant_assertion"),
        ("expected = 3\nassert expected == 3", "constant_assertion"),
        ("assert el('total').is_displayed", "constant_assertion"),
        ("assert context.clicked", "constant_assertion"),
        (guarded(f"assert {SEEN}", ""), "swallowed_check"),
        (guarded(f"assert {SEEN}", " (KeyError, AssertionError)", "print('oh')"), "swallowed_check"),
        (f"with suppress(Exception):\n    assert {SEEN}", "swallowed_check"),
        ("el('total').is_displayed()", "dropped_result"),
        (f"{SEEN} == '3'", "dropped_result"),
    ],
)
def test_a_check_that_cannot_fail_is_no_oracle(then, criterion):
    result = check(then, when="context.clicked = True")
    quote = next(finding for finding in result.findings if finding.criterion == criterion).evidence[0].quote

    assert criteria(result) == {"no_oracle", criterion}
    assert quote in then
    assert status_of(result.findings).score == 0.5


@pytest.mark.parametrize(
    "failure",
    ["assert 0 == 1", "t.assertEqual(0, 1)", "t.assertNotEqual(1, 1, 'no')", "t.assertTrue(False)", "t.fail('no')"],
)
@pytest.mark.parametrize("place", ["{}", f"if {SEEN} != '3':\n    {{}}", guarded(f"assert {SEEN}", "", "{}")])
def test_a_check_that_cannot_pass_counts_as_assert_false_does(failure, place):
    def checks(code):
        flow = check(place.format(code)).facts.data_flow
        return [(found.flaw, found.reads, found.skippable) for found in flow.checks]

    assert checks(failure) == checks("assert False")
    assert {flaw for flaw, _, _ in checks(failure)} == {None}


def test_code_too_deep_to_analyse_is_unknown():
    result = check("assert " + " + ".join(["n"] * 1500))
    assert (status_of(result.findings), result.facts.gates) == ("UNKNOWN", [])


def test_a_wait_before_the_then_step_is_no_oracle():
    assert criteria(check("pass", when="WebDriverWait(d, 5).until(bool)")) == {"no_oracle"}


def test_reading_back_a_payload_that_the_test_set():
    script = "const t = new DataTransfer(); t.setData('a', 'b'); return t.getData('a')"
    assert criteria(check(f"assert d.execute_script({script!r}) == 'b'")) == {"self_supplied_payload"}


def test_facts_cover_only_the_code_in_use():
    unused = "from time import sleep\ndef unused(): time.sleep(9); d.find_element(By.NAME, 'x')\n"
    facts = check(
        "# time.sleep(1)\nsleep(1)\nassert WebDriverWait(d, 1).until(visible((By.CSS_SELECTOR, '.a')))",
        when="time.sleep(2)",
        extra=unused,
    ).facts
    assert (facts.sleep_count, facts.webdriver_wait_count, facts.assertion_count) == (2, 1, 1)
    assert facts.selectors == ("css_selector=.a",)


@pytest.mark.parametrize(
    ("pattern", "locator", "is_unused"),
    [
        ('data-testid "row-2" shows', "'#other'", True),
        ('data-testid "row-2" shows', "'[data-testid=row-2]'", False),
        ('data-testid "row-2" shows', "f'[data-testid=row-{context.n}]'", False),
        ('data-testid "{name}" shows', "name", False),
    ],
)
def test_a_named_test_id_must_reach_the_code(pattern, locator, is_unused):
    code = f"{IMPORTS}@then({pattern!r})\ndef _(context, name=0): assert context.d.find_element(By.XPATH, {locator})"
    result = ANALYSER.verify(make_test(feature('Then data-testid "row-2" shows'), code))
    assert ("unused_test_id" in criteria(result)) == is_unused


def test_a_scenario_without_then_has_no_robustness():
    result = ANALYSER.verify(make_test(feature("When I act", title="[Edge] Acts"), case()[1]))
    assert status_of(result.findings).score == 0
    assert (result.facts.gates, result.facts.scenario_type) == ([], "Edge")


@pytest.mark.parametrize(
    ("step", "code", "criterion"),
    [
        ("I act", f"assert {SEEN} == '3'", "check_as_a_when_step"),
        ("I verify the total", "el('total')", "check_as_a_when_step"),
        ("I verify the total", "library.verify(context)", "check_as_a_when_step"),
        ("I act", "library.click(context)", "no_then_step"),
    ],
)
def test_a_check_in_a_when_step_is_only_a_matter_of_wording(step, code, criterion):
    result = ANALYSER.verify(
        make_test(feature(f"Given the page\nWhen {step}"), case(when=code)[1].replace("I act", step))
    )
    assert criteria(result) == {criterion}


def test_a_method_that_is_compared_but_never_called_is_not_said_to_pass():
    page = f"\nclass Page:\n    def total(self):\n        return {SEEN}\n"
    assert "constant_assertion" not in criteria(check("assert Page().total == '3'", extra=page))


def test_an_action_may_guard_its_own_arguments():
    guard = "assert 'admin' in ('admin', 'guest')"
    assert "constant_assertion" not in criteria(check(f"assert {SEEN} == '3'", when=guard))
    assert "constant_assertion" in criteria(check(guard))
    assert "constant_assertion" not in criteria(check(f"{guard}\nassert {SEEN} == '3'"))


def test_a_scenario_with_no_browser_may_check_the_projects_own_objects():
    code = """from behave import *
class Cart:
    def __init__(self): self.count = 0
    def add(self): self.count += 1
@when('I click Add')
def _(context):
    context.cart = Cart()
    context.cart.add()
@then('it holds one')
def _(context): assert context.cart.count == 1
"""
    result = ANALYSER.verify(make_test(feature("When I click Add\nThen it holds one"), code))
    assert not [finding for finding in result.findings if finding.status.adverse]
    assert all(step.opaque for step in result.facts.data_flow.steps)
