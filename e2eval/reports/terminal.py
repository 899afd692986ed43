"""Prints what the commands show when they end."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Column, Table

from e2eval.reports import patches, wording
from e2eval.reports.files import PAGE
from e2eval.reports.markdown import TEMPLATES
from scoring.comparing.sweep import Sweep
from scoring.model.naming import name_some
from scoring.model.runs import Outcome
from scoring.model.scope import Mode
from scoring.report.evaluation import Evaluation
from scoring.report.projects import ProjectReport
from scoring.scores.risk import Risk
from scoring.strengthening.patches import Strengthening

MOST_ROWS = 20
MOST_WARNINGS = 5
NEVER_WRAPPED = ("Test", "Project", "Risk")
# A longer run of letters is a URL, or a script without spaces, and may be broken.
LONGEST_WORD = 20
# Users' text could move the cursor, or forge a line.
TEXTS = TEMPLATES.overlay(finalize=lambda value: re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", str(value)), cache_size=0)


def print_closing_table(evaluation: Evaluation, folder: Path, *, is_running: bool = False) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if evaluation.since and not evaluation.tests:
        print_text("change", run=evaluation)
        return
    console.print(wording.headline(evaluation), soft_wrap=True)
    print_text("fixes", run=evaluation)
    is_short = len(evaluation.tests) <= MOST_ROWS
    console.print(_tests_table(evaluation) if is_short else _projects_table(evaluation), crop=False)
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
    lines += _last_lines(evaluation, is_running)
    for line in lines:
        console.print(wording.printable(line, 1000), soft_wrap=True)
    if evaluation.since:
        print()
        print_text("change", run=evaluation)
    console.print(wording.printable(f"Report: {folder / PAGE}", 1000), soft_wrap=True)


def print_fix(result: Strengthening, folder: Path) -> None:
    if result.patches:
        patch = result.patches[0]
        print(*patches.notes(patch), patch.diff, sep="\n")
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


def _tests_table(evaluation: Evaluation) -> Table:
    one_project = len(evaluation.projects) == 1
    return table_of(
        ("Test", "Scenario", "Verdict", "Score", "Risk"),
        (
            (
                f"{test.requirement_id}::{test.test_id}" if one_project else test.record_key,
                test.scenario_title or "",
                wording.verdict(test) if evaluation.mode is Mode.FULL else "",
                wording.test_score(test),
                test.risk,
            )
            for test in wording.ranked(evaluation.tests)
        ),
    )


def _projects_table(evaluation: Evaluation) -> Table:
    """Lists the projects with the most critical tests first."""
    projects = sorted(evaluation.projects, key=lambda project: -project.risk_counts.get(Risk.CRITICAL, 0))
    table = table_of(
        ("Project", "Tests", "Verdicts", "Critical", "Score", "Mutation"),
        (_project_row(evaluation, project) for project in projects[:MOST_ROWS]),
    )
    if len(projects) > MOST_ROWS:
        table.caption = f"{len(projects) - MOST_ROWS} more projects are in the report."
    return table


def _project_row(evaluation: Evaluation, project: ProjectReport) -> tuple[str, ...]:
    mutation = evaluation.mutation_analyses.get(project.project_id)
    own = [test for test in evaluation.tests if test.project_id == project.project_id]
    return (
        project.project_id,
        str(project.test_count),
        wording.verdicts(own) if evaluation.mode is Mode.FULL else "",
        str(project.risk_counts.get(Risk.CRITICAL, 0)),
        wording.project_quality(project),
        wording.mutation(mutation, interval=False) if mutation else "",
    )


def table_of(headers: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> Table:
    """Makes a table without the empty columns. Rather than break words, it drops the scenarios' titles."""
    columns = {
        name: [wording.printable(cell, 70) for cell in cells]
        for name, *cells in zip(headers, *rows, strict=True)
        if any(cells)
    }
    room = Console().width
    widths = _fitted(columns, room)
    if _width_of(widths) > room and "Scenario" in columns:
        del columns["Scenario"]
        widths = _fitted(columns, room)
    table = Table(
        *(Column(name, overflow="fold", width=width) for name, width in widths.items()),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        width=_width_of(widths),
    )
    for row in zip(*columns.values(), strict=True):
        table.add_row(*row)
    return table


def _fitted(columns: dict[str, list[str]], room: int) -> dict[str, int]:
    """Returns the columns' widths. Rich itself would narrow a column below its longest word."""
    widths = {name: max(map(cell_len, [name, *cells])) for name, cells in columns.items()}
    least = {
        name: min(LONGEST_WORD, max(map(cell_len, " ".join([name, *cells]).split())))
        for name, cells in columns.items()
        if name not in NEVER_WRAPPED
    }
    if "Verdict" in least:
        least["Verdict"] = min(LONGEST_WORD, widths["Verdict"])
    while _width_of(widths) > room:
        loose = [name for name in least if widths[name] > least[name]]
        if not loose:
            break
        widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _width_of(widths: dict[str, int]) -> int:
    """Returns the table's width, with three spaces between columns, and one at each edge."""
    return sum(widths.values()) + 3 * len(widths) - 1


def print_text(name: str, **values: object) -> None:
    print(TEXTS.get_template(f"{name}.txt.jinja").render(values), end="")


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
    Console(markup=False, emoji=False, highlight=False).print(table_of(headers, rows), crop=False)
    if any(variant.reviews_usd for variant in sweep.variants):
        print('"Its reviews" counts cached and shared answers too; "Spent in all" only the calls made.')
    print(f"Spent in all: {wording.dollars(sweep.spent_usd)}.", f"Report: {folder / 'sweep.html'}", sep="\n")
