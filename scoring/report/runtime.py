"""This part of the report describes a test's unmutated runs."""

from scoring.causes.attribution.case import Case
from scoring.causes.attribution.origins import Attribution
from scoring.model.experiments import Variation
from scoring.model.naming import name_some
from scoring.model.reviews import Artifact, Evidence, Field, Finding, Review, Severity, Status
from scoring.model.runs import Engine, ErrorType, Failure, Outcome
from scoring.model.trace import Trace, TracedRun
from scoring.model.values import Value
from scoring.scores.evidence import Dependence, TestEvidence
from scoring.scores.statistics import wilson_interval

ENDINGS: dict[Outcome | None, str] = {Outcome.PASS: "passes", Outcome.FAIL: "fails", Outcome.SKIPPED: "is skipped"}


class RuntimeReport(Value):
    status: Outcome
    engine: Engine
    duration_seconds: float
    failed_step: str | None
    error_type: ErrorType | None
    failure: Failure | None
    artifacts: tuple[Artifact, ...]
    overruled_fast_status: Outcome | None = None
    """It is set where the engines differ. The test then stays on the plain one."""
    status_alone: Outcome | None = None
    """It is set where the test ends otherwise alone than after the scenarios in `depends_on`."""
    depends_on: tuple[str, ...] = ()


class ExperimentReport(Variation):
    runtime: RuntimeReport


class RuntimeTrace(Trace):
    failure_attribution: Attribution
    experiments: tuple[ExperimentReport, ...]


class StabilityReport(Value):
    requested_runs: int
    completed_runs: int
    pass_rate: float | None
    pass_rate_interval: tuple[float, float] | None
    flaky: bool
    status: Status
    attempts: tuple[RuntimeReport, ...]


def runtime_report(
    run: TracedRun, overruled: TracedRun | None = None, dependence: Dependence | None = None
) -> RuntimeReport:
    return RuntimeReport(
        status=run.outcome,
        engine=run.engine,
        duration_seconds=run.seconds,
        failed_step=run.failure.step.text if run.failure and run.failure.step else None,
        error_type=run.error_type,
        failure=run.failure,
        artifacts=tuple(run.trace.artifacts),
        overruled_fast_status=overruled.outcome if overruled else None,
        status_alone=dependence.alone.outcome if dependence else None,
        depends_on=dependence.names if dependence else (),
    )


def runtime_trace(case: Case, attribution: Attribution) -> RuntimeTrace:
    tried = (
        ExperimentReport(factor=experiment.factor, value=experiment.value, runtime=runtime_report(experiment.run))
        for experiment in case.experiments
    )
    return RuntimeTrace(**dict(case.run.trace), failure_attribution=attribution, experiments=tuple(tried))


def stability_report(evidence: TestEvidence, requested_runs: int) -> StabilityReport:
    completed = [run for run in evidence.attempts if run.passed or run.failed]
    passes = sum(run.passed for run in completed)
    if evidence.flaky:
        status = Status.FAIL
    elif passes >= requested_runs:
        status = Status.PASS
    else:
        status = Status.UNKNOWN
    return StabilityReport(
        requested_runs=requested_runs,
        completed_runs=len(completed),
        pass_rate=passes / len(completed) if completed else None,
        pass_rate_interval=wilson_interval(passes, len(completed)) if completed else None,
        flaky=evidence.flaky,
        status=status,
        attempts=tuple(map(runtime_report, evidence.attempts)),
    )


def order_review(evidence: TestEvidence, baseline: TracedRun, dependence: Dependence) -> Review:
    earlier = name_some(dependence.names)
    alone = ENDINGS[dependence.alone.ending]
    if baseline.passed:
        failed = dependence.alone
        reasoning = f"It passes only after {earlier}, and {alone} alone."
        suggested_fix = "Make what it needs in a Given step or the Background."
    else:
        failed = baseline
        reasoning = f"It {alone} alone, and {ENDINGS[baseline.ending]} after {earlier}, as in the suite's own run."
        suggested_fix = "If what that leaves behind shows a bug, mend the application. If not, reset it between tests."
    case = evidence.case(failed)
    failure_evidence = case.failure_evidence if case else []
    finding = Finding(
        criterion="depends_on_order",
        status=Status.WARNING,
        severity=Severity.MAJOR,
        reasoning=reasoning,
        suggested_fix=suggested_fix,
        evidence=(*failure_evidence, Evidence(field=Field.RUNTIME, quote=str(failed.failure))),
    )
    return Review(
        agent="baseline_runner",
        dimension="independence",
        status=Status.WARNING,
        record_key=evidence.test.record_key,
        findings=(finding,),
    )
