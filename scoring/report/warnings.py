"""Warnings say what a reader must know before trusting a run's scores."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from scoring.model.applications import Application, ApplicationKind
from scoring.model.changes import Change
from scoring.model.mutants import MutationPlan
from scoring.model.naming import name_some
from scoring.model.pairs import FAULT_INTERFERES
from scoring.model.runs import Outcome
from scoring.model.survey import NOT_STARTED_BY_US, Survey
from scoring.model.waivers import Waiver
from scoring.report.fixes import Fix
from scoring.scores.evidence import SuiteEvidence, TestEvidence

NOTHING_TO_MUTATE = (
    "nothing was mutated, as the tests' browsers got nothing from this machine or from --app-url that the operators "
    "and patterns allow."
)
NO_ROWS = "The Outline's Examples have no rows, and no hook was seen to add any, so there is nothing to run."
ANSWERS_VARY = (
    "The server answers otherwise in each run, so a change that is laid to a surviving mutant may be chance. "
    "Give the server fixed data for its tests."
)
NO_TEST_RAN = "nothing was mutated, as no test could be run."
NO_USABLE_ANSWER = "The model gave no usable answer at all, so it has judged nothing. The next warnings say why."


def what_is_not_mutated(
    plan: MutationPlan,
    application: Application | None,
    survey: Survey | None,
    evidence: Sequence[TestEvidence],
    change: Change | None,
) -> Iterator[str]:
    if plan.is_served and not plan.mutants and not change:
        ran = any(known.baseline and known.baseline.outcome is not Outcome.ENV_ERROR for known in evidence)
        yield NOTHING_TO_MUTATE if ran else NO_TEST_RAN
    if not any(known.baseline and known.baseline.passed for known in evidence):
        if survey and survey.sources.policy.build_command:
            yield f"No test passes. If the project is not built yet, run `{survey.sources.policy.build_command}` first."
        return
    if application and application.kind is ApplicationKind.ALREADY_RUNNING:
        yield NOT_STARTED_BY_US
    if survey:
        yield from survey.notes


def runtime_warnings(evidence: Sequence[TestEvidence], suites: Sequence[SuiteEvidence]) -> list[str]:
    """A warning that many tests share stands once."""
    tests_of = defaultdict(list)
    for known in evidence:
        for warning in dict.fromkeys(_warnings(known)):
            tests_of[warning].append(known.test.record_key)
    for suite in suites:
        unanswered = [opinion.no_answer for opinion in suite.opinions if opinion.no_answer]
        for warning in dict.fromkeys([*suite.outages, *unanswered]):
            tests_of[warning].append(suite.suite.key)
    shared = [f"{name_some(record_keys)}: {warning}" for warning, record_keys in tests_of.items()]
    if _was_never_answered(evidence, suites):
        return [NO_USABLE_ANSWER, *shared]
    return shared


def _was_never_answered(evidence: Sequence[TestEvidence], suites: Sequence[SuiteEvidence]) -> bool:
    opinions = [opinion for known in evidence for runs in known.opinions.values() for opinion in runs]
    opinions += [opinion for suite in suites for opinion in suite.opinions]
    return bool(opinions) and all(opinion.no_answer for opinion in opinions)


def unused_waivers(waivers: Sequence[Waiver], fixes: Sequence[Fix]) -> Iterator[str]:
    for waiver in waivers:
        if not any(waiver.covers(fix.rule, key) for fix in fixes for key in fix.keys):
            named = f"The waiver of {waiver.finding!r} for {waiver.test!r}"
            yield f"{named} matches no finding. Correct or remove it, unless it is meant for `e2eval compare`."


def _warnings(known: TestEvidence) -> Iterator[str]:
    yield from _about_missing_runs(known)
    yield from _about_results(known)


def _about_missing_runs(known: TestEvidence) -> Iterator[str]:
    for run in known.attempts:
        if run.failure and run.outcome is Outcome.ENV_ERROR:
            yield run.failure.message
    yield from known.outages
    if known.baseline and known.baseline.skip_reason:
        yield f"It is skipped: {known.baseline.skip_reason}"
    if known.test.has_no_rows:
        yield NO_ROWS
    if known.suite_stopped:
        yield f"The suite's own run stopped before it ended, so it is known only alone. {known.suite_stopped}"


def _has_visible_survivors(known: TestEvidence) -> bool:
    return any(pair and pair.differences for pair in (known.pairs or {}).values())


def _about_results(known: TestEvidence) -> Iterator[str]:
    opinions = [opinion for runs in known.opinions.values() for opinion in runs]
    yield from (opinion.no_answer for opinion in opinions if opinion.no_answer)
    if any(opinion.quotes_invented for opinion in opinions):
        yield "The judge gave quotes that are not in the test. Findings with no other evidence are UNKNOWN."
    if known.overruled and known.races_its_server:
        failure = known.overruled.failure
        yield f"It fails if its commands are quicker than its server, so its runs await the answers. {failure}"
    elif known.overruled and known.baseline:
        failure = known.overruled.failure or known.baseline.failure
        outcomes = f"{known.overruled.outcome} on the fast engine, {known.baseline.outcome} on the plain one"
        cause = " It may act before its page is ready." if known.baseline.passed else ""
        yield f"The engines differ ({outcomes}), so it stays on the plain engine.{cause} {failure}"
    if known.baseline and known.baseline.own_browser:
        options = ", ".join(known.baseline.unusual_options) or "Its Chrome options"
        yield f"{options} can change a page, so each run starts a browser of its own, as on the plain engine."
    if any(control.answers_vary for control in known.controls) and _has_visible_survivors(known):
        yield ANSWERS_VARY
    if reason := known.why_mutants_do_not_count:
        yield f"{reason} No mutant counts for it."
    for pair in (known.pairs or {}).values():
        if pair and pair.delivery_failed:
            yield f"{FAULT_INTERFERES} {pair.run.failure}"
