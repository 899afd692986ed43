"""The Static Verifier's entry: a test in, facts and robustness findings out."""

from scoring.flow.facts import Flaw
from scoring.inventory import Test
from scoring.reviews import Field, Finding, Severity, Status
from scoring.static.analysis import Analysis
from scoring.static.definitions import find_definitions
from scoring.static.facts import StaticFacts, StaticResult, WrittenStep
from scoring.static.gherkin import NoScenarioError, read_scenario
from scoring.static.modules import UnloadableError, line_evidence, parse_module
from scoring.static.rules import RULES, failure

LOADING_CRITERIA = ("step_code_not_parseable", "missing_step", "ambiguous_definition")


def verify(test: Test) -> StaticResult:
    try:
        return _verify(test)
    except RecursionError:
        reasoning = "The step code is nested too deeply to be analysed."
        unknown = Finding(criterion="too_deep", status=Status.UNKNOWN, severity=Severity.INFO, reasoning=reasoning)
        return StaticResult(facts=StaticFacts(python_parseable=True, scenario_present=True), findings=(unknown,))


def _verify(test: Test) -> StaticResult:
    files = test.behave_project.files
    findings, scenario, syntax_error = [], None, None
    try:
        scenario = read_scenario(test)
    except NoScenarioError as error:
        lines = files[test.feature_file].split("\n")
        evidence = line_evidence(test.feature_file, lines, error.line, Field.GHERKIN)
        findings.append(failure("no_scenario", str(error), "Write one Feature with a Scenario in it.", evidence))
    try:
        modules = [parse_module(path, files[path]) for path in sorted(files) if path.endswith(".py")]
        definitions = find_definitions(modules)
    except UnloadableError as error:
        syntax_error = str(error)
        reasoning = f"Behave cannot load the step code. {error}."
        findings.append(failure("step_code_not_parseable", reasoning, "Correct this line.", error.evidence))

    facts = StaticFacts(
        python_parseable=syntax_error is None,
        syntax_error=syntax_error,
        scenario_present=scenario is not None,
        scenario_title=scenario.title if scenario else None,
        scenario_type=scenario.label if scenario else None,
        gherkin_steps=tuple(map(str, scenario.steps)) if scenario else (),
        scenario_steps=tuple(WrittenStep(type=s.type, evidence=s.evidence) for s in scenario.steps) if scenario else (),
    )
    if scenario is None or syntax_error:
        return _result(facts, findings)
    analysis = Analysis(scenario, modules, definitions)
    findings = [finding for rule in RULES for finding in rule(analysis)]
    return _result(_with_code_facts(facts, analysis), findings or [_sound(analysis)])


def _result(facts: StaticFacts, findings: list[Finding]) -> StaticResult:
    failures = tuple(f for f in findings if f.status is Status.FAIL and f.criterion in LOADING_CRITERIA)
    return StaticResult(facts=facts.model_copy(update={"loading_failures": failures}), findings=tuple(findings))


def _with_code_facts(facts: StaticFacts, test: Analysis) -> StaticFacts:
    missing = () if test.definitions.open_ended else test.unbound
    return facts.model_copy(
        update={
            "decorators": tuple(map(str, test.definitions.known)),
            "missing_step_definitions": tuple(map(str, missing)),
            "duplicate_step_definitions": tuple(dict.fromkeys(str(later) for _, later in test.ambiguous)),
            "selectors": test.locators,
            "assertion_count": len(test.flow.assertions),
            "trivial_assertion_count": sum(check.flaw is Flaw.CONSTANT for check in test.flow.assertions),
            "data_flow": test.flow,
            "sleep_count": len(test.calls_to("time.sleep")),
            "webdriver_wait_count": len(test.calls_to("WebDriverWait")),
        }
    )


def _sound(test: Analysis) -> Finding:
    return Finding(
        criterion="sound_structure",
        status=Status.PASS,
        severity=Severity.INFO,
        reasoning="Every step binds, a check can fail, and nothing sleeps for a fixed time.",
        evidence=tuple(dict.fromkeys(check.evidence for check in test.flow.checks)),
    )
