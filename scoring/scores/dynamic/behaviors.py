"""Dynamic Suite Coverage: for each behaviour, what the tests that speak of it did when they ran."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from scoring.causes.attribution.origins import Origin
from scoring.model.agents import Behavior
from scoring.model.reviews import Evidence, Field, Finding, Review, Severity, Status, status_of
from scoring.model.values import Value


class Conduct(NamedTuple):
    origin: Origin | None
    grounding: Status | None
    oracle: Status | None
    """Of the Dynamic Oracle."""


class DynamicBehavior(Value):
    behavior_id: str
    status: Status
    reasoning: str
    record_keys: tuple[str, ...]
    """The tests that the status rests on."""


# The first that any of a behaviour's tests fits.
VERDICTS: tuple[tuple[Status, str, Callable[[Conduct], bool]], ...] = (
    (
        Status.PASS,
        "It is tested, and faults are caught.",
        lambda c: c.oracle is Status.PASS and c.grounding is not Status.FAIL,
    ),
    (Status.WARNING, "It is tested, but some faults get through.", lambda c: c.oracle in (Status.PASS, Status.WARNING)),
    (
        Status.UNKNOWN,
        "Its tests pass, but met no mutants.",
        lambda c: c.origin is Origin.NO_FAILURE and c.oracle is not Status.FAIL,
    ),
    (
        Status.UNKNOWN,
        "Its tests did not pass, through no proved fault of theirs.",
        lambda c: not c.origin or c.origin.runtime_score is None,
    ),
    (Status.FAIL, "Its tests are broken, or catch no fault.", lambda c: True),
)


def dynamic_behavior(behavior: Behavior, tests: Mapping[str, Conduct]) -> DynamicBehavior:
    for status, reasoning, fits in VERDICTS:
        if record_keys := tuple(key for key, conduct in tests.items() if fits(conduct)):
            return DynamicBehavior(
                behavior_id=behavior.behavior_id, status=status, reasoning=reasoning, record_keys=record_keys
            )
    reasoning = "No scenario could be matched with it."
    return DynamicBehavior(behavior_id=behavior.behavior_id, status=Status.UNKNOWN, reasoning=reasoning, record_keys=())


def dynamic_suite_review(suite_key: str, contract: Sequence[Behavior], found: Sequence[DynamicBehavior]) -> Review:
    findings = [
        Finding(
            criterion="behavior_at_run_time",
            status=said.status,
            severity=Severity.MAJOR if said.status.adverse else Severity.INFO,
            reasoning=f"{said.behavior_id}: {said.reasoning}",
            evidence=(
                Evidence(field=Field.REQUIREMENT, quote=behavior.quote),
                *(Evidence(field=Field.RUNTIME, quote=key) for key in said.record_keys),
            ),
        )
        for behavior, said in zip(contract, found, strict=True)
    ]
    return Review(
        agent="dynamic_suite_coverage",
        dimension="dynamic_suite_coverage",
        status=status_of(findings),
        suite_key=suite_key,
        findings=tuple(findings),
    )
