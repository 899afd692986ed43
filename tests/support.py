"""Builders that the tests share."""

import json
import os
import subprocess
import sys
from pathlib import Path
from textwrap import dedent, indent

from scoring.model.inventory import ProjectText, Test

IMPORTS = """\
import time
from behave import given, when, then, step
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait
"""


def feature(steps, title="One"):
    return f"Feature: F\n  Scenario: {title}\n" + indent(dedent(steps).strip(), "    ") + "\n"


def make_test(gherkin, code, *, files=None, line=None, key="shop::1::1", requirement=""):
    project_id, requirement_id, test_id = key.split("::")
    contents = {"features/test.feature": gherkin, "features/steps/steps.py": code, **(files or {})}
    return Test(
        runner="behave",
        project_id=project_id,
        requirement_id=requirement_id,
        test_id=test_id,
        requirement=requirement,
        project=ProjectText(files={name: dedent(text) for name, text in contents.items()}),
        file="features/test.feature",
        line=line,
    )


def case(*, when="pass", then="pass", title="One"):
    """Gherkin and code that open the page. The steps see the driver as `d`, and `el(id)` finds an element."""

    def definition(keyword, text, body):
        return f"\n@{keyword}({text!r})\ndef _(context):\n    global d\n{indent(dedent(body).strip(), '    ')}\n"

    code = (
        IMPORTS
        + "def el(name): return d.find_element(By.ID, name)\n"
        + "def js(script): return d.execute_script('return ' + script)\n"
        + definition("given", "the page", "d = webdriver.Chrome()\nd.get('file://index.html')")
        + definition("when", "I act", when)
        + definition("then", "I check", then)
    )
    return feature("Given the page\nWhen I act\nThen I check", title), code


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
    return folder


def write_project(folder, requirements, application=None, description="A requirement."):
    """In E2EDev's layout. `requirements` maps each id to a list of (Gherkin, code)."""
    suites = {
        name: {
            "requirement": {"description": description},
            "test_cases": [{"test_case": [gherkin], "step_code": code} for gherkin, code in cases],
        }
        for name, cases in requirements.items()
    }
    write_files(folder, {"requirment_with_tests.json": json.dumps({"finegrained_rewith_test": suites})})
    write_files(folder / "source_projcet", application or {})
    return folder


def command(name, *arguments):
    return [str(Path(sys.executable).with_name(name)), *map(str, arguments)]


def run_command(name, *arguments, cwd=None, env=None):
    environment = os.environ | {"E2EVAL_OFFLINE": "1", "COLUMNS": "150"} | (env or {})
    return subprocess.run(command(name, *arguments), capture_output=True, text=True, cwd=cwd, env=environment)
