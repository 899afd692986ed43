"""The Static Verifier's entry: a test in, facts and robustness findings out."""

from scoring.inventory import Test
from scoring.reviews import Field, Finding, Severity, Status
from scoring.static.analysis import Analysis
from scoring.static.checks import Flaw
from scoring.static.definitions import find_definitions
from scoring.static.facts import StaticFacts, StaticResult
from scoring.static.gherkin import NoScenarioError, read_scenario
from scoring.static.locators import find_locators
from scoring.static.modules import UnloadableError, line_evidence, parse_module
from scoring.static.rules import RULES, failure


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
    )
    if scenario is None or syntax_error:
        return StaticResult(facts=facts, findings=tuple(findings))
    analysis = Analysis(scenario, modules, definitions)
    findings = [finding for rule in RULES for finding in rule(analysis)]
    return StaticResult(facts=_with_code_facts(facts, analysis), findings=tuple(findings or [_sound(analysis)]))


def _with_code_facts(facts: StaticFacts, test: Analysis) -> StaticFacts:
    missing = () if test.definitions.open_ended else test.unbound
    return facts.model_copy(
        update={
            "decorators": tuple(map(str, test.definitions.known)),
            "missing_step_definitions": tuple(map(str, missing)),
            "duplicate_step_definitions": tuple(dict.fromkeys(str(later) for _, later in test.ambiguous)),
            "selectors": tuple(dict.fromkeys(find_locators(test.uses))),
            "assertion_count": sum(check.is_assertion for check in test.checks),
            "trivial_assertion_count": sum(check.flaw is Flaw.CONSTANT for check in test.checks),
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
        evidence=tuple(check.use.evidence for check in test.checks),
    )
