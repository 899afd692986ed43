"""Finds which definition serves each step, in Behave's order of search, and why a step has none."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import lru_cache

from scoring.analysis.steps.definitions import Definition, Definitions
from scoring.analysis.steps.gherkin import GherkinStep

# Below this likeness, the nearest definition is more confusing than helpful.
NEAR_ENOUGH = 0.6


def bind(step: GherkinStep, definitions: Definitions) -> Definition | None:
    return _first_to_accept(step, definitions.candidates(step.text))


def _first_to_accept(step: GherkinStep, candidates: Sequence[Definition]) -> Definition | None:
    for step_type in (step.type, "step"):
        for definition in candidates:
            if definition.type == step_type and definition.accepts(step.text):
                return definition
    return None


def is_in_doubt(step: GherkinStep, chosen: Definition, definitions: Definitions) -> bool:
    """Returns whether a type that is not fully known decides between this definition and another."""
    if not chosen.approximate:
        return False
    others = [other for other in definitions.candidates(step.text) if other.function is not chosen.function]
    return _first_to_accept(step, others) is not None


def bind_as_older_behave(step: GherkinStep, definitions: Definitions) -> Definition | None:
    for definition in definitions.candidates(step.text):
        if definition.type in (step.type, "step") and definition.older_match(step.text):
            return definition
    return None


@lru_cache(maxsize=8)
def ambiguous_pairs(definitions: Definitions) -> list[tuple[Definition, Definition]]:
    """Pairs each definition with the later ones whose patterns it matches. Behave refuses to load such code."""
    positions = definitions.positions
    pairs = []
    for later in definitions.known:
        for earlier in definitions.candidates(later.pattern):
            if positions[earlier] < positions[later] and _shadows(earlier, later):
                pairs.append((earlier, later))
    return sorted(pairs, key=lambda pair: positions[pair[0]])


def _shadows(earlier: Definition, later: Definition) -> bool:
    if earlier.type != later.type or earlier.matcher is None or later.matcher is None:
        return False
    if earlier.conditional or later.conditional:
        return False
    if earlier.pattern == later.pattern and earlier.function is later.function:
        return False
    if earlier.approximate and earlier.pattern != later.pattern:
        return False
    return bool(earlier.matcher.matches(later.pattern))


def explain_unbound(step: GherkinStep, definitions: Definitions) -> tuple[str, Definition | None]:
    """Returns the cure for a step without a definition, and the definition that was probably meant."""
    for definition in definitions.candidates(step.text):
        if definition.accepts(step.text):
            return (
                f"It is defined for @{definition.type} but used as a {step.type.title()} step. "
                f"Add @{step.type} to the definition, or use @step.",
                definition,
            )
        if step.text.endswith(":") and definition.accepts(step.text[:-1]):
            return ("The step ends in a colon that its definition lacks. Add it there, or drop it here.", definition)
    uncommented = step.text.rpartition(" #")[0].rstrip()
    if uncommented and any(definition.accepts(uncommented) for definition in definitions.candidates(uncommented)):
        return "Gherkin takes a comment after a step for part of its text. Put it on a line of its own.", None
    nearest = _nearest(step.text, definitions)
    if nearest is None:
        return f"Define it with {definitions.way_to_define(step.type)}.", None
    if nearest.matcher is None:
        return f"The pattern of {nearest} does not compile, so Behave drops it. Correct the pattern.", nearest
    return f"The nearest definition is {nearest}. Make the two agree.", nearest


@lru_cache(maxsize=256)
def _nearest(text: str, definitions: Definitions) -> Definition | None:
    """Returns the first of the definitions whose pattern is most like the text, if it is near enough."""
    likeness = {}
    best = NEAR_ENOUGH
    for definition in definitions.known:
        comparison = SequenceMatcher(None, text, definition.pattern)
        if comparison.quick_ratio() >= best and comparison.ratio() >= best:  # the quick one is an upper bound
            best = comparison.ratio()
            likeness[definition] = best
    return max(likeness, key=likeness.__getitem__, default=None)
