"""A user's own project: a folder with Behave's files and a small site."""

import pytest

from e2eval import evaluate
from tests.support import write_files

HOOKS = """
    from selenium import webdriver

    def before_all(context):
        context.driver = webdriver.Chrome()
"""
STEPS = """
    import os, time
    from behave import given, when, then
    from selenium.webdriver.common.by import By

    @given("the page")
    def page(context):
        context.driver.get("http://127.0.0.1:8123/")

    @when('I click "{name}"')
    def click(context, name):
        context.driver.find_element(By.ID, name).click()

    @then('"{name}" shows "{text}"')
    def shows(context, name, text):
        assert context.driver.find_element(By.ID, name).text == text

    @then("all is well")
    def all_is_well(context):
        pass
"""
STATIC_SERVER = "python -m http.server {port} --bind 127.0.0.1 --directory site"


@pytest.fixture
def project(tmp_path):
    def write(files):
        usual = {"features/environment.py": HOOKS, "features/steps/usual.py": STEPS}
        return write_files(tmp_path / "shop", usual | files)

    return write


@pytest.fixture
def scored(project, tmp_path):
    """Gives the report, and its tests by id. Only baselines, against the files in `site/`, unless asked."""

    def run(files, **settings):
        usual = {"app_command": STATIC_SERVER, "mutation": False, "coverage": False, "workers": 1, "judge": "none"}
        report = evaluate(project(files), output=tmp_path / "out", offline=True, **usual | settings)
        return report, {test.test_id: test for test in report.tests}

    return run


@pytest.fixture
def read(project, tmp_path):
    def run(files, **settings):
        report = evaluate(project(files), output=tmp_path / "out", mode="basic", **settings)
        return report, {f"{test.requirement_id}::{test.test_id}": test for test in report.tests}

    return run
