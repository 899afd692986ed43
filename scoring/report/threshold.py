"""This module is the gate of `--fail-under`."""

from collections.abc import Sequence

from scoring.report.fixes import Fix
from scoring.report.tests import TestReport
from scoring.scores.formulas import mean_of_known


def why_under(threshold: float, tests: Sequence[TestReport], fixes: Sequence[Fix], *, complete: bool) -> list[str]:
    """Returns why the gate fails, if it does. A test whose major and critical findings are all waived is left out."""
    if not complete:
        return ["the run is incomplete"]
    serious = [fix for fix in fixes if fix.severity.high]
    waived = {key for fix in serious if fix.waived_because for key in fix.keys}
    not_waived = {key for fix in serious if not fix.waived_because for key in fix.keys}
    counted = [test for test in tests if test.record_key in not_waived or test.record_key not in waived]
    if not counted:
        return ["every test is waived"]
    average = mean_of_known(test.comparable_score for test in counted)
    unknown = [test.record_key for test in counted if test.comparable_score is None]
    reasons = []
    if unknown:
        others = f" and {len(unknown) - 1} more have" if len(unknown) > 1 else " has"
        reasons.append(f"{unknown[0]}{others} no score with enough evidence behind it")
    if average is not None and average < threshold:
        reasons.append(f"the average score, {average:.2f}, is under {threshold:g}")
    return reasons
