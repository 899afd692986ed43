"""Follows the jobs that read an application, which all of its tests share."""

from actors.jobs import MapCoverage, MirrorSource, ModelSource, PlanMutants
from actors.log.events import CoverageMapped, MutantsPlanned, SourceMirrored, SourceModelled
from actors.planning.first_runs import awaits_revision, first_runs_of
from actors.planning.lookup import AnswerLookup
from scoring.model.applications import Application, Mirror
from scoring.model.mutants import MutationPlan
from scoring.model.recording import Served
from scoring.scores.evidence import ProjectEvidence


def follow_project(lookup: AnswerLookup, project_id: str) -> ProjectEvidence:
    started = lookup.started
    application = lookup.application(project_id)
    method = started.scope.coverage
    if application and application.is_served:
        application = _mirror_of(lookup, application)
    if application is None:
        return ProjectEvidence()
    modelled = lookup.ask(ModelSource(lookup.keys.source(application), started.start, application), SourceModelled)
    mapped = None
    if method:
        key = lookup.keys.coverage_map(application, method)
        mapped = lookup.ask(MapCoverage(key, started.start, application, method), CoverageMapped)
    mirrors = {project_id: application} if application.is_served else {}
    return ProjectEvidence(
        application=application,
        source=modelled.result if modelled else None,
        files=modelled.files if modelled else {},
        plan=_mutation_plans(lookup, mirrors).get(project_id),
        coverage_map=mapped.result if mapped else None,
    )


def _mirror_of(lookup: AnswerLookup, application: Application) -> Mirror | None:
    """The mirror waits for the first runs of all tests. Waiting for one at a time keeps planning short."""
    started = lookup.started
    derived = lookup.state.derived
    if derived.mirror is None:
        responses: list[Served] = []
        for test in reversed(started.inventory.tests):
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


def _mutation_plans(lookup: AnswerLookup, mirrors: dict[str, Application]) -> dict[str, MutationPlan]:
    """One job plans for the whole run, since a cap on the total is shared among the projects."""
    started = lookup.started
    if started.mutation is None:
        return {}
    applications = mirrors or lookup.state.snapshots or started.inventory.applications
    job = PlanMutants(lookup.keys.mutation_plans(mirrors), started.start, applications, started.mutation)
    planned = lookup.ask(job, MutantsPlanned)
    return planned.result if planned else {}
