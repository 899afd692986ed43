"""Reads one Then step as Basic Mode does, in a small project whose hooks and steps a test may add to."""

from textwrap import dedent, indent

from scoring.judging import briefs
from scoring.judging.rules import judge_by_rules
from scoring.model.agents import Agent
from scoring.runners.behave import ANALYSER
from tests.support import feature, make_test

HOOKS = """\
from behave import fixture, use_fixture
from selenium import webdriver

def before_all(context):
    context.driver = webdriver.Chrome()
"""
STEPS = """\
import functools, re, time
from contextlib import contextmanager
from dataclasses import dataclass, field
from behave import given, when, then, step
from selenium.common.exceptions import NoSuchElementException, TimeoutException
from selenium.webdriver.common.by import By
from selenium.webdriver.support import expected_conditions as EC
from selenium.webdriver.support.ui import WebDriverWait

def el(context, name):
    return context.driver.find_element(By.ID, name)

def price(context):
    return el(context, "price").text

def rows(context):
    return context.driver.find_elements(By.CSS_SELECTOR, "#price li")

@when("I order a pie")
def order(context):
    el(context, "order").click()
"""
PRICE = 'Then the price is "7"'


def findings(body, *, beside="", hooks="", steps=PRICE, pattern='the price is "{wanted}"', files=None):
    """`body` is the code of the step with this pattern, and `beside` more code in its module."""
    definition = f"@step({pattern!r})\ndef _(context, wanted=None):\n{indent(dedent(body).strip(), '    ')}\n"
    test = make_test(
        feature(f"When I order a pie\n{dedent(steps).strip()}"),
        "\n".join([STEPS, dedent(beside), definition]),
        files={"features/environment.py": HOOKS + dedent(hooks), **(files or {})},
        requirement="An order of a pie shows its price.",
    )
    static = ANALYSER.verify(test)
    found = list(static.findings)
    for agent in (Agent.ORACLE_CRITIC, Agent.STEP_CODE):
        found += judge_by_rules(briefs.test_brief(agent, test, static.facts, ())).findings
    return found


def faults(body, **more):
    return {finding.criterion for finding in findings(body, **more) if finding.status.adverse}


def verdict(body, **more):
    """Returns `sound`, `unknown`, `blind` for a FAIL, or else the names of the warnings."""
    found = findings(body, **more)
    statuses = {finding.status for finding in found}
    if "FAIL" in statuses:
        return "blind"
    if "WARNING" in statuses:
        return " ".join(sorted({finding.criterion for finding in found if finding.status.adverse}))
    return "unknown" if "UNKNOWN" in statuses else "sound"
