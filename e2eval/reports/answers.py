"""Words the answers to a newcomer's questions, without the field's terms."""

from collections import Counter
from collections.abc import Sequence

from e2eval.reports.wording import number_of, printable, tests
from scoring.model.pairs import Verdict
from scoring.model.scope import Mode
from scoring.report.evaluation import Evaluation
from scoring.report.fixes import Fix
from scoring.report.guarding import Guard
from scoring.report.mutants import Survivor
from scoring.report.redundancy import RedundantTest
from scoring.report.tests import TestReport
from scoring.scores.dynamic.survivors import what_followed
from scoring.scores.matrix import MutationScore


def what_was_done(run: Evaluation) -> str:
    if run.mode is Mode.BASIC:
        return "e2eval has read the tests, and run nothing."
    statuses = Counter(mutant.status for mutants in run.mutation_results.values() for mutant in mutants)
    tried = statuses.total() - statuses[Verdict.SKIPPED]
    if not tried:
        return "e2eval has run the tests on the unchanged application."
    return (
        f"e2eval has put {number_of(tried, 'fault')} (mutants) into a copy of the application, one at a time, "
        f"and the tests noticed {statuses[Verdict.KILLED]}."
    )


def lines_at_risk(counts: Counter[Guard]) -> str:
    if not counts:
        return "That is not known, since this run has measured no code of the application."
    tried = counts[Guard.GUARDED] + counts[Guard.UNCHECKED]
    said = "No fault was tried in a line that a test reaches."
    if tried:
        said = f"A fault went unnoticed in {counts[Guard.UNCHECKED]} of the {number_of(tried, 'line')} that were tried."
    if counts[Guard.UNREACHED]:
        said += f" Of all {number_of(counts.total(), 'line')}, the tests never reached {counts[Guard.UNREACHED]}."
    return said


def first_step(fix: Fix) -> str:
    here = fix.example
    if here.title:
        return f'Start with the test "{printable(here.title, 80)}". {fix.advice}'
    if here.place and here.place.file_path:
        return f"Start with `{here.place.file_path}:{here.place.line_start}`. {fix.advice}"
    return f"Start with `{here.key}`. {fix.advice}"


def effect(test: TestReport, survivor: Survivor) -> str:
    seen = survivor.overlooked
    checks = test.static_facts.data_flow.checks_on(seen.lines) if test.static_facts else ()
    return f"After {what_followed(seen, checks)}."


def sampled(score: MutationScore) -> str:
    said = f"{score.killed} of {score.killed + score.survived}"
    if score.interval:
        said += f"; with more, likely {score.interval[0]:.0f} to {score.interval[1]:.0f}"
    return said


def redundancy(found: Sequence[RedundantTest]) -> str:
    seconds = sum(each.seconds for each in found)
    return (
        f"Without {tests(len(found))}, the suite would catch the same faults and have taken {seconds:.1f} s less here."
    )
