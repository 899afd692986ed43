"""The Static Verifier takes a test, and returns its facts and robustness findings."""

from collections.abc import Callable
from typing import NamedTuple

from scoring.analysis.analysis import Analysis
from scoring.analysis.narrowing import own_lines
from scoring.analysis.rules import RULES, failure
from scoring.analysis.steps.gherkin import NoScenarioError, Scenario
from scoring.analysis.steps.modules import UnloadableError, line_evidence
from scoring.model.data_flow import Flaw
from scoring.model.inventory import Test
from scoring.model.reviews import Field, Finding, Severity, Status
from scoring.model.static_facts import StaticFacts, StaticResult, WrittenStep

LOADING_CRITERIA = ("step_code_not_parseable", "missing_step", "ambiguous_definition")


class StepReader(NamedTuple):
    """Says how a runner finds a test's steps, and the Python behind them."""

    scenario: Callable[[Test], Scenario]
    """It may raise NoScenarioError."""
    analyse: Callable[[Test, Scenario | None], Analysis | None]
    """It may raise UnloadableError. Where only the code shows the steps, its scenario takes the other's place."""
    shares_files: bool
    """Other tests use the same files, so reviews and reports should get only this test's lines."""


def verify_steps(test: Test, reader: StepReader) -> StaticResult:
    try:
        return _verify(test, reader)
    except RecursionError:
        reasoning = "The step code is nested too deeply to be analysed."
        unknown = Finding(criterion="too_deep", status=Status.UNKNOWN, severity=Severity.INFO, reasoning=reasoning)
        return StaticResult(facts=StaticFacts(python_parseable=True, scenario_present=True), findings=(unknown,))


def _verify(test: Test, reader: StepReader) -> StaticResult:
    files = test.project.files
    findings = []
    scenario = None
    analysis = None
    syntax_error = None
    try:
        scenario = reader.scenario(test)
    except NoScenarioError as error:
        lines = files[test.file].split("\n")
        evidence = line_evidence(test.file, lines, error.line, Field.GHERKIN)
        findings.append(
            failure("no_scenario", str(error), "Correct the file, so that it has a Feature with a Scenario.", evidence)
        )
    try:
        analysis = reader.analyse(test, scenario)
    except UnloadableError as error:
        syntax_error = str(error)
        reasoning = f"The test's code cannot be loaded. {error}."
        cure = "Save the file as UTF-8." if "null bytes" in syntax_error else "Correct this line."
        findings.append(failure("step_code_not_parseable", reasoning, cure, error.evidence))

    facts = _basic_facts(analysis.scenario if analysis else scenario, syntax_error)
    if analysis:
        facts = _with_code_facts(facts, analysis)
        findings = [finding for rule in RULES for finding in rule(analysis)]
        if not findings:
            findings = [_sound_structure(analysis)]
    failures = tuple(f for f in findings if f.status is Status.FAIL and f.criterion in LOADING_CRITERIA)
    shares_files = reader.shares_files and not syntax_error
    return StaticResult(
        facts=facts.model_copy(update={"loading_failures": failures}),
        findings=tuple(findings),
        own_lines=own_lines(test, scenario, analysis) if scenario and shares_files else None,
    )


def _basic_facts(scenario: Scenario | None, syntax_error: str | None) -> StaticFacts:
    steps = scenario.steps if scenario else ()
    return StaticFacts(
        python_parseable=syntax_error is None,
        syntax_error=syntax_error,
        scenario_present=scenario is not None,
        scenario_title=scenario.title if scenario else None,
        scenario_type=scenario.label if scenario else None,
        gherkin_steps=tuple(map(str, steps)),
        scenario_steps=tuple(WrittenStep(type=step.type, evidence=step.evidence) for step in steps),
    )


def _with_code_facts(facts: StaticFacts, test: Analysis) -> StaticFacts:
    missing = () if test.definitions.open_ended else test.unbound
    return facts.model_copy(
        update={
            "decorators": tuple(map(str, test.definitions.of_functions(test.functions))),
            "missing_step_definitions": tuple(map(str, missing)),
            "duplicate_step_definitions": tuple(dict.fromkeys(str(later) for _, later in test.ambiguous)),
            "selectors": test.locators,
            "assertion_count": len(test.flow.assertions),
            "trivial_assertion_count": sum(check.flaw is Flaw.CONSTANT for check in test.flow.assertions),
            "data_flow": test.flow,
            "sleep_count": len(test.fixed_sleeps),
            "webdriver_wait_count": len(test.calls_to("WebDriverWait")),
        }
    )


def _sound_structure(test: Analysis) -> Finding:
    binds = "Every step binds, a" if test.flow.has_gherkin else "A"
    return Finding(
        criterion="sound_structure",
        status=Status.PASS,
        severity=Severity.INFO,
        reasoning=f"{binds} check can fail, and nothing sleeps for a fixed time.",
        evidence=tuple(dict.fromkeys(check.evidence for check in test.flow.checks)),
    )
