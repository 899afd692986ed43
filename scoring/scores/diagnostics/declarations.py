"""This module finds which scenarios declare which behaviour, by their words alone."""

from collections.abc import Sequence
from typing import Literal

from scoring.judging.briefs import scenario_of
from scoring.judging.rules.coverage import WEAK_SHARE, match
from scoring.model.agents import Contract
from scoring.model.inventory import Test
from scoring.model.static_facts import StaticFacts

Declarations = dict[str, dict[str, Literal["strong", "weak"]]]
"""Declarations are keyed by behaviour and record key. Strong means that a Then step speaks of it too."""


def static_behavior_coverage(contract: Contract, suite: Sequence[tuple[Test, StaticFacts]]) -> Declarations:
    scenarios = {test.record_key: scenario_of(test, facts) for test, facts in suite}
    declarations: Declarations = {}
    for behavior in contract:
        declarations[behavior.behavior_id] = {}
        for record_key, scenario in scenarios.items():
            found = match(behavior, scenario)
            if found.share >= WEAK_SHARE:
                declarations[behavior.behavior_id][record_key] = "strong" if found.is_strong else "weak"
    return declarations
