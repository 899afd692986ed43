"""Failure Attribution is an ordered list of named rules, of which the first to apply decides."""

from scoring.causes.attribution import blame, experiments, history, loading, proofs
from scoring.causes.attribution.base import AttributionRules
from scoring.causes.attribution.case import Case
from scoring.causes.attribution.origins import Attribution, Origin

SETTLED = AttributionRules([*proofs.RULES, *loading.RULES])
"""These hold on either engine, and need no other run."""
RULES = AttributionRules([*SETTLED, *proofs.AFTER_CONFIRMATION, *experiments.RULES, *blame.RULES])


def attribute(case: Case) -> Attribution:
    attribution = RULES.first(case)
    assert attribution, "the last rule always applies"
    if attribution.origin is Origin.INDETERMINATE:
        return history.RULES.first(case) or attribution
    return attribution


def needs_confirmation(case: Case) -> bool:
    return SETTLED.first(case) is None


def needs_experiments(case: Case) -> bool:
    return needs_confirmation(case) and proofs.AFTER_CONFIRMATION.first(case) is None
