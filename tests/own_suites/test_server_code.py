"""A served project's own sources are measured and mutated: its server, its templates and its front end."""

import shutil
import socket

import pytest

from e2eval import evaluate
from e2eval.run.replay import replay
from tests.own_suites.conftest import HOOKS, STEPS
from tests.support import write_files

pytestmark = pytest.mark.usefixtures("no_trial_start")

FLASK = "python -m flask --app app run --port {port}"
SHOP = """
    from flask import Flask, render_template

    PRICE = 4
    app = Flask(__name__)

    @app.get("/")
    def order():
        return render_template("order.html", total=PRICE * 2, fee=1)

    @app.route("/order", methods=["DELETE"])
    def cancel():
        return {"refund": PRICE - 1}  # e2eval: ignore
"""
PAGE = '<p id="sum">{{ total + fee }}</p><button id="pay">Pay</button>'
STRONG = 'Feature: Sum\n  Scenario: Strong\n    Given the page\n    Then "sum" shows "9"\n'
BLIND = '  Scenario: Blind\n    Given the page\n    When I click "pay"\n    Then all is well\n'
FILES = {"app.py": SHOP, "templates/order.html": PAGE, "features/sum.feature": STRONG}
ARITHMETIC = {"mutation": True, "mutation_operators": ["arithmetic"]}


def notes(report):
    return [warning for warning in report.runtime_warnings if warning.startswith("shop: ")]


def fates(report):
    return {(mutant.file, mutant.original): mutant.status for mutant in report.mutation_results["shop"]}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    usual = {"features/environment.py": HOOKS, "features/steps/usual.py": STEPS}
    folder = write_files(
        tmp_path_factory.mktemp("whole") / "shop", usual | FILES | {"features/sum.feature": STRONG + BLIND}
    )
    return folder, evaluate(folder, output=folder / "out", offline=True, app_command=FLASK, judge="none", workers=1)


def test_by_default_the_servers_code_and_templates_are_mutated_in_place_of_its_responses(whole):
    folder, report = whole
    strong, blind = report.tests
    mutants = report.mutation_results["shop"]
    assert {(mutant.target, mutant.operator) for mutant in mutants} == {
        *(("python", "numeric_literal"), ("python", "arithmetic")),
        *(("jinja", "template_value"), ("jinja", "arithmetic")),
    }
    for mutant in mutants:
        assert (folder / mutant.file).read_text()[mutant.start : mutant.end] == mutant.original
        assert mutant.killed_by_record_keys == (strong.record_key,)
        assert mutant.survived_record_keys == (blind.record_key,)
    assert report.mutation_scopes["shop"].sources == ("app.py", "templates/order.html")
    assert notes(report) == []


def test_a_route_that_no_test_reaches_is_named_and_has_no_coverage(whole):
    folder, report = whole
    [fix] = [fix for fix in report.fixes if fix.rule == "untested_route"]
    assert fix.example.problem == "No test reaches the route `DELETE /order`."
    assert (folder / "app.py").read_text().splitlines()[fix.example.place.line_start - 1] == "def cancel():"
    lcov = (folder / "out/lcov.info").read_text()
    assert "FNDA:0,cancel" in lcov
    assert "FNDA:2,order" in lcov
    assert "templates/order.html" in lcov


def test_a_selection_of_tests_says_nothing_of_what_the_suite_never_reaches(whole, tmp_path):
    folder, _ = whole
    output = shutil.copytree(folder / "out", tmp_path / "out")
    settings = {"app_command": FLASK, "judge": "none", "tests": ["blind"], "resume": True}
    report = evaluate(folder, output=output, offline=True, **settings)
    assert [test.test_id for test in report.tests] == ["blind"]
    assert "untested_route" not in {fix.rule for fix in report.fixes}


def test_a_server_mutant_is_replayed(whole):
    folder, report = whole
    mutant = report.mutation_results["shop"][0]
    assert replay(folder / "out", "strong", mutant.mutant_id, headless=True, offline=True).pair.verdict == "killed"


IN_A_THREAD = """
    import threading
    from selenium import webdriver
    from werkzeug.serving import make_server
    from app import app

    def before_all(context):
        threading.Thread(target=make_server("127.0.0.1", 8123, app).serve_forever, daemon=True).start()
        context.driver = webdriver.Chrome()
"""
AS_A_SUBPROCESS = """
    import socket, subprocess, sys, time
    from selenium import webdriver

    def before_all(context):
        subprocess.Popen([sys.executable, "-m", "flask", "--app", "app", "run", "--port", "8123", "--reload"], env={})
        while socket.socket().connect_ex(("127.0.0.1", 8123)):
            time.sleep(0.05)
        context.driver = webdriver.Chrome()
"""
ASGI = """
    from starlette.applications import Starlette
    from starlette.routing import Route
    from starlette.templating import Jinja2Templates

    PRICE = 4
    templates = Jinja2Templates("templates")

    async def order(request):
        return templates.TemplateResponse(request, "order.html", {"total": PRICE * 2, "fee": 1})

    app = Starlette(routes=[Route("/", order)])
"""
BY_THE_SUITE = {"app_command": None, "behave_command": "behave"}


@pytest.mark.parametrize(
    ("files", "settings"),
    [
        ({"features/environment.py": IN_A_THREAD}, BY_THE_SUITE),
        ({"features/environment.py": AS_A_SUBPROCESS}, BY_THE_SUITE),
        ({"app.py": ASGI}, {"app_command": "python -m uvicorn app:app --port {port}"}),
        ({}, {"app_command": "python -m gunicorn --workers 2 --threads 2 --bind 127.0.0.1:{port} app:app"}),
    ],
    ids=["thread", "subprocess with a reloader", "asgi", "gunicorn"],
)
def test_however_the_server_is_started_its_mutants_are_switched_on(scored, files, settings):
    report, _ = scored(FILES | files, **ARITHMETIC | settings)
    assert fates(report) == {("app.py", "*"): "killed", ("templates/order.html", "+"): "killed"}


NODE = {
    "package.json": '{"scripts": {"build": "node build.cjs"}}',
    "build.cjs": """
        const fs = require("fs");
        const code = fs.readFileSync("src/sum.ts", "utf8").replaceAll(": number", "");
        if (code.includes(process.env.REFUSED)) throw new Error("a strict compiler");
        fs.writeFileSync("dist/sum.js", code);
    """,
    "server.mjs": """
        import { createServer } from "node:http";
        import { readFileSync } from "node:fs";
        createServer((req, res) => {
          if (req.url === "/sum.js") return res.end(readFileSync("dist/sum.js"));
          res.setHeader("content-type", "text/html");
          res.end(`<p id="sum">${4 * 2}</p><script src="sum.js"></script>`);
        }).listen(process.env.PORT);
    """,
    "src/sum.ts": "function add(fee: number) {\n  sum.textContent = Number(sum.textContent) + fee;\n}\nadd(1);\n",
    "dist/sum.js": "function add(fee) { sum.textContent = Number(sum.textContent) + fee; } add(1);",
    "features/sum.feature": STRONG,
}
NODE_SERVER = "PORT={port} node server.mjs"


def test_a_node_server_and_a_front_end_that_is_built_are_mutated_in_their_sources(scored):
    report, _ = scored(NODE, app_command=NODE_SERVER, coverage=True, **ARITHMETIC)
    assert fates(report) == {("server.mjs", "*"): "killed", ("src/sum.ts", "+"): "killed"}
    assert [file.file_path for file in report.projects[0].coverage.files] == ["server.mjs", "src/sum.ts"]


@pytest.mark.parametrize("refused", ["ran(", "on("], ids=["counters", "switches"])
def test_where_instrumenting_breaks_the_build_the_built_script_is_mutated_instead(scored, refused):
    report, _ = scored(NODE, app_command=NODE_SERVER, env=[f"REFUSED=?.{refused}"], **ARITHMETIC)
    assert fates(report) == {("dist/sum.js", "+"): "killed"}
    [warning] = notes(report)
    assert "Instrumenting its JavaScript and TypeScript broke the run" in warning
    assert "a strict compiler" in warning


def test_where_instrumenting_breaks_a_test_only_that_part_is_left_out(scored):
    checks_its_page = SHOP + '\n    assert "e2eval" + "_" not in open("templates/order.html").read()\n'
    report, _ = scored(FILES | {"app.py": checks_its_page}, app_command=FLASK, **ARITHMETIC)
    assert fates(report) == {("app.py", "*"): "killed"}
    [warning] = notes(report)
    assert "Instrumenting its templates broke the run" in warning


TELLS_A_DATABASE = """
    import socket
    from flask import Flask

    app = Flask(__name__)

    @app.get("/")
    def order():
        if {condition}:
            socket.create_connection(("127.0.0.1", {port})).close()
        return '<p id="sum">9</p>'
"""


@pytest.fixture
def database():
    with socket.create_server(("127.0.0.1", 0), backlog=100) as listener:
        listener.setblocking(False)
        yield listener


def test_a_server_that_reaches_outside_is_mutated_only_once_that_is_allowed_by_name(scored, database):
    port = database.getsockname()[1]
    files = {"app.py": TELLS_A_DATABASE.format(condition="app.name", port=port), "features/sum.feature": STRONG}
    settings = {"app_command": FLASK, "allow_ports": [port], "mutation": True, "mutation_operators": ["condition"]}
    report, _ = scored(files, **settings)
    assert report.mutation_results["shop"] == []
    assert any(f"add --mutants-may-reach localhost:{port}." in warning for warning in report.runtime_warnings)
    report, _ = scored(files, mutants_may_reach=[f"localhost:{port}"], resume=True, **settings)
    assert fates(report) == {("app.py", "app.name"): "survived"}


def test_a_mutant_cannot_turn_its_server_to_a_database_outside(scored, database):
    code = TELLS_A_DATABASE.format(condition="app.debug", port=database.getsockname()[1])
    settings = {"app_command": FLASK, "confine": "off", "mutation": True, "mutation_operators": ["condition"]}
    report, _ = scored({"app.py": code, "features/sum.feature": STRONG}, **settings)
    [turned] = [mutant for mutant in report.mutation_results["shop"] if mutant.replacement == "True"]
    assert turned.status == "invalid"
    assert "which it may not" in turned.error_summary
    with pytest.raises(BlockingIOError):
        database.accept()


def test_a_server_in_another_language_keeps_its_response_mutants_and_gets_one_line(scored):
    files = {"site/index.html": '<p id="sum">9</p>', "server/main.go": "package main", "features/sum.feature": STRONG}
    report, _ = scored(files, mutation=True)
    assert {mutant.operator for mutant in report.mutation_results["shop"]} == {"response_number", "response_element"}
    [warning] = notes(report)
    assert "A server's code in .go files cannot be mutated" in warning
