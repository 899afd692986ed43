"""Has a release write a small example of each stored format.

    python -m tests.stored.make PATH/TO/ITS/e2eval NAME

Logs hold the folders that they were made in, so it works in /stored, and moves the result to `tests/stored/NAME`.
The model's answers come from the tests' scripted server.
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
import urllib.request
from pathlib import Path

from tests.judges.conftest import CHECK, Model
from tests.support import case, write_files, write_project

PLACE = Path("/stored")
# They are large, and `e2eval report` writes them again.
LEFT_OUT = ("*.html", "evaluation.schema.json", "mutation-report.json", "*-shm", "*-wal", ".lock")

PAGE = "<button id=add>Add</button><p id=total>20</p><p id=note></p><script src=app.js></script>"
SCRIPT = """\
add.onclick = () => {
  total.textContent = Number(total.textContent) + 12;
  note.textContent = "Added " + (0 + 1) + " tea";
};
"""
REQUIREMENT = 'Adding a tea raises the total to 32, and the note says "Added 1 tea".'
ADD = "el('add').click()"
STRONG = case(when=ADD, then=f"{CHECK}\nassert el('note').text == 'Added 1 tea'", title="Strong")
WEAK_STEPS = """\
from behave import given, then, when
from selenium import webdriver
from selenium.webdriver.common.by import By

@given("the page")
def page(context):
    context.driver = webdriver.Chrome()
    context.driver.get("file://index.html")

@when("I act")
def act(context):
    context.driver.find_element(By.ID, "add").click()

@then("I check")
def check(context):
    assert context.driver.find_element(By.ID, "total").text
"""
WEAK = case(title="Weak")[0], WEAK_STEPS
BROKEN = case(when=ADD, then="el('invented-name')", title="Broken")

TILL = {
    "e2eval.toml": 'app_command = "python -m http.server {port} --bind 127.0.0.1 --directory site"\n',
    "site/index.html": PAGE,
    "site/app.js": SCRIPT,
    "features/till.feature": f"""\
        Feature: Till
          {REQUIREMENT}

          Scenario: One tea
            Given the page
            When I add a tea
            Then the total is "32"

          Scenario: Another tea
            When I add a tea
            Then the total is "44"
        """,
    "features/environment.py": """\
        from selenium import webdriver

        def before_all(context):
            context.driver = webdriver.Chrome()
        """,
    "features/steps/till.py": """\
        from behave import given, then, when

        @given("the page")
        def page(context):
            context.driver.get("http://127.0.0.1:8123/")

        @when("I add a tea")
        def add(context):
            context.driver.find_element("id", "add").click()

        @then('the total is "{total}"')
        def total(context, total):
            assert context.driver.find_element("id", "total").text == total
        """,
}
TASKS = {
    "test_cases/tea.yaml": """\
        setup_function: add_one
        steps:
        - action: Add another tea
          expectation: The total is "44"
          solution: page.click("#add")
          ground_truth: assert page.inner_text("#total") == "44"
        """,
    "setup.py": 'def add_one(page):\n    page.click("#add")\n',
    **{name: text for name, text in TILL.items() if not name.startswith("features/")},
}
RATE = "http://rates.invalid/today"
ANSWER = {"status": 200, "headers": [{"name": "Access-Control-Allow-Origin", "value": "*"}], "content": {"text": "7"}}


def write_inputs():
    application = {"index.html": PAGE, "app.js": SCRIPT}
    write_project(PLACE / "input/shop", {"1": [STRONG, WEAK, BROKEN]}, application, REQUIREMENT)
    write_project(PLACE / "input/weaker/shop", {"1": [WEAK]}, application, REQUIREMENT)
    write_files(PLACE / "input/generated/shop", application | {"app.js": SCRIPT.replace("12", "13")})
    write_files(PLACE / "input/till", TILL)
    write_files(PLACE / "input/tasks", TASKS)
    asks = case(then=f"assert js('fetch(\"{RATE}\").then((answer) => answer.text())') == '7'")
    write_project(PLACE / "input/rates", {"1": [asks]}, {"index.html": "<p>"})
    entry = {"request": {"method": "GET", "url": RATE}, "response": ANSWER}
    write_files(PLACE / "input", {"rates.har": json.dumps({"log": {"entries": [entry]}})})


def write_runs(program):
    def e2eval(words):
        subprocess.run([program, *words.split()], cwd=PLACE, check=True)

    few = "--offline --quiet --workers 2 --coverage-method cdp --mutation-operators arithmetic,numeric_literal"
    e2eval(f"run input/shop --output full {few}")
    e2eval("strengthen full --output strengthened --offline --quiet")
    e2eval("export full --output baseline.json")
    e2eval(f"run input/till --output served {few}")
    e2eval(f"run input/tasks --output tasks --setup input/tasks/setup.py {few}")
    e2eval(f"run input/shop --output unfinished {few} --mutation-budget 0")
    e2eval(f"run input/rates --output recorded {few} --no-mutation --har input/rates.har")
    e2eval("grade input/generated --e2edev-root input/shop --output grade --offline --quiet")
    e2eval("study all=input/shop weaker=input/weaker --output study --mode basic --offline --quiet")
    with Model() as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        e2eval(f"run input/shop --output judged --mode basic --quiet --live --no-llm-cache --base-url {model.url}")
        model.shutdown()


def write_labels(program):
    with subprocess.Popen([program, "serve", ".", "--port", "0"], cwd=PLACE, stdout=subprocess.PIPE) as dashboard:
        origin = re.search(r"http://[\d.:]+", dashboard.stdout.readline().decode())[0]
        for test, status in (("shop::1::1", "PASS"), ("shop::1::2", "FAIL")):
            label = {"source_record_key": test, "focus": "oracle_critic", "expected_status": status}
            request = urllib.request.Request(f"{origin}/labels", json.dumps(label).encode(), {"Origin": origin})
            urllib.request.urlopen(request).close()
        time.sleep(0.5)
        dashboard.send_signal(signal.SIGINT)


def write_interface(program):
    command = [Path(program).with_name("python"), Path(__file__).with_name("interface.py")]
    (PLACE / "interface.json").write_bytes(subprocess.check_output(command, cwd=PLACE))


def main(program, name):
    os.environ["E2EVAL_OFFLINE"] = "1"
    PLACE.mkdir()
    write_inputs()
    write_runs(program)
    write_labels(program)
    write_interface(program)
    target = Path(__file__).with_name(name)
    shutil.copytree(PLACE, target, ignore=shutil.ignore_patterns(*LEFT_OUT))
    shutil.copytree(PLACE / "input", target / "input", dirs_exist_ok=True)
    shutil.rmtree(PLACE)


if __name__ == "__main__":
    main(*sys.argv[1:])
