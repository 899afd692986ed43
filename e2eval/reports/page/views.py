"""Works out what the page's templates need."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from e2eval.reports.page.listing import Line, marked, without_repeated_blanks
from e2eval.reports.reported import Reported
from scoring.model.reviews import Field, Finding
from scoring.report.mutants import MutantReport
from scoring.report.tests import TestReport

BANDS = 10
LINES_AROUND_A_QUOTE = 3


class Listing(NamedTuple):
    file: str
    lines: list[Line]


def band(test: TestReport) -> int | None:
    if test.shown_score is None:
        return None
    return min(int(test.shown_score) * BANDS // 100, BANDS - 1)


def distribution(tests: Iterable[TestReport]) -> dict[int | None, Counter[str]]:
    """Counts the tests by band of ten points, then by risk. The last band holds those with no score to compare."""
    found = {number: Counter[str]() for number in (*range(BANDS), None)}
    for test in tests:
        found[band(test)][test.risk] += 1
    return found


def test_listings(reported: Reported, test: TestReport) -> Iterator[Listing]:
    findings = [finding for review in test.reviews for finding in review.findings]
    grave = [finding for finding in findings if finding.status.adverse and finding.severity.high]
    quotes = [(evidence, "bad") for finding in grave for evidence in finding.evidence]
    if test.runtime_trace:
        quotes += [(evidence, "bad") for evidence in test.runtime_trace.failure_attribution.evidence]
    quotes += [(evidence, "warn") for finding in findings if finding.status.adverse for evidence in finding.evidence]
    quotes += [(evidence, "good") for finding in findings if finding.status.score == 1 for evidence in finding.evidence]
    quotes = [(evidence, kind) for evidence, kind in quotes if evidence.field is not Field.APPLICATION]
    shared = reported.shared_files_of(test.record_key)
    cited = _cited_lines(test, findings) if shared else {}
    for file, text in reported.inputs[test.record_key].project.files.items():
        if file not in shared:
            lines = list(without_repeated_blanks(text))
        elif file in cited:
            lines = [
                (number, shared[file][number - 1]) for number in sorted(cited[file]) if number <= len(shared[file])
            ]
        else:
            continue
        yield Listing(file, marked(lines, (quote for quote in quotes if quote[0].file_path == file)))


def _cited_lines(test: TestReport, findings: list[Finding]) -> dict[str | None, set[int]]:
    """Returns by file the lines of the test's steps and of all that is said about it, with some around them."""
    places = [evidence for finding in findings for evidence in finding.evidence]
    if test.static_facts:
        places += [step.evidence for step in test.static_facts.scenario_steps]
    if test.runtime_trace:
        places += test.runtime_trace.failure_attribution.evidence
    cited = defaultdict[str | None, set[int]](set)
    for place in places:
        if place.line_start and place.field is not Field.APPLICATION:
            first = max(1, place.line_start - LINES_AROUND_A_QUOTE)
            last = (place.line_end or place.line_start) + LINES_AROUND_A_QUOTE
            cited[place.file_path].update(range(first, last + 1))
    return cited


def shared_listings(reported: Reported, project_id: str) -> Iterator[Listing]:
    for file, lines in reported.shared_files[project_id].items():
        yield Listing(file, marked(enumerate(lines, 1)))


def cell(mutant: MutantReport, test: TestReport) -> str:
    """Says what the test did against the mutant, for the matrix of kills."""
    if failure := mutant.kills.get(test.record_key):
        return "caught" if failure.by_check_of_a_result else "tripped"
    if test.mutation and any(survivor.mutant.mutant_id == mutant.mutant_id for survivor in test.mutation.survivors):
        return "missed"
    return "passed" if test.record_key in mutant.survived_record_keys else ""


def tallest(bands: dict[int | None, Counter[str]]) -> int:
    return max(risks.total() for risks in bands.values())
