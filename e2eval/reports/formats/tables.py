"""Writes flat CSV, with a row for each test, requirement, mutant and finding."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping

from pydantic import BaseModel

from scoring.report.evaluation import Evaluation

FORMULA_STARTS = ("=", "+", "-", "@")
CONTROL_CHARACTERS = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
TEST_COLUMNS = (
    *("record_key", "project_id", "requirement_id", "test_id", "scenario_title", "complete", "judge", "risk"),
    *("hard_gates", "origin", "test_quality_score", "basic_test_quality_score", "full_test_quality_score"),
    *("lacks_runtime_evidence", "confidence_coverage", "mutation_score"),
)
REQUIREMENT_COLUMNS = (
    *("suite_key", "project_id", "requirement_id", "complete", "test_count", "requirement_adequacy_score"),
    *("runtime_pass_rate", "mutation_score"),
)
MUTANT_COLUMNS = ("mutant_id", "operator", "file", "line", "start", "end", "original", "replacement", "status")

Row = Mapping[str, object]


def tables(run: Evaluation) -> list[str]:
    """Returns the tables of the tests, the requirements, the mutants and the findings. One with no rows is empty."""
    requirements = (_columns(suite, REQUIREMENT_COLUMNS) for suite in run.requirements)
    return [_csv(list(rows)) for rows in (_tests(run), requirements, _mutants(run), _findings(run))]


def _tests(run: Evaluation) -> Iterator[Row]:
    for test in run.tests:
        yield {
            **_columns(test, TEST_COLUMNS),
            "baseline": test.runtime.status if test.runtime else None,
            "mutants_killed": test.mutation.killed if test.mutation else None,
            "mutants_survived": test.mutation.survived if test.mutation else None,
            **test.dimension_scores,
            "verdict": test.verdict,
            "why_not_shown": test.why_not_shown,
        }


def _mutants(run: Evaluation) -> Iterator[Row]:
    for project, mutants in run.mutation_results.items():
        for mutant in mutants:
            counts = {"killed_by": len(mutant.killed_by_record_keys), "survived": len(mutant.survived_record_keys)}
            yield {"project_id": project, **_columns(mutant, MUTANT_COLUMNS), **counts}


def _findings(run: Evaluation) -> Iterator[Row]:
    for rank, fix in enumerate(run.fixes, 1):
        for here in fix.occurrences:
            yield {
                "rank": rank,
                **_columns(fix, ("rule", "severity")),
                **_columns(here, ("key", "project_id")),
                **{name: getattr(here.place, name, None) for name in ("file_path", "line_start", "quote")},
                **_columns(here, ("problem", "proof")),
                **_columns(fix, ("advice", "waived_because")),
            }


def _columns(value: BaseModel, names: Iterable[str]) -> Row:
    return {name: getattr(value, name) for name in names}


def _csv(rows: list[Row]) -> str:
    if not rows:
        return ""
    text = io.StringIO()
    csv.writer(text).writerows([rows[0].keys(), *(map(_cell, row.values()) for row in rows)])
    return text.getvalue()


def _cell(value: object) -> object:
    """A spreadsheet takes what follows an apostrophe as text."""
    if isinstance(value, tuple):
        value = " ".join(value)
    if not isinstance(value, str):
        return value
    text = CONTROL_CHARACTERS.sub(" ", value)
    return f"'{text}" if text.lstrip().startswith(FORMULA_STARTS) else text
