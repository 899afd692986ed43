"""The jobs that read an application, which all of its tests share."""

from actors.asking import Asker
from actors.events import CoverageMapped, MutantsPlanned, SourceMirrored, SourceModelled
from actors.jobs import MapCoverage, MirrorSource, ModelSource, PlanMutants
from actors.trials import opening_of
from scoring.evidence import ProjectEvidence
from scoring.inventory import Application, Mirror
from scoring.mutation.mutants import MutationPlan
from scoring.recording import Served
from scoring.values import digest

# Part of the job keys. Raise one when a change of ours can alter the answers of its jobs.
OPERATORS_VERSION = 3
SOURCE_VERSION = 2
COVERAGE_VERSION = 1


def follow_project(asker: Asker, project_id: str) -> ProjectEvidence:
    started = asker.started
    application, method = started.inventory.applications.get(project_id), started.scope.coverage
    application = _mirror_of(asker, application) if application and application.is_served else application
    if application is None:
        return ProjectEvidence()
    key = digest("source", SOURCE_VERSION, application.digest)
    modelled = asker.ask(ModelSource(key, started.start, application), SourceModelled)
    key = digest("coverage", COVERAGE_VERSION, application.digest, method)
    mapped = asker.ask(MapCoverage(key, started.start, application, method), CoverageMapped) if method else None
    return ProjectEvidence(
        application=application,
        source=modelled.result if modelled else None,
        files=modelled.files if modelled else {},
        plan=_mutation_plans(asker, {project_id: application} if application.is_served else None).get(project_id),
        coverage_map=mapped.result if mapped else None,
    )


def _mirror_of(asker: Asker, application: Application) -> Mirror | None:
    """It waits for the first runs of all tests. Waiting for one at a time keeps planning short."""
    started, surveys = asker.started, asker.state.surveys
    if started.start not in surveys:
        responses: list[Served] = []
        for test in reversed(started.inventory.tests):
            if (opening := opening_of(asker, test)) is None:
                return None
            responses[:0] = [*opening.alone.served, *(opening.in_order.served if opening.in_order else ())]
        served = tuple(dict.fromkeys(responses))
        surveys[started.start] = digest("mirror", application.digest, served), served
    key, served = surveys[started.start]
    mirrored = asker.ask(MirrorSource(key, started.start, application, served), SourceMirrored)
    return mirrored.result if mirrored else None


def _mutation_plans(asker: Asker, mirrors: dict[str, Application] | None) -> dict[str, MutationPlan]:
    """One job for the whole run, since a cap on the total is shared among the projects."""
    started = asker.started
    if started.mutation is None:
        return {}
    content = {p: mirror.digest for p, mirror in mirrors.items()} if mirrors else started.inventory.applications_digest
    key = digest("plan", OPERATORS_VERSION, content, started.mutation_digest)
    job = PlanMutants(key, started.start, mirrors or started.inventory.applications, started.mutation)
    return planned.result if (planned := asker.ask(job, MutantsPlanned)) else {}
