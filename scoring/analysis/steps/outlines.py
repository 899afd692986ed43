"""Reads Scenario Outlines and their rows: those that a file has, and those that a hook adds as the suite runs."""

import copy
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from behave.model import Examples, ScenarioOutline, Table
from behave.parser import ParserError, parse_feature


@lru_cache(maxsize=16)
def outlines_in(text: str, language: str | None) -> dict[int, Any]:
    """Returns Behave's own Outlines by line. A file that does not parse has none."""
    try:
        feature = parse_feature(text, language)
    except (ParserError, KeyError):
        return {}
    parts = feature.walk_scenarios(with_outlines=True) if feature else ()
    return {part.line: part for part in parts if isinstance(part, ScenarioOutline)}


def tables_of(outline: Any) -> dict[int, list[int]]:
    """Maps the line of each Examples to the positions of its rows. With no Examples, the Outline's line stands in."""
    tables = {}
    position = 0
    for examples in outline.examples:
        count = len(examples.table.rows) if examples.table else 0
        tables[examples.line] = list(range(position, position + count))
        position += count
    return tables or {outline.line: []}


def values_of(scenario: Any) -> dict[str, str]:
    """Returns the cells of a row's scenario, by their headings."""
    return dict(zip(scenario._row.headings, scenario._row.cells, strict=False))


def with_one_row(outline: Any, values: Mapping[str, str]) -> Any:
    """Returns the scenario that Behave makes of the Outline and this row. It has the Outline's line."""
    table = Table(list(values), line=outline.line)
    table.add_row(list(values.values()), line=outline.line)
    alone = copy.copy(outline)
    alone.examples = [Examples(outline.filename, outline.line, "Examples", "", table=table)]
    alone._scenarios = []
    return alone.scenarios[0]
