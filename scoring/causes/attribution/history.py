"""These rules use an earlier run, where this run alone leaves the cause open."""

from scoring.causes.attribution.base import TIED, AttributionRules, Found, observed
from scoring.causes.attribution.case import Case
from scoring.causes.attribution.origins import Origin

RULES = AttributionRules()


@RULES.add(Origin.APPLICATION_DEFECT, TIED)
def application_changed(case: Case) -> Found | None:
    if not case.passed_on_another_version or any(repeat.passed for repeat in case.repeats):
        return None
    return Found(
        "The test is unchanged and passed in the baseline, and the application has changed since.",
        "Mend the application's change, or the test if that change is meant.",
        [observed(case.failure)],
    )
