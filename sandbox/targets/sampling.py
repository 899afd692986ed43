"""Chooses which mutants to run."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from sandbox.source.project import OwnProject
from sandbox.source.scripts import read_source
from sandbox.targets import TARGETS
from sandbox.targets.base import Material, MutantCandidate
from sandbox.targets.rendered_lines import RenderedLines
from sandbox.targets.responses import ServerResponses
from scoring.model.applications import Application
from scoring.model.mutants import Mutant, MutationPlan, MutationPolicy, spread
from scoring.model.survey import Survey
from scoring.model.values import digest

IGNORE = re.compile(rb"(\{?#|//|\{?/\*|<!--)\s*e2eval:\s*ignore\b")


class Ranking(NamedTuple):
    """Holds one project's mutants, before the cap on the whole run."""

    sampled: list[Mutant]
    """Any prefix of these is a fair sample."""
    always: list[Mutant]
    candidates: int
    files_left_alone: dict[str, str]


def plan_mutants(
    applications: Mapping[str, Application],
    policy: MutationPolicy,
    survey: Survey | None = None,
    folder: str | None = None,
) -> dict[str, MutationPlan]:
    """Takes a seeded sample, spread over operators within a project and over projects within the run.

    A run with a survey has one application, whose sources lie in `folder`.
    """
    own = OwnProject(Path(folder), survey.sources.policy.test_folders) if survey and folder else None
    rankings = {
        project: _ranking(project, Material(application, read_source(application), policy, survey, own))
        for project, application in applications.items()
    }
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


def _ranking(project_id: str, material: Material) -> Ranking:
    policy = material.policy
    ignored_in = cache(lambda file: _ignored_lines(material.content_of(file)))
    allowed: list[MutantCandidate] = []
    always: list[MutantCandidate] = []
    rendered = RenderedLines(material, (policy.lines or {}).get(project_id, {}))
    for target in TARGETS:
        for candidate in map(rendered.at_its_template, target.candidates(material)):
            place = candidate.place
            if not target.is_sampled:
                always.append(candidate)
            elif (
                candidate.operator in policy.operators
                and policy.allows(place)
                and _is_on_the_lines(candidate, project_id, policy)
                and place.line not in ignored_in(place.file)
            ):
                allowed.append(candidate)
    ranked = spread(
        allowed, group=lambda found: found.operator, rank=lambda found: digest(policy.seed, found.mutant_id)
    )
    valid = filter(None, (candidate.make() for candidate in ranked))
    return Ranking(
        sampled=list(islice(valid, policy.most_per_project)),
        always=list(filter(None, (candidate.make() for candidate in always))),
        candidates=len(allowed),
        files_left_alone=material.left_alone,
    )


def _is_on_the_lines(candidate: MutantCandidate, project_id: str, policy: MutationPolicy) -> bool:
    """A response has no lines in the project, so with `--since` it is mutated only if its operator is named."""
    if policy.lines is not None and candidate.operator in ServerResponses.operators:
        return policy.names_operators
    return policy.allows_lines(project_id, candidate.place, candidate.last_line)


def _ignored_lines(content: bytes) -> set[int]:
    """A comment excludes its own line, and the next one too if it stands alone."""
    lines = set()
    for number, line in enumerate(content.split(b"\n"), start=1):
        if comment := IGNORE.search(line):
            lines.add(number)
            if not line[: comment.start()].strip():
                lines.add(number + 1)
    return lines
