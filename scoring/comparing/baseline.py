"""A baseline file holds all that a comparison needs of a run. It holds no time, so only results change it."""

from collections import defaultdict
from typing import Literal

from scoring.model.gates import Gate
from scoring.model.pairs import Verdict
from scoring.model.values import Value
from scoring.model.waivers import Waiver
from scoring.report.evaluation import Evaluation
from scoring.report.tests import TestReport
from scoring.scores.dynamic.survivors import edit_of
from scoring.scores.verdicts import TestVerdict

SNAPSHOT_VERSION = 1


class TestSnapshot(Value):
    record_key: str
    suite_key: str
    project_id: str
    title: str | None
    content_digest: str
    score: float | None
    basic_score: float | None
    gates: tuple[Gate, ...]
    checks: int
    passes: int
    attempts: int
    caught: str | None
    """It lists the ids of the mutants that the test's checks killed, between spaces. It is None if it faced none."""
    missed: str
    """It lists the ids of the test's own survivors."""
    not_run: str = ""
    """It lists the ids of the mutants that `--quick` spared it."""
    verdict: TestVerdict | None = None


class Snapshot(Value):
    format: Literal["e2eval-baseline"]
    version: int
    complete: bool
    judge: str
    tests: tuple[TestSnapshot, ...]
    mutants: dict[str, dict[str, str]]
    """It says what each killed or surviving mutant does, by project and id."""
    waivers: tuple[Waiver, ...]
    unjudged: dict[str, str] = {}
    """It lists the ids of each project's other mutants, such as those that no browser got."""
    application_versions: dict[str, str] = {}
    with_all_mutants: tuple[str, ...] = ()
    with_caught_mutants: tuple[str, ...] = ()
    """These projects had every mutant, or all that an earlier run's tests caught and that still exist."""

    def has_another_application_than(self, other: "Snapshot", project: str) -> bool | None:
        """Returns None where one of them does not say."""
        if project not in self.application_versions or project not in other.application_versions:
            return None
        return self.application_versions[project] != other.application_versions[project]

    @property
    def caught(self) -> defaultdict[str, set[str]]:
        """Returns, by project, the mutants that a check of any test killed."""
        found = defaultdict(set)
        for test in self.tests:
            found[test.project_id].update((test.caught or "").split())
        return found


def snapshot_of(evaluation: Evaluation) -> Snapshot:
    """A run with `--since` has too few tests and mutants to compare, so its snapshot is incomplete and empty."""
    if evaluation.since:
        nothing: dict[str, object] = {"complete": False, "since": None, "tests": [], "mutation_results": {}}
        return snapshot_of(evaluation.model_copy(update=nothing))
    caught = defaultdict(list)
    mutants: dict[str, dict[str, str]] = {}
    unjudged = {}
    for project, results in evaluation.mutation_results.items():
        judged = [mutant for mutant in results if mutant.status in (Verdict.KILLED, Verdict.SURVIVED)]
        mutants[project] = {mutant.mutant_id: f"{mutant.place} {edit_of(mutant)}" for mutant in judged}
        others = [mutant.mutant_id for mutant in results if mutant.mutant_id not in mutants[project]]
        if others:
            unjudged[project] = " ".join(others)
        for mutant in judged:
            for record_key, failure in mutant.kills.items():
                if failure.by_check:
                    caught[record_key].append(mutant.mutant_id)
    projects = evaluation.inventories
    return Snapshot(
        format="e2eval-baseline",
        version=SNAPSHOT_VERSION,
        complete=evaluation.complete,
        judge=f"{evaluation.judge}:{evaluation.model}" if evaluation.model else evaluation.judge,
        tests=tuple(_test(test, caught[test.record_key]) for test in evaluation.tests),
        mutants=mutants,
        unjudged=unjudged,
        waivers=evaluation.waivers,
        application_versions={own.project_id: own.application_version for own in projects if own.application_version},
        with_all_mutants=[own.project_id for own in projects if own.has_all_mutants],
        with_caught_mutants=[own.project_id for own in projects if own.includes_caught_mutants],
    )


def _test(test: TestReport, caught: list[str]) -> TestSnapshot:
    if test.stability:
        attempts = test.stability.attempts
    elif test.runtime:
        attempts = (test.runtime,)
    else:
        attempts = ()
    return TestSnapshot(
        record_key=test.record_key,
        suite_key=test.suite_key,
        project_id=test.project_id,
        title=test.scenario_title,
        content_digest=test.content_digest,
        score=test.comparable_score,
        basic_score=test.basic_test_quality_score,
        gates=test.hard_gates,
        checks=len(test.static_facts.data_flow.checks) if test.static_facts else 0,
        passes=sum(attempt.failure is None for attempt in attempts),
        attempts=len(attempts),
        caught=" ".join(sorted(caught)) if test.mutation else None,
        missed=" ".join(sorted(found.mutant.mutant_id for found in test.mutation.survivors)) if test.mutation else "",
        not_run=" ".join(test.mutation.not_run) if test.mutation else "",
        verdict=test.verdict,
    )
