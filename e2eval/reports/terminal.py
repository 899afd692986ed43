"""Prints what the commands show when they end."""

import re
import shlex
from collections import defaultdict
from pathlib import Path

from rich.table import Table

from e2eval.reports import patches, wording
from e2eval.reports.files import PAGE
from e2eval.reports.fitting import LONGEST_CELL, fits, print_table, print_wrapped, table_of
from e2eval.reports.markdown import TEMPLATES
from scoring.comparing.sweep import Sweep
from scoring.model.naming import name_some
from scoring.model.runs import Outcome
from scoring.model.scope import Mode
from scoring.report.evaluation import Evaluation
from scoring.report.projects import ProjectReport
from scoring.report.redundancy import redundant_tests
from scoring.report.tests import TestReport
from scoring.scores.risk import Risk
from scoring.scores.verdicts import TestVerdict
from scoring.strengthening.patches import Strengthening

MOST_ROWS = 20
MOST_WARNINGS = 5
# Users' text could move the cursor, or forge a line.
TEXTS = TEMPLATES.overlay(finalize=lambda value: re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(value)), cache_size=0)


def print_closing_table(evaluation: Evaluation, folder: Path, *, is_running: bool = False) -> None:
    if evaluation.since and not evaluation.tests:
        print_wrapped(_text("change", run=evaluation))
        return
    print_wrapped(wording.headline(evaluation))
    print_wrapped(_text("fixes", run=evaluation))
    if len(evaluation.tests) <= MOST_ROWS or len(evaluation.projects) == 1:
        _print_tests(evaluation)
    else:
        print_table(_projects_table(evaluation))
    lines = [f"Risk: {wording.counts(test.risk for test in evaluation.tests)}."]
    if evaluation.mode is Mode.FULL:
        lines.append(_baselines_line(evaluation))
    failed = [
        test
        for test in evaluation.tests
        if test.runtime and test.runtime.failure and test.runtime.status is not Outcome.SKIPPED
    ]
    if failed:
        lines.append(f"Causes of failure: {wording.failures(test.origin for test in failed)}.")
    if any(test.was_to_face_mutants for test in evaluation.tests):
        lines += _not_shown_lines(evaluation)
    if evaluation.mutation_results:
        statuses = (mutant.status for mutants in evaluation.mutation_results.values() for mutant in mutants)
        lines.append(f"Mutants: {wording.counts(statuses)}.")
    if redundant := redundant_tests(evaluation):
        seconds = sum(each.seconds for each in redundant)
        lines.append(
            f"Tests that catch nothing that another does not: {len(redundant)}, which take {seconds:.1f} s. "
            "The report names them."
        )
    lines += _last_lines(evaluation, is_running)
    for line in lines:
        print_wrapped(wording.printable(line, 1000))
    if evaluation.since:
        print()
        print_wrapped(_text("change", run=evaluation))
    print(wording.printable(f"Report: {folder / PAGE}", 1000))


def print_fix(result: Strengthening, folder: Path) -> None:
    if result.patches:
        patch = result.patches[0]
        print_wrapped("\n".join(patches.notes(patch)))
        print(patch.diff)
    print(f"For all the others: e2eval strengthen {shlex.quote(str(folder))}")


def print_status(evaluation: Evaluation, is_running: bool) -> None:
    total = len(evaluation.tests)
    if is_running:
        state = "Running"
    elif evaluation.complete:
        state = "Finished"
    else:
        state = "Stopped"
    lines = [f"{state}: {total - evaluation.run_health.unfinished_tests} of {wording.tests(total)} done."]
    lines.append(wording.headline(evaluation))
    if evaluation.mode is Mode.FULL:
        lines.append(_baselines_line(evaluation))
    lines += _last_lines(evaluation, is_running)
    print(*(wording.printable(line, 1000) for line in lines), sep="\n")


def _not_shown_lines(evaluation: Evaluation) -> list[str]:
    record_keys = defaultdict(list)
    for test in evaluation.tests:
        if test.why_not_shown:
            record_keys[test.why_not_shown].append(test.record_key)
    return [f"Not shown: {name_some(keys)}: {reason}" for reason, keys in record_keys.items()][:MOST_WARNINGS]


def _baselines_line(evaluation: Evaluation) -> str:
    return f"Baselines: {wording.counts(test.runtime.status for test in evaluation.tests if test.runtime)}."


def _last_lines(evaluation: Evaluation, is_running: bool) -> list[str]:
    """Names the judge, the first warnings and any work that is left."""
    lines = [wording.judge(evaluation)]
    lines += [f"Warning: {warning}" for warning in evaluation.runtime_warnings[:MOST_WARNINGS]]
    if evaluation.runtime_warnings[MOST_WARNINGS:]:
        lines.append(f"The report has all {len(evaluation.runtime_warnings)} warnings.")
    if not evaluation.complete:
        lines.append(f"Incomplete: {wording.work_left(evaluation, is_running=is_running)}")
    return lines


def _print_tests(evaluation: Evaluation) -> None:
    """Lists the best first, or only the weakest of many. Where a table would not fit, a test takes two lines."""
    tests = wording.ranked(evaluation.tests)
    if evaluation.mode is Mode.BASIC and tests[MOST_ROWS:]:
        tests.sort(key=lambda test: -(test.shown_score or 0))
    rows = [_test_row(evaluation, test) for test in tests[-MOST_ROWS:]]
    table = table_of(("Test", "Verdict", "Score", "Risk"), rows)
    if fits(table) and all(len(name) <= LONGEST_CELL for name, *_ in rows):
        print_table(table)
    else:
        print()
        for name, verdict, score, risk in rows:
            print_wrapped(name)
            print_wrapped("    " + ", ".join(filter(None, [verdict, f"score {score}", f"risk {risk}"])))
        print()
    if tests[MOST_ROWS:]:
        print_wrapped(f"These are the last {MOST_ROWS} of {len(tests)}. The report has them all.")


def _test_row(evaluation: Evaluation, test: TestReport) -> tuple[str, ...]:
    """The name is one that `explain` takes. An id that is made from the title needs no title beside it."""
    name = f"{test.requirement_id}::{test.test_id}" if len(evaluation.projects) == 1 else test.record_key
    if test.test_id.isdigit() and test.scenario_title:
        name = f"{name} {test.scenario_title}"
    elif len(name) > LONGEST_CELL and test.scenario_title:  # a title can be wrapped
        name = test.scenario_title
    verdict = wording.verdict(test) if evaluation.mode is Mode.FULL else ""
    return wording.printable(name), verdict, wording.test_score(test), test.risk


def _projects_table(evaluation: Evaluation) -> Table:
    """Lists the projects with the most critical tests first."""
    projects = sorted(evaluation.projects, key=lambda project: -project.risk_counts.get(Risk.CRITICAL, 0))
    rows = [_project_row(project) for project in projects[:MOST_ROWS]]
    table = table_of(tuple(rows[0]), (tuple(row.values()) for row in rows))
    if len(projects) > MOST_ROWS:
        table.caption = f"{len(projects) - MOST_ROWS} more projects are in the report."
    return table


def _project_row(project: ProjectReport) -> dict[str, str]:
    counts = {"Tests": project.test_count, "Critical": project.risk_counts.get(Risk.CRITICAL, 0)}
    if project.evaluation_mode is Mode.FULL:
        counts = {
            verdict.replace("_", " ").capitalize(): project.verdict_counts.get(verdict, 0) for verdict in TestVerdict
        }
    return {
        "Project": project.project_id,
        **{name: str(count) for name, count in counts.items()},
        "Score": wording.score(project.average_test_quality_score),
    }


def print_text(name: str, **values: object) -> None:
    print(_text(name, **values), end="")


def _text(name: str, **values: object) -> str:
    return TEXTS.get_template(f"{name}.txt.jinja").render(values)


def print_sweep(sweep: Sweep, folder: Path) -> None:
    rows = (
        (
            variant.name + ("" if variant.overview.complete else " (incomplete)"),
            *map(wording.estimate, (variant.overview.score, variant.overview.passing, variant.overview.caught)),
            wording.dollars(variant.reviews_usd),
            wording.overall(variant.against_first) if number else "",
        )
        for number, variant in enumerate(sweep.variants)
    )
    headers = ("Variant", "Score", "Passing", "Mutants caught", "Its reviews", "Score against the first")
    print_table(table_of(headers, rows))
    if any(variant.reviews_usd for variant in sweep.variants):
        print('"Its reviews" counts cached and shared answers too; "Spent in all" only the calls made.')
    print(f"Spent in all: {wording.dollars(sweep.spent_usd)}.", f"Report: {folder / 'sweep.html'}", sep="\n")
