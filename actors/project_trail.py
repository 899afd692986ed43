"""The jobs that read an application, which all of its tests share."""

from actors.asking import Asker
from actors.events import CoverageMapped, MutantsPlanned, SourceModelled
from actors.jobs import MapCoverage, ModelSource, PlanMutants
from scoring.evidence import ProjectEvidence
from scoring.mutation.mutants import MutationPlan
from scoring.values import digest

# Part of the job keys. Raise one when a change of ours can alter the answers of its jobs.
OPERATORS_VERSION = 3
SOURCE_VERSION = 2
COVERAGE_VERSION = 1


def follow_project(asker: Asker, project_id: str) -> ProjectEvidence:
    started = asker.started
    application, method = started.inventory.applications.get(project_id), started.scope.coverage
    if application is None:
        return ProjectEvidence()
    key = digest("source", SOURCE_VERSION, application.digest)
    modelled = asker.ask(ModelSource(key, started.start, application), SourceModelled)
    key = digest("coverage", COVERAGE_VERSION, application.digest, method)
    mapped = asker.ask(MapCoverage(key, started.start, application, method), CoverageMapped) if method else None
    return ProjectEvidence(
        source=modelled.result if modelled else None,
        files=modelled.files if modelled else {},
        plan=_mutation_plans(asker).get(project_id),
        coverage_map=mapped.result if mapped else None,
    )


def _mutation_plans(asker: Asker) -> dict[str, MutationPlan]:
    """One job for the whole run, since a cap on the total is shared among the projects."""
    started = asker.started
    if started.mutation is None:
        return {}
    key = digest("plan", OPERATORS_VERSION, started.inventory.applications_digest, started.mutation)
    job = PlanMutants(key, started.start, started.inventory.applications, started.mutation)
    return planned.result if (planned := asker.ask(job, MutantsPlanned)) else {}
