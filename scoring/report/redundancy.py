"""Finds the tests that catch nothing that another does not."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from scoring.report.evaluation import Evaluation
from scoring.report.mutants import MutantReport
from scoring.report.tests import TestReport


class Catch(NamedTuple):
    mutant_id: str
    by_check: bool


class RedundantTest(NamedTuple):
    test: TestReport
    seconds: float
    caught: int
    """Its checks catch so many mutants."""
    covered_by: list[str]
    """Between them, these tests catch all that it does. None of them is named as redundant."""
    runs_code_alone: bool
    """It reaches a mutant that none of the tests that stay does."""


def redundant_tests(evaluation: Evaluation) -> list[RedundantTest]:
    """Returns them slowest first. Without all of them, the suite would still catch every mutant that it does."""
    if evaluation.since or not evaluation.complete:
        return []
    found = []
    for project_id, mutants in evaluation.mutation_results.items():
        found += _in_project([test for test in evaluation.tests if test.project_id == project_id], mutants)
    return sorted(found, key=lambda redundant: -redundant.seconds)


def _in_project(tests: Sequence[TestReport], mutants: Sequence[MutantReport]) -> list[RedundantTest]:
    catches = _catches(mutants)
    needed_by_others = {key for test in tests if test.runtime for key in test.runtime.depends_on}
    candidates = [test for test in tests if _is_fully_known(test) and test.record_key not in needed_by_others]
    kept = dict(catches)
    dropped = []
    # Of two tests that catch the same, the stronger stays, or else the quicker.
    for test in sorted(candidates, key=lambda test: (test.rank, _seconds(test)), reverse=True):
        own = catches[test.record_key]
        others = (theirs for key, theirs in kept.items() if key != test.record_key)
        if not own.difference(*others):
            kept.pop(test.record_key, None)
            dropped.append(test)
    named = {test.record_key for test in dropped}
    reached_only_by_them = {
        key
        for mutant in mutants
        if not mutant.kills and named.issuperset(mutant.survived_record_keys)
        for key in mutant.survived_record_keys
    }
    return [
        RedundantTest(
            test=test,
            seconds=_seconds(test),
            caught=sum(catch.by_check for catch in catches[test.record_key]),
            covered_by=_fewest_that_catch(catches[test.record_key], kept),
            runs_code_alone=test.record_key in reached_only_by_them,
        )
        for test in dropped
    ]


def _catches(mutants: Sequence[MutantReport]) -> dict[str, set[Catch]]:
    """A kill by a check counts in both ways, so that a test which only trips cannot stand in for that check."""
    catches = defaultdict(set)
    for mutant in mutants:
        for record_key, failure in mutant.kills.items():
            catches[record_key].add(Catch(mutant.mutant_id, by_check=False))
            if failure.by_check_of_a_result:
                catches[record_key].add(Catch(mutant.mutant_id, by_check=True))
    return catches


def _is_fully_known(test: TestReport) -> bool:
    return test.verdict.is_proved and test.mutation is not None and not test.mutation.not_run


def _seconds(test: TestReport) -> float:
    return test.runtime.duration_seconds if test.runtime else 0


def _fewest_that_catch(wanted: set[Catch], catches: dict[str, set[Catch]]) -> list[str]:
    left = set(wanted)
    chosen = []
    while left:
        best = max(catches, key=lambda record_key: len(catches[record_key] & left))
        chosen.append(best)
        left -= catches[best]
    return chosen
