"""Analyses the tests of Playwright Test, in TypeScript and JavaScript."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from scoring.analysis.analysis import Analysis
from scoring.analysis.flow.collected import Collected
from scoring.analysis.function_steps import TestSteps, analysis_of, steps_of
from scoring.analysis.narrowing import lines_of
from scoring.analysis.rules import warning
from scoring.analysis.steps.gherkin import Scenario
from scoring.analysis.steps.modules import UnloadableError, line_evidence
from scoring.analysis.verifier import StepReader, verify_steps
from scoring.model.inventory import Test
from scoring.model.reviews import Field, Severity, Status
from scoring.model.static_facts import StaticResult
from scoring.runners.base import Analyser
from scoring.runners.playwright import bdd
from scoring.runners.playwright.bdd import features
from scoring.runners.playwright.interpreter import TestInterpreter
from scoring.runners.playwright.order import PlaywrightOrder
from scoring.runners.playwright.outline import Outline, outline_of
from scoring.runners.playwright.titles import SEPARATOR

POSITION = "position"
"""Under this name, a test's details say which of its file's tests it is."""


class PlaywrightAnalyser(Analyser):
    def verify(self, test: Test) -> StaticResult:
        if test.has_gherkin:
            result = verify_steps(test, StepReader(features.scenario_of, bdd.analyse, shares_files=True))
        else:
            result = verify_steps(test, StepReader(_heading_of, _analyse, shares_files=True))
        if result.own_lines is None:
            return result
        line = _skipped_at(test)
        return _as_skipped(result, test, line) if line else result

    def analysis(self, test: Test) -> Analysis | None:
        if test.has_gherkin:
            return bdd.analyse(test, features.scenario_of(test))
        return _analyse(test, _heading_of(test))

    def code_files(self, test: Test) -> list[str]:
        return list(bdd.code_of(test) if test.has_gherkin else test.project.files)

    def details_for_a_run(self, test: Test) -> dict[str, Any]:
        """`sandbox/runners/playwright/steps.py` reads this. Code that we cannot parse is run without steps."""
        if POSITION in test.details:
            with suppress(UnloadableError, RecursionError):
                steps, _ = _follow(outline_of(test.project.files), test.details[POSITION])
                return {"function": steps.for_a_run(test.file)}
        return {}

    def order(self, tests: Sequence[Test]) -> PlaywrightOrder:
        return PlaywrightOrder(tests)


def _skipped_at(test: Test) -> int | None:
    if test.has_gherkin:
        return features.skipped_at(test)
    position: int = test.details[POSITION]
    return outline_of(test.project.files).tests[position].skipped_at


def _as_skipped(result: StaticResult, test: Test, line: int) -> StaticResult:
    """The line becomes one of the test's own, so that skipping its group counts as an edit."""
    assert result.own_lines
    lines = lines_of(test.project.files[test.file])
    finding = warning(
        Severity.MAJOR,
        "always_skipped",
        "It is skipped or expected to fail, so it guards nothing.",
        "Mend it and turn it on again, or delete it.",
        line_evidence(test.file, lines, line, Field.GHERKIN if test.has_gherkin else Field.STEP_CODE),
    )
    of_its_file = dict(sorted((result.own_lines[test.file] | {line: lines[line - 1]}).items()))
    adverse = [other for other in result.findings if other.status is not Status.PASS]
    return result.changed(findings=[*adverse, finding], own_lines=result.own_lines | {test.file: of_its_file})


def _heading_of(test: Test) -> Scenario:
    return Scenario((test.node or "").partition(SEPARATOR)[2] or test.file, ())


def _analyse(test: Test, heading: Scenario | None) -> Analysis:
    assert heading
    outline = outline_of(test.project.files)
    steps, collected = _follow(outline, test.details[POSITION])
    return analysis_of(steps, heading.title, test.file, outline.scripts, collected)


@lru_cache(maxsize=256)
def _follow(outline: Outline, position: int) -> tuple[TestSteps, Collected]:
    """All turns of a loop, and all of a test's runs, share this work."""
    written = outline.tests[position]
    interpreter = TestInterpreter(outline, written)
    steps = steps_of(interpreter.follow_function(written.function), outline.script, SEPARATOR.join(written.titles))
    return steps, interpreter.collected


ANALYSER = PlaywrightAnalyser()
