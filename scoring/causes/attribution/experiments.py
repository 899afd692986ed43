"""This module says which experiments a failure calls for, and what it means when one makes it go away."""

from collections.abc import Iterator, Sequence

from scoring.causes.attribution.base import PROVED, TIED, AttributionRule, AttributionRules, Found, observed
from scoring.causes.attribution.case import Case
from scoring.causes.attribution.origins import Origin
from scoring.model.experiments import Experiment, Factor, Stub, Variation
from scoring.model.runs import Outcome
from scoring.model.trace import TracedRun

# Year first, day first, a decimal comma, and month first.
LOCALES = ("zh-CN", "en-GB", "de-DE", "en-US")
VIEWPORTS = ("1920x1080", "800x600")
OTHER_SEEDS = ("1", "2", "3")
DAYS_AHEAD = ("1", "3")


def variations(case: Case, *, locale: str, stubs: Sequence[Stub], is_seeded: bool) -> Iterator[Variation]:
    """Yields those that the trace or the source gives a reason for, in the order of the rules."""
    wanted: dict[Factor, Sequence[str]] = {}
    if case.run.outcome is Outcome.TIMEOUT and case.failure.step is not None:
        wanted[Factor.TIMEOUT] = ["3"]
    if stubs:
        wanted[Factor.NO_STUBS] = [""]
    if case.source.uses("chance"):
        # On the plain engine a baseline has real chance, so the seed that all experiments share is one of its own.
        wanted[Factor.CHANCE] = OTHER_SEEDS if is_seeded else ("0", *OTHER_SEEDS)
    if _is_about_locale(case):
        wanted[Factor.LOCALE] = [other for other in LOCALES if other != locale]
    wanted[Factor.STUB] = _stubs_to_try(case, stubs)
    if case.is_about_looks:
        wanted[Factor.VIEWPORT] = VIEWPORTS
    if case.source.uses("clock"):
        wanted[Factor.DATE] = DAYS_AHEAD
    if case.run.outcome is Outcome.FAIL:
        wanted[Factor.PAUSE] = ["1"]
    yield from (Variation(factor=factor, value=value) for factor, values in wanted.items() for value in values)


def _stubs_to_try(case: Case, in_use: Sequence[Stub]) -> list[Stub]:
    called = {call.api for call in case.trace.calls}
    stubs = [stub for stub in Stub if stub not in in_use and (stub in called or case.source.uses(stub))]
    if Stub.NETWORK in stubs and not case.trace.failed_requests("Fetch", "XHR"):
        stubs.remove(Stub.NETWORK)
    return stubs


def is_progress(case: Case, variation: Variation, run: TracedRun) -> bool:
    got_further = len(run.trace.steps) > len(case.trace.steps)
    return run.passed or (got_further and variation.factor in (Factor.LOCALE, Factor.STUB))


def _is_about_locale(case: Case) -> bool:
    fields = {call.name for call in case.trace.calls if call.api == "field"}
    return bool(fields - {"number"}) or case.source.uses("locale")


def _rule(
    name: str, origin: Origin, factor: Factor, condition: str, advice: str, confidence: float = PROVED
) -> AttributionRule:
    """The two texts may hold `{}`, for the experiment's value."""

    def applies(case: Case) -> Found | None:
        best = _best_experiment(case, factor)
        if best is None or (origin is Origin.TEST_DEFECT and case.trace.lacking):
            return None
        progress = "passes" if best.run.passed else "gets past this step"
        return Found(
            f"The test {progress} {condition.format(best.value)}.",
            advice.format(best.value),
            [observed(f"Experiment with {factor} {best.value}: {best.run.failure or 'pass'}")],
        )

    return AttributionRule(name, origin, confidence, applies)


def _best_experiment(case: Case, factor: Factor) -> Experiment | None:
    tried = [experiment for experiment in case.experiments if experiment.factor is factor]
    helpful = [experiment for experiment in tried if is_progress(case, experiment, experiment.run)]
    return max(helpful, key=lambda experiment: experiment.run.passed, default=None)


RULES = AttributionRules(
    [
        _rule(
            "timeout_too_short",
            Origin.EVALUATOR_ISSUE,
            Factor.TIMEOUT,
            "when it gets {} times as long",
            "Raise --runner-timeout.",
        ),
        _rule(
            "broken_by_a_stub",
            Origin.EVALUATOR_ISSUE,
            Factor.NO_STUBS,
            "without e2eval's stubs",
            "Leave out --browser-stubs.",
        ),
        _rule(
            "depends_on_chance",
            Origin.INDETERMINATE,
            Factor.CHANCE,
            "with other random numbers",
            "Expect only what holds for every draw, or mend the application if the requirement promises this.",
            0,
        ),
        _rule(
            "needs_another_locale",
            Origin.ENVIRONMENT_ISSUE,
            Factor.LOCALE,
            "under the locale {}",
            "Run it with --locale {}.",
        ),
        _rule(
            "needs_a_browser_feature",
            Origin.ENVIRONMENT_ISSUE,
            Factor.STUB,
            "with a stub for {}, which this browser lacks or refuses",
            "Run it with --browser-stubs {}.",
        ),
        _rule(
            "needs_another_window",
            Origin.ENVIRONMENT_ISSUE,
            Factor.VIEWPORT,
            "in a window of {}",
            "Run it with --viewport {}.",
        ),
        _rule(
            "needs_another_date",
            Origin.ENVIRONMENT_ISSUE,
            Factor.DATE,
            "with the clock {} days ahead",
            "Check what it expects on today's date.",
            TIED,
        ),
        _rule(
            "does_not_wait",
            Origin.TEST_DEFECT,
            Factor.PAUSE,
            "with a pause of {} s before each step",
            "Wait for the state that the step needs.",
            TIED,
        ),
    ]
)
