"""Finds the facts that a mutant has only moved, by changing the layout around an element or its generated id."""

import re
from collections import defaultdict

from scoring.model.observations import ANCHOR, SEPARATOR, Facts, differing


def only_moved(original: Facts, mutated: Facts) -> set[str]:
    """Returns both paths of each. The change of layout itself still shows, in the children of some element."""
    unlike = [fact for fact in differing(original, mutated) if f"{SEPARATOR}html{SEPARATOR}" in fact]
    gone = [fact for fact in unlike if mutated.get(fact) is None]
    new = [fact for fact in unlike if original.get(fact) is None]
    if not (gone and new):
        return set()
    unshared_ids = _ids(original) ^ _ids(mutated)
    arrived = defaultdict(list)
    for fact in new:
        arrived[_identity(fact, unshared_ids), mutated[fact]].append(fact)
    moved = set()
    for fact in gone:
        if elsewhere := arrived[_identity(fact, unshared_ids), original[fact]]:
            moved |= {fact, elsewhere.pop(0)}
    return moved


def _ids(facts: Facts) -> set[str]:
    return {value for fact, value in facts.items() if value and fact.endswith(f"{SEPARATOR}@id")}


def _identity(fact: str, unshared_ids: set[str]) -> tuple[str, ...]:
    """It keeps the names on the way, so a card that lands in the wrong named list has not merely moved."""
    *_, element, property_name = fact.split(SEPARATOR)
    names = (name for match in ANCHOR.findall(fact) for name in match if name and name not in unshared_ids)
    return *names, re.split(r"[#\[ ]", element)[0], property_name
