"""Words numbers and results, so that they read alike in Markdown and on the terminal."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import Any

from scoring.causes.attribution.origins import Origin
from scoring.comparing.comparison import OverallChange, TestChange
from scoring.comparing.overview import Estimate
from scoring.model.agents import Judge
from scoring.model.coverage import Shares
from scoring.model.scope import Mode
from scoring.report.evaluation import Evaluation
from scoring.report.faults import Occurrence
from scoring.report.fixes import Fix
from scoring.report.mutants import MutationScope
from scoring.report.projects import ProjectReport
from scoring.report.tests import TestReport
from scoring.scores.dynamic.survivors import edit_of
from scoring.scores.matrix import MutationScore
from scoring.scores.statistics import SIGNIFICANT
from scoring.scores.verdicts import FEWEST_MUTANTS_FOR_STRONG, TestVerdict
from scoring.studies.arms import Contrast

PLURAL_ENDINGS = dict.fromkeys(("defect", "error", "issue", "kill", "survivor"), "s") | {"mismatch": "es"}
LONGEST_KEY = 60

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
    said = f"Judged by {evaluation.model}: {total.calls} calls, {tokens}, cost {dollars(total.cost_usd)}."
    if lost.calls:
        said += f" {lost.calls} more have no answer, and may cost up to {dollars(lost.cost_usd)}."
    return said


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
    if left_out and value is not None:
        return f"{score(value)} ({left_out} N/A)"
    return score(value)


def project_quality(project: ProjectReport) -> str:
    said = average(project.average_test_quality_score, project.unscored_test_count)
    if project.without_runtime_evidence_count:
        said += f" ({project.without_runtime_evidence_count} with no runtime evidence left out)"
    return said


def test_score(test: TestReport) -> str:
    return score(test.shown_score)


def verdict(test: TestReport) -> str:
    """Returns the verdict with its counts, or with the cause of the failure."""
    name = test.verdict.replace("_", " ")
    if test.verdict is TestVerdict.FAILING and test.origin:
        return f"{name} ({test.origin.replace('_', ' ')})"
    if test.verdict.is_proved and test.mutation:
        left = f", {len(test.mutation.not_run)} not run" if test.mutation.not_run else ""
        return f"{name} ({test.mutation.killed} of {test.mutation.killed + test.mutation.survived}{left})"
    return name


def why_that_verdict(test: TestReport) -> str:
    if test.verdict is TestVerdict.FAILING and test.runtime_trace:
        return test.runtime_trace.failure_attribution.reasoning
    if not (test.verdict.is_proved and test.mutation):
        return test.why_not_shown or "No mutants have judged it."
    tally = test.mutation.tally
    said = f"Its checks caught {tally.caught} of its {tally.caught + tally.missed} mutants."
    if test.verdict is TestVerdict.PARTIAL and not tally.missed:
        said += f" A strong verdict takes {FEWEST_MUTANTS_FOR_STRONG}."
    if any(survivor.is_in_checked_text for survivor in test.mutation.survivors):
        said += " It lets a wrong value pass in the very text that it checks."
    if test.mutation.not_run:
        said += f" --quick left {len(test.mutation.not_run)} more pairs not run."
    return said


def verdicts(found: Iterable[TestReport]) -> str:
    counted = Counter(test.verdict for test in found)
    return ", ".join(_counted(counted[verdict], verdict) for verdict in TestVerdict if counted[verdict]) or "none"


def headline(evaluation: Evaluation) -> str:
    if evaluation.mode is Mode.BASIC:
        return "Basic Mode has proved nothing: it only reads the tests, so each verdict is `not shown`."
    return f"Verdicts: {verdicts(evaluation.tests)}."


def ranked(found: Iterable[TestReport]) -> list[TestReport]:
    """Returns the best first. Those that rank alike stay in their order."""
    return sorted(found, key=lambda test: test.rank)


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


def number_of(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def tests(count: int) -> str:
    return number_of(count, "test")


def baseline(test: TestReport) -> str:
    said: list[str] = []
    if test.runtime:
        said.append(test.runtime.status)
    if test.stability and test.stability.flaky:
        said.append("(flaky)")
    if not test.complete:
        said.append("(pending)")
    return " ".join(said)


def coverage(found: Shares) -> str:
    shares = (found.statement_coverage, found.branch_coverage, found.function_coverage)
    kinds = zip(("statements", "branches", "functions"), shares, strict=True)
    return ", ".join(f"{share:.0f}% of {kind}" for kind, share in kinds if share is not None) or "no scripts"


def failures(origins: Iterable[Origin | None]) -> str:
    return counts(origin for origin in origins if origin and origin is not Origin.NO_FAILURE)


def duration(seconds: float) -> str:
    return str(timedelta(seconds=round(seconds)))


def rough_duration(seconds: float) -> str:
    if seconds < 55:
        return f"{max(10, round(seconds, -1)):.0f} seconds"
    if seconds < 90:
        return "a minute"
    if seconds < 2 * 3600:
        return f"{seconds / 60:.0f} minutes"
    return f"{seconds / 3600:.0f} hours"


def place(here: Occurrence) -> str:
    found = here.place
    if found and found.file_path:
        return f"{here.key} {found.file_path}:{found.line_start}"
    return here.key


def short_place(here: Occurrence) -> str:
    """A long key is made of the test's title, which stands below it anyway."""
    if len(here.key) > LONGEST_KEY and here.title and here.place and here.place.file_path:
        return f"{here.place.file_path}:{here.place.line_start}"
    return place(here)


def nothing_to_fix(evaluation: Evaluation) -> str:
    unscored = sum(test.comparable_score is None for test in evaluation.tests)
    missed = sum(score.survived for score in evaluation.mutation_analyses.values())
    doubts = []
    if unscored:
        doubts.append(f"{tests(unscored)} could not be scored")
    if missed:
        doubts.append(f"no test catches {missed} of the mutants; see each project's source")
    if not doubts:
        return "Nothing was found to fix."
    return f"No fault was found in a test, but {', and '.join(doubts)}."


def left_out(result: MutationScore) -> str:
    return counts(result.excluded).replace("suspected equivalent", "with no effect in this test")


def others(fix: Fix) -> str:
    return f" and {len(fix.keys) - 1} more" if len(fix.keys) > 1 else ""


def estimate(found: Estimate | None) -> str:
    return f"{score(found.value)} {interval(found.interval, '.0f')}" if found else "N/A"


def rates(test: TestChange) -> str:
    if test.p_value is None:
        return ""
    sides = [side for side in (test.before, test.after) if side]
    shown = (f"{side.successes}/{side.trials} {interval(side.interval, '.0%')}" for side in sides)
    return f"{' → '.join(shown)}, {_chance(test.p_value)}"


def changes(found: Iterable[TestChange]) -> str:
    return counts(f"{test.change} but waived" if test.waived_because else test.change for test in found)


def overall(change: OverallChange | None) -> str:
    if change is None:
        return "nothing to compare"
    moved = f"{change.points:+.1f} points of test score {interval(change.interval, '+.1f')}"
    return f"{moved} over {tests(change.tests)}, {_chance(change.p_value)}"


def difference(change: OverallChange | None, unit: str) -> str:
    if change is None:
        return "nothing to compare"
    size = " ".join(filter(None, [f"{change.points:+.1f}", interval(change.interval, "+.1f")]))
    conclusion = _conclusion(change.is_significant, change.tests)
    return f"{size} over {number_of(change.tests, unit)}: {conclusion} (p = {change.p_value:.2g})"


def wins(contrast: Contrast) -> str:
    rate = contrast.win_rate
    is_clear = False
    if rate and rate.interval:
        low, high = rate.interval
        is_clear = not low <= 50 <= high
    requirements = max((change.tests for change in contrast.differences.values() if change), default=0)
    return f"wins {estimate(rate)} percent, with {contrast.ties} tied: {_conclusion(is_clear, requirements)}"


def _conclusion(is_real: bool, pairs: int) -> str:
    if 2 / 2**pairs >= SIGNIFICANT:  # the least p that so many pairs can give
        return "too few to tell"
    return "a real difference" if is_real else "within the noise"


def figure(value: float | None) -> str:
    return "N/A" if value is None else f"{value:.3f}"


def _chance(p_value: float) -> str:
    shown = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    return f"{shown}: {'significant' if p_value < SIGNIFICANT else 'not significant'}"


def spans(text: str) -> list[tuple[str, bool]]:
    """Our own sentences put code between backticks. Returns each part, and whether it is code."""
    line = printable(text, 1000)
    parts = line.split("`")
    if len(parts) % 2 == 0:  # a backtick has no partner
        return [(line, False)]
    return [(part, number % 2 == 1) for number, part in enumerate(parts)]


def printable(text: object, longest: int = 300) -> str:
    """Returns the text as one line, with no control characters."""
    line = " ".join(str(text).split())
    if not line.isprintable():
        line = "".join(character if character.isprintable() else " " for character in line)
    return cut(line, longest)


def cut(line: str, longest: int) -> str:
    return line if len(line) <= longest else line[: longest - 1] + "…"


def scope(parts: MutationScope) -> list[tuple[str, list[str]]]:
    """Returns each way of mutating that applies, with the files or requests that it applies to."""
    lists = {
        "In the source": list(parts.sources),
        "As the browser gets the script": list(parts.page_scripts),
        "Only as responses": list(parts.responses),
    }
    for file, reason in parts.left_alone.items():
        lists.setdefault(f"Left alone ({reason})", []).append(file)
    return [(title, names) for title, names in lists.items() if names]
