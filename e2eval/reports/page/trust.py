"""Works out what the page says of verdicts, and of the faults that tests miss."""

import re
from difflib import SequenceMatcher

from markupsafe import Markup

from e2eval.reports.reported import Reported
from e2eval.reports.wording import ranked
from scoring.model.observations import Difference
from scoring.report.evaluation import Evaluation
from scoring.report.mutants import Survivor
from scoring.report.telling_faults import MissedFault, missed_faults
from scoring.report.tests import TestReport
from scoring.scores.verdicts import TestVerdict

MEANINGS = {
    TestVerdict.STRONG: "Trust these. They caught all or nearly all of the faults in what they test.",
    TestVerdict.PARTIAL: "These caught some faults, but missed others or met too few to be called strong.",
    TestVerdict.BLIND: "Do not rely on these. They pass, and caught none of the faults in what they test.",
    TestVerdict.NOT_SHOWN: "Nothing was shown about these either way. Each one's page says why.",
    TestVerdict.FAILING: "These fail on the unchanged application.",
}


def by_verdict(run: Evaluation) -> dict[TestVerdict, list[TestReport]]:
    """Returns the best first."""
    found: dict[TestVerdict, list[TestReport]] = {verdict: [] for verdict in TestVerdict}
    for test in ranked(run.tests):
        found[test.verdict].append(test)
    return {verdict: tests for verdict, tests in found.items() if tests}


def rests_on_samples(run: Evaluation) -> bool:
    return any(test.mutation.not_run for test in run.tests if test.mutation)


def telling_fault(reported: Reported) -> MissedFault | None:
    """Returns the missed fault to show first. One that has pictures goes before one that has none."""
    faults = missed_faults(reported.run)
    pictured = (
        fault for fault in faults if (fault.test.record_key, fault.survivor.mutant.mutant_id) in reported.pictures
    )
    return next(pictured, None) or next(iter(faults), None)


def pictured_first(test: TestReport, reported: Reported) -> list[Survivor]:
    survivors = test.mutation.survivors if test.mutation else ()
    return sorted(survivors, key=lambda found: (test.record_key, found.mutant.mutant_id) not in reported.pictures)


def marked_values(difference: Difference) -> tuple[Markup, Markup]:
    """Returns the value without the fault and with it. The words in which they differ are marked."""
    original = _words_of(difference.original)
    mutated = _words_of(difference.mutated)
    without = []
    with_it = []
    for change, start, end, other_start, other_end in SequenceMatcher(None, original, mutated).get_opcodes():
        without.append(_marked("".join(original[start:end]), None if change == "equal" else "good"))
        with_it.append(_marked("".join(mutated[other_start:other_end]), None if change == "equal" else "bad"))
    return Markup().join(without), Markup().join(with_it)


def _words_of(value: str | None) -> list[str]:
    if value == "":
        return ["(empty)"]
    return re.findall(r"\S+|\s+", value or "")


def _marked(text: str, kind: str | None) -> str:
    if text and kind:
        return Markup('<mark class="{}">{}</mark>').format(kind, text)
    return text
