"""Choosing which mutants to run."""

from collections import Counter
from collections.abc import Mapping
from itertools import islice

from sandbox.mutation.infection import shared_effect
from sandbox.mutation.operators import SEEDED_FAULT
from sandbox.mutation.responses import response_mutants
from sandbox.mutation.sites import Site, find_sites
from sandbox.source.scripts import read_source
from scoring.inventory import Application, Mirror
from scoring.mutation.mutants import Mutant, MutationPlan, MutationPolicy, spread
from scoring.values import digest


def plan_mutants(applications: Mapping[str, Application], policy: MutationPolicy) -> dict[str, MutationPlan]:
    """A seeded sample, spread over operators within a project and over projects within the run."""
    ranked = {project: _ranked_plan(application, policy) for project, application in applications.items()}
    turns = spread(
        (project for project, plan in ranked.items() for _ in plan.mutants),
        group=str,
        rank=lambda project: digest(policy.seed, project),
    )
    shares = Counter(islice(turns, policy.most))
    faults = [
        _seeded(file, script) for file, script in policy.faults.items()
    ]  # the user asked for each, so no cap holds
    return {
        project: plan.model_copy(
            update={
                "mutants": (*sorted(plan.mutants[: shares[project]], key=lambda m: (m.file, m.start, m.end)), *faults)
            }
        )
        for project, plan in ranked.items()
    }


def _seeded(file: str, script: str) -> Mutant:
    place = {"file": file, "start": 0, "end": 0, "line": 1}
    return Mutant.model_validate(
        place
        | {
            "mutant_id": digest(file, script)[:12],
            "operator": SEEDED_FAULT,
            "original": "",
            "replacement": "",
            "fault": script,
        }
    )


def _effect(site: Site) -> str | None:
    return digest(shared)[:12] if (shared := shared_effect(site)) else None


def _ranked_plan(application: Application, policy: MutationPolicy) -> MutationPlan:
    source = read_source(application)
    found: list[Site | Mutant] = list(find_sites(source.scripts))
    found += response_mutants(application, source) if isinstance(application, Mirror) else []
    sites = [site for site in found if site.operator in policy.operators and policy.allows(_file_of(site))]
    ranked = spread(sites, group=lambda site: site.operator, rank=lambda site: digest(policy.seed, site.mutant_id))
    chosen = islice((site for site in ranked if isinstance(site, Mutant) or site.parses()), policy.most_per_project)
    return MutationPlan(
        mutants=tuple(
            s if isinstance(s, Mutant) else s.mutant(source.contents[s.script.file], _effect(s)) for s in chosen
        ),
        candidates=len(sites),
        files_left_alone=source.left_alone,
        is_served=application.is_served,
    )


def _file_of(site: Site | Mutant) -> str:
    return site.origin.file if site.origin else site.file if isinstance(site, Mutant) else site.script.file
