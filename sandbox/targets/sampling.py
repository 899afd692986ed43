"""Chooses which mutants to run."""

from collections import Counter
from collections.abc import Mapping
from itertools import islice
from typing import NamedTuple

from sandbox.source.scripts import read_source
from sandbox.targets import TARGETS
from sandbox.targets.base import MutantCandidate
from scoring.model.applications import Application
from scoring.model.mutants import Mutant, MutationPlan, MutationPolicy, spread
from scoring.model.values import digest


class Ranking(NamedTuple):
    """Holds one project's mutants, before the cap on the whole run."""

    sampled: list[Mutant]
    """Any prefix of these is a fair sample."""
    always: list[Mutant]
    candidates: int
    files_left_alone: dict[str, str]


def plan_mutants(applications: Mapping[str, Application], policy: MutationPolicy) -> dict[str, MutationPlan]:
    """Takes a seeded sample, spread over operators within a project and over projects within the run."""
    rankings = {project: _ranking(application, policy) for project, application in applications.items()}
    turns = spread(
        (project for project, ranking in rankings.items() for _ in ranking.sampled),
        group=str,
        rank=lambda project: digest(policy.seed, project),
    )
    shares = Counter(islice(turns, policy.most))
    plans = {}
    for project, ranking in rankings.items():
        chosen = sorted(ranking.sampled[: shares[project]], key=lambda mutant: (mutant.file, mutant.start, mutant.end))
        plans[project] = MutationPlan(
            mutants=(*chosen, *ranking.always),
            candidates=ranking.candidates,
            files_left_alone=ranking.files_left_alone,
            is_served=applications[project].is_served,
        )
    return plans


def _ranking(application: Application, policy: MutationPolicy) -> Ranking:
    source = read_source(application)
    allowed: list[MutantCandidate] = []
    always: list[MutantCandidate] = []
    for target in TARGETS:
        for candidate in target.candidates(application, source, policy):
            if not target.is_sampled:
                always.append(candidate)
            elif candidate.operator in policy.operators and policy.allows(candidate.file):
                allowed.append(candidate)
    ranked = spread(
        allowed, group=lambda found: found.operator, rank=lambda found: digest(policy.seed, found.mutant_id)
    )
    valid = filter(None, (candidate.make() for candidate in ranked))
    return Ranking(
        sampled=list(islice(valid, policy.most_per_project)),
        always=list(filter(None, (candidate.make() for candidate in always))),
        candidates=len(allowed),
        files_left_alone=source.left_alone,
    )
