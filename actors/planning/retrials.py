"""Follows a patched test through the runs of its proof. The application, its mutants and the way to run stay."""

from dataclasses import replace
from functools import partial

from actors.jobs import Trial
from actors.planning.browser_runs import BrowserRuns, plan_to_report
from actors.planning.first_runs import ask_baseline, ask_suite, first_trial
from actors.planning.lookup import AnswerLookup, PatchedLookup
from actors.planning.mutant_runs import MutantRuns
from actors.planning.projects import follow_project
from actors.planning.reviews import follow_reviews
from scoring.model.extra_work import Retrial
from scoring.model.inventory import Test
from scoring.model.pairs import MutantRun
from scoring.model.runs import Cause, Engine, Failure, Outcome
from scoring.scores.evidence import ProjectEvidence, TestEvidence
from scoring.strengthening.proof import PLAIN_PASSES

NOT_REACHED = Failure(cause=Cause.UNFINISHED, message="The suite's own run did not come to its end.")


def follow_retrial(lookup: AnswerLookup, retrial: Retrial) -> TestEvidence:
    patched = PatchedLookup(lookup)
    test = patched.started.inventory.by_key[retrial.record_key]
    project = follow_project(lookup, test.project_id)
    static = patched.static(test)
    earlier, earlier_trial = _before_the_patch(lookup, test)
    known = TestEvidence(test, static, project.source, is_served=not test.is_record, coverage=earlier.coverage)
    known.opinions = follow_reviews(patched, test, static)
    trial = _trial_of(patched, test, project, retrial, earlier_trial)
    baseline = ask_baseline(patched, replace(trial, sources=None))
    if baseline and patched.is_usable(baseline):
        known.baseline = baseline
    if known.baseline and known.baseline.passed and retrial.is_in_full and project.plan:
        plain = replace(trial, engine=Engine.PLAIN, sources=None)
        repeats = [ask_baseline(patched, plain, repeat) for repeat in range(1, PLAIN_PASSES + 1)]
        known.repeats = [run for run in repeats if run and patched.is_usable(run)]
        known.is_to_face_mutants = True
        ask_suite(patched)
        if retrial.mutant_ids == ():
            known.controls = earlier.controls
            known.pairs = {**_standing_pairs(earlier, retrial)}
        else:
            chosen = plan_to_report(lookup, test.project_id, project.plan)
            chosen = chosen.changed(mutants=[each for each in chosen.mutants if each.mutant_id not in earlier.not_run])
            trial = replace(trial, conversation=known.baseline.conversation)
            MutantRuns(patched, known, trial, project.plan, _standing_pairs(earlier, retrial)).follow(lambda _: chosen)
    known.pending = lookup.pending
    known.outages = lookup.outages
    return known


def failures_in_order(lookup: AnswerLookup) -> dict[str, Failure]:
    """Returns how each test fails in the patched suite's own run, if it has passed in that of the suite as it was."""
    patched = PatchedLookup(lookup)
    before = ask_suite(lookup)
    after = ask_suite(patched)
    if not (before and after):
        return {}
    passed = {lookup.order.record_keys.get(ran.place) for ran in before.scenarios if ran.outcome is Outcome.PASS}
    failures = {}
    for place, record_key in patched.order.record_keys.items():
        ran = after.by_place.get(place) if place else None
        if record_key not in passed or (ran and ran.outcome is Outcome.PASS):
            continue
        if ran and ran.failure:
            failures[record_key] = ran.failure
        else:
            failures[record_key] = after.run.failure or NOT_REACHED
    return failures


def _before_the_patch(lookup: AnswerLookup, patched: Test) -> tuple[TestEvidence, Trial | None]:
    """There is no trial for a test that is new, or that did not pass."""
    test = lookup.started.inventory.by_key.get(patched.record_key)
    if test is None:
        return TestEvidence(patched), None
    earlier = TestEvidence(test, lookup.static(test))
    runs = BrowserRuns(lookup, earlier)
    runs.follow()
    if earlier.baseline and earlier.baseline.passed:
        return earlier, runs.trial
    return earlier, None


def _trial_of(
    patched: PatchedLookup, test: Test, project: ProjectEvidence, retrial: Retrial, earlier: Trial | None
) -> Trial:
    application = patched.application(test.project_id)
    assert application, "only tests with an application are patched"
    fresh = first_trial(patched, test, application)
    if earlier is None:
        sources = project.sources.instrumented if project.sources else None
        return replace(fresh, mirror=project.application, sources=sources if sources and sources.files else None)
    after = tuple(place.changed(line=retrial.moved(place.file, place.line)) for place in earlier.after)
    return replace(earlier, test=test, application=application, place=fresh.place, after=after)


def _standing_pairs(earlier: TestEvidence, retrial: Retrial) -> dict[str, MutantRun]:
    if retrial.mutant_ids is None:
        return {}
    moved = partial(retrial.moved, earlier.test.file)
    pairs = (earlier.pairs or {}).items()
    return {key: pair.with_steps_moved(moved) for key, pair in pairs if pair and key not in retrial.mutant_ids}
