"""The Static Verifier's entry: a test in, facts and robustness findings out."""

from scoring.flow.facts import Flaw
from scoring.inventory import Test
from scoring.reviews import Field, Finding, Severity, Status
from scoring.static.analysis import Analysis
from scoring.static.binding import bind, bind_as_older_behave
from scoring.static.definitions import Definitions, find_definitions
from scoring.static.facts import StaticFacts, StaticResult, WrittenStep
from scoring.static.gherkin import NoScenarioError, Scenario, read_scenario
from scoring.static.modules import UnloadableError, line_evidence, parse_module
from scoring.static.narrowing import own_files
from scoring.static.rules import RULES, failure
from scoring.static.tasks import task_code, task_scenario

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
    findings, scenario, analysis, syntax_error = [], None, None, None
    try:
        scenario = (
            task_scenario(test.task, test.feature_file, files[test.feature_file]) if test.task else read_scenario(test)
        )
    except NoScenarioError as error:
        lines = files[test.feature_file].split("\n")
        evidence = line_evidence(test.feature_file, lines, error.line, Field.GHERKIN)
        findings.append(failure("no_scenario", str(error), "Write one Feature with a Scenario in it.", evidence))
    try:
        analysis = analyse(test, scenario)
    except UnloadableError as error:
        syntax_error = str(error)
        reasoning = f"Behave cannot load the step code. {error}."
        cure = "Save the file as UTF-8." if "null bytes" in syntax_error else "Correct this line."
        findings.append(failure("step_code_not_parseable", reasoning, cure, error.evidence))

    facts = StaticFacts(
        python_parseable=syntax_error is None,
        syntax_error=syntax_error,
        scenario_present=scenario is not None,
        scenario_title=scenario.title if scenario else None,
        scenario_type=scenario.label if scenario else None,
        gherkin_steps=tuple(map(str, scenario.steps)) if scenario else (),
        scenario_steps=tuple(WrittenStep(type=s.type, evidence=s.evidence) for s in scenario.steps) if scenario else (),
    )
    if analysis:
        facts = _with_code_facts(facts, analysis)
        findings = [finding for rule in RULES for finding in rule(analysis)] or [_sound(analysis)]
    failures = tuple(f for f in findings if f.status is Status.FAIL and f.criterion in LOADING_CRITERIA)
    shares_files = test.behave_project.folder and not test.task and not syntax_error
    return StaticResult(
        facts=facts.model_copy(update={"loading_failures": failures}),
        findings=tuple(findings),
        own_files=own_files(test, scenario, analysis) if scenario and shares_files else None,
    )


def analyse(test: Test, scenario: Scenario | None) -> Analysis | None:
    """Raises UnloadableError, with a scenario or without."""
    files = test.behave_project.files
    if test.task and scenario:
        bound = task_code(test.task, scenario, test.feature_file, files[test.feature_file])
        return Analysis(
            scenario, [code.module for code in bound.values()][:1], Definitions((), open_ended=False), bound
        )
    is_a_record = test.behave_project.folder is None
    modules = tuple(
        parse_module(path, text, is_a_record=is_a_record) for path, text in files.items() if path.endswith(".py")
    )
    definitions = find_definitions(modules)
    if scenario is None:
        return None
    # A suite of the user's own may run on any Behave, so a step is missing only if none would bind it.
    unbound = [step for step in scenario.steps if test.behave_project.folder and not bind(step, definitions.known)]
    bound = {step: found for step in unbound if (found := bind_as_older_behave(step, definitions.known))}
    return Analysis(scenario, modules, definitions, bound)


def _with_code_facts(facts: StaticFacts, test: Analysis) -> StaticFacts:
    missing = () if test.definitions.open_ended else test.unbound
    return facts.model_copy(
        update={
            "decorators": tuple(str(found) for found in test.definitions.known if found.function in test.functions),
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


def _sound(test: Analysis) -> Finding:
    return Finding(
        criterion="sound_structure",
        status=Status.PASS,
        severity=Severity.INFO,
        reasoning="Every step binds, a check can fail, and nothing sleeps for a fixed time.",
        evidence=tuple(dict.fromkeys(check.evidence for check in test.flow.checks)),
    )
