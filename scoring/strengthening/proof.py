"""What a run of changed tests shows, beside the run before: which changes stand, and why the others fall."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from scoring.model.runs import Engine, Failure
from scoring.model.values import Place
from scoring.report.evaluation import Evaluation
from scoring.report.tests import TestReport
from scoring.strengthening.changes import Change, ChangeKind, Patched
from scoring.strengthening.proposals import is_sound

PLAIN_PASSES = 3


@dataclass(frozen=True)
class Outcomes:
    run: Evaluation

    @cached_property
    def tests(self) -> dict[str, TestReport]:
        return {test.record_key: test for test in self.run.tests}

    @cached_property
    def kills(self) -> dict[str, dict[str, Failure]]:
        """By record key and mutant id."""
        found = defaultdict[str, dict[str, Failure]](dict)
        for mutant in (mutant for mutants in self.run.mutation_results.values() for mutant in mutants):
            for record_key, failure in mutant.kills.items():
                found[record_key][mutant.mutant_id] = failure
        return found


@dataclass(frozen=True)
class Attempt:
    """Of one workshop."""

    changes: Sequence[Change]
    patched: Patched
    record_keys: Sequence[str]
    """Of its tests that have to pass."""
    before: Outcomes
    after: Outcomes

    def faults(self, *, in_full: bool) -> dict[Change, str]:
        """Unless `in_full`, the run only shows whether the tests pass."""
        found = dict(fault for key in self.record_keys for fault in self._failures(key, in_full=in_full))
        if in_full:
            found = found or dict(fault for key in self.record_keys for fault in self._losses(key))
            found |= {
                change: "It catches nothing new." for change in self.changes if not found and not self._pays(change)
            }
        return found

    def new_kills(self, record_key: str) -> dict[str, Failure]:
        """By a check. For a new scenario, those that no test of its requirement made."""
        suite = self.after.tests[record_key].suite_key
        rivals = (
            [record_key]
            if record_key in self.before.tests
            else [k for k, t in self.before.tests.items() if t.suite_key == suite]
        )
        known = {
            mutant_id for key in rivals for mutant_id, failure in self.before.kills[key].items() if failure.by_check
        }
        return {
            m: failure for m, failure in self.after.kills[record_key].items() if failure.by_check and m not in known
        }

    def credits(self, change: Change, record_key: str) -> list[str]:
        """The ids of the mutants that the test now kills through that change."""
        kills = self.new_kills(record_key).items()
        return [m for m, failure in kills if change.kind.is_the_models or self._raised(change, failure)]

    def gains(self, record_key: str) -> bool:
        own = (change for change in self.changes if record_key in change.record_keys)
        return any(change.kind is ChangeKind.SLEEP or self.credits(change, record_key) for change in own)

    def _raised(self, change: Change, failure: Failure) -> bool:
        """In its code, or in a Then step that it added."""
        file, step = change.place.file, failure.step
        is_a_step = file.endswith(".feature") and step and step.type == "then"
        return self.patched.wrote(change, Place(file=file, line=step.line) if step and is_a_step else failure.code)

    def _failures(self, record_key: str, *, in_full: bool) -> Iterator[tuple[Change, str]]:
        test = self.after.tests[record_key]
        runs = test.stability.attempts if test.stability else [test.runtime] if test.runtime else []
        failure = next((run.failure for run in runs if run.failure), None)
        is_steady = not in_full or (test.mutation and sum(run.engine is Engine.PLAIN for run in runs) >= PLAIN_PASSES)
        if (
            failure
            or not runs
            or not is_steady
            or any(run.overruled_fast_status for run in runs if self._was_fast(record_key))
        ):
            reason = (
                f"With it, {record_key} fails: {failure}"
                if failure
                else f"With it, {record_key} does not pass every time."
            )
            culprits = [change for change in self.changes if failure and self._raised(change, failure)]
            yield from ((change, reason) for change in culprits or self._suspects(record_key))

    def _was_fast(self, record_key: str) -> bool:
        """A change after which only the slower engine passes has brought in a race."""
        before = self.before.tests.get(record_key)
        return not (before and before.runtime and before.runtime.overruled_fast_status)

    def _losses(self, record_key: str) -> Iterator[tuple[Change, str]]:
        """One more assertion cannot hide a fault. What a test loses with nothing but those, it had won in a race."""
        felt = (c for c in self.changes if record_key in c.record_keys or c.kind.is_the_models)
        if all(change.kind is ChangeKind.ASSERTION for change in felt):
            return
        before, after = self.before.tests.get(record_key), self.after.tests[record_key]
        tried = {mutant.mutant_id for mutant in self.after.run.mutation_results.get(after.project_id, ())}
        reason = None
        if lost := (self.before.kills[record_key].keys() & tried) - self.after.kills[record_key].keys():
            reason = f"With it, {record_key} no longer kills the mutant {min(lost)}."
        elif before and (after.comparable_score or 0) < (before.comparable_score or 0):
            reason = f"With it, the score of {record_key} falls."
        elif not (before and before.mutation) and not is_sound(after):
            reason = f"With it, {record_key} passes, but its checks are blind."
        yield from ((change, reason) for change in self._suspects(record_key) if reason)

    def _suspects(self, record_key: str) -> Sequence[Change]:
        """An added check can hardly do harm anywhere but in its own lines."""
        own = [change for change in self.changes if record_key in change.record_keys]
        written = [change for change in self.changes if change.kind.is_the_models]
        sleeps = [change for change in own if change.kind is ChangeKind.SLEEP]
        return [change for change in own if change in written] or written or sleeps or own or self.changes

    def _pays(self, change: Change) -> bool:
        """A mended check is right in itself, so it is enough that its test gains."""
        if change.kind is ChangeKind.MENDED_CHECK:
            return any(map(self.gains, change.record_keys))
        return change.kind is ChangeKind.SLEEP or any(self.credits(change, key) for key in change.record_keys)
