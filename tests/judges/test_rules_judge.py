"""Each rule's own example, and the data flow under the rules."""

import unicodedata

import pytest

from e2eval import evaluate
from scoring.judging import briefs
from scoring.judging.rules import alignment, judge_by_rules, oracle, results, step_code
from scoring.model.agents import Agent
from scoring.model.reviews import status_of
from scoring.runners.behave import ANALYSER
from tests.support import case, feature, make_test, write_project

REQUIREMENT = "Adding a tea raises the total and the count, checks the box, saves the name and marks each row."
CLICK = "context.total_before_the_click = el('total').text\nel('add').click()"
CLOSING = "@when('I close the note')\ndef _(context): context.total_after_the_click = el('total').text; el('x').click()"


def scenario(when=("I add a tea", CLICK), then=('the total is "32"', "assert el('total').text == '32'"), extra=""):
    gherkin, code = case(when=when[1], then=then[1])
    for old, new in (("I act", when[0]), ("I check", then[0])):
        gherkin, code = gherkin.replace(old, new), code.replace(repr(old), repr(new.partition("\n")[0]))
    return gherkin, code + extra


def review(agent, gherkin, code, requirement=REQUIREMENT):
    test = make_test(gherkin, code, requirement=requirement)
    return judge_by_rules(briefs.test_brief(agent, test, ANALYSER.verify(test).facts, ())).findings


def by_name(rules):
    return pytest.mark.parametrize("rule", rules, ids=[rule.name for rule in rules])


def fired(rule, findings):
    """With its own status, which it keeps only if its quotes verify."""
    return (rule.name, rule.status) in [(finding.criterion, finding.status) for finding in findings]


@by_name(results.RULES)
def test_rules_on_results(rule):
    gherkin, code = scenario(then=rule.example, extra=CLOSING)
    assert fired(rule, review(Agent.ORACLE_CRITIC, gherkin.replace("Then", "And I close the note\nThen"), code))


@by_name(step_code.RULES)
def test_rules_on_actions(rule):
    assert fired(rule, review(Agent.STEP_CODE, *scenario(when=rule.example)))


@by_name(oracle.RULES)
def test_rules_on_the_whole_oracle(rule):
    keyword, _, text = rule.example[0].partition(" ")
    gherkin, code = scenario(then=(text, rule.example[1]))
    assert fired(rule, review(Agent.ORACLE_CRITIC, gherkin.replace("Then", keyword), code.replace("@then", "@step")))


def test_a_helper_named_like_a_method_of_seleniums_does_not_hide_it():
    assert (
        status_of(review(Agent.STEP_CODE, *scenario(when=("I click Add", CLICK), extra="def click(): pass"))) == "PASS"
    )


@by_name(alignment.RULES)
def test_rules_on_scenarios(rule):
    requirement, steps = rule.example
    assert fired(rule, review(Agent.BDD_TRACEABILITY, feature(steps), "", requirement))


@pytest.mark.parametrize(
    ("code", "extra"),
    [
        ("assert shown('total') == '32'", "def shown(name): return el(name).text.strip()"),
        ("context.seen = el('total').text\nsame(context)", "def same(c, want='32'): assert context.seen == want"),
        ("assert has_total()", "def has_total():\n if el('total').text == '32':\n  return True\n return False"),
        ("for row in [el('total')]:\n    if row.text == '32':\n        return\nassert False", ""),
        ("WebDriverWait(d, 1).until(lambda page: page.find_element(By.ID, 'total').text == '32')", ""),
        ("assert Shop().total == '32'", "class Shop:\n @property\n def total(self): return el('total').text"),
        ("match el('total').text:\n    case '32': pass\n    case _: assert False", ""),
        ("assert Shop().total() == 32", "class Shop:\n def total(self): return int(el('total').text)"),
    ],
)
def test_a_pass_follows_the_value_back_to_the_page_and_names_it(code, extra):
    [finding] = review(Agent.ORACLE_CRITIC, *scenario(then=('the total is "32"', code), extra=extra))
    assert (finding.status, finding.evidence[0].field) == ("PASS", "excutable_test_step_code")
    assert "`text of total`" in finding.reasoning and "compares it with `32`" in finding.reasoning


@pytest.mark.parametrize(
    ("step", "code"),
    [
        ('the total is "32"', "assert EC.text_to_be_present_in_element((By.ID, 'total'), '32')"),
        ('the total is "32"', "context.case.assertTrue(el('total').text, '32')"),
        ('the total is "32"', "d.execute_script('total.textContent = 32')\nassert el('total').text == '32'"),
        ('the total is "32"', "if el('total').text != '32':\n    return\nassert el('total').text == '32'"),
        ('the total is "32"', "return el('total').text == '32'"),
        ('the total is "32"', "assert el('total').text in '32'"),
        ("the total is displayed", "assert not el('total').is_displayed()"),
        ('the user list has the total "32"', "assert True"),
        ('the total is "32"', "return\nassert el('total').text == '32'"),
        ("the total is hidden", "assert el('total').is_displayed()"),
        ("the total has 2 rows", "assert len(d.find_elements(By.TAG_NAME, 'li')) > 0"),
    ],
)
def test_a_check_that_lets_the_fault_through_never_passes(step, code):
    conditions = "from selenium.webdriver.support import expected_conditions as EC"
    assert status_of(review(Agent.ORACLE_CRITIC, *scenario(then=(step, code), extra=conditions))).adverse


@pytest.mark.parametrize(
    ("step", "locator", "status"),
    [
        ("the total is displayed", "#total", "PASS"),
        ("the total exists on the page", "#total", "PASS"),
        ("I should see the total", "#total", "PASS"),
        ('the total is "32"', "#total[value=32]", "PASS"),
        ("the box is checked", "#box:checked", "PASS"),
        ("the total is halved", "#total", "WARNING"),
        ("the total is updated", "#total", "WARNING"),
        ("the total shows 32", "#total", "WARNING"),
        ("I see that the total has doubled", "#total", "WARNING"),
        ("the total is not displayed", "#total", "WARNING"),
    ],
)
def test_a_bare_lookup_shows_only_that_something_is_there(step, locator, status):
    test = scenario(then=(step, f"print(d.find_element(By.CSS_SELECTOR, {locator!r}).text)"))
    assert [status_of(review(agent, *test)) for agent in (Agent.ORACLE_CRITIC, Agent.STEP_CODE)] == [status] * 2


def test_a_lookup_that_is_handed_to_unseen_code_is_unknown():
    test = scenario(then=("the total is halved", "library.verify(el('total'))"))
    assert status_of(review(Agent.ORACLE_CRITIC, *test)) == "UNKNOWN"


def test_a_helper_that_always_says_yes_is_a_critical_gap():
    findings = review(
        Agent.ORACLE_CRITIC, *scenario(then=("the total is right", "assert fine(d)"), extra="def fine(d): return True")
    )
    assert (status_of(findings), findings[0].severity) == ("FAIL", "critical")


def test_a_whole_suite_without_a_key(tmp_path):
    def adding(total):
        return scenario(then=(f'the total is "{total}"', f"assert el('total').text == '{total}'"))

    text = "Adding a tea should raise the total. A 'Gift wrap' option must be offered at checkout."
    cases = [adding(32), adding(32), adding(12), scenario(then=("the total shows", "pass"))]
    report = evaluate(
        write_project(tmp_path / "p", {"1": cases}, description=text), output=tmp_path / "out", mutation_hypotheses=True
    )
    [suite] = report.requirements

    assert [test.test_quality_score for test in report.tests] == [100, 100, 100, 35]
    assert suite.behavior_coverage == {"B1": "PASS", "B2": "FAIL"}
    assert suite.behavior_coverage_details[1].evidence[0].quote == "A 'Gift wrap' option must be offered at checkout."
    assert suite.requirement_adequacy_score == 50 * 0.5 + 30 * 0.75 + 20 * 1  # words alone give a minor warning
    assert [(group.kind, len(group.record_keys)) for group in suite.suite_static_analysis.duplicate_groups] == [
        ("exact_scenario", 2),
        ("semantic_scenario", 3),
    ]
    assert suite.static_behavior_coverage["B2"] == {}
    assert [test.mutation_readiness for test in report.tests] == [100, 100, 100, 0]
    assert {guess.prediction for guess in report.tests[3].static_mutation.hypotheses} == {"likely_survives"}


def test_the_cure_of_a_swallowed_check_is_to_remove_the_handler():
    code = "try:\n    assert el('total').text == '32'\nexcept Exception:\n    pass"
    [finding] = review(Agent.ORACLE_CRITIC, *scenario(then=('the total is "32"', code)))
    assert (finding.criterion, finding.suggested_fix.startswith("Remove the handler")) == ("nothing_checked", True)


FLAG_OF_A_CLICK = """button = el('add')
try:
    button.click()
    clicked = True
except ElementClickInterceptedException:
    clicked = False
assert clicked is True"""


@pytest.mark.parametrize(
    "then",
    [
        ("the button can be pressed", FLAG_OF_A_CLICK),
        ('I see a "not-found" message', "assert 'Seite nicht gefunden' in el('note').text"),
        ('Click "cart" at the top', "el('cart').click()"),
    ],
)
def test_these_then_steps_get_no_adverse_finding(then):
    assert not [found for found in review(Agent.STEP_CODE, *scenario(then=then)) if found.status.adverse]


def test_a_method_that_is_never_called_is_named_in_the_cure():
    [finding] = review(Agent.ORACLE_CRITIC, *scenario(then=("the total is shown", "assert el('total').is_displayed")))
    assert finding.suggested_fix == "Call the method: write `is_displayed()`."
    assert "passes whenever its elements are found" in finding.reasoning


@pytest.mark.parametrize(("code", "is_missing"), [("el('name').send_keys('Ada')", True), ("log_in()", False)])
def test_a_click_may_have_been_made_by_the_step_that_typed(code, is_missing):
    extra = """
def log_in():
    el('name').send_keys('Ada')
    el('go').click()
@when('I click Go')
def _(context): pass
"""
    gherkin, code = scenario(when=("I enter my name", code), extra=extra)
    findings = review(Agent.STEP_CODE, gherkin.replace("Then", "And I click Go\nThen"), code)
    assert ("action_missing" in [finding.criterion for finding in findings]) == is_missing


def test_typing_does_what_a_step_says_that_clicks_a_field_and_fills_it():
    when = ("I click the field and set 2", "el('count').send_keys('2')")
    assert status_of(review(Agent.STEP_CODE, *scenario(when=when))) == "PASS"


def test_accents_that_are_saved_as_marks_of_their_own_match_the_same_words():
    gherkin, code = scenario(when=("I préfère crème brûlée", CLICK), then=("the dépôt is réglé", "assert True"))

    def findings(form):
        requirement = unicodedata.normalize(form, "Who préfère crème brûlée gets a réglé dépôt.")
        return [(found.criterion, found.status) for found in review(Agent.BDD_TRACEABILITY, gherkin, code, requirement)]

    assert findings("NFD") == findings("NFC")
