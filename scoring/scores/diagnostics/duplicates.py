"""Duplicates are tests of one suite that say or check the same thing."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping

from scoring.analysis.sentences import unquoted
from scoring.model.static_facts import StaticFacts
from scoring.model.values import Value


class DuplicateGroup(Value):
    kind: str
    record_keys: tuple[str, ...]


class SuiteStaticAnalysis(Value):
    duplicate_groups: tuple[DuplicateGroup, ...]
    unique_contribution_records: tuple[str, ...]
    """These tests are not an earlier one's scenario again, with the same or other data."""
    semantic_duplicate_ratio: float


def _exact(facts: StaticFacts) -> object:
    return tuple((step.type, *(step.evidence.quote or "").split()[1:]) for step in facts.scenario_steps)


def _without_data(facts: StaticFacts) -> object:
    return tuple(_numberless(unquoted(step)).casefold() for step in facts.gherkin_steps)


def _oracle_shape(facts: StaticFacts) -> object:
    checks = (check for check in facts.data_flow.checks if not check.flaw)
    return frozenset((read.source, _numberless(read.locator), read.aspect) for check in checks for read in check.reads)


def _numberless(text: str) -> str:
    return re.sub(r"\d+(\.\d+)?", "0", text)


SIGNATURES: dict[str, Callable[[StaticFacts], object]] = {
    "exact_scenario": _exact,
    "semantic_scenario": _without_data,
    "oracle_shape": _oracle_shape,
}


def find_duplicates(suite: Mapping[str, StaticFacts]) -> SuiteStaticAnalysis:
    """A group is reported under the closest kind of likeness that it has."""
    groups: dict[tuple[str, ...], str] = {}
    for kind, signature in SIGNATURES.items():
        alike = defaultdict(list)
        for record_key, facts in suite.items():
            alike[signature(facts) or record_key].append(record_key)
        for keys in alike.values():
            if len(keys) > 1:
                groups.setdefault(tuple(keys), kind)
    repeats = {key for keys, kind in groups.items() if kind != "oracle_shape" for key in keys[1:]}
    return SuiteStaticAnalysis(
        duplicate_groups=tuple(DuplicateGroup(kind=kind, record_keys=keys) for keys, kind in groups.items()),
        unique_contribution_records=tuple(key for key in suite if key not in repeats),
        semantic_duplicate_ratio=len(repeats) / max(1, len(suite)),
    )
