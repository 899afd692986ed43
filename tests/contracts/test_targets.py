"""What every target in the browser must do. A new one needs the sample below to hold something that it mutates."""

import re
from pathlib import Path

import pytest

from e2eval import evaluate
from sandbox.targets import BY_OPERATOR, IN_THE_BROWSER
from tests.forking import run_forked
from tests.own_suites.conftest import HOOKS, STATIC_SERVER, STEPS
from tests.support import write_files

EVERY_TARGET = pytest.mark.parametrize("target", IN_THE_BROWSER, ids=lambda target: type(target).__name__)
FILES = {
    "site/index.html": '<p id="sum"></p><p id="price">4</p><button id="add">+</button><script src="a.js"></script>',
    "site/a.js": "add.onclick = () => { sum.textContent = price.textContent * 2; };",
    "bugs/wrong_sum.js": """
        // BEGIN isConditionMet
        const isConditionMet = () => document.getElementById("sum")?.textContent === "8";
        // END isConditionMet
        // BEGIN onConditionMet
        const onConditionMet = () => { document.getElementById("sum").textContent = "7"; };
        // END onConditionMet
    """,
    "features/environment.py": HOOKS,
    "features/steps/steps.py": STEPS,
    "features/sum.feature": """
        Feature: Sum
          Scenario: Strong
            Given the page
            When I click "add"
            Then "sum" shows "8"
          Scenario: Blind
            Given the page
            When I click "add"
            Then all is well
    """,
}
# One of each target's operators.
OPERATORS = ["arithmetic", "response_number", "seeded_fault"]


def scored(folder, **settings):
    usual = {"app_command": STATIC_SERVER, "faults": folder / "bugs", "coverage": False, "judge": "none", "workers": 2}
    return evaluate(folder, output=folder / "out", offline=True, mutation_operators=OPERATORS, **usual | settings)


def mutants_of(target, report):
    return [mutant for mutant in report.mutation_results["shop"] if mutant.operator in target.operators]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return scored(write_files(tmp_path_factory.mktemp("first") / "shop", FILES))


@pytest.fixture(scope="module")
def after_an_edit(tmp_path_factory):
    moved = {name: "\n\n" + text for name, text in FILES.items()}
    return scored(write_files(tmp_path_factory.mktemp("second") / "shop", moved), tests=["blind"], mutation_budget=0)


def test_each_operator_has_one_target():
    assert len(BY_OPERATOR) == sum(len(target.operators) for target in IN_THE_BROWSER)


@EVERY_TARGET
def test_a_mutant_is_killed_by_the_strong_test_and_seen_to_survive_the_blind_one(target, report):
    [mutant] = mutants_of(target, report)
    strong, blind = report.tests
    assert mutant.killed_by_record_keys == (strong.record_key,)
    assert mutant.mutant_id in [survivor.mutant.mutant_id for survivor in blind.mutation.survivors]


@EVERY_TARGET
def test_a_mutant_names_a_line_of_its_file_and_keeps_its_id_when_that_moves(target, report, after_an_edit):
    [before], [after] = mutants_of(target, report), mutants_of(target, after_an_edit)
    assert before.original in FILES[before.file].splitlines()[before.line - 1]
    assert before.mutant_id == after.mutant_id


def test_a_dry_run_counts_mutants_but_nothing_that_is_done(report, tmp_path):
    folder = Path(report.config["input"])
    flags = ["--app-command", STATIC_SERVER, "--faults", folder / "bugs", "--no-coverage", "--judge", "none"]
    flags += ["--mutation-operators", ",".join(OPERATORS), "--workers", 2, "--dry-run", "--resume"]

    def runs(output):
        said = run_forked("e2eval", "run", folder, *flags, "--output", output).stdout
        return int(re.search(r"Browser: about (\d+) runs", said)[1])

    assert runs(folder / "out") == 0
    assert runs(tmp_path) > 2 * 32  # a served application is taken to have the usual number of mutants
