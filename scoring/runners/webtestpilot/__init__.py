"""Analyses WebTestPilot's tasks."""

from scoring.analysis.verifier import StepReader, verify_steps
from scoring.model.inventory import Test
from scoring.model.static_facts import StaticResult
from scoring.runners.base import Analyser
from scoring.runners.webtestpilot.code import analyse, task_scenario


class TaskAnalyser(Analyser):
    def verify(self, test: Test) -> StaticResult:
        return verify_steps(test, StepReader(task_scenario, analyse, shares_files=False))

    def code_files(self, test: Test) -> list[str]:
        return [test.file]

    def is_meant_for(self, test: Test, fault_file: str) -> bool:
        """A task meets only the bug that has its name."""
        return fault_file.endswith(f"/{test.requirement_id}.js")


ANALYSER = TaskAnalyser()
