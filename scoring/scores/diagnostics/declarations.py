"""Which scenarios declare which behaviour, by their words alone."""

from collections.abc import Sequence
from typing import Literal

from scoring.judging.briefs import scenario_of
from scoring.judging.rules.coverage import WEAK_SHARE, match
from scoring.model.agents import Contract
from scoring.model.inventory import Test
from scoring.model.static_facts import StaticFacts

Declarations = dict[str, dict[str, Literal["strong", "weak"]]]
"""By behaviour and record key. Strong means that a Then step speaks of it too."""


def static_behavior_coverage(contract: Contract, suite: Sequence[tuple[Test, StaticFacts]]) -> Declarations:
    scenarios = {test.record_key: scenario_of(test, facts) for test, facts in suite}
    return {
        behavior.behavior_id: {
            record_key: "strong" if found.is_strong else "weak"
            for record_key, scenario in scenarios.items()
            if (found := match(behavior, scenario)).share >= WEAK_SHARE
        }
        for behavior in contract
    }
