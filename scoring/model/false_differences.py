"""Finds the facts that only seem to differ under a mutant: through its layout, random numbers or timing."""

import re
from collections import defaultdict

from scoring.model.observations import ANCHOR, SEPARATOR, Facts, differing

HOLDS_CLASSES = re.compile(r" > @class$| > style\b[^>]* > @text$")
RANDOM_ENDING = re.compile(r"(?<=[-_])[^\W_]{8,}$")
ANIMATED = re.compile(r"(?:^|;) *(?:transition|animation)-[\w-]+:")
RANDOM_NUMBER = re.compile(r"\d{12,}")


def false_differences(original: Facts, mutated: Facts) -> set[str]:
    unlike = [fact for fact in differing(original, mutated) if f"{SEPARATOR}html{SEPARATOR}" in fact]
    renumbered = {
        fact
        for fact in filter(HOLDS_CLASSES.search, unlike)
        if RANDOM_NUMBER.split(original.get(fact) or "") == RANDOM_NUMBER.split(mutated.get(fact) or "")
    }
    in_motion = {fact for fact in unlike if _is_in_motion(fact, original) or _is_in_motion(fact, mutated)}
    return renumbered | in_motion | _only_moved(unlike, original, mutated)


def _is_in_motion(fact: str, facts: Facts) -> bool:
    """A script that animates an element writes its style many times, so a look finds it anywhere on its way."""
    return fact.endswith(f"{SEPARATOR}@style") and ANIMATED.search(facts.get(fact) or "") is not None


def _only_moved(unlike: list[str], original: Facts, mutated: Facts) -> set[str]:
    """Returns both paths of each. The change of layout itself still shows, in the children of some element."""
    gone = [fact for fact in unlike if mutated.get(fact) is None]
    new = [fact for fact in unlike if original.get(fact) is None]
    if not (gone and new):
        return set()
    generated = _generated(_ids(original), _ids(mutated))
    arrived = defaultdict(list)
    for fact in new:
        arrived[_identity(fact, generated), mutated[fact]].append(fact)
    moved = set()
    for fact in gone:
        if elsewhere := arrived[_identity(fact, generated), original[fact]]:
            moved |= {fact, elsewhere.pop(0)}
    return moved


def _ids(facts: Facts) -> set[str]:
    return {value for fact, value in facts.items() if value and fact.endswith(f"{SEPARATOR}@id")}


def _generated(ours: set[str], theirs: set[str]) -> set[str]:
    """One more random number gives each element its neighbour's id, so those that both pages have may count too."""
    unshared = ours ^ theirs
    shapes = {RANDOM_ENDING.sub("*", name) for name in unshared}
    return unshared | {name for name in ours & theirs if RANDOM_ENDING.sub("*", name) in shapes}


def _identity(fact: str, generated: set[str]) -> tuple[str, ...]:
    """It keeps the names on the way, so a card that lands in the wrong named list has not merely moved."""
    *_, element, property_name = fact.split(SEPARATOR)
    names = (name for match in ANCHOR.findall(fact) for name in match if name and name not in generated)
    return *names, re.split(r"[#\[ ]", element)[0], property_name
