"""Follows the jobs that read an application, which all of its tests share."""

from functools import partial

from actors.jobs import MapCoverage, MirrorSource, ModelSource, PlanMutants
from actors.log.events import CoverageMapped, MutantsPlanned, SourceMirrored, SourceModelled
from actors.planning.first_runs import awaits_revision, first_runs_of
from actors.planning.lookup import AnswerLookup
from actors.planning.sources import follow_sources
from scoring.model.applications import Application, Mirror
from scoring.model.mutants import MutationPlan
from scoring.model.recording import Served
from scoring.model.survey import Survey
from scoring.scores.evidence import ProjectEvidence, SourceEvidence


def follow_project(lookup: AnswerLookup, project_id: str) -> ProjectEvidence:
    started = lookup.started
    project = lookup.application(project_id)
    application = project
    method = started.scope.coverage
    if project and project.is_served:
        application = _mirror_of(lookup, project)
    if project is None or application is None:
        return ProjectEvidence()
    known = ProjectEvidence(application=application)
    modelled = lookup.ask(ModelSource(lookup.keys.source(application), started.start, application), SourceModelled)
    if modelled:
        known.source = modelled.result
        known.files = modelled.files
    if method:
        key = lookup.keys.coverage_map(application, method)
        mapped = lookup.ask(MapCoverage(key, started.start, application, method), CoverageMapped)
        known.coverage_map = mapped.result if mapped else None
    plan_for = partial(_mutation_plan, lookup, project_id, application)
    if started.sources and isinstance(application, Mirror):
        _add_sources(known, follow_sources(lookup, project, application, plan_for))
    else:
        known.plan = plan_for(None)
    return known


def _add_sources(known: ProjectEvidence, sources: SourceEvidence) -> None:
    known.sources = sources
    known.plan = sources.plan
    if sources.survey is None:
        known.coverage_map = None
        return
    own_files = {path: content for path, content in known.files.items() if path not in sources.survey.replaced}
    if sources.plan:
        own_files |= {
            mutant.file: known.files[mutant.file] for mutant in sources.plan.mutants if mutant.file in known.files
        }
    known.files = own_files | sources.files
    if known.coverage_map:
        known.coverage_map = sources.survey.coverage_map(known.coverage_map)


def _mirror_of(lookup: AnswerLookup, application: Application) -> Mirror | None:
    """The mirror waits for the first runs of all tests. Waiting for one at a time keeps planning short."""
    started = lookup.started
    derived = lookup.state.derived
    if derived.mirror is None:
        responses: list[Served] = []
        for test in reversed(started.inventory.whole.tests):
            if test.has_no_rows and not awaits_revision(lookup):
                continue
            first_runs = first_runs_of(lookup, test)
            if first_runs is None:
                return None
            served_in_order = first_runs.in_order.served if first_runs.in_order else ()
            responses[:0] = [*first_runs.alone.served, *served_in_order]
        served = tuple(dict.fromkeys(responses))
        derived.mirror = lookup.keys.mirror(application, served), served
    key, served = derived.mirror
    mirrored = lookup.ask(MirrorSource(key, started.start, application, served), SourceMirrored)
    return mirrored.result if mirrored else None


def _mutation_plan(
    lookup: AnswerLookup, project_id: str, application: Application, survey: Survey | None
) -> MutationPlan | None:
    """One job plans for the whole run, since a cap on the total is shared among the projects."""
    started = lookup.started
    if started.mutation is None:
        return None
    mirrors = {project_id: application} if application.is_served else {}
    applications = mirrors or lookup.state.snapshots or started.inventory.applications
    project = lookup.application(project_id)
    folder = project.folder if project and survey else None
    key = lookup.keys.mutation_plans(mirrors, survey)
    planned = lookup.ask(
        PlanMutants(key, started.start, applications, started.mutation, survey, folder), MutantsPlanned
    )
    return planned.result.get(project_id) if planned else None
