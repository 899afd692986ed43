"""A baseline file: all that a comparison needs of a run. It has no time in it, so it changes only with the results."""

from collections import defaultdict
from typing import Literal

from scoring.model.gates import Gate
from scoring.model.pairs import Verdict
from scoring.model.values import Value
from scoring.model.waivers import Waiver
from scoring.report.evaluation import Evaluation
from scoring.report.tests import TestReport
from scoring.scores.dynamic.survivors import edit_of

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
    """The ids of the mutants that its checks killed, between spaces. None if it faced no mutants."""
    missed: str
    """Those of its own survivors."""


class Snapshot(Value):
    format: Literal["e2eval-baseline"]
    version: int
    complete: bool
    judge: str
    tests: tuple[TestSnapshot, ...]
    mutants: dict[str, dict[str, str]]
    """Those with a verdict of killed or survived, by project and id: what each one does."""
    waivers: tuple[Waiver, ...]

    @property
    def caught(self) -> defaultdict[str, set[str]]:
        """By project: the mutants that a check of any test killed."""
        found = defaultdict(set)
        for test in self.tests:
            found[test.project_id].update((test.caught or "").split())
        return found


def snapshot_of(evaluation: Evaluation) -> Snapshot:
    caught, mutants = defaultdict(list), dict[str, dict[str, str]]()
    for project, results in evaluation.mutation_results.items():
        judged = [mutant for mutant in results if mutant.status in (Verdict.KILLED, Verdict.SURVIVED)]
        mutants[project] = {mutant.mutant_id: f"{mutant.place} {edit_of(mutant)}" for mutant in judged}
        for mutant in judged:
            for record_key in (key for key, failure in mutant.kills.items() if failure.by_check):
                caught[record_key].append(mutant.mutant_id)
    return Snapshot(
        format="e2eval-baseline",
        version=SNAPSHOT_VERSION,
        complete=evaluation.complete,
        judge=f"{evaluation.judge}:{evaluation.model}" if evaluation.model else evaluation.judge,
        tests=tuple(_test(test, caught[test.record_key]) for test in evaluation.tests),
        mutants=mutants,
        waivers=evaluation.waivers,
    )


def _test(test: TestReport, caught: list[str]) -> TestSnapshot:
    attempts = test.stability.attempts if test.stability else [test.runtime] if test.runtime else []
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
    )
