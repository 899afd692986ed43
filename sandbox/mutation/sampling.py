"""Choosing which mutants to run."""

from collections import Counter
from collections.abc import Mapping
from itertools import islice
from pathlib import Path

from sandbox.mutation.infection import shared_effect
from sandbox.mutation.sites import Site, find_sites
from sandbox.source.scripts import read_source
from scoring.inventory import Application
from scoring.mutation.mutants import MutationPlan, MutationPolicy, spread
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
    return {
        project: plan.model_copy(
            update={"mutants": tuple(sorted(plan.mutants[: shares[project]], key=lambda m: (m.file, m.start, m.end)))}
        )
        for project, plan in ranked.items()
    }


def _effect(site: Site) -> str | None:
    return digest(shared)[:12] if (shared := shared_effect(site)) else None


def _ranked_plan(application: Application, policy: MutationPolicy) -> MutationPlan:
    source = read_source(Path(application.folder))
    sites = [site for site in find_sites(source.scripts) if site.operator in policy.operators]
    ranked = spread(sites, group=lambda site: site.operator, rank=lambda site: digest(policy.seed, site.mutant_id))
    chosen = islice((site for site in ranked if site.parses()), policy.most_per_project)
    return MutationPlan(
        mutants=tuple(site.mutant(source.contents[site.script.file], _effect(site)) for site in chosen),
        candidates=len(sites),
        files_left_alone=source.left_alone,
    )
