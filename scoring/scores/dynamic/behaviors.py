"""Dynamic Suite Coverage says, for each behaviour, what the tests that speak of it did when they ran."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from scoring.causes.attribution.origins import Origin
from scoring.model.agents import Behavior
from scoring.model.reviews import Evidence, Field, Finding, Review, Severity, Status, status_of
from scoring.model.values import Value


class RuntimeResults(NamedTuple):
    origin: Origin | None
    grounding: Status | None
    oracle: Status | None
    """This is the status of the Dynamic Oracle's review."""


class DynamicBehavior(Value):
    behavior_id: str
    status: Status
    reasoning: str
    record_keys: tuple[str, ...]
    """The status rests on these tests."""


# A behaviour gets the first verdict that any of its tests fits.
VERDICTS: tuple[tuple[Status, str, Callable[[RuntimeResults], bool]], ...] = (
    (
        Status.PASS,
        "It is tested, and faults are caught.",
        lambda test: test.oracle is Status.PASS and test.grounding is not Status.FAIL,
    ),
    (
        Status.WARNING,
        "It is tested, but some faults get through.",
        lambda test: test.oracle in (Status.PASS, Status.WARNING),
    ),
    (
        Status.UNKNOWN,
        "Its tests pass, but met no mutants.",
        lambda test: test.origin is Origin.NO_FAILURE and test.oracle is not Status.FAIL,
    ),
    (
        Status.UNKNOWN,
        "Its tests did not pass, through no proved fault of theirs.",
        lambda test: not test.origin or test.origin.runtime_score is None,
    ),
    (Status.FAIL, "Its tests are broken, or catch no fault.", lambda test: True),
)


def dynamic_behavior(behavior: Behavior, tests: Mapping[str, RuntimeResults]) -> DynamicBehavior:
    for status, reasoning, fits in VERDICTS:
        if record_keys := tuple(key for key, results in tests.items() if fits(results)):
            return DynamicBehavior(
                behavior_id=behavior.behavior_id, status=status, reasoning=reasoning, record_keys=record_keys
            )
    reasoning = "No scenario could be matched with it."
    return DynamicBehavior(behavior_id=behavior.behavior_id, status=Status.UNKNOWN, reasoning=reasoning, record_keys=())


def dynamic_suite_review(suite_key: str, contract: Sequence[Behavior], found: Sequence[DynamicBehavior]) -> Review:
    findings = [
        Finding(
            criterion="behavior_at_run_time",
            status=outcome.status,
            severity=Severity.MAJOR if outcome.status.adverse else Severity.INFO,
            reasoning=f"{outcome.behavior_id}: {outcome.reasoning}",
            evidence=(
                Evidence(field=Field.REQUIREMENT, quote=behavior.quote),
                *(Evidence(field=Field.RUNTIME, quote=key) for key in outcome.record_keys),
            ),
        )
        for behavior, outcome in zip(contract, found, strict=True)
    ]
    return Review(
        agent="dynamic_suite_coverage",
        dimension="dynamic_suite_coverage",
        status=status_of(findings),
        suite_key=suite_key,
        findings=tuple(findings),
    )
