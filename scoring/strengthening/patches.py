"""These models are the content of `strengthen.json`."""

from collections.abc import Collection

from scoring.model.values import Place, Value
from scoring.report.tests import TestReport
from scoring.strengthening.changes import Change, ChangeKind, Refusal
from scoring.strengthening.promises import Pin

FORMAT_VERSION = 1


def survivors_of(test: TestReport | None) -> set[str]:
    if test is None or test.mutation is None:
        return set()
    return {survivor.mutant.mutant_id for survivor in test.mutation.survivors}


class Scores(Value):
    test_quality_score: float | None
    mutation_score: float | None
    killed: int
    survivors: int
    """This counts the test's own survivors. After a patch, those are the earlier ones that it has not killed."""
    sleeps: int

    @classmethod
    def of(cls, test: TestReport, *, survivors: Collection[str] | None = None) -> "Scores":
        return cls(
            test_quality_score=test.comparable_score,
            mutation_score=test.mutation_score,
            killed=test.mutation.killed if test.mutation else 0,
            survivors=len(survivors_of(test) if survivors is None else survivors),
            sleeps=test.static_facts.sleep_count if test.static_facts else 0,
        )


class ProvedChange(Value):
    kind: ChangeKind
    place: Place
    """This is the place in the file as it was."""
    reason: str
    pins: tuple[Pin, ...]
    kills: tuple[str, ...]
    """These are the ids of the mutants that the test kills through this change, and did not before."""
    diff: str

    @classmethod
    def of(cls, change: Change, kills: list[str], diff: str) -> "ProvedChange":
        return cls(
            kind=change.kind, place=change.place, reason=change.reason, pins=change.pins, kills=tuple(kills), diff=diff
        )


class Patch(Value):
    """A patch holds all the changes that one test runs. They were proved together."""

    record_key: str
    scenario_title: str | None
    content_digest: str | None
    """This is the digest of the test that the patch was made for. It is None for a new test."""
    before: Scores | None
    after: Scores
    changes: tuple[ProvedChange, ...]
    diff: str

    @property
    def kills(self) -> list[str]:
        return [mutant_id for change in self.changes for mutant_id in change.kills]

    def of_kind(self, kind: str) -> list[ProvedChange]:
        return [change for change in self.changes if change.kind == kind]


class Strengthening(Value):
    format_version: int = FORMAT_VERSION
    complete: bool = False
    tests: int = 0
    """This counts the tests that were looked at."""
    tests_with_survivors: int = 0
    survivors_before: int = 0
    survivors_after: int = 0
    patches: tuple[Patch, ...] = ()
    refusals: tuple[Refusal, ...] = ()
    model_cost_usd: float | None = 0
    run_id: str = ""

    def added_to(self, earlier: "Strengthening", record_keys: Collection[str]) -> "Strengthening":
        """Returns the result for the run's own report, which keeps what was found for other tests than these."""
        keys = {*record_keys, *(patch.record_key for patch in self.patches)}
        kept = earlier if earlier.run_id == self.run_id else Strengthening()
        return self.model_copy(
            update={
                "patches": (*self.patches, *(patch for patch in kept.patches if patch.record_key not in keys)),
                "refusals": (*self.refusals, *(found for found in kept.refusals if found.record_key not in keys)),
            }
        )

    @property
    def unnamed_pins(self) -> list[Pin]:
        return [
            pin
            for patch in self.patches
            for change in patch.changes
            for pin in change.pins
            if pin.named_by != "requirement"
        ]
