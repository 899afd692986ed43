"""Analyses Behave's scenarios and step code."""

from collections.abc import Sequence

from scoring.analysis.analysis import Analysis
from scoring.analysis.steps.gherkin import read_scenario
from scoring.analysis.verifier import StepReader, verify_steps
from scoring.model.inventory import Test
from scoring.model.static_facts import StaticResult
from scoring.runners.base import Analyser
from scoring.runners.behave.order import BehaveOrder
from scoring.runners.behave.steps import analyse


class BehaveAnalyser(Analyser):
    def verify(self, test: Test) -> StaticResult:
        return verify_steps(test, StepReader(read_scenario, analyse, shares_files=not test.is_record))

    def analysis(self, test: Test) -> Analysis | None:
        return analyse(test, read_scenario(test))

    def code_files(self, test: Test) -> list[str]:
        return [path for path in test.project.files if path.endswith(".py")]

    def order(self, tests: Sequence[Test]) -> BehaveOrder:
        return BehaveOrder(tests)


ANALYSER = BehaveAnalyser()
