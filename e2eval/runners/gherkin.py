"""Gives a parsed scenario its id, its tags and its requirement, whichever runner it is for."""

from collections.abc import Iterator
from typing import Any

from behave.model import Rule, ScenarioOutline

from e2eval.inputs.requirements import Requirement, without_a_story
from scoring.model.naming import LONGEST_ID, row_ids, slug

ABOUT_NO_REQUIREMENT = (
    "there is no requirement, so its scenarios' alignment and its coverage are not judged. "
    "Say under the Feature what it must do (a user story does not), or link one by a tag (--requirements-file)."
)


def _lineage(scenario: Any) -> Iterator[Any]:
    while scenario:
        yield scenario
        scenario = scenario.parent


def tags_of(scenario: Any) -> list[str]:
    """Returns the tags of the scenario and of all that holds it, the nearest first."""
    return [tag for part in _lineage(scenario) for tag in part.tags]


def described(scenario: Any, feature_name: str) -> Requirement:
    """Returns the requirement that the Rule or the Feature describes. A Rule's title will do for a description."""
    for part in _lineage(scenario):
        if isinstance(part, Rule):
            text = without_a_story(part.description) or part.name
            return Requirement(f"{feature_name}.{slug(part.name)[:LONGEST_ID]}", text)
    return Requirement(feature_name, without_a_story(scenario.feature.description) if scenario else "")


def ids_of(scenarios: list[Any]) -> Iterator[str]:
    """Makes the ids from the words alone, so that they survive moved lines and rows."""
    row_id_at: dict[int, str] = {}
    for scenario in scenarios:
        if scenario is None:
            yield "unreadable"
        elif isinstance(scenario.parent, ScenarioOutline):
            if scenario.line not in row_id_at:
                rows = scenario.parent.scenarios
                ids = row_ids(scenario.parent.name, [row._row.cells for row in rows])
                row_id_at.update(zip((row.line for row in rows), ids, strict=True))
            yield row_id_at[scenario.line]
        else:
            yield slug(scenario.name)[:LONGEST_ID] or "untitled"
