"""Follows the jobs that instrument a served project's own sources, and falls back where that breaks a run.

Every passing test first runs on a copy that counts what runs. That survey says which files belong to the application.
Mutants are then drawn from those, and one control tries the copy with their switches.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

from actors.jobs import ReadSources, RunControl, RunCoverage, Trial
from actors.log.events import ControlRan, CoverageRan, SourcesRead
from actors.planning.first_runs import FirstRuns, first_runs_of
from actors.planning.lookup import AnswerLookup
from scoring.model.applications import Application, Mirror
from scoring.model.coverage import CoverageMethod, CoverageRun
from scoring.model.mutants import MutationPlan
from scoring.model.sources import ProjectSources
from scoring.model.survey import PYTHON, SCRIPTS, TEMPLATES, Survey, survey_of
from scoring.scores.evidence import SourceEvidence

# The likeliest to break a run comes first. Templates get their probes from the Python.
PARTS = ((SCRIPTS,), TEMPLATES, (PYTHON, *TEMPLATES))


def follow_sources(
    lookup: AnswerLookup,
    application: Application,
    mirror: Mirror,
    plan_for: Callable[[Survey], MutationPlan | None],
) -> SourceEvidence:
    started = lookup.started
    derived = lookup.state.derived
    if derived.sources:
        return derived.sources
    assert started.sources
    job = ReadSources(lookup.keys.sources(application, mirror), started.start, application, mirror, started.sources)
    read = lookup.ask(job, SourcesRead)
    if read is None:
        return SourceEvidence()
    problem = None
    for sources in _attempts(read.result):
        surveyed = _survey_runs(lookup, mirror, sources)
        if surveyed is None:
            return SourceEvidence(sources)
        runs = [run for _, run in surveyed]
        broken_by = next((run.broken_by for run in runs if run.broken_by), None)
        if broken_by is None:
            survey = survey_of(read.result, sources, runs, problem)
            plan = plan_for(survey)
            if started.mutation and plan is None:
                return SourceEvidence(sources)
            if plan and plan.has_source_mutants:
                widest, _ = max(surveyed, key=lambda found: sum(map(len, found[1].covered.values())))
                control = lookup.ask(
                    RunControl(lookup.keys.control(widest, plan, 0, 0), started.start, widest, plan, 0), ControlRan
                )
                if control is None:
                    return SourceEvidence(sources)
                broken_by = control.result.broken_by
            if broken_by is None:
                files = {path: read.files[path] for path in survey.measured}
                derived.sources = SourceEvidence(sources, survey, plan, files)
                return derived.sources
        problem = problem or broken_by
    raise AssertionError("the last attempt instruments nothing, so nothing can break")


def ask_survey_run(
    lookup: AnswerLookup, first_runs: FirstRuns, mirror: Application, sources: ProjectSources
) -> tuple[Trial, CoverageRun | None] | None:
    """Returns None for a test that does not pass. Its run is also the test's coverage run."""
    passed = first_runs.alone
    trial = replace(first_runs.trial, mirror=mirror, sources=sources)
    if first_runs.in_order and not passed.passed:
        passed = first_runs.in_order
        trial = replace(trial, after=first_runs.after)
    if not passed.passed or passed.unwatched or not sources.files:
        return None
    method = lookup.started.scope.coverage or CoverageMethod.CDP
    job = RunCoverage(lookup.keys.coverage(trial, method), lookup.started.start, mirror, method, trial, has_passed=True)
    ran = lookup.ask(job, CoverageRan)
    return replace(trial, conversation=passed.conversation), ran.result if ran else None


def _survey_runs(
    lookup: AnswerLookup, mirror: Application, sources: ProjectSources
) -> list[tuple[Trial, CoverageRun]] | None:
    """Returns None until all are in. Each test asks for its own, so waiting for one at a time is enough."""
    found = []
    for test in reversed(lookup.started.inventory.whole.tests):
        first_runs = None if test.has_no_rows else first_runs_of(lookup, test)
        asked = ask_survey_run(lookup, first_runs, mirror, sources) if first_runs else None
        if asked:
            trial, run = asked
            if run is None:
                return None
            found.append((trial, run))
    return found[::-1]


def _attempts(found: ProjectSources) -> Iterator[ProjectSources]:
    """Gives the sources with ever more parts left out, and at last with none."""
    tried = []
    for count in range(len(PARTS) + 1):
        for parts in combinations(PARTS, count):
            sources = found.without({target for part in parts for target in part})
            if sources.targets not in tried:
                tried.append(sources.targets)
                yield sources
