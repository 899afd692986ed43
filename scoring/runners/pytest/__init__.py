"""Analyses pytest's tests, and the scenarios of pytest-bdd."""

from collections.abc import Sequence
from typing import Any

from scoring.analysis.analysis import Analysis
from scoring.analysis.steps.gherkin import read_scenario
from scoring.analysis.verifier import StepReader, verify_steps
from scoring.model.inventory import Test
from scoring.model.static_facts import StaticResult
from scoring.runners.base import Analyser
from scoring.runners.pytest import functions, scenarios
from scoring.runners.pytest.order import PytestOrder


class PytestAnalyser(Analyser):
    def verify(self, test: Test) -> StaticResult:
        if test.has_gherkin:
            return verify_steps(test, StepReader(read_scenario, scenarios.analyse, shares_files=True))
        return verify_steps(test, StepReader(functions.heading_of, functions.analyse, shares_files=True))

    def analysis(self, test: Test) -> Analysis | None:
        if test.has_gherkin:
            return scenarios.analyse(test, read_scenario(test))
        return functions.analyse(test, functions.heading_of(test))

    def code_files(self, test: Test) -> list[str]:
        return [path for path in test.project.files if path.endswith(".py")]

    def details_for_a_run(self, test: Test) -> dict[str, Any]:
        return {} if test.has_gherkin else functions.steps_for_a_run(test)

    def order(self, tests: Sequence[Test]) -> PytestOrder:
        return PytestOrder(tests)


ANALYSER = PytestAnalyser()
