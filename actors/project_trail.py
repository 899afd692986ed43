"""The jobs that read an application, which all of its tests share."""

from actors.asking import Asker
from actors.events import CoverageMapped, MutantsPlanned, SourceMirrored, SourceModelled
from actors.jobs import MapCoverage, MirrorSource, ModelSource, PlanMutants
from actors.trials import awaits_revision, opening_of
from scoring.evidence import ProjectEvidence
from scoring.inventory import Application, Mirror
from scoring.mutation.mutants import MutationPlan
from scoring.recording import Served


def follow_project(asker: Asker, project_id: str) -> ProjectEvidence:
    started = asker.started
    application, method = asker.application(project_id), started.scope.coverage
    application = _mirror_of(asker, application) if application and application.is_served else application
    if application is None:
        return ProjectEvidence()
    modelled = asker.ask(ModelSource(asker.keys.source(application), started.start, application), SourceModelled)
    mapped = None
    if method:
        key = asker.keys.coverage_map(application, method)
        mapped = asker.ask(MapCoverage(key, started.start, application, method), CoverageMapped)
    return ProjectEvidence(
        application=application,
        source=modelled.result if modelled else None,
        files=modelled.files if modelled else {},
        plan=_mutation_plans(asker, {project_id: application} if application.is_served else {}).get(project_id),
        coverage_map=mapped.result if mapped else None,
    )


def _mirror_of(asker: Asker, application: Application) -> Mirror | None:
    """It waits for the first runs of all tests. Waiting for one at a time keeps planning short."""
    started, derived = asker.started, asker.state.derived
    if derived.mirror is None:
        responses: list[Served] = []
        for test in reversed(started.inventory.tests):
            if test.has_no_rows and not awaits_revision(asker):
                continue
            if (opening := opening_of(asker, test)) is None:
                return None
            responses[:0] = [*opening.alone.served, *(opening.in_order.served if opening.in_order else ())]
        served = tuple(dict.fromkeys(responses))
        derived.mirror = asker.keys.mirror(application, served), served
    key, served = derived.mirror
    mirrored = asker.ask(MirrorSource(key, started.start, application, served), SourceMirrored)
    return mirrored.result if mirrored else None


def _mutation_plans(asker: Asker, mirrors: dict[str, Application]) -> dict[str, MutationPlan]:
    """One job for the whole run, since a cap on the total is shared among the projects."""
    started = asker.started
    if started.mutation is None:
        return {}
    applications = mirrors or asker.state.snapshots or started.inventory.applications
    job = PlanMutants(asker.keys.mutation_plans(mirrors), started.start, applications, started.mutation)
    return planned.result if (planned := asker.ask(job, MutantsPlanned)) else {}
