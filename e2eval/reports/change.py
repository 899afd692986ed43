"""Words the answer to `--since`, for the terminal, the summary, the page and GitHub's annotations."""

from typing import NamedTuple

from e2eval.reports import wording
from scoring.model.naming import name_some
from scoring.report.change import ChangeReport, LineReport, LineStatus

MOST_SURVIVORS = 3
LINE_COUNTS = {
    LineStatus.CAUGHT: "with every fault caught",
    LineStatus.SURVIVED: "with a fault that no test notices",
    LineStatus.UNREACHED: "that no test reaches",
    LineStatus.UNKNOWN: "with no verdict",
    LineStatus.NOT_MUTATED: "with no mutant",
}


class Remark(NamedTuple):
    path: str
    first: int
    last: int
    text: str

    @property
    def place(self) -> str:
        if self.first == self.last:
            return f"{self.path}:{self.first}"
        return f"{self.path}:{self.first}-{self.last}"


def heading(change: ChangeReport) -> str:
    return f"Changes since {change.ref} ({change.commit[:7]})"


def sentences(change: ChangeReport) -> list[str]:
    if not change.tests_run:
        return ["No line of the application's code has changed, and no test was edited, so there is nothing to run."]
    said = []
    if change.lines:
        counts = [f"{change.counts[status]} {words}" for status, words in LINE_COUNTS.items() if change.counts[status]]
        said.append(f"Changed lines of code: {', '.join(counts)}.")
        said.append(f"Mutants caught: {change.caught} of {change.mutants}.")
    else:
        said.append("No line of the application's code has changed, so nothing was mutated.")
    untried = [f"{line.path}:{line.line}" for line in change.lines if line.status is LineStatus.NOT_MUTATED]
    if untried:
        said.append(f"Read those with no mutant yourself: {name_some(untried)}.")
    if change.is_a_sample:
        said.append("Those are a sample. For all, add --max-mutants all --max-mutants-per-project all.")
    ran = f"Tests run: {change.tests_run} of {change.all_tests}"
    if change.edited_record_keys:
        ran += f", with {len(change.edited_record_keys)} new or edited"
    said.append(f"{ran}, since {change.why_all_run}." if change.why_all_run else f"{ran}.")
    if change.uncounted_record_keys:
        said.append(f"These do not pass steadily, so they notice nothing: {name_some(change.uncounted_record_keys)}.")
    if change.mutants:
        said.append("Only new and edited tests get a mutation score, and it covers only the changed lines.")
    return said


def remarks(change: ChangeReport) -> list[Remark]:
    """Returns one for each line that no test would notice. Unreached lines that follow each other share one."""
    found: list[Remark] = []
    for line in change.unnoticed:
        remark = Remark(line.path, line.line, line.line, _about(line))
        if found and line.status is LineStatus.UNREACHED and _continues(found[-1], remark):
            found[-1] = found[-1]._replace(last=line.line)
        else:
            found.append(remark)
    return found


def annotations(change: ChangeReport) -> str:
    """Returns GitHub's workflow commands, which show a warning at each line once a job prints them."""
    commands = []
    for remark in remarks(change):
        place = f"file={_property(remark.path)},line={remark.first},endLine={remark.last}"
        commands.append(f"::warning {place},title=e2eval::{_message(wording.printable(remark.text, 1000))}\n")
    return "".join(commands)


def _about(line: LineReport) -> str:
    if line.status is LineStatus.UNREACHED:
        return "No test reaches this code."
    edits = "; or if ".join(line.survivors[:MOST_SURVIVORS])
    return f"No test would notice if {edits}. Mutants caught here: {line.caught} of {len(line.mutant_ids)}."


def _continues(earlier: Remark, later: Remark) -> bool:
    return (earlier.path, earlier.last + 1, earlier.text) == (later.path, later.first, later.text)


def _message(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _message(text).replace(":", "%3A").replace(",", "%2C")
