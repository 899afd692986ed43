"""Failure Attribution: an ordered list of named rules, of which the first to apply decides."""

from scoring.attribution import blame, experiments, loading, proofs
from scoring.attribution.base import Rules
from scoring.attribution.case import Case
from scoring.attribution.origins import Attribution

SETTLED = Rules([*proofs.RULES, *loading.RULES])
"""These hold on either engine, and need no other run."""
RULES = Rules([*SETTLED, *proofs.AFTER_CONFIRMATION, *experiments.RULES, *blame.RULES])


def attribute(case: Case) -> Attribution:
    attribution = RULES.first(case)
    assert attribution, "the last rule always applies"
    return attribution


def needs_confirmation(case: Case) -> bool:
    return SETTLED.first(case) is None


def needs_experiments(case: Case) -> bool:
    return needs_confirmation(case) and proofs.AFTER_CONFIRMATION.first(case) is None
