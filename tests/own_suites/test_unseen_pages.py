"""What is said of a suite whose run never came to the page that a locator is for."""

import pytest

pytestmark = pytest.mark.usefixtures("no_trial_start")

FEATURE = """
    Feature: Receipt
      Scenario: Printed
        Given the page
        Then the receipt is printed
      Scenario: Blind
        Given the page
        Then all is well
"""
STEPS = """
    from behave import then
    from selenium.webdriver.common.by import By

    @then("the receipt is printed")
    def printed(context):
        assert not context.driver.find_elements(By.ID, "paper-jam")
        assert not context.driver.find_elements(By.ID, "made-up")
"""
FILES = {"features/receipt.feature": FEATURE, "features/steps/receipt.py": STEPS, "site/index.html": "<p>Till"}


def grounds(test):
    return {selector.anchor: selector.ground for selector in test.selectors}


def test_a_hook_that_crashes_heads_the_fixes_and_no_locator_is_blamed(scored):
    hooks = "def before_all(context):\n    raise RuntimeError('no printer')"
    report, tests = scored(FILES | {"features/environment.py": hooks}, judge="rules")

    assert (report.fixes[0].rule, len(report.fixes[0].keys)) == ("setup_failed", 2)
    assert "before_all" in report.fixes[0].advice and "RuntimeError: no printer" in report.fixes[0].advice
    assert set(grounds(tests["printed"]).values()) == {"uncheckable"}
    assert tests["printed"].hard_gates == ()


def test_a_locator_in_a_template_that_was_never_shown_is_not_invented(scored):
    template = '{% if jammed %}<p id="paper-jam">{% endif %}'
    _, tests = scored(FILES | {"templates/printer.jinja": template}, tests=["printed"])
    assert grounds(tests["printed"]) == {"id=paper-jam": "uncheckable", "id=made-up": "invented"}
