"""Makes Behave's own matchers for a pattern without running the code that registers it."""

import re
from functools import lru_cache
from typing import Any

import parse
from behave.cucumber_expression import StepMatcher4CucumberExpressions
from behave.matchers import ParseMatcher, StepMatcherFactory
from cucumber_expressions.errors import CucumberExpressionError
from cucumber_expressions.parameter_type import ParameterType
from cucumber_expressions.parameter_type_registry import ParameterTypeRegistry

from scoring.analysis.steps.custom_types import CustomType

CUCUMBER = StepMatcher4CucumberExpressions.NAME
MATCHERS = StepMatcherFactory.make_step_matcher_class_mapping() | {CUCUMBER: StepMatcher4CucumberExpressions}
# A type whose pattern is not known accepts any text, or none.
ANY_TEXT_OR_NONE = ".*?"


@lru_cache(maxsize=4096)
def matcher_for(name: str, pattern: str, types: tuple[CustomType, ...], *, ignore_case: bool = False) -> Any:
    """Returns None for a pattern that does not compile."""
    kind = MATCHERS[name]
    if ignore_case:
        kind = type(kind.__name__, (kind,), {"CASE_SENSITIVE": False})
    try:
        if name == CUCUMBER:
            return kind(None, pattern, parameter_types=_parameter_types(types))
        if issubclass(kind, ParseMatcher):
            return kind(None, pattern, custom_types={found.name: _converter(found) for found in types}).compile()
        return kind(None, pattern).compile()
    except (ValueError, LookupError, NotImplementedError, re.error, CucumberExpressionError):
        return None


def _converter(found: CustomType) -> Any:
    """The real one cannot be run, so this one leaves the text as it is."""
    return parse.with_pattern(found.pattern or ANY_TEXT_OR_NONE, found.groups)(lambda text: text)


@lru_cache(maxsize=8)
def _parameter_types(types: tuple[CustomType, ...]) -> ParameterTypeRegistry:
    registry = ParameterTypeRegistry()
    for found in types:
        if registry.lookup_by_type_name(found.name) is None:
            registry.define_parameter_type(
                ParameterType(found.name, found.pattern or ANY_TEXT_OR_NONE, str, lambda *_: None)
            )
    return registry
