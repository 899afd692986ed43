"""Compares a run of changed tests with the run before, to tell which changes stand and why the others fall."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from scoring.model.inventory import Test
from scoring.model.runs import Engine, Failure
from scoring.model.values import Place
from scoring.report.evaluation import Evaluation
from scoring.report.runtime import RuntimeReport
from scoring.report.tests import TestReport
from scoring.strengthening.changes import Change, ChangeKind, Patched
from scoring.strengthening.proposals import is_sound

PLAIN_PASSES = 3


@dataclass(frozen=True)
class Outcomes:
    run: Evaluation
    failures_in_order: Mapping[str, Failure] = field(default_factory=dict)
    """With the changes, these tests fail in the suite's own run, by their keys."""

    @cached_property
    def tests(self) -> dict[str, TestReport]:
        return {test.record_key: test for test in self.run.tests}

    @cached_property
    def kills(self) -> dict[str, dict[str, Failure]]:
        """Returns the failure that made each kill, by record key and mutant id."""
        found = defaultdict[str, dict[str, Failure]](dict)
        for mutant in (mutant for mutants in self.run.mutation_results.values() for mutant in mutants):
            for record_key, failure in mutant.kills.items():
                found[record_key][mutant.mutant_id] = failure
        return found


def _runs_of(test: TestReport) -> Sequence[RuntimeReport]:
    if test.stability:
        return test.stability.attempts
    return [test.runtime] if test.runtime else []


@dataclass(frozen=True)
class Attempt:
    """An attempt is one run of a group's tests with some changes made."""

    changes: Sequence[Change]
    patched: Patched
    tests: Mapping[str, Test]
    """The changes can affect these tests, which have to pass."""
    before: Outcomes
    after: Outcomes

    def faults(self, *, in_full: bool) -> dict[Change, str]:
        """Returns why each harmful change falls. Unless `in_full`, the run only shows whether the tests pass."""
        failures = dict(fault for key in self.tests for fault in self._failures(key, in_full=in_full))
        if not in_full:
            return failures
        failures = dict(self._failures_of_others()) | failures
        return failures or dict(fault for key in self.tests for fault in self._losses(key))

    def idle_changes(self) -> list[Change]:
        return [change for change in self.changes if not self._is_useful(change)]

    def new_kills(self, record_key: str) -> dict[str, Failure]:
        """Returns the new kills by a check. For a new scenario, they are those that no test of its requirement made."""
        suite = self.after.tests[record_key].suite_key
        if record_key in self.before.tests:
            rivals = [record_key]
        else:
            rivals = [key for key, test in self.before.tests.items() if test.suite_key == suite]
        known = {
            mutant_id for key in rivals for mutant_id, failure in self.before.kills[key].items() if failure.by_check
        }
        return {
            m: failure for m, failure in self.after.kills[record_key].items() if failure.by_check and m not in known
        }

    def credits(self, change: Change, record_key: str) -> list[str]:
        """Returns the ids of the mutants that the test now kills through that change."""
        kills = self.new_kills(record_key).items()
        return [m for m, failure in kills if change.kind.is_by_the_model or self._raised(change, record_key, failure)]

    def gains(self, record_key: str) -> bool:
        own = (change for change in self.changes if record_key in change.record_keys)
        return any(change.kind is ChangeKind.SLEEP or self.credits(change, record_key) for change in own)

    def _raised(self, change: Change, record_key: str, failure: Failure) -> bool:
        """Tells whether the failure arose in the change's code, or in a Then step that it wrote."""
        step = failure.step
        place = Place(file=self.tests[record_key].file, line=step.line) if step and step.type == "then" else None
        return self.patched.wrote(change, place) or self.patched.wrote(change, failure.code)

    def _failures(self, record_key: str, *, in_full: bool) -> Iterator[tuple[Change, str]]:
        test = self.after.tests[record_key]
        runs = _runs_of(test)
        failure = next((run.failure for run in runs if run.failure), None)
        plain_runs = sum(run.engine is Engine.PLAIN for run in runs)
        is_steady = not in_full or (test.mutation is not None and plain_runs >= PLAIN_PASSES)
        if failure:
            reason = f"With it, {record_key} fails: {failure}"
        elif failure := self.after.failures_in_order.get(record_key):
            reason = f"With it, {record_key} fails in the suite's own order: {failure}"
        elif not runs or not is_steady:
            reason = f"With it, {record_key} does not pass every time."
        else:
            return
        culprits = [change for change in self.changes if failure and self._raised(change, record_key, failure)]
        for change in culprits or self._suspects(record_key):
            yield change, reason

    def _failures_of_others(self) -> Iterator[tuple[Change, str]]:
        """An added check leaves the application as it was. Any other change may not, and a new step may hide one."""
        for record_key, failure in self.after.failures_in_order.items():
            if record_key in self.tests:
                continue
            for change in self.changes:
                if change.kind is not ChangeKind.ASSERTION or any(splice.defines for splice in change.splices):
                    yield change, f"With it, {record_key} fails in the suite's own order: {failure}"

    def _losses(self, record_key: str) -> Iterator[tuple[Change, str]]:
        before = self.before.tests.get(record_key)
        after = self.after.tests[record_key]
        lost = self.before.kills[record_key].keys() - self.after.kills[record_key].keys()
        if lost:
            reason = f"With it, {record_key} no longer kills the mutant {min(lost)}."
        elif not (before and before.mutation) and not is_sound(after):
            reason = f"With it, {record_key} passes, but its checks are blind."
        else:
            return
        for change in self._suspects(record_key):
            yield change, reason

    def _suspects(self, record_key: str) -> Sequence[Change]:
        """Returns the changes most likely at fault. An added check can hardly do harm outside its own lines."""
        own = [change for change in self.changes if record_key in change.record_keys]
        written = [change for change in self.changes if change.kind.is_by_the_model]
        sleeps = [change for change in own if change.kind is ChangeKind.SLEEP]
        own_written = [change for change in own if change in written]
        return own_written or written or sleeps or own or self.changes

    def _is_useful(self, change: Change) -> bool:
        """A mended check is right in itself, so it is enough that its test gains."""
        if change.kind is ChangeKind.MENDED_CHECK:
            return any(map(self.gains, change.record_keys))
        return change.kind is ChangeKind.SLEEP or any(self.credits(change, key) for key in change.record_keys)
