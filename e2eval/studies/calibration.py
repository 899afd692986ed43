"""Sets the reviews of one or more evaluations against labels."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from e2eval.api import evaluate
from e2eval.demo import write_demo_project
from e2eval.errors import InputError
from e2eval.inputs.evaluation import load_evaluation
from e2eval.inputs.labels import Label, label_for, read_labels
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
    """This counts the labels for which an evaluation has no review, and those for other code."""
    for_other_code: int = 0
    """This counts the skipped labels that were given for other code than their test has in the evaluation."""
    named_runs: list[str] = []
    """These runs were used because the labels name them."""
    judged_the_demo: bool = False
    accuracy: float
    by_agent: dict[str, dict[str, int | float]]
    groups: list[Calibration]
    """There is one for each judge and agent."""
    mismatches: list[Mismatch]
    classification_mismatches: list[str]


class Pairing(NamedTuple):
    evaluation: Evaluation
    labels: Sequence[Label]


def calibration_report(labels_file: Path, evaluations: Sequence[Path], dataset: Path | None) -> CalibrationReport:
    """Takes the evaluations, or else the dataset, or else the runs that the labels name, or else the demo."""
    labels = read_labels(labels_file)
    named_runs = {}
    if not (evaluations or dataset):
        named_runs = _by_named_run(labels_file, labels)
    judged_the_demo = not (evaluations or dataset or named_runs)
    if named_runs:
        pairings = [Pairing(_named_run(labels_file, folder), own) for folder, own in named_runs.items()]
    else:
        reports = [load_evaluation(path) for path in evaluations] or [_judged_by_rules(dataset)]
        if len({(report.judge, report.model) for report in reports}) < len(reports):
            raise InputError("Two evaluations have the same judge, so labels would count twice. Calibrate each alone.")
        pairings = [Pairing(report, labels) for report in reports]
    given = sum(len(pairing.labels) for pairing in pairings)
    pairings = [_without_labels_for_other_code(pairing) for pairing in pairings]
    for_other_code = given - sum(len(pairing.labels) for pairing in pairings)
    found = [pair for pairing in pairings for pair in _compare(pairing.labels, pairing.evaluation)]
    if not found and for_other_code:
        raise InputError(
            f"{labels_file}: the labelled tests have other code{' in the demo' if judged_the_demo else ''} than was "
            "labelled. Give the --evaluation of a run of the labelled code, or label them again."
        )
    if not found:
        raise InputError(
            f"{labels_file}: no labelled test, such as {labels[0].source_record_key}, has a review to compare with"
            f"{' in the demo' if judged_the_demo else ''}. "
            "Give the --evaluation of a run with a judge, the --dataset that holds those tests, or your own --golden."
        )
    # Evaluations that were given all have the same labels, and no judge changes how an assertion is classified.
    classified = pairings if named_runs else pairings[:1]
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
        skipped=given - len(found),
        for_other_code=for_other_code,
        named_runs=[str(folder) for folder in named_runs],
        judged_the_demo=judged_the_demo,
        accuracy=1 - len(mismatches) / len(found),
        by_agent={agent: _agreement(matches) for agent, matches in by_agent.items()},
        groups=[calibrate(judge, agent, comparisons) for (judge, agent), comparisons in sorted(groups.items())],
        mismatches=mismatches,
        classification_mismatches=[line for report, own in classified for line in _misclassified(own, report)],
    )


def _by_named_run(labels_file: Path, labels: Sequence[Label]) -> dict[Path, list[Label]]:
    """Returns nothing if no label names a run. Otherwise those that name none go with the first run that is named."""
    names = [label.run_folder for label in labels if label.run_folder]
    if not names:
        return {}
    by_run = defaultdict(list)
    for label in labels:
        folder = labels_file.resolve().parent / (label.run_folder or names[0])
        by_run[folder.resolve()].append(label)
    return by_run


def _named_run(labels_file: Path, folder: Path) -> Evaluation:
    if not (folder / "evaluation.json").is_file():
        raise InputError(
            f"{labels_file} names the run {folder}, which has no evaluation.json. Give another as --evaluation."
        )
    return load_evaluation(folder)


def _without_labels_for_other_code(pairing: Pairing) -> Pairing:
    """A label that names no code holds for any, unless another was given for the very code that the test has."""
    digests = {test.record_key: test.content_digest for test in pairing.evaluation.tests}
    of_test = defaultdict(list)
    for label in pairing.labels:
        of_test[label.source_record_key].append(label)
    kept = []
    for label in pairing.labels:
        key = label.source_record_key
        if key not in digests or label is label_for(of_test[key], key, label.focus, digests[key]):
            kept.append(label)
    return Pairing(pairing.evaluation, kept)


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
