"""Chooses which mutants to run."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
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
# A test may reach only a twentieth of an application. But every run carries the switches of the whole pool.
SMALLEST_POOL = 400
POOL_IN_CAPS = 4


class Ranking(NamedTuple):
    """Holds one project's mutants, before the cap on the whole run."""

    sampled: list[Mutant]
    """Any prefix of these is a fair sample."""
    required: list[Mutant]
    always: list[Mutant]
    candidates: int
    files_left_alone: dict[str, str]

    def within(self, cap: int | None) -> int:
        """Returns how many of the sampled mutants have room beside the required ones."""
        if cap is None:
            return len(self.sampled)
        return max(0, min(len(self.sampled), cap - len(self.required)))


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
    wanted = {project: ranking.within(policy.most_per_project) for project, ranking in rankings.items()}
    turns = spread(
        (project for project, count in wanted.items() for _ in range(count)),
        group=str,
        rank=lambda project: digest(policy.seed, project),
    )
    room = policy.most
    if room is not None:
        room = max(0, room - sum(len(ranking.required) for ranking in rankings.values()))
    shares = Counter(islice(turns, room))
    return {
        project: _plan_of(ranking, shares[project], policy, is_served=applications[project].is_served)
        for project, ranking in rankings.items()
    }


def _plan_of(ranking: Ranking, share: int, policy: MutationPolicy, *, is_served: bool) -> MutationPlan:
    is_capped = share < len(ranking.sampled)
    pool = ranking.sampled if is_capped and share and policy.follows_reach else []
    in_place = [*ranking.required, *(pool or ranking.sampled[:share])]
    in_place.sort(key=lambda mutant: (mutant.file, mutant.start, mutant.end))
    return MutationPlan(
        mutants=(*in_place, *ranking.always),
        candidates=ranking.candidates,
        files_left_alone=ranking.files_left_alone,
        is_served=is_served,
        is_whole=policy.allows_all and not is_capped,
        has_required_mutants=policy.allows_all and bool(policy.required),
        pool=[mutant.mutant_id for mutant in pool],
        places=share if pool else 0,
    )


def _ranking(project_id: str, material: Material) -> Ranking:
    policy = material.policy
    ignored_in = cache(lambda file: _ignored_lines(material.content_of(file)))
    allowed: list[MutantCandidate] = []
    always: list[MutantCandidate] = []
    rendered = RenderedLines(material)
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
    required = set(policy.required.get(project_id, ()))
    others = _valid(candidate for candidate in ranked if candidate.mutant_id not in required)
    return Ranking(
        sampled=list(islice(others, _size_of_pool(policy))),
        required=list(_valid(candidate for candidate in allowed if candidate.mutant_id in required)),
        always=list(_valid(always)),
        candidates=len(allowed),
        files_left_alone=material.left_alone,
    )


def _valid(candidates: Iterable[MutantCandidate]) -> Iterator[Mutant]:
    return filter(None, (candidate.make() for candidate in candidates))


def _size_of_pool(policy: MutationPolicy) -> int | None:
    """It is larger than the caps in any case, which shows whether they leave a mutant out."""
    caps = [cap for cap in (policy.most, policy.most_per_project) if cap is not None]
    if not caps:
        return None
    if policy.follows_reach:
        return max(SMALLEST_POOL, POOL_IN_CAPS * min(caps))
    return min(caps) + 1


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
