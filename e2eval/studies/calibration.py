"""Sets the reviews of one or more evaluations against labels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from e2eval.api import evaluate
from e2eval.demo import write_demo_project
from e2eval.errors import InputError
from e2eval.inputs.evaluation import load_evaluation
from e2eval.inputs.labels import Label, read_labels
from scoring.model.reviews import Status
from scoring.model.values import Value
from scoring.report.evaluation import Evaluation
from scoring.studies.calibration import Calibration, LabelComparison, calibrate


class Mismatch(Value):
    case_id: str
    record_key: str
    agent: str
    judge: str
    expected: str
    actual: str


class CalibrationReport(Value):
    schema_version: int = 1
    matched: int
    compared: int
    skipped: int
    """This counts the labels for which an evaluation has no review."""
    accuracy: float
    by_agent: dict[str, dict[str, int | float]]
    groups: list[Calibration]
    """There is one for each judge and agent."""
    mismatches: list[Mismatch]
    classification_mismatches: list[str]


def calibration_report(labels_file: Path, evaluations: Sequence[Path], dataset: Path | None) -> CalibrationReport:
    """Without an evaluation, the rules judge reviews the dataset, or else the demo."""
    labels = read_labels(labels_file)
    reports = [load_evaluation(path) for path in evaluations] or [_judged_by_rules(dataset)]
    if len({(report.judge, report.model) for report in reports}) < len(reports):
        raise InputError("Two evaluations have the same judge, so labels would count twice. Calibrate each alone.")
    found = [pair for report in reports for pair in _compare(labels, report)]
    if not found:
        raise InputError(
            f"{labels_file}: no labelled test, such as {labels[0].source_record_key}, has a review to compare with. "
            "Give the --evaluation of a run with a judge, or the --dataset that holds those tests."
        )
    groups = defaultdict(list)
    by_agent = defaultdict(list)
    for label, comparison in found:
        groups[comparison.review.judge or "", label.focus].append(comparison)
        by_agent[str(label.focus)].append(comparison.label is comparison.review.status)
    mismatches = [
        Mismatch(
            case_id=label.case_id,
            record_key=label.source_record_key,
            agent=label.focus,
            judge=review.judge or "",
            expected=expected,
            actual=review.status,
        )
        for label, (expected, review) in found
        if expected is not review.status
    ]
    return CalibrationReport(
        matched=len(found) - len(mismatches),
        compared=len(found),
        skipped=len(labels) * len(reports) - len(found),
        accuracy=1 - len(mismatches) / len(found),
        by_agent={agent: _agreement(matches) for agent, matches in by_agent.items()},
        groups=[calibrate(judge, agent, comparisons) for (judge, agent), comparisons in sorted(groups.items())],
        mismatches=mismatches,
        classification_mismatches=list(_misclassified(labels, reports[0])),
    )


def _agreement(matches: Sequence[bool]) -> dict[str, int | float]:
    return {"matched": sum(matches), "compared": len(matches), "accuracy": sum(matches) / len(matches)}


def _judged_by_rules(dataset: Path | None) -> Evaluation:
    with TemporaryDirectory() as folder:
        tests = dataset or write_demo_project(Path(folder))
        return evaluate(tests, mode="basic", judge="rules", output=Path(folder, "run"))


def _compare(labels: Sequence[Label], report: Evaluation) -> Iterator[tuple[Label, LabelComparison]]:
    reviews = {(test.record_key, review.agent): review for test in report.tests for review in test.reviews}
    for label in labels:
        if review := reviews.get((label.source_record_key, label.focus)):
            yield label, LabelComparison(Status(label.expected_status), review)


def _misclassified(labels: Sequence[Label], report: Evaluation) -> Iterator[str]:
    facts = {test.record_key: test.static_facts for test in report.tests}
    for label in labels:
        known = facts.get(label.source_record_key)
        expected = label.expected_assertion_classifications
        if not known or not expected:
            continue
        actual = [assertion.classification for assertion in known.data_flow.assertions]
        if actual != expected:
            yield f"{label.case_id}: expected {', '.join(expected)}; found {', '.join(actual) or 'none'}"
