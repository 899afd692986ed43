"""Analyses the tests of Playwright Test, in TypeScript and JavaScript."""

from scoring.analysis.analysis import Analysis
from scoring.analysis.function_steps import analysis_of, steps_of
from scoring.analysis.narrowing import lines_of
from scoring.analysis.rules import warning
from scoring.analysis.steps.gherkin import Scenario
from scoring.analysis.steps.modules import line_evidence
from scoring.analysis.verifier import StepReader, verify_steps
from scoring.model.inventory import Test
from scoring.model.reviews import Severity, Status
from scoring.model.static_facts import StaticResult
from scoring.runners.base import Analyser
from scoring.runners.playwright.interpreter import TestInterpreter
from scoring.runners.playwright.outline import outline_of

SEPARATOR = " \u203a "
"""As in Playwright's own output, this stands between a test's file and each of its titles."""
POSITION = "position"
"""Under this name, a test's details say which of its file's tests it is."""


class PlaywrightAnalyser(Analyser):
    def verify(self, test: Test) -> StaticResult:
        result = verify_steps(test, StepReader(_heading_of, _analyse, shares_files=True))
        if result.own_lines is None:
            return result
        line = outline_of(test.project.files).tests[test.details[POSITION]].skipped_at
        return _as_skipped(result, test, line) if line else result

    def code_files(self, test: Test) -> list[str]:
        return list(test.project.files)


def _as_skipped(result: StaticResult, test: Test, line: int) -> StaticResult:
    """The line becomes one of the test's own, so that skipping its group counts as an edit."""
    assert result.own_lines
    lines = lines_of(test.project.files[test.file])
    finding = warning(
        Severity.MAJOR,
        "always_skipped",
        "It is skipped or expected to fail, so it guards nothing.",
        "Mend it and turn it on again, or delete it.",
        line_evidence(test.file, lines, line),
    )
    of_its_file = dict(sorted((result.own_lines[test.file] | {line: lines[line - 1]}).items()))
    adverse = [other for other in result.findings if other.status is not Status.PASS]
    return result.changed(findings=[*adverse, finding], own_lines=result.own_lines | {test.file: of_its_file})


def _heading_of(test: Test) -> Scenario:
    return Scenario((test.node or "").partition(SEPARATOR)[2] or test.file, ())


def _analyse(test: Test, heading: Scenario | None) -> Analysis:
    assert heading
    outline = outline_of(test.project.files)
    written = outline.tests[test.details[POSITION]]
    interpreter = TestInterpreter(outline, written)
    steps = steps_of(interpreter.follow_function(written.function), outline.script, heading.title)
    return analysis_of(steps, heading.title, test.file, outline.scripts, interpreter.collected)


ANALYSER = PlaywrightAnalyser()
