"""Finds which definition serves each step, in Behave's order of search, and why a step has none."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import combinations

from scoring.analysis.steps.definitions import Definition
from scoring.analysis.steps.gherkin import GherkinStep

# Below this likeness, the nearest definition is more confusing than helpful.
NEAR_ENOUGH = 0.6


def bind(step: GherkinStep, definitions: Sequence[Definition]) -> Definition | None:
    for step_type in (step.type, "step"):
        for definition in definitions:
            if definition.type == step_type and definition.accepts(step.text):
                return definition
    return None


def is_in_doubt(step: GherkinStep, chosen: Definition, definitions: Sequence[Definition]) -> bool:
    """Returns whether a type that is not fully known decides between this definition and another."""
    if not chosen.approximate:
        return False
    others = [definition for definition in definitions if definition.function is not chosen.function]
    return bind(step, others) is not None


def bind_as_older_behave(step: GherkinStep, definitions: Sequence[Definition]) -> Definition | None:
    for definition in definitions:
        if definition.type in (step.type, "step") and definition.older_match(step.text):
            return definition
    return None


@lru_cache(maxsize=8)
def ambiguous_pairs(definitions: tuple[Definition, ...]) -> list[tuple[Definition, Definition]]:
    """Pairs each definition with the later ones whose patterns it matches. Behave refuses to load such code."""
    pairs = []
    for earlier, later in combinations(definitions, 2):
        if earlier.type != later.type or earlier.matcher is None or later.matcher is None:
            continue
        if earlier.conditional or later.conditional:
            continue
        if earlier.pattern == later.pattern and earlier.function is later.function:
            continue
        if earlier.matcher.matches(later.pattern) and (not earlier.approximate or earlier.pattern == later.pattern):
            pairs.append((earlier, later))
    return pairs


def explain_unbound(step: GherkinStep, definitions: Sequence[Definition]) -> tuple[str, Definition | None]:
    """Returns the cure for a step without a definition, and the definition that was probably meant."""
    for definition in definitions:
        if definition.accepts(step.text):
            return (
                f"It is defined for @{definition.type} but used as a {step.type.title()} step. "
                f"Add @{step.type} to the definition, or use @step.",
                definition,
            )
        if step.text.endswith(":") and definition.accepts(step.text[:-1]):
            return ("The step ends in a colon that its definition lacks. Add it there, or drop it here.", definition)
    likeness = {other: SequenceMatcher(None, step.text, other.pattern).ratio() for other in definitions}
    nearest = max(likeness, key=likeness.__getitem__, default=None)
    if nearest is None or likeness[nearest] < NEAR_ENOUGH:
        return f"Define it with @{step.type}.", None
    if nearest.matcher is None:
        return f"The pattern of {nearest} does not compile, so Behave drops it. Correct the pattern.", nearest
    return f"The nearest definition is {nearest}. Make the two agree.", nearest
