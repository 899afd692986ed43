"""Follows the runs that a shard makes of the other shards' tests.

A mirror, a survey and the choice of mutants under a cap come from all tests, and every shard must find the same.
"""

from actors.planning.browser_runs import BrowserRuns
from actors.planning.first_runs import first_runs_of
from actors.planning.lookup import AnswerLookup
from actors.planning.projects import follow_project
from actors.planning.sources import ask_survey_run
from scoring.model.inventory import Inventory
from scoring.model.values import Value
from scoring.scores.evidence import TestEvidence


class OtherShardsTest(Value):
    record_key: str


def other_shards_tests(inventory: Inventory) -> list[OtherShardsTest]:
    return [OtherShardsTest(record_key=key) for key in inventory.whole.by_key if key not in inventory.by_key]


def follow_shared_runs(lookup: AnswerLookup, subject: OtherShardsTest) -> None:
    """Asks for the test's runs as far as the shards share them, and never for those under mutants."""
    test = lookup.started.inventory.whole.by_key[subject.record_key]
    project = follow_project(lookup, test.project_id)
    if project.plan and project.plan.pool:
        BrowserRuns(lookup, TestEvidence(test, lookup.static(test)), stops_at_controls=True).follow()
    elif lookup.started.inventory.served_application:
        first_runs = first_runs_of(lookup, test)
        sources = project.sources.instrumented if project.sources else None
        if first_runs and project.application and sources:
            ask_survey_run(lookup, first_runs, project.application, sources)
