"""Follows the runs that a shard of a served application makes of the other shards' tests.

The mirror, the survey and so the sample of mutants come from all tests, and every shard must find the same.
"""

from actors.planning.first_runs import first_runs_of
from actors.planning.lookup import AnswerLookup
from actors.planning.projects import follow_project
from actors.planning.sources import ask_survey_run
from scoring.model.inventory import Inventory
from scoring.model.values import Value


class OtherShardsTest(Value):
    record_key: str


def other_shards_tests(inventory: Inventory) -> list[OtherShardsTest]:
    return [OtherShardsTest(record_key=key) for key in inventory.whole.by_key if key not in inventory.by_key]


def follow_shared_runs(lookup: AnswerLookup, subject: OtherShardsTest) -> None:
    """Asks for the test's first runs and its survey run, and for none of its controls or mutants."""
    test = lookup.started.inventory.whole.by_key[subject.record_key]
    first_runs = first_runs_of(lookup, test)
    project = follow_project(lookup, test.project_id)
    sources = project.sources.instrumented if project.sources else None
    if first_runs and project.application and sources:
        ask_survey_run(lookup, first_runs, project.application, sources)
