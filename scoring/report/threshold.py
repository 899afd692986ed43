"""The gate of `--fail-under`."""

from collections.abc import Sequence

from scoring.report.fixes import Fix
from scoring.report.tests import TestReport
from scoring.scores.formulas import mean_of_known


def why_under(threshold: float, tests: Sequence[TestReport], fixes: Sequence[Fix], *, complete: bool) -> list[str]:
    """Empty if the gate passes. A test whose major and critical findings are all waived is left out."""
    if not complete:
        return ["the run is incomplete"]
    waived, standing = set[str](), set[str]()
    for fix in (fix for fix in fixes if fix.severity.high):
        (waived if fix.waived_because else standing).update(fix.keys)
    counted = [test for test in tests if test.record_key in standing or test.record_key not in waived]
    average = mean_of_known(test.comparable_score for test in counted)
    unknown = [test.record_key for test in counted if test.comparable_score is None]
    reasons = []
    if unknown:
        others = f" and {len(unknown) - 1} more have" if unknown[1:] else " has"
        reasons.append(f"{unknown[0]}{others} no score with enough evidence behind it")
    if average is not None and average < threshold:
        reasons.append(f"the average score, {average:.2f}, is under {threshold:g}")
    return reasons if counted else ["every test is waived"]
