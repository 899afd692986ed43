"""These rules decide between the test and the application, once the environment is ruled out."""

import re

from scoring.causes.attribution.base import REVIEWED, TIED, AttributionRules, Found, observed
from scoring.causes.attribution.case import Case
from scoring.causes.attribution.loading import cure_for
from scoring.causes.attribution.origins import Origin
from scoring.causes.grounding.review import grounding_review
from scoring.judging.rules.claims import Claim
from scoring.model.agents import reviewers_of
from scoring.model.data_flow import ActionKind
from scoring.model.experiments import Factor
from scoring.model.reviews import Evidence, Field, Status
from scoring.model.source import words_in

BROKEN_VALUE = re.compile(r"\b(NaN|Infinity|undefined|Invalid Date)\b|\[object \w+\]")

RULES = AttributionRules()


@RULES.add(Origin.INDETERMINATE, 0)
def experiments_pending(case: Case) -> Found | None:
    if case.awaits_experiments:
        return Found("Its experiments have not all run.", "Add --resume, and --experiments if they are off.")
    return None


@RULES.add(Origin.INDETERMINATE, 0)
def locale_not_tried(case: Case) -> Found | None:
    for experiment in case.experiments:
        scene = experiment.run.trace.scene
        language = experiment.value.partition("-")[0]
        if experiment.factor is Factor.LOCALE and scene and not scene.locale.startswith(language):
            reasoning = f"The locale may matter, but this browser cannot switch to {experiment.value}."
            return Found(reasoning, "Install its language packs (on Debian: chromium-l10n), and run afresh.")
    return None


@RULES.add(Origin.INDETERMINATE, 0)
def passes_at_times(case: Case) -> Found | None:
    if any(repeat.passed for repeat in case.repeats):
        return Found("The test also passed, with nothing changed.", "Replace fixed sleeps with waits.")
    return None


@RULES.add(Origin.INDETERMINATE, 0)
def something_did_not_load(case: Case) -> Found | None:
    for request in case.trace.lacking:
        reasoning = f"`{request.url}` did not load, but nothing ties that to the failed step."
        return Found(reasoning, cure_for(request), [observed(request.problem)])
    return None


@RULES.add(Origin.APPLICATION_DEFECT, TIED)
def application_threw(case: Case) -> Found | None:
    """A script of the test's can make a sound application throw, as by sending it half an event."""
    steps = case.facts.data_flow.steps
    scripted = {
        step.evidence.line_start for step in steps if any(action.kind is ActionKind.SCRIPT for action in step.actions)
    }
    for error in case.trace.errors:
        is_provoked = any(step.line in scripted for step in case.trace.steps[: (error.step or 0) + 1])
        if not is_provoked and case.source.words_behind(error.stack, ends_script=True) & case.names(case.last_lookups):
            reasoning = f"The application threw `{error.text}` in code that handles what the step looks at."
            evidence = [observed(error.text), Evidence.at(Field.APPLICATION, error.stack[0], None)]
            return Found(reasoning, f"Mend {error.stack[0]}.", evidence)
    return None


def _shown(case: Case) -> str | None:
    """Returns what the page gave the failed assertion."""
    if not case.last_commands or not case.failure.assertion:
        return None
    last = case.last_commands[-1]
    if last.name == "getElementText" or last.detail.startswith("getAttribute"):
        return last.value
    return None


@RULES.add(Origin.APPLICATION_DEFECT, TIED)
def application_shows_nonsense(case: Case) -> Found | None:
    shown = _shown(case) or ""
    broken = BROKEN_VALUE.search(shown)
    if broken and broken[0] not in "\n".join([case.test.requirement, *case.facts.gherkin_steps]):
        return Found(f"The page shows `{shown}`.", "Make the application handle this input.", [observed(shown)])
    return None


@RULES.add(Origin.CONTRACT_OR_DATASET_MISMATCH, TIED)
def required_text_absent(case: Case) -> Found | None:
    shown = _shown(case)
    if not case.step or not shown:
        return None
    known = set(case.source.script_words)
    earlier = " ".join(step.text for step in case.trace.steps[:-1])
    for text in Claim(case.step.text).expected_values:
        words = {word for word in words_in(text) if word.isalpha()}
        if text in case.test.requirement and text not in f"{earlier} {shown}" and len(words) > 1 and words - known:
            reasoning = (
                f"The requirement promises `{text}`, which no script of the application has. It shows `{shown}`."
            )
            evidence = [Evidence(field=Field.REQUIREMENT, quote=text), observed(shown)]
            return Found(reasoning, "Make the application and the requirement agree.", evidence)
    return None


@RULES.add(Origin.TEST_DEFECT, REVIEWED)
def review_failed(case: Case) -> Found | None:
    if case.run.error_type not in ("assertion_failure", "selector_not_found", "unknown"):
        return None
    for review in case.model_reviews:
        for finding in review.findings:
            if review.status is Status.FAIL and finding.status is Status.FAIL:
                reasoning = f"The model failed its {review.dimension}: {finding.reasoning}"
                return Found(reasoning, finding.suggested_fix or "Mend that finding first.", finding.evidence)
    return None


@RULES.add(Origin.APPLICATION_DEFECT, REVIEWED)
def reviews_passed(case: Case) -> Found | None:
    passed = [review for review in case.model_reviews if review.status is Status.PASS]
    is_grounded = grounding_review(case.test, case.selectors).status is Status.PASS
    is_telling = (case.failure.assertion and is_grounded) or (case.run.error_type == "unknown" and case.trace.errors)
    if len(passed) == len(reviewers_of(has_gherkin=case.test.has_gherkin)) and is_telling:
        reasoning = "The model passed the scenario, its code and its checks, and yet the application fails it."
        return Found(reasoning, "Compare the application with the requirement.", [observed(case.failure)])
    return None


@RULES.add(Origin.INDETERMINATE, 0)
def nothing_matches(case: Case) -> Found | None:
    """Words may come from data, so no source can show that a locator by role or text is invented."""
    lookup = case.missing_element
    if lookup is None or lookup.using != "playwright":
        return None
    return Found(
        f"Nothing on the page matches `{lookup.value}`. The locator is wrong, or the application does not show that.",
        "Compare the locator with the page at the failure, which the report has.",
        [observed(case.failure)],
    )


@RULES.add(Origin.INDETERMINATE, 0)
def no_decisive_evidence(case: Case) -> Found:
    tried = ", ".join(dict.fromkeys(experiment.factor for experiment in case.experiments))
    ruled_out = f" It also fails in these experiments: {tried}." if tried else ""
    return Found(
        f"Nothing shows whether the test or the application is at fault.{ruled_out}",
        "Compare what the step expects with the requirement, or let a model do so with --live.",
        [observed(case.failure)],
    )
