"""Each format is what its readers expect, and users' text stays text in it."""

import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
from markdown_it import MarkdownIt

from e2eval import load_evaluation
from e2eval.reports.files import json_of
from tests.forking import run_forked
from tests.reports.conftest import HOSTILE

ELEMENTS_SCHEMA = "node_modules/mutation-testing-report-schema/dist/src/mutation-testing-report-schema.json"


def read_json(file):
    return json.loads(file.read_text(encoding="utf-8"))


def test_evaluation_json_fits_its_schema(base):
    jsonschema.validate(read_json(base / "evaluation.json"), read_json(base / "evaluation.schema.json"))


def test_the_mutation_report_fits_its_schema_and_points_at_the_mutated_text(base):
    report = read_json(base / "mutation-report.json")
    jsonschema.validate(report, read_json(Path(__file__).parents[2] / ELEMENTS_SCHEMA))
    file = report["files"]["shop/app.js"]
    lines, places = file["source"].split("\n"), [mutant["location"] for mutant in file["mutants"]]
    texts = [lines[at["start"]["line"] - 1][at["start"]["column"] - 1 : at["end"]["column"] - 1] for at in places]

    assert texts == [mutant.original for mutant in load_evaluation(base).mutation_results["shop"]]
    assert {mutant["status"] for mutant in file["mutants"]} == {"Killed", "NoCoverage"}


def test_junit_fails_the_blind_and_the_broken_test(base):
    root = ElementTree.parse(base / "junit.xml").getroot()
    cases = root.findall(".//testcase")
    assert [case.find("failure") is not None for case in cases] == [False, True, True]
    assert (root.get("tests"), root.get("failures"), "<img src=x" in cases[1].get("name")) == ("3", "2", True)


def test_sarif_puts_the_faults_of_a_record_in_the_file_that_holds_it(base):
    [run] = read_json(base / "results.sarif")["runs"]
    sleeps = [result for result in run["results"] if result["ruleId"] == "fixed_sleep"]
    uris = {result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for result in sleeps}
    assert (len(sleeps), uris) == (2, {(base.parent / ".base/shop/requirment_with_tests.json").as_uri()})
    assert all("features/steps/steps.py:" in result["message"]["text"] for result in sleeps)
    assert {result["ruleId"] for result in run["results"]} == {rule["id"] for rule in run["tool"]["driver"]["rules"]}


def test_lcov_counts_the_tests_that_ran_each_line(base):
    lines = (base / "lcov.info").read_text().splitlines()
    assert Path(lines[0].removeprefix("SF:")).is_file()
    assert {"DA:1,3", "DA:2,3", "DA:3,0", "FNF:2", "FNH:1", "end_of_record"} <= set(lines)


def test_no_cell_is_a_formula(base):
    tables = {file.stem: list(csv.DictReader(file.open(encoding="utf-8", newline=""))) for file in base.glob("*.csv")}
    cells = [cell for rows in tables.values() for row in rows for cell in row.values()]
    assert sorted(tables) == ["findings", "mutants", "requirements", "tests"]
    assert tables["tests"][1]["scenario_title"] == "'" + HOSTILE.replace("\x1b", " ")
    assert not [cell for cell in cells if cell.startswith(("=", "+", "-", "@"))]


def test_markdown_and_the_terminal_show_a_hostile_name_as_text(base, tmp_path):
    renamed = read_json(base / "baseline.json") | {"tests": []}
    (tmp_path / "empty.json").write_text(json.dumps(renamed))
    commands = [
        ("report", base),
        ("explain", base, "1::2"),
        ("compare", tmp_path / "empty.json", base, "--markdown", tmp_path / "c.md"),
    ]
    for arguments in commands:
        shown = run_forked("e2eval", *arguments).stdout
        assert "=1+1 <img" in shown and "\x1b" not in shown
    for file in (*base.rglob("*.md"), tmp_path / "c.md"):
        html = MarkdownIt().enable("table").render(file.read_text(encoding="utf-8"))
        assert "**bold**" in html and "<img" not in html and 'href="x"' not in html


def test_the_report_that_is_written_in_pieces_is_the_whole(base):
    assert (base / "evaluation.json").read_bytes() == json_of(load_evaluation(base))
