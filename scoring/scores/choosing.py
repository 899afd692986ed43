"""Chooses the mutants to run under a cap, so that each test has enough for a verdict."""

from collections import Counter
from collections.abc import Mapping, Sequence, Set
from typing import NamedTuple

from scoring.model.mutants import MutationPlan

# About half of those that a test reaches turn out to be its own, and a strong verdict takes five.
ENOUGH_FOR_A_TEST = 12


class ReachedMutants(NamedTuple):
    """The first two hold only mutants that would change a value in the test's run."""

    in_action: Set[str]
    at_any_time: Set[str]
    on_server: Set[str] = frozenset()


def choose_mutants(plan: MutationPlan, reach: Mapping[str, ReachedMutants]) -> list[str]:
    """Gives the test with the fewest one more, again and again. The places that are left go to the fair sample."""
    pool = set(plan.pool)
    certain = {mutant.mutant_id for mutant in plan.mutants} - pool
    useful = {key: _useful(own) for key, own in reach.items()}
    counts = {key: len(mutant_ids & certain) for key, mutant_ids in useful.items()}
    # Where places are scarce, a mutant that several tests reach serves them all.
    served = Counter[str]()
    if plan.places < ENOUGH_FOR_A_TEST * len(reach):
        served.update(mutant_id for mutant_ids in useful.values() for mutant_id in mutant_ids)
    preferred = sorted(plan.pool, key=lambda mutant_id: -served[mutant_id])
    chosen: dict[str, None] = {}
    while counts and len(chosen) < plan.places:
        neediest = min(counts, key=lambda key: (counts[key], key))
        left = [mutant_id for mutant_id in preferred if mutant_id in useful[neediest] and mutant_id not in chosen]
        if not left or counts[neediest] >= ENOUGH_FOR_A_TEST:
            del counts[neediest]
            continue
        mutant_id = _next_for(reach[neediest], left, useful[neediest] & chosen.keys())
        chosen[mutant_id] = None
        for key in counts:
            if mutant_id in useful[key]:
                counts[key] += 1
    others = [mutant_id for mutant_id in plan.pool if mutant_id not in chosen]
    return [*chosen, *others][: plan.places]


def _next_for(reached: ReachedMutants, left: Sequence[str], chosen: Set[str]) -> str:
    """What the action reaches comes first. Within that, the server and the page take turns."""
    wants_the_server = 2 * len(chosen & reached.on_server) < len(chosen)
    return min(
        left, key=lambda found: (found not in reached.in_action, (found in reached.on_server) != wants_the_server)
    )


def _useful(reached: ReachedMutants) -> Set[str]:
    """A server tells only the first time that code runs, so what the set-up reached may run in the action too."""
    if len(reached.in_action) >= ENOUGH_FOR_A_TEST:
        return reached.in_action
    return reached.at_any_time
