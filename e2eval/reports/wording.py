"""How numbers and results read, alike in Markdown and on the terminal."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from scoring.causes.attribution.origins import Origin
from scoring.comparing.comparison import OverallChange, TestChange
from scoring.comparing.overview import Estimate
from scoring.model.agents import Judge
from scoring.model.coverage import Shares
from scoring.report.evaluation import Evaluation
from scoring.report.faults import Occurrence
from scoring.report.fixes import Fix
from scoring.report.projects import ProjectReport
from scoring.report.tests import TestReport
from scoring.scores.dynamic.survivors import edit_of
from scoring.scores.matrix import MutationScore
from scoring.scores.statistics import SIGNIFICANT
from scoring.studies.arms import Contrast

PLURAL_ENDINGS = dict.fromkeys(("defect", "error", "issue", "kill", "survivor"), "s") | {"mismatch": "es"}

edit = edit_of


def score(value: float | None) -> str:
    return "N/A" if value is None else f"{value:.1f}"


def rate(value: float | None) -> str:
    return "N/A" if value is None else f"{value:.0%}"


def number(value: float | None) -> str:
    return "N/A" if value is None else f"{value:.2f}"


def interval(ends: tuple[float, float] | None, style: str) -> str:
    return f"({ends[0]:{style}} to {ends[1]:{style}})" if ends else ""


def dollars(value: float | None) -> str:
    return "unknown" if value is None else f"${value:.4f}"


def judge(evaluation: Evaluation) -> str:
    if evaluation.judge is Judge.NONE:
        return "No judge reviewed what the tests mean, so three dimensions are UNKNOWN. --judge rules needs no key."
    if evaluation.judge is Judge.RULES:
        return "Judged by rules, without a model."
    total = evaluation.accounts.total
    tokens = f"{total.input_tokens:,} tokens in, {total.output_tokens:,} out"
    lost = evaluation.accounts.unanswered
    more = f" {lost.calls} more have no answer, and may cost up to {dollars(lost.cost_usd)}." if lost.calls else ""
    return f"Judged by {evaluation.model}: {total.calls} calls, {tokens}, cost {dollars(total.cost_usd)}.{more}"


def work_left(evaluation: Evaluation, *, is_running: bool = False) -> str:
    health = evaluation.run_health
    said = f"work is left on {tests(health.unfinished_tests)} (next: {counts(health.jobs_left)})."
    if is_running:
        return said
    if not health.budgets_spent:
        return f"{said} Add --resume to go on."
    adds_up = {"--max-cost", "--max-model-tokens"}.intersection(health.budgets_spent)
    cure = "--resume and a higher cap" if adds_up else "--resume"
    return f"{said} It stopped at {' and '.join(health.budgets_spent)}. Add {cure} to go on."


def average(value: float | None, left_out: int) -> str:
    return f"{score(value)} ({left_out} N/A)" if left_out and value is not None else score(value)


def project_quality(project: ProjectReport) -> str:
    said, marked = (
        average(project.average_test_quality_score, project.unscored_test_count),
        project.without_runtime_evidence_count,
    )
    return f"{said} ({marked} with no runtime evidence left out)" if marked else said


def test_score(test: TestReport) -> str:
    is_marked = test.lacks_runtime_evidence and test.test_quality_score is not None
    return score(test.test_quality_score) + (" (no runtime evidence)" if is_marked else "")


def mutation(result: MutationScore | None, *, interval: bool = True) -> str:
    if result is None:
        return "N/A"
    counted = f"{result.killed}/{result.killed + result.survived}"
    if result.interval and interval:
        counted += f", {result.interval[0]:.0f} to {result.interval[1]:.0f}"
    return f"{score(result.score)} ({counted})"


def counts(found: Iterable[str] | Mapping[Any, int]) -> str:
    return ", ".join(_counted(count, name) for name, count in Counter(found).most_common()) or "none"


def _counted(count: int, name: str) -> str:
    """Most names are adjectives or verdicts, as in `2 killed` and `2 pass`, and take no plural."""
    ending = "" if count == 1 else PLURAL_ENDINGS.get(name.rpartition("_")[2], "")
    return f"{count} {name.replace('_', ' ')}{ending}"


def tests(count: int) -> str:
    return f"{count} test" if count == 1 else f"{count} tests"


def baseline(test: TestReport) -> str:
    said = [
        test.runtime.status if test.runtime else "",
        "(flaky)" if test.stability and test.stability.flaky else "",
        "" if test.complete else "(pending)",
    ]
    return " ".join(filter(None, said))


def coverage(found: Shares) -> str:
    shares = (found.statement_coverage, found.branch_coverage, found.function_coverage)
    kinds = zip(("statements", "branches", "functions"), shares, strict=True)
    return ", ".join(f"{share:.0f}% of {kind}" for kind, share in kinds if share is not None) or "no scripts"


def failures(origins: Iterable[Origin | None]) -> str:
    return counts(origin for origin in origins if origin and origin is not Origin.NO_FAILURE)


def duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def place(here: Occurrence) -> str:
    found = here.place
    return f"{here.key} {found.file_path}:{found.line_start}" if found and found.file_path else here.key


def nothing_to_fix(evaluation: Evaluation) -> str:
    unscored = sum(test.comparable_score is None for test in evaluation.tests)
    missed = sum(score.survived for score in evaluation.mutation_analyses.values())
    doubts = [f"{tests(unscored)} could not be scored"] * bool(unscored)
    doubts += [f"no test catches {missed} of the mutants; see each project's source"] * bool(missed)
    return f"No fault was found in a test, but {', and '.join(doubts)}." if doubts else "Nothing was found to fix."


def left_out(result: MutationScore) -> str:
    return counts(result.excluded).replace("suspected equivalent", "with no effect in this test")


def others(fix: Fix) -> str:
    return f" and {len(fix.keys) - 1} more" if fix.keys[1:] else ""


def estimate(found: Estimate | None) -> str:
    return f"{score(found.value)} {interval(found.interval, '.0f')}" if found else "N/A"


def rates(test: TestChange) -> str:
    sides = (f"{r.successes}/{r.trials} {interval(r.interval, '.0%')}" for r in (test.before, test.after) if r)
    return "" if test.p_value is None else f"{' → '.join(sides)}, {_chance(test.p_value)}"


def changes(found: Iterable[TestChange]) -> str:
    return counts(f"{test.change} but waived" if test.waived_because else test.change for test in found)


def overall(change: OverallChange | None) -> str:
    if change is None:
        return "nothing to compare"
    moved = f"{change.points:+.1f} points {interval(change.interval, '+.1f')}"
    return f"{moved} over {tests(change.tests)}, {_chance(change.p_value)}"


def difference(change: OverallChange | None, unit: str) -> str:
    if change is None:
        return "nothing to compare"
    size = " ".join(filter(None, [f"{change.points:+.1f}", interval(change.interval, "+.1f")]))
    verdict = _verdict(change.is_significant, change.tests)
    return f"{size} over {change.tests} {unit}{'s' * (change.tests != 1)}: {verdict} (p = {change.p_value:.2g})"


def wins(contrast: Contrast) -> str:
    rate = contrast.win_rate
    is_clear = rate and rate.interval and not rate.interval[0] <= 50 <= rate.interval[1]
    requirements = max((change.tests for change in contrast.differences.values() if change), default=0)
    return f"wins {estimate(rate)} percent, with {contrast.ties} tied: {_verdict(bool(is_clear), requirements)}"


def _verdict(is_real: bool, pairs: int) -> str:
    if 2 / 2**pairs >= SIGNIFICANT:  # the least p that so many pairs can give
        return "too few to tell"
    return "a real difference" if is_real else "within the noise"


def figure(value: float | None) -> str:
    return "N/A" if value is None else f"{value:.3f}"


def _chance(p_value: float) -> str:
    shown = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    return f"{shown}: {'significant' if p_value < SIGNIFICANT else 'not significant'}"


def spans(text: str) -> list[tuple[str, bool]]:
    """Our own sentences put code between backticks. Gives each part, and whether it is code."""
    line = printable(text, 1000)
    parts = line.split("`")
    return [(part, number % 2 == 1) for number, part in enumerate(parts)] if len(parts) % 2 else [(line, False)]


def printable(text: object, longest: int = 300) -> str:
    """One line, with no control characters."""
    line = " ".join(str(text).split())
    if not line.isprintable():
        line = "".join(character if character.isprintable() else " " for character in line)
    return line if len(line) <= longest else line[: longest - 1] + "…"
