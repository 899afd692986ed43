"""A pair is one test against one mutant. It has a verdict, and a standing that says what this means for the test."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from pydantic import AliasChoices, Field

from scoring.model.observations import Difference, Observation, Sleep
from scoring.model.reference import Reference
from scoring.model.runs import Cause, Outcome, Run
from scoring.model.values import Value

FAULT_INTERFERES = (
    "The test also fails when the fault is seeded with its effect left out, so that is no kill. "
    "Seeding keeps its state in sessionStorage, and runs the fault's condition."
)
QUOTES = "\"'`\u2018\u2019\u201c\u201d"


class ControlRun(Value):
    """In a control run no mutant is switched on, but the browser gets everything in the way that mutants arrive."""

    run: Run
    clock_shift: float = 0
    reached: tuple[str, ...] = ()
    """These are the ids of the mutants whose code ran."""
    infected: tuple[str, ...] = ()
    """These reached mutants would have changed something, or might have."""
    in_action: tuple[str, ...] = ()
    """These were reached once the test's set-up was over."""
    delivered: tuple[str, ...] = ()
    """For a served application, these are the mutants that the browser got."""
    on_server: tuple[str, ...] = ()
    """These were reached in a server, or in the test's own process."""
    broken_by: str | None = None
    """It says how the test fails, if it does so only on the instrumented copy."""
    loop_turns: int = 0
    read_clock: bool = False
    raced: bool = False
    """A timer or an animation came due in real time, so a busy machine could change the outcome."""
    observations: tuple[Observation, ...] = ()
    sleeps: tuple[Sleep, ...] = ()
    """Only an inspection notes them."""
    was_hurried: bool = False
    """A served application gave its baseline's answers, although the test's sleeps were skipped."""
    awaited_answers: bool = False
    """The test passes where each command waits a moment for the page's requests, so its mutants may run so."""
    answers_vary: bool = False
    """It gave other answers even in real time."""
    was_preloaded: bool = False
    """The worker had imported the project's libraries ahead."""
    answers: str | None = None
    """This is a digest of what the browser answered to the test's commands. A replay has to get the same."""

    @property
    def may_blame_the_date(self) -> bool:
        """With its clock set forward, a page that reads it may rightly behave otherwise."""
        return self.clock_shift > 0 and self.read_clock and not self.run.passed


@dataclass(frozen=True)
class Controls:
    first: ControlRun
    others: tuple[ControlRun, ...]

    @cached_property
    def reached(self) -> frozenset[str]:
        return frozenset(self.first.reached)

    @cached_property
    def infected(self) -> frozenset[str]:
        return frozenset(mutant_id for control in (self.first, *self.others) for mutant_id in control.infected)

    @cached_property
    def on_server(self) -> frozenset[str]:
        return frozenset(mutant_id for control in (self.first, *self.others) for mutant_id in control.on_server)

    @cached_property
    def pruned(self) -> "MutantRun":
        """Returns the run of a mutant that is reached but changes nothing, which is the control's own."""
        return MutantRun(run=self.first.run, mutant_ran=True, pruned=True)

    @property
    def raced(self) -> bool:
        return any(control.raced for control in (self.first, *self.others))

    @property
    def allow_haste(self) -> bool:
        return all(control.was_hurried for control in (self.first, *self.others))

    @cached_property
    def reference(self) -> Reference:
        return Reference(self.first.observations, *(other.observations for other in self.others))


def undeliverable(controls_of_tests: Sequence[Sequence[ControlRun]]) -> frozenset[str]:
    """Returns the mutants that were met only in first controls that failed. Whether they are caught is unknown."""
    firsts = [controls[0] for controls in controls_of_tests if controls]
    failed = [control for control in firsts if not control.run.passed]
    passed = [control for control in firsts if control.run.passed]
    reached = {m for control in failed for m in control.reached} - {m for control in passed for m in control.reached}
    delivered = {m for control in failed for m in control.delivered}
    delivered -= {m for control in passed for m in control.delivered}
    return frozenset(reached | delivered)


class Verdict(StrEnum):
    """In order of precedence, where a mutant's tests disagree."""

    KILLED = "killed"
    SKIPPED = "skipped"
    """The pair has not run yet."""
    TIMEOUT = "timeout"
    INVALID = "invalid"
    SURVIVED = "survived"


class Standing(StrEnum):
    """The standing is what a pair means for its test. Only the first two enter the test's score."""

    KILLED_BY_CHECK = "killed_by_check"
    OWN_SURVIVOR = "own_survivor"
    INCIDENTAL_KILL = "incidental_kill"
    OTHER_SURVIVOR = "other_survivor"
    SUSPECTED_EQUIVALENT = "suspected_equivalent"
    TIMEOUT = "timeout"
    INVALID = "invalid"


class MutantRun(Value):
    run: Run
    mutant_ran: bool
    """The page executed the mutated code."""
    differences: tuple[Difference, ...] = ()
    pruned: bool = False
    changes_fixed_text: bool = Field(False, validation_alias=AliasChoices("changes_fixed_text", "is_scenery"))
    """It changed a page's fixed text, which comes with the page rather than from the action."""
    delivery_failed: bool = False
    """The run is that of a seeded fault with its effect left out, and the test failed even so."""
    was_replayed: bool = False
    """The run shared a job with others, and perhaps its verdict with one that got the same answers."""

    @property
    def verdict(self) -> Verdict:
        if self.delivery_failed:
            return Verdict.INVALID
        if self.run.outcome is Outcome.TIMEOUT:
            return Verdict.TIMEOUT
        if self.mutant_ran and self.run.passed:
            return Verdict.SURVIVED
        if self.mutant_ran and self._step_or_hook_failed:
            return Verdict.KILLED
        return Verdict.INVALID

    @property
    def failed_unmutated(self) -> bool:
        """The test failed before the mutant had a chance to matter."""
        return self._step_or_hook_failed and not self.mutant_ran and not self.delivery_failed

    @property
    def _step_or_hook_failed(self) -> bool:
        return self.run.cause in (Cause.STEP, Cause.HOOK)

    def with_steps_moved(self, moved: Callable[[int], int]) -> "MutantRun":
        """Returns the same run for a test whose steps now stand on other lines."""
        differences = [
            found.changed(
                step=found.step.changed(line=moved(found.step.line)), lines=found.lines and [*map(moved, found.lines)]
            )
            for found in self.differences
        ]
        return self.model_copy(update={"differences": tuple(differences)})

    def standing(self, brief: str) -> Standing:
        """`brief` is the text of the test's requirement and scenario."""
        if self.verdict is Verdict.KILLED and self.run.failure:
            if self.run.failure.by_check_of_a_result:
                return Standing.KILLED_BY_CHECK
            return Standing.INCIDENTAL_KILL
        if self.verdict is not Verdict.SURVIVED:
            return Standing(self.verdict)
        if not self.differences:
            return Standing.SUSPECTED_EQUIVALENT
        if self.overlooked(brief):
            return Standing.OWN_SURVIVOR
        return Standing.OTHER_SURVIVOR

    def overlooked(self, brief: str) -> Difference | None:
        """Returns the first difference that the test should have noticed."""
        return next(self.all_overlooked(brief), None)

    def all_overlooked(self, brief: str) -> Iterator[Difference]:
        for difference in self.differences:
            is_of_an_action = difference.follows_an_action and not self.changes_fixed_text
            # A label such as "Name" is in many a step that only uses its field.
            names = filter(_is_distinctive, difference.names) if self.changes_fixed_text else difference.names
            if is_of_an_action or any(_is_named(name, brief) for name in names):
                yield difference


def _is_distinctive(term: str) -> bool:
    return len(term) > 3 and re.search(r"[^A-Za-z]|[a-z][A-Z]", term) is not None


def _is_named(term: str, brief: str) -> bool:
    escaped = re.escape(term)
    if _is_distinctive(term):
        pattern = rf"(?<![\w-]){escaped}(?![\w-])"
    else:
        # A plain word such as "app" turns up by chance, so it counts only in quotes or as a selector.
        pattern = rf"[{QUOTES}#]{escaped}(?:[{QUOTES}]|(?<=#{escaped})(?![\w-]))"
    return re.search(pattern, brief) is not None
